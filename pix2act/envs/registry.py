"""The registries of task families and suites, and the way from a task's name to its family."""

import asyncio
import hashlib
import os
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from pix2act.envs.base import Demonstrator, Environment, SharedResources, TaskFamily
from pix2act.envs.concurrency import ServerSemaphore
from pix2act.envs.scoring import Scoring
from pix2act.envs.task_name import get_location
from pix2act.errors import Pix2ActError, format_suggestion
from pix2act.registry import Registry

_BUILT_IN_MODULES = [
    f"pix2act.envs.{name}.family" for name in ("miniwob", "synthetic", "generated", "webshop", "site", "task_file")
]
_CLOSE_TIMEOUT_SECONDS = 2

FAMILIES = Registry[TaskFamily[Any]]("task family", _BUILT_IN_MODULES)
SUITES = Registry[tuple[str, ...]]("suite", _BUILT_IN_MODULES)


def register_task_family(name: str, family: TaskFamily[Any]) -> None:
    """Makes `family` serve the tasks `NAME` and `NAME:OPTION`."""
    if not isinstance(family, TaskFamily):
        raise Pix2ActError(f"family must be an instance of a TaskFamily subclass, got {family!r}")
    FAMILIES.load_built_ins()  # so that a conflict is reported against the plug-in
    FAMILIES.register(name, family)


def register_suite(name: str, tasks: Sequence[str]) -> None:
    """Makes `name` stand for `tasks` wherever tasks are listed."""
    if isinstance(tasks, str) or not tasks:
        raise Pix2ActError(f"tasks must be a non-empty list of task names, got {tasks!r}")
    SUITES.load_built_ins()
    SUITES.register(name, tuple(tasks))


def resolve_tasks(tasks: str | Sequence[str]) -> list[str]:
    """The distinct tasks in a list, or a comma-separated string, of task names, suites and task files."""
    entries = _split_task_list(get_location(tasks)) if isinstance(tasks, str) else map(get_location, tasks)
    if not (names := [entry.strip() for entry in entries if entry.strip()]):
        raise Pix2ActError("no task was named")
    suites = SUITES.get_entries()
    resolved: dict[str, str] = {}
    for specification in (member for name in names for member in suites.get(name, [name])):
        task = get_family(specification).resolve_task(specification)
        location, earlier_location = get_location(task), get_location(resolved.setdefault(task, task))
        if location != earlier_location:
            remedy = "rename one directory" if ":" in task else "set a different `name` in one"
            raise Pix2ActError(f"{earlier_location} and {location} both have the task name {task!r}; {remedy}")
    return list(resolved.values())


def resolve_single_task(specification: str) -> str:
    task, *others = resolve_tasks([specification])
    if others:
        raise Pix2ActError(f"{specification!r} is a suite of {len(others) + 1} tasks, but one task is required")
    return task


def find_family(task: str) -> TaskFamily[Any] | None:
    families, location = FAMILIES.get_entries(), get_location(task)
    matches = (family for family in families.values() if family.matches_task(location))
    return families.get(location.partition(":")[0]) or next(matches, None)


def get_family(task: str) -> TaskFamily[Any]:
    if family := find_family(task):
        return family
    hint = format_suggestion(task, list_reserved_names()) or "; `pix2act tasks` lists them"
    raise Pix2ActError(f"unknown task {task!r}{hint}")


def list_reserved_names() -> list[str]:
    """The names of all families, their listed tasks, and suites."""
    families = FAMILIES.get_entries()
    return [*families, *(task for family in families.values() for task in family.list_tasks()), *SUITES.get_entries()]


def get_scoring(task: str) -> Scoring:
    """The default for a name that no family serves, such as that of imported episodes."""
    family = find_family(task)
    return family.get_scoring(task) if family else Scoring()


def create_demonstrator(task: str) -> Demonstrator[Any]:
    return get_family(task).create_demonstrator(task)


def compute_task_digest(task: str) -> str:
    """A hash of the task's name and definition."""
    return hashlib.sha256(b"".join([task.encode(), *get_family(task).read_definition(task)])).hexdigest()[:16]


@asynccontextmanager
async def open_environment(task: str) -> AsyncIterator[Environment]:
    """One environment for a resolved task, with resources of its own. It counts towards `concurrency`."""
    family = get_family(task)
    family.prepare_task(task)
    semaphore = ServerSemaphore(family.get_server_id(task), family.get_max_concurrency(task))
    async with semaphore.reserve_slot(task), SharedResources() as resources:
        env = await family.create_environment(task, resources)
        try:
            yield env
        finally:
            await close_environment(env)


async def close_environment(env: Environment) -> None:
    """Has a timeout, so that an unresponsive environment cannot delay Ctrl-C."""
    with suppress(TimeoutError):
        await asyncio.wait_for(env.close(), _CLOSE_TIMEOUT_SECONDS)


def _split_task_list(text: str) -> Iterator[str]:
    """Splits at commas, except for those within the path of an existing file or directory."""
    parts = text.split(",")
    while parts:
        count = next((count for count in range(len(parts), 1, -1) if _is_path(",".join(parts[:count]))), 1)
        yield ",".join(parts[:count])
        del parts[:count]


def _is_path(entry: str) -> bool:
    return os.path.exists(os.path.expanduser(re.sub(r"^\w+:", "", entry.strip())))  # noqa: PTH110, PTH111 (never raise)
