"""Divides a count among weighted items."""

import heapq
import random
from collections.abc import Iterator, Mapping


def iterate_weighted(weights: Mapping[str, float], seed: int) -> Iterator[tuple[str, int]]:
    """Yields (name, its number of earlier occurrences) forever, by stride scheduling with random phases.

    Every prefix is proportional to `weights`, so a larger corpus extends a smaller one.
    """
    heap = [(random.Random(f"{name} {seed}").random() / weight, name, 0) for name, weight in weights.items()]
    heapq.heapify(heap)
    while True:
        position, name, occurrence = heap[0]
        yield name, occurrence
        heapq.heapreplace(heap, (position + 1 / weights[name], name, occurrence + 1))
