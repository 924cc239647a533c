"""Registers MiniWoB++'s tasks and suites."""

from collections.abc import Collection, Iterable

from pix2act.envs.base import Demonstrator
from pix2act.envs.miniwob import tasks
from pix2act.envs.miniwob.demonstrator import load_demonstrator_scripts
from pix2act.envs.miniwob.scoring import BinaryScoring, MiniWoBScoring
from pix2act.envs.page_family import PageTaskFamily
from pix2act.envs.registry import register_suite, register_task_family
from pix2act.envs.scoring import Scoring
from pix2act.errors import Pix2ActError
lazy from pix2act.browser.chromium import Browser
lazy from pix2act.envs.miniwob.environment import MiniWoBEnvironment
lazy from pix2act.envs.page import PageEnvironment, create_script_demonstrator


class MiniWoBFamily(PageTaskFamily):
    """MiniWoB++'s pages, at 160x210."""

    def create_page_environment(self, task: str, browser: Browser) -> PageEnvironment:
        return MiniWoBEnvironment(browser)

    def create_demonstrator(self, task: str) -> Demonstrator[PageEnvironment]:
        page_name = tasks.get_page_name(task)
        if source := load_demonstrator_scripts().get(page_name):
            return create_script_demonstrator(source, page_name)
        return super().create_demonstrator(task)

    def list_tasks(self) -> Collection[str]:
        return tasks.list_task_names()

    def resolve_task(self, specification: str) -> str:
        if specification not in self.list_tasks():
            raise Pix2ActError(f"a MiniWoB++ task has no prefix, as in click-button, got {specification!r}")
        return specification

    def get_scoring(self, task: str) -> Scoring:
        return BinaryScoring() if task in tasks.BINARY_REWARD_TASKS else MiniWoBScoring()

    def get_environment_key(self, task: str) -> str:
        return "miniwob"

    def read_definition(self, task: str) -> Iterable[bytes]:
        return [b"binary reward"] if task in tasks.BINARY_REWARD_TASKS else []


register_task_family("miniwob", MiniWoBFamily())
register_suite("paper", tasks.PAPER_TASKS)
register_suite("starter", tasks.STARTER_TASKS)
register_suite("unseen", tasks.UNSEEN_TASKS)
register_suite("miniwob", tasks.list_distinct_tasks())
