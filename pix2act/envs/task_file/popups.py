"""Finds the windows that a page opens, and catches up on what they did before their DevTools session attached."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence

from playwright import async_api as playwright

from pix2act.browser.chromium import FONT_FAMILIES
from pix2act.envs.task_file.requests import REQUEST_TIMEOUT_SECONDS
from pix2act.envs.task_file.window import Window, WindowClosedError

_MAX_OPEN_WINDOWS = 20
_POLL_SECONDS = 0.01

type WindowFactory = Callable[[playwright.Page, playwright.CDPSession], Window]


class WindowStack:
    """An episode's windows, from the main one to the newest.

    Attributes:
        all_windows: including closed ones.
    """

    def __init__(self, main: Window, create_popup: WindowFactory) -> None:
        self.main = main
        self.all_windows = [main]
        self._create_popup = create_popup
        self._context = main.page.context
        self._download_pages: set[playwright.Page] = set()
        self._context.on("page", self._on_page)

    @property
    def open_windows(self) -> list[Window]:
        return [window for window in self.all_windows if not window.is_closed]

    @property
    def has_opened_popups(self) -> bool:
        return len(self.all_windows) > 1 or len(self._context.pages) > 1

    async def attach_popups(self) -> bool:
        """Adds the windows that have opened since the last call, and returns whether there were any."""
        requested_urls: list[str] = []
        for window in self.all_windows:
            requested_urls += window.requested_urls
            window.requested_urls.clear()
        if requested_urls:
            await self._wait_until_reported()
        for window in self.open_windows:
            if window.page in self._download_pages:
                await window.close_popup()
        known_pages = [window.page for window in self.all_windows]
        pages = [page for page in self._context.pages if page not in known_pages]
        # Playwright lists pages in the order of their first response, which varies.
        for page in sorted(pages, key=lambda page: _get_opening_order(page.url, requested_urls)):
            with contextlib.suppress(playwright.Error, WindowClosedError):  # it may close at any time
                await self._attach_popup(page)
        return bool(pages)

    async def _wait_until_reported(self) -> None:
        """Waits until Playwright has reported every window, which it does only after a window's first response."""
        context_id = (await self.main.send_command("Target.getTargetInfo"))["targetInfo"]["browserContextId"]
        deadline = asyncio.get_running_loop().time() + REQUEST_TIMEOUT_SECONDS
        while asyncio.get_running_loop().time() < deadline:
            reply = await self.main.send_command("Target.getTargets", {"filter": [{"type": "page"}]})
            target_count = sum(target["browserContextId"] == context_id for target in reply["targetInfos"])
            if target_count <= len(self._context.pages):
                return
            await asyncio.sleep(_POLL_SECONDS)

    async def _attach_popup(self, page: playwright.Page) -> None:
        # A window whose first response is a download has no URL, and a browser closes it.
        if page.url in ("", ":") or page in self._download_pages or len(self.open_windows) >= _MAX_OPEN_WINDOWS:
            await page.close()
            return
        window = self._create_popup(page, await self._context.new_cdp_session(page))
        self.all_windows.append(window)
        await window.enable_events()
        opener_id = (await window.send_command("Target.getTargetInfo"))["targetInfo"].get("openerFrameId", "")
        opener_url = max(other.iframes.get_url(opener_id) for other in self.all_windows)  # all but one are empty
        await window.retry_after_navigation(lambda: window.iframes.load_frame_tree(opener_url))
        await window.send_command("Page.setFontFamilies", {"fontFamilies": FONT_FAMILIES})
        if (viewport := self.main.page.viewport_size) and page.viewport_size != viewport:
            await window.await_with_timeout(page.set_viewport_size(viewport))
        await window.call_with_retry("pix2act.rewindAnimations")
        await window.requests.add_earlier_requests(page)

    def _on_page(self, page: playwright.Page) -> None:
        def on_download(_: playwright.Download) -> None:
            if page.url == "about:blank":
                self._download_pages.add(page)

        page.on("download", on_download)


def _get_opening_order(url: str, requested_urls: Sequence[str]) -> tuple[int, str]:
    return requested_urls.index(url) if url in requested_urls else len(requested_urls), url
