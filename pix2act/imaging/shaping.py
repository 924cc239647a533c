"""Paragraph layout for any script: bidi levels (UAX #9), shaping by HarfBuzz, and line breaking (UAX #14)."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import uharfbuzz as hb
lazy import bidi
lazy from uniseg.linebreak import line_break_boundaries

from pix2act.imaging.fonts import UNITS_PER_PIXEL, find_font, is_emoji, load_font
from pix2act.imaging.glyphs import (
    Bitmap,
    is_simple_char,
    render_shaped_glyph,
    render_simple_bitmap,
    render_simple_glyph,
)


@dataclass(frozen=True)
class Cluster:
    """The characters `text[start:end]`, whose glyphs cannot be separated. An odd bidi `level` is right-to-left."""

    start: int
    end: int
    level: int
    advance: int
    bitmaps: Sequence[Bitmap]


class PositionedCluster(NamedTuple):
    cluster: Cluster
    x: int
    line_index: int


def layout_paragraph(text: str, width: int) -> list[PositionedCluster]:
    """The clusters of `text` in logical order, wrapped to `width` pixels. Right-to-left text is aligned right.

    `text` must not be empty, its only whitespace must be single spaces, and fonts must cover all its characters.
    """
    is_right_to_left = bidi.get_base_level(text) == 1
    positioned = []
    for line_index, line in enumerate(_wrap_lines(text, list(_shape_paragraph(text)), width)):
        x = max(width - sum(cluster.advance for cluster in line), 0) if is_right_to_left else 0
        for cluster in _reorder_line(line):
            positioned.append(PositionedCluster(cluster, x, line_index))
            x += cluster.advance
    return sorted(positioned, key=lambda item: item.cluster.start)


def get_char_spans(text: str, cluster: Cluster) -> Iterator[tuple[int, int, int]]:
    """Each character's index, left and right within `cluster`. A ligature is divided evenly among its graphemes."""
    graphemes = _split_graphemes(text, cluster.start, cluster.end)
    for index, grapheme in enumerate(graphemes):
        slot = len(graphemes) - 1 - index if cluster.level % 2 else index
        left, right = (cluster.advance * edge // len(graphemes) for edge in (slot, slot + 1))
        yield from ((char_index, left, right) for char_index in grapheme)


def _split_graphemes(text: str, start: int, end: int) -> list[range]:
    """The indices of each grapheme cluster in `text[start:end]`."""
    lengths = (len(str(grapheme)) for grapheme in unicodedata.iter_graphemes(text[start:end]))
    return [range(first, stop) for first, stop in pairwise(accumulate(lengths, initial=start))]


def _get_bidi_levels(text: str) -> list[int]:
    """The embedding level of each character. python-bidi returns them only as text, with one for each UTF-8 byte."""
    report = bidi.get_display(text, debug=True).rpartition("levels: [")[2]
    byte_levels = re.findall(r"Level\(\s*(\d+)", report)
    return [int(byte_levels[offset]) for offset in accumulate((len(char.encode()) for char in text[:-1]), initial=0)]


def _get_script(grapheme: str) -> str | None:
    """The ISO 15924 tag, or None for characters that all scripts share."""
    buffer = hb.Buffer()
    buffer.add_str(grapheme)
    buffer.guess_segment_properties()
    return buffer.script


def _shape_paragraph(text: str) -> Iterator[Cluster]:
    levels = _get_bidi_levels(text)
    for (level, font_path, _), run in groupby(_itemize_text(text, levels), key=lambda item: item[0]):
        indices = [index for _, span in run for index in span]
        if font_path:
            yield from _shape_run(text, indices[0], indices[-1] + 1, level, font_path)
        else:
            for index in indices:
                _, advance = render_simple_glyph(text[index])
                yield Cluster(index, index + 1, level, advance, [render_simple_bitmap(text[index])])


def _itemize_text(text: str, levels: Sequence[int]) -> Iterator[tuple[tuple[int, str | None, str | None], range]]:
    """Spans of `text`, each after its (level, font path, script). The font path is None if no shaping is needed."""
    all_graphemes = _split_graphemes(text, 0, len(text))
    for script, group in groupby(all_graphemes, key=lambda span: _get_script(text[span.start : span.stop])):
        graphemes = list(group)
        # One font for a whole word keeps its letters joined.
        word_font = find_font(text[graphemes[0].start : graphemes[-1].stop]) if script else None
        for span in graphemes:
            chars, level = text[span.start : span.stop], levels[span.start]
            # HarfBuzz mirrors brackets in right-to-left runs.
            if len(chars) == 1 and is_simple_char(chars) and not (level % 2 and unicodedata.mirrored(chars)):
                yield (level, None, script), span
            elif font_path := (None if is_emoji(chars) else word_font) or find_font(chars):
                yield (level, font_path, script), span
            else:  # a base and a combining mark that no single font has
                yield from (((level, find_font(text[index]), script), range(index, index + 1)) for index in span)


def _shape_run(text: str, start: int, end: int, level: int, font_path: str) -> Iterator[Cluster]:
    buffer = hb.Buffer()
    buffer.add_codepoints(list(map(ord, text)), start, end - start)  # the rest is context for joining
    buffer.direction = "rtl" if level % 2 else "ltr"
    buffer.guess_segment_properties()
    hb.shape(load_font(font_path), buffer)
    glyphs = zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
    glyphs_by_start = {index: list(group) for index, group in groupby(glyphs, key=lambda glyph: glyph[0].cluster)}
    for cluster_start, cluster_end in pairwise(sorted({start, *glyphs_by_start, end})):
        pen, bitmaps = 0, []
        for info, position in glyphs_by_start.get(cluster_start, ()):
            bitmaps.append(render_shaped_glyph(font_path, info.codepoint, pen + position.x_offset, position.y_offset))
            pen += position.x_advance
        yield Cluster(cluster_start, cluster_end, level, round(pen / UNITS_PER_PIXEL), list(filter(None, bitmaps)))


def _wrap_lines(text: str, clusters: Sequence[Cluster], width: int) -> Iterator[list[Cluster]]:
    """Breaks at the last opportunity that fits, or between clusters if a line has none. Drops trailing spaces."""
    opportunities = set(line_break_boundaries(text))
    line: list[Cluster] = []
    for cluster in clusters:
        is_space = text[cluster.start : cluster.end] == " "
        while line and not is_space and sum(other.advance for other in line) + cluster.advance > width:
            breaks = [index for index, other in enumerate(line, 1) if other.end in opportunities]
            count = breaks[-1] if breaks else len(line)
            ends_with_space = text[line[count - 1].start : line[count - 1].end] == " "
            yield line[: count - ends_with_space]
            line = line[count:]
        line.append(cluster)
    yield line


def _reorder_line(line: Sequence[Cluster]) -> list[Cluster]:
    """Visual order, by rule L2 of UAX #9: from the highest level down, reverse each run at that level or above."""
    ordered = list(line)
    for level in range(max((cluster.level for cluster in line), default=0), 0, -1):
        runs = groupby([(cluster.level >= level, cluster) for cluster in ordered], key=lambda item: item[0])
        ordered = [cluster for is_inside, run in runs for _, cluster in list(run)[:: -1 if is_inside else 1]]
    return ordered
