"""`pix2act tasks`."""

import shutil
import textwrap
from collections.abc import Sequence

lazy from pix2act.envs.catalog import describe_families
lazy from pix2act.envs.registry import SUITES

_MAX_WIDTH = 120


def print_tasks() -> None:
    """List the task families, tasks and suites, including those of plug-ins."""
    print("Task families")
    for family in describe_families():
        print()
        _print_wrapped(f"{family.name}: {family.summary}" if family.summary else family.name, indent=2)
        for label, expected in (("With a demonstrator", True), ("Without a demonstrator", False)):
            if tasks := [task for task, available in family.has_demonstrator.items() if available == expected]:
                _print_task_list(label, tasks, indent=4)
    print("\nSuites\n")
    for name, suite_tasks in SUITES.get_entries().items():
        _print_task_list(name, suite_tasks, indent=2)


def _print_task_list(label: str, tasks: Sequence[str], indent: int) -> None:
    _print_wrapped(f"{label} ({len(tasks)}): {', '.join(tasks)}", indent)


def _print_wrapped(text: str, indent: int) -> None:
    """Never breaks a name, so that the output can be searched."""
    wrapper = textwrap.TextWrapper(
        min(shutil.get_terminal_size().columns, _MAX_WIDTH),
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + 4),
        break_long_words=False,
        break_on_hyphens=False,
    )
    print(wrapper.fill(text))
