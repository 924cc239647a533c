"""Conversion between a page's buckets and the coordinates in the model's action text."""

from collections.abc import Sequence
from functools import lru_cache, partial

from pix2act.actions import Action, Grid, PointerAction


class CoordinateMap:
    """Maps `grid` to `bucket_count` buckets per axis, or to itself if `bucket_count` is None.

    Model coordinate i is at i / `bucket_count` of the axis, as on WebShop, so it has one meaning on every page size.

    Attributes:
        columns: the page column of each valid model x. No two share a column, so distinct beams are distinct actions.
        rows: the page row of each valid model y.
    """

    def __init__(self, grid: Grid, bucket_count: int | None) -> None:
        model_grid = Grid(grid.width, grid.height, bucket_count, bucket_count, offset=0) if bucket_count else None
        self._model_xs, self.columns = _map_axis(grid.xs, model_grid.xs if model_grid else None)
        self._model_ys, self.rows = _map_axis(grid.ys, model_grid.ys if model_grid else None)

    def convert_to_model(self, action: Action) -> Action:
        if isinstance(action, PointerAction):
            return type(action)(self._model_xs[action.x], self._model_ys[action.y])
        return action

    def convert_to_page(self, action: Action) -> Action:
        if isinstance(action, PointerAction):
            return type(action)(self.columns[action.x], self.rows[action.y])
        return action


@lru_cache(maxsize=256)
def get_coordinate_map(grid: Grid, bucket_count: int | None) -> CoordinateMap:
    return CoordinateMap(grid, bucket_count)


def _map_axis(page_pixels: Sequence[int], model_pixels: Sequence[int] | None) -> tuple[list[int], dict[int, int]]:
    """The model coordinate of each page bucket, and the nearest page bucket of each coordinate in that list."""
    buckets = range(len(page_pixels))
    if model_pixels is None:
        return list(buckets), {bucket: bucket for bucket in buckets}

    def get_distance(bucket: int, coordinate: int) -> int:
        return abs(page_pixels[bucket] - model_pixels[coordinate])

    coordinates = [min(range(len(model_pixels)), key=partial(get_distance, bucket)) for bucket in buckets]
    inverse: dict[int, int] = {}
    for bucket in sorted(buckets, key=lambda bucket: get_distance(bucket, coordinates[bucket])):
        inverse.setdefault(coordinates[bucket], bucket)
    return coordinates, inverse
