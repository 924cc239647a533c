"""An official WebShop server that runs externally: its address and the user's permissions for it."""

import asyncio
import logging
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

import aiohttp

from pix2act.envs.webshop.server_lock import STARTUP_TIMEOUT_SECONDS, lock_server
from pix2act.errors import Pix2ActError
from pix2act.system.event_loop import run_sync

_PERMISSIONS = ("assets", "repeats")
_REQUEST_TIMEOUT = aiohttp.ClientTimeout(total=STARTUP_TIMEOUT_SECONDS, sock_connect=10)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OfficialServer:
    """Written `URL[?allow=assets+repeats]`.

    Attributes:
        url: without a trailing slash.
        allowed: `assets` lets its pages load styles and images from other hosts; `repeats` lets search and slips run
            although it is not on this machine.
    """

    url: str
    allowed: tuple[str, ...] = ()

    @classmethod
    def from_address(cls, address: str) -> Self:
        url, _, query = address.partition("?")
        allowed = set(query.removeprefix("allow=").split("+")) if query else set()
        if not allowed <= set(_PERMISSIONS):
            raise Pix2ActError(f"a WebShop URL's query must be allow=assets, repeats or assets+repeats, got {query}")
        try:
            parts = urlsplit(url)
            is_valid = parts.hostname and parts.port != 0 and not (parts.username or parts.fragment)
        except ValueError:
            is_valid = False
        if not is_valid:
            raise Pix2ActError(f"{url} is not a server's address, such as http://localhost:3000")
        return cls(url.rstrip("/"), tuple(sorted(allowed)))

    def __str__(self) -> str:
        return f"{self.url}?allow={'+'.join(self.allowed)}" if self.allowed else self.url

    def wait_until_ready(self) -> None:
        run_sync(self._open_first_goal())

    async def _open_first_goal(self) -> None:
        message = f"Waiting for {self.url}; a WebShop server that has just started must load its catalogue."
        asyncio.get_running_loop().call_later(5, log.info, message)
        try:
            async with (
                lock_server(self.url),
                aiohttp.request(
                    "GET", f"{self.url}/fixed_0", timeout=_REQUEST_TIMEOUT, allow_redirects=False
                ) as response,
            ):
                page = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Pix2ActError(f"the WebShop server at {self.url} did not answer ({type(error).__name__})") from error
        if b"instruction-text" not in page:
            raise Pix2ActError(f"{self.url}/fixed_0 is not a WebShop page with an instruction (HTTP {response.status})")
