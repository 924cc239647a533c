"""The base class of task families that run in the browser."""

from abc import abstractmethod

from pix2act.envs.base import SharedResources, TaskFamily
lazy from pix2act.browser.chromium import Browser  # resolving a task's name does not need Playwright
lazy from pix2act.envs.page import PageEnvironment


class PageTaskFamily(TaskFamily["PageEnvironment"]):
    """Gives each environment a tab in the run's one browser."""

    @abstractmethod
    def create_page_environment(self, task: str, browser: Browser) -> PageEnvironment: ...

    async def create_environment(self, task: str, resources: SharedResources) -> PageEnvironment:
        return self.create_page_environment(task, await resources.acquire_resource(Browser))
