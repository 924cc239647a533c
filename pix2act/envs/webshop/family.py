"""Registers WebShop's tasks."""

from functools import cache
from pathlib import Path

from pix2act.envs.base import Demonstrator
from pix2act.envs.page_family import PageTaskFamily
from pix2act.envs.registry import register_task_family
from pix2act.envs.scoring import Scoring
from pix2act.envs.task_name import TaskName, get_location
from pix2act.envs.webshop.scoring import WebShopScoring
from pix2act.errors import Pix2ActError
lazy from pix2act.browser.chromium import Browser
lazy from pix2act.envs.page import PageEnvironment
lazy from pix2act.envs.webshop.catalogue import get_generated_catalogue, open_catalogue
lazy from pix2act.envs.webshop.demonstrator import load_demonstrator
lazy from pix2act.envs.webshop.environment import Shop, WebShopEnvironment
lazy from pix2act.envs.webshop.goals import Splits
lazy from pix2act.envs.webshop.official import OfficialServer
lazy from pix2act.envs.webshop.shop import serve_shop
lazy from pix2act.envs.webshop.sources import find_data_files


class WebShopFamily(PageTaskFamily):
    """WebShop: webshop (generated products), webshop:DIRECTORY (its data files) or webshop:URL (its own server)."""

    def create_page_environment(self, task: str, browser: Browser) -> PageEnvironment:
        return WebShopEnvironment(browser, open_shop(task))

    def create_demonstrator(self, task: str) -> Demonstrator[PageEnvironment]:
        return load_demonstrator("shopper")

    def resolve_task(self, specification: str) -> str:
        source = _parse_source(specification)
        if isinstance(source, Path):
            find_data_files(source)  # raises if one is missing
            return TaskName(f"webshop:{source.name}", f"webshop:{source}")
        return f"webshop:{source}" if source else "webshop"

    def prepare_task(self, task: str) -> None:
        open_shop(task)

    def get_scoring(self, task: str) -> Scoring:
        return WebShopScoring()


def open_shop(task: str) -> Shop:
    """Starts the built-in shop, indexing its files if necessary, or waits for the official one."""
    return _open_source(_parse_source(get_location(task)))


@cache
def _open_source(source: OfficialServer | Path | None) -> Shop:
    if isinstance(source, OfficialServer):
        source.wait_until_ready()
        return Shop(
            source.url, Splits.from_official_count(), None, "assets" in source.allowed, "repeats" in source.allowed
        )
    catalogue = open_catalogue(source) if source else get_generated_catalogue()
    return Shop(serve_shop(catalogue), catalogue.splits, catalogue)


def _parse_source(specification: str) -> OfficialServer | Path | None:
    _, colon, option = specification.partition(":")
    if colon and not option:
        raise Pix2ActError("`webshop:` needs a directory of WebShop's data files, or a server's URL, after the colon")
    if option.lower().startswith(("http://", "https://")):
        return OfficialServer.from_address(option)
    return Path(option).expanduser().resolve() if option else None


register_task_family("webshop", WebShopFamily())
