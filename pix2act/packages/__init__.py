"""Third-party pages, CSS frameworks, icons, fonts and word lists, pinned in manifest.yaml and fetched on demand."""

from pix2act.packages.cache import fetch_package, get_packages_directory
from pix2act.packages.manifest import Kind, Package, Split, get_package, list_packages

__all__ = ["Kind", "Package", "Split", "fetch_package", "get_package", "get_packages_directory", "list_packages"]
