"""Finds the files that define a task, so that an edit can be detected."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from pix2act.envs.task_file.schema import read_task_file

_FILE_NAME = re.compile(r"""(?=["'`(=]([^"'`()<>=?#\n\0]{1,200}\.\w{1,5}))""")  # after src=, a quote or url(
_TEXT_SUFFIXES = {".html", ".htm", ".js", ".mjs", ".css"}


def read_task_definition(task_file: Path) -> Iterator[bytes]:
    """Yields the task file, its local page and the files that the page references; nothing for a remote page."""
    yield task_file.read_bytes()
    page = read_task_file(task_file).page
    if page.directory and page.file_path:
        for path in sorted(_find_referenced_files(page.file_path, page.directory)):
            yield path.read_bytes()


def _find_referenced_files(page: Path, root: Path) -> set[Path]:
    referenced_paths: set[Path] = set()
    pending_paths = [page]
    while pending_paths:
        path = Path(os.path.realpath(pending_paths.pop()))
        is_file = os.path.isfile(path)  # noqa: PTH113 (`Path.is_file` raises for too long a name)
        if is_file and path.is_relative_to(root) and path not in referenced_paths:
            referenced_paths.add(path)
            if path.suffix.lower() in _TEXT_SUFFIXES:
                names = set(_FILE_NAME.findall(unquote(path.read_text("utf-8", "replace"))))
                # URLs are relative to the page in a script, to the file in a style sheet, and to the root in "/x".
                pending_paths += [
                    base / name.lstrip("/") for name in names for base in {path.parent, page.parent, root}
                ]
    return referenced_paths
