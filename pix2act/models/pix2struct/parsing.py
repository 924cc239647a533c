"""Pix2Struct's pre-training task: simplified HTML from a screenshot in which some of the text is masked."""

import html
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from PIL import Image, ImageDraw

from pix2act.episodes import ELEMENT_KINDS, CharColumn, Layout, Observation, Pixels

Box = tuple[int, int, int, int]  # left, top, right, bottom

_STATES = ("", " checked", " focused", " checked focused")
_MEAN_SPAN_WORDS = 2


@dataclass(eq=False)
class _Node:
    """A word, or an element with its tags."""

    box: Box
    opening: str
    closing: str = ""
    children: list[_Node] = field(default_factory=list)

    def list_fragments(self) -> list[str]:
        inner = [fragment for child in _sort_in_reading_order(self.children) for fragment in child.list_fragments()]
        return [fragment for fragment in (self.opening, *inner, self.closing) if fragment]


def build_simplified_html(layout: Layout) -> str:
    """The words and elements in reading order, each inside the last element before it that contains it."""
    page = _Node((0, 0, 0, 0), "")
    elements: list[_Node] = []

    def insert_node(node: _Node, anchor: Box) -> None:
        next((outer for outer in reversed(elements) if _contains_box(outer.box, anchor)), page).children.append(node)

    for left, top, right, bottom, kind, _, state in layout.elements.tolist():
        name = ELEMENT_KINDS[kind]
        element = _Node((left, top, right, bottom), f"<{name}{_STATES[state]}>", f"</{name}>")
        insert_node(element, element.box)
        elements.append(element)
    for (left, top, right, bottom), word in _extract_words(layout):
        x, y = (left + right) // 2, (top + bottom) // 2  # a line of text may be taller than its element
        insert_node(_Node((left, top, right, bottom), html.escape(word, quote=False)), (x, y, x, y))
    return " ".join(page.list_fragments())


def mask_words(observation: Observation, layout: Layout, fraction: float) -> Pixels:
    """The frame with about `fraction` of its words masked by crossed boxes, in short spans.

    The pixels seed the mask, so it is the same in every loader process and after resuming.
    """
    rng = np.random.default_rng(list(observation.digest))
    image = Image.fromarray(observation.pixels)
    draw = ImageDraw.Draw(image)
    is_masking = rng.random() < fraction
    for (left, top, right, bottom), _ in _extract_words(layout):
        if rng.random() < 1 / _MEAN_SPAN_WORDS:
            is_masking = rng.random() < fraction
        if is_masking:
            draw.rectangle((left, top, right, bottom), fill="white", outline="red")
            draw.line((left, top, right, bottom), fill="red")
            draw.line((left, bottom, right, top), fill="red")
    return np.array(image)


def _extract_words(layout: Layout) -> list[tuple[Box, str]]:
    """A word that is broken over two lines counts as two."""
    words = []
    for _, chars in groupby(
        layout.chars.tolist(), key=lambda char: (char[CharColumn.WORD_INDEX], char[CharColumn.TOP])
    ):
        lefts, tops, rights, bottoms, codes, _, _ = zip(*chars, strict=True)
        text = "".join(map(chr, codes)).encode(errors="replace").decode()  # a page's text may hold lone surrogates
        words.append(((min(lefts), min(tops), max(rights), max(bottoms)), text))
    return words


def _contains_box(outer: Box, inner: Box) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def _sort_in_reading_order(nodes: list[_Node]) -> list[_Node]:
    """Lines top to bottom, each left to right. A node joins a line if its center is above the first node's bottom."""
    lines: list[list[_Node]] = []
    for node in sorted(nodes, key=lambda node: node.box[1]):
        if lines and (node.box[1] + node.box[3]) / 2 < lines[-1][0].box[3]:
            lines[-1].append(node)
        else:
            lines.append([node])
    return [node for line in lines for node in sorted(line, key=lambda node: node.box[0])]
