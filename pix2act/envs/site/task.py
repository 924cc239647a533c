"""The options in a task's name, `site:SOURCE:JOB[:WIDTHxHEIGHT]`, and the pages that they select."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from pix2act.envs.task_name import TaskName, get_location
from pix2act.errors import Pix2ActError, format_suggestion
from pix2act.packages import Package, list_packages
from pix2act.packages.pages import find_package_pages
lazy from pix2act.browser.server import is_served

JOBS = ("text", "field", "icon", "form")
SPLITS = ("training", "development", "test")
DEFAULT_VIEWPORT = (1280, 720)
MIN_VIEWPORT, MAX_VIEWPORT = (320, 240), (1920, 1080)

_TASK_PATTERN = re.compile(rf"site:(.+):({'|'.join(JOBS)})(?::(\d{{1,5}})x(\d{{1,5}}))?")


@dataclass(frozen=True)
class Site:
    """`root` is the directory that is served. `package` is None for a user's directory."""

    root: Path
    pages: tuple[Path, ...]
    package: Package | None = None


@dataclass(frozen=True)
class SiteTask:
    """`source` is a split's name, a package's name, or a resolved directory."""

    source: str | Path
    job: str
    viewport: tuple[int, int] = DEFAULT_VIEWPORT

    @classmethod
    def parse(cls, task: str) -> Self:
        if not (match := _TASK_PATTERN.fullmatch(get_location(task))):
            raise Pix2ActError(
                f"task must be site:SOURCE:JOB[:WIDTHxHEIGHT], with JOB one of {', '.join(JOBS)}, got {task!r}"
            )
        source, job, width, height = match.groups()
        viewport = (int(width), int(height)) if width else DEFAULT_VIEWPORT
        if not all(low <= size <= high for low, size, high in zip(MIN_VIEWPORT, viewport, MAX_VIEWPORT, strict=True)):
            minimum, maximum = map(_format_size, (MIN_VIEWPORT, MAX_VIEWPORT))
            raise Pix2ActError(f"a site's size must be from {minimum} to {maximum}, got {_format_size(viewport)}")
        return cls(_parse_source(source), job, viewport)

    @property
    def name(self) -> TaskName:
        options = self.job if self.viewport == DEFAULT_VIEWPORT else f"{self.job}:{_format_size(self.viewport)}"
        stored_source = self.source.name if isinstance(self.source, Path) else self.source
        return TaskName(f"site:{stored_source}:{options}", f"site:{self.source}:{options}")


def list_site_packages(source: str | None = None) -> list[Package]:
    """The packages with self-contained pages that `source`, a split or a package, names; all if it is None."""
    packages = [package for package in list_packages() if package.pages and not package.assets]
    return [package for package in packages if source in (None, package.name, package.split)]


@cache
def load_sites(source: str | Path) -> list[Site]:
    """Fetches the packages that are not cached."""
    if isinstance(source, Path):
        return [Site(source, _find_html_files(source))]
    pages_by_package = {package: find_package_pages(package) for package in list_site_packages(source)}
    return [Site(root, tuple(pages), package) for package, (root, pages) in pages_by_package.items()]


def _find_html_files(directory: Path) -> tuple[Path, ...]:
    paths = (path for path in directory.rglob("*") if path.suffix.lower() in (".html", ".htm") and path.is_file())
    if not (pages := tuple(sorted(path for path in paths if is_served(path, directory)))):
        raise Pix2ActError(f"{directory} has no HTML files")
    return pages


def _parse_source(source: str) -> str | Path:
    names = [*SPLITS, *(package.name for package in list_site_packages())]
    if source in names:
        return source
    if not (directory := Path(source).expanduser().resolve()).is_dir():
        hint = format_suggestion(source, names)
        raise Pix2ActError(
            f"SOURCE must be {', '.join(SPLITS)}, a package of pages or a directory, got {source!r}{hint}"
        )
    return directory


def _format_size(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"
