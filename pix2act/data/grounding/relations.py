"""Instructions that select a control by its row, column, neighbor or order."""

import random
from collections.abc import Sequence
from itertools import pairwise

from pix2act.controls import Control
from pix2act.data.grounding import names
from pix2act.data.grounding.clicks import list_captioned_controls, list_icon_controls, sample_group
from pix2act.data.grounding.plans import Plan
from pix2act.data.grounding.views import View, contains_box, measure_gap, sample_view
from pix2act.episodes import Step
from pix2act.wording import find_icon_meanings, find_synonyms, normalize_text
from pix2act.wording.phrases import finish_sentence, format_icon_target, format_label, format_reference, sample_noun
from pix2act.wording.templates import expand_template

_MAX_CONTEXT_LENGTH = 40
_MAX_NEIGHBOR_GAP = 60
_MAX_ORDERED_COUNT = 10
_ROW_VERBS = frozenset(
    {"edit", "delete", "remove", "download", "share", "copy", "approve", "reject", "archive", "print"}
)
_ORDINALS = (("first", "1st"), ("second", "2nd"), ("third", "3rd"), ("fourth", "4th"), ("fifth", "5th"))
_EXTREMES = ((("leftmost", "left"), ("rightmost", "right")), (("top", "topmost"), ("bottom", "lowest")))  # by axis
# Nouns that cannot be taken for another role.
_STRICT_NOUNS = {
    "tab": "tab", "checkbox": "checkbox", "radio": "radio button", "switch": "switch", "field": "text field",
    "select": "dropdown", "menuitem": "menu item", "option": "option", "button": "button", "slider": "slider",
}  # fmt: skip
_DIRECTIONS = {"right": (0, 1), "left": (0, -1), "below": (1, 1), "above": (1, -1)}  # axis and sign


def _get_kind(control: Control) -> str:
    """Equal for controls that an instruction describes alike: the caption, else the icon's meaning, else the role."""
    if control.text:
        return normalize_text(control.text)
    if meanings := find_icon_meanings(control.icon):
        return meanings[0].key
    return "field" if control.role in names.TEXT_ROLES else control.role


def _is_alike(control: Control, target: Control) -> bool:
    """Whether a description of `target` by its kind also fits `control`."""
    if not target.text and (meanings := find_icon_meanings(target.icon)):
        return names.matches_terms(control, names.list_icon_terms(meanings[0]))
    return _get_kind(control) == _get_kind(target)


def _describe_control(control: Control, rng: random.Random) -> str | None:
    if control.text:
        return (
            format_reference(control.text, control.role, rng)["target"] if names.is_usable_text(control.text) else None
        )
    if meanings := find_icon_meanings(control.icon):
        return format_icon_target(meanings[0], rng)
    return (
        f"the {_STRICT_NOUNS[control.role]}"
        if control.role in names.LABELED_ROLES and control.role in _STRICT_NOUNS
        else None
    )


def _is_usable_context(text: str, control: Control) -> bool:
    return (
        names.is_usable_text(text)
        and len(text) <= _MAX_CONTEXT_LENGTH
        and normalize_text(text) not in names.list_names(control)
    )


def _list_row_controls(screen: Step) -> list[Control]:
    return [
        control
        for control in screen.controls or ()
        if control.row_box and _is_usable_context(control.row, control) and names.is_usable_target(control)
    ]


def _list_same_row(view: View, target: Control) -> list[Control]:
    """The other controls whose row has the same text."""
    row = normalize_text(target.row)
    return [control for control in view.controls if control is not target and normalize_text(control.row) == row]


def plan_row_click(screen: Step, rng: random.Random) -> Plan | None:
    """A click on one of several like controls, by its row, card or dialog."""
    controls = [control for control in _list_row_controls(screen) if control.role != "cell"]
    if not controls:
        return None
    group = max((sample_group(controls, _get_kind, rng) for _ in range(3)), key=len)
    if len({control.row for control in group}) == 1 and rng.random() < 0.85:
        return None  # the row would add nothing to the instruction
    target = rng.choice(group)
    boxes = [target.box, target.row_box]
    view = sample_view(screen, boxes, rng)
    description, same_row = _describe_control(target, rng), _list_same_row(view, target)
    if not description or not view.count_text(target.row) or any(_is_alike(control, target) for control in same_row):
        return None
    row = format_label(target.row, rng)
    meanings = find_icon_meanings(target.icon)
    verbs = sorted(
        _ROW_VERBS.intersection([normalize_text(target.text)] if target.text else meanings[0].names if meanings else ())
    )
    if verbs and rng.random() < 0.5:
        verb = rng.choice(verbs)
        if any(names.matches_terms(control, frozenset({verb, *find_synonyms(verb)})) for control in same_row):
            return None
        text = expand_template("row_verb", rng, verb=verb, row=row)
    else:
        text = expand_template("in_row", rng, action=expand_template("click", rng, target=description), row=row)
    return Plan(view, finish_sentence(text, rng), targets=[target], marks=boxes)


