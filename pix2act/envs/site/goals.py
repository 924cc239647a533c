"""Selects what to ask for on a screen, and words the instruction. No choice depends on an agent."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pix2act.actions import Grid
from pix2act.controls import Control
from pix2act.imaging.headers import is_simple_text
from pix2act.wording import (
    Clause,
    create_instruction,
    create_near_miss,
    create_value,
    format_exact_click,
    format_field,
    normalize_text,
)
from pix2act.wording.values import PASSWORD_PLACEHOLDER

_CLICKED_ROLES = ("link", "button", "tab", "menuitem")
_TYPED_ROLES = ("field", "password", "textarea")
_TYPED_INPUT_TYPES = ("", "text", "email", "password", "search", "tel", "url", "number")
_MAX_NAME_LENGTH = 40
_MAX_FORM_FIELDS = 3
_FIELD_PADDING, _CHAR_WIDTH, _MAX_VALUE_LENGTH = 32, 9, 40  # the first two in pixels; a value must fit in its field
_PREFILL_PROBABILITY = 0.3


class Screen(NamedTuple):
    """The reply of `pix2act.site.readScreen`. Goals refer to `controls` by index.

    Attributes:
        texts: everything that is legible, including the controls' own texts.
        max_lengths: for each control, the most characters that it accepts; 0 if it changes typed text.
        submit_indices: for each control, the index of its form's submit button, which may be below the viewport.
        visible_count: the number of leading `controls` that are in the viewport.
    """

    controls: Sequence[Control]
    texts: Sequence[str]
    max_lengths: Sequence[int]
    submit_indices: Sequence[int | None]
    visible_count: int


class FieldGoal(NamedTuple):
    """`initial_value` is None if the field keeps what the page put in it."""

    control_index: int
    value: str
    initial_value: str | None


@dataclass(frozen=True)
class Goal:
    """Type each of `fields`, then click the control at `control_index`.

    Attributes:
        target_name: the text, label or meaning that identifies the target, for reports.
        reloads: whether submitting restores the fields' initial values, as a static page does.
    """

    instruction: str
    control_index: int
    target_name: str
    fields: Sequence[FieldGoal] = field(default_factory=tuple)
    reloads: bool = False


def list_text_goals(screen: Screen, grid: Grid) -> list[Goal]:
    """One for each link or button whose caption occurs once on the screen, in any letter case."""
    texts = [f" {normalize_text(text)} " for text in screen.texts]
    return [
        Goal(format_exact_click(control.text), index, control.text)
        for index, control in _list_usable_controls(screen, grid)
        if control.role in _CLICKED_ROLES
        and _is_valid_name(control.text)
        and sum(text.count(f" {normalize_text(control.text)} ") for text in texts) == 1
    ]


def list_field_goals(screen: Screen, grid: Grid, rng: random.Random) -> list[Goal]:
    """One for each text field or drop-down whose label names no other control."""
    return [
        Goal(format_field(control.label, control.role, rng), index, control.label)
        for index, control in _list_usable_controls(screen, grid)
        if control.role in (*_TYPED_ROLES, "select") and _is_unique_name(control.label, index, screen)
    ]


def list_form_goals(screen: Screen, grid: Grid, rng: random.Random, allows_placeholders: bool) -> list[Goal]:
    """One for each form with a submit button. With `allows_placeholders`, one may name a field without a label."""
    names_by_form: dict[int, dict[int, str]] = {}
    for index, control in _list_usable_controls(screen, grid):
        is_search_box = "search" in control.placeholder.lower()  # a site repeats it on every page
        name = control.label or (control.placeholder if allows_placeholders and not is_search_box else "")
        is_typed = control.role in _TYPED_ROLES and control.input_type in _TYPED_INPUT_TYPES
        submit_index = screen.submit_indices[index]
        if is_typed and screen.max_lengths[index] and submit_index is not None and _is_unique_name(name, index, screen):
            names_by_form.setdefault(submit_index, {})[index] = name
    return [_create_form_goal(screen, submit_index, names, rng) for submit_index, names in names_by_form.items()]


def _create_form_goal(screen: Screen, submit_index: int, names: dict[int, str], rng: random.Random) -> Goal:
    indices = rng.sample(list(names), rng.randint(1, min(len(names), _MAX_FORM_FIELDS)))
    if rng.random() < 0.7:
        indices.sort()
    fields = [_create_field_goal(screen, index, names[index], rng) for index in indices]
    clauses = []
    for index, value, initial_value in fields:
        control = screen.controls[index]
        kind_is_replace = bool(initial_value or control.value) and rng.random() < 0.5
        clauses.append(Clause("replace" if kind_is_replace else "fill", names[index], value, control.role))
    caption = screen.controls[submit_index].text
    names_button = _is_valid_name(caption) and rng.random() < 0.75
    instruction = create_instruction([*clauses, Clause("submit", caption if names_button else "")], rng).text
    # A reload in a form that needs scrolling would leave no sign of the submission.
    reloads = submit_index < screen.visible_count and rng.random() < 0.3
    return Goal(instruction, submit_index, ", ".join(names[index] for index in indices), fields, reloads)


def _create_field_goal(screen: Screen, index: int, name: str, rng: random.Random) -> FieldGoal:
    control = screen.controls[index]
    fitting_length = (control.box[2] - control.box[0] - _FIELD_PADDING) // _CHAR_WIDTH
    max_length = max(min(fitting_length, screen.max_lengths[index], _MAX_VALUE_LENGTH), 1)

    def sample_value(*excluded_values: str) -> str:
        while (value := create_value(rng, name, control.input_type, max_length)) in excluded_values:
            pass
        return value

    value = sample_value(control.value, PASSWORD_PLACEHOLDER)
    if control.role == "password":  # a screenshot does not show whether a password is the expected one
        return FieldGoal(index, value, "" if control.value else None)
    if not control.label or rng.random() >= _PREFILL_PROBABILITY:  # a value would hide the placeholder
        return FieldGoal(index, value, None)
    is_near_miss = control.input_type != "number" and rng.random() < 0.25
    return FieldGoal(index, value, create_near_miss(value, rng) if is_near_miss else sample_value(value))


def _list_usable_controls(screen: Screen, grid: Grid) -> list[tuple[int, Control]]:
    def contains_bucket(control: Control) -> bool:
        left, top, right, bottom = control.box
        return any(left < x < right for x in grid.xs) and any(top < y < bottom for y in grid.ys)

    controls = enumerate(screen.controls[: screen.visible_count])
    return [(index, control) for index, control in controls if not control.is_disabled and contains_bucket(control)]


def _is_valid_name(name: str) -> bool:
    return any(map(str.isalpha, name)) and len(name) <= _MAX_NAME_LENGTH and '"' not in name and is_simple_text(name)


def _is_unique_name(name: str, index: int, screen: Screen) -> bool:
    other_names = {
        normalize_text(text)
        for other_index, control in enumerate(screen.controls[: screen.visible_count])
        if other_index != index and control.role != "cell"
        for text in (control.text, control.label or control.placeholder)
    }
    return _is_valid_name(name) and normalize_text(name) not in other_names
