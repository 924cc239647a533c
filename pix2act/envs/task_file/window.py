"""One window of a task page: its virtual clock, and calls that survive its navigations."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any, TypedDict

from playwright import async_api as playwright

from pix2act.browser.tab import BrowserLostError, Command, Tab
from pix2act.envs.secrets import Secrets
from pix2act.envs.task_file.clipboard import Clipboard
from pix2act.envs.task_file.iframes import IframeTracker
from pix2act.envs.task_file.requests import RequestTracker
from pix2act.errors import PageError

_MAX_PAUSES = 20  # each costs a rendering update, and a page may render in every one of its timers
_MAX_NAVIGATIONS = 20
_NAVIGATION_ERRORS = (
    "context was destroyed",
    "target navigated",
    "Cannot find context",
    "Cannot find default execution context",
    "Not attached to an active page",
)
_SETUP_COMMANDS: list[Command] = [
    ("Page.enable", {}),
    ("Network.enable", {"maxTotalBufferSize": 0}),
    ("Animation.enable", {}),
    ("Animation.setPlaybackRate", {"playbackRate": 0}),
]


class WindowClosedError(PageError):
    """A pop-up closed during a call."""


class _PassResult(TypedDict):
    """The result of `pix2act.pass` in js/user_steps.js."""

    remaining_ms: int
    copied_texts: dict[str, str] | None
    is_closed: bool
    is_aborted: bool


class Window(Tab):
    """The main window or a pop-up. Its errors are redacted.

    Attributes:
        visited_origins: of every document since the caller last cleared this.
        requested_urls: of the windows that this one has asked for since the caller last cleared this.
        dialog_url: of the document that opened the pending dialog, if the session knows it.
    """

    def __init__(
        self,
        page: playwright.Page,
        session: playwright.CDPSession,
        requests: RequestTracker,
        secrets: Secrets,
        clipboard: Clipboard,
        is_popup: bool = False,
    ) -> None:
        super().__init__(page, session)
        self.requests = requests
        self.iframes = IframeTracker(self, session)
        self.is_popup = is_popup
        self.visited_origins: set[str] = set()
        self.requested_urls: list[str] = []
        self.dialog_url: str | None = None
        self._secrets = secrets
        self._clipboard = clipboard
        self._document_count = 0
        self._is_closing = self._is_aborted = self._has_crashed = False
        session.on("Page.frameNavigated", self._on_navigation)
        session.on("Page.windowOpen", lambda event: self.requested_urls.append(event["url"]))
        session.on("Page.frameRequestedNavigation", self._on_navigation_request)
        session.on("Page.javascriptDialogOpening", self._on_dialog)  # unlike Playwright's event, it names the iframe
        page.on("crash", self._on_crash)
        page.on("close", lambda _: requests.discard_pending())

    @property
    def is_closed(self) -> bool:
        """Only a pop-up counts as closed. Losing the main window is an error."""
        return self.is_popup and not self._has_crashed and (self._is_closing or self.page.is_closed())

    async def enable_events(self) -> None:
        """Also stops the document timeline, since js/user_animations.js moves animations."""
        await self.send_commands(_SETUP_COMMANDS)

    async def close_popup(self) -> None:
        self._is_closing = True
        with contextlib.suppress(PageError):
            await self.await_with_timeout(self.page.close())

    async def evaluate_expression(self, expression: str, context_id: int | None = None) -> Any:
        with self._redact_errors():
            return await super().evaluate_expression(expression, context_id)

    async def await_with_timeout[T](self, call: Awaitable[T]) -> T:
        try:
            with self._redact_errors():
                return await super().await_with_timeout(call)
        except BrowserLostError:
            if not self.is_popup or self._has_crashed:
                raise
        # If the whole browser died, the next call to the main window reports it.
        self._is_closing = True
        raise WindowClosedError("the window closed")

    async def call_with_retry(self, function: str, *arguments: Any) -> Any:
        """Calls a JavaScript function, and retries on the new document if the page navigates meanwhile."""
        return await self.retry_after_navigation(partial(self.call_function, function, *arguments))

    async def retry_after_navigation[T](self, operation: Callable[[], Awaitable[T]]) -> T:
        for _ in range(_MAX_NAVIGATIONS):
            with self.suppress_navigation_errors():
                return await operation()
        self.is_broken = True
        raise PageError(f"the page navigated {_MAX_NAVIGATIONS} times during one call")

    @contextlib.contextmanager
    def suppress_navigation_errors(self) -> Iterator[None]:
        try:
            yield
        except PageError as error:
            if not any(self._secrets.redact_text(message) in str(error) for message in _NAVIGATION_ERRORS):
                raise
            self.is_broken = False

    async def wait_until_idle(self) -> None:
        """Renders the page and waits for its requests, without advancing the clock."""
        await self._advance_to_next_pause(0)

    async def advance_clock(self, milliseconds: int) -> None:
        """Advances the clock of each cross-origin iframe and then the top document's; see js/user_steps.js."""
        document_count = self._document_count
        for context_id in [*await self.iframes.list_cross_origin_contexts(), None]:
            remaining_ms, pause_count = milliseconds, 0
            while remaining_ms and self._document_count == document_count:  # a new document has a clock of its own
                remaining_ms = await self._advance_to_next_pause(remaining_ms, pause_count < _MAX_PAUSES, context_id)
                pause_count += 1

    async def _advance_to_next_pause(
        self, milliseconds: int, may_pause: bool = False, context_id: int | None = None
    ) -> int:
        """Advances a clock to its next pause, waits for requests, and returns the remaining milliseconds."""
        remaining_ms: int | None = None
        with self.suppress_navigation_errors():
            remaining_ms = await self._run_pass(milliseconds, may_pause, context_id)
        if remaining_ms is None or context_id is not None:
            await self._render_page()
        await self.requests.wait_until_idle(self._render_page)
        if self._is_aborted:
            await self._leave_aborted_document()
        return remaining_ms or 0

    async def _render_page(self) -> None:
        await self.retry_after_navigation(partial(self._run_pass, 0, False, None))

    async def _run_pass(self, milliseconds: int, may_pause: bool, context_id: int | None) -> int:
        result: _PassResult = await self.call_function("pix2act.pass", milliseconds, may_pause, context_id=context_id)
        if result["copied_texts"] is not None:
            self._clipboard.texts = result["copied_texts"]
        if context_id is None:
            self._is_aborted = result["is_aborted"]
            self._is_closing |= result["is_closed"]
        if self.is_closed:
            raise WindowClosedError("the window closed")
        return result["remaining_ms"]

    async def _leave_aborted_document(self) -> None:
        """A document that redirected to a download before its <body> never renders, and an agent has no Back button."""
        if (await self.send_command("Page.getNavigationHistory"))["currentIndex"] > 0:
            await self.await_with_timeout(self.page.go_back(timeout=0, wait_until="commit"))
            await self._render_page()
            await self.requests.wait_until_idle(self._render_page)
        if self._is_aborted:
            await (self.close_popup() if self.is_popup else self.open_url("about:blank"))
            await self._render_page()

    @contextlib.contextmanager
    def _redact_errors(self) -> Iterator[None]:
        """Edits the error in place, since a new error would keep the original as its `__context__`."""
        try:
            yield
        except PageError as error:
            error.args = (self._secrets.redact_text(str(error)),)
            raise

    def _on_navigation(self, event: dict[str, Any]) -> None:
        frame = event["frame"]
        if frame["url"].startswith("http") or "parentId" not in frame:
            self.visited_origins.add(frame["securityOrigin"])
        if "parentId" not in frame:
            self._document_count += 1

    def _on_navigation_request(self, event: dict[str, Any]) -> None:
        if event["disposition"] in ("newTab", "newWindow"):
            self.requested_urls.append(event["url"])

    def _on_dialog(self, event: dict[str, Any]) -> None:
        self.dialog_url = (self.iframes.get_url(event["frameId"]) if "frameId" in event else event["url"]) or None

    def _on_crash(self, _: playwright.Page) -> None:
        self._has_crashed = True
