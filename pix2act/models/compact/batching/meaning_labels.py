"""Labels the cells of words and icons with their meaning's vector, so that synonyms get similar features."""

import re
from collections.abc import Sequence

import numpy as np

from pix2act.data.examples import MEANING_WIDTH, Example
from pix2act.models.compact.batching.batch import TokenLabels
from pix2act.models.compact.batching.cells import CELL, Packing
from pix2act.models.compact.batching.padding import PaddingPolicy
from pix2act.models.compact.batching.parsing_labels import TextCells, pad_labels

_WORD_PATTERN = re.compile(r"[^\W\d_]{2,}")
_ICON_OFFSETS = np.array([(dx, dy) for dx in (-4, 4) for dy in (-4, 4)])  # pixels from its center


def create_meaning_labels(
    examples: Sequence[Example], text: TextCells, packing: Packing, padding: PaddingPolicy
) -> TokenLabels:
    word_vectors = examples[0].word_vectors or {}
    vectors: list[np.ndarray] = []
    vector_of_char = np.full(len(text.code_points), -1)
    for start, word in text.find_matches(_WORD_PATTERN):
        if (vector := word_vectors.get(word.lower())) is not None:
            vector_of_char[start : start + len(word)] = len(vectors)
            vectors.append(vector)
    vector_of_cell = np.full(packing.cell_count + 1, -1)
    vector_of_cell[text.cells] = vector_of_char[text.first_chars]
    for frame, example in enumerate(examples):
        for icon in example.icons:
            if (vector := word_vectors.get(icon.meaning)) is not None:
                point = np.add((icon.x, icon.y + example.observation.header), example.shift)
                columns, rows = ((point + _ICON_OFFSETS) // CELL).T
                vector_of_cell[packing.get_cell_indices(np.array(frame), rows, columns)] = len(vectors)
                vectors.append(vector)
    cells = np.flatnonzero(vector_of_cell[:-1] >= 0)
    targets = np.array(vectors, np.float16).reshape(-1, MEANING_WIDTH)[vector_of_cell[cells]]
    weights, tokens, padded_targets = pad_labels(padding, "meaning_labels", packing.token_of_cell[cells], targets)
    return TokenLabels(weights=weights, tokens=tokens, targets=padded_targets)
