"""`pix2act import`."""

from pathlib import Path

from pix2act.errors import Pix2ActError
lazy from pix2act.collection.webshop_trajectories import import_trajectories
lazy from pix2act.data.jsonl.importer import ALREADY_IMPORTED, KEPT, import_jsonl


def import_episodes(source: Path, *, out: Path, webshop: str | None = None) -> None:
    """Convert screenshots and a JSON Lines file of actions into episodes.

    Args:
        source: The directory of screenshots, or its JSON Lines file.
        out: The episode directory.
        webshop: A WebShop task. The source is then WebShop's trajectory file, which is replayed on that task.
    """
    counts = import_trajectories(source, webshop, out) if webshop else import_jsonl(source, out)
    print(f"Kept {counts[KEPT]} of {counts.total()} episodes in {out}")
    for reason, count in counts.most_common():
        if reason != KEPT and count:
            print(f"{count:7} not kept: {reason}")
    if not counts[KEPT] and not counts[ALREADY_IMPORTED]:
        raise Pix2ActError(f"no episode of {source} could be imported")
