"""Keeps a frozen vision tower's output for each training frame."""

import logging
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Self

import torch
from torch import Tensor

log = logging.getLogger(__name__)


class FeatureCache:
    """Image features by frame digest, in host memory.

    It never evicts: training samples frames at random, so no entry is more likely to be reused than another.
    """

    def __init__(self, max_bytes: float) -> None:
        self._free_bytes = max_bytes
        self._is_full = max_bytes == 0
        self._training_features: dict[bytes, Tensor] = {}
        self._last_batch_features: dict[bytes, Tensor] = {}  # for a separate value encoder, which gets the same batch

    def __deepcopy__(self, memo: object) -> Self:
        """Copies of a backbone have the same frozen tower, so they share the cache."""
        return self

    def get_features(
        self, digests: Sequence[bytes], is_training_frame: Sequence[bool], compute: Callable[[list[int]], Tensor]
    ) -> list[Tensor]:
        """Each frame's features, on any device. `compute` is called with the indices of the distinct missing frames."""
        caches = (self._training_features, self._last_batch_features)
        features = {digest: cache[digest] for cache in caches for digest in digests if digest in cache}
        if missing := {digest: index for index, digest in enumerate(digests) if digest not in features}:
            features.update(zip(missing, compute(list(missing.values())), strict=True))
        for digest in compress(digests, is_training_frame):
            if not self._is_full and digest not in self._training_features:
                self._store_features(digest, features[digest])
        self._last_batch_features = features
        return [features[digest] for digest in digests]

    def _store_features(self, digest: bytes, features: Tensor) -> None:
        self._free_bytes -= features.nbytes
        if self._free_bytes >= 0:
            self._training_features[digest] = features.to(torch.device("cpu"), copy=True)
        else:
            self._is_full = True
            log.warning(
                "model.backbone.feature_cache_gigabytes is exhausted by %d frames; others are encoded at each use",
                len(self._training_features),
            )
