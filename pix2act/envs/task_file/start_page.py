"""Locates the page on which a task's episodes start."""

import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from pix2act.browser.hosts import LOCAL_HOSTS, get_host, matches_host
from pix2act.browser.server import is_served, serve_private_directory
from pix2act.errors import Pix2ActError

_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class StartPage:
    """A remote page or a local file. For a file, the first use of `url` or `host` starts its server.

    Attributes:
        address: an http(s) URL, or a URL relative to `directory`.
        directory: the document root of a local file; None for an http(s) URL.
        is_isolated: whether the server serves only the page's own file.
        private_file: a credential that the server never serves.
    """

    address: str
    directory: Path | None = None
    is_isolated: bool = False
    private_file: Path | None = None

    @property
    def file_path(self) -> Path | None:
        return self.directory and self.directory / unquote(urlsplit(self.address).path)

    @property
    def url(self) -> str:
        if not self.directory:
            return self.address
        only_file = self.file_path if self.is_isolated else None
        return f"{serve_private_directory(self.directory, only_file, self.private_file)}/{self.address}"

    @property
    def host(self) -> str:
        """In the ASCII (IDNA) form that the browser reports."""
        return get_host(self.url).encode("idna").decode()

    @property
    def origin(self) -> str:
        """As the browser serializes it, without a default port."""
        parts = urlsplit(self.url)
        port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
        return f"{parts.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}{port}"

    @property
    def server_id(self) -> str:
        """Equal for pages on one server, whichever name of this machine they use. Starts no server."""
        if self.directory:
            return str(self.directory)
        parts = urlsplit(self.address)
        host = socket.gethostname() if matches_host(self.host, LOCAL_HOSTS) else self.host
        return f"{host}:{parts.port or _DEFAULT_PORTS[parts.scheme]}"

    def is_same_host(self, url: str) -> bool:
        """Whether `url` is on this page's host, and uses https if this page does."""
        return get_host(url) == self.host and urlsplit(url).scheme in ("https", urlsplit(self.url).scheme)

    def is_allowed_by(self, host_patterns: Sequence[str]) -> bool:
        """Whether the page is a local file, or its host matches one of `host_patterns`."""
        return bool(self.directory) or matches_host(get_host(self.address), host_patterns)

    def __str__(self) -> str:
        return str(self.directory / unquote(self.address)) if self.directory else self.address


def locate_page(url: str, base_directory: Path, root: Path | None = None) -> StartPage:
    """Resolves an http(s) URL, or a file path relative to `base_directory`. Starts no server.

    `root` is a file's document root; by default, the file's own directory.
    """
    if re.match(r"https?://", url, re.IGNORECASE):
        try:
            is_valid = StartPage(url).host and urlsplit(url).port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise Pix2ActError(f"{url!r} is not a valid URL")
        return StartPage(url)
    path, suffix = _find_file(url, base_directory)
    directory = (root or path.parent).resolve()
    if not is_served(path, directory):
        raise Pix2ActError(f"{path} is hidden, or lies outside {directory}")
    return StartPage(quote(path.relative_to(directory).as_posix()) + suffix, directory)


def _find_file(url: str, base_directory: Path) -> tuple[Path, str]:
    """Returns the file that `url` names, and the query and fragment that follow its path."""
    reference = url.removeprefix("file://").replace("\\", "/")
    url_path = re.split("[?#]", reference)[0]
    for candidate, suffix in ((reference, ""), (unquote(url_path), reference[len(url_path) :])):
        if (path := base_directory / Path(candidate).expanduser()).is_file():
            return path.resolve(), suffix
    raise Pix2ActError(f"there is no file {base_directory / url_path}; a web address starts with http:// or https://")
