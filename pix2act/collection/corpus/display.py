"""A screen's size, zoom and color transform, and their effect on its labels."""

import math
import random
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PIL import Image

from pix2act.browser.tab import Tab
from pix2act.controls import Box, Control
from pix2act.episodes import BoxColumn, ElementColumn, Layout, Pixels

MIN_SIZE, MAX_SIZE = (160, 160), (1920, 1080)
_COMMON_SIZES = ((800, 600), (1024, 768), (1280, 720), (1280, 720), (1280, 720), (1280, 800), (1366, 768))
_LARGE_SIZES = ((1440, 900), (1536, 864), (1600, 900), MAX_SIZE, MAX_SIZE)
_ZOOMS = (0.8, 0.9, 0.9, 1.1, 1.1, 1.25, 1.25, 1.5)
_LUMA = np.array([0.213, 0.715, 0.072])
_CHANNEL_SHIFTS = np.array([16, 8, 0])


@dataclass(frozen=True)
class Display:
    """How a page is shown.

    Attributes:
        viewport: the size in CSS pixels.
        zoom: screen pixels per CSS pixel.
        hue_degrees: the rotation of every color's hue.
        is_inverted: whether lightness is inverted, which gives a light page a dark theme.
    """

    viewport: tuple[int, int]
    zoom: float = 1
    hue_degrees: float = 0
    is_inverted: bool = False

    @classmethod
    def sample(cls, rng: random.Random) -> Self:
        sizes = (
            rng.choice(_COMMON_SIZES),
            (rng.randint(800, 1366), rng.randint(600, 768)),
            rng.choice(_LARGE_SIZES),
            (rng.randint(MIN_SIZE[0], 800), rng.randint(MIN_SIZE[1], 700)),
        )
        (size,) = rng.choices(sizes, weights=(55, 27, 8, 10))
        zoom = rng.choice(_ZOOMS) if min(size) >= 300 and rng.random() < 0.3 else 1
        return cls((int(size[0] / zoom), int(size[1] / zoom)), zoom)

    def randomize_colors(self, rng: random.Random) -> Self:
        hue_degrees = rng.uniform(0, 360) if rng.random() < 0.4 else 0
        return replace(self, hue_degrees=hue_degrees, is_inverted=rng.random() < 0.12)

    async def apply_size(self, tab: Tab) -> None:
        """Zooms as a browser does: the page sees a smaller viewport, and reports its boxes in CSS pixels."""
        width, height = self.viewport
        metrics = {"width": width, "height": height, "deviceScaleFactor": self.zoom, "mobile": False}
        await tab.send_command("Emulation.setDeviceMetricsOverride", metrics)

    def transform_pixels(self, pixels: Pixels) -> Pixels:
        if not (self.hue_degrees or self.is_inverted):
            return pixels
        return np.asarray(Image.fromarray(pixels).convert("RGB", self._compute_color_matrix()))

    def transform_layout(self, layout: Layout) -> Layout:
        """Converts boxes from CSS pixels to screen pixels, and colors as `transform_pixels` does."""
        chars, elements = layout.chars.copy(), layout.elements.copy()
        for table in (chars, elements):
            table[:, : len(BoxColumn)] = np.rint(table[:, : len(BoxColumn)] * self.zoom)
        if len(elements):
            colors = (elements[None, :, ElementColumn.COLOR, None] >> _CHANNEL_SHIFTS).astype(np.uint8)
            elements[:, ElementColumn.COLOR] = self.transform_pixels(colors)[0] @ (1 << _CHANNEL_SHIFTS)
        return replace(layout, chars=chars, elements=elements)

    def transform_control(self, control: Control) -> Control:
        """Converts boxes from CSS pixels to screen pixels."""
        return control._replace(
            box=self._scale_box(control.box),
            label_box=control.label_box and self._scale_box(control.label_box),
            row_box=control.row_box and self._scale_box(control.row_box),
            column_box=control.column_box and self._scale_box(control.column_box),
        )

    def _scale_box(self, box: Box) -> Box:
        """Rounds inwards, so that every point of a control's box still reaches the control."""
        left, top, right, bottom = (edge * self.zoom for edge in box)
        return [math.ceil(left), math.ceil(top), math.floor(right), math.floor(bottom)]

    def _compute_color_matrix(self) -> tuple[float, ...]:
        """A 3x4 affine matrix that rotates chroma about the gray axis, and keeps or inverts luma."""
        angle = math.radians(self.hue_degrees)
        luma = np.tile(_LUMA, (3, 1))
        cross_product = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / math.sqrt(3)
        chroma = (np.eye(3) - luma) @ (math.cos(angle) * np.eye(3) + math.sin(angle) * cross_product)
        # Inverted, white becomes a dark gray, as in real dark themes.
        luma_gain, offset = (-0.88, 250) if self.is_inverted else (1, 0)
        return tuple(np.column_stack([luma_gain * luma + chroma, np.full(3, offset)]).ravel())
