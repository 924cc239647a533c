"""Tracks a page's requests and WebSockets, so that a step ends only after they do."""

import asyncio
import contextlib
import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Error, Page

from pix2act.browser.hosts import get_host, matches_host
from pix2act.envs.secrets import Secrets
from pix2act.envs.task_file.schema import TaskFile

REQUEST_TIMEOUT_SECONDS = 5.0
_MAX_SILENCES = 10  # each WebSocket response may trigger another request
_SCRIPT_TRIGGERING_TYPES = ("Document", "Script", "Fetch", "XHR")
_AWAITED_TYPES = (*_SCRIPT_TRIGGERING_TYPES, "Stylesheet", "Image", "Font")  # streams and media never finish
_PATH_IDENTIFIER = re.compile(r"/(?=[\w-]*\d)[\w-]{8,}(?=/|$)")  # a path segment such as a session id
# Unlike DOMContentLoaded, this event also fires if the parser is aborted.
_WAIT_UNTIL_PARSED = """document.readyState !== "loading"
    || new Promise((resolve) => document.addEventListener("readystatechange", () => resolve()))"""

type Event = dict[str, Any]

log = logging.getLogger(__name__)


@dataclass
class _PendingRequest:
    url_pattern: str  # redacted, without the query or path identifiers
    loader_id: str | None = None  # identifies the document that made the request
    silence_timer: asyncio.TimerHandle | None = None  # ends the wait for a socket


