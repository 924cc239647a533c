"""The fonts and dictionary words of the training packages."""

import base64
import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from pix2act.envs.generated.assets import read_words
from pix2act.packages import fetch_package, list_packages

_SYSTEM_FONTS = ("Liberation Sans", "Liberation Sans", "DejaVu Sans", "Liberation Serif")
_REGULAR_WEIGHTS, _BOLD_WEIGHTS = (300, 400, 400, 400, 400, 500), (600, 700, 700)


@dataclass(frozen=True)
class Resources:
    """`font_families` maps each family's weights to their WOFF2 files."""

    font_families: list[dict[int, Path]]
    words: list[str]

    @classmethod
    def load(cls) -> Self:
        """Fetches the packages that are not cached."""
        font_families = [
            {int(path.name.split("-")[-2]): path for path in directory.glob("files/*-latin-[1-9]00-normal.woff2")}
            for directory in (fetch_package(package.name) for package in list_packages("fonts", "training"))
        ]
        words = [word for package in list_packages("words", "training") for word in read_words(package.name)]
        return cls(font_families, words)

    def sample_font(self, rng: random.Random) -> list[dict[str, str]]:
        """A regular and a bold face, each as `{"data": BASE64}` or `{"local": NAME}`."""
        if not self.font_families or rng.random() < 0.15:
            name = rng.choice(_SYSTEM_FONTS)
            return [{"local": name}, {"local": f"{name} Bold"}]
        paths_by_weight = rng.choice(self.font_families)
        weights = (
            rng.choice([weight for weight in candidates if weight in paths_by_weight] or [400])
            for candidates in (_REGULAR_WEIGHTS, _BOLD_WEIGHTS)
        )
        return [{"data": _read_base64(paths_by_weight[weight])} for weight in weights]

    def sample_words(self, rng: random.Random, word_count: int) -> list[str]:
        return rng.sample(self.words, min(word_count, len(self.words)))


@cache
def _read_base64(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()
