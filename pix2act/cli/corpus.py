"""`pix2act corpus`."""

from pathlib import Path
from typing import Literal

from pix2act.cli.option_types import Count
lazy from pix2act.collection.corpus.collector import collect_corpus
lazy from pix2act.collection.corpus.sources import select_sources


def build_corpus(
    *,
    out: Path,
    screens: Count = 6000,
    packages: str | None = None,
    split: Literal["training", "development", "test"] | None = None,
    html: Path | None = None,
    seed: int = 0,
    pages: Count = 2,
) -> None:
    """Fill a directory with labeled screens of real and generated pages.

    Args:
        out: The episode directory.
        screens: The approximate number of screens, including those already stored.
        packages: Comma-separated names of packages, or `generated`.
        split: Use every package of this split. Without --packages or --html, the default is training.
        html: A directory of your own HTML files; with --packages or --split, it gets half of the screens.
        seed: Directories with different seeds hold different screens.
        pages: The number of concurrent tabs.
    """
    names = [name.strip() for name in packages.split(",")] if packages is not None else []
    summary = collect_corpus(select_sources(names, split, html), screens, out, seed, pages)
    print(f"Added {summary.frame_count} screens ({summary.episode_count} pages, {len(summary.errors)} errors) to {out}")
