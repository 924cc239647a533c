"""A browser tab whose every call has a timeout."""

import asyncio
import base64
import contextlib
import json
from collections.abc import Awaitable, Sequence
from typing import Any

from playwright import async_api as playwright

from pix2act.episodes import Pixels
from pix2act.errors import PageError, TransientError
from pix2act.imaging.png import decode_png

Command = tuple[str, dict[str, Any]]  # a DevTools method and its parameters

CALL_TIMEOUT_SECONDS = 20.0


class BrowserLostError(TransientError):
    """The browser or renderer process died. The page did not cause it, so the operation can be retried."""


class Tab:
    """A page with its own cookies and storage. Every call has a timeout, and fails only with `PageError`."""

    def __init__(self, page: playwright.Page, session: playwright.CDPSession) -> None:
        self.page = page
        self.is_broken = False
        self._session = session
        self._lost: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        # A DevTools call to a crashed renderer is never answered, so do not wait for its timeout.
        page.on("crash", lambda _: self._mark_lost())
        page.on("close", lambda _: self._mark_lost())

    async def send_command(self, method: str, parameters: dict[str, Any] | None = None) -> dict[str, Any]:
        return await self.await_with_timeout(self._session.send(method, parameters))

    async def send_commands(self, commands: Sequence[Command]) -> None:
        """Sends commands in order, pipelined: none waits for the previous response."""
        await self.await_with_timeout(asyncio.gather(*(self._session.send(*command) for command in commands)))

    async def evaluate_expression(self, expression: str, context_id: int | None = None) -> Any:
        """Returns an expression's JSON value, awaited if it is a promise. `context_id` selects an iframe's context."""
        options = {"expression": expression, "returnByValue": True, "awaitPromise": True}
        if context_id is not None:
            options["contextId"] = context_id
        reply = await self.send_command("Runtime.evaluate", options)
        if details := reply.get("exceptionDetails"):
            exception = details.get("exception", {})
            description = str(exception.get("description") or exception.get("value") or details["text"])
            raise PageError(description.splitlines()[0])
        return reply["result"].get("value")

    async def call_function(self, function: str, *arguments: Any, context_id: int | None = None) -> Any:
        """Calls a JavaScript function. `arguments` are serialized as JSON, so no string is run as code."""
        return await self.evaluate_expression(f"{function}(...{json.dumps(arguments)})", context_id)

    async def open_url(self, url: str) -> None:
        await self.await_with_timeout(self.page.goto(url, timeout=0))

    async def capture_screenshot(self) -> Pixels:
        reply = await self.send_command("Page.captureScreenshot", {"format": "png", "optimizeForSpeed": True})
        return decode_png(base64.b64decode(reply["data"]))

    async def close(self) -> None:
        self.is_broken = True
        with contextlib.suppress(playwright.Error, TimeoutError):
            await asyncio.wait_for(self.page.context.close(), CALL_TIMEOUT_SECONDS)

    async def await_with_timeout[T](self, call: Awaitable[T]) -> T:
        """Awaits a Playwright call for at most `CALL_TIMEOUT_SECONDS`."""
        task = asyncio.ensure_future(call)
        # Retrieves the exception, so that asyncio does not log it for an abandoned call.
        task.add_done_callback(lambda future: future.cancelled() or future.exception())
        futures: list[asyncio.Future[Any]] = [task, self._lost]
        await asyncio.wait(futures, timeout=CALL_TIMEOUT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        if task.done() and not isinstance(task.exception(), playwright.Error):
            return task.result()
        self.is_broken = True
        reason = str(task.exception()).splitlines()[0] if task.done() else None
        is_lost = self._lost.done() or (reason and ("has been closed" in reason or "crashed" in reason))
        if is_lost or not await self._is_browser_responsive() or self._lost.done():
            raise BrowserLostError("the browser or its page died")
        raise PageError(reason or f"the page did not answer within {CALL_TIMEOUT_SECONDS:g} s")

    async def _is_browser_responsive(self) -> bool:
        """A crashed or hung browser first appears as a page failure. Reading cookies involves no page."""
        try:
            await asyncio.wait_for(self.page.context.cookies(), CALL_TIMEOUT_SECONDS)
        except playwright.Error, TimeoutError:
            return False
        return True

    def _mark_lost(self) -> None:
        self.is_broken = True
        if not self._lost.done():
            self._lost.set_result(None)
