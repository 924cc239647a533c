"""Color changes that keep a page legible. They use 8-bit arithmetic, which is faster than a lookup table."""

import random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pix2act.episodes import Pixels

_CHANNEL_SHIFTS = np.array([16, 8, 0], np.int32)


class ColorTransform(NamedTuple):
    """Permutes the channels, inverts them, then reduces the contrast by `1 / contrast_divisor` and adds `tint`."""

    channels: tuple[int, ...] = (0, 1, 2)
    is_inverted: bool = False
    contrast_divisor: int = 0  # 0 keeps the contrast, and ignores `tint`
    tint: tuple[int, ...] = (0, 0, 0)  # each at most 255 // contrast_divisor

    def transform_pixels(self, pixels: Pixels) -> Pixels:
        if self.channels != (0, 1, 2):
            pixels = np.stack([pixels[..., channel] for channel in self.channels], axis=-1)
        if self.is_inverted:
            pixels = ~pixels
        if self.contrast_divisor:
            pixels = pixels - pixels // np.uint8(self.contrast_divisor)
            pixels += np.tile(np.array(self.tint, np.uint8), (pixels.shape[1], 1))  # a whole row broadcasts faster
        return pixels

    def transform_colors(self, colors: NDArray[np.int32]) -> NDArray[np.int32]:
        """The same change for colors in the form 0xRRGGBB."""
        pixels = (colors[:, None, None] >> _CHANNEL_SHIFTS).astype(np.uint8)
        return (self.transform_pixels(pixels)[:, 0].astype(np.int32) << _CHANNEL_SHIFTS).sum(1, dtype=np.int32)


def sample_color_transform(rng: random.Random) -> ColorTransform:
    channels = tuple(rng.sample(range(3), 3)) if rng.random() < 0.35 else (0, 1, 2)
    is_inverted = rng.random() < 0.2
    if rng.random() < 0.75:
        return ColorTransform(channels, is_inverted)
    divisor = rng.choice((3, 4, 6, 8, 16))
    max_tint = 255 // divisor
    tint = [rng.randint(0, max_tint)] * 3 if rng.random() < 0.5 else [rng.randint(0, max_tint) for _ in range(3)]
    return ColorTransform(channels, is_inverted, divisor, tuple(tint))
