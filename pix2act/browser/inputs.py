"""Converts actions to the DevTools input events that a physical mouse and a US keyboard would send."""

from collections.abc import Sequence
from string import ascii_uppercase

from pix2act.actions import FUNCTION_KEYS, BeginDrag, DoubleClick, EndDrag, Hover, Key, PointerAction, RightClick
from pix2act.browser.tab import Command

_MODIFIER_BITS = {"alt": 1, "ctrl": 2, "meta": 4, "shift": 8}
_MODIFIER_KEYS = {"ctrl": ("Control", 17), "alt": ("Alt", 18), "shift": ("Shift", 16), "meta": ("Meta", 91)}
_NAMED_KEYS = {  # name: key, key code, text
    "Enter": ("Enter", 13, "\r"),
    "Tab": ("Tab", 9, ""),
    "Space": (" ", 32, " "),
    "Backspace": ("Backspace", 8, ""),
    "ArrowLeft": ("ArrowLeft", 37, ""),
    "ArrowUp": ("ArrowUp", 38, ""),
    "ArrowRight": ("ArrowRight", 39, ""),
    "ArrowDown": ("ArrowDown", 40, ""),
    "Escape": ("Escape", 27, ""),
    "Delete": ("Delete", 46, ""),
    "Home": ("Home", 36, ""),
    "End": ("End", 35, ""),
    "PageUp": ("PageUp", 33, ""),
    "PageDown": ("PageDown", 34, ""),
    **{name: (name, code, "") for code, name in enumerate(FUNCTION_KEYS, 112)},
}
_UNSHIFTED = "0123456789;=,-./`[\\]'abcdefghijklmnopqrstuvwxyz"
_SHIFTED = ')!@#$%^&*(:+<_>?~{|}"ABCDEFGHIJKLMNOPQRSTUVWXYZ'
_KEY_CODES = (*range(48, 58), *range(186, 193), *range(219, 223), *range(65, 91))
_KEY_CODE_BY_CHARACTER = {" ": 32} | dict(zip(_UNSHIFTED + _SHIFTED, _KEY_CODES * 2, strict=True))
_PHYSICAL_KEY_NAMES = (
    *(f"Digit{digit}" for digit in range(10)),
    *("Semicolon", "Equal", "Comma", "Minus", "Period", "Slash", "Backquote"),
    *("BracketLeft", "Backslash", "BracketRight", "Quote"),
    *(f"Key{letter}" for letter in ascii_uppercase),
)
# A page reads the physical key as `event.code`.
_PHYSICAL_KEY_BY_CODE = dict(zip(_KEY_CODES, _PHYSICAL_KEY_NAMES, strict=True))
_PHYSICAL_KEY_BY_CODE |= {code: name for name, (_, code, _) in _NAMED_KEYS.items()}
_PHYSICAL_KEY_BY_CODE |= {code: f"{key}Left" for key, code in _MODIFIER_KEYS.values()}
_SHIFTED_BY_CHARACTER = dict(zip(_UNSHIFTED, _SHIFTED, strict=True))
# macOS binds these shortcuts to another modifier, so the editing command is sent explicitly.
_EDIT_COMMANDS = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}


def create_pointer_events(action: PointerAction, x: int, y: int, pressed: bool) -> list[Command]:
    """The action's moves, presses and releases at pixel (x, y). `pressed` is the prior button state."""
    press, release = (
        _create_mouse_event("mousePressed", x, y, is_pressed=True),
        _create_mouse_event("mouseReleased", x, y, is_pressed=False),
    )
    if isinstance(action, Hover):
        return [create_move_event(x, y, pressed)]
    if isinstance(action, RightClick):  # the primary button is released first, as a click would release it
        secondary = [
            (press[0], press[1] | {"button": "right", "buttons": 2}),
            (release[0], release[1] | {"button": "right"}),
        ]
        return [create_move_event(x, y, pressed), *[release] * pressed, *secondary]
    # A press moves the pointer too, with its hover events, so omitting the move saves a tenth of a step.
    events = [create_move_event(x, y, pressed)] if pressed or isinstance(action, BeginDrag | EndDrag) else []
    if isinstance(action, EndDrag):
        return [*events, release] if pressed else events
    if not pressed:
        events.append(press)
    if not isinstance(action, BeginDrag):
        events.append(release)
    if isinstance(action, DoubleClick):
        events += [(method, {**parameters, "clickCount": 2}) for method, parameters in (press, release)]
    return events


def create_move_event(x: int, y: int, pressed: bool = False) -> Command:
    return _create_mouse_event("mouseMoved", x, y, is_pressed=pressed)


def create_leave_events(pressed: bool) -> list[Command]:
    """Releases the button and moves off the page, because hover and button state persist across a reload."""
    return create_pointer_events(EndDrag(0, 0), -1, -1, pressed)


def create_key_events(action: Key) -> list[Command]:
    character = _SHIFTED_BY_CHARACTER.get(action.key, action.key) if "shift" in action.modifiers else action.key
    key, code, text = _NAMED_KEYS.get(action.key) or (character, _KEY_CODE_BY_CHARACTER[character], character)
    modifier_bits = sum(_MODIFIER_BITS[modifier] for modifier in action.modifiers)
    down, up = _create_keystroke(key, code, "" if action.is_shortcut else text, modifier_bits)
    if action.modifiers in (("ctrl",), ("meta",)) and key.lower() in _EDIT_COMMANDS:
        down[1]["commands"] = [_EDIT_COMMANDS[key.lower()]]
    elif action.modifiers in (("ctrl", "shift"), ("shift", "meta")) and key == "Z":
        down[1]["commands"] = ["redo"]
    return [down, up]


def add_modifier_events(events: list[Command], modifiers: Sequence[str]) -> list[Command]:
    """Surrounds `events` with the presses and releases of the modifier keys themselves."""
    for index, modifier in reversed(list(enumerate(modifiers))):
        held_bits = sum(_MODIFIER_BITS[name] for name in modifiers[:index])
        key, code = _MODIFIER_KEYS[modifier]
        down, _ = _create_keystroke(key, code, "", held_bits + _MODIFIER_BITS[modifier])
        _, up = _create_keystroke(key, code, "", held_bits)
        events = [down, *events, up]
    return events


def create_typing_events(text: str) -> list[Command]:
    """Key events for each character, because date inputs and many scripts ignore inserted text."""
    return [
        event
        for character in text
        for event in _create_keystroke(character, _KEY_CODE_BY_CHARACTER.get(character, 0), character)
    ]


def _create_mouse_event(event_type: str, x: int, y: int, is_pressed: bool) -> Command:
    is_move = event_type == "mouseMoved"
    button = {
        "button": "none" if is_move and not is_pressed else "left",
        "buttons": int(is_pressed),
        "clickCount": int(not is_move),
    }
    return "Input.dispatchMouseEvent", {"type": event_type, "x": x, "y": y, **button}


def _create_keystroke(key: str, code: int, text: str, modifiers: int = 0) -> tuple[Command, Command]:
    common = {
        "key": key,
        "code": _PHYSICAL_KEY_BY_CODE.get(code, ""),
        "windowsVirtualKeyCode": code,
        "modifiers": modifiers,
    }
    down = {"type": "keyDown", "text": text} if text else {"type": "rawKeyDown"}
    return ("Input.dispatchKeyEvent", common | down), ("Input.dispatchKeyEvent", common | {"type": "keyUp"})
