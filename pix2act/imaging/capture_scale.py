"""Infers a screenshot's scale: the device pixel ratio at which the page was captured."""

from collections.abc import Collection, Mapping
from typing import Any

from pix2act.errors import Pix2ActError

Size = tuple[int, int]

MAX_WIDTH, MAX_HEIGHT = 1920, 1080
MIN_SCALE, MAX_SCALE = 1, 4
MINIWOB_SIZE = (160, 210)
PAPER_SIZES = (MINIWOB_SIZE, (800, 600))  # the second is WebShop's

_COMMON_SCALES = (2, 1.5, 1.25, 1.75, 3)
# Windows stores 96 DPI times the scale, and macOS 72 DPI times the scale. Any other DPI does not indicate a scale.
_SCALES_BY_DPI: dict[float, tuple[float, ...]] = {
    round(96 * scale): (scale,) for scale in (1.25, 1.75, 2, 2.25, 2.5, 3, 3.5, 4)
} | {144: (2, 1.5)}
_VIEWPORT_MULTIPLE = 20  # divides typical viewport sizes, such as 400x300 and 960x720


class AmbiguousImageError(Pix2ActError):
    """An image whose scale or header height must be given, since it has several valid interpretations."""


def infer_scale(name: str, size: Size, metadata: Mapping[Any, Any], known_sizes: Collection[Size]) -> float:
    """The scale of the image `name`, from its `size` and Pillow's `metadata`. Raises `Pix2ActError` if ambiguous."""
    if size in known_sizes:
        return 1
    dpi = round(float(metadata.get("dpi", [0])[0]), 0)  # PNG stores dots per meter, rounded
    if marked_scales := _SCALES_BY_DPI.get(dpi):
        for sizes in (known_sizes, PAPER_SIZES):
            if scale := next((scale for scale in marked_scales if find_page_size(size, scale, sizes)), None):
                return scale
        return marked_scales[0] if len(marked_scales) == 1 else _infer_scale_at_144_dpi(name, size, metadata)
    for scale in _COMMON_SCALES:
        if page_size := find_page_size(size, scale, known_sizes):
            if scale != 2 and all(length % _VIEWPORT_MULTIPLE == 0 for length in size):
                cause = "has no DPI, and may be a page of that size or a capture of a {}x{} page".format(*page_size)
                raise _create_ambiguity_error(name, size, cause, (1, scale))
            return scale
    return 1


def find_page_size(size: Size, scale: float, page_sizes: Collection[Size]) -> Size | None:
    """The element of `page_sizes` whose capture at `scale` has `size`, with fractional lengths rounded either way."""
    matches = (page for page in page_sizes if all(abs(a * scale - b) < 1 for a, b in zip(page, size, strict=True)))
    return next(matches, None)


def _infer_scale_at_144_dpi(name: str, size: Size, metadata: Mapping[Any, Any]) -> float:
    """144 DPI is 200% on macOS and 150% on Windows."""
    is_from_macos = any(b"Screenshot" in metadata.get(key, b"") for key in ("exif", "xmp"))  # its user comment
    if is_from_macos or size[0] > 1.5 * MAX_WIDTH or size[1] > 1.5 * MAX_HEIGHT:
        return 2
    is_from_windows = "srgb" in metadata and "gamma" in metadata and "chromaticity" not in metadata
    if is_from_windows or any(length % 2 for length in size):
        return 1.5
    if any(length % 3 for length in size):  # 200% of an integer page size, and 150% of none
        return 2
    raise _create_ambiguity_error(name, size, "has 144 DPI, which is 200% on macOS and 150% on Windows", (2, 1.5))


def _create_ambiguity_error(name: str, size: Size, cause: str, scales: tuple[float, float]) -> Pix2ActError:
    return AmbiguousImageError(f"{name} ({size[0]}x{size[1]}) {cause}; set `scale` to {scales[0]} or {scales[1]}")
