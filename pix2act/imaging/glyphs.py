"""Glyph bitmaps: hinted ones for characters that need no shaping, and HarfBuzz's for all other glyphs."""

import io
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import uharfbuzz as hb
from PIL import Image, ImageDraw, ImageFont

from pix2act.imaging.fonts import BUNDLED_FONT_PATH, FONT_SIZE, UNITS_PER_PIXEL, load_font

LINE_HEIGHT = 16
BASELINE = 12  # rows below the top of a line
SIMPLE_GLYPH_PADDING = 2  # columns left of the pen position, for glyphs that overhang it


class Bitmap(NamedTuple):
    """An RGBA image, and the offset of its top left corner from a point on the top edge of its line."""

    image: Image.Image
    left: int
    top: int


@cache
def load_bundled_font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(BUNDLED_FONT_PATH, FONT_SIZE, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=4096)
def is_simple_char(char: str) -> bool:
    """Whether `char` is whitespace, or a left-to-right spacing character of the bundled font."""
    if char.isspace() or char == "\N{SOFT HYPHEN}":
        return True
    if unicodedata.category(char)[0] in "CM" or unicodedata.bidirectional(char) in ("R", "AL", "AN"):
        return False
    return bool(load_font(BUNDLED_FONT_PATH).get_nominal_glyph(ord(char)))


@lru_cache(maxsize=4096)
def render_simple_glyph(char: str) -> tuple[Image.Image, int]:
    """A character's coverage and advance. Pasting these is many times faster than drawing whole lines."""
    coverage = Image.new("L", (2 * FONT_SIZE, LINE_HEIGHT))
    ImageDraw.Draw(coverage).text((SIMPLE_GLYPH_PADDING, 1), char, fill=255, font=load_bundled_font())
    return coverage, round(load_bundled_font().getlength(char))


@lru_cache(maxsize=4096)
def render_simple_bitmap(char: str) -> Bitmap:
    coverage, _ = render_simple_glyph(char)
    image = Image.new("RGBA", coverage.size)
    image.putalpha(coverage)
    return Bitmap(image, -SIMPLE_GLYPH_PADDING, 0)


@lru_cache(maxsize=4096)
def render_shaped_glyph(font_path: str, glyph_id: int, x_offset: int, y_offset: int) -> Bitmap | None:
    """The glyph, in black unless the font has colors; None if it is blank. Offsets are in font units, y upwards."""
    font = load_font(font_path)
    extents = font.get_glyph_extents(glyph_id)
    if not extents or not extents.width or not extents.height:
        return None
    if png := font.get_glyph_color_png(glyph_id).data:
        left, top, width, height = (round(value / UNITS_PER_PIXEL) for value in extents)
        image = Image.open(io.BytesIO(png)).convert("RGBA").resize((width, -height), Image.Resampling.LANCZOS)
        return Bitmap(image, left + x_offset // UNITS_PER_PIXEL, BASELINE - top - y_offset // UNITS_PER_PIXEL)
    painter = hb.RasterPaint()
    painter.transform = (1, 0, 0, 1, x_offset, y_offset)
    painter.scale_factor = (UNITS_PER_PIXEL, UNITS_PER_PIXEL)
    painter.foreground = hb.Color(red=0, green=0, blue=0, alpha=255)
    painter.set_glyph_extents(extents)
    painter.paint_glyph(font, glyph_id)
    raster = painter.render()
    left, bottom, width, height, stride = raster.extents
    # HarfBuzz stores premultiplied BGRA, bottom row first.
    image = Image.frombytes("RGBA", (width, height), raster.buffer, "raw", "BGRa", stride, -1)
    return Bitmap(image, left, BASELINE - bottom - height)
