"""Downloads pinned archives and unpacks them into the user's cache directory."""

import base64
import hashlib
import io
import shutil
import tarfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from filelock import FileLock
from platformdirs import user_cache_path

from pix2act.errors import Pix2ActError, add_error_context
from pix2act.packages.manifest import Package, get_package
from pix2act.system.progress import create_progress_bar

DOWNLOAD_TIMEOUT_SECONDS = 60  # for each socket operation
_CHUNK_SIZE = 1 << 20
_INTEGRITY_FILE = ".integrity"
_AR_SIGNATURE_SIZE, _AR_HEADER_SIZE = 8, 60


def get_packages_directory() -> Path:
    return user_cache_path("pix2act", appauthor=False) / "packages"


def fetch_package(name: str) -> Path:
    """The directory of the unpacked package, which is downloaded unless the pinned version is cached."""
    package = get_package(name)
    directory = get_packages_directory() / name
    if not _is_cached(package, directory):
        with add_error_context(f"cannot fetch {name} {package.version}", (Pix2ActError, OSError, tarfile.TarError)):
            directory.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(directory.with_name(f".{directory.name}.lock")):
                if not _is_cached(package, directory):  # another process may have fetched it meanwhile
                    _unpack_archive(package, _download_archive(package), directory)
    return directory


def _is_cached(package: Package, directory: Path) -> bool:
    integrity_path = directory / _INTEGRITY_FILE
    return integrity_path.is_file() and integrity_path.read_text() == package.integrity


def _download_archive(package: Package) -> bytes:
    failures = []
    for url in package.urls:
        try:
            archive = _download_url(url, package.name)
        except (OSError, HTTPException) as error:
            failures.append(f"{url}: {getattr(error, 'reason', error)}")
            continue
        algorithm = package.integrity.partition("-")[0]
        integrity = f"{algorithm}-{base64.b64encode(hashlib.new(algorithm, archive).digest()).decode()}"
        if integrity != package.integrity:
            raise Pix2ActError(f"{url} has the hash {integrity}, expected {package.integrity}")
        return archive
    raise Pix2ActError("; ".join(failures))


def _download_url(url: str, description: str) -> bytes:
    """`urlopen` reads HTTPS_PROXY, NO_PROXY, SSL_CERT_FILE and SSL_CERT_DIR."""
    content = io.BytesIO()
    with (
        urlopen(url, timeout=DOWNLOAD_TIMEOUT_SECONDS) as response,
        create_progress_bar(description, response.length, unit="B") as progress_bar,
    ):
        progress_bar.unit_scale = True
        while chunk := response.read(_CHUNK_SIZE):
            progress_bar.update(content.write(chunk))
    return content.getvalue()


def _unpack_archive(package: Package, archive: bytes, directory: Path) -> None:
    """Unpacks beside `directory` and renames, so that no reader sees a partial package."""
    temporary_directory = directory.with_name(f".{directory.name}.partial")
    shutil.rmtree(temporary_directory, ignore_errors=True)  # left by a process that was killed
    is_npm = package.source == "npm"
    try:
        with tarfile.open(fileobj=io.BytesIO(archive if is_npm else _read_deb_data(archive))) as tar:
            tar.extractall(temporary_directory, filter=_filter_member)
        # An npm archive has one top-level directory, of any name.
        content_directory = next(temporary_directory.iterdir()) if is_npm else temporary_directory
        (content_directory / _INTEGRITY_FILE).write_text(package.integrity)
        shutil.rmtree(directory, ignore_errors=True)
        content_directory.rename(directory)
    finally:
        shutil.rmtree(temporary_directory, ignore_errors=True)


def _filter_member(member: tarfile.TarInfo, destination: str) -> tarfile.TarInfo | None:
    """Skips links, which in Debian's packages point into other packages, and rejects paths outside `destination`."""
    return tarfile.data_filter(member, destination) if member.isfile() or member.isdir() else None


def _read_deb_data(archive: bytes) -> bytes:
    """The `data.tar.*` member of a Debian package, which is an `ar` archive."""
    offset = _AR_SIGNATURE_SIZE
    while header := archive[offset : offset + _AR_HEADER_SIZE]:
        start, size = offset + _AR_HEADER_SIZE, int(header[48:58])
        if header.startswith(b"data.tar"):
            return archive[start : start + size]
        offset = start + size + size % 2
    raise Pix2ActError("the archive has no data.tar member")
