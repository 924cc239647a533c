"""A mock package registry on loopback."""

import base64
import hashlib
import io
import tarfile

from pix2act.browser.server import serve_directory
from pix2act.packages import Package


def create_tar(files, compression="gz"):
    """`files` maps each path to its text, or to a `TarInfo` without content."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as tar:
        for path, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                tar.addfile(content)
            else:
                member = tarfile.TarInfo(path)
                member.size = len(content.encode())
                tar.addfile(member, io.BytesIO(content.encode()))
    return buffer.getvalue()


class MockRegistry:
    """Replaces the manifest, the registries' addresses and the cache directory."""

    def __init__(self, directory, monkeypatch):
        self.directory, self.cache_directory, self.packages = directory / "registry", directory / "packages", {}
        self.url = serve_directory(self.directory)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr("pix2act.packages.manifest.NPM_REGISTRY", self.url)
        monkeypatch.setattr("pix2act.packages.manifest.DEBIAN_MIRRORS", (f"{self.url}/mirror", f"{self.url}/snapshot"))
        monkeypatch.setattr("pix2act.packages.manifest.load_manifest", lambda: self.packages)
        monkeypatch.setattr("pix2act.packages.cache.get_packages_directory", lambda: self.cache_directory)

    def publish_archive(self, name, archive, **fields):
        """Pins the archive and serves it at the package's last address. Returns its path."""
        integrity = f"sha512-{base64.b64encode(hashlib.sha512(archive).digest()).decode()}"
        defaults = {"version": "1.0.0", "license": "MIT", "source": "npm", "kind": "pages", "split": "training"}
        self.packages[name] = Package(name, integrity=integrity, **defaults | fields)
        path = self.directory / self.packages[name].urls[-1].removeprefix(f"{self.url}/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(archive)
        return path

    def publish_files(self, name, files, **fields):
        archive = create_tar({f"package/{path}": content for path, content in files.items()})
        return self.publish_archive(name, archive, **fields)
