"""Registers the generated tasks."""

from pix2act.browser.scripts import load_script
from pix2act.envs.base import Demonstrator
from pix2act.envs.page_family import PageTaskFamily
from pix2act.envs.registry import register_task_family
from pix2act.errors import Pix2ActError
lazy from pix2act.browser.chromium import Browser
lazy from pix2act.envs.page import PageEnvironment, create_script_demonstrator
lazy from pix2act.envs.synthetic.demonstrator import create_practice_demonstrator
lazy from pix2act.envs.synthetic.letters import LettersEnvironment
lazy from pix2act.envs.synthetic.practice import VIEWPORT, PracticeEnvironment, parse_task_viewport


class PracticeFamily(PageTaskFamily):
    """Generated web applications: practice (320x240) or practice:WIDTHxHEIGHT."""

    uses_done = True

    def create_page_environment(self, task: str, browser: Browser) -> PageEnvironment:
        return PracticeEnvironment(browser, parse_task_viewport(task))

    def create_demonstrator(self, task: str) -> Demonstrator[PageEnvironment]:
        return create_practice_demonstrator()

    def resolve_task(self, specification: str) -> str:
        width, height = parse_task_viewport(specification)
        return "practice" if (width, height) == VIEWPORT else f"practice:{width}x{height}"


class LettersFamily(PageTaskFamily):
    """Generated exercises in reading random strings."""

    uses_done = False  # the pages imitate MiniWoB++, and a click leaves no visible result

    def create_page_environment(self, task: str, browser: Browser) -> PageEnvironment:
        return LettersEnvironment(browser)

    def create_demonstrator(self, task: str) -> Demonstrator[PageEnvironment]:
        return create_script_demonstrator(load_script("letters_demonstrator.js", __package__), "letters")

    def resolve_task(self, specification: str) -> str:
        if specification != "letters":
            raise Pix2ActError(f"the task letters takes no options, got {specification!r}")
        return specification


register_task_family("practice", PracticeFamily())
register_task_family("letters", LettersFamily())
