"""An index of frames by task and split, at eight bytes per frame, and balanced sampling from it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pix2act.actions import Grid
from pix2act.data.sampling.shard_statistics import collect_action_features, count_page_sizes
from pix2act.data.shards import open_shard
from pix2act.envs.stored_names import match_stored_task

Frames = NDArray[np.int64]  # frame ids: (shard index << 32) + row


_PARSING_FRACTION = 0.2
_MAX_GRIDS = 24  # an image of twice a recorded size is taken for a 200% capture, so rare sizes are left out


class Origin(IntEnum):
    DEMONSTRATION = 0
    SEARCH = 1
    PARSING = 2  # frames with parsing labels alone


class Pool(NamedTuple):
    task: str
    origin: Origin


class FrameIndex:
    """Frames split into training and validation by episode. An episode's split depends on its seed alone.

    Args:
        validation_share: the fraction of demonstrations held out. Search results are always trained on.
        tasks: if given, frames of other tasks are left out.
        needed_column: if given, frames with nothing in this column are left out.
    """

    def __init__(
        self, validation_share: float, tasks: Collection[str] | None = None, needed_column: str | None = None
    ) -> None:
        self.paths: list[Path] = []
        self.fingerprints: set[str] = set()
        self.training: dict[Pool, list[Frames]] = defaultdict(list)
        self.validation: dict[str, list[Frames]] = defaultdict(list)
        self.task_of_stored_name: dict[str, str] = {}
        self._validation_fraction = validation_share
        self.tasks = tasks
        self._needed_column = needed_column
        self._indexed_paths: set[Path] = set()
        # Both by task, of the training frames.
        self._page_size_counts: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
        self._action_features: dict[str, set[str]] = defaultdict(set)

    def __len__(self) -> int:
        return sum(len(chunk) for chunks in self.training.values() for chunk in chunks)

    def add_shard(self, path: Path, from_search: bool = False) -> None:
        """Indexes a shard, unless it is already indexed."""
        if path in self._indexed_paths:
            return
        shard = open_shard(path)
        frames = (len(self.paths) << 32) + np.arange(len(shard))
        self.paths.append(path)
        self._indexed_paths.add(path)
        self.fingerprints.update(filter(None, shard.get_column("fingerprint").unique().to_pylist()))
        is_usable = np.ones(len(shard), bool)
        if self._needed_column:
            is_usable = shard.get_column(self._needed_column).is_valid().to_numpy(zero_copy_only=False)
        held_out = _hash_seeds(shard.get_column("seed").to_numpy()) < (0 if from_search else self._validation_fraction)
        tasks = shard.get_column("task").dictionary_encode()
        for code, stored_name in enumerate(tasks.dictionary.to_pylist()):
            task = self.task_of_stored_name[stored_name] = match_stored_task(stored_name, self.tasks or ())
            if self.tasks is None or task in self.tasks:
                is_selected = is_usable & (tasks.indices.to_numpy() == code)
                if (is_selected & held_out).any():
                    self.validation[task].append(frames[is_selected & held_out])
                if (is_selected & ~held_out).any():
                    self._add_training_frames(task, frames[is_selected & ~held_out], from_search)

    def ensure_training_frames(self) -> None:
        """Trains on the frames of each task whose few episodes were all held out. Such a task is not validated."""
        for task in self.validation.keys() - {pool.task for pool in self.training}:
            for frames in self.validation.pop(task):
                self._add_training_frames(task, frames)

    def _add_training_frames(self, task: str, frames: Frames, from_search: bool = False) -> None:
        """`frames` are of one shard."""
        shard, rows = open_shard(self.paths[frames[0] >> 32]), frames & 0xFFFFFFFF
        has_no_action, has_no_target = (
            shard.get_column(name).is_null().to_numpy(zero_copy_only=False)[rows] for name in ("action", "target")
        )
        is_parsing_only = has_no_action & has_no_target
        origins = {
            Origin.SEARCH if from_search else Origin.DEMONSTRATION: ~is_parsing_only,
            Origin.PARSING: is_parsing_only,
        }
        for origin, has_origin in origins.items():
            if has_origin.any():
                self.training[Pool(task, origin)].append(frames[has_origin])
        self._page_size_counts[task] += count_page_sizes(shard, rows)
        self._action_features[task] |= collect_action_features(shard, rows)

    @property
    def grids(self) -> set[Grid]:
        """Those of the most frequent page sizes."""
        counts = sum(self._page_size_counts.values(), Counter[tuple[int, int]]())
        return {
            Grid.from_page_size(*size) for size in sorted(counts, key=lambda size: (-counts[size], size))[:_MAX_GRIDS]
        }

    def find_main_page_size(self, weights: Mapping[str, float]) -> tuple[int, int] | None:
        """Of each task's most frequent (width, height), the one with the most pixels times sampling weight."""
        pixel_counts: dict[tuple[int, int], float] = defaultdict(float)
        for task, counts in self._page_size_counts.items():
            width, height = max(sorted(counts), key=counts.__getitem__)
            pixel_counts[width, height] += weights.get(task, 1) * width * height
        return max(sorted(pixel_counts), key=pixel_counts.__getitem__, default=None)

    def get_action_features(self, weights: Mapping[str, float]) -> set[str]:
        """The features of the training targets of the tasks whose weight is not 0."""
        return set().union(*(features for task, features in self._action_features.items() if weights.get(task, 1)))

    def locate_frame(self, frame: int) -> tuple[Path, int]:
        return self.paths[frame >> 32], frame & 0xFFFFFFFF

    def sample_frames(
        self,
        count: int,
        weights: Mapping[str, float],
        max_search_fraction: float,
        rng: np.random.Generator,
        priority: Callable[[Frames], NDArray[np.float64]],
    ) -> Frames:
        """`count` training frames in random order.

        Each task's fraction is its weight (1 unless given) times its frames' mean priority, however many frames it has.
        Up to `max_search_fraction` of a task's samples are search results. Within a pool, each frame is sampled as
        nearly in proportion to its priority as integers allow.
        """
        pools = sorted(self.training)
        for pool in pools:
            self.training[pool] = [np.concatenate(self.training[pool])]
        frames = [rng.permutation(self.training[pool][0]) for pool in pools]
        priorities, fractions = (
            list(map(priority, frames)),
            [self._compute_pool_fraction(pool, max_search_fraction) for pool in pools],
        )
        task_mass: dict[str, float] = defaultdict(float)
        for pool, fraction, pool_priorities in zip(pools, fractions, priorities, strict=True):
            task_mass[pool.task] += weights.get(pool.task, 1.0) * fraction * pool_priorities.mean()
        totals = np.cumsum([task_mass[pool.task] * fraction for pool, fraction in zip(pools, fractions, strict=True)])
        counts = np.diff(np.round(totals / totals[-1] * count).astype(int), prepend=0)
        samples = []
        for candidates, pool_priorities, pool_count in zip(frames, priorities, counts, strict=True):
            ends = np.cumsum(pool_priorities)
            samples.append(
                candidates[np.searchsorted(ends, (np.arange(pool_count) + rng.random()) / pool_count * ends[-1])]
            )
        return rng.permutation(np.concatenate(samples))

    def sample_uniformly(self, count: int, task: str, rng: np.random.Generator) -> Frames:
        """`count` of one task's training frames, each as likely as any other."""
        chunks = [chunk for pool in sorted(self.training) if pool.task == task for chunk in self.training[pool]]
        return rng.choice(np.concatenate(chunks), count)

    def select_validation_frames(self, per_task: int) -> Frames:
        """The same frames every time, for as long as no demonstrations are added."""
        pools = (np.concatenate(self.validation[task]) for task in sorted(self.validation))
        selections = [np.random.default_rng(0).permutation(frames)[:per_task] for frames in pools]
        return np.concatenate([np.zeros(0, np.int64), *selections])

    def _compute_pool_fraction(self, pool: Pool, max_search_fraction: float) -> float:
        """A pool's fraction of its task. Search frames count triple; they and parsing-only frames are capped."""
        demonstrated, searched, parsing = (
            sum(map(len, self.training.get(Pool(pool.task, origin), []))) for origin in Origin
        )
        if pool.origin is Origin.PARSING:
            return _PARSING_FRACTION if demonstrated or searched else 1.0
        search_fraction = (
            min(max_search_fraction, 3 * searched / (demonstrated + 3 * searched)) if demonstrated else 1.0
        )
        return (1 - _PARSING_FRACTION * bool(parsing)) * (
            search_fraction if pool.origin is Origin.SEARCH else 1 - search_fraction
        )


def _hash_seeds(seeds: NDArray[np.int64]) -> NDArray[np.float64]:
    """Maps consecutive seeds evenly onto [0, 1), by the golden ratio. A range's first seed lands far from 0."""
    return ((seeds + 1) * 0x9E3779B9 & 0xFFFFFFFF) / 2**32
