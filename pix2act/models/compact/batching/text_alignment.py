"""Aligns typed text with the characters of a frame's layout."""

import re
import unicodedata
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from pix2act.episodes import CharColumn, Layout, decode_code_points

UNALIGNED = -1  # in place of a row of `Layout.chars`

_MIN_MATCHED_FRACTION = 0.8  # less is coincidence, such as a digit that a sum shares with its operands


def align_text(text: str, layout: Layout | None) -> list[int]:
    """For each UTF-8 byte of `text`, the row of `layout.chars` that it copies. The instruction is searched first."""
    frame_text, rows = extract_text(layout or Layout())
    alignment = _match_whole_words(text, frame_text) or _match_approximately(text, frame_text)
    # A glyph class tells whether a character is ASCII, and five bits of its last byte.
    return [
        rows[alignment[index]] if index in alignment and byte_index in (0, len(encoded) - 1) else UNALIGNED
        for index, encoded in enumerate(map(str.encode, text))
        for byte_index in range(len(encoded))
    ]


def extract_text(layout: Layout) -> tuple[str, list[int]]:
    """A frame's text, instruction first, with a space at each visible gap; and each character's row in `layout`."""
    order = np.argsort(-layout.chars[:, CharColumn.IN_INSTRUCTION], kind="stable")
    chars = layout.chars[order].T
    left, right = chars[CharColumn.LEFT], chars[CharColumn.RIGHT]
    top, bottom = chars[CharColumn.TOP], chars[CharColumn.BOTTOM]
    code_points, is_word_boundary = chars[CharColumn.CODE_POINT], np.diff(chars[CharColumn.WORD_INDEX]) != 0
    has_gap = (left[1:] - right[:-1] > 1) | (abs(np.diff(top + bottom)) > (bottom - top)[1:])
    if not (text := decode_code_points(code_points)).isascii():
        has_gap |= (left[:-1] - right[1:] > 1) & _find_right_to_left_pairs(text, is_word_boundary)
    gaps = np.flatnonzero(has_gap & is_word_boundary) + 1
    return decode_code_points(np.insert(code_points, gaps, ord(" "))), np.insert(order, gaps, UNALIGNED).tolist()


def _find_right_to_left_pairs(text: str, is_word_boundary: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """[len(text) - 1] whether either of two consecutive characters is in a word with a right-to-left letter."""
    words = np.append(0, np.cumsum(is_word_boundary))
    is_letter = np.array([unicodedata.bidirectional(char) in ("R", "AL") for char in text])
    is_right_to_left = np.bincount(words, is_letter)[words] > 0
    return is_right_to_left[1:] | is_right_to_left[:-1]


def _match_whole_words(text: str, frame_text: str) -> dict[int, int]:
    """Maps indices of `text` to those of `frame_text`. An exact match takes precedence over one in another case."""
    pattern = rf"(?<!\w){re.escape(text)}(?!\w)"
    match = re.search(pattern, frame_text) or re.search(pattern, frame_text, re.IGNORECASE)
    return dict(enumerate(range(*match.span()))) if match else {}


def _match_approximately(text: str, frame_text: str) -> dict[int, int]:
    """Maps `text` to a span that contains most of it as a subsequence, as for a date typed without its slashes."""
    if len(text) < 3:
        return {}
    _, start, size = SequenceMatcher(None, text, frame_text, autojunk=False).find_longest_match()
    margin = 2 * (len(text) - size)
    span_start = max(start - margin, 0)
    blocks = SequenceMatcher(None, text, frame_text[span_start : start + size + margin], autojunk=False)
    alignment = {
        block.a + offset: span_start + block.b + offset
        for block in blocks.get_matching_blocks()
        for offset in range(block.size)
    }
    return alignment if len(alignment) >= _MIN_MATCHED_FRACTION * len(text) else {}
