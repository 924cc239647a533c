"""Finds where a page draws secret values, and removes those regions from screenshots and parsing labels.

The page is only read, so what it submits is unchanged, and no value is sent to a page that does not have it.
"""

import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np

from pix2act.browser.dom_snapshot import DomSnapshot, TextNode, capture_snapshot
from pix2act.browser.tab import BrowserLostError
from pix2act.envs.secrets import Secrets
from pix2act.envs.task_file.tab import TaskFileTab
from pix2act.envs.task_file.window import Window
from pix2act.episodes import CharColumn, Layout, Pixels
from pix2act.errors import PageError

MASK_COLOR = (96, 96, 96)
_TEXT_MARGIN = 2  # pixels; glyphs overhang their line box
_MAX_ATTEMPTS = 5
_MIN_RETAINED_LENGTH = 3  # an unrelated value may share fewer characters by chance
_GET_CANVAS_TEXT = "function () { return pix2act.getCanvasText(this) }"

type Box = tuple[int, int, int, int]  # left, top, right and bottom, in the page's pixels


class SecretMasker:
    """Masks text that matches a secret, and fields that a secret was typed into, for one episode.

    A field is tracked apart from matching, because `maxlength`, formatting or Backspace leave only part of a value.
    """

    def __init__(self, tab: TaskFileTab, secrets: Secrets) -> None:
        self._tab = tab
        self._secrets = secrets
        self._tainted_values_by_window: dict[Window, dict[int, str]] = defaultdict(dict)
        self._values_before_typing: dict[Window, dict[int, str]] = {}

    @property
    def _tainted_values(self) -> dict[int, str]:
        """The visible window's, by node id."""
        return self._tainted_values_by_window[self._tab.active_window]

    async def begin_typing(self) -> None:
        """Call before typing a secret; the next `track_fields` taints each field that has changed."""
        values = {node.node_id: node.text for node in (await self._capture_snapshot()).fields}
        self._values_before_typing = {self._tab.active_window: values}

    async def track_fields(self) -> None:
        """Call after each action's input events. A field stays tainted until its value is cleared or replaced."""
        values_before_typing, self._values_before_typing = self._values_before_typing, {}
        if not values_before_typing and not self._tainted_values:
            return
        fields = (await self._capture_snapshot()).fields
        before = values_before_typing.get(self._tab.active_window)  # None if the input closed its window
        tainted_values = {}
        for node in fields:
            node_id, value, previous = node.node_id, node.text, self._tainted_values.get(node.node_id)
            # Typing creates editable text nodes; a new form control belongs to a page that has loaded since.
            was_typed_into = before is not None and value != before.get(node_id, "" if node.lines else value)
            if value and (was_typed_into or (previous and _is_edit_of(value, previous))):
                tainted_values[node_id] = value
                if self._secrets.redact_text(value) == value:
                    self._secrets.add_fragment(value)
        self._tainted_values_by_window[self._tab.active_window] = tainted_values

    async def capture_with_boxes[T](self, capture: Callable[[], Awaitable[T]]) -> tuple[T, list[Box]]:
        """Returns the result of `capture` and the boxes to mask in it. Repeats it if they moved meanwhile."""
        if not self._secrets:
            return await capture(), []
        before = await self._find_boxes()
        for _ in range(_MAX_ATTEMPTS):
            result, after = await capture(), await self._find_boxes()
            if after is not None and after == before:
                return result, after
            before = after
        raise PageError(f"a secret on the page moved during each of {_MAX_ATTEMPTS} attempts to mask it")

    async def _capture_snapshot(self) -> DomSnapshot:
        return await self._tab.retry_after_navigation(partial(capture_snapshot, self._tab))

    async def _find_boxes(self) -> list[Box] | None:
        """None if a node was removed while it was measured."""
        snapshot = await self._capture_snapshot()
        try:
            return [*await self._find_text_boxes(snapshot), *await self._find_element_boxes(snapshot)]
        except PageError as error:
            if isinstance(error, BrowserLostError) or self._secrets.redact_text("Protocol error") not in str(error):
                raise
            self._tab.is_broken = False
            return None

    async def _find_text_boxes(self, snapshot: DomSnapshot) -> list[Box]:
        boxes = []
        for node, start, end in self._find_text_ranges(snapshot.texts):
            quads = (await self._tab.send_command("DOM.getContentQuads", {"backendNodeId": node.node_id}))["quads"]
            if len(quads) == len(node.lines):  # one quad for each line box, so other lines can stay visible
                quads = [
                    quad for quad, line in zip(quads, node.lines, strict=True) if line[0] < end and start < line[1]
                ]
            boxes += [_compute_bounds(quad, _TEXT_MARGIN) for quad in quads]
        return boxes

    def _find_text_ranges(self, nodes: Sequence[TextNode]) -> Iterator[tuple[TextNode, int, int]]:
        """Yields each node to mask with a range in UTF-16 code units. A value may span several nodes."""
        spans = list(self._secrets.find_spans("".join(node.text for node in nodes)))
        offset = 0
        for node in nodes:
            ranges = [(start - offset, end - offset) for start, end, _ in spans]
            if node.node_id in self._tainted_values:
                ranges = [(0, len(node.text))]
            for start, end in ranges:
                if node.is_legible and start < len(node.text) and end > 0:
                    yield node, _count_code_units(node.text[: max(start, 0)]), _count_code_units(node.text[:end])
            offset += len(node.text)

    async def _find_element_boxes(self, snapshot: DomSnapshot) -> list[Box]:
        controls = [node for node in snapshot.fields if node.is_legible and not node.lines]
        canvases = [
            TextNode(node_id, await self._tab.iframes.call_on_node(node_id, _GET_CANVAS_TEXT))
            for node_id in snapshot.canvas_ids
        ]
        node_ids = {node.node_id for node in controls if node.node_id in self._tainted_values}
        node_ids |= {
            node.node_id
            for node in (*controls, *snapshot.labels, *canvases)
            if any(self._secrets.find_spans(node.text))
        }
        models = [
            await self._tab.send_command("DOM.getBoxModel", {"backendNodeId": node_id}) for node_id in sorted(node_ids)
        ]
        return [_compute_bounds(model["model"]["padding"]) for model in models]


