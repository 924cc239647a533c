"""The entries of manifest.yaml."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import yaml

from pix2act.errors import Pix2ActError, format_suggestion

type Kind = Literal["pages", "framework", "icons", "fonts", "words"]
type Split = Literal["training", "development", "test"]

NPM_REGISTRY = "https://registry.npmjs.org"
# Debian's mirrors drop a version when a later one is released; its snapshot service keeps every version.
DEBIAN_MIRRORS = ("https://deb.debian.org/debian", "https://snapshot.debian.org/archive/debian/20270110T000000Z")


@dataclass(frozen=True)
class Package:
    """A pinned archive.

    Attributes:
        integrity: the archive's hash in Subresource Integrity format, `ALGORITHM-BASE64`.
        split: only `training` packages may be trained on, and `test` packages may not be tuned on either.
        pool_directory: a Debian package's directory on a mirror.
        root: the directory that is served as the site's root, relative to the unpacked package.
        pages, excluded_pages: glob patterns, relative to `root`.
        fixtures: a glob pattern of JSON files with components' HTML, from which pages are built.
        assets: style sheets and scripts that the pages need and do not load themselves, relative to `root`.
        weight: the relative number of screens that the corpus takes from this package.
    """

    name: str
    version: str
    integrity: str
    license: str
    source: Literal["npm", "debian"]
    kind: Kind
    split: Split
    pool_directory: str = ""
    root: str = "."
    pages: tuple[str, ...] = ()
    excluded_pages: tuple[str, ...] = ()
    fixtures: str = ""
    assets: tuple[str, ...] = ()
    weight: float = 1

    @property
    def urls(self) -> list[str]:
        """The archive's addresses, in the order in which they are tried."""
        if self.source == "npm":
            return [f"{NPM_REGISTRY}/{self.name}/-/{self.name.rpartition('/')[2]}-{self.version}.tgz"]
        return [f"{mirror}/{self.pool_directory}/{self.name}_{self.version}_all.deb" for mirror in DEBIAN_MIRRORS]


@cache
def load_manifest() -> dict[str, Package]:
    entries = yaml.safe_load((files(__package__) / "manifest.yaml").read_text(encoding="utf-8"))
    for fields in entries.values():
        fields.update({key: tuple(value) for key, value in fields.items() if isinstance(value, list)})
    return {name: Package(name, **fields) for name, fields in entries.items()}


def get_package(name: str) -> Package:
    packages = load_manifest()
    if name not in packages:
        raise Pix2ActError(f"unknown package {name!r}{format_suggestion(name, packages)}")
    return packages[name]


def list_packages(kind: Kind | None = None, split: Split | None = None) -> list[Package]:
    """The packages of `kind` and `split`, in the manifest's order. None matches every value."""
    packages = load_manifest().values()
    return [package for package in packages if kind in (None, package.kind) and split in (None, package.split)]
