"""Splits a large frame's cells into tiles, and finds the cells around each tile."""

import math

import numpy as np
from numpy.typing import NDArray

from pix2act.models.compact.batching.cells import Indices

TILE_SIZE = 128
NEIGHBORHOOD_SIZE = 384


def find_neighborhoods(rows: Indices, columns: Indices, aspect_ratio: float) -> list[tuple[Indices, Indices]]:
    """For each tile, the indices of its cells, and of the NEIGHBORHOOD_SIZE cells nearest to its bounding box.

    Tiles and their margins are about `aspect_ratio` times as wide as they are tall.
    """
    if not len(rows):
        return []
    points = np.stack([columns / aspect_ratio, rows], dtype=np.float32)
    tiles = _split_into_tiles(points, np.arange(len(rows)), math.ceil(len(rows) / TILE_SIZE))
    count = min(NEIGHBORHOOD_SIZE, len(rows))
    neighborhoods = []
    for tile in tiles:
        low, high = points[:, tile].min(1, keepdims=True), points[:, tile].max(1, keepdims=True)
        distances = np.maximum(low - points, points - high).max(0)
        distances[tile] = -np.inf
        neighborhoods.append((tile, np.argpartition(distances, count - 1)[:count]))
    return neighborhoods


def _split_into_tiles(points: NDArray[np.float32], indices: Indices, tile_count: int) -> list[Indices]:
    """A k-d tree's leaves, of nearly equal sizes."""
    if tile_count == 1:
        return [indices]
    coordinates = points[:, indices]
    ordered = indices[np.argsort(coordinates[np.ptp(coordinates, axis=1).argmax()], kind="stable")]
    first_count = tile_count // 2
    first, second = np.split(ordered, [len(indices) * first_count // tile_count])
    return _split_into_tiles(points, first, first_count) + _split_into_tiles(points, second, tile_count - first_count)
