"""Dense screenshot-parsing labels for each cell: glyphs, instruction matches, numbers, elements and marks."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pix2act.episodes import ELEMENT_KINDS, BoxColumn, CharColumn, ElementColumn, Layout, decode_code_points
from pix2act.models.compact.batching.batch import GlyphLabels, ParsingLabels, TokenLabels
from pix2act.models.compact.batching.cells import CELL, Indices, Packing
from pix2act.models.compact.batching.padding import Axis, PaddingPolicy, pad_to_tensor

GLYPH_CLASS_COUNT = 128  # none, printable ASCII, and 32 classes that all other characters share
FIRST_SHARED_GLYPH = 96
_SLOT_OFFSETS = (-1, 0, 1, 2)  # relative to the first character that starts in the cell
SLOT_COUNT = len(_SLOT_OFFSETS)
_CENTRAL_SLOTS = slice(1, 3)
OFFSET_CLASS_COUNT = 16
_HEIGHT_BIN_EDGES = np.array([7, 10, 13, 16, 19, 23, 28, 36, 48, 72, 120])
ELEMENT_CLASS_COUNTS = (len(ELEMENT_KINDS), 4**3, 4, len(_HEIGHT_BIN_EDGES) + 1)  # kind, color, state, height

# The unit of matching between instruction and page: "[18,5]" has two terms, and each symbol is a term.
_TERM_PATTERN = re.compile(r"""\w+|[^\w\s"'.,:;!?()\[\]/-]""")
_NUMBER_PATTERN = re.compile(r"(?<!\w)-?[0-9]{1,3}(?![0-9])")
_NUMBER_PERIODS = np.array([10, 40, 250])
NUMBER_FEATURE_COUNT = 2 * len(_NUMBER_PERIODS) + 1


