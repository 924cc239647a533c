"""One environment for both shops: the official server and the built-in one."""

from contextlib import nullcontext
from dataclasses import dataclass

from pix2act.browser.chromium import Browser
from pix2act.browser.hosts import LOCAL_HOSTS, get_host, matches_host
from pix2act.browser.scripts import load_script
from pix2act.browser.tab import Tab
from pix2act.envs.page import PageEnvironment
from pix2act.envs.webshop.catalogue import Catalogue
from pix2act.envs.webshop.goals import Splits
from pix2act.envs.webshop.server_lock import SerializedTab, lock_server
from pix2act.errors import PageError, Pix2ActError

VIEWPORT = (800, 600)
_HIDE_INSTRUCTION_CSS = "#instruction-text { visibility: hidden }"


@dataclass(frozen=True)
class Shop:
    """A running server. `catalogue` is None for an official one."""

    url: str
    splits: Splits
    catalogue: Catalogue | None = None
    allows_assets: bool = False
    allows_repeats: bool = False


class WebShopEnvironment(PageEnvironment):
    """`Splits.get_goal_number` maps seeds to goals. A purchase with WebShop reward r has the raw reward 2r - 1."""

    shows_history = True

    def __init__(self, browser: Browser, shop: Shop) -> None:
        super().__init__(browser, VIEWPORT, [load_script("webshop.js", "pix2act.envs.webshop")])
        self.shop = shop
        self.never_navigates = shop.catalogue is not None  # official pages load their own stylesheets
        self._prepared_tab: Tab | None = None

    async def open_tab(self) -> Tab:
        if self.shop.catalogue is not None:
            return await super().open_tab()
        return SerializedTab(*await self.browser.open_page(VIEWPORT, self._scripts), self.shop.url)

    async def start_episode(self, task: str, seed: int) -> None:
        url = f"{self.shop.url}/fixed_{self.shop.splits.get_goal_number(seed)}"
        if self._prepared_tab is not self.tab:
            await self._prepare_document()
        async with lock_server(self.shop.url) if self.shop.catalogue is None else nullcontext():
            page = await self.tab.call_function("pix2act.shop.begin", url)
        if not page["instruction"]:
            raise PageError(f"{url} shows no instruction (HTTP {page['status']}); the splits need all 12,087 goals")
        self.instruction = page["instruction"]

    def require_safe_to_repeat(self) -> None:
        host = get_host(self.shop.url)
        if not (self.shop.allows_repeats or matches_host(host, LOCAL_HOSTS)):
            raise Pix2ActError(
                f"{host} is not this machine, and search and slips repeat correct and incorrect actions many times; "
                "if that is safe there, end the task's address with ?allow=repeats"
            )

    async def _prepare_document(self) -> None:
        """Opens the document that all pages are shown in: one of the shop's own, which itself loads nothing."""
        try:
            await self.tab.open_url(f"{self.shop.url}/static/style.css")
        except PageError as error:
            raise type(error)(f"the WebShop server at {self.shop.url} did not answer: {error}") from error
        # The header has the instruction. The built-in pages hide their copy, which would only slow inference.
        await self.tab.call_function(
            "pix2act.shop.prepare", self.shop.allows_assets, _HIDE_INSTRUCTION_CSS * bool(self.shop.catalogue)
        )
        self._prepared_tab = self.tab
