"""Decodes a screenshot (a path, bytes, a Pillow image or an array) to RGB pixels at a device pixel ratio of 1."""

import contextlib
import io
import warnings
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps

from pix2act.episodes import Pixels
from pix2act.errors import Pix2ActError
from pix2act.imaging.capture_scale import MAX_HEIGHT, MAX_SCALE, MAX_WIDTH, MIN_SCALE, Size, find_page_size, infer_scale

Screenshot = str | Path | bytes | Image.Image | np.ndarray

MAX_HEADER_HEIGHT = 4096
_SIZE_LIMIT_MESSAGE = f"a page is at most {MAX_WIDTH}x{MAX_HEIGHT} pixels, multiplied by the capture's `scale`"
_FORMATS = ("PNG", "JPEG", "WEBP")
_TRANSPOSED_ORIENTATIONS = (5, 6, 7, 8)  # EXIF values that swap width and height


class Capture:
    """An open image, which is decoded only once its size has been checked."""

    def __init__(self, image: Image.Image, name: str) -> None:
        self._image, self._name = image, name
        # A PNG's EXIF may follow its pixels, and those must not be decoded before the size is validated.
        is_transposed = (
            "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation) in _TRANSPOSED_ORIENTATIONS
        )
        self._width, self._height = image.size[::-1] if is_transposed else image.size

    @property
    def fits_frame_limits(self) -> bool:
        return 0 < self._width <= MAX_WIDTH and 0 < self._height <= MAX_HEIGHT + MAX_HEADER_HEIGHT

    @cached_property
    def pixels(self) -> Pixels:
        """The upright RGB pixels, not scaled."""
        return np.array(_convert_to_rgb(ImageOps.exif_transpose(self._image)))

    def read_page(self, known_sizes: Collection[Size] = (), scale: float | None = None) -> tuple[Pixels, float]:
        """The page's pixels and the capture's scale, which is inferred if `scale` is None."""
        size = self._width, self._height
        if scale is None:
            scale = infer_scale(self._name, size, self._image.info, known_sizes)
        elif not MIN_SCALE <= scale <= MAX_SCALE:
            raise Pix2ActError(f"`scale` must be from {MIN_SCALE} to {MAX_SCALE}, such as 1.5 for 150%, got {scale}")
        if not (0 < self._width <= scale * MAX_WIDTH and 0 < self._height <= scale * MAX_HEIGHT):
            raise Pix2ActError(f"{self._name} is {self._width}x{self._height}, but {_SIZE_LIMIT_MESSAGE}")
        if scale == 1:
            return self.pixels, scale
        image = Image.fromarray(self.pixels)
        if scale == int(scale):
            return np.array(image.reduce(int(scale))), scale
        rounded_size = max(round(self._width / scale), 1), max(round(self._height / scale), 1)
        page_size = find_page_size(size, scale, known_sizes) or rounded_size
        return np.array(image.resize(page_size, Image.Resampling.LANCZOS)), scale

    def read_frame(self, header_height: int) -> Pixels:
        """A finished frame, whose page lies below `header_height` rows of text. It is never scaled."""
        if not 0 <= header_height <= MAX_HEADER_HEIGHT:
            raise Pix2ActError(f"`header_height` must be from 0 to {MAX_HEADER_HEIGHT}, got {header_height}")
        page_height = self._height - header_height
        if self._width > MAX_WIDTH or not 0 < page_height <= MAX_HEIGHT:
            raise Pix2ActError(
                f"{self._name} is {self._width}x{page_height} below its header, but {_SIZE_LIMIT_MESSAGE}"
            )
        return self.pixels


def read_screenshot(screenshot: Screenshot, known_sizes: Collection[Size] = (), scale: float | None = None) -> Pixels:
    """A bare page's pixels. `known_sizes` are the (width, height) of pages that the agent was trained on."""
    with open_screenshot(screenshot) as capture:
        return capture.read_page(known_sizes, scale)[0]


@contextlib.contextmanager
def open_screenshot(screenshot: Screenshot) -> Iterator[Capture]:
    """Converts any decoding error in the `with` block to a one-line `Pix2ActError` that names the image."""
    name = str(screenshot) if isinstance(screenshot, str | Path) else "the screenshot"
    try:
        if isinstance(screenshot, str | Path | bytes | bytearray | memoryview):
            source = screenshot if isinstance(screenshot, str | Path) else io.BytesIO(screenshot)
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                file = Image.open(source, formats=_FORMATS)
            with file:
                yield Capture(file, name)
        elif isinstance(screenshot, np.ndarray):
            yield Capture(_convert_array(screenshot), name)
        elif isinstance(screenshot, Image.Image):
            yield Capture(screenshot, name)
        else:
            type_name = type(screenshot).__name__
            raise Pix2ActError(
                f"screenshot must be a path, an image file's bytes, a Pillow image or an array, got {type_name}"
            )
    except Image.DecompressionBombError as error:
        raise Pix2ActError(f"{name} is too large: {_SIZE_LIMIT_MESSAGE}") from error
    except Image.UnidentifiedImageError as error:
        raise Pix2ActError(f"{name} is damaged or is not a PNG, JPEG or WebP image") from error
    except (OSError, ValueError, SyntaxError) as error:  # Pillow reports a broken file as any of these
        if reason := getattr(error, "strerror", None):
            raise Pix2ActError(f"cannot read {name}: {reason}") from error
        raise Pix2ActError(f"{name} is damaged: {error}") from error


def _convert_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise Pix2ActError(f"array shape must be (height, width) or (height, width, 1 to 4), got {array.shape}")
    if array.dtype != np.uint8:
        max_value = {"b": 1, "f": 1, "i": 255, "u": 65535 if array.itemsize == 2 else 255}.get(array.dtype.kind)
        if max_value is None or not 0 <= array.min() <= array.max() <= max_value:
            raise Pix2ActError(
                f"{array.dtype} array is invalid; expected integers from 0 to 255, uint16, or floats from 0 to 1"
            )
        array = np.rint(array.astype(np.float32) * (255 / max_value)).astype(np.uint8)
    return Image.fromarray(array)


def _convert_to_rgb(image: Image.Image) -> Image.Image:
    """The colors that a browser would show on a white page."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I;16") or image.mode in ("I", "F"):  # `convert` would clip these at 255
        image = _convert_array(np.asarray(image))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("RGB")
    if profile:  # macOS saves screenshots in the display's own colors
        with contextlib.suppress(ImageCms.PyCMSError):  # a profile for gray or CMYK no longer applies
            ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), inPlace=True)
    return image
