"""The HTML files of a package."""

from pathlib import Path

from pix2act.packages.cache import fetch_package
from pix2act.packages.manifest import Package


def find_package_pages(package: Package) -> tuple[Path, list[Path]]:
    """The resolved directory to serve, and the sorted pages in it. Fetches the package if necessary."""
    root = (fetch_package(package.name) / package.root).resolve()
    pages = {path for pattern in package.pages for path in root.glob(pattern)}
    pages -= {path for pattern in package.excluded_pages for path in root.glob(pattern)}
    return root, sorted(pages)
