"""`pix2act export`."""

from pathlib import Path

lazy from pix2act.data.jsonl.exporter import export_jsonl
lazy from pix2act.data.jsonl.lines import ACTIONS_FILE


def export(source: Path, *, out: Path) -> None:
    """Write episodes as screenshots and a JSON Lines file of actions.

    Args:
        source: An episode directory.
        out: The output directory.
    """
    print(f"Exported all {export_jsonl(source, out)} episodes to {out / ACTIONS_FILE}")
