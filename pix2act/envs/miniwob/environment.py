"""MiniWoB++: the `miniwob` package's own pages."""

import random

from pix2act.browser.chromium import Browser
from pix2act.browser.scripts import load_script
from pix2act.browser.server import serve_directory
from pix2act.browser.tab import Tab
from pix2act.envs.miniwob.tasks import BINARY_REWARD_TASKS, VIEWPORT, get_html_directory, get_page_name
from pix2act.envs.page import PageEnvironment
from pix2act.episodes import Observation

# Reseeding in place is ten times faster than a reload. The tests show the two to be equal except on these pages,
# whose timers or animations continue into the next episode.
RELOADED_TASKS = frozenset({"chase-circle", "drag-cube", "hover-shape", "moving-items", "simon-says"})
_EPISODES_PER_LOAD = 200  # some pages add listeners with every episode

# Rendering differences that another machine's browser might have. They are small, to preserve the pages' layouts.
_STYLE_RANDOMIZATION_PROBABILITY = 0.25
_ALTERNATIVE_STYLES = (
    "textarea, input[type=date], input[type=time] { font-family: 'Liberation Mono' }",
    "* { text-rendering: geometricPrecision }",
    "body, button, input { letter-spacing: 0.2px }",
    "body, button, input { letter-spacing: -0.2px }",
    "body, button, input { font-family: 'WenQuanYi Micro Hei' }",
    "* { scrollbar-width: none }",
)
# Where a document is kept between episodes, as in Farama's environment, a click draws no ring around a slider's handle.
_NO_FOCUS_RING_CSS = ".ui-slider-handle:hover { outline: none }"
# There, a color picker also starts with the previous episode's answer: a named color, or one of three hex digits.
_INITIAL_COLOR_PROBABILITY = 0.6
_CHANNEL_LEVELS = ((0, 128, 255), range(0, 256, 17))


class MiniWoBEnvironment(PageEnvironment):
    """Runs any MiniWoB++ task. With `always_reload` every episode loads a new document."""

    never_navigates = True

    def __init__(self, browser: Browser, always_reload: bool = False) -> None:
        drop_down_script = load_script("user_select.js", "pix2act.envs.task_file")
        scripts = [load_script("speck.js"), drop_down_script, load_script("miniwob.js", __package__)]
        super().__init__(browser, VIEWPORT, scripts)
        self._always_reload = always_reload
        self._document_episode_count = 0

    async def open_tab(self) -> Tab:
        tab = await super().open_tab()
        # With the overlay on, Chromium handles a move at once, and not in a frame of its own. Nothing is drawn.
        await tab.send_commands([("DOM.enable", {}), ("Overlay.enable", {})])
        return tab

    async def start_episode(self, task: str, seed: int) -> None:
        url = f"{serve_directory(get_html_directory())}/miniwob/{get_page_name(task)}.html"
        is_reusable = task not in RELOADED_TASKS and self._document_episode_count < _EPISODES_PER_LOAD
        if self._always_reload or not is_reusable or self.tab.page.url.partition("#")[0] != url:
            await self.tab.open_url(url)
            self._document_episode_count = 0
        self._document_episode_count += 1
        rng = random.Random(f"looks {task} {seed}")
        is_randomized = self.randomize_style and rng.random() < _STYLE_RANDOMIZATION_PROBABILITY
        css = f"{rng.choice(_ALTERNATIVE_STYLES)} {_NO_FOCUS_RING_CSS}" if is_randomized else ""
        self.shows_crosshair = not css  # `Agent.predict` cannot know where a page would ask for one
        await self.tab.call_function("pix2act.begin", seed, css, task in BINARY_REWARD_TASKS)
        if self.randomize_style and task.startswith("use-colorwheel") and rng.random() < _INITIAL_COLOR_PROBABILITY:
            color = bytes(rng.choices(rng.choice(_CHANNEL_LEVELS), k=3)).hex()
            await self.tab.call_function("col.jscolor.fromString", color)

    async def observe_final_frame(self) -> Observation:
        # The page covers itself with an opaque START overlay. Opacity, unlike `display`, fires no pointer events.
        await self.tab.evaluate_expression("core.cover_div.style.opacity = 0")
        return await self.observe()
