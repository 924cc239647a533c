"""Label-preserving augmentation of training frames."""

import io
import math
import random
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from pix2act.actions import Done, PointerAction
from pix2act.data.examples import Example, SparseCrop
from pix2act.episodes import Pixels

_MAX_SHIFT = 12
_MAX_PAGE_SIZE = (1920, 1080)  # that an offset page can seem to be a part of
_WIDE_CROP_FACTOR = 4
_CELL_AREA = 8 * 8


@dataclass(frozen=True)
class Augmentation:
    """The settings of `EpisodeDataModule` that change a frame. The same `rng` state always gives the same result."""

    shifted_share: float = 0.0
    degraded_share: float = 0.0
    offset_fraction: float = 0.0
    max_cells: int | None = None
    wide_crop_fraction: float = 0.0

    def __call__(self, example: Example, rng: random.Random) -> Example:
        observation = example.observation
        if rng.random() < self.shifted_share:
            example = replace(example, shift=(rng.randrange(_MAX_SHIFT), rng.randrange(_MAX_SHIFT)))
        if rng.random() < self.degraded_share:
            example = replace(
                example, observation=replace(observation, pixels=_degrade_pixels(observation.pixels, rng))
            )
        # A page that draws its own instruction has a fixed size, and its task may depend on absolute positions.
        if observation.header and rng.random() < self.offset_fraction:
            margins = _MAX_PAGE_SIZE[0] - observation.grid.width, _MAX_PAGE_SIZE[1] - observation.grid.height
            x, y = (rng.randint(0, max(margin, 0)) for margin in margins)
            example = replace(example, offset=(x, y))
        # A small frame stays whole: cropping it would save little, and its labels may lack marks.
        if self.max_cells and math.prod(observation.pixels.shape[:2]) > 2 * self.max_cells * _CELL_AREA:
            # A text decoder's memory grows with cells times characters.
            has_text = example.target and not isinstance(example.target.action, PointerAction | Done)
            factor = _WIDE_CROP_FACTOR if rng.random() < self.wide_crop_fraction and not has_text else 1
            example = replace(example, sparse_crop=SparseCrop(factor * self.max_cells, rng.getrandbits(32)))
        return example


def _degrade_pixels(pixels: Pixels, rng: random.Random) -> Pixels:
    """Applies JPEG compression, or the blur of a downscaled double-density capture."""
    if rng.random() < 0.5:
        Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=rng.randint(70, 95))
        return np.array(Image.open(buffer))
    neighbors = np.roll(pixels, (rng.randint(-1, 1), rng.choice((-1, 1))), (0, 1))
    return np.array(Image.blend(Image.fromarray(pixels), Image.fromarray(neighbors), rng.uniform(0.1, 0.4)))
