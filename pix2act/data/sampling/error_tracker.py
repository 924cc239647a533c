"""Estimates of the policy's error probability on each frame, for prioritized sampling."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow.compute as pc
import torch
from numpy.typing import NDArray

from pix2act.data.sampling.index import FrameIndex, Frames
from pix2act.data.shards import open_shard

_INITIAL_ERROR = 0.5
_PRIOR_FRAME_COUNT = 8  # the weight of a group's previous mean, in frames
_FRAME_ERROR_WEIGHT = 0.7  # below 1, since a frame has been trained on after its error was measured


class SampleErrorTracker:
    """Keeps each frame's latest error, and estimates that of an unsampled frame weights its group's mean.

    A group is a task, an action type, and whether the step is its episode's first, last or second to last.
    Most steps of most tasks are learned quickly, and this finds the others without a pass over the data.
    """

    def __init__(self, index: FrameIndex) -> None:
        self._index = index
        self._starts = [0]
        self._errors = np.zeros(0, np.float16)
        self._groups = np.zeros(0, np.int32)
        self._group_ids: dict[str, int] = {}
        self._group_errors: dict[str, float] = {}
        self._restored: dict[str, torch.Tensor] = {}

    def estimate_errors(self, frames: Frames) -> NDArray[np.float64]:
        positions = self._get_positions(frames)
        group_errors = np.array([self._group_errors.get(name, _INITIAL_ERROR) for name in self._group_ids])[
            self._groups[positions]
        ]
        frame_errors = self._errors[positions]
        return np.where(
            np.isnan(frame_errors),
            group_errors,
            _FRAME_ERROR_WEIGHT * frame_errors + (1 - _FRAME_ERROR_WEIGHT) * group_errors,
        )

    def record_errors(self, frames: Frames, errors: NDArray[np.float32]) -> None:
        positions = self._get_positions(frames)
        self._errors[positions] = errors
        counts, sums = (
            np.bincount(self._groups[positions], weights, len(self._group_ids)) for weights in (None, errors)
        )
        for name, count, total in zip(self._group_ids, counts.tolist(), sums.tolist(), strict=True):
            self._group_errors[name] = (_PRIOR_FRAME_COUNT * self._group_errors.get(name, _INITIAL_ERROR) + total) / (
                _PRIOR_FRAME_COUNT + count
            )

    def state_dict(self) -> dict[str, Any]:
        """By the shards' names, since a resumed run may find them in another order or directory."""
        chunks = np.split(self._errors, self._starts[1:])
        errors = {path.name: torch.tensor(chunk) for path, chunk in zip(self._index.paths, chunks[:-1], strict=False)}
        return {"errors": errors, "group_errors": dict(self._group_errors)}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        self._restored = dict(state_dict["errors"])
        self._group_errors = dict(state_dict["typical" if "typical" in state_dict else "group_errors"])  # former key

    def _get_positions(self, frames: Frames) -> Frames:
        self._add_new_shards()
        return np.array(self._starts)[frames >> 32] + (frames & 0xFFFFFFFF)

    def _add_new_shards(self) -> None:
        errors, groups = [self._errors], [self._groups]
        for path in self._index.paths[len(self._starts) - 1 :]:
            shard = open_shard(path)
            step, steps = shard.get_column("step").to_numpy(), shard.get_column("steps").to_numpy()
            stage = pc.cast(np.minimum(steps - step, 3) * 2 + (step == 0), "string")
            verb = pc.list_element(pc.split_pattern(shard.get_column("target").fill_null(""), " ", max_splits=1), 0)
            names = pc.binary_join_element_wise(shard.get_column("task"), verb, stage, " ").dictionary_encode()
            group_ids = [
                self._group_ids.setdefault(name, len(self._group_ids)) for name in names.dictionary.to_pylist()
            ]
            groups.append(np.array(group_ids, np.int32)[names.indices.to_numpy()])
            restored = self._restored.pop(path.name, None)
            is_valid = restored is not None and len(restored) == len(shard)
            errors.append(np.asarray(restored) if is_valid else np.full(len(shard), np.nan, np.float16))
            self._starts.append(self._starts[-1] + len(shard))
        if len(errors) > 1:
            self._errors, self._groups = np.concatenate(errors), np.concatenate(groups)
