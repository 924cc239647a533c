"""Clauses that a control's captured state satisfies, and clauses that it does not."""

import random
import re

from pix2act.controls import Control
from pix2act.data.grounding import names
from pix2act.data.grounding.views import decode_chars, remove_spaces, select_chars
from pix2act.episodes import Layout, Step
from pix2act.wording import Clause, create_near_miss, create_value
from pix2act.wording.values import PASSWORD_PLACEHOLDER, create_password, sample_item

_TYPED_INPUT_TYPES = ("", "text", "email", "password", "search", "tel", "url", "number")
_PROMPT_PATTERN = re.compile(r"select|choose|pick|^\W*$|^-", re.IGNORECASE)  # a drop-down without a choice
_MIN_DOT_COUNT_DIFFERENCE = 4  # a smaller one cannot be seen without counting
_DOT_WIDTH = 9


def is_text_field(control: Control) -> bool:
    return control.role in names.TEXT_ROLES and control.input_type in _TYPED_INPUT_TYPES


def is_editable(control: Control) -> bool:
    has_state = is_text_field(control) or control.role in (*names.TOGGLE_ROLES, "select")
    return has_state and names.is_usable_target(control) and (not control.value or not control.value.isspace())


def is_value_visible(screen: Step, control: Control) -> bool:
    """Whether the whole value is drawn as it is stored."""
    if not names.is_usable_text(control.value):
        return False
    left, top, right, bottom = control.box
    chars = select_chars((screen.layout or Layout()).chars, (left - 4, top, right + 4, bottom))
    return remove_spaces(control.value) in decode_chars(chars)


def _create_toggle_clause(control: Control, name: str, is_checked: bool) -> Clause | None:
    if control.role != "radio":
        return Clause("check" if is_checked else "uncheck", name, role=control.role)
    return Clause("check", name, role="radio") if is_checked else None


def create_satisfied_clause(screen: Step, control: Control, name: str, rng: random.Random) -> Clause | None:
    """A clause that visibly holds; None if there is none."""
    if control.role in names.TOGGLE_ROLES:
        return _create_toggle_clause(control, name, control.is_checked)
    if control.role == "select":
        is_chosen = not _PROMPT_PATTERN.search(control.value) and is_value_visible(screen, control)
        return Clause("choose", name, control.value, "select") if is_chosen else None
    if not control.value:
        return Clause("clear", name, role=control.role) if rng.random() < 0.04 else None
    if control.role == "password":
        # A secret has any length; another password is correct if it has as many characters as there are dots.
        fits = len(control.value) * _DOT_WIDTH < control.box[2] - control.box[0]
        is_literal = fits and names.is_usable_text(control.value) and rng.random() < 0.75
        return Clause("fill", name, control.value if is_literal else PASSWORD_PLACEHOLDER, "password")
    clause = Clause("replace" if rng.random() < 0.3 else "fill", name, control.value, control.role)
    return clause if is_value_visible(screen, control) else None


def create_pending_clause(screen: Step, control: Control, name: str, rng: random.Random) -> Clause | None:
    """A clause that visibly does not hold; None if there is none."""
    if control.role in names.TOGGLE_ROLES:
        return _create_toggle_clause(control, name, not control.is_checked)
    if control.role == "select":
        value = sample_item(rng.choice(("captions", "countries", "cities")), rng)
        is_shown = any(value.casefold() in (other.text or other.value).casefold() for other in screen.controls or ())
        # The next step on a focused drop-down depends on its options, which are not known.
        return None if is_shown or control.is_focused or not control.value else Clause("choose", name, value, "select")
    input_type = "password" if control.role == "password" else control.input_type
    if not control.value:
        return Clause(
            "replace" if rng.random() < 0.08 else "fill", name, create_value(rng, name, input_type), control.role
        )
    if name and rng.random() < 0.08:
        return Clause("clear", name, role=control.role)
    if control.role == "password":
        value = create_password(rng)
        if abs(len(value) - len(control.value)) < _MIN_DOT_COUNT_DIFFERENCE:
            return None
    elif rng.random() < 0.3 and is_value_visible(screen, control):
        value = create_near_miss(control.value, rng)
    elif (value := create_value(rng, name, input_type)).casefold() == control.value.casefold():
        return None
    return Clause("replace" if rng.random() < 0.5 else "fill", name, value, control.role)


def count_steps(control: Control) -> int:
    """The number of actions that satisfy a pending clause about `control`."""
    if control.role in names.TOGGLE_ROLES:
        return 1
    if control.role == "select":
        return 2
    return 1 + (not control.is_focused) + (bool(control.value) and not (control.is_focused and control.is_selected))
