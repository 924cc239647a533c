"""Converts between an episode and its JSON objects, one per step."""

import json
import math
import reprlib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pix2act.actions import POINTER_TYPES, Action, Done, PointerAction, is_pressed_after, parse_action
from pix2act.controls import encode_controls
from pix2act.episodes import (
    ELEMENT_KINDS,
    ElementColumn,
    Episode,
    Layout,
    Observation,
    Step,
    Target,
    is_training_seed,
    is_win,
)
from pix2act.errors import Pix2ActError, add_error_context
from pix2act.imaging.capture_scale import AmbiguousImageError
from pix2act.imaging.frame_loading import LoadedFrame, load_frame
from pix2act.imaging.headers import validate_instruction
from pix2act.imaging.overlays import Cursor
from pix2act.imaging.screenshots import open_screenshot
lazy from pix2act.data.jsonl.schema import LayoutFields, Line, StepFields, validate_step

ACTIONS_FILE = "actions.jsonl"
MAX_EPISODE_ACTIONS = 200
_EPISODE_KEYS = ("task", "seed", "source", "fingerprint")


class RejectedEpisodeError(Exception):
    """An episode cannot be imported. The importer skips it, and counts it under `reason`."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def encode_lines(episode: Episode) -> Iterator[dict[str, Any]]:
    """The JSON object of each step, without its `episode` and `image` keys."""
    episode_fields = {key: getattr(episode, key) for key in (*_EPISODE_KEYS, "instruction")}
    for step in episode.steps:
        frame = step.observation
        line: dict[str, Any] = {"action": step.action and str(step.action)}
        if isinstance(step.action, PointerAction):
            x, y = frame.grid.pixel(step.action)
            line |= {"x": x, "y": y + frame.header}
        line |= {"reward": episode.raw_reward, **episode_fields, "drawn_header": frame.header}
        line["target"] = step.target and str(step.target.action)
        if step.target and len(step.target.buckets):
            line["buckets"] = step.target.buckets.tolist()
        if step.layout:
            line["layout"] = {name: table.tolist() for name, table in step.layout.get_stored_tables().items()}
        if step.controls is not None:
            line["controls"] = json.loads(encode_controls(step.controls))
        yield line


def decode_lines(objects_by_line_number: Mapping[int, dict[str, Any]], directory: Path) -> Episode:
    """The episode, with a seed of -1 if it has none. Raises `RejectedEpisodeError` if any step is invalid."""
    _validate_length(objects_by_line_number)
    lines: list[Line] = []
    episode_fields: dict[str, Any] = {}
    for line_number, json_object in objects_by_line_number.items():
        with _reject_on_error(line_number, "invalid field"):
            lines.append(Line(line_number, validate_step(json_object)))
        _merge_episode_fields(lines[-1], episode_fields)
    reward = _get_reward(lines)
    steps: list[Step] = []
    cursor, instruction, scale = Cursor(), "", None
    for line in lines:
        instruction = unicodedata.normalize("NFC", line.fields.instruction or instruction)
        scale = line.fields.scale or scale
        step = _decode_step(line, _load_line_frame(line, directory, cursor, instruction, scale), is_win(reward))
        if step.action and any(earlier_step.action == Done() for earlier_step in steps):
            raise RejectedEpisodeError("invalid action", f"line {line.number}: no action may follow 'done'")
        steps.append(step)
        if isinstance(step.action, PointerAction):
            cursor = Cursor(*step.observation.grid.pixel(step.action), is_pressed_after(step.action, cursor.pressed))
    return Episode(
        task=episode_fields.get("task") or "imported",
        seed=episode_fields.get("seed", -1),
        steps=steps,
        raw_reward=reward,
        source=episode_fields.get("source", "imported"),
        fingerprint=episode_fields.get("fingerprint", ""),
        instruction=_join_instructions(lines),
    )


def _validate_length(objects_by_line_number: Mapping[int, dict[str, Any]]) -> None:
    """A last step whose action is `done` or null sends no input, and does not count."""
    last_action = objects_by_line_number[max(objects_by_line_number)].get("action")
    step_count = len(objects_by_line_number) - (last_action in (None, Done.verb))
    if step_count > MAX_EPISODE_ACTIONS:
        cause = f"an episode must have at most {MAX_EPISODE_ACTIONS} steps before 'done', got {step_count}"
        raise RejectedEpisodeError("too long", f"line {min(objects_by_line_number)}: {cause}")


def _join_instructions(lines: Sequence[Line]) -> str | None:
    """The distinct instructions in order, one per line; None if no line has one."""
    instructions = dict.fromkeys(line.fields.instruction for line in lines if line.fields.instruction is not None)
    return "\n".join(filter(None, instructions)) if instructions else None


def _reject_on_error(
    line_number: int, reason: str, catch: type[Exception] = Pix2ActError
) -> AbstractContextManager[None]:
    return add_error_context(f"line {line_number}", catch, partial(RejectedEpisodeError, reason))


def _merge_episode_fields(line: Line, episode_fields: dict[str, Any]) -> None:
    """Adds the episode-level values of `line` to `episode_fields`, and checks them against those of earlier lines."""
    with _reject_on_error(line.number, "invalid field"):
        for key in _EPISODE_KEYS:
            value = getattr(line.fields, key)
            if value is not None and episode_fields.setdefault(key, value) != value:
                raise Pix2ActError(f"{key!r} changes within the episode; give each episode a unique 'episode' value")
    with _reject_on_error(line.number, "evaluation seed"):
        if (seed := line.fields.seed) is not None and not is_training_seed(seed):
            raise Pix2ActError(
                f"seed {seed} is below 2^40, the range reserved for evaluation; "
                "omit 'seed' if it is not a seed of a pix2act task"
            )


def _get_reward(lines: Sequence[Line]) -> float | None:
    """The last non-null reward. Otherwise None (unterminated) if some reward is null, and 1 if no line has the key."""
    for line in reversed(lines):
        if (reward := line.fields.reward) is not None:
            return -1.0 if reward is False else float(reward)
    return None if any("reward" in line.fields.model_fields_set for line in lines) else 1.0


def _load_line_frame(line: Line, directory: Path, cursor: Cursor, instruction: str, scale: float | None) -> LoadedFrame:
    path, header_height = _resolve_image_path(line, directory), line.fields.drawn_header
    if header_height is None:
        with _reject_on_error(line.number, "invalid field"):
            validate_instruction(instruction)
    with (
        _reject_on_error(line.number, "unreadable or oversized image"),
        _reject_on_error(line.number, "ambiguous image", AmbiguousImageError),
    ):
        if header_height is None:
            return load_frame(path, instruction, cursor, scale=scale)
        with open_screenshot(path) as capture:  # stored unmodified, including any padding
            return LoadedFrame(Observation(capture.read_frame(header_height), header_height), page_top=header_height)


def _decode_step(line: Line, loaded_frame: LoadedFrame, is_won: bool) -> Step:
    fields, frame = line.fields, loaded_frame.observation
    with _reject_on_error(line.number, "invalid action"):
        action = _decode_action(fields, loaded_frame)
        target_action = action if is_won else None
        if "target" in fields.model_fields_set:
            target_action = _parse_grid_action(fields.target, frame) if fields.target else None
    with _reject_on_error(line.number, "invalid field"):
        if ((fields.buckets < 0) | (fields.buckets >= (frame.grid.columns, frame.grid.rows))).any():
            raise Pix2ActError(f"'buckets' must be within the page's grid of {frame.grid.columns}x{frame.grid.rows}")
        target = Target(target_action, fields.buckets) if target_action else None
        return Step(frame, action, target, _decode_layout(fields.layout) if fields.layout else None, fields.controls)


def _resolve_image_path(line: Line, directory: Path) -> Path:
    name = line.fields.image
    with _reject_on_error(line.number, "missing image"):
        if not name:
            raise Pix2ActError("'image' is required")
        try:
            path = (directory / name.replace("\\", "/")).resolve()
            is_inside = path.is_relative_to(directory.resolve())
            if is_inside and not path.is_file():
                raise Pix2ActError(f"there is no file {name!r} in {directory}")
        except (OSError, ValueError, RuntimeError) as error:  # a name that is too long, a NUL, or a symlink loop
            raise Pix2ActError(f"{reprlib.repr(name)} is not a valid path") from error
    with _reject_on_error(line.number, "image outside the folder"):
        if not is_inside:
            raise Pix2ActError(f"{name!r} resolves to a path outside {directory}")
    return path


def _decode_action(fields: StepFields, loaded_frame: LoadedFrame) -> Action | None:
    """`x` and `y` are pixels of the image file. Coordinates in the action's text are bucket indices."""
    if "action" not in fields.model_fields_set:
        raise Pix2ActError("'action' is required")
    frame, scale, page_top = loaded_frame.observation, loaded_frame.scale, loaded_frame.page_top
    text, x, y = fields.action, fields.x, fields.y
    if text is None:
        return None
    pointer_type = next((action_type for action_type in POINTER_TYPES if action_type.verb == text.strip()), None)
    action = None if pointer_type else _parse_grid_action(text, frame)
    if action and (not isinstance(action, PointerAction) or (x is None and y is None)):
        return action
    if x is None or y is None:
        raise Pix2ActError(f"{text!r} requires both 'x' and 'y', in the image's pixels")
    grid = frame.grid
    width, height = math.ceil(grid.width * scale), math.ceil(grid.height * scale)
    if not (0 <= x <= width and 0 <= y - page_top <= height):
        raise Pix2ActError(f"({x}, {y}) is outside the page of {width}x{height} pixels")
    if 0 < x < 1 and 0 < y < 1:
        raise Pix2ActError(f"({x}, {y}) looks like normalized coordinates; 'x' and 'y' must be in pixels")
    bucket = grid.find_bucket(x / scale, (y - page_top) / scale)
    if isinstance(action, PointerAction) and (action.x, action.y) != bucket:
        raise Pix2ActError(f"{text!r} is not the bucket of pixel ({x}, {y}); give one or the other")
    return pointer_type(*bucket) if pointer_type else action


def _parse_grid_action(text: str, frame: Observation) -> Action:
    """Like `parse_action`, but a pointer action must be within the grid of `frame`."""
    action = parse_action(text)
    if isinstance(action, PointerAction):
        try:
            frame.grid.pixel(action)
        except Pix2ActError as error:
            pixel_form = f'"action": "{action.verb}", "x": {action.x}, "y": {action.y}'
            raise Pix2ActError(f"{error}; if these are pixels, write {pixel_form}") from error
    return action


def _decode_layout(tables: LayoutFields) -> Layout:
    if not np.isin(tables.elements[:, ElementColumn.KIND], range(len(ELEMENT_KINDS))).all():
        raise Pix2ActError(f"the kind of each row of 'elements' must be from 0 to {len(ELEMENT_KINDS) - 1}")
    return Layout(tables.chars, tables.elements, tables.marks)
