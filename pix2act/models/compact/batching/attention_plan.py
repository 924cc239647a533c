"""The sparsity pattern of the encoder's self-attention.

A small frame has full attention. In a large frame only the global tokens (summary and header) attend to all tokens.
Page tokens attend to the global tokens and to a fixed number of others, so the cost is linear. In architecture 2 these
are the nearest on the page, whatever its size. In architecture 1 they are a window of WINDOW_SIZE in row-major order.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pix2act.models.compact.batching.cells import FrameCells, Indices, Packing
from pix2act.models.compact.batching.neighborhoods import NEIGHBORHOOD_SIZE, TILE_SIZE, find_neighborhoods
from pix2act.models.compact.batching.padding import PaddingPolicy
from pix2act.models.compact.layers.common import HEAD_WIDTH, compute_attention

FULL_ATTENTION_LIMIT = 640  # the maximum token count of a small frame
WINDOW_SIZE = 192
_ASPECT_RATIOS = (2, 6)  # of the neighborhoods in alternate blocks; a wide one spans a table row
_PADDING_INDEX = -1


class _Group(NamedTuple):
    queries: Indices  # [sequences, queries] token indices
    keys: Indices  # [sequences, keys] token indices


class _LargeFrame(NamedTuple):
    tokens: Indices
    global_count: int
    cells: FrameCells


class AttentionPlan(NamedTuple):
    """Concatenated groups of equal-length sequences, so that attention pads little and other layers do not pad.

    Attributes:
        group_shapes: each group's number of sequences, and of queries and keys per sequence.
        query_key_rows: [queries + keys] rows of a table that interleaves each token's query and key.
        key_tokens: [keys] the token of each key.
        key_mask: [keys] false for padding.
        query_of_token: [tokens] each token's index among the queries.
    """

    group_shapes: list[tuple[int, int, int]]
    query_key_rows: Tensor
    key_tokens: Tensor
    key_mask: Tensor
    query_of_token: Tensor

    def compute_attention(self, query_key: Tensor, value: Tensor) -> Tensor:
        """[tokens, width] from `query_key` [tokens, 2, width] and `value` [tokens, width]."""
        width = value.shape[1]
        query_counts, key_counts = ([shape[0] * shape[axis] for shape in self.group_shapes] for axis in (1, 2))
        queries_keys = query_key.flatten(0, 1).index_select(0, self.query_key_rows).split(query_counts + key_counts)
        values, masks = value.index_select(0, self.key_tokens).split(key_counts), self.key_mask.split(key_counts)
        outputs = []
        for index, (sequence_count, _, _) in enumerate(self.group_shapes):
            inputs = queries_keys[index], queries_keys[len(self.group_shapes) + index], values[index]
            heads = [tensor.view(sequence_count, -1, width // HEAD_WIDTH, HEAD_WIDTH) for tensor in inputs]
            mask = masks[index].view(sequence_count, 1, 1, -1)
            outputs.append(compute_attention(heads[0], heads[1], heads[2], mask).reshape(-1, width))
        return torch.cat(outputs).index_select(0, self.query_of_token)


def create_attention_plans(
    frames: Sequence[FrameCells], packing: Packing, padding: PaddingPolicy, uses_neighborhoods: bool
) -> list[AttentionPlan]:
    """The plans that the blocks cycle through. With large frames there are two, which group the tokens differently."""
    frame_tokens = [
        start + np.arange(count + 1) for start, count in zip(packing.summary_tokens, packing.cell_counts, strict=True)
    ]
    groups = list(_group_small_frames(frame_tokens, padding))
    large_frames = [
        _LargeFrame(tokens, 1 + cells.count_header_cells(), cells)
        for tokens, cells in zip(frame_tokens, frames, strict=True)
        if len(tokens) > FULL_ATTENTION_LIMIT
    ]
    if not (count := padding.get_padded_size("large_frames", len(large_frames), max_size=len(frames))):
        return [_create_plan(groups, packing.token_count)]

    global_length = padding.get_padded_size(
        "global_tokens", max((frame.global_count for frame in large_frames), default=0)
    )
    queries = _pad_sequences([tokens[:global_count] for tokens, global_count, _ in large_frames], count, global_length)
    keys = _pad_sequences([frame.tokens for frame in large_frames], count, packing.max_frame_length)
    groups.append(_Group(queries, keys))
    if uses_neighborhoods:
        page_groups = [_group_neighborhoods(large_frames, ratio, global_length, padding) for ratio in _ASPECT_RATIOS]
    else:
        page_groups = [_group_windows(large_frames, shift, global_length, padding) for shift in (0, WINDOW_SIZE // 2)]
    return [_create_plan([*groups, page_group], packing.token_count) for page_group in page_groups]


def _group_small_frames(frame_tokens: list[Indices], padding: PaddingPolicy) -> Iterator[_Group]:
    def get_padded_length(tokens: Indices) -> int:
        return padding.get_padded_size("small_frame_length", len(tokens), max_size=FULL_ATTENTION_LIMIT)

    small_frames = sorted((tokens for tokens in frame_tokens if len(tokens) <= FULL_ATTENTION_LIMIT), key=len)
    if padding.is_static:  # on a GPU each group costs kernel launches, and padding costs little
        groups = [(get_padded_length(small_frames[-1] if small_frames else np.arange(0)), small_frames)]
    else:
        groups = [(length, list(members)) for length, members in groupby(small_frames, get_padded_length)]
    for length, members in groups:
        if count := padding.get_padded_size("small_frames", len(members), max_size=len(frame_tokens)):
            table = _pad_sequences(members, count, length)
            yield _Group(table, table)


def _group_windows(frames: Sequence[_LargeFrame], shift: int, global_length: int, padding: PaddingPolicy) -> _Group:
    queries, keys = [], []
    for tokens, global_count, _ in frames:
        page = np.append(tokens[global_count:], np.full((global_count - len(tokens)) % WINDOW_SIZE, _PADDING_INDEX))
        for window in np.roll(page, shift).reshape(-1, WINDOW_SIZE):
            queries.append(window)
            keys.append(np.append(tokens[:global_count], window))
    count = padding.get_padded_size("attention_windows", max(len(queries), 1))
    return _Group(_pad_sequences(queries, count, WINDOW_SIZE), _pad_sequences(keys, count, global_length + WINDOW_SIZE))


def _group_neighborhoods(
    frames: Sequence[_LargeFrame], aspect_ratio: float, global_length: int, padding: PaddingPolicy
) -> _Group:
    queries, keys = [], []
    for tokens, global_count, cells in frames:
        page_cells = slice(global_count - 1, None)
        for tile, neighborhood in find_neighborhoods(cells.rows[page_cells], cells.columns[page_cells], aspect_ratio):
            queries.append(tokens[global_count + tile])
            keys.append(np.append(tokens[:global_count], tokens[global_count + neighborhood]))
    count = padding.get_padded_size("attention_windows", max(len(queries), 1))
    key_count = global_length + NEIGHBORHOOD_SIZE
    return _Group(_pad_sequences(queries, count, TILE_SIZE), _pad_sequences(keys, count, key_count))


def _pad_sequences(sequences: Sequence[Indices], count: int, length: int) -> Indices:
    table = np.full((count, length), _PADDING_INDEX)
    for row, tokens in zip(table, sequences, strict=False):
        row[: len(tokens)] = tokens
    return table


def _create_plan(groups: Sequence[_Group], token_count: int) -> AttentionPlan:
    queries, keys = (np.concatenate(tables, axis=None) for tables in zip(*groups, strict=True))
    # A padding sequence needs one unmasked key, or its softmax would be NaN.
    masks = [(group.keys != _PADDING_INDEX) | (np.arange(group.keys.shape[1]) == 0) for group in groups]
    query_of_token = np.zeros(token_count, np.intp)
    query_of_token[queries[queries != _PADDING_INDEX]] = np.flatnonzero(queries != _PADDING_INDEX)
    # Padding cycles through all tokens, because a GPU serializes the gradient additions to one row.
    queries, keys = (
        np.where(indices == _PADDING_INDEX, np.arange(len(indices)) % token_count, indices)
        for indices in (queries, keys)
    )
    shapes = [(len(group.queries), group.queries.shape[1], group.keys.shape[1]) for group in groups]
    arrays = np.append(2 * queries, 2 * keys + 1), keys, np.concatenate(masks, axis=None), query_of_token
    return AttentionPlan(shapes, *map(torch.from_numpy, arrays))
