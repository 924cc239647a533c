"""Loads the package's data files, and expands the templates of data/templates.yaml."""

import random
import re
from functools import cache
from importlib.resources import files

import yaml

_WEIGHT_PATTERN = re.compile(r"(?:(\d+)\* )?(.*)")
_SECTION_PATTERN = re.compile(r"<(\w+)>")
_CHOICE_PATTERN = re.compile(r"\(([^()]*)\)")


def read_data_file(name: str) -> str:
    return (files(__package__) / "data" / name).read_text(encoding="utf-8")


def read_data_lines(name: str) -> list[str]:
    """The lines of a data file, without comments."""
    return [line for line in read_data_file(name).splitlines() if line and not line.startswith("#")]


def split_list(text: str) -> tuple[str, ...]:
    """The non-empty items of a comma-separated list."""
    return tuple(filter(None, map(str.strip, text.split(","))))


@cache
def load_templates() -> dict[str, list[str]]:
    """Each section's templates, repeated by their weights."""
    return {
        section: [
            template for weight, template in _WEIGHT_PATTERN.findall(text) if template for _ in range(int(weight or 1))
        ]
        for section, text in yaml.safe_load(read_data_file("templates.yaml")).items()
    }


def sample_template(section: str, rng: random.Random) -> str:
    """A template of `section` with its choices and references resolved, and its fields still to fill."""
    template = _CHOICE_PATTERN.sub(lambda match: rng.choice(match[1].split("|")), rng.choice(load_templates()[section]))
    return " ".join(_SECTION_PATTERN.sub(lambda match: sample_template(match[1], rng), template).split())


def expand_template(section: str, rng: random.Random, **fields: str) -> str:
    """A random template of `section`, filled with `fields`. Their text is inserted verbatim."""
    return sample_template(section, rng).format_map(fields)
