"""Rejects keys in an import file that would otherwise change an episode's meaning silently."""

import difflib
import re
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any

from pix2act.errors import Pix2ActError
lazy from pix2act.data.jsonl.schema import STEP_KEYS

_WORD_PATTERN = re.compile("[A-Z]?[a-z]+|[A-Z]+")  # in snake_case or camelCase
_OUTCOME_PATTERN = re.compile("rewards?|scores?|succe.*|fail.*|w[io]n|los[st]|outcome|result|passed|solved|correct")


class KeyValidator:
    """Checks the unknown keys of the file at `path`, and collects those that are safe to ignore in `unknown_keys`."""

    def __init__(self, path: Path) -> None:
        self.unknown_keys: set[str] = set()
        self._path = path
        self._episodes_with_reward: set[object] = set()
        self._outcome_keys: dict[object, tuple[int, str]] = {}

    def validate_line(self, line_number: int, episode_id: object, fields: dict[str, Any]) -> None:
        """Raises `Pix2ActError` for a key that resembles a known key, unless that key has a value on this line."""
        if "reward" in fields:
            self._episodes_with_reward.add(episode_id)
        for key in sorted(fields.keys() - STEP_KEYS):
            for known_key in _find_similar_keys(key):
                if fields.get(known_key) is None or _normalize_key(key) == _normalize_key(known_key):
                    raise Pix2ActError(
                        f"{self._path}, line {line_number} has the unknown key {key!r} (did you mean {known_key!r}?)"
                    )
            self.unknown_keys.add(key)
            if any(_OUTCOME_PATTERN.fullmatch(word.lower()) for word in _WORD_PATTERN.findall(key)):
                self._outcome_keys.setdefault(episode_id, (line_number, key))

    def validate_episodes(self) -> None:
        """Raises `Pix2ActError` if an episode would be a win by default although another key states its outcome."""
        for episode_id, (line_number, key) in self._outcome_keys.items():
            if episode_id not in self._episodes_with_reward:
                raise Pix2ActError(
                    f"{self._path}, line {line_number} has the unknown key {key!r} and its episode has no 'reward', "
                    "so it would be imported as a win; add 'reward'"
                )


def reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` for `json.loads`, which by default keeps only a repeated key's last value."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise Pix2ActError(f"has the key {key!r} twice")
        fields[key] = value
    return fields


def _normalize_key(key: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", key).casefold()))


@lru_cache(maxsize=1024)
def _find_similar_keys(key: str) -> list[str]:
    """The known key that is closest to `key` or has the same letters, if there is one."""
    normalized = _normalize_key(key)
    transposed = [known_key for known_key in STEP_KEYS if sorted(known_key) == sorted(normalized)]
    return transposed or difflib.get_close_matches(normalized, STEP_KEYS, n=1, cutoff=0.8)
