"""Reads style sheets, fonts, icons and words from fetched packages, in a form that needs no further requests."""

import base64
import mimetypes
import random
import re
from functools import cache
from pathlib import Path
from typing import TypedDict

from pix2act.packages import fetch_package
lazy from pix2act.wording import list_icon_meanings

_CSS_URL = re.compile(r"""url\(["']?([\w./-]+)[^)"':]*["']?\)""")
_CSS_IMPORT = re.compile(r"@import\s*url\([^)]*\)[^;]*;")
_INLINED_SUFFIXES = (".woff2", ".svg", ".png", ".gif")
_ICON_STYLE_SUFFIX = re.compile(r"-(fill|line)$")
_OTHER_ICON_COUNT = 200  # icons without a known meaning, which serve as distractors


class IconSet(TypedDict):
    """The argument of `ui.useIconSet` in js/ui_core.js. `icons` maps a name to SVG source."""

    icons: dict[str, str]
    meanings: list[dict[str, list[str]]]


def _encode_data_url(path: Path) -> str:
    media_type = mimetypes.guess_type(path)[0] or ""
    return f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"


def read_style_sheet(path: Path) -> str:
    """The CSS at `path` without imports, and with its fonts and images as data URLs. Other files become empty."""

    def inline_url(match: re.Match[str]) -> str:
        target = path.parent / match[1]
        is_inlined = target.suffix in _INLINED_SUFFIXES and target.is_file()
        return f"url({_encode_data_url(target) if is_inlined else 'data:,'})"

    return _CSS_URL.sub(inline_url, _CSS_IMPORT.sub("", path.read_text(encoding="utf-8")))


def read_font_faces(package: str) -> str:
    """CSS that defines the regular and bold faces of a Fontsource package. The family's name is `package`."""
    return "\n".join(
        f'@font-face {{ font-family: "{package}"; font-weight: {weight}; src: url({_encode_data_url(path)}) }}'
        for weight in (400, 700)
        for path in fetch_package(package).glob(f"files/*-latin-{weight}-normal.woff2")
    )


@cache
def read_icon_set(package: str, pattern: str, excluded_suffix: str = "") -> IconSet:
    """The icons that match `pattern`: all with a meaning in `pix2act.wording`, and a sample of the others."""
    paths = {
        _ICON_STYLE_SUFFIX.sub("", path.stem).replace("-", " "): path
        for path in sorted(fetch_package(package).glob(pattern))
        if not (excluded_suffix and path.stem.endswith(excluded_suffix))
    }
    meanings = [
        {"icons": names, "names": list(meaning.names)}
        for meaning in list_icon_meanings()
        if (names := [name for name in meaning.icons if name in paths])
    ]
    names = [name for meaning in meanings for name in meaning["icons"]]
    names += random.Random(0).sample(sorted(paths), min(len(paths), _OTHER_ICON_COUNT))
    return {"icons": {name: paths[name].read_text(encoding="utf-8") for name in names}, "meanings": meanings}


@cache
def read_words(package: str) -> list[str]:
    """WordNet's single words that occur in its tagged corpus, which leaves out the rarest ones."""
    words = set()
    for part_of_speech in ("noun", "verb", "adj"):
        for line in (fetch_package(package) / "dict" / f"index.{part_of_speech}").read_text("utf-8").splitlines():
            fields = line.split()
            # The count of tagged senses precedes one offset for each of the `fields[2]` senses.
            if re.match(r"[a-z]{3,11} ", line) and fields[-int(fields[2]) - 1] != "0":
                words.add(fields[0])
    return sorted(words)
