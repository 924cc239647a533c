"""`pix2act view`."""

from pathlib import Path

from pix2act.errors import Pix2ActError
lazy from pix2act.evaluation.view import write_view


def view(path: Path, *, agent: Path | None = None, out: Path | None = None) -> None:
    """Write a self-contained HTML report of stored episodes.

    Args:
        path: An episode directory, one shard, or an evaluation's directory.
        agent: Also show this agent's candidates and values.
        out: The HTML file to write.
    """
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise Pix2ActError(f"--out must be an .html file, got {out}")
    print(f"Report: {write_view(path, agent, out)}")
