"""Tracks the pending requests of a run's windows."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from playwright.async_api import Error as PlaywrightError

from pix2act.runtime.adapter import PlaywrightObject

REQUEST_TIMEOUT_SECONDS = 5.0
NAVIGATION_TIMEOUT_SECONDS = 30.0
_AWAITED_TYPES = ("document", "script", "fetch", "xhr", "stylesheet", "image", "font")  # streams never finish


class _PendingRequest(NamedTuple):
    frame: PlaywrightObject  # None for the first request of a new window
    start_time: float
    timeout_seconds: float


class RequestMonitor:
    """Listens on the context, because a new window's first request precedes its page.

    Attributes:
        last_end_time: when the latest awaited request ended, by `time.monotonic`.
    """

    def __init__(self, context: PlaywrightObject, pages: Sequence[PlaywrightObject]) -> None:
        """`pages` is a live list. The context's other pages are ignored."""
        self.last_end_time = -math.inf
        self._context = context
        self._pages = pages
        self._pending: dict[PlaywrightObject, _PendingRequest] = {}
        self._timed_out_urls: set[str] = set()
        self._listeners = {"request": self._on_start, "requestfinished": self._on_finish, "requestfailed": self._on_end}
        for event, listener in self._listeners.items():
            context.on(event, listener)

    def close(self) -> None:
        for event, listener in self._listeners.items():
            self._context.remove_listener(event, listener)

    def has_pending(self) -> bool:
        """A URL that has timed out once, such as a long poll, is not awaited again."""
        for request, (frame, start_time, timeout_seconds) in list(self._pending.items()):
            if frame and (frame.is_detached() or frame.page.is_closed()):
                del self._pending[request]
            elif time.monotonic() - start_time > timeout_seconds:
                self._timed_out_urls.add(_remove_query(request.url))
                del self._pending[request]
        return bool(self._pending)

    def _on_start(self, request: PlaywrightObject) -> None:
        if request.resource_type not in _AWAITED_TYPES or _remove_query(request.url) in self._timed_out_urls:
            return
        try:
            frame = request.frame
        except PlaywrightError:  # a service worker's request, or a new window's
            frame = None
        is_navigation = request.is_navigation_request() and not (frame and frame.parent_frame)
        if frame.page in self._pages if frame else is_navigation:
            timeout_seconds = NAVIGATION_TIMEOUT_SECONDS if is_navigation else REQUEST_TIMEOUT_SECONDS
            self._pending[request] = _PendingRequest(frame, time.monotonic(), timeout_seconds)

    def _on_finish(self, request: PlaywrightObject) -> None:
        """The requests of a replaced document may never report their end."""
        if (navigation := self._pending.get(request)) and request.is_navigation_request():
            for other, pending in list(self._pending.items()):
                if pending.frame is navigation.frame and pending.start_time < navigation.start_time:
                    del self._pending[other]
        self._on_end(request)

    def _on_end(self, request: PlaywrightObject) -> None:
        if self._pending.pop(request, None):
            self.last_end_time = time.monotonic()


def _remove_query(url: str) -> str:
    return url.partition("?")[0]
