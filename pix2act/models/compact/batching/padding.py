"""Padding policies, which make the shapes of a batch's tensors recur."""

import math
import sys
from typing import Literal, get_args

import numpy as np
import torch

Axis = Literal[
    "cells",
    "tokens",
    "labels",
    "meaning_labels",
    "max_frame_length",
    "decoder_memory_length",
    "small_frame_length",
    "global_tokens",
    "small_frames",
    "large_frames",
    "attention_windows",
    "grid_rows",
    "grid_columns",
    "pointer_targets",
    "text_targets",
    "transcription_targets",
    "decoder_steps",
]
_AXES = get_args(Axis)
# Fewer for an axis whose size varies more between batches.
_SIZES_PER_DOUBLING: dict[Axis, int] = {
    "cells": 16,
    "tokens": 16,
    "labels": 8,
    "meaning_labels": 4,
    "max_frame_length": 8,
    "decoder_memory_length": 8,
    "small_frame_length": 8,
    "global_tokens": 8,
}


def round_up_size(size: int, sizes_per_doubling: int = 16) -> int:
    """Rounds up to a multiple of 16, with at most `sizes_per_doubling` results between consecutive powers of 2."""
    step = max((1 << size.bit_length()) // (2 * sizes_per_doubling), 16)
    return step * math.ceil(size / step)


class PaddingPolicy:
    """Pads long axes slightly, because in bf16 a CPU compiles a kernel for each new matmul shape."""

    is_static = False

    def get_padded_size(self, axis: Axis, size: int, max_size: int = sys.maxsize) -> int:
        """The length of `axis`, at least `size`. No capacity is reserved beyond `max_size`."""
        return round_up_size(size, _SIZES_PER_DOUBLING[axis]) if axis in _SIZES_PER_DOUBLING else size


class StaticShapePadding(PaddingPolicy):
    """Never shortens an axis, so that batches converge to one shape, as a CUDA graph requires."""

    is_static = True

    def __init__(self) -> None:
        # Shared by the loader's workers. If two extend an axis concurrently, either length is valid.
        self._lengths = torch.zeros(len(_AXES), dtype=torch.int64).share_memory_()

    def get_padded_size(self, axis: Axis, size: int, max_size: int = sys.maxsize) -> int:
        lengths, index = self._lengths.numpy(), _AXES.index(axis)
        if (length := int(lengths[index])) < size:
            length = lengths[index] = min(round_up_size(size + size // 8), max_size)
        return length


DYNAMIC_PADDING = PaddingPolicy()


def pad_to_tensor(array: np.ndarray, *shape: int, value: int = 0) -> torch.Tensor:
    """A copy of `array` whose leading axes are extended to `shape` with `value`."""
    padded = np.full((*shape, *array.shape[len(shape) :]), value, array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)
