"""Imports episodes from a directory of screenshots and a JSON Lines file of actions. See docs/data.md."""

import hashlib
import json
import logging
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from pix2act.data.jsonl.keys import KeyValidator, reject_duplicate_keys
from pix2act.data.jsonl.lines import ACTIONS_FILE, RejectedEpisodeError, decode_lines
from pix2act.data.shards import open_shard
from pix2act.data.store import EpisodeStore
from pix2act.episodes import Episode, EpisodeKey
from pix2act.errors import Pix2ActError
from pix2act.system.files import lock_directory
from pix2act.system.progress import create_progress_bar

KEPT, ALREADY_IMPORTED = "kept", "already imported"
FIRST_IMPORTED_SEED = 3 << 40  # above the search range, for episodes without a seed
_MAX_WARNINGS_PER_REASON = 5

log = logging.getLogger(__name__)


def import_jsonl(source: Path, output_directory: Path) -> Counter[str]:
    """Adds the episodes that `output_directory` lacks. Returns the episode count for `KEPT` and each skip reason."""
    path, store = _find_actions_file(source), EpisodeStore(output_directory)
    counts: Counter[str] = Counter()
    with path.open("rb") as file:
        episode_offsets = _index_lines(file, path)
        with (
            lock_directory(output_directory),
            store.open_writer() as writer,
            create_progress_bar("Importing", len(episode_offsets)) as progress_bar,
        ):
            duplicates = _DuplicateDetector(store)
            for offsets in episode_offsets:
                progress_bar.update()
                json_objects = {number: _read_line(file, number, offset) for number, offset in offsets.items()}
                try:
                    episode = decode_lines(json_objects, path.parent)
                except RejectedEpisodeError as error:
                    counts[error.reason] += 1
                    if counts[error.reason] <= _MAX_WARNINGS_PER_REASON:
                        progress_bar.clear()
                        log.warning("%s, %s", path, error)
                    continue
                digest = _compute_digest(episode)
                if episode.seed < 0:
                    episode = replace(episode, seed=FIRST_IMPORTED_SEED + int.from_bytes(digest[:5]))
                is_new = duplicates.add_digest(EpisodeKey(episode.task, episode.seed), digest)
                counts[KEPT if is_new else ALREADY_IMPORTED] += 1
                if is_new:
                    writer.add_episode(episode)
    return counts


class _DuplicateDetector:
    """Tracks the episodes of a store. A stored episode is decoded only if an imported one has the same key."""

    def __init__(self, store: EpisodeStore) -> None:
        self._digests: set[tuple[EpisodeKey, bytes]] = set()
        self._unread_locations: dict[EpisodeKey, list[tuple[Path, int]]] = defaultdict(list)
        for shard in map(open_shard, store.list_shard_paths()):
            for row in shard.get_episode_start_rows():
                self._unread_locations[shard.get_episode_key(row)].append((shard.path, row))

    def add_digest(self, key: EpisodeKey, digest: bytes) -> bool:
        """Returns whether the episode is new."""
        for path, row in self._unread_locations.pop(key, []):
            self._digests.add((key, _compute_digest(open_shard(path).read_episode(row))))
        is_new = (key, digest) not in self._digests
        self._digests.add((key, digest))
        return is_new


def _compute_digest(episode: Episode) -> bytes:
    steps = [
        (step.observation.digest.hex(), str(step.action), step.target and str(step.target.action))
        for step in episode.steps
    ]
    return hashlib.sha256(json.dumps([episode.raw_reward, steps]).encode()).digest()


def _find_actions_file(source: Path) -> Path:
    if not source.exists():
        raise Pix2ActError(f"{source} does not exist")
    if not source.is_dir():
        return source
    paths = list(source.glob(ACTIONS_FILE)) or list(source.glob("*.jsonl"))
    if len(paths) != 1:
        raise Pix2ActError(f"{source} has no {ACTIONS_FILE}; pass the path of the JSON Lines file")
    return paths[0]


def _index_lines(file: BinaryIO, path: Path) -> list[dict[int, int]]:
    """For each episode, the byte offsets of its lines by line number. The file need not fit in memory.

    An unparsable line aborts the import, because the episode that would lose a step is unknown.
    """
    episodes: dict[object, dict[int, int]] = defaultdict(dict)
    key_validator = KeyValidator(path)
    unnamed_line_numbers, offset = [], 0
    for number, text in enumerate(file, 1):
        if text.strip():
            fields = _parse_line(text, f"{path}, line {number}")
            name = fields.get("episode")
            if name is None:
                unnamed_line_numbers.append(number)
            episode_id = number if name is None else str(name)
            episodes[episode_id][number] = offset
            key_validator.validate_line(number, episode_id, fields)
        offset += len(text)
    if not episodes:
        raise Pix2ActError(f"{path} is empty")
    if 0 < len(unnamed_line_numbers) < len(episodes):
        raise Pix2ActError(
            f"{path}, line {unnamed_line_numbers[0]} has no 'episode'; give it on every line, or on none"
        )
    key_validator.validate_episodes()
    if unknown_keys := sorted(key_validator.unknown_keys):
        log.warning("%s: these keys are not used: %s", path, ", ".join(map(repr, unknown_keys)))
    return list(episodes.values())


def _parse_line(text: bytes, location: str) -> dict[str, Any]:
    try:
        fields = json.loads(text.decode("utf-8-sig"), object_pairs_hook=reject_duplicate_keys)
    except Pix2ActError as error:
        raise Pix2ActError(f"{location} {error}") from error
    except UnicodeDecodeError as error:
        raise Pix2ActError(f"{location} is not UTF-8 text; save the file as UTF-8") from error
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        raise Pix2ActError(f"{location} is not JSON ({cause}); each line must be one complete object") from error
    if not isinstance(fields, dict):
        raise Pix2ActError(f"{location} is not a JSON object; each line must be one step")
    return fields


def _read_line(file: BinaryIO, line_number: int, offset: int) -> dict[str, Any]:
    file.seek(offset)
    return _parse_line(file.readline(), f"line {line_number}")