class TextCells:
    """The assignment of characters to cells. Character indices run through all the frames of a batch.

    Attributes:
        code_points, in_instruction, frames, words: [characters] the properties of each character.
        word_starts: [words] the index of each word's first character.
        frame_starts: [frames] the index of each frame's first character.
        cells: [n] the cells that contain the center of a character.
        first_chars: [n] the first such character of each cell, and `center_ys` [n] its y coordinate in the frame.
        slot_chars: [n, SLOT_COUNT] the character in each glyph slot, or -1 beyond the ends of the word.
    """

    def __init__(self, layouts: Sequence[Layout], packing: Packing) -> None:
        chars = np.concatenate([layout.chars for layout in layouts]).T
        self.code_points, self.in_instruction = chars[CharColumn.CODE_POINT], chars[CharColumn.IN_INSTRUCTION]
        word_indices, char_count = chars[CharColumn.WORD_INDEX], chars.shape[1]
        counts = np.array([len(layout.chars) for layout in layouts])
        self.frame_starts = np.cumsum(counts) - counts
        self.frames = np.repeat(np.arange(len(layouts)), counts)
        is_word_start = np.ones(char_count, bool)
        is_word_start[1:] = (word_indices[1:] != word_indices[:-1]) | (self.frames[1:] != self.frames[:-1])
        self.words, self.word_starts = np.cumsum(is_word_start) - 1, np.flatnonzero(is_word_start)

        # A character belongs to the cell under its center; text that straddles two rows of cells labels both.
        columns = (chars[CharColumn.LEFT] + chars[CharColumn.RIGHT]) // 2 // CELL
        center_ys = (chars[CharColumn.TOP] + chars[CharColumn.BOTTOM]) // 2
        char_cells = [packing.get_cell_indices(self.frames, (center_ys + dy) // CELL, columns) for dy in (-2, 2)]
        cells, first_indices = np.unique(np.concatenate(char_cells), return_index=True)
        is_kept = cells < packing.cell_count
        self.cells = cells[is_kept].astype(np.intp)
        self.first_chars = (first_indices % max(char_count, 1))[is_kept]
        self.center_ys = center_ys[self.first_chars]
        slot_chars = self.first_chars[:, None] + _SLOT_OFFSETS
        clipped = slot_chars.clip(0, char_count - 1)
        is_in_word = (slot_chars == clipped) & (self.words[clipped] == self.words[self.first_chars, None])
        self.slot_chars = np.where(is_in_word, slot_chars, -1)

    def find_matches(self, pattern: re.Pattern[str]) -> list[tuple[int, str]]:
        """The first character's index and the text of each match within a word."""
        text = decode_code_points(np.insert(self.code_points, self.word_starts, ord(" ")))
        char_indices = np.insert(np.arange(len(self.code_points)), self.word_starts, 0).tolist()
        return [(char_indices[match.start()], match[0]) for match in pattern.finditer(text)]


def create_parsing_labels(
    layouts: Sequence[Layout | None], text: TextCells, packing: Packing, padding: PaddingPolicy
) -> ParsingLabels:
    """Frames without a layout get no labels."""

    def create_token_labels(tokens: Indices, targets: np.ndarray) -> TokenLabels:
        weights, padded_tokens, padded_targets = pad_labels(padding, "labels", tokens, targets)
        return TokenLabels(weights=weights, tokens=padded_tokens, targets=padded_targets)

    filled_layouts = [layout or Layout() for layout in layouts]
    has_layout = np.array([layout is not None for layout in layouts])[packing.frame]
    elements, is_marked = _rasterize_layouts(filled_layouts, packing)
    element_classes = _classify_elements(np.concatenate([layout.elements for layout in filled_layouts]))
    is_matched = _find_matched_chars(text)[text.slot_chars[:, _CENTRAL_SLOTS]].max(1)
    has_number, number_features = _encode_numbers(text)
    tokens = packing.token_of_cell
    return ParsingLabels(
        glyph=create_glyph_labels(text, padding),
        match=create_token_labels(tokens[text.cells], is_matched),
        number=create_token_labels(tokens[text.cells[has_number]], number_features),
        element=create_token_labels(tokens[elements >= 0], element_classes[elements[elements >= 0]]),
        mark=create_token_labels(tokens[has_layout], is_marked[has_layout].astype(np.float32)),
    )


def create_glyph_labels(text: TextCells, padding: PaddingPolicy) -> GlyphLabels:
    code_points = text.code_points
    char_glyphs = np.where(
        (code_points > 32) & (code_points < 127), code_points - 32, FIRST_SHARED_GLYPH + code_points % 32
    )
    word_offsets = text.first_chars - text.word_starts[text.words[text.first_chars]]
    weights, cells, glyphs, offsets = pad_labels(
        padding,
        "labels",
        text.cells,
        np.append(char_glyphs, np.intp(0))[text.slot_chars],
        np.minimum(word_offsets, OFFSET_CLASS_COUNT - 1),
    )
    return GlyphLabels(weights=weights, cells=cells, glyphs=glyphs, offsets=offsets)


def pad_labels(padding: PaddingPolicy, axis: Axis, *arrays: np.ndarray) -> list[Tensor]:
    """The weights that average over the real rows, then `arrays` padded by repeating their rows."""
    count = len(arrays[0])
    size = padding.get_padded_size(axis, count)
    weights = pad_to_tensor(np.full(count, 1 / max(count, 1), np.float32), size)
    return [weights, *(torch.from_numpy(np.resize(array, (size, *array.shape[1:]))) for array in arrays)]


def _find_matched_chars(text: TextCells) -> NDArray[np.float32]:
    """[characters + 1] 1 if a character's term is in both its frame's instruction and its page. The last is 0.

    An instruction's term that the page does not have in the same letter case matches it in any other.
    """
    frames, in_instruction, terms = text.frames.tolist(), text.in_instruction.tolist(), text.find_matches(_TERM_PATTERN)
    occurrences = {(frames[start], in_instruction[start], term) for start, term in terms}
    page_terms = {(frame, term.lower()) for frame, is_instruction, term in occurrences if not is_instruction}
    caseless_matches = page_terms & {
        (frame, term.lower())
        for frame, is_instruction, term in occurrences
        if is_instruction and (frame, 0, term) not in occurrences
    }
    is_matched = np.zeros(len(frames) + 1, np.float32)
    for start, term in terms:
        frame = frames[start]
        if (frame, 1 - in_instruction[start], term) in occurrences or (frame, term.lower()) in caseless_matches:
            is_matched[start : start + len(term)] = 1
    return is_matched


def _encode_numbers(text: TextCells) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
    """A mask of the text cells that show a number, and [numbers, NUMBER_FEATURE_COUNT] its sinusoids and magnitude.

    With Fourier features, sums and comparisons become products, which a small network can learn.
    """
    value_of_char = np.full(len(text.code_points) + 1, np.nan)
    for start, digits in text.find_matches(_NUMBER_PATTERN):
        value_of_char[start : start + len(digits)] = int(digits)
    values = np.fmax(*value_of_char[text.slot_chars[:, _CENTRAL_SLOTS]].T)
    has_number = ~np.isnan(values)
    angles = 2 * np.pi * values[has_number, None] / _NUMBER_PERIODS
    features = np.column_stack([np.sin(angles), np.cos(angles), np.arcsinh(values[has_number] / 10) / 2])
    return has_number, features.astype(np.float32)


def _rasterize_layouts(layouts: Sequence[Layout], packing: Packing) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """[cells] the index of the topmost element that overlaps each cell (or -1), and whether a mark overlaps it."""
    elements = np.full((len(layouts), packing.row_count, packing.column_count), -1, np.int32)
    is_marked = np.zeros(elements.shape, bool)
    for index, (frame, left, top, right, bottom) in enumerate(_get_cell_spans([layout.elements for layout in layouts])):
        elements[frame, top:bottom, left:right] = index
    for frame, left, top, right, bottom in _get_cell_spans([layout.marks for layout in layouts]):
        is_marked[frame, top:bottom, left:right] = True
    coordinates = packing.frame, packing.row, packing.column
    return elements[coordinates], is_marked[coordinates]


def _get_cell_spans(boxes_by_frame: Sequence[NDArray[np.int32]]) -> list[list[int]]:
    """For each box, its frame and the bounds of the cells that it overlaps by more than one pixel."""
    frames = np.repeat(np.arange(len(boxes_by_frame)), [len(boxes) for boxes in boxes_by_frame])
    edges = np.concatenate(boxes_by_frame)[:, : len(BoxColumn)]
    return np.column_stack([frames, (edges + np.array([1, 1, CELL - 2, CELL - 2])).clip(0) // CELL]).tolist()


def _classify_elements(elements: NDArray[np.int32]) -> Indices:
    """[elements, 4] the classes of kind, color (2 bits per channel), state and height."""
    color = elements[:, ElementColumn.COLOR]
    color_class = (color >> 22 & 3) << 4 | (color >> 14 & 3) << 2 | color >> 6 & 3
    height = elements[:, ElementColumn.BOTTOM] - elements[:, ElementColumn.TOP]
    kind, state = elements[:, ElementColumn.KIND], elements[:, ElementColumn.STATE]
    return np.column_stack([kind, color_class, state, np.searchsorted(_HEIGHT_BIN_EDGES, height)]).astype(np.intp)
