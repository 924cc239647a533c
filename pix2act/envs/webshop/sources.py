"""WebShop's data files, read one record at a time."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ijson

from pix2act.errors import Pix2ActError, add_error_context

_PRODUCT_FILES = ("items_shuffle.json", "items_shuffle_1000.json")
_ATTRIBUTE_FILES = ("items_ins_v2.json", "items_ins_v2_1000.json")
_HUMAN_FILE = "items_human_ins.json"


@dataclass(frozen=True)
class Records:
    """One file's entries, keyed by ASIN or by list index."""

    origin: str
    entries: Iterable[tuple[Any, Any]]

    def report_malformed_entry(self, key: object) -> AbstractContextManager[None]:
        """Adds the file and `key` to the errors that parsing a malformed entry raises."""
        error_types = KeyError, TypeError, ValueError, AttributeError
        return add_error_context(f"{self.origin}: entry {key!r} is malformed", error_types)


@dataclass(frozen=True)
class CatalogueSource:
    """A catalogue's input, in the formats of the three official files."""

    products: Records
    attributes: Records
    human_requests: Records = Records("", ())


def find_data_files(directory: Path) -> list[Path]:
    """The product file, the attribute file (the full versions are preferred), and any human instruction file."""
    if not directory.is_dir():
        raise Pix2ActError(f"{directory} is neither a directory of WebShop's data files nor an http(s) address")
    human_path = directory / _HUMAN_FILE
    return [
        _find_first_file(directory, _PRODUCT_FILES),
        _find_first_file(directory, _ATTRIBUTE_FILES),
        *[human_path] * human_path.is_file(),
    ]


def read_source(paths: list[Path]) -> CatalogueSource:
    """`paths` is the result of `find_data_files`. The files are read lazily."""
    products, *by_asin = paths
    return CatalogueSource(
        Records(str(products), _stream_entries(products, is_list=True)),
        *(Records(str(path), _stream_entries(path, is_list=False)) for path in by_asin),
    )


def _find_first_file(directory: Path, names: tuple[str, ...]) -> Path:
    for name in names:
        if (directory / name).is_file():
            return directory / name
    raise Pix2ActError(f"{directory} has no {' or '.join(names)}")


def _stream_entries(path: Path, is_list: bool) -> Iterator[tuple[Any, Any]]:
    entry = None
    try:
        with path.open("rb") as file:
            for entry in enumerate(ijson.items(file, "item")) if is_list else ijson.kvitems(file, ""):
                yield entry
    except (ijson.JSONError, UnicodeDecodeError) as error:
        raise Pix2ActError(f"{path} is not valid JSON: {str(error).splitlines()[0][:100]}") from error
    except OSError as error:
        raise Pix2ActError(f"cannot read {path}: {error.strerror}") from error
    if entry is None:
        raise Pix2ActError(
            f"{path} does not hold {'a list of products' if is_list else 'an object with ASINs as keys'}"
        )
