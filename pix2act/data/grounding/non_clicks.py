"""Instructions that need no click: those that are carried out, those whose target is absent, and key presses."""

import random
from dataclasses import replace

from pix2act.actions import FUNCTION_KEYS, NAMED_KEYS, Done, Key
from pix2act.data.grounding import clicks, names, relations
from pix2act.data.grounding.plans import Plan, Planner
from pix2act.data.grounding.views import View, sample_view
from pix2act.episodes import Step
from pix2act.wording import (
    Clause,
    create_instruction,
    create_value,
    find_synonyms,
    format_click,
    format_exact_click,
    format_field,
    normalize_text,
)
from pix2act.wording.lexicon import list_captions
from pix2act.wording.phrases import finish_sentence
from pix2act.wording.templates import expand_template
from pix2act.wording.values import sample_item

_DONE_PLANNER_WEIGHTS: dict[Planner, int] = {
    clicks.plan_text_click: 12,
    clicks.plan_label_click: 5,
    clicks.plan_icon_click: 3,
    clicks.plan_synonym_click: 1,
    clicks.plan_pointer_action: 1,
    relations.plan_row_click: 2,
    relations.plan_order_click: 1,
}
_KEY_SPELLINGS = {
    "Escape": ("Esc", "ESC"), "Enter": ("Return",), "Space": ("Spacebar",), "Delete": ("Del",),
    "PageUp": ("Page Up",), "PageDown": ("Page Down",),
    **{f"Arrow{side}": (f"{side} Arrow", f"{side.lower()} arrow") for side in ("Up", "Down", "Left", "Right")},
}  # fmt: skip
_MODIFIER_SPELLINGS = {
    "ctrl": ("Ctrl", "Ctrl", "Control", "ctrl", "CTRL"),
    "alt": ("Alt", "alt"),
    "shift": ("Shift", "shift"),
    "meta": ("Meta", "Cmd", "Command"),
}
_MODIFIER_SETS = (*[("ctrl",)] * 6, *[("alt",)] * 2, ("meta",), ("ctrl", "shift"), ("ctrl", "alt"), ("shift",))
_KEY_TERMS = frozenset(normalize_text(name) for key in NAMED_KEYS for name in (key, *_KEY_SPELLINGS.get(key, ())))


def plan_click_done(screen: Step, rng: random.Random) -> Plan | None:
    """A single-click instruction whose target is under the cursor, and shows the click's effect if it has one."""
    plan = rng.choices(list(_DONE_PLANNER_WEIGHTS), list(_DONE_PLANNER_WEIGHTS.values()))[0](screen, rng)
    if plan is None:
        return None
    target = plan.targets[0]
    if target.role in names.LABELED_ROLES and not (
        target.is_checked if target.role in names.TOGGLE_ROLES else target.is_focused
    ):
        return None
    return replace(plan, action=Done(), targets=(), step_count=0, cursor_control=target)


def _sample_absent_name(view: View, rng: random.Random) -> tuple[str, str]:
    """A name and a role. Most come from the same screen, so that the wording alone does not reveal their absence."""
    named = [
        (name, control.role)
        for control in view.screen.controls or ()
        if names.is_usable_text(name := control.text or control.label or control.placeholder)
    ]
    if named and rng.random() < 0.8:
        name, role = rng.choice(named)
        words = name.split()
        if not view.count_text(name):
            return name, role
        if 1 < len(words) <= 3:
            index, word = rng.randrange(len(words)), sample_item("words", rng)
            words[index] = word.capitalize() if words[index][0].isupper() else word
            return " ".join(words), role
    if rng.random() < 0.2:
        return sample_item("field_labels", rng), "field"
    name = rng.choice((rng.choice(list_captions()), sample_item("words", rng), sample_item("captions", rng)))
    return name.capitalize(), rng.choice(("button", "link", "menuitem", "tab"))


def plan_absent_target(screen: Step, rng: random.Random) -> Plan | None:
    if not screen.controls:
        return None
    view = sample_view(screen, [rng.choice(screen.controls).box], rng)
    name, role = _sample_absent_name(view, rng)
    terms = frozenset(map(normalize_text, (name, *find_synonyms(name))))
    if view.count_text(name) or terms & _KEY_TERMS or any(names.matches_terms(c, terms) for c in view.controls):
        return None
    if role not in names.LABELED_ROLES:
        instruction = format_exact_click(name) if rng.random() < 0.25 else format_click(name, role, rng)
    elif any(control.role in names.TEXT_ROLES and not control.label for control in view.controls):
        return None  # the name may be that field's, before its value replaced its placeholder
    elif role in names.TEXT_ROLES and rng.random() < 0.4:
        instruction = create_instruction([Clause("fill", name, create_value(rng, name), role)], rng).text
    else:
        instruction = format_field(name, role, rng)
    return None if names.mentions_other_control(view, instruction) else Plan(view, instruction, action=None)


def plan_key_press(screen: Step, rng: random.Random) -> Plan | None:
    modifiers = rng.choice(_MODIFIER_SETS) if rng.random() < 0.45 else ()
    if modifiers and modifiers != ("shift",) and rng.random() < 0.8:
        key = rng.choice("abcdefghijklmnopqrstuvwxyzacfsvz0123456789")
        spelling = rng.choice((key.upper(), key.upper(), key))
    else:
        key = rng.choice(FUNCTION_KEYS if rng.random() < 0.15 else NAMED_KEYS[: -len(FUNCTION_KEYS)])
        spelling = rng.choice((key, key, key.lower(), *_KEY_SPELLINGS.get(key, ())))
    view = sample_view(screen, [], rng)
    if not modifiers and any(names.matches_terms(c, frozenset({normalize_text(spelling)})) for c in view.controls):
        return None  # "Press Delete" would name that button
    parts = [*(rng.choice(_MODIFIER_SPELLINGS[modifier]) for modifier in modifiers), spelling]
    combination = rng.choice(("+", "+", "+", "-", " + ")).join(parts)
    text = expand_template("press_shortcut" if modifiers else "press_key", rng, key=combination)
    return Plan(view, finish_sentence(text, rng), action=Key(key, *modifiers))
