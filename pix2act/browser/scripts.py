"""Loads JavaScript files that ship with a package."""

from functools import cache
from importlib.resources import files


@cache
def load_script(name: str, package: str = __package__) -> str:
    """The text of `js/NAME` in `package`."""
    return (files(package) / "js" / name).read_text(encoding="utf-8")
