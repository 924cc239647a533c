"""Generated pages that look like small web applications, each with a short goal."""

import re
from pathlib import Path

from pix2act.browser.chromium import Browser
from pix2act.browser.scripts import load_script
from pix2act.browser.server import serve_directory
from pix2act.envs.page import PageEnvironment
from pix2act.errors import Pix2ActError

VIEWPORT = (320, 240)
MIN_VIEWPORT, MAX_VIEWPORT = (160, 160), (800, 600)

_PAGE_DIRECTORY = Path(__file__).parent / "pages"
_SCRIPTS = (
    "practice_text.js",
    "practice_looks.js",
    "practice_parts.js",
    "practice_scenes.js",
    "practice_feedback.js",
    "practice.js",
)


class PracticeEnvironment(PageEnvironment):
    """Builds each seed's page in one document that is never reloaded."""

    never_navigates = True

    def __init__(self, browser: Browser, viewport: tuple[int, int] = VIEWPORT) -> None:
        super().__init__(browser, viewport, [load_script(name, __package__) for name in _SCRIPTS])

    async def start_episode(self, task: str, seed: int) -> None:
        url = f"{serve_directory(_PAGE_DIRECTORY)}/practice.html"
        if self.tab.page.url != url:
            await self.tab.open_url(url)
        self.instruction = await self.tab.call_function(
            "pix2act.begin", str(seed)
        )  # as text, since seeds exceed 32 bits


def parse_task_viewport(task: str) -> tuple[int, int]:
    """Returns the viewport of the task `practice` or `practice:WIDTHxHEIGHT`."""
    if task == "practice":
        return VIEWPORT
    match = re.fullmatch(r"practice:(\d{3})x(\d{3})", task)
    width, height = map(int, match.groups()) if match else (0, 0)
    if not (MIN_VIEWPORT[0] <= width <= MAX_VIEWPORT[0] and MIN_VIEWPORT[1] <= height <= MAX_VIEWPORT[1]):
        minimum, maximum = ("x".join(map(str, limit)) for limit in (MIN_VIEWPORT, MAX_VIEWPORT))
        raise Pix2ActError(f"task must be practice:WIDTHxHEIGHT with a size from {minimum} to {maximum}, got {task!r}")
    return width, height
