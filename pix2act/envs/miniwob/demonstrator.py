"""Finds the scripted demonstrator of a MiniWoB++ task."""

import re
from functools import cache
from importlib.resources import files

from pix2act.browser.scripts import load_script


@cache
def load_demonstrator_scripts() -> dict[str, str]:
    """Maps the name of each MiniWoB++ page that has a demonstrator to the script that defines it."""
    names = [file.name for file in (files(__package__) / "js" / "demonstrators").iterdir()]
    sources = [load_script(f"demonstrators/{name}", __package__) for name in names]
    return {
        page: source
        for source in sources
        for page_list in re.findall(r'teach\(\s*(\[[^\]]*\]|"[^"]*")', source)
        for page in re.findall(r'"([^"]+)"', page_list)
    }
