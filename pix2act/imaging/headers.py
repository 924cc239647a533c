"""The bands of text above a page: the instruction, the action history and dialogs."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image

from pix2act.actions import Action
from pix2act.episodes import CharColumn, Layout, Pixels
from pix2act.errors import Pix2ActError
from pix2act.imaging.fonts import FALLBACK_FONT_DIRECTORY, find_uncovered_chars
from pix2act.imaging.glyphs import (
    LINE_HEIGHT,
    SIMPLE_GLYPH_PADDING,
    is_simple_char,
    render_simple_glyph,
)
from pix2act.imaging.shaping import get_char_spans, layout_paragraph

MAX_INSTRUCTION_CHARS = 2000
HISTORY_LENGTH = 5
BAND_ROW_MULTIPLE = 8
PADDED_HEADER_HEIGHT = 160  # of a Gymnasium frame

# The instruction looks as it does on MiniWoB++'s own pages, so that training on those transfers.
INSTRUCTION_COLOR, HISTORY_COLOR = (255, 255, 0), (221, 221, 221)
_MARGIN = 4
_MAX_REPORTED_CHARS = 5


@dataclass(frozen=True, eq=False)
class Header:
    """A band of text, with the bounding box of each character for parsing labels."""

    pixels: Pixels
    layout: Layout


def render_headers(width: int, instruction: str | None, history: Sequence[Action] | None = None) -> list[Header]:
    """The bands above a page, top first: the instruction, then the latest actions where a task shows them."""
    headers = []
    if instruction and instruction.strip():
        validate_instruction(instruction)
        headers.append(render_text_band(unicodedata.normalize("NFC", instruction), width, is_instruction=True))
    if history is not None:
        history_text = " ; ".join(str(action)[:40] for action in history[-HISTORY_LENGTH:])
        headers.append(render_text_band(history_text, width, is_instruction=False))
    return headers


def render_dialog_headers(width: int, text: str) -> list[Header]:
    """The band for a dialog's `text`, if it is not blank. A character that no font covers is drawn as `<U+XXXX>`."""
    return [render_text_band(unicodedata.normalize("NFC", text), width, is_instruction=True)] if text.strip() else []


def validate_instruction(instruction: str) -> None:
    """Raises `Pix2ActError` if `instruction` is too long, or has a character that no font covers."""
    if len(instruction) > MAX_INSTRUCTION_CHARS:
        raise Pix2ActError(f"instruction must have at most {MAX_INSTRUCTION_CHARS} characters, got {len(instruction)}")
    if not is_simple_text(instruction) and (chars := find_uncovered_chars(instruction)):
        names = [f"U+{ord(char):04X} {unicodedata.name(char, '(unnamed)')}" for char in chars[:_MAX_REPORTED_CHARS]]
        remainder = f" and {len(chars) - len(names)} more" if len(chars) > len(names) else ""
        raise Pix2ActError(
            f"no installed font covers {', '.join(names)}{remainder} in the instruction; "
            f"remove the character, or copy a font that covers it to {FALLBACK_FONT_DIRECTORY}"
        )


def is_simple_text(text: str) -> bool:
    """Whether the bundled font renders `text` without shaping."""
    return (text.isascii() and text.isprintable()) or all(map(is_simple_char, text))


@lru_cache(maxsize=64)
def render_text_band(text: str, width: int, is_instruction: bool) -> Header:
    """`text` wrapped to `width` pixels. The result is cached, so callers must not modify it."""
    if not is_simple_text(text):
        escapes = {ord(char): f"<U+{ord(char):04X}>" for char in find_uncovered_chars(text)}
        return _render_shaped_band(" ".join(text.translate(escapes).split()), width, is_instruction)
    chars = []
    x, y, right = _MARGIN, 0, width - _MARGIN
    for word_index, word in enumerate(text.split()):
        if x > _MARGIN and x + sum(render_simple_glyph(char)[1] for char in word) > right:
            x, y = _MARGIN, y + LINE_HEIGHT
        for char in word:
            advance = render_simple_glyph(char)[1]
            if x > _MARGIN and x + advance > right:  # a word longer than a line
                x, y = _MARGIN, y + LINE_HEIGHT
            chars.append((x, y + _MARGIN + 1, x + advance, y + _MARGIN + 15, ord(char), word_index, is_instruction))
            x += advance
        x += render_simple_glyph(" ")[1]
    band = _create_band(width, y // LINE_HEIGHT + 1, is_instruction)
    for left, top, _, _, code, _, _ in chars:
        band.paste((0, 0, 0), (left - SIMPLE_GLYPH_PADDING, top - 1), render_simple_glyph(chr(code))[0])
    return Header(np.array(band), Layout(np.array(chars, np.int32).reshape(-1, len(CharColumn))))


def _render_shaped_band(text: str, width: int, is_instruction: bool) -> Header:
    """Labels are in logical order, whatever the direction of the text."""
    clusters = layout_paragraph(text, width - 2 * _MARGIN)
    band = _create_band(width, clusters[-1].line_index + 1, is_instruction)
    chars = []
    for cluster, offset, line_index in clusters:
        x, y = _MARGIN + offset, _MARGIN + line_index * LINE_HEIGHT
        for image, left, top in cluster.bitmaps:
            band.paste(image, (x + left, y + top), image)
        for index, left, right in get_char_spans(text, cluster):
            if text[index] != " ":
                word_index = text.count(" ", 0, index)
                chars.append((x + left, y + 1, x + right, y + 15, ord(text[index]), word_index, is_instruction))
    return Header(np.array(band), Layout(np.array(chars, np.int32).reshape(-1, len(CharColumn))))


def _create_band(width: int, line_count: int, is_instruction: bool) -> Image.Image:
    height = BAND_ROW_MULTIPLE * math.ceil((line_count * LINE_HEIGHT + 2 * _MARGIN) / BAND_ROW_MULTIPLE)
    return Image.new("RGB", (width, height), INSTRUCTION_COLOR if is_instruction else HISTORY_COLOR)
