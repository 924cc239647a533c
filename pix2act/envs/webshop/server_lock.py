"""Serializes the requests to an official WebShop server, whose routes share state without synchronization.

Its `/done` route iterates over all sessions while other requests add to them, and deletes a logger that concurrent
purchases for one goal share. Either race is an HTTP 500. A session ID per episode would not prevent the first.
"""

import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from urllib.parse import urlsplit

from filelock import AsyncFileLock, Timeout
from playwright import async_api as playwright

from pix2act.browser.hosts import LOCAL_HOSTS, get_host, matches_host
from pix2act.browser.tab import Command, Tab
from pix2act.envs.webshop.catalogue import get_cache_directory
from pix2act.errors import PageError, Pix2ActError

STARTUP_TIMEOUT_SECONDS = 1800  # the server's first request makes it read 5.5 GB of JSON, with the lock held
_POLL_INTERVAL_SECONDS = 0.005


@asynccontextmanager
async def lock_server(url: str) -> AsyncIterator[None]:
    """Excludes this user's other tasks, threads and processes from the server at `url`."""
    host = "localhost" if matches_host(get_host(url), LOCAL_HOSTS) else get_host(url)
    digest = hashlib.sha256(f"{host}:{urlsplit(url).port}".encode()).hexdigest()[:16]
    lock_path = get_cache_directory() / f"server-{digest}.lock"
    async with AsyncExitStack() as stack:
        try:
            lock_path.parent.mkdir(parents=True, exist_ok=True)
            lock = AsyncFileLock(lock_path, run_in_executor=False)
            await stack.enter_async_context(await lock.acquire(STARTUP_TIMEOUT_SECONDS, _POLL_INTERVAL_SECONDS))
        except Timeout:
            raise PageError(f"timed out after {STARTUP_TIMEOUT_SECONDS} s waiting for {lock_path} ({url})") from None
        except OSError as error:
            raise Pix2ActError(f"cannot lock {lock_path} ({error.strerror}); set XDG_CACHE_HOME") from error
        yield


class SerializedTab(Tab):
    """Holds the server's lock during input events, whose handlers in js/webshop.js send synchronous requests.

    Waiting for the lock does not count towards a call's timeout. Screenshots and asset loads do not take it.
    """

    def __init__(self, page: playwright.Page, session: playwright.CDPSession, server_url: str) -> None:
        super().__init__(page, session)
        self._server_url = server_url

    async def send_commands(self, commands: Sequence[Command]) -> None:
        async with lock_server(self._server_url) if commands else nullcontext():
            await super().send_commands(commands)
