"""Finds and launches Chromium through Playwright, and restarts it after a crash."""

import asyncio
import contextlib
import logging
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from playwright import async_api as playwright

from pix2act.browser.features import merge_feature_flags
from pix2act.browser.tab import BrowserLostError, Tab
from pix2act.errors import Pix2ActError

_BROWSER_TIMEOUT_SECONDS = 60.0  # for browser-level operations, such as launching, on a loaded machine
_LAUNCH_ATTEMPTS = 3  # the process may also be killed during launch
_EXECUTABLE_NAMES = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
)
_INSTALL_HINT = "run `make install` or `playwright install --with-deps chromium`, or name a Chromium in PIX2ACT_BROWSER"
_STORAGE_STATE_ERROR = re.compile(r"Browser\.new_context: (?!.*closed).*(cookie|storage ?state)", re.IGNORECASE)
_FLAGS = (
    # Render on demand, not at the next 60 Hz tick.
    "--disable-frame-rate-limit",
    "--disable-gpu-vsync",
    # Deterministic pixels across runs and machines.
    "--disable-gpu",
    "--disable-partial-raster",
    "--disable-smooth-scrolling",
    "--disable-threaded-animation",
    "--disable-checker-imaging",
    "--enable-blink-features=CSSImageAnimation",  # lets a script pause animated images
    # As in the headless shell. An out-of-process iframe is drawn late, and its requests are not reported.
    "--disable-site-isolation-trials",
    # Otherwise a core busy-waits until a loading page first renders. Screenshots wait for that regardless.
    "--deadline-to-synchronize-surfaces=0",
    "--in-process-gpu",
)
_DISABLED_FEATURES = (
    # A page load reuses the existing renderer.
    *("RenderDocument", "BackForwardCache", "ProactivelySwapBrowsingInstance", "PaintHolding"),
    "Translate",
    # If enabled, a click misses an element that its page re-inserts on hover.
    "BoundaryEventDispatchTracksNodeRemoval",
)
_NOT_ENABLED_FEATURES = ("CDPScreenshotNewSurface",)  # Playwright enables it, which doubles the CPU time of a step
FONT_FAMILIES = {
    "standard": "Liberation Serif",
    "serif": "Liberation Serif",
    "sansSerif": "Liberation Sans",
    "fixed": "DejaVu Sans Mono",
}

log = logging.getLogger(__name__)


class StorageStateError(Pix2ActError):
    """The browser rejected the `storage_state` of a new context."""


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def find_browser() -> str | None:
    """Returns the Chromium executable, or None for the build that Playwright downloads."""
    if executable := os.environ.get("PIX2ACT_BROWSER"):
        if path := shutil.which(executable):
            return path
        raise Pix2ActError(f"PIX2ACT_BROWSER names {executable!r}, which is not a program that can be run")
    return next(filter(None, map(shutil.which, _EXECUTABLE_NAMES)), None)


@contextlib.contextmanager
def _use_batch_scheduling() -> Iterator[None]:
    """On Linux, processes started in this block use SCHED_BATCH, so a woken thread does not preempt its waker.

    Chromium's threads wake each other dozens of times a step, and the context switches cost a tenth of an episode.
    """
    with contextlib.ExitStack() as cleanup:
        with contextlib.suppress(OSError):  # a sandbox may forbid it
            if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                cleanup.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield


class Browser:
    """One Chromium for many tabs, used as `async with Browser() as browser`. It restarts after a crash."""

    def __init__(self) -> None:
        self.is_sandboxed = not is_root()  # Chromium refuses a sandbox to root
        self._launch_lock = asyncio.Lock()
        self._failed_chromium: playwright.Browser | None = None

    async def __aenter__(self) -> Self:
        self._executable = find_browser()
        await self._start_browser()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._playwright.stop()  # the driver closes its browser on exit, and kills it if necessary

    @property
    def version(self) -> str:
        return self._chromium.version

    async def open_tab(self, viewport: tuple[int, int], scripts: Sequence[str] = ()) -> Tab:
        """Opens a tab in which `scripts` run before each document's own scripts."""
        return Tab(*await self.open_page(viewport, scripts))

    async def open_page(
        self,
        viewport: tuple[int, int],
        scripts: Sequence[str],
        proxy: playwright.ProxySettings | None = None,
        context_options: Mapping[str, Any] | None = None,
    ) -> tuple[playwright.Page, playwright.CDPSession]:
        """Opens a page and its DevTools session, the arguments of `Tab`, in a new browser context.

        `context_options` are further keyword arguments of Playwright's `new_context`.
        """
        async with self._launch_lock:
            if self._chromium is self._failed_chromium or not self._chromium.is_connected():
                log.warning("The browser died; starting it again.")
                await self._playwright.stop()  # the driver process may have crashed too
                await self._start_browser()
            chromium = self._chromium
        try:
            async with asyncio.timeout(_BROWSER_TIMEOUT_SECONDS):
                context = await chromium.new_context(
                    viewport={"width": viewport[0], "height": viewport[1]},
                    locale="en-US",
                    timezone_id="UTC",
                    accept_downloads=False,
                    proxy=proxy,
                    **(context_options or {}),
                )
                await context.add_init_script("\n".join(scripts))
                page = await context.new_page()
                session = await context.new_cdp_session(page)
                await session.send("Page.setFontFamilies", {"fontFamilies": FONT_FAMILIES})
        except (playwright.Error, TimeoutError) as error:
            if _STORAGE_STATE_ERROR.match(str(error)) and chromium.is_connected():
                # Playwright's message may quote a credential.
                raise StorageStateError("the browser rejects a cookie or an origin in it; save it again") from None
            self._failed_chromium = chromium
            raise BrowserLostError("the browser died or hung while opening a page") from error
        return page, session

    async def _start_browser(self) -> None:
        with _use_batch_scheduling():
            self._playwright = await playwright.async_playwright().start()
        try:
            self._chromium = await self._launch_chromium()
        except BaseException:
            await self._playwright.stop()
            raise

    async def _launch_chromium(self, attempt_count: int = _LAUNCH_ATTEMPTS) -> playwright.Browser:
        features = await merge_feature_flags(self._playwright.chromium, _DISABLED_FEATURES, _NOT_ENABLED_FEATURES)
        try:
            return await self._playwright.chromium.launch(
                executable_path=self._executable,
                args=[*_FLAGS, *features.merged],
                # Scroll bars show an agent that content overflows.
                ignore_default_args=["--hide-scrollbars", *features.replaced],
                chromium_sandbox=self.is_sandboxed,
                handle_sigint=False,
                handle_sigterm=False,
                timeout=1000 * _BROWSER_TIMEOUT_SECONDS,
            )
        except playwright.Error as error:
            lines = str(error).splitlines()
            stderr_lines = [line.partition("[err]")[2].strip() for line in lines if "[err]" in line]
            if self.is_sandboxed and any("sandbox" in line.lower() for line in [*stderr_lines, *lines[:3]]):
                log.warning("This system does not allow Chromium's sandbox; running without it.")
                self.is_sandboxed = False
                return await self._launch_chromium()
            if attempt_count > 1 and not isinstance(error, playwright.TimeoutError):
                return await self._launch_chromium(attempt_count - 1)
            cause = (stderr_lines or lines)[0].removeprefix("BrowserType.launch: ")
            raise Pix2ActError(f"Chromium did not start: {cause}; {_INSTALL_HINT}") from error
