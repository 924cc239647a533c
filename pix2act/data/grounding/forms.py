"""Steps of filling a form, under an instruction that is made to fit the screen's captured state.

The order of steps is the same in all training data. A focused field that differs from the instruction comes first; then
the first pending control in the instruction's order; then the submit button; then `done`.
"""

import random
from dataclasses import replace
from typing import Literal, NamedTuple

from pix2act.actions import Done, Key, Keys
from pix2act.controls import Box, Control
from pix2act.data.grounding import form_clauses, names
from pix2act.data.grounding.plans import Plan
from pix2act.data.grounding.views import View, measure_gap, sample_view
from pix2act.episodes import Step
from pix2act.wording import Clause, create_instruction, normalize_text
from pix2act.wording.values import sample_item

type Phase = Literal["edit", "click", "submit", "done"]

_CONTROL_COUNT_WEIGHTS = {1: 22, 2: 34, 3: 28, 4: 11, 5: 5}
_MAX_GAP = 700
_PREVIOUS_CURSOR_PROBABILITY = 0.8
_EARLY_SUBMIT_PROBABILITY = 0.08  # so that a cursor on the submit button is not enough for `done`
_SUBMIT_WORDS = frozenset({"submit", "save", "send"})
_DISMISS_WORDS = frozenset({"cancel", "reset", "close", "back", "clear", "delete", "discard"})
_NAMES_BY_INPUT_TYPE = {"email": "Email", "password": "Password", "search": "Search", "tel": "Phone", "url": "Website"}


class _Item(NamedTuple):
    """A control that the instruction names. `has_visible_name` is False if the value has replaced its placeholder."""

    control: Control
    clause: Clause
    is_pending: bool
    has_visible_name: bool = True

    def list_boxes(self) -> list[Box | None]:
        return [self.control.box, self.control.label_box]


def find_focused_field(screen: Step) -> Control | None:
    controls = (control for control in screen.controls or () if control.is_focused)
    return next((c for c in controls if form_clauses.is_text_field(c) and form_clauses.is_editable(c)), None)


def plan_typing(screen: Step, rng: random.Random) -> Plan | None:
    """Typing into the focused field, which is empty or all selected."""
    field = find_focused_field(screen)
    return _plan_form(screen, "edit", rng) if field and (field.is_selected or not field.value) else None


def plan_select_all(screen: Step, rng: random.Random) -> Plan | None:
    """Selecting the focused field's wrong value."""
    field = find_focused_field(screen)
    return _plan_form(screen, "edit", rng) if field and field.value and not field.is_selected else None


def plan_field_click(screen: Step, rng: random.Random) -> Plan | None:
    return _plan_form(screen, "click", rng)


def plan_submit(screen: Step, rng: random.Random) -> Plan | None:
    return _plan_form(screen, "submit", rng)


def plan_form_done(screen: Step, rng: random.Random) -> Plan | None:
    return _plan_form(screen, "done", rng)


def _create_item(screen: Step, control: Control, is_pending: bool, rng: random.Random) -> _Item | None:
    field_names = names.list_field_names(control)
    if field_names:
        name = field_names[-1 if rng.random() < 0.15 else 0]
    elif not is_pending and control.value and not control.label and form_clauses.is_text_field(control):
        name = _NAMES_BY_INPUT_TYPE.get(control.input_type) or sample_item("field_labels", rng)
    else:
        return None
    create_clause = form_clauses.create_pending_clause if is_pending else form_clauses.create_satisfied_clause
    clause = create_clause(screen, control, name, rng)
    return clause and _Item(control, clause, is_pending, bool(field_names))


def _sample_first_item(screen: Step, controls: list[Control], phase: Phase, rng: random.Random) -> _Item | None:
    """The item that makes `phase` the next step."""
    focused = find_focused_field(screen)
    if phase == "edit" and focused:
        if rng.random() < 0.06 or not names.list_field_names(focused):  # Type "hello".
            clause = form_clauses.create_pending_clause(screen, focused, "", rng) if not focused.value else None
            return clause and _Item(focused, clause._replace(kind="fill"), True, has_visible_name=False)
        return _create_item(screen, focused, True, rng)
    if phase == "click":
        controls = [control for control in controls if control is not focused]
    elif focused and focused.value and rng.random() < 0.7:
        controls = [focused]
    weights = [
        (3 if phase == "click" or control.value else 0.1) if control.role in names.TEXT_ROLES else 1
        for control in controls
    ]
    items = (
        (_create_item(screen, control, phase == "click", rng) for control in rng.choices(controls, weights, k=3))
        if controls
        else ()
    )
    return next(filter(None, items), None)


