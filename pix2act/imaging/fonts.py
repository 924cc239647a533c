"""Selects a font for a piece of text: the bundled font if it covers the text, else an installed one."""

import contextlib
import subprocess
import sys
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

import uharfbuzz as hb

FONT_SIZE = 12
UNITS_PER_PIXEL = 64
BUNDLED_FONT_PATH = str(files("pix2act") / "fonts" / "LiberationSans-Regular.ttf")
# Outside fontconfig's search path, so that the fonts here cannot change how Chromium renders a page.
FALLBACK_FONT_DIRECTORY = Path(sys.prefix) / "share" / "pix2act" / "fonts"

# The pinned system fonts come first, so that installing another font does not change text that they cover.
_PREFERRED_FILE_PREFIXES = ("DejaVuSans.", "wqy-microhei.", "NotoSans")
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_EMOJI_SELECTOR = "\N{VARIATION SELECTOR-16}"
_REGIONAL_INDICATORS = range(0x1F1E6, 0x1F200)


@cache
def load_font(path: str) -> hb.Font:
    """The first face in the file, scaled to `FONT_SIZE`. An unreadable file gives a font that covers nothing."""
    blob = hb.Blob()
    with contextlib.suppress(hb.HarfBuzzError):  # fontconfig's cache may list a file that was deleted
        blob = hb.Blob.from_file_path(path)
    font = hb.Font(hb.Face(blob))
    font.scale = (FONT_SIZE * UNITS_PER_PIXEL,) * 2
    return font


@cache
def list_font_paths() -> tuple[str, ...]:
    """Every usable font file, in an order that does not depend on fontconfig's configuration."""
    paths = set(FALLBACK_FONT_DIRECTORY.glob("*"))
    with contextlib.suppress(FileNotFoundError):
        listing = subprocess.run(["fc-list", "--format=%{file}\n"], capture_output=True, text=True, check=False)
        paths.update(map(Path, listing.stdout.splitlines()))
    # macOS's LastResort maps every character of a Unicode block to one placeholder glyph.
    usable = [path for path in paths if path.suffix.lower() in _FONT_SUFFIXES and path.stem != "LastResort"]
    return (BUNDLED_FONT_PATH, *map(str, sorted(usable, key=_rank_font_file)))


@lru_cache(maxsize=8192)
def find_font(text: str) -> str | None:
    """The path of the first font that has a glyph for all of `text`, or None. Emoji prefer a color font."""
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in text):  # some fonts map these to blank glyphs
        return None
    paths = list_font_paths()
    if is_emoji(text):
        paths = tuple(sorted(paths, key=lambda path: "emoji" not in Path(path).name.lower()))
    return next((path for path in paths if _covers_text(load_font(path), text)), None)


def is_emoji(text: str) -> bool:
    """Whether `text` starts with a character that is displayed as emoji, not as a text symbol."""
    first = text[0]
    is_wide_pictograph = unicodedata.extended_pictographic(first) and unicodedata.east_asian_width(first) == "W"
    has_modifier = text[1:2] == _EMOJI_SELECTOR or (unicodedata.extended_pictographic(first) and len(text) > 1)
    return is_wide_pictograph or has_modifier or ord(first) in _REGIONAL_INDICATORS


def find_uncovered_chars(text: str) -> list[str]:
    """The distinct characters of `text` that no font covers, in order. Whitespace needs no glyph."""
    return [char for char in dict.fromkeys(text) if not char.isspace() and find_font(char) is None]


def _rank_font_file(path: Path) -> tuple[int, bool, str, Path]:
    matches = [path.name.startswith(prefix) for prefix in _PREFERRED_FILE_PREFIXES]
    is_styled = any(style in path.stem for style in ("Bold", "Italic", "Oblique", "Light", "Thin"))
    return [*matches, True].index(True), is_styled, path.name, path


def _covers_text(font: hb.Font, text: str) -> bool:
    """Shaping, unlike a lookup in the character map, accounts for decompositions and invisible characters."""
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    hb.shape(font, buffer)
    return all(glyph.codepoint for glyph in buffer.glyph_infos)
