"""Renders a plan as a training example: the frame, the cursor, the target and the parsing labels."""

import random

import numpy as np
from numpy.typing import NDArray

from pix2act.actions import Done
from pix2act.controls import Box, Control
from pix2act.data.examples import Example, Icon
from pix2act.data.grounding.colors import ColorTransform, sample_color_transform
from pix2act.data.grounding.plans import Plan
from pix2act.data.grounding.views import View, contains_box, intersects_box, measure_gap, remove_spaces
from pix2act.envs.scoring import Scoring
from pix2act.episodes import MAX_STEPS, BoxColumn, CharColumn, ElementColumn, Layout, Target
from pix2act.imaging.headers import Header, render_headers
from pix2act.imaging.overlays import START_POINTER, Cursor, compose_frame, compose_layout
from pix2act.wording.lexicon import find_icon_meanings

_CURSOR_CLEARANCE = 8  # pixels between a target and a cursor that is not on it; more than the sprite's size
_CURSOR_MARK_RADIUS = 8
_NEAR_CONTROL_COUNT = 4


def render_example(plan: Plan, rng: random.Random) -> Example:
    view = plan.view
    left, top, right, bottom = view.box
    colors, cursor = sample_color_transform(rng), sample_cursor(plan, rng)
    headers = render_headers(right - left, plan.instruction)
    pixels = colors.transform_pixels(view.screen.observation.pixels[top:bottom, left:right])
    marks = [box for box in plan.marks if box]
    # Where training keeps only the marks' neighborhoods, a cursor that was kept only for `done` would give it away.
    if cursor != Cursor():
        x, y, radius = left + cursor.x, top + cursor.y, _CURSOR_MARK_RADIUS
        marks.append((x - radius, y - radius, x + radius, y + radius))
    layout = compose_layout(_crop_layout(view, marks, colors), headers)
    header_marks = [box for span in plan.value_spans for box in _find_span_boxes(headers[0], plan.instruction, span)]
    if header_marks:
        layout = Layout(layout.chars, layout.elements, np.concatenate([np.array(header_marks, np.int32), layout.marks]))
    is_unsolvable = plan.action is None
    value = Scoring().compute_return(min(plan.step_count, MAX_STEPS), -1.0 if is_unsolvable else 1.0)
    observation = compose_frame(pixels, cursor, headers)
    return Example(
        observation, create_target(plan), layout, value, is_unsolvable=is_unsolvable, icons=_list_icons(view)
    )


def _list_icons(view: View) -> list[Icon]:
    """The controls without a caption whose icon has a known meaning."""
    icons = []
    for control in view.controls:
        is_icon = control.role in ("button", "link") and not control.text and contains_box(view.box, control.box)
        if is_icon and (meanings := find_icon_meanings(control.icon)):
            x, y = ((control.box[axis] + control.box[axis + 2]) // 2 - view.box[axis] for axis in (0, 1))
            icons.append(Icon(x, y, meanings[0].key.lower()))
    return icons


def create_target(plan: Plan) -> Target | None:
    if not isinstance(plan.action, type):
        return None if plan.action is None else Target(plan.action)
    ranges = [plan.view.find_bucket_ranges(control.box) for control in plan.targets]
    columns, rows = ranges[0]
    buckets = np.concatenate([_list_buckets(*pair) for pair in ranges])
    return Target(plan.action(columns[len(columns) // 2], rows[len(rows) // 2]), buckets)


def _list_buckets(columns: range, rows: range) -> NDArray[np.int32]:
    buckets = np.empty((len(rows), len(columns), 2), np.int32)
    buckets[..., 0] = np.arange(columns.start, columns.stop)
    buckets[..., 1] = np.arange(rows.start, rows.stop)[:, None]
    return buckets.reshape(-1, 2)


def sample_cursor(plan: Plan, rng: random.Random) -> Cursor:
    """A position in the view's pixels."""
    view = plan.view
    if plan.cursor_control is not None:
        cursor = _sample_cursor_on(view, plan.cursor_control, rng)
        # The start position never means `done`.
        return Cursor(cursor.x + 1, cursor.y) if isinstance(plan.action, Done) and cursor == Cursor() else cursor
    avoided = [*plan.targets, *plan.avoided]
    controls = [control for control in view.controls if control not in avoided]
    position_kind = rng.choices(("start", "near", "control", "anywhere"), (40, 20, 25, 15))[0]
    if position_kind == "start":
        return Cursor()
    if position_kind == "near" and avoided:
        controls = sorted(controls, key=lambda control: measure_gap(control.box, avoided[0].box))[:_NEAR_CONTROL_COUNT]
    if position_kind != "anywhere" and controls and view.can_click(control := rng.choice(controls)):
        cursor = _sample_cursor_on(view, control, rng)
    else:
        cursor = Cursor(rng.choice(view.grid.xs), rng.choice(view.grid.ys))
    x, y = view.box[0] + cursor.x, view.box[1] + cursor.y
    # The sprite extends right and down from the pointer.
    surroundings = x - _CURSOR_CLEARANCE // 2, y - _CURSOR_CLEARANCE // 2, x + _CURSOR_CLEARANCE, y + _CURSOR_CLEARANCE
    return Cursor(*START_POINTER) if any(intersects_box(surroundings, control.box) for control in avoided) else cursor


def _sample_cursor_on(view: View, control: Control, rng: random.Random) -> Cursor:
    """An agent clicks any correct bucket, and most often one near the center."""
    column, row = (
        indices[min(int(rng.triangular(0, len(indices))), len(indices) - 1)]
        for indices in view.find_bucket_ranges(control.box)
    )
    return Cursor(view.grid.xs[column], view.grid.ys[row])


def _crop_layout(view: View, marks: list[Box], colors: ColorTransform) -> Layout:
    left, top, right, bottom = view.box
    lower, upper = np.array([left, top] * 2, np.int32), np.array([right, bottom] * 2, np.int32)
    elements = (view.screen.layout or Layout()).elements
    boxes = np.minimum(np.maximum(elements[:, : len(BoxColumn)], lower), upper)
    is_visible = (boxes[:, 0] < boxes[:, 2]) & (boxes[:, 1] < boxes[:, 3])
    elements = elements[is_visible]
    elements[:, : len(BoxColumn)] = boxes[is_visible]
    elements[:, ElementColumn.COLOR] = colors.transform_colors(elements[:, ElementColumn.COLOR])
    mark_boxes = np.minimum(np.maximum(np.array(marks, np.int32).reshape(-1, len(BoxColumn)), lower), upper)
    return Layout(view.chars, elements, mark_boxes).translate(-top, -left)


def _find_span_boxes(header: Header, instruction: str, span: tuple[int, int]) -> list[list[int]]:
    """The box of `instruction[start:end]` on each of its lines. A header has no labels for spaces."""
    start, end = (len(remove_spaces(instruction[:index])) for index in span)
    boxes: dict[int, list[int]] = {}
    for char in header.layout.chars[start:end, : len(BoxColumn)].tolist():
        boxes.setdefault(char[CharColumn.TOP], char)[BoxColumn.RIGHT] = char[CharColumn.RIGHT]
    return list(boxes.values())
