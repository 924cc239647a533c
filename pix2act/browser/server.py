"""Serves one directory on loopback."""

import contextlib
import json
import secrets
import threading
from functools import cache, partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

_SNIFFED_BYTES = 64


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    policy_header = ("Content-Security-Policy", "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:")

    def guess_type(self, path: Any) -> str:
        content_type = super().guess_type(path)
        return f"{content_type}; charset=utf-8" if content_type.startswith("text/") else content_type

    def list_directory(self, path: Any) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "max-age=31536000, immutable")  # halves the time of a reload
        self.send_header(*self.policy_header)
        super().end_headers()

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # a closing tab can disconnect at any time
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Disables the access log."""


class _PrivateHandler(_Handler):
    policy_header = ("Referrer-Policy", "same-origin")  # the host name is the access token

    def __init__(self, *args: Any, host: str, only_file: Path | None, private_file: Path | None, **kwargs: Any) -> None:
        self._host = host
        self._only_file = only_file
        self._private_file = private_file
        super().__init__(*args, **kwargs)

    def send_head(self) -> Any:
        host = self.headers.get("Host", "").partition(":")[0]
        if secrets.compare_digest(host.encode(), self._host.encode()) and self._is_allowed_file():
            return super().send_head()
        self.send_error(HTTPStatus.NOT_FOUND)
        return None

    def do_POST(self) -> None:
        """Responds to a form submission with the target file, as a file:// URL does."""
        self.close_connection = True
        if (length := self.headers.get("Content-Length", "")).isdecimal():
            self.rfile.read(int(length))
        self.do_GET()

    def _is_allowed_file(self) -> bool:
        path = Path(self.translate_path(self.path))
        if self._only_file not in (None, path) or not is_served(path, Path(self.directory)):
            return False
        with contextlib.suppress(OSError):
            if self._private_file and path.samefile(self._private_file):
                return False
        return not _is_storage_state(path)


def _is_storage_state(path: Path) -> bool:
    """Recognizes a login that Playwright saved, which may belong to another task in the same directory."""
    with contextlib.suppress(OSError, ValueError), path.open("rb") as file:
        if b'"cookies"' in (head := file.read(_SNIFFED_BYTES)):
            state = json.loads(head + file.read())
            return isinstance(state, dict) and {"cookies", "origins"} <= state.keys()
    return False


def is_served(path: Path, directory: Path) -> bool:
    """False for what a private server refuses: hidden files such as .env, and symlinks out of `directory`."""
    path = path.resolve()
    if not path.is_relative_to(directory):
        return False
    return not any(name.startswith(".") for name in path.relative_to(directory).parts)


@cache
def serve_directory(directory: Path) -> str:
    """Returns the URL of a server that runs until the process exits. Its pages cannot load from other origins."""
    return f"http://127.0.0.1:{_start_server(partial(_Handler, directory=str(directory)))}"


@cache
def serve_private_directory(directory: Path, only_file: Path | None = None, private_file: Path | None = None) -> str:
    """Returns the URL of a server for `directory` that other users of the machine cannot read.

    It accepts only a random host name. Chromium resolves every name under .localhost to loopback, and unlike a
    secret path, a secret name leaves links such as /style.css working. With `only_file`, no other file is served.
    `private_file` is never served.
    """
    host = f"{secrets.token_hex(16)}.localhost"
    handler = partial(
        _PrivateHandler, host=host, only_file=only_file, private_file=private_file, directory=str(directory.resolve())
    )
    return f"http://{host}:{_start_server(handler)}"


def _start_server(handler: Any) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
