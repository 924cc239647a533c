"""Reduces a large training frame to the neighborhoods of what its label rests on, and of some distractors.

Unlike one rectangle, this keeps distant relations, such as a row's name and its button, and every place that shares a
word with the instruction. The cells keep their positions, and their number bounds a step's time and memory.
"""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pix2act.actions import PointerAction
from pix2act.data.examples import Example, SparseCrop
from pix2act.episodes import BoxColumn, CharColumn, Layout, decode_code_points
from pix2act.models.compact.batching.cells import CELL, FrameCells

_MAX_MATCHED_WORDS = 8
_MIN_RANDOM_ANCHORS, _MIN_ANCHORS = 2, 6
_MAX_MARKS = 24
_ASPECT_RATIO = 2.5  # of a neighborhood, since text runs horizontally
_JITTER = (48, 20)  # pixels; otherwise the target would be at the center of its neighborhood
_WORD_PATTERN = re.compile(r"\w\w+|\d")

Boxes = NDArray[np.float32]  # [n, 4] in frame pixels


def apply_sparse_crop(example: Example, cells: FrameCells, crop: SparseCrop) -> tuple[Example, FrameCells]:
    """Keeps the header and at most `crop.max_cells` cells in all, unless the header alone has half as many."""
    header_count = cells.count_header_cells()
    page_count = max(crop.max_cells - header_count, crop.max_cells // 2)
    if len(cells.rows) - header_count <= page_count:
        return example, cells
    rng = np.random.default_rng(crop.seed)
    centers = np.column_stack([cells.columns, cells.rows])[header_count:] * CELL + CELL // 2 - example.shift
    distances = _measure_anchor_distances(example, centers.astype(np.float32), rng)
    nearest = np.sort(np.argpartition(distances, page_count)[:page_count])
    kept = np.append(np.arange(header_count), header_count + nearest)
    cells = replace(cells, rows=cells.rows[kept], columns=cells.columns[kept], windows=cells.windows[kept])
    return replace(example, layout=example.layout and _drop_unseen_words(example.layout, cells, example.shift)), cells


def _measure_anchor_distances(example: Example, centers: Boxes, rng: np.random.Generator) -> NDArray[np.float32]:
    """[cells] the distance to the nearest anchor. Every anchor's size is drawn alike, so that none is a clue."""
    layout = example.layout or Layout()
    target = _get_target_box(example)
    marks = rng.permutation(layout.marks[layout.marks[:, BoxColumn.BOTTOM] > example.observation.header])[:_MAX_MARKS]
    anchors = np.concatenate([target, marks, rng.permutation(_find_matched_words(layout))[:_MAX_MATCHED_WORDS]])
    random_count = max(_MIN_ANCHORS - len(anchors), _MIN_RANDOM_ANCHORS)
    anchors = np.concatenate([anchors, np.tile(rng.choice(centers, random_count), 2)], dtype=np.float32)
    jitter = np.tile(rng.uniform(-1, 1, (len(anchors), 2)) * _JITTER, 2)
    anchors += np.column_stack([jitter[:, :2].clip(max=0), jitter[:, 2:].clip(min=0)]).astype(np.float32)
    scales = rng.uniform(0.6, 1.6, (len(anchors), 1)).astype(np.float32)
    distances = (_measure_box_distances(anchors, centers) * scales).min(0)
    # Where the anchors alone exceed the limit, the cells near their centers stay, and the target's first of all.
    anchor_centers = np.tile((anchors[:, :2] + anchors[:, 2:]) / 2, 2)
    distances += 0.05 * _measure_box_distances(anchor_centers, centers).min(0)
    return np.where(_measure_box_distances(target, centers).min(0, initial=np.inf) <= CELL, -1, distances)


def _measure_box_distances(boxes: Boxes, points: Boxes) -> NDArray[np.float32]:
    """[boxes, points] Chebyshev distances, in vertical pixels."""
    left, top, right, bottom = boxes.T[:, :, None]
    x, y = points.T
    return np.maximum(np.maximum(left - x, x - right) / _ASPECT_RATIO, np.maximum(top - y, y - bottom)).clip(0)


def _get_target_box(example: Example) -> Boxes:
    """[0 or 1, 4] the demonstrated point."""
    if not example.target or not isinstance(action := example.target.action, PointerAction):
        return np.zeros((0, len(BoxColumn)), np.float32)
    x, y = example.observation.grid.pixel(action)
    return np.array([[x, y + example.observation.header] * 2], np.float32)


def _find_matched_words(layout: Layout) -> Boxes:
    """The boxes of the page's words that occur in the instruction, in any letter case."""
    chars = layout.chars
    word_starts = np.flatnonzero(np.diff(chars[:, CharColumn.WORD_INDEX], prepend=-1))
    text = decode_code_points(np.insert(chars[:, CharColumn.CODE_POINT], word_starts, ord(" ")))
    rows = np.insert(np.arange(len(chars)), word_starts, 0).tolist()
    in_instruction = chars[:, CharColumn.IN_INSTRUCTION].tolist()
    words = [(match[0].lower(), rows[match.start()], rows[match.end() - 1]) for match in _WORD_PATTERN.finditer(text)]
    instruction_words = {word for word, first, _ in words if in_instruction[first]}
    spans = [(first, last) for word, first, last in words if word in instruction_words and not in_instruction[first]]
    first_rows, last_rows = np.array(spans, np.intp).reshape(-1, 2).T
    return np.column_stack([chars[first_rows, :2], chars[last_rows, 2:4]]).astype(np.float32)


def _drop_unseen_words(layout: Layout, cells: FrameCells, shift: tuple[int, int]) -> Layout:
    is_kept = np.zeros(cells.shape, bool)
    is_kept[cells.rows, cells.columns] = True
    chars = layout.chars
    columns, rows = ((((chars[:, :2] + chars[:, 2:4]) // 2 + shift) // CELL).clip(0, np.array(cells.shape[::-1]) - 1)).T
    words = chars[:, CharColumn.WORD_INDEX]
    return replace(layout, chars=chars[np.isin(words, words[is_kept[rows, columns]])])
