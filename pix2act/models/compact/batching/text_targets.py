"""The text decoder's targets: tokens, and the sources on the frame from which each can be copied.

A source is a glyph slot of a cell, with index `SLOT_COUNT * token + slot` within its frame. Source 0 means no copy.
"""

import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from pix2act.actions import Keys
from pix2act.data.examples import Example
from pix2act.episodes import CharColumn, Layout
from pix2act.models.compact import tokens
from pix2act.models.compact.batching.attention_plan import FULL_ATTENTION_LIMIT
from pix2act.models.compact.batching.batch import IGNORE_INDEX, TextTargets
from pix2act.models.compact.batching.cells import CELL, Indices, Packing
from pix2act.models.compact.batching.padding import Axis, PaddingPolicy, pad_to_tensor
from pix2act.models.compact.batching.parsing_labels import SLOT_COUNT, TextCells
from pix2act.models.compact.batching.text_alignment import UNALIGNED, align_text, extract_text

_FRAMES_PER_TRANSCRIPTION = 8
_TRANSCRIPTION_LENGTH = 32
_SLOT_PRIORITIES = np.array([2, 4, 3, 1])


class TargetSequence(NamedTuple):
    """Tokens to decode on a frame, and for each its row in that frame's `Layout.chars`, or UNALIGNED."""

    frame: int
    tokens: Sequence[int]
    char_rows: Sequence[int]


def create_action_sequences(examples: Sequence[Example]) -> list[TargetSequence]:
    """One sequence for each target whose type is among TEXT_ACTION_TYPES."""
    sequences = []
    for frame, example in enumerate(examples):
        if example.target and isinstance(action := example.target.action, tokens.TEXT_ACTION_TYPES):
            action_tokens = tokens.encode(action, example.observation.grid)
            char_rows = [UNALIGNED] * len(action_tokens)
            if isinstance(action, Keys):
                char_rows[1:-1] = align_text(action.text, example.layout)
            sequences.append(TargetSequence(frame, action_tokens, char_rows))
    return sequences


def create_transcription_sequences(
    examples: Sequence[Example], cell_counts: Indices, seed: int
) -> list[TargetSequence]:
    """Spans of instructions to transcribe. Few frames have typed text, but nearly all can train copying this way.

    Frames with a rendered header take precedence, since a page's own instruction tends to be constant. Large
    frames come last, since the decoder pads all to the longest.
    """
    is_large = cell_counts >= FULL_ATTENTION_LIMIT
    order = sorted(range(len(examples)), key=lambda frame: (is_large[frame], not examples[frame].observation.header))
    layouts = ((frame, examples[frame].layout) for frame in order)
    sequences = (_select_instruction_span(frame, layout, seed + 7 * frame) for frame, layout in layouts if layout)
    return list(islice(filter(None, sequences), math.ceil(len(examples) / _FRAMES_PER_TRANSCRIPTION)))


def _select_instruction_span(frame: int, layout: Layout, seed: int) -> TargetSequence | None:
    instruction_rows = np.flatnonzero(layout.chars[:, CharColumn.IN_INSTRUCTION])
    text, rows = extract_text(Layout(layout.chars[instruction_rows]))
    if len(text) < 2 or not text.isascii():
        return None
    start = text.rfind(" ", 0, seed % max(len(text) - _TRANSCRIPTION_LENGTH // 2, 1)) + 1
    span = slice(start, start + _TRANSCRIPTION_LENGTH)
    char_rows = [UNALIGNED if row == UNALIGNED else int(instruction_rows[row]) for row in rows[span]]
    return TargetSequence(frame, text[span].encode(), char_rows)


def collate_text_targets(
    sequences: Sequence[TargetSequence], text: TextCells, packing: Packing, padding: PaddingPolicy, axis: Axis
) -> TextTargets:
    """An empty list is not padded, so that the decoder does not run and gets no gradient."""
    frames = np.array([sequence.frame for sequence in sequences], np.intp)
    step_count = max((len(sequence.tokens) for sequence in sequences), default=2)
    target_tokens = np.full((len(sequences), step_count), IGNORE_INDEX)
    length = int(packing.cell_counts[frames].max(initial=0)) + 1
    priorities = np.zeros((*target_tokens.shape, length, SLOT_COUNT), np.int8)
    priorities[:, :, 0, 0] = 1  # source 0 ranks below every source that shows the character
    for index, (frame, sequence_tokens, char_rows) in enumerate(sequences):
        target_tokens[index, : len(sequence_tokens)] = list(sequence_tokens)
        in_frame = np.flatnonzero(packing.frame[text.cells] == frame)
        cells = text.cells[in_frame]
        rows: Indices = np.array(char_rows)[:, None, None]
        shows_char = (text.slot_chars[in_frame] == rows + text.frame_starts[frame]) & (rows != UNALIGNED)
        is_centered = text.center_ys[in_frame] // CELL == packing.row[cells]
        cell_priorities = shows_char * (2 * _SLOT_PRIORITIES + is_centered[:, None])
        frame_tokens = packing.token_of_cell[cells] - packing.summary_tokens[frame]
        priorities[index, : len(sequence_tokens)][:, frame_tokens] = cell_priorities
    source_priorities = priorities.reshape(*target_tokens.shape, length * SLOT_COUNT)
    sources, valid_sources = source_priorities.argmax(-1), source_priorities > 1
    valid_sources[..., 0] = sources == 0
    count = len(sequences) and padding.get_padded_size(axis, len(sequences), max_size=len(packing.cell_counts))
    step_count = padding.get_padded_size("decoder_steps", step_count, max_size=tokens.MAX_TOKENS)
    source_count = SLOT_COUNT * padding.get_padded_size("decoder_memory_length", length)
    return TextTargets(
        frames=pad_to_tensor(frames, count),
        tokens=pad_to_tensor(target_tokens, count, step_count, value=IGNORE_INDEX),
        sources=pad_to_tensor(sources, count, step_count),
        valid_sources=pad_to_tensor(valid_sources, count, step_count, source_count),
    )
