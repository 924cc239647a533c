"""Generated exercises in reading random strings, character by character."""

from pix2act.browser.chromium import Browser
from pix2act.browser.scripts import load_script
from pix2act.envs.page import PageEnvironment

VIEWPORT = (160, 210)  # the size of a MiniWoB++ page, so that the skill transfers to those tasks


class LettersEnvironment(PageEnvironment):
    """Builds each seed's page in one blank document."""

    never_navigates = True

    def __init__(self, browser: Browser) -> None:
        super().__init__(
            browser, VIEWPORT, [load_script(name, __package__) for name in ("practice_text.js", "letters.js")]
        )

    async def start_episode(self, task: str, seed: int) -> None:
        await self.tab.call_function("pix2act.begin", str(seed))
