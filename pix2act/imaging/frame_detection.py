"""Distinguishes a finished frame from a bare page by its pixels, which unlike metadata survive copying and saving."""

from collections.abc import Collection

import numpy as np

from pix2act.actions import Grid
from pix2act.episodes import Pixels
from pix2act.imaging.capture_scale import MINIWOB_SIZE, PAPER_SIZES, AmbiguousImageError, Size
from pix2act.imaging.headers import BAND_ROW_MULTIPLE, HISTORY_COLOR, INSTRUCTION_COLOR, PADDED_HEADER_HEIGHT
from pix2act.imaging.overlays import MARKER_COLOR, MARKER_SIZE, START_POINTER, get_cursor_sprite

_MIN_BAND_HEIGHT = 24
# Each color's tolerance admits JPEG noise. Pages use many light grays, so those tolerances are small.
_PADDING, _INSTRUCTION, _HISTORY = ((255, 255, 255), 24), (INSTRUCTION_COLOR, 64), (HISTORY_COLOR, 6)
_DISTINCTIVE_PIXEL_COUNT = 24  # a page's content may coincidentally match fewer cursor pixels than this
_MIN_CONTRAST, _MIN_CONTRASTING_PIXEL_COUNT = 32, 2
_BLEND_TOLERANCE = 6


def detect_header_height(pixels: Pixels, known_sizes: Collection[Size] = ()) -> int | None:
    """The header's height if `pixels` is a finished frame, which may be 0; None if it is a bare page.

    A page may itself start with a band's color, as MiniWoB++ does. The cursor's position and `known_sizes` then
    decide; if they cannot, this raises `AmbiguousImageError`.
    """
    height, width, _ = pixels.shape
    padding_height, band_end = _measure_bands(pixels)
    band_heights = range(padding_height + _MIN_BAND_HEIGHT, min(band_end + 1, height), BAND_ROW_MULTIPLE)
    heights = [0, *(rows for rows in band_heights if not padding_height or rows == PADDED_HEADER_HEIGHT)]
    known_heights = [rows for rows in heights if (width, height - rows) in (*known_sizes, *PAPER_SIZES)]
    # A header is blank along its lower edge, unless it was cropped to the height of a Gymnasium frame's.
    candidates = [
        rows
        for rows in heights
        if (rows in (0, PADDED_HEADER_HEIGHT) or (pixels[rows - 1] == pixels[rows - 1, 0]).all())
        and has_cursor(pixels[rows:])
    ]
    if set(candidates) & set(known_heights):
        # A frame's size may equal a known page's by coincidence, so the end of the bands remains a candidate.
        is_boundary = 0 < band_end < height and (pixels[band_end - 1, 0] != pixels[band_end, 0]).any()
        keeps_band_end = is_boundary and (width, height) != MINIWOB_SIZE
        candidates = [rows for rows in candidates if rows in known_heights or (rows == band_end and keeps_band_end)]
    if padding_height and PADDED_HEADER_HEIGHT in candidates:
        return PADDED_HEADER_HEIGHT
    if len(candidates) > 1:
        raise AmbiguousImageError(
            f"the image is a finished frame whose header may have {' or '.join(map(str, candidates))} rows; "
            "set `header_height`, which is in Gymnasium's `info` and is `drawn_header` in actions.jsonl"
        )
    if candidates:
        return candidates[0]
    # Lossy compression destroys the cursor, but not the bands.
    is_header = band_end in heights[1:] and 0 not in known_heights and (padding_height or band_end in known_heights)
    return band_end if is_header else None


def has_cursor(page: Pixels) -> bool:
    """Whether `compose_frame` drew a cursor on `page`, at the start position or at a bucket's pixel."""
    height, width, _ = page.shape
    grid = Grid.from_page_size(width, height)
    xs = np.append(np.tile(grid.xs, grid.rows), START_POINTER[0])
    ys = np.append(np.repeat(grid.ys, grid.columns), START_POINTER[1])
    is_visible = np.ones((height, width), bool)
    is_visible[:MARKER_SIZE, -MARKER_SIZE:] = not (page[:MARKER_SIZE, -MARKER_SIZE:] == MARKER_COLOR).all()
    return any(_has_sprite(page, is_visible, xs, ys, is_crosshair) for is_crosshair in (False, True))


