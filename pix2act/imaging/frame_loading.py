"""Turns a user's image, whether a bare page or a finished frame, into the frame that an agent sees."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from pix2act.episodes import Observation, Pixels
from pix2act.errors import Pix2ActError
from pix2act.imaging.capture_scale import Size
from pix2act.imaging.frame_detection import detect_header_height, remove_padding
from pix2act.imaging.headers import render_headers
from pix2act.imaging.overlays import Cursor, compose_frame
from pix2act.imaging.screenshots import Screenshot, open_screenshot


@dataclass(frozen=True)
class LoadedFrame:
    """A frame, and where its page lies in the source image.

    Attributes:
        scale: the device pixel ratio: image pixels per page pixel.
        page_top: the image's row at which the page starts.
    """

    observation: Observation
    scale: float = 1
    page_top: int = 0


def load_frame(
    screenshot: Screenshot,
    instruction: str | None,
    cursor: Cursor,
    known_sizes: Collection[Size] = (),
    scale: float | None = None,
    header_height: int | None = None,
) -> LoadedFrame:
    """Draws `cursor` and `instruction` on a bare page. A finished frame keeps its own cursor and header.

    `scale` and `header_height` are inferred if None. `known_sizes` are the page sizes that the agent was trained on.
    """
    if header_height is not None and scale not in (None, 1):
        raise Pix2ActError(f"`header_height` describes a finished frame, whose `scale` must be 1, got {scale}")
    with open_screenshot(screenshot) as capture:
        if header_height is None and scale in (None, 1) and capture.fits_frame_limits:
            header_height = detect_header_height(capture.pixels, known_sizes)
        if header_height is not None:
            frame = _complete_frame(capture.read_frame(header_height), header_height, instruction)
            return LoadedFrame(frame, page_top=header_height)
        page, scale = capture.read_page(known_sizes, scale)
    return LoadedFrame(compose_frame(page, cursor, render_headers(page.shape[1], instruction)), scale)


def _complete_frame(pixels: Pixels, header_height: int, instruction: str | None) -> Observation:
    """Removes a finished frame's padding, and draws `instruction` if the frame has no header."""
    page_height = len(pixels) - header_height
    pixels = remove_padding(pixels, header_height)
    for header in render_headers(pixels.shape[1], instruction):
        if len(pixels) == page_height:
            pixels = np.concatenate([header.pixels, pixels])
        elif not np.array_equal(pixels[: len(header.pixels)], header.pixels):
            raise Pix2ActError(
                "the image is a finished frame whose header differs from `instruction`; "
                f"omit `instruction`, or crop the top {header_height} rows"
            )
    return Observation(pixels, len(pixels) - page_height)