class RequestTracker:
    """A page's pending requests. A WebSocket response has no end marker, so it ends after `socket_silence`.

    Attributes:
        blocked_hosts: the hosts outside `allowed_hosts` that the page requested, shared by all its windows.
        script_request_count: the number of awaited requests so far whose response can run a script.
    """

    def __init__(self, session: CDPSession, task: TaskFile, secrets: Secrets, blocked_hosts: set[str]) -> None:
        self.blocked_hosts = blocked_hosts
        self.script_request_count = 0
        self._task = task
        self._secrets = secrets
        self._pending: dict[str, _PendingRequest] = {}
        self._socket_urls: dict[str, str] = {}
        self._timed_out_urls: set[str] = set()
        self._all_finished = asyncio.Event()
        self._watchers: list[asyncio.Task[None]] = []  # the event loop keeps only weak references
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.loadingFinished", self._on_request_end)
        session.on("Network.loadingFailed", self._on_request_end)
        session.on("Network.webSocketCreated", self._on_socket_create)
        session.on("Network.webSocketHandshakeResponseReceived", self._on_socket_receive)
        session.on("Network.webSocketFrameSent", self._on_socket_send)
        session.on("Network.webSocketFrameReceived", self._on_socket_receive)
        session.on("Network.webSocketClosed", self._on_socket_close)
        session.on("Page.frameNavigated", self._on_navigation)
        session.on("Page.windowOpen", self._on_window_open)

    async def add_earlier_requests(self, page: Page) -> None:
        """Tracks the requests that a pop-up made before the session attached, which only Playwright has seen."""
        self._watch_request(page.url, page.evaluate(_WAIT_UNTIL_PARSED))
        for request in await page.requests():
            if request.url.startswith("http"):
                self._record_if_blocked(request.url)
                if request.resource_type in map(str.lower, _AWAITED_TYPES):
                    self._watch_request(request.url, request.sizes())  # resolves once the body has arrived

    def discard_pending(self) -> None:
        for request_id in list(self._pending):
            self._remove_pending(request_id)

    async def wait_until_idle(self, render_page: Callable[[], Awaitable[Any]]) -> None:
        """Waits for pending requests. Calls `render_page` after each wait, during which the page may request more."""
        timeout_seconds = max(REQUEST_TIMEOUT_SECONDS, _MAX_SILENCES * self._task.socket_silence)
        deadline = asyncio.get_running_loop().time() + timeout_seconds
        # A request that ended during the last `render_page` may have a successor still to start.
        while self._pending or self._all_finished.is_set():
            try:
                async with asyncio.timeout_at(deadline):
                    while self._pending:
                        self._all_finished.clear()
                        await self._all_finished.wait()
                    await asyncio.sleep(0)  # lets the timeout fire for a page that always starts another request
            except TimeoutError:
                self._abandon_pending(timeout_seconds)
                return
            self._all_finished.clear()
            await render_page()

    def _watch_request(self, url: str, completion: Awaitable[Any]) -> None:
        request_id = f"earlier {len(self._watchers)}"

        async def remove_when_complete() -> None:
            with contextlib.suppress(Error):
                await completion
            self._remove_pending(request_id)

        self._add_pending(request_id, url)
        self._watchers.append(asyncio.create_task(remove_when_complete()))

    def _abandon_pending(self, timeout_seconds: float) -> None:
        for request_id, request in list(self._pending.items()):
            self._timed_out_urls.add(request.url_pattern)
            self._remove_pending(request_id)
            warn_once(
                f"{self._task.source}: {request.url_pattern} takes over {timeout_seconds:g} s; not waiting for it"
            )
        self._all_finished.clear()

    def _add_pending(self, request_id: str, url: str, loader_id: str | None = None) -> bool:
        """Returns whether the request is awaited."""
        parts = urlsplit(url)
        # Warnings print the URL. A secret with "?" or "#" in it would be cut by `urlsplit`, so redact first.
        path = re.split("[?#]", self._secrets.redact_text(url.partition(parts.netloc or ":")[2]))[0]
        host = self._secrets.redact_text(parts.netloc.rpartition("@")[2])
        url_pattern = f"{parts.scheme}://{host}{_PATH_IDENTIFIER.sub('/*', path)}"
        if url_pattern not in self._timed_out_urls:
            self._pending[request_id] = _PendingRequest(url_pattern, loader_id)
        return request_id in self._pending

    def _remove_pending(self, request_id: str) -> None:
        if request := self._pending.pop(request_id, None):
            if request.silence_timer:
                request.silence_timer.cancel()
            if not self._pending:
                self._all_finished.set()

    def _record_if_blocked(self, url: str) -> None:
        if (allowed_hosts := self._task.allowed_hosts) and not matches_host(host := get_host(url), allowed_hosts):
            self.blocked_hosts.add(host := self._secrets.redact_text(host))
            if self._task.logs_blocked_requests:
                hint = "list it in safe_hosts if repeats do no harm"
                warn_once(f"{self._task.source}: blocked a request to {host}; {hint}")

    def _on_request(self, event: Event) -> None:
        if not (url := event["request"]["url"]).startswith("http"):
            return
        self._record_if_blocked(url)
        # A worker's script has no loader, and its completion is reported only to the worker.
        if event.get("type") in _AWAITED_TYPES and event["loaderId"]:
            url += event["request"].get("urlFragment", "")  # a secret may contain "#"
            is_awaited = self._add_pending(event["requestId"], url, event["loaderId"])
            self.script_request_count += is_awaited and event["type"] in _SCRIPT_TRIGGERING_TYPES

    def _on_window_open(self, event: Event) -> None:
        if event["url"].startswith("http"):
            self._record_if_blocked(event["url"])

    def _on_request_end(self, event: Event) -> None:
        self._remove_pending(event["requestId"])

    def _on_socket_create(self, event: Event) -> None:
        self._socket_urls[event["requestId"]] = event["url"]
        self._record_if_blocked(event["url"])
        self._add_pending(event["requestId"], event["url"])

    def _on_socket_send(self, event: Event) -> None:
        if (request_id := event["requestId"]) in self._socket_urls and request_id not in self._pending:
            self._add_pending(request_id, self._socket_urls[request_id])
        self._on_socket_receive(event)

    def _on_socket_receive(self, event: Event) -> None:
        if request := self._pending.get(request_id := event["requestId"]):
            if request.silence_timer:
                request.silence_timer.cancel()
            request.silence_timer = asyncio.get_running_loop().call_later(
                self._task.socket_silence, self._remove_pending, request_id
            )

    def _on_socket_close(self, event: Event) -> None:
        self._socket_urls.pop(event["requestId"], None)
        self._remove_pending(event["requestId"])

    def _on_navigation(self, event: Event) -> None:
        if "parentId" not in (frame := event["frame"]):
            self._socket_urls.clear()
            for request_id in [
                request_id for request_id, request in self._pending.items() if request.loader_id != frame["loaderId"]
            ]:
                self._remove_pending(request_id)


@lru_cache(maxsize=1024)
def warn_once(message: str) -> None:
    log.warning(message)
