"""The sources of screens, and the page that each of their episodes loads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pix2act.collection.corpus.allocation import iterate_weighted
from pix2act.collection.html_files import compute_capture_seed, compute_file_seed, find_html_files
from pix2act.errors import Pix2ActError, format_suggestion
from pix2act.packages import Package, Split, fetch_package, list_packages

GENERATED = "generated"
_GENERATED_WEIGHT = 40  # the weights of the manifest's training packages sum to 60
_LARGE_PAGE_BYTES = 100_000  # a screen's cost grows with the size of its page
_TEXT_FIELD_PATTERN = re.compile(
    rb"""<(?:select|textarea|input(?![^>]*type=["']?(?:hidden|checkbox|radio|submit|button|range)))""", re.IGNORECASE
)
_PASSWORD_FIELD_PATTERN = re.compile(rb"""type=["']?password""", re.IGNORECASE)


@dataclass(frozen=True)
class Site:
    """The files of a source.

    Attributes:
        root: the resolved directory that is served.
        pages: HTML files; empty if pages are built from `fixtures`.
        fixtures: JSON files with components' HTML.
        assets: style sheets and scripts to add to each page, relative to `root`.
    """

    root: Path
    pages: Sequence[Path] = ()
    fixtures: Sequence[Path] = ()
    assets: Sequence[str] = ()


@dataclass(frozen=True)
class Source:
    """A package, a user's directory, or, with neither, the generated pages."""

    name: str
    weight: float
    package: Package | None = None
    directory: Path | None = None

    @property
    def task(self) -> str:
        return f"corpus:{self.name}"

    def load_site(self) -> Site | None:
        """Fetches the package if necessary. None for the generated pages."""
        if self.directory:
            return Site(self.directory, find_html_files(self.directory, "--html"))
        if not (package := self.package):
            return None
        root = (fetch_package(package.name) / package.root).resolve()
        pages = {path for pattern in package.pages for path in root.glob(pattern)}
        pages -= {path for pattern in package.excluded_pages for path in root.glob(pattern)}
        fixtures = sorted(root.glob(package.fixtures)) if package.fixtures else []
        if not pages and not fixtures:
            raise Pix2ActError(f"{root} has no pages; delete the package's directory to fetch it again")
        return Site(root, sorted(pages), fixtures, package.assets)


def select_sources(names: Sequence[str], split: Split | None, html_directory: Path | None) -> list[Source]:
    """The sources that the arguments name. With none, those of the training split."""
    if names and split:
        raise Pix2ActError("--packages and --split are mutually exclusive")
    packages = [package for package in list_packages() if package.pages or package.fixtures]
    sources = {package.name: Source(package.name, package.weight, package) for package in packages}
    sources[GENERATED] = Source(GENERATED, _GENERATED_WEIGHT)
    if split or not (names or html_directory):
        names = [name for name, source in sources.items() if _get_split(source) == (split or "training")]
    for name in names:
        if name not in sources:
            hint = format_suggestion(name, sources) or f"; the sources are {', '.join(sources)}"
            raise Pix2ActError(f"--packages: {name!r} is not a source of pages{hint}")
    selected_sources = [sources[name] for name in dict.fromkeys(names)]
    if html_directory:
        directory = html_directory.expanduser().resolve()
        weight = sum(source.weight for source in selected_sources) or 1  # half of the screens
        selected_sources.append(Source(f"html:{directory.name}", weight, directory=directory))
    return selected_sources


def plan_pages(site: Site | None, episode_count: int, seed: int) -> dict[int, Path | None]:
    """Maps each episode's seed to its HTML file, or to None if its page is built from the seed."""
    if not (site and site.pages):
        return {compute_capture_seed(f"{seed} {index}".encode()): None for index in range(episode_count)}
    weights = {path.relative_to(site.root).as_posix(): compute_page_weight(path.read_bytes()) for path in site.pages}
    return {
        compute_file_seed(site.root / name, site.root, (seed, occurrence)): site.root / name
        for name, occurrence in islice(iterate_weighted(weights, seed), episode_count)
    }


def compute_page_weight(html: bytes) -> float:
    """From 1 to 8 by the page's form, and less for a large page. Two fields may be just a site's search boxes."""
    field_count = min(max(len(_TEXT_FIELD_PATTERN.findall(html)) - 2, 0), 10)
    has_password = bool(_PASSWORD_FIELD_PATTERN.search(html))
    return (1 + field_count / 2 + 2 * has_password) / max(1, len(html) / _LARGE_PAGE_BYTES)


def _get_split(source: Source) -> Split:
    return source.package.split if source.package else "training"