def _has_sprite(page: Pixels, is_visible: np.ndarray, xs: np.ndarray, ys: np.ndarray, is_crosshair: bool) -> bool:
    """Blending sets the high bit of each channel under the cursor: to 1 where it is white, and to 0 where black."""

    def get_visibility(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        is_inside = (rows >= 0) & (rows < page.shape[0]) & (columns >= 0) & (columns < page.shape[1])
        return is_inside & is_visible[rows * is_inside, columns * is_inside]

    sprite_ys, sprite_xs, sprite_colors = get_cursor_sprite(is_crosshair)
    for y_offset, x_offset, sprite_color in zip(sprite_ys, sprite_xs, sprite_colors, strict=True):
        visible = get_visibility(ys + y_offset, xs + x_offset)
        matches = ~visible | (page[(ys + y_offset) * visible, (xs + x_offset) * visible] & 128 == sprite_color).all(1)
        xs, ys = xs[matches], ys[matches]
        if not len(xs):
            return False
    for x, y in zip(xs, ys, strict=True):
        visible = get_visibility(y + sprite_ys, x + sprite_xs)
        rows, columns = y + sprite_ys[visible], x + sprite_xs[visible]
        if len(rows) >= _DISTINCTIVE_PIXEL_COUNT:
            return True
        if len(rows) and _is_blended(page, rows, columns, sprite_colors[visible], is_crosshair):
            return True
    return False


def _is_blended(page: Pixels, rows: np.ndarray, columns: np.ndarray, sprite_colors: Pixels, is_crosshair: bool) -> bool:
    """Whether most of these pixels are a blend of `sprite_colors` with a color around them, some visibly so."""
    top, left = max(rows.min() - 1, 0), max(columns.min() - 1, 0)
    window = page[top : rows.max() + 2, left : columns.max() + 2].astype(int)
    is_background = np.ones(window.shape[:2], bool)
    is_background[rows - top, columns - left] = False
    colors, backgrounds = window[rows - top, columns - left][:, None], window[is_background]
    is_blend = np.abs(backgrounds / 2 + sprite_colors[:, None] - colors).max(2) <= _BLEND_TOLERANCE
    min_fraction = 0.5
    if is_crosshair:  # bold text often has its shape, and so many shades that some would fit
        offsets = np.argwhere(is_background) - np.stack([rows - top, columns - left], 1)[:, None]
        is_blend &= np.abs(offsets).sum(2) == 1
        min_fraction = 0.75
    has_contrast = np.abs(backgrounds - colors).max(2) > _MIN_CONTRAST
    contrasting_count = (is_blend & has_contrast).any(1).sum()
    return bool(is_blend.any(1).mean() >= min_fraction and contrasting_count >= _MIN_CONTRASTING_PIXEL_COUNT)


def _measure_bands(pixels: Pixels) -> tuple[int, int]:
    """The height of the white padding at the top, and the row at which the band colors below it end."""
    edge = pixels[BAND_ROW_MULTIPLE // 2 :: BAND_ROW_MULTIPLE, 0].astype(int)  # text never touches the left edge
    is_padding, is_instruction, is_history = (
        np.abs(edge - color).max(1) <= tolerance for color, tolerance in (_PADDING, _INSTRUCTION, _HISTORY)
    )
    padding_count = int(np.cumprod(is_padding).sum())
    # The instruction's band is the first, so a page that starts with gray has none.
    has_bands = is_instruction[padding_count : padding_count + 1].any()
    band_count = int(np.cumprod((is_instruction | is_history)[padding_count:]).sum()) if has_bands else 0
    return padding_count * BAND_ROW_MULTIPLE, (padding_count + band_count) * BAND_ROW_MULTIPLE


def remove_padding(frame: Pixels, header_height: int) -> Pixels:
    """`frame` without the white rows that the Gymnasium environment adds above its header."""
    return frame[min(_measure_bands(frame)[0], header_height) :]
