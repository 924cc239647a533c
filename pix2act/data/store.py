"""Reads and writes a directory of shards."""

import time
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import pyarrow as pa

from pix2act.data.shards import SUFFIX, Row, concatenate_shards, encode_episode, open_shard, write_shard
from pix2act.episodes import Episode, EpisodeKey
from pix2act.errors import Pix2ActError


class EpisodeStore:
    """The episodes in the directory `folder`. It is append-only, so it can be read during a write."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)

    def list_shard_paths(self) -> list[Path]:
        return sorted(self.folder.glob(f"*{SUFFIX}"))

    def episodes(self) -> Iterator[Episode]:
        """Yields every episode, decoding one at a time."""
        for path in self.list_shard_paths():
            yield from open_shard(path).read_episodes()

    def list_keys(self) -> list[EpisodeKey]:
        """The stored task name and seed of every episode, without reading a frame."""
        shards = map(open_shard, self.list_shard_paths())
        return [shard.get_episode_key(row) for shard in shards for row in shard.get_episode_start_rows()]

    def read_table(self) -> pa.Table:
        """Every step as a row of one memory-mapped table, with the columns of the current shard format."""
        return concatenate_shards(map(open_shard, self.list_shard_paths()))

    def open_writer(self, flush_interval_seconds: float = 30) -> EpisodeWriter:
        return EpisodeWriter(self.folder, flush_interval_seconds)


class EpisodeWriter:
    """Buffers episodes, and writes a shard every `flush_interval_seconds` and on leaving its `with` block."""

    _MAX_ROWS = 8192

    def __init__(self, directory: Path, flush_interval_seconds: float) -> None:
        self._directory = directory
        self._flush_interval_seconds = flush_interval_seconds
        self._rows: list[Row] = []
        self._last_flush_time = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()

    def add_episode(self, episode: Episode) -> None:
        self.add_rows(encode_episode(episode))

    def add_rows(self, rows: Sequence[Row]) -> None:
        self._rows += rows
        is_due = time.monotonic() - self._last_flush_time >= self._flush_interval_seconds
        if is_due or len(self._rows) >= self._MAX_ROWS:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            write_shard(self._directory / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}{SUFFIX}", self._rows)
        self._rows, self._last_flush_time = [], time.monotonic()


def find_shards(path: Path) -> list[Path]:
    """The shards in the directory `path`, or `path` itself if it is a file. Raises if there are none."""
    if not path.exists():
        raise Pix2ActError(f"{path} does not exist")
    if paths := EpisodeStore(path).list_shard_paths() if path.is_dir() else [path]:
        return paths
    subdirectories = sorted({str(shard.parent) for shard in path.glob(f"*/*{SUFFIX}")})
    raise Pix2ActError(
        f"{path} holds no episodes" + (f"; try {' or '.join(subdirectories[:3])}" if subdirectories else "")
    )
