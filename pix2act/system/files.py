"""File writes that a crash, a full disk or a concurrent run cannot corrupt."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pix2act.errors import Pix2ActError, add_error_context


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which replaces `path` once it is complete and synced to disk."""
    temporary_path = path.with_name(f".{path.name}.partial")
    with add_error_context(f"cannot write {path}", OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary_path
            with temporary_path.open("rb+") as file:
                os.fsync(file.fileno())
            temporary_path.replace(path)
        finally:
            temporary_path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def append_line(path: Path, line: str) -> None:
    """Appends and flushes `line`. The newline precedes it, so a truncated line cannot corrupt the next."""
    with add_error_context(f"cannot write {path}", OSError), path.open("a", encoding="utf-8") as file:
        file.write(f"\n{line}")


def move_to_archive(paths: Sequence[Path], directory: Path) -> Path:
    """Moves `paths` into a new directory under `directory/earlier`, named by the first mtime, and returns it."""
    (directory / "earlier").mkdir(exist_ok=True)
    timestamp = time.strftime("%Y%m%d-%H%M%S-", time.localtime(paths[0].stat().st_mtime))
    archive = Path(tempfile.mkdtemp(prefix=timestamp, dir=directory / "earlier"))
    archive.chmod(directory.stat().st_mode)
    for path in paths:
        path.rename(archive / path.name)
    return archive


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Creates `directory` and locks it against other runs. The lock is released even if the process is killed."""
    lock = FileLock(directory / ".lock", blocking=False)
    with add_error_context(f"cannot write {directory}", OSError):
        directory.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            message = f"another run is writing to {directory}; wait for it, or choose another directory"
            raise Pix2ActError(message) from None
    try:
        for stale_path in directory.glob(".*.partial"):  # left by a run that was killed during a write
            stale_path.unlink(missing_ok=True)
        yield
    finally:
        lock.release()