def plan_cell_click(screen: Step, rng: random.Random) -> Plan | None:
    """A click in a table, by column and either row or caption."""
    controls = [c for c in _list_row_controls(screen) if c.column_box and _is_usable_context(c.column, c)]
    if not controls:
        return None
    target = rng.choice(controls)
    is_by_row = rng.random() < 0.8
    boxes = [target.box, target.column_box, target.row_box if is_by_row else None]
    view = sample_view(screen, boxes, rng)
    column_key, column = normalize_text(target.column), format_label(target.column, rng)
    rivals = (
        _list_same_row(view, target)
        if is_by_row
        else [c for c in view.controls if c is not target and _is_alike(c, target)]
    )
    if not view.count_text(target.column) or any(normalize_text(control.column) == column_key for control in rivals):
        return None
    if is_by_row and view.count_text(target.row):
        text = expand_template("in_cell", rng, column=column, row=format_label(target.row, rng))
    elif not is_by_row and (description := _describe_control(target, rng)):
        text = expand_template(
            "in_column", rng, action=expand_template("click", rng, target=description), column=column
        )
    else:
        return None
    return Plan(view, finish_sentence(text, rng), targets=[target], marks=boxes)


def _are_aligned(first: Control, second: Control, axis: int) -> bool:
    """Whether two controls are on one line along `axis`: across it, the center of one is within the other."""
    across = 1 - axis
    return any(
        2 * outer.box[across] <= inner.box[across] + inner.box[across + 2] <= 2 * outer.box[across + 2]
        for outer, inner in ((first, second), (second, first))
    )


def plan_neighbor_click(screen: Step, rng: random.Random) -> Plan | None:
    """A click on the control next to one that has a unique caption."""
    if not (captioned := list_captioned_controls(screen)):
        return None
    neighbor = rng.choice(captioned)
    direction = rng.choice(list(_DIRECTIONS))
    axis, sign = _DIRECTIONS[direction]
    candidates = [
        control
        for control in screen.controls or ()
        if (
            control.box[axis] >= neighbor.box[axis + 2] - 2
            if sign > 0
            else control.box[axis + 2] <= neighbor.box[axis] + 2
        )
        and _are_aligned(control, neighbor, axis)
    ]
    gaps = sorted((measure_gap(control.box, neighbor.box), index) for index, control in enumerate(candidates))
    if not gaps or gaps[0][0] > _MAX_NEIGHBOR_GAP or (len(gaps) > 1 and gaps[1][0] - gaps[0][0] < 8):
        return None
    target = candidates[gaps[0][1]]
    boxes = [target.box, neighbor.box]
    view = sample_view(screen, boxes, rng)
    if not names.is_usable_target(target) or view.count_text(neighbor.text) != 1:
        return None
    noun = "icon" if target.icon and not target.text else sample_noun(target.role, rng)
    relation = expand_template(f"neighbor_{direction}", rng, neighbor=format_label(neighbor.text, rng))
    instruction = finish_sentence(expand_template("click", rng, target=f"the {noun} {relation}"), rng)
    return Plan(view, instruction, targets=[target], marks=boxes)


def _sort_on_line(controls: Sequence[Control]) -> tuple[list[Control], int] | None:
    """`controls` in reading order and the axis of their line; None unless they form one row or one column."""
    for axis in (0, 1):
        ordered = sorted(controls, key=lambda control: control.box[axis])
        if all(_are_aligned(a, b, axis) and a.box[axis + 2] <= b.box[axis] + 2 for a, b in pairwise(ordered)):
            return ordered, axis
    return None


def plan_order_click(screen: Step, rng: random.Random) -> Plan | None:
    """A click by order or position among all visible controls of one role, caption or icon."""
    is_by_role = rng.random() < 0.5
    if is_by_role:
        controls = [control for control in screen.controls or () if control.role in _STRICT_NOUNS]
    else:
        controls = [*list_captioned_controls(screen), *list_icon_controls(screen)]
    if not controls:
        return None
    groups = [
        sample_group(controls, (lambda control: control.role) if is_by_role else _get_kind, rng) for _ in range(4)
    ]
    sample = rng.choice(next((group for group in groups if len(group) > 1), groups[0]))
    view = sample_view(screen, [sample.box], rng)
    if is_by_role:
        roles = names.TEXT_ROLES if sample.role == "field" else (sample.role,)
        members, noun = [control for control in view.controls if control.role in roles], _STRICT_NOUNS[sample.role]
    else:
        members = [control for control in view.controls if _is_alike(control, sample)]
        noun = (
            f"{format_label(sample.text, rng)} {sample_noun(sample.role, rng)}"
            if sample.text
            else f"{_get_kind(sample)} icon"
        )
        if any(_get_kind(control) != _get_kind(sample) for control in members):
            return None
    is_complete = 1 < len(members) <= _MAX_ORDERED_COUNT and all(contains_box(view.box, c.box) for c in members)
    if not is_complete or not (line := _sort_on_line(members)):
        return None
    members, axis = line
    last_index = len(members) - 1
    choices = [*enumerate(_ORDINALS[: len(members)]), (last_index, ("last", "last"))]
    choices += [(0, _EXTREMES[axis][0]), (last_index, _EXTREMES[axis][1])]
    index, words = rng.choice(choices)
    if not names.is_usable_target(members[index]):
        return None
    description = f"the {words[rng.random() < 0.2]} {noun}"
    instruction = finish_sentence(expand_template("click", rng, target=description), rng)
    return Plan(view, instruction, targets=[members[index]], marks=[control.box for control in members])
