"""Splits frames into 8x8 cells, keeps those that contain an edge, and packs a batch's cells into one sequence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pix2act.episodes import Observation
from pix2act.models.compact.batching.padding import DYNAMIC_PADDING, PaddingPolicy

CELL = 8  # pixels
MARGIN = 2  # pixels of context on each side of a cell
WINDOW = CELL + 2 * MARGIN
ROW_RADIUS = 4  # cells on each side in the stem's row convolution: enough for a word

_LINE_STRIDE = 4  # a plain horizontal edge is redundant, so only one cell in four is kept along it

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class FrameCells:
    """A frame's kept cells in row-major order: `rows` and `columns` [n], `windows` [n, WINDOW, WINDOW * 3]."""

    rows: Indices
    columns: Indices
    windows: NDArray[np.uint8]
    shape: tuple[int, int]
    header_height: int

    def count_header_cells(self) -> int:
        return int(np.searchsorted(self.rows, math.ceil(self.header_height / CELL)))


def find_cells(observation: Observation, shift: tuple[int, int] = (0, 0)) -> FrameCells:
    """The cells with an edge, after translating the frame by `shift` (right, down) pixels."""
    height, width, _ = observation.pixels.shape
    rows, columns = math.ceil((height + shift[1]) / CELL), math.ceil((width + shift[0]) / CELL)
    # With one byte per channel, a row of a cell is three 64-bit words, and is compared as such.
    canvas = np.empty((rows * CELL + 2 * MARGIN, (columns * CELL + 2 * MARGIN) * 3), np.uint8)
    as_pixels = canvas.reshape(len(canvas), -1, 3)
    x, y = MARGIN + shift[0], MARGIN + shift[1]
    as_pixels[y : y + height, x : x + width] = observation.pixels
    # Replicate padding, which creates no edges.
    as_pixels[y : y + height, :x] = observation.pixels[:, :1].repeat(x, 1)
    as_pixels[y : y + height, x + width :] = observation.pixels[:, -1:].repeat(as_pixels.shape[1] - x - width, 1)
    canvas[:y], canvas[y + height :] = canvas[y], canvas[y + height - 1]

    def view_words(up: int, left: int) -> NDArray[np.uint64]:
        top, start = MARGIN - up, (MARGIN - left) * 3
        return canvas[top : top + rows * CELL, start : start + columns * CELL * 3].view(np.uint64)

    def detect_edges(up: int, left: int) -> NDArray[np.bool_]:
        difference = np.bitwise_or.reduce((view_words(0, 0) ^ view_words(up, left)).reshape(rows, CELL, -1), axis=1)
        return (difference[:, 0::3] | difference[:, 1::3] | difference[:, 2::3]) != 0

    is_kept = detect_edges(0, 1)
    is_kept[:, ::_LINE_STRIDE] |= detect_edges(1, 0)[:, ::_LINE_STRIDE]
    is_kept[0, 0] = True  # so that even a blank frame has a cell
    kept_rows, kept_columns = np.nonzero(is_kept)
    strides = (CELL * canvas.strides[0], CELL * 3, canvas.strides[0], 1)
    windows = np.ndarray((rows, columns, WINDOW, WINDOW * 3), np.uint8, canvas, 0, strides)
    header_height = observation.header and observation.header + shift[1]
    return FrameCells(kept_rows, kept_columns, windows[kept_rows, kept_columns], (rows, columns), header_height)


class Packing:
    """The indices of a batch's cells: in one list for the stem, and in one token sequence for attention.

    A frame's tokens are its summary token, then its cells. Padding tokens follow the last frame.

    Attributes:
        frame, row, column: [cells] the origin of each cell.
        cell_at: [frames, row_count + 2, column_count + 2 * ROW_RADIUS] cell indices; `cell_count` for a dropped cell.
        token_of_cell: [cells] each cell's index in the sequence.
        summary_tokens: [frames] the index of each frame's summary token.
        cell_counts: [frames] the number of cells in each frame.
        token_count, max_frame_length: the padded lengths of the sequence and of the longest frame.
    """

    def __init__(self, frames: Sequence[FrameCells], padding: PaddingPolicy = DYNAMIC_PADDING) -> None:
        self.cell_counts = np.array([len(cells.rows) for cells in frames])
        self.cell_count = int(self.cell_counts.sum())
        self.frame = np.repeat(np.arange(len(frames)), self.cell_counts)
        self.row = np.concatenate([cells.rows for cells in frames])
        self.column = np.concatenate([cells.columns for cells in frames])
        self.row_count, self.column_count = np.max([cells.shape for cells in frames], axis=0)
        shape = len(frames), self.row_count + 2, self.column_count + 2 * ROW_RADIUS
        self.cell_at = np.full(shape, self.cell_count, np.int32)
        self.cell_at[self.frame, self.row + 1, self.column + ROW_RADIUS] = np.arange(self.cell_count)

        self.summary_tokens = np.cumsum(self.cell_counts + 1) - (self.cell_counts + 1)
        self.token_of_cell = np.arange(self.cell_count) + self.frame + 1
        self.token_count = padding.get_padded_size("tokens", self.cell_count + len(frames))
        self.max_frame_length = padding.get_padded_size("max_frame_length", int(self.cell_counts.max()) + 1)

    def get_cell_indices(self, frame: Indices, row: Indices, column: Indices) -> NDArray[np.int32]:
        """The cells at these coordinates; `cell_count` for one that is dropped or outside the frame."""
        return self.cell_at[frame, row.clip(-1, self.row_count) + 1, column.clip(-1, self.column_count) + ROW_RADIUS]

    def get_neighbors(self, row_offsets: Sequence[int], column_offsets: Sequence[int]) -> NDArray[np.int32]:
        """[cells, len(row_offsets) * len(column_offsets)] the cells at these offsets from each cell."""
        _, height, width = self.cell_at.shape
        centers = (self.frame * height + self.row + 1) * width + self.column + ROW_RADIUS
        offsets = np.add.outer(np.array(row_offsets) * width, column_offsets).ravel()
        return self.cell_at.ravel()[centers[:, None] + offsets]
