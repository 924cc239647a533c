"""The caller's page and the windows that it opens. The agent sees the newest that is still open."""

import time
from collections.abc import Awaitable, Callable

from pix2act.errors import PageError
from pix2act.runtime.adapter import PlaywrightAdapter, PlaywrightObject
from pix2act.runtime.requests import NAVIGATION_TIMEOUT_SECONDS, RequestMonitor
from pix2act.runtime.window import Window

_POLL_SECONDS = 0.05
_MAX_SETTLE_PERIODS = 3  # as in training; a page that polls or animates continuously is never idle
_MAX_ACTIVITY_SECONDS = 2.0  # beyond those periods


class WindowStack:
    """Follows pop-up windows, and waits for the active window to settle.

    Attributes:
        pages: the caller's page, then each window in the order of opening.
        windows: those of `pages` that have been active.
        dialog_messages: the messages of the dialogs opened since the caller last cleared this.
    """

    def __init__(self, adapter: PlaywrightAdapter, page: PlaywrightObject, settle_seconds: float) -> None:
        self.pages: list[PlaywrightObject] = []
        self.windows: dict[PlaywrightObject, Window] = {}
        self.dialog_messages: list[str] = []
        self._adapter = adapter
        self._settle_seconds = settle_seconds
        self._requests = RequestMonitor(page.context, self.pages)
        self._add_page(page)

    async def close(self) -> None:
        """Removes the listeners and probes. Every window stays open."""
        self._requests.close()
        for page in self.pages:
            page.remove_listener("popup", self._add_page)
        for window in self.windows.values():
            await window.detach()

    async def call_on_active[T](self, operation: Callable[[Window], Awaitable[T]]) -> T:
        """Calls `operation` on the active window, and again on its opener if it closes meanwhile."""
        while True:
            page = self._get_active_page()
            try:
                return await operation(self.windows.get(page) or await self._attach_window(page))
            except PageError as error:
                if "has been closed" in str(error):  # the error may precede the page's close event
                    await self._adapter.sleep(page, _POLL_SECONDS)
                if not page.is_closed():
                    raise

    async def wait_until_settled(self) -> None:
        """Waits `settle_seconds` for timers, again after each response, and then for the documents to stop changing.

        A timer cannot be seen without patching the page, so the wait for timers is a fixed time.
        """
        start_time = time.monotonic()
        timer_deadline = start_time + _MAX_SETTLE_PERIODS * self._settle_seconds
        activity_deadline = timer_deadline + _MAX_ACTIVITY_SECONDS
        while (now := time.monotonic()) < activity_deadline + NAVIGATION_TIMEOUT_SECONDS:
            timer_end_time = min(max(start_time, self._requests.last_end_time) + self._settle_seconds, timer_deadline)
            if now >= timer_end_time and not self._requests.has_pending():
                is_active = await self.call_on_active(Window.poll_activity)
                # A late response gets its own time to render.
                deadline = max(activity_deadline, self._requests.last_end_time + 2 * _POLL_SECONDS)
                if now >= deadline or not (is_active or self._requests.has_pending()):
                    return
            await self._adapter.sleep(self._get_active_page(), _POLL_SECONDS)

    def _get_active_page(self) -> PlaywrightObject:
        if page := next((page for page in reversed(self.pages) if not page.is_closed()), None):
            return page
        raise PageError("the page was closed")

    async def _attach_window(self, page: PlaywrightObject) -> Window:
        self.windows[page] = await Window.attach(self._adapter, page, self.dialog_messages)
        if (size := self.pages[0].viewport_size) and page.viewport_size != size:
            await self._adapter.call(page.set_viewport_size, size)  # every frame of an episode has one size
        return self.windows[page]

    def _add_page(self, page: PlaywrightObject) -> None:
        self.pages.append(page)
        page.on("popup", self._add_page)
