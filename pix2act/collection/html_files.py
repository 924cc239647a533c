"""Finds a directory's HTML files, and derives the seeds under which their frames are stored."""

import hashlib
from pathlib import Path

from pix2act.browser.server import is_served
from pix2act.episodes import Seeds
from pix2act.errors import Pix2ActError

# The upper half of the demonstration seeds, so that a store can hold captured frames and demonstrations too.
_SEED_COUNT = (Seeds.SEARCH - Seeds.DEMONSTRATION) // 2
FIRST_CAPTURE_SEED = Seeds.DEMONSTRATION + _SEED_COUNT


def find_html_files(directory: Path, option_name: str) -> list[Path]:
    """The files under the resolved path `directory`. Error messages start with `option_name`."""
    if not directory.is_dir():
        raise Pix2ActError(f"{option_name}: {directory} is not a directory")
    html_paths = (path for path in directory.rglob("*") if path.suffix.lower() in (".html", ".htm"))
    if not (files := sorted(path for path in html_paths if path.is_file() and is_served(path, directory))):
        raise Pix2ActError(f"{option_name}: {directory} holds no .html or .htm file")
    return files


def compute_file_seed(path: Path, directory: Path, variant: tuple[int, ...]) -> int:
    """Hashes the file's relative path and content, so that only new and edited files are captured again."""
    return compute_capture_seed(ascii((path.relative_to(directory).as_posix(), variant)).encode() + path.read_bytes())


def compute_capture_seed(identity: bytes) -> int:
    return FIRST_CAPTURE_SEED + int(hashlib.sha256(identity).hexdigest(), 16) % _SEED_COUNT
