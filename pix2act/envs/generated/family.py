"""Registers the task family `app`."""

from pix2act.envs.base import Demonstrator
from pix2act.envs.generated.app_task import parse_app_task
from pix2act.envs.page_family import PageTaskFamily
from pix2act.envs.registry import register_task_family
lazy from pix2act.browser.chromium import Browser
lazy from pix2act.envs.generated.demonstrator import get_expert_label
lazy from pix2act.envs.generated.environment import AppEnvironment
lazy from pix2act.envs.page import PageEnvironment

_MAX_STEPS = 40


class AppFamily(PageTaskFamily):
    """Whole jobs in generated applications: app[:JOB][:WIDTHxHEIGHT][:plain]."""

    uses_done = True

    def create_page_environment(self, task: str, browser: Browser) -> PageEnvironment:
        return AppEnvironment(browser, uses_packages=parse_app_task(task).uses_packages)

    def create_demonstrator(self, task: str) -> Demonstrator[PageEnvironment]:
        return get_expert_label

    def resolve_task(self, specification: str) -> str:
        return str(parse_app_task(specification))

    def get_max_steps(self, task: str) -> int:
        return _MAX_STEPS

    def get_environment_key(self, task: str) -> str:
        return "app" if parse_app_task(task).uses_packages else "app:plain"


register_task_family("app", AppFamily())
