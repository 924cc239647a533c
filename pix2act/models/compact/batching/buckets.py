"""Maps each bucket of a frame's grid to the cell that scores it, and collates the pointer targets."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from pix2act.actions import POINTER_TYPES, Click, PointerAction
from pix2act.data.examples import Example
from pix2act.models.compact.batching.batch import IGNORE_INDEX, BucketInputs, PointerTargets
from pix2act.models.compact.batching.cells import CELL, FrameCells, Packing
from pix2act.models.compact.batching.padding import PaddingPolicy, pad_to_tensor

QUADRANT_COUNT = 4  # a cell scores each of its quadrants, since the finest grid has up to four buckets per cell
# It also scores a blank cell on its right and one above it. An empty field has no other cells than its border's.
_RIGHT_REGION, _UPPER_REGION = QUADRANT_COUNT, QUADRANT_COUNT + 1
REGION_COUNT = QUADRANT_COUNT + 2
UNSCORED = -1

_MIN_AREA_BUCKETS = 16  # a target with fewer correct buckets is a position, not an area


def create_bucket_inputs(
    examples: Sequence[Example], frames: Sequence[FrameCells], packing: Packing, padding: PaddingPolicy
) -> BucketInputs:
    grids = [example.observation.grid for example in examples]
    column_count, row_count = max(grid.columns for grid in grids), max(grid.rows for grid in grids)
    xs = np.full((len(grids), padding.get_padded_size("grid_columns", column_count, max_size=column_count)), -1)
    ys = np.full((len(grids), padding.get_padded_size("grid_rows", row_count, max_size=row_count)), -1)
    regions = np.full((len(grids), ys.shape[1], xs.shape[1]), UNSCORED, np.int32)
    for frame, (example, grid, cells) in enumerate(zip(examples, grids, frames, strict=True)):
        x, y = np.add(grid.xs, example.shift[0]), np.add(grid.ys, example.shift[1])
        xs[frame, : len(x)], ys[frame, : len(y)] = x + example.offset[0], y + example.offset[1]
        half_cells = _map_half_cells(cells, int(packing.summary_tokens[frame]) + 1)
        rows, columns = 2 * (y + example.observation.header) // CELL, 2 * x // CELL
        regions[frame, : len(y), : len(x)] = half_cells.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
    return BucketInputs(
        bucket_xs=torch.from_numpy(xs.astype(np.float32)),
        bucket_ys=torch.from_numpy(ys.astype(np.float32)),
        bucket_regions=torch.from_numpy(regions),
    )


def _map_half_cells(cells: FrameCells, first_token: int) -> NDArray[np.int32]:
    """[2 * (rows + 1), 2 * (columns + 1)] the region at each quadrant of the frame."""
    table = np.full((cells.shape[0] + 1, 2, cells.shape[1] + 1, 2), UNSCORED, np.int32)
    first_regions = ((first_token + np.arange(len(cells.rows))) * REGION_COUNT)[:, None, None]
    table[cells.rows - 1, :, cells.columns] = first_regions + _UPPER_REGION  # row -1 is the unused last one
    table[cells.rows, :, cells.columns + 1] = first_regions + _RIGHT_REGION
    table[cells.rows, :, cells.columns] = first_regions + np.arange(QUADRANT_COUNT).reshape(2, 2)
    return table.reshape(2 * len(table), -1)


def create_pointer_targets(
    examples: Sequence[Example], bucket_regions: NDArray[np.int32], padding: PaddingPolicy
) -> PointerTargets:
    frames = [
        frame
        for frame, example in enumerate(examples)
        if example.is_unsolvable or (example.target and isinstance(example.target.action, PointerAction))
    ]
    count = len(frames) and padding.get_padded_size("pointer_targets", len(frames), max_size=len(examples))
    valid_buckets = np.zeros((count, *bucket_regions.shape[1:]), bool)
    types, target_buckets = np.zeros(count, np.intp), np.full(count, IGNORE_INDEX)
    is_centered, is_unsolvable = np.zeros((2, count), bool)
    for row, frame in enumerate(frames):
        if (target := examples[frame].target) and isinstance(action := target.action, PointerAction):
            valid_buckets[row, target.buckets[:, 1], target.buckets[:, 0]] = True
            valid_buckets[row, action.y, action.x] = True
            types[row] = POINTER_TYPES.index(type(action))
            target_buckets[row] = action.y * bucket_regions.shape[2] + action.x
            # No cell can point at the blank center of a large control.
            is_area = isinstance(action, Click) and len(target.buckets) >= _MIN_AREA_BUCKETS
            is_centered[row] = not is_area or bucket_regions[frame, action.y, action.x] != UNSCORED
        else:
            types[row], is_unsolvable[row] = POINTER_TYPES.index(Click), True
    return PointerTargets(
        frames=pad_to_tensor(np.array(frames, np.intp), count),
        types=torch.from_numpy(types),
        valid_buckets=torch.from_numpy(valid_buckets),
        target_buckets=torch.from_numpy(target_buckets),
        is_centered=torch.from_numpy(is_centered),
        is_unsolvable=torch.from_numpy(is_unsolvable),
    )
