"""Registers task files."""

import logging
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pix2act.envs.base import Demonstrator
from pix2act.envs.page_family import PageTaskFamily
from pix2act.envs.registry import list_reserved_names, register_task_family
from pix2act.envs.task_name import TASK_FILE_SUFFIXES, TaskName, get_location
from pix2act.errors import Pix2ActError
lazy from pix2act.browser.chromium import Browser
lazy from pix2act.envs.page import PageEnvironment
lazy from pix2act.envs.task_file.demonstrator import create_expert_demonstrator
lazy from pix2act.envs.task_file.digest import read_task_definition
lazy from pix2act.envs.task_file.environment import TaskFileEnvironment
lazy from pix2act.envs.task_file.schema import TaskFile, read_task_file

log = logging.getLogger(__name__)


class TaskFileFamily(PageTaskFamily):
    """Your own page: the path of a .yaml task file."""

    has_trusted_demonstrator = False
    uses_done = True

    def create_page_environment(self, task: str, browser: Browser) -> PageEnvironment:
        return TaskFileEnvironment(browser, _read_task(task))

    def create_demonstrator(self, task: str) -> Demonstrator[PageEnvironment]:
        return create_expert_demonstrator(task)

    def matches_task(self, specification: str) -> bool:
        return specification.lower().endswith(TASK_FILE_SUFFIXES)

    def resolve_task(self, specification: str) -> str:
        """The file's `name`, or else its file name, located by its absolute path."""
        path = Path(specification).expanduser()
        path = path.parent.resolve() / path.name
        if (name := read_task_file(path).name) in list_reserved_names():
            raise Pix2ActError(f"{path}: name: {name!r} is the name of a built-in task or suite")
        return TaskName(name or path.name, str(path))

    def prepare_task(self, task: str) -> None:
        task_file = _read_task(task)
        if task_file.has_setup_request and not (task_file.concurrency or task_file.reset_command):
            _warn_about_default_concurrency(task_file.source)

    def get_max_steps(self, task: str) -> int:
        return _read_task(task).max_steps

    def get_max_concurrency(self, task: str) -> int | None:
        return _read_task(task).max_concurrency

    def get_server_id(self, task: str) -> str:
        return _read_task(task).server_id

    def read_definition(self, task: str) -> Iterable[bytes]:
        return read_task_definition(Path(get_location(task)))


def _read_task(task: str) -> TaskFile:
    return read_task_file(Path(get_location(task)))


@cache
def _warn_about_default_concurrency(source: str) -> None:
    log.warning(
        "%s: setup_js sends a request that may reset the server, so episodes run one at a time; "
        "set `concurrency: 1` to confirm that, or a larger number if each episode has its own state on the server",
        source,
    )


register_task_family("task_file", TaskFileFamily())