def _sample_items(screen: Step, phase: Phase, rng: random.Random) -> list[_Item]:
    controls = [control for control in screen.controls or () if form_clauses.is_editable(control)]
    if not (first := _sample_first_item(screen, controls, phase, rng)):
        return []
    items = [first]
    count = (
        rng.choices(list(_CONTROL_COUNT_WEIGHTS), list(_CONTROL_COUNT_WEIGHTS.values()))[0] if first.clause.label else 1
    )
    box = first.control.box
    others = [
        c
        for c in controls
        if c is not first.control and c.form == first.control.form and measure_gap(c.box, box) < _MAX_GAP
    ]
    # Near controls come first, text fields before boxes, and the field that was just typed in before all.
    others.sort(
        key=lambda c: (
            (measure_gap(c.box, box) + 60)
            * rng.uniform(0.2, 1 if c.role in names.TEXT_ROLES else 2.5)
            * (not c.is_focused)
        )
    )
    for control in others[:10]:
        if len(items) == count:
            break
        if control.role == "radio" and any(item.control.role == "radio" for item in items):
            continue  # two options of one group would contradict each other
        can_be_pending = phase in ("edit", "click") and not (control.is_focused and control.role in names.TEXT_ROLES)
        is_empty = control.role in names.TEXT_ROLES and not control.value
        is_pending = can_be_pending and rng.random() < (0.97 if is_empty else 0.25 if control.value else 0.5)
        if item := _create_item(screen, control, is_pending, rng):
            items.append(item)
    rng.shuffle(items)
    if rng.random() < 0.6:
        items.sort(key=lambda item: (item.control.box[1] // 16, item.control.box[0]))
    if rng.random() < 0.6:  # as in an episode, where the earlier clauses have been carried out
        items.sort(key=lambda item: (item.is_pending, item.is_pending and not item.control.is_focused))
    return items


def _sample_submit_button(screen: Step, control: Control, rng: random.Random) -> Control | None:
    """The button that submits the form of `control`, or else another button near it."""
    buttons = [
        button
        for button in screen.controls or ()
        if button.role == "button" and button.form == control.form and names.is_usable_target(button)
        and (names.is_usable_text(button.text) or (button.is_submit and not button.text))
        and _DISMISS_WORDS.isdisjoint(normalize_text(button.text).split())
    ]  # fmt: skip
    submit_buttons = [button for button in buttons if button.is_submit]
    buttons = submit_buttons or [button for button in buttons if measure_gap(button.box, control.box) < _MAX_GAP // 2]
    return rng.choice(buttons) if buttons else None


def _create_submit_clause(view: View, button: Control, rng: random.Random) -> Clause | None:
    others = [control for control in view.controls if control is not button and control.role not in names.LABELED_ROLES]
    is_only_submit = button.is_submit and not any(
        (control.is_submit and control.form == button.form) or names.matches_terms(control, _SUBMIT_WORDS)
        for control in others
    )
    key = normalize_text(button.text)
    is_unique = button.text and view.count_text(button.text) and all(normalize_text(c.text) != key for c in others)
    if is_only_submit and (not is_unique or rng.random() < 0.3):
        return Clause("submit")
    return Clause("submit", button.text, role="button") if is_unique else None


def _is_unambiguous(view: View, item: _Item) -> bool:
    label = item.clause.label
    if not label:
        return True
    if any(control.role in names.LABELED_ROLES for control in names.find_namesakes(view, label, item.control)):
        return False
    return view.can_click(item.control) and (view.count_text(label) > 0 or not item.has_visible_name)


def _plan_form(screen: Step, phase: Phase, rng: random.Random) -> Plan | None:
    if not (items := _sample_items(screen, phase, rng)):
        return None
    has_submit = phase == "submit" or rng.random() < (0.55 if phase == "done" else 0.75)
    button = _sample_submit_button(screen, items[0].control, rng) if has_submit else None
    view = sample_view(screen, [*(box for item in items for box in item.list_boxes()), button and button.box], rng)
    submit_clause = _create_submit_clause(view, button, rng) if button and view.can_click(button) else None
    button = button if submit_clause else None
    clauses = [item.clause for item in items] + ([submit_clause] if submit_clause else [])
    labels = [item.clause.label for item in items]
    is_valid = len(set(map(normalize_text, labels))) == len(labels) and all(
        _is_unambiguous(view, item) for item in items
    )
    if not is_valid or (phase == "submit" and not button):
        return None
    instruction, spans = create_instruction(clauses, rng)
    if names.has_longer_match(view, instruction, [clause.label for clause in clauses if clause.label]):
        return None
    pending = [item for item in items if item.is_pending]
    step_count = sum(form_clauses.count_steps(item.control) for item in pending) + bool(button)
    plan = Plan(view, instruction, step_count=step_count, avoided=[button] if button else [])
    if pending:
        current = next(item for item in pending if item.control.is_focused) if phase == "edit" else pending[0]
        span = spans[items.index(current)]
        plan = replace(plan, marks=current.list_boxes(), value_spans=[span] if span and phase == "edit" else [])
    else:
        current = None
        plan = replace(plan, marks=[*(box for item in items for box in item.list_boxes()), button and button.box])
    if rng.random() < _PREVIOUS_CURSOR_PROBABILITY or phase == "done":
        satisfied = [item.control for item in items if not item.is_pending]
        previous = next((c for c in satisfied if c.is_focused), satisfied[-1] if satisfied else None)
        plan = replace(plan, cursor_control=current.control if current and phase == "edit" else previous)
    if phase == "click" and button and rng.random() < _EARLY_SUBMIT_PROBABILITY:
        plan = replace(plan, cursor_control=button)
    if phase == "done":
        return replace(plan, action=Done(), step_count=0, cursor_control=button or plan.cursor_control)
    if current and phase == "edit":
        return replace(plan, action=_get_edit_action(current))
    return replace(plan, targets=[item.control for item in pending] or plan.avoided)


def _get_edit_action(item: _Item) -> Key | Keys:
    if item.control.value and not item.control.is_selected:
        return Key("a", "ctrl")
    return Keys(item.clause.value) if item.clause.value else Key("Backspace")
