"""Registers the task family `site`."""

from collections.abc import Iterable
from pathlib import Path

from pix2act.envs.base import Demonstrator
from pix2act.envs.page_family import PageTaskFamily
from pix2act.envs.registry import register_task_family
lazy from pix2act.browser.chromium import Browser
lazy from pix2act.envs.page import PageEnvironment
lazy from pix2act.envs.site.environment import SiteEnvironment, get_expert_label
lazy from pix2act.envs.site.task import SiteTask, load_sites

_MAX_FORM_STEPS, _MAX_CLICK_STEPS = 20, 5


class SiteFamily(PageTaskFamily):
    """Real pages: site:SOURCE:JOB[:WIDTHxHEIGHT], for a split, package or directory, and text, field, icon or form."""

    uses_done = True

    def create_page_environment(self, task: str, browser: Browser) -> PageEnvironment:
        return SiteEnvironment(browser, SiteTask.parse(task))

    def create_demonstrator(self, task: str) -> Demonstrator[PageEnvironment]:
        return get_expert_label

    def resolve_task(self, specification: str) -> str:
        return SiteTask.parse(specification).name

    def prepare_task(self, task: str) -> None:
        load_sites(SiteTask.parse(task).source)

    def get_max_steps(self, task: str) -> int:
        return _MAX_FORM_STEPS if "form" in task.split(":")[2:] else _MAX_CLICK_STEPS

    def read_definition(self, task: str) -> Iterable[bytes]:
        source = SiteTask.parse(task).source
        return (page.read_bytes() for page in load_sites(source)[0].pages) if isinstance(source, Path) else ()


register_task_family("site", SiteFamily())
