"""Reduces consecutive keystrokes to the one action that leaves their field in the same state."""

from itertools import count

from pix2act.actions import MAX_TEXT_BYTES, Action, Key, Keys
from pix2act.collection.recorder.focused_field import Field
from pix2act.envs.secrets import Secrets

BACKSPACE = Key("Backspace")
DELETION_KEYS = ("Backspace", "Delete")
SELECT_ALL = Key("a", "ctrl")


class TextEntry:
    """Keystrokes in anything but a password field. A state is None where the focused element does not edit text."""

    def __init__(self, field: Field | None, secrets: Secrets) -> None:
        self._secrets = secrets
        self._text = ""
        self._states = [field]  # before `_text`, and after each of its characters
        self._has_changed_field = False
        self._intercepted_text = ""

    @property
    def can_delete(self) -> bool:
        return bool(self._text) and self._states[-1] is not None

    def accepts_keystroke(self, keystroke: Action, field: Field | None) -> bool:
        """Whether `keystroke`, sent to `field`, continues this entry."""
        if field and field.is_password:
            return False
        if isinstance(keystroke, Keys):
            text = self._text + self._intercepted_text + keystroke.text
            return len(self._secrets.redact_exact_values(text).encode()) <= MAX_TEXT_BYTES
        return keystroke == BACKSPACE and self.can_delete

    def add_character(self, character: str, field: Field | None, has_frame_changed: bool) -> None:
        """Keeps `character` unless the field rejected it. `field` is the state after the keystroke."""
        if field is None or field != self._states[-1]:
            self._text += character
            self._states.append(field)
            self._has_changed_field, self._intercepted_text = True, ""
        elif has_frame_changed and not self._has_changed_field:
            self._intercepted_text += character  # a terminal or a combo box reacts, and leaves its input unchanged

    def delete_character(self, field: Field | None) -> bool:
        """Drops the last character if Backspace restored the state before it, which an input mask may not do."""
        if field is None or field != self._states[-2]:
            return False
        self._text = self._text[:-1]
        self._states.pop()
        return True

    def get_action(self) -> Action | None:
        text = self._text or self._intercepted_text
        return Keys(self._secrets.redact_exact_values(text)) if text else None


class PasswordNames:
    """Chooses a secret's name for each typed password.

    Attributes:
        undeclared: the names in use that the task file does not declare.
    """

    def __init__(self, secrets: Secrets) -> None:
        self.undeclared: list[str] = []
        self._secrets = secrets
        self._generated: set[str] = set()

    def choose_name(self, value: str) -> str:
        names = (f"password{number if number > 1 else ''}" for number in count(1))
        return self._secrets.find_name(value) or next(filter(self._is_available, names))

    def register_password(self, value: str) -> None:
        """Makes `value` a secret, so that the environment redacts it and a replay can type it."""
        name = self.choose_name(value)
        if self._is_available(name):
            self._secrets.add_value(name, value)
            self._generated.add(name)
            self.undeclared.append(name)

    def format_hint(self) -> str:
        """Returns what the user has to add to the task file, or ""."""
        entries = ", ".join(f"{name}: APP_{name.upper()}" for name in self.undeclared)
        return entries and (
            f"Passwords are stored as placeholders. Add `secrets: {{{entries}}}` to the task file, "
            "and put each password in its environment variable."
        )

    def _is_available(self, name: str) -> bool:
        """A generated name is reused once it has left `undeclared`."""
        if name in self._generated:
            return name not in self.undeclared
        return not self._secrets.has_placeholder(f"{{{name}}}")


class PasswordEntry:
    """Keystrokes that replace the whole text of a password field. Only the final value counts."""

    def __init__(self, field: Field, names: PasswordNames) -> None:
        self.value = field.text
        self._node_id = field.node_id
        self._was_empty = not field.text
        self._names = names

    @property
    def can_delete(self) -> bool:
        return bool(self.value)

    def accepts_keystroke(self, keystroke: Action, field: Field | None) -> bool:
        """Whether `keystroke`, sent to `field`, continues this entry."""
        if field is None or field.node_id != self._node_id:
            return False
        if isinstance(keystroke, Key):
            is_shortcut = "ctrl" in keystroke.modifiers and keystroke.key in ("a", "x", "y", "z")
            return is_shortcut or keystroke.key.startswith((*DELETION_KEYS, "Arrow", "Home", "End", "Space"))
        return isinstance(keystroke, Keys)

    def update_value(self, keystroke: Action, before: Field, after: Field | None) -> None:
        """Takes the field's states before and after `keystroke`."""
        if after and after.node_id == self._node_id:
            self.value = after.text
            return
        # The page moved the focus or replaced the input, so the value can no longer be read.
        if isinstance(keystroke, Keys):
            self.value = ("" if before.is_fully_selected else before.text) + keystroke.text
        elif keystroke == BACKSPACE:
            self.value = "" if before.is_fully_selected else before.text[:-1]
        if after and after.is_password and after.text == self.value:
            self._node_id = after.node_id

    def get_action(self) -> Action | None:
        if self.value:
            return Keys(f"{{{self._names.choose_name(self.value)}}}")
        return None if self._was_empty else BACKSPACE
