"""PNG encoding and decoding of frames."""

import imagecodecs

from pix2act.episodes import Pixels


def decode_png(data: bytes) -> Pixels:
    """The RGB pixels of a PNG. Pillow takes three to ten times as long, and does not check the pixels' checksum."""
    return imagecodecs.png_decode(data)[..., :3]


def encode_png(pixels: Pixels) -> bytes:
    # Pages are flat colors and text, which filters make no smaller.
    return bytes(imagecodecs.png_encode(pixels, level=3, filter=imagecodecs.PNG.FILTER.NONE))
