"""Lets one coroutine use either of Playwright's APIs.

With the sync API every call has finished before it is awaited, so the coroutine never suspends and needs no event loop.
"""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from typing import Any

from playwright.async_api import Error as PlaywrightError

from pix2act.browser import tab
from pix2act.envs.secrets import Secrets
from pix2act.errors import PageError, Pix2ActError

type PlaywrightObject = Any  # of the sync or the async API

_NAVIGATION_ERRORS = ("context was destroyed", "navigat", "Cannot find context", "Not attached to an active page")


class PageTimeoutError(PageError):
    """The page did not answer a call."""


class PlaywrightAdapter:
    """Awaits calls to either API. Its errors are one-line `PageError`s without the values of `secrets`."""

    def __init__(self, is_async: bool, secrets: Secrets) -> None:
        self.is_async = is_async
        self.secrets = secrets

    async def call(self, method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Calls a Playwright method. Only the async API can abandon a call, after `CALL_TIMEOUT_SECONDS`."""
        try:
            if not self.is_async:
                return method(*arguments, **options)
            return await asyncio.wait_for(method(*arguments, **options), tab.CALL_TIMEOUT_SECONDS)
        except TimeoutError:
            error: PageError = PageTimeoutError(f"the page did not answer within {tab.CALL_TIMEOUT_SECONDS:g} s")
        except PlaywrightError as cause:
            error = PageError(self.secrets.redact_text(str(cause)).partition("\n")[0])
        raise error  # outside the handler, so that the unredacted error is not its `__context__`

    async def call_user_function(self, function: Callable[[Any], Any], argument: Any) -> Any:
        result = function(argument)
        if not inspect.isawaitable(result):
            return result
        if not self.is_async:
            if inspect.iscoroutine(result):
                result.close()
            raise Pix2ActError("`until` and `before_action` may be async only with `run_async`")
        return await result

    async def call_blocking[T](self, function: Callable[..., T], *arguments: Any) -> T:
        """Calls `function` without blocking the caller's event loop, if there is one."""
        return await asyncio.to_thread(function, *arguments) if self.is_async else function(*arguments)

    async def sleep(self, page: PlaywrightObject, seconds: float) -> None:
        """The sync API delivers events only during its own calls, which rules out `time.sleep`."""
        if self.is_async:
            await asyncio.sleep(seconds)
            return
        try:
            await self.call(page.wait_for_timeout, 1000 * seconds)
        except PageError:
            if not page.is_closed():
                raise


def is_navigation_error(error: PageError) -> bool:
    return any(message in str(error) for message in _NAVIGATION_ERRORS)


def run_without_loop[T](coroutine: Coroutine[Any, Any, T]) -> T:
    """Returns the result of a coroutine that never suspends."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value
    coroutine.close()
    raise RuntimeError("the coroutine suspended, so it needs an event loop")
