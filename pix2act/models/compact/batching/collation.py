"""Builds the compact backbone's batch. All index computation is done here, so that a GPU never waits for it."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from pix2act.actions import Click
from pix2act.data.examples import Example
from pix2act.episodes import Layout
from pix2act.models.compact import tokens
from pix2act.models.compact.batching.attention_plan import create_attention_plans
from pix2act.models.compact.batching.batch import (
    IGNORE_INDEX,
    CompactBatch,
    Labels,
    OpaqueGrids,
    SequenceInputs,
    StemInputs,
)
from pix2act.models.compact.batching.buckets import create_bucket_inputs, create_pointer_targets
from pix2act.models.compact.batching.cells import CELL, ROW_RADIUS, FrameCells, Packing, find_cells
from pix2act.models.compact.batching.meaning_labels import create_meaning_labels
from pix2act.models.compact.batching.padding import DYNAMIC_PADDING, PaddingPolicy
from pix2act.models.compact.batching.parsing_labels import TextCells, create_glyph_labels, create_parsing_labels
from pix2act.models.compact.batching.sparse_crop import apply_sparse_crop
from pix2act.models.compact.batching.text_targets import (
    collate_text_targets,
    create_action_sequences,
    create_transcription_sequences,
)


def collate_examples(
    all_examples: Sequence[Example], padding: PaddingPolicy = DYNAMIC_PADDING, uses_neighborhoods: bool = False
) -> CompactBatch:
    examples, frames = zip(
        *(_select_cells(example) for example in all_examples if not example.is_stem_only), strict=True
    )
    stem_only = [_select_cells(example) for example in all_examples if example.is_stem_only]
    packing = Packing(frames, padding)
    stem_frames = [*frames, *(cells for _, cells in stem_only)]
    stem_packing = Packing(stem_frames) if stem_only else packing
    cell_count = padding.get_padded_size("cells", stem_packing.cell_count)
    batch: CompactBatch = {
        **_create_stem_inputs(stem_frames, stem_packing, cell_count),
        **_create_sequence_inputs(examples, frames, packing, cell_count),
        **create_bucket_inputs(examples, frames, packing, padding),  # type: ignore[typeddict-item]
        "attention_plans": create_attention_plans(frames, packing, padding, uses_neighborhoods),
        "max_frame_length": packing.max_frame_length,
        "grids": OpaqueGrids([example.observation.grid for example in examples]),
    }
    if any(example.task or example.target or example.layout for example in examples):  # false at inference
        batch["labels"] = _create_labels(examples, packing, batch["bucket_regions"].numpy(), padding)
    if stem_only:
        layouts = [Layout()] * len(examples) + [_shift_layout(example) or Layout() for example, _ in stem_only]
        batch["stem_only_labels"] = create_glyph_labels(TextCells(layouts, stem_packing), padding)
    return batch


def _select_cells(example: Example) -> tuple[Example, FrameCells]:
    cells = find_cells(example.observation, example.shift)
    return apply_sparse_crop(example, cells, example.sparse_crop) if example.sparse_crop else (example, cells)


def _shift_layout(example: Example) -> Layout | None:
    return example.layout and example.layout.translate(*example.shift[::-1])


def _create_stem_inputs(frames: Sequence[FrameCells], packing: Packing, padded_count: int) -> StemInputs:
    """Padded with evenly spaced copies of the cells, since blank ones would bias the batch norm statistics."""
    count = packing.cell_count
    cells = np.append(np.arange(count), np.linspace(0, count, padded_count - count, endpoint=False, dtype=np.intp))
    neighbors = packing.get_neighbors(range(-1, 2), range(-1, 2))[cells]
    row_neighbors = packing.get_neighbors([0], range(-ROW_RADIUS, ROW_RADIUS + 1))[cells]
    return StemInputs(
        windows=torch.from_numpy(np.concatenate([frame.windows for frame in frames])[cells]),
        neighbors=torch.from_numpy(np.where(neighbors < count, neighbors, padded_count)),
        row_neighbors=torch.from_numpy(np.where(row_neighbors < count, row_neighbors, padded_count)),
    )


def _create_sequence_inputs(
    examples: Sequence[Example], frames: Sequence[FrameCells], packing: Packing, padded_cell_count: int
) -> SequenceInputs:
    cell_of_token = np.full(packing.token_count, padded_cell_count)
    cell_of_token[packing.token_of_cell] = np.arange(packing.cell_count)
    token_mask = cell_of_token < packing.cell_count
    token_mask[packing.summary_tokens] = True
    # Relative to the page's corner, so that the header's height does not affect positions on the page.
    positions = np.zeros((packing.token_count, 2), np.float32)
    coordinates = np.column_stack([packing.column, packing.row])
    origins = np.array([(0, -example.observation.header) for example in examples])[packing.frame]
    is_on_page = packing.row * CELL >= np.array([cells.header_height for cells in frames])[packing.frame]
    offsets = np.array([example.offset for example in examples])[packing.frame] * is_on_page[:, None]
    positions[packing.token_of_cell] = coordinates * CELL + CELL // 2 + origins + offsets
    cell_coordinates = np.zeros((packing.token_count, 2), np.intp)
    cell_coordinates[packing.token_of_cell] = coordinates
    frame_lengths = np.diff(packing.summary_tokens, append=packing.token_count)
    return SequenceInputs(
        cell_of_token=torch.from_numpy(cell_of_token),
        frame_of_token=torch.from_numpy(np.repeat(np.arange(len(frame_lengths)), frame_lengths)),
        token_mask=torch.from_numpy(token_mask),
        cell_coordinates=torch.from_numpy(cell_coordinates),
        positions=torch.from_numpy(positions),
        summary_tokens=torch.from_numpy(packing.summary_tokens),
        token_counts=torch.from_numpy(packing.cell_counts + 1),
    )


def _create_labels(
    examples: Sequence[Example], packing: Packing, bucket_regions: NDArray[np.int32], padding: PaddingPolicy
) -> Labels:
    layouts = list(map(_shift_layout, examples))
    text_cells = TextCells([layout or Layout() for layout in layouts], packing)
    actions = create_action_sequences(examples)
    transcriptions = create_transcription_sequences(examples, packing.cell_counts, seed=packing.cell_count)
    labels = Labels(
        action_types=torch.tensor(list(map(_get_action_type, examples))),
        pointer=create_pointer_targets(examples, bucket_regions, padding),
        text=collate_text_targets(actions, text_cells, packing, padding, "text_targets"),
        transcription=collate_text_targets(transcriptions, text_cells, packing, padding, "transcription_targets"),
        parsing=create_parsing_labels(layouts, text_cells, packing, padding),
    )
    if examples[0].word_vectors:
        labels["meaning"] = create_meaning_labels(examples, text_cells, packing, padding)
    return labels


def _get_action_type(example: Example) -> int:
    if not example.target:
        return tokens.ACTION_TYPES.index(Click) if example.is_unsolvable else IGNORE_INDEX
    return tokens.TYPE_TOKENS.index(tokens.encode(example.target.action, example.observation.grid)[0])
