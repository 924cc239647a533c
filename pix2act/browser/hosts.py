"""Host patterns, and the proxy setting that restricts Chromium to them."""

import socket
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from urllib.parse import urlsplit

lazy from playwright.async_api import ProxySettings  # matching hosts does not need Playwright

LOCAL_HOSTS = ("localhost", "*.localhost", "127.0.0.1", "0.0.0.0", "::1")


def get_host(url: str) -> str:
    return urlsplit(url).hostname or ""


def matches_host(host: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(host, pattern) for pattern in patterns)


def create_allowlist_proxy(patterns: Sequence[str]) -> ProxySettings:
    """Routes every host that does not match `patterns` to a proxy that refuses every connection.

    It acts in the network stack, so it also covers redirects, iframes, workers, WebSockets and new windows.
    """
    bypass_rules = [f"[{pattern}]" if ":" in pattern else pattern for pattern in patterns]
    # The first rule drops Chromium's own exceptions, which include link-local addresses.
    return {
        "server": f"http://127.0.0.1:{_reserve_closed_port().getsockname()[1]}",
        "bypass": ",".join(["<-loopback>", *bypass_rules]),
    }


@cache
def _reserve_closed_port() -> socket.socket:
    """Returns a socket that is bound, so that no other process can use its port, and never listens."""
    bound_socket = socket.socket()
    bound_socket.bind(("127.0.0.1", 0))
    return bound_socket
