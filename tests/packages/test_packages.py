import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.registry import MockRegistry, create_tar

from pix2act.errors import Pix2ActError
from pix2act.packages import cache, fetch_package, get_package, list_packages


@pytest.fixture
def registry(tmp_path, monkeypatch):
    return MockRegistry(tmp_path, monkeypatch)


def test_the_manifest_keeps_held_out_packages_out_of_training():
    assert [package.name for package in list_packages(split="development")] == ["gentelella"]
    assert {package.name for package in list_packages("icons", "test")} == {"heroicons", "ionicons", "material-icons"}
    test_names = {package.name for package in list_packages("pages", "test")}
    assert test_names == {"material-dashboard", "startbootstrap-sb-admin"}


def test_a_scoped_package_has_its_registry_url():
    assert get_package("@tabler/preview").urls == ["https://registry.npmjs.org/@tabler/preview/-/preview-1.2.0.tgz"]


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(Pix2ActError, match="unknown package 'bulmma' \\(did you mean 'bulma'"):
        fetch_package("bulmma")


def test_a_package_is_cached_until_its_pin_changes(registry):
    archive_path = registry.publish_files("@acme/ui", {"old.css": "old"})
    directory = fetch_package("@acme/ui")
    assert directory == registry.cache_directory / "@acme" / "ui"
    archive_path.unlink()
    assert (fetch_package("@acme/ui") / "old.css").read_text() == "old"
    registry.publish_files("@acme/ui", {"new.css": "new"}, version="2.0.0")
    assert [path.name for path in fetch_package("@acme/ui").glob("*.css")] == ["new.css"]


def test_concurrent_calls_download_once(registry, monkeypatch):
    registry.publish_files("ui", {"a.css": "a"})
    download_url, urls = cache._download_url, []
    monkeypatch.setattr(cache, "_download_url", lambda url, name: urls.append(url) or download_url(url, name))
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(lambda name: (fetch_package(name) / "a.css").read_text(), ["ui"] * 4)) == ["a"] * 4
    assert len(urls) == 1


def test_a_debian_package_comes_from_the_second_mirror_without_its_links(registry):
    link = tarfile.TarInfo("./usr/jquery.js")
    link.type, link.linkname = tarfile.SYMTYPE, "../javascript/jquery.js"
    members = {"debian-binary": b"2.0", "data.tar.xz": create_tar({"./usr/a.html": "a", link.name: link}, "xz")}
    archive = b"!<arch>\n" + b"".join(
        f"{name:<48}{len(content):<10}`\n".encode() + content + b"\n" * (len(content) % 2)
        for name, content in members.items()
    )
    registry.publish_archive("acme-doc", archive, source="debian", pool_directory="pool/a")
    assert [path.name for path in (fetch_package("acme-doc") / "usr").iterdir()] == ["a.html"]


def test_a_different_hash_is_an_error_and_unpacks_nothing(registry):
    registry.publish_files("ui", {"a.css": "a"}).write_bytes(create_tar({"package/a.css": "b"}))
    with pytest.raises(Pix2ActError, match=r"^cannot fetch ui 1\.0\.0: \S+ has the hash sha512-\S+, expected sha512-"):
        fetch_package("ui")
    assert not (registry.cache_directory / "ui").exists()


def test_a_failed_download_names_the_url(registry):
    registry.publish_files("ui", {"a.css": "a"}).unlink()
    with pytest.raises(Pix2ActError, match=r"^cannot fetch ui 1\.0\.0: \S+/ui-1\.0\.0\.tgz: File not found$"):
        fetch_package("ui")


def test_a_path_outside_the_package_is_rejected(registry):
    registry.publish_files("ui", {"a.css": "a", "../../outside.css": "b"})
    with pytest.raises(Pix2ActError, match="outside the destination"):
        fetch_package("ui")
    assert not list(registry.cache_directory.rglob("*.css"))
