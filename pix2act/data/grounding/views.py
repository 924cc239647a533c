"""Random crops of a screen, and what is visible in them."""

import random
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pix2act.actions import Grid
from pix2act.controls import Box, Control
from pix2act.episodes import CharColumn, Layout, Step, decode_code_points

MIN_CROP_SIZE = 160
_WHOLE_SCREEN_PROBABILITY = 0.25
_SMALL_CROP_PROBABILITY = 0.15
_MARGIN = 3  # around a required box, since a control's box may omit its border
_MINIWOB_SIZE = (160, 210)  # has a grid of its own


def contains_box(outer: Box, inner: Box) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def intersects_box(first: Box, second: Box) -> bool:
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]


def measure_gap(first: Box, second: Box) -> int:
    """The Manhattan distance between the nearest points of two boxes."""
    return sum(max(first[axis] - second[axis + 2], second[axis] - first[axis + 2], 0) for axis in (0, 1))


def select_chars(chars: NDArray[np.int32], box: Box) -> NDArray[np.int32]:
    """The rows of `chars` whose center is in `box`."""
    xs, ys = (chars[:, 0] + chars[:, 2]) >> 1, (chars[:, 1] + chars[:, 3]) >> 1
    return chars[(xs >= box[0]) & (xs < box[2]) & (ys >= box[1]) & (ys < box[3])]


def decode_chars(chars: NDArray[np.int32]) -> str:
    """The text of `chars`, which has no spaces."""
    return decode_code_points(chars[:, CharColumn.CODE_POINT])


def remove_spaces(text: str) -> str:
    return "".join(text.split())


class View:
    """The part of `screen` in `box`. All boxes are in the screen's pixels.

    Attributes:
        controls: those that are at least partly visible.
    """

    def __init__(self, screen: Step, box: Box) -> None:
        self.screen, self.box = screen, box
        self.grid = Grid.from_page_size(box[2] - box[0], box[3] - box[1])
        self.controls = [control for control in screen.controls or () if intersects_box(box, control.box)]

    @cached_property
    def chars(self) -> NDArray[np.int32]:
        return select_chars((self.screen.layout or Layout()).chars, self.box)

    @cached_property
    def _text(self) -> str:
        return decode_chars(self.chars).casefold()

    def count_text(self, text: str) -> int:
        """How often `text` is drawn, ignoring letter case and spaces."""
        return self._text.count(remove_spaces(text).casefold())

    def find_bucket_ranges(self, box: Box) -> tuple[range, range]:
        """The columns and rows of the buckets whose pixel is in `box`."""
        left, top = self.box[:2]
        xs, ys = self.grid.xs, self.grid.ys
        return (
            range(bisect_left(xs, box[0] - left), bisect_left(xs, box[2] - left)),
            range(bisect_left(ys, box[1] - top), bisect_left(ys, box[3] - top)),
        )

    def can_click(self, control: Control) -> bool:
        return all(self.find_bucket_ranges(control.box))


def sample_view(screen: Step, required_boxes: Iterable[Box | None], rng: random.Random) -> View:
    """The whole screen, or a crop of random size and position that contains `required_boxes`."""
    screen_height, screen_width, _ = screen.observation.pixels.shape
    if rng.random() < _WHOLE_SCREEN_PROBABILITY:
        width, height = screen_width, screen_height
    else:
        width = rng.randint(MIN_CROP_SIZE, 400) if rng.random() < _SMALL_CROP_PROBABILITY else rng.randint(400, 900)
        height = max(round(width * rng.uniform(0.45, 1)), MIN_CROP_SIZE)
        if rng.random() < 0.7:  # as most viewports are
            width, height = width // 8 * 8, height // 8 * 8
    boxes = [box for box in required_boxes if box]
    left, right = _sample_interval([(box[0], box[2]) for box in boxes], width, screen_width, rng)
    top, bottom = _sample_interval([(box[1], box[3]) for box in boxes], height, screen_height, rng)
    if (right - left, bottom - top) == _MINIWOB_SIZE:
        bottom -= 1
    return View(screen, (left, top, right, bottom))


def _sample_interval(spans: list[tuple[int, int]], size: int, limit: int, rng: random.Random) -> tuple[int, int]:
    """An interval within [0, `limit`] that contains `spans`, and has the length `size` if that suffices."""
    first = max(min((start for start, _ in spans), default=limit + _MARGIN) - _MARGIN, 0)
    last = min(max((end for _, end in spans), default=-_MARGIN) + _MARGIN, limit)
    if last - first > size:
        size = last - first + rng.randrange(80)
    size = min(size, limit)
    start = rng.randint(max(last - size, 0), min(first, limit - size))
    return start, start + size
