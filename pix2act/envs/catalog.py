"""Describes the registered task families, without starting an environment."""

import inspect
from dataclasses import dataclass
from typing import Any

from pix2act.envs.base import TaskFamily
from pix2act.envs.registry import FAMILIES
from pix2act.errors import Pix2ActError


@dataclass(frozen=True)
class FamilyDescription:
    """`has_demonstrator` has one entry for each task that can be named without an option or a file."""

    name: str
    summary: str
    has_demonstrator: dict[str, bool]


def describe_families() -> list[FamilyDescription]:
    """Every family, including those of installed plug-ins, sorted by name."""
    return [
        FamilyDescription(
            name,
            inspect.cleandoc(type(family).__doc__ or "").partition("\n")[0],
            {task: _has_demonstrator(family, task) for task in _list_tasks(name, family)},
        )
        for name, family in sorted(FAMILIES.get_entries().items())
    ]


def _list_tasks(name: str, family: TaskFamily[Any]) -> list[str]:
    try:
        return sorted(family.list_tasks()) or [family.resolve_task(name)]
    except Pix2ActError:  # the family's name alone is not a task
        return []


def _has_demonstrator(family: TaskFamily[Any], task: str) -> bool:
    try:
        family.create_demonstrator(task)
    except Pix2ActError:
        return False
    return True
