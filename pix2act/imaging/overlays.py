"""Composes a frame from a screenshot, the cursor, the button-down marker and headers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pix2act.episodes import CharColumn, Layout, Observation, Pixels
from pix2act.imaging.headers import Header

START_POINTER = (10, 10)

# '#' is black and 'o' is white. Both are small and half transparent, so that text under them can still be read.
_ARROW = ("oo    ", "o#o   ", "o##o  ", "o###o ", "o####o", "o##ooo", "o#o   ", "oo    ")
_CROSSHAIR = ("   #   ", "   #   ", "   o   ", "##o o##", "   o   ", "   #   ", "   #   ")
MARKER_SIZE, MARKER_COLOR = 6, (255, 0, 0)


@dataclass(frozen=True)
class Cursor:
    x: int = START_POINTER[0]
    y: int = START_POINTER[1]
    pressed: bool = False
    crosshair: bool = False


def compose_frame(screenshot: Pixels, cursor: Cursor, headers: Sequence[Header] = ()) -> Observation:
    """The frame that an agent sees. Training and inference both use this function."""
    pixels = np.concatenate([*(header.pixels for header in headers), screenshot])
    header_height = len(pixels) - len(screenshot)
    page = pixels[header_height:]
    ys, xs, sprite_colors = get_cursor_sprite(cursor.crosshair)
    ys, xs = ys + cursor.y, xs + cursor.x
    is_inside = (ys >= 0) & (ys < page.shape[0]) & (xs >= 0) & (xs < page.shape[1])
    page[ys[is_inside], xs[is_inside]] = page[ys[is_inside], xs[is_inside]] // 2 + sprite_colors[is_inside]
    if cursor.pressed:
        page[:MARKER_SIZE, -MARKER_SIZE:] = MARKER_COLOR
    return Observation(pixels, header_height)


def compose_layout(page: Layout, headers: Sequence[Header]) -> Layout:
    """The labels for the result of `compose_frame`."""
    for header in reversed(headers):
        page = page.translate(len(header.pixels))
        page.chars[:, CharColumn.WORD_INDEX] += len(header.layout.chars)  # keeps word indices unique
        page = Layout(np.concatenate([header.layout.chars, page.chars]), page.elements, page.marks)
    return page


def stack_earlier_frames(frames: Sequence[Observation], count: int) -> Observation:
    """The last frame, with the `count` pages before it stacked above as a header; gray where there were none."""
    last_frame = frames[-1]
    if not count:
        return last_frame
    pages = [frame.pixels[frame.header :] for frame in frames[-1 - count : -1]]
    blank = np.full_like(last_frame.pixels[last_frame.header :], 128)
    pixels = np.concatenate([*[blank] * (count - len(pages)), *pages, last_frame.pixels])
    return Observation(pixels, len(pixels) - len(blank))


@lru_cache(maxsize=2)
def get_cursor_sprite(is_crosshair: bool) -> tuple[NDArray[np.intp], NDArray[np.intp], Pixels]:
    """The rows and columns that the cursor covers, relative to the pointer, and half its color at each."""
    sprite, hotspot = (_CROSSHAIR, 3) if is_crosshair else (_ARROW, 0)
    symbols = np.array([list(row) for row in sprite])
    ys, xs = np.nonzero(symbols != " ")
    return ys - hotspot, xs - hotspot, np.where(symbols[ys, xs] == "o", 128, 0).astype(np.uint8)[:, None]
