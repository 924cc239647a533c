"""Loads a site's page, sets a goal on it, and judges the result."""

import json
import random
from pathlib import Path
from urllib.parse import quote

from pix2act.actions import Action, Click, Hover, PointerAction
from pix2act.browser.chromium import Browser
from pix2act.browser.hosts import create_allowlist_proxy, get_host
from pix2act.browser.scripts import load_script
from pix2act.browser.server import serve_private_directory
from pix2act.browser.tab import Command, Tab
from pix2act.controls import Control
from pix2act.envs.base import ExpertLabel
from pix2act.envs.page import CONTROL_SCRIPTS, PageEnvironment
from pix2act.envs.site.cdn import route_cdn_requests
from pix2act.envs.site.goals import Goal, Screen, list_field_goals, list_form_goals, list_text_goals
from pix2act.envs.site.icons import sample_toolbar_icons
from pix2act.envs.site.page_weights import compute_page_weights
from pix2act.envs.site.task import Site, SiteTask, load_sites
from pix2act.envs.synthetic.demonstrator import add_header_marks
from pix2act.episodes import is_training_seed
from pix2act.errors import Pix2ActError
from pix2act.wording import format_icon
from pix2act.wording.values import sample_item

_MAX_ATTEMPTS = 60
_LABEL_COUNT = 40
_FONTS = ("", "Liberation Sans", "Liberation Serif", "DejaVu Sans")  # "" keeps the page's own
_SCRIPTS = (
    *(load_script(name, "pix2act.envs.task_file") for name in ("user_confined.js", "user_select.js")),
    f"{{ {load_script('user_random.js', 'pix2act.envs.task_file')} seedRandom(location.pathname); }}",
    *map(load_script, CONTROL_SCRIPTS),
    *(load_script(name, __package__) for name in ("page_setup.js", "screen.js", "goal.js")),
)


class SiteEnvironment(PageEnvironment):
    """The seed selects a page, a scroll position and one of that screen's goals.

    Attributes:
        page_path: the current page, relative to its site's root.
        goals: all goals of the episode's first screen, in random order. The first is the episode's.
    """

    def __init__(self, browser: Browser, task: SiteTask) -> None:
        super().__init__(browser, task.viewport, _SCRIPTS)
        self.page_path = ""
        self.goals: list[Goal] = []
        self._task = task
        self._sites = load_sites(task.source)
        self._pages = [(site, page) for site in self._sites for page in site.pages]
        self._page_weights = [weight for site in self._sites for weight in compute_page_weights(site, task.job)]
        self._unusable_pages: set[Path] = set()

    async def open_tab(self) -> Tab:
        proxy = create_allowlist_proxy([get_host(serve_private_directory(site.root)) for site in self._sites])
        page, session = await self.browser.open_page(
            self._task.viewport, self._scripts, proxy, {"service_workers": "block"}
        )
        await route_cdn_requests(page, [site.package.name for site in self._sites if site.package])
        return Tab(page, session)

    async def start_episode(self, task: str, seed: int) -> None:
        self._validate_seed(task, seed)
        for attempt in range(_MAX_ATTEMPTS if any(self._page_weights) else 0):
            # Each attempt has its own generator, so skipping a page does not change the result.
            rng = random.Random(f"site {self._task.job} {seed} {attempt}")
            ((site, page),) = rng.choices(self._pages, self._page_weights)
            if page in self._unusable_pages or not (screen := await self._load_screen(site, page, rng)):
                continue
            if goals := await self._create_goals(screen, rng):
                self.goals = rng.sample(goals, len(goals))
                goal = self.goals[0]
                self.instruction = goal.instruction
                await self.tab.call_function("pix2act.site.setGoal", goal.control_index, goal.fields, goal.reloads)
                return
        raise Pix2ActError(f"{task}: found no page with a target for the job {self._task.job!r}")

    async def begin_action(self, action: Action) -> list[Command]:
        # A listener would miss a press on a disabled control or a scroll bar.
        if self._task.job != "form" and isinstance(action, PointerAction) and not isinstance(action, Hover):
            is_win = await self.accepts_action(self.goals[0], action)
            await self.tab.call_function("pix2act.site.finishEpisode", is_win)
        return await super().begin_action(action)

    async def accepts_action(self, goal: Goal, action: Action) -> bool:
        """Whether `action` would click the control of `goal`. It leaves the page as it is."""
        return isinstance(action, Click) and await self.tab.call_function(
            "pix2act.site.reachesControl", goal.control_index, *self.grid.pixel(action)
        )

    def _validate_seed(self, task: str, seed: int) -> None:
        is_held_out = any(site.package and site.package.split != "training" for site in self._sites)
        if is_training_seed(seed) and (is_held_out or self._task.job == "icon"):
            material = "pages" if is_held_out else "icons"
            raise Pix2ActError(f"{task} is for evaluation only: its {material} are held out from training")

    async def _load_screen(self, site: Site, page: Path, rng: random.Random) -> Screen | None:
        """None if the page, at any scroll position, has no field that the job needs."""
        self.page_path = page.relative_to(site.root).as_posix()
        await self.tab.open_url(f"{serve_private_directory(site.root)}/{quote(self.page_path)}")
        if not await self.tab.call_function("pix2act.site.preparePage", self._task.job):
            self._unusable_pages.add(page)
            return None
        if self.randomize_style:
            labels = [_create_label(rng) for _ in range(_LABEL_COUNT)] if rng.random() < 0.5 else []
            await self.tab.call_function("pix2act.site.varyPage", rng.choice(_FONTS), labels)
        await self.tab.call_function("pix2act.site.scrollPage", self._task.job, rng.random(), rng.random())
        reply = json.loads(await self.tab.call_function("pix2act.site.readScreen", self._task.job == "form"))
        return Screen(**{**reply, "controls": [Control(**fields) for fields in reply["controls"]]})

    async def _create_goals(self, screen: Screen, rng: random.Random) -> list[Goal]:
        match self._task.job:
            case "text":
                return list_text_goals(screen, self.grid)
            case "field":
                return list_field_goals(screen, self.grid, rng)
            case "form":
                return list_form_goals(screen, self.grid, rng, allows_placeholders=self.randomize_style)
        icons = sample_toolbar_icons(screen, rng)
        style = {"x": rng.random(), "y": rng.random(), "size": rng.choice((18, 20, 24)), "isDark": rng.random() < 0.25}
        indices = await self.tab.call_function("pix2act.site.addToolbar", [icon.svg for icon in icons], style)
        return [
            Goal(format_icon(icon.meaning, rng), index, icon.meaning.key)
            for index, icon in zip(indices, icons, strict=True)
        ]


async def get_expert_label(env: PageEnvironment) -> ExpertLabel | None:
    label = await env.query_demonstrator(load_script("demonstrator.js", __package__), "site")
    return label and add_header_marks(label, env)


def _create_label(rng: random.Random) -> str:
    return " ".join(sample_item("words", rng) for _ in range(rng.choice((1, 1, 2)))).capitalize()
