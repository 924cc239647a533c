"""Interface synonyms and the meanings of icons."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from pix2act.wording.templates import read_data_lines, split_list

_WORD_PATTERN = re.compile(r"[^\W_]+")
# Icon sets add these to a name for variants of one symbol.
_STYLE_WORDS = frozenset(
    {"fill", "filled", "line", "outline", "solid", "regular", "o", "alt", "lg", "sm", "icon", "deg"}
)
_ENCLOSURE_WORDS = frozenset({"circle", "square", "rounded"})


class IconMeaning(NamedTuple):
    """What a symbol stands for.

    Attributes:
        key: its usual name.
        icons: its names in icon sets, in lower-case words.
        names: what people call it.
        purposes: imperative phrases for what a click on it does.
    """

    key: str
    icons: tuple[str, ...]
    names: tuple[str, ...]
    purposes: tuple[str, ...]


@lru_cache(maxsize=1 << 16)
def normalize_text(text: str) -> str:
    """The case-folded words of `text`, without punctuation. A text without words is only stripped."""
    return " ".join(_WORD_PATTERN.findall(text.casefold())) or text.strip()


@cache
def list_icon_meanings() -> tuple[IconMeaning, ...]:
    rows = ([split_list(column) for column in line.split("|")] for line in read_data_lines("icons.txt"))
    return tuple(IconMeaning(names[0], icons, names, purposes) for icons, names, purposes in rows)


@cache
def _index_icon_meanings() -> dict[str, list[IconMeaning]]:
    index: dict[str, list[IconMeaning]] = {}
    for meaning in list_icon_meanings():
        for icon in meaning.icons:
            index.setdefault(icon, []).append(meaning)
    return index


@lru_cache(maxsize=1 << 14)
def find_icon_meanings(icon: str) -> tuple[IconMeaning, ...]:
    """The meanings of the icon named `icon`, the primary one first; empty if it is not in the lexicon."""
    words = [word for word in re.findall("[a-z]+", icon.lower()) if word not in _STYLE_WORDS]
    index = _index_icon_meanings()
    return tuple(index.get(" ".join(words)) or index.get(" ".join(w for w in words if w not in _ENCLOSURE_WORDS), ()))


@cache
def _index_synonyms() -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
    """The synonyms and the purposes of each normalized caption."""
    index = {}
    for line in read_data_lines("synonyms.txt"):
        captions, _, purposes = map(split_list, line.partition(">"))
        for key in map(normalize_text, captions):
            index[key] = tuple(caption for caption in captions if normalize_text(caption) != key), purposes
    return index


def find_synonyms(text: str) -> tuple[str, ...]:
    """Other captions with the meaning of `text`, in lower case."""
    return _index_synonyms().get(normalize_text(text), ((), ()))[0]


def find_purposes(text: str) -> tuple[str, ...]:
    """Imperative phrases for what a click on the caption `text` does."""
    return _index_synonyms().get(normalize_text(text), ((), ()))[1]


@cache
def list_captions() -> tuple[str, ...]:
    """Common captions, normalized."""
    return tuple(_index_synonyms())
