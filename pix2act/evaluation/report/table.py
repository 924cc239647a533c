"""Scores as a table in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pix2act.evaluation.outcomes import STOP_RATE_KEYS, ScoreSummary

_STOP_RATE_TITLES = {"stop_rate": "Stop rate", "early_stop_rate": "Early stops"}


def print_scores(summary: ScoreSummary, title: str) -> None:
    """Prints one row for each task, and the totals. The stop rates have columns only if a task uses `done`."""
    stop_rate_keys = [key for key in STOP_RATE_KEYS if key in summary]
    table = Table(title=Text(title), box=box.SIMPLE, show_footer=True)
    table.add_column("Task", "Mean", overflow="fold")
    table.add_column("Score", f"{summary['score']:.1f}", justify="right")
    table.add_column("Success rate", f"{summary['success_rate']:.1f}", justify="right")
    for key in stop_rate_keys:
        table.add_column(_STOP_RATE_TITLES[key], f"{summary[key]:.1f}", justify="right")
    for name in ("episodes", "errors"):
        table.add_column(name.title(), str(sum(row[name] for row in summary["tasks"].values())), justify="right")
    for task, row in summary["tasks"].items():
        stop_rates = [f"{row[key]:.1f}" if key in row else "-" for key in stop_rate_keys]
        scores = [f"{row['score']:.1f}", f"{row['success_rate']:.1f}", *stop_rates]
        table.add_row(Text(task), *scores, str(row["episodes"]), str(row["errors"]))
    Console().print(table)
