"""A tab that shows a site's pages, and can reach no other host."""

import random
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from pix2act.browser.chromium import Browser
from pix2act.browser.hosts import create_allowlist_proxy, get_host
from pix2act.browser.scripts import load_script
from pix2act.browser.server import serve_private_directory
from pix2act.browser.tab import Tab
from pix2act.collection.corpus.components import render_components
from pix2act.collection.corpus.display import Display
from pix2act.collection.corpus.sources import Site
from pix2act.envs.page import PageEnvironment

LOAD_VIEWPORT = (1280, 720)
# They need practice_text.js, which provides the seeded random generator and word lists.
VARIATION_SCRIPTS = (
    load_script("user_select.js", "pix2act.envs.task_file"),
    *(load_script(name, __package__) for name in ("text.js", "style.js", "forms.js", "popups.js", "screen.js")),
)
_SITE_SCRIPTS = (
    load_script("practice_text.js", "pix2act.envs.synthetic"),
    load_script("user_confined.js", "pix2act.envs.task_file"),
    load_script("site.js", __package__),
    *VARIATION_SCRIPTS,
)
_BLANK_PAGE = Path(__file__).parent / "pages" / "blank.html"


class SiteEnvironment(PageEnvironment):
    """Loads `pages_by_seed[seed]`, or, if that is None, builds a page from the site's fixtures."""

    def __init__(self, browser: Browser, site: Site, pages_by_seed: Mapping[int, Path | None]) -> None:
        super().__init__(browser, LOAD_VIEWPORT, _SITE_SCRIPTS)
        self._site = site
        self._pages_by_seed = pages_by_seed
        self._site_url = serve_private_directory(site.root)
        self._blank_url = f"{serve_private_directory(_BLANK_PAGE.parent)}/{_BLANK_PAGE.name}"

    async def open_tab(self) -> Tab:
        proxy = create_allowlist_proxy([get_host(self._site_url), get_host(self._blank_url)])
        return Tab(*await self.browser.open_page(LOAD_VIEWPORT, self._scripts, proxy))

    async def start_episode(self, task: str, seed: int) -> None:
        if page := self._pages_by_seed[seed]:
            url, body = f"{self._site_url}/{quote(page.relative_to(self._site.root).as_posix())}", None
        else:
            url, body = self._blank_url, render_components(self._site.fixtures, random.Random(f"components {seed}"))
        await Display(LOAD_VIEWPORT).apply_size(self.tab)  # scripts lay out a page by its size at load
        await self.tab.open_url(url)
        asset_urls = [f"{self._site_url}/{asset}" for asset in self._site.assets]
        await self.tab.call_function("pix2act.corpus.preparePage", str(seed), body, asset_urls)
