"""Static generated screens for the corpus: forms, web applications and desktop programs."""

from collections.abc import Sequence

from pix2act.browser.chromium import Browser
from pix2act.browser.scripts import load_script
from pix2act.envs.generated.page import GeneratedPageEnvironment

_SCRIPT_NAMES = ("screen_parts.js", "screen_forms.js", "screen_web.js", "screen_desktop.js", "screen.js")


class ScreenEnvironment(GeneratedPageEnvironment):
    """Shows one screen for each seed. It has no instruction, and its episodes never end.

    Attributes:
        scene: the kind of screen that is shown, a key of `SCENES` in js/screen.js.
    """

    def __init__(
        self, browser: Browser, viewport: tuple[int, int], scripts: Sequence[str] = (), uses_packages: bool = True
    ) -> None:
        screen_scripts = [load_script(name, __package__) for name in _SCRIPT_NAMES]
        super().__init__(browser, viewport, [*screen_scripts, *scripts], uses_packages)
        self.scene = ""

    async def start_episode(self, task: str, seed: int) -> None:
        await self.begin_page(seed)
        self.scene = await self.tab.call_function("pix2act.screen.build")