def mask_pixels(screenshot: Pixels, boxes: Sequence[Box]) -> Pixels:
    masked = screenshot.copy() if boxes else screenshot
    for left, top, right, bottom in np.maximum(boxes, 0):
        masked[top:bottom, left:right] = MASK_COLOR
    return masked


def mask_layout(layout: Layout, boxes: Sequence[Box]) -> Layout:
    """Drops the characters whose center is in one of `boxes`."""
    chars = layout.chars
    for left, top, right, bottom in boxes:
        x = (chars[:, CharColumn.LEFT] + chars[:, CharColumn.RIGHT]) / 2
        y = (chars[:, CharColumn.TOP] + chars[:, CharColumn.BOTTOM]) / 2
        chars = chars[(x < left) | (x > right) | (y < top) | (y > bottom)]
    return replace(layout, chars=chars)


def _is_edit_of(value: str, previous: str) -> bool:
    """An action inserts or deletes at one index, so it keeps a prefix or a suffix unless it replaces everything."""
    retained_length = _count_common_prefix(value, previous) + _count_common_prefix(value[::-1], previous[::-1])
    return retained_length >= min(_MIN_RETAINED_LENGTH, len(value), len(previous))


def _count_common_prefix(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second, strict=False)))


def _count_code_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _compute_bounds(quad: Sequence[float], margin: int = 0) -> Box:
    xs, ys = quad[::2], quad[1::2]
    left, top, right, bottom = math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys))
    return left - margin, top - margin, right + margin, bottom + margin
