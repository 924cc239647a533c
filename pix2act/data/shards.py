"""The file format of episodes: Arrow IPC files with one row per step, written atomically and memory-mapped."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pix2act.actions import Grid, parse_action
from pix2act.controls import decode_controls, encode_controls
from pix2act.episodes import (
    BoxColumn,
    CharColumn,
    ElementColumn,
    Episode,
    EpisodeKey,
    Layout,
    Observation,
    Step,
    Target,
)
from pix2act.errors import Pix2ActError, add_error_context
from pix2act.imaging.png import decode_png, encode_png
from pix2act.system.files import write_atomically

FORMAT_VERSION = 2
SUFFIX = ".arrow"
_METADATA_KEY = b"pix2act"
_TABLE_DTYPE = np.dtype("<i4")
_SCHEMA = pa.schema(
    {
        "task": pa.string(),
        "seed": pa.int64(),
        "source": pa.string(),
        "fingerprint": pa.string(),
        "raw_reward": pa.float64(),
        "step": pa.int32(),
        "steps": pa.int32(),
        "frame": pa.large_binary(),
        "header": pa.int32(),
        "action": pa.string(),
        "target": pa.string(),
        "buckets": pa.binary(),
        "chars": pa.binary(),
        "elements": pa.binary(),
        "marks": pa.binary(),
        "instruction": pa.string(),
        "controls": pa.string(),
    }
)
_COLUMNS_ADDED_IN_FORMAT_2 = ("instruction", "controls")
_SCHEMAS_BY_VERSION = {
    1: pa.schema(field for field in _SCHEMA if field.name not in _COLUMNS_ADDED_IN_FORMAT_2),
    FORMAT_VERSION: _SCHEMA,
}

Row = dict[str, Any]


def encode_episode(episode: Episode) -> list[Row]:
    """An episode's rows. They are a thirtieth of its size in memory, and cheap to send to another process."""
    episode_columns = {
        "task": episode.task,
        "seed": episode.seed,
        "source": episode.source,
        "fingerprint": episode.fingerprint,
        "raw_reward": episode.raw_reward,
        "steps": len(episode.steps),
        # A page's text can hold a lone surrogate, which Arrow cannot store.
        "instruction": episode.instruction and episode.instruction.encode(errors="replace").decode(),
    }
    return [episode_columns | {"step": index} | _encode_step(step) for index, step in enumerate(episode.steps)]


def write_shard(path: Path, rows: Sequence[Row]) -> None:
    grids = sorted({row["grid"].get_stored_fields() for row in rows})
    schema = _SCHEMA.with_metadata({_METADATA_KEY: json.dumps({"format_version": FORMAT_VERSION, "grids": grids})})
    pool = pa.system_memory_pool()  # Arrow's default pool permanently retains several times the largest shard
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open("wb") as file,
        pa.ipc.new_file(file, schema) as writer,
    ):
        columns = [pa.array([row.get(field.name) for row in rows], field.type, memory_pool=pool) for field in schema]
        writer.write_batch(pa.record_batch(columns, schema))


class Shard:
    """A memory-mapped file of episodes. Only the rows that are accessed are read from disk.

    Attributes:
        batch: the rows, migrated to the columns of `FORMAT_VERSION`. The file is not modified.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        context = f"{path} is damaged or is not a shard of episodes"
        with add_error_context(context, (pa.ArrowException, OSError, ValueError)):
            with pa.memory_map(str(path)) as source:
                reader = pa.ipc.open_file(source)
                self.grids = self._validate_schema(reader.schema)
                batch = reader.get_batch(0)
            batch.validate(full=True)
        self.batch = _migrate_batch(batch)
        self._columns = dict(zip(self.batch.schema.names, self.batch.columns, strict=True))

    def __len__(self) -> int:
        return len(self._columns["step"])

    def get_column(self, name: str) -> pa.Array:
        return self._columns[name]

    def get_value(self, name: str, row: int) -> Any:
        return self._columns[name][row].as_py()

    def read_step(self, row: int) -> Step:
        try:
            observation = Observation(decode_png(self.get_value("frame", row)), self.get_value("header", row))
            action, target = self.get_value("action", row), self.get_value("target", row)
            layout = None
            if self._columns["chars"][row].is_valid:
                layout = Layout(
                    chars=self._read_table("chars", row, len(CharColumn)),
                    elements=self._read_table("elements", row, len(ElementColumn)),
                    marks=self._read_table("marks", row, len(BoxColumn)),
                )
            return Step(
                observation,
                parse_action(action) if action else None,
                Target(parse_action(target), self._read_table("buckets", row, 2)) if target else None,
                layout,
                None if (controls := self.get_value("controls", row)) is None else decode_controls(controls),
            )
        except (imagecodecs.PngError, ValueError) as error:  # libpng's own message may arrive garbled
            raise Pix2ActError(f"{self.path} is damaged at row {row}") from error

    def get_episode_start_rows(self) -> list[int]:
        return np.flatnonzero(self.get_column("step").to_numpy() == 0).tolist()

    def get_episode_key(self, row: int) -> EpisodeKey:
        return EpisodeKey(self.get_value("task", row), self.get_value("seed", row))

    def read_episode(self, first_row: int) -> Episode:
        task, seed, step_count, raw_reward, source, fingerprint = (
            self.get_value(name, first_row) for name in ("task", "seed", "steps", "raw_reward", "source", "fingerprint")
        )
        steps = [self.read_step(row) for row in range(first_row, first_row + step_count)]
        return Episode(task, seed, steps, raw_reward, source, fingerprint, self.get_value("instruction", first_row))

    def read_episodes(self) -> Iterator[Episode]:
        return map(self.read_episode, self.get_episode_start_rows())

    def _read_table(self, name: str, row: int, column_count: int) -> NDArray[np.int32]:
        return np.frombuffer(self.get_value(name, row), _TABLE_DTYPE).reshape(-1, column_count)

    def _validate_schema(self, schema: pa.Schema) -> list[Grid]:
        """Returns the grids in the metadata of `schema`."""
        if _METADATA_KEY not in (schema.metadata or {}):
            raise ValueError("another program wrote it")
        metadata = json.loads(schema.metadata[_METADATA_KEY])
        if (version := metadata.get("format_version")) not in range(1, FORMAT_VERSION + 1):
            raise Pix2ActError(
                f"{self.path} has format version {version}, and this pix2act reads 1 to {FORMAT_VERSION}; "
                "upgrade pix2act"
            )
        grids = [Grid.from_stored_fields(fields, self.path) for fields in metadata["grids"]]
        if not schema.equals(_SCHEMAS_BY_VERSION[version]):
            raise ValueError(f"its columns differ from those of format version {version}")
        return grids


def concatenate_shards(shards: Iterable[Shard]) -> pa.Table:
    """The rows of `shards`, whatever their format versions, as one table. No data is copied."""
    return pa.Table.from_batches([shard.batch for shard in shards], _SCHEMA)


def _migrate_batch(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Format 1 lacks some columns. Its actions are a subset of format 2's."""
    for name in _COLUMNS_ADDED_IN_FORMAT_2:
        if name not in batch.schema.names:
            batch = batch.append_column(name, pa.nulls(len(batch), pa.string()))
    return batch


def open_shard(path: Path) -> Shard:
    """The shard at `path`, from an LRU cache of open shards."""
    try:  # not `add_error_context`: this runs for every training sample
        file_status = path.stat()
    except OSError as error:
        raise Pix2ActError(f"cannot read {path}: {error.strerror}") from error
    return _open_cached_shard(path, file_status.st_ino, file_status.st_mtime_ns)


@lru_cache(maxsize=4096)
def _open_cached_shard(path: Path, inode: int, mtime_ns: int) -> Shard:
    """`inode` and `mtime_ns` are in the cache key, so a replaced file is reopened."""
    return Shard(path)


def _encode_step(step: Step) -> Row:
    row: Row = {
        "frame": encode_png(step.observation.pixels),
        "header": step.observation.header,
        "grid": step.observation.grid,
        "action": step.action and str(step.action),
        "controls": None if step.controls is None else encode_controls(step.controls),
    }
    tables = step.layout.get_stored_tables() if step.layout else {}
    if step.target:
        row["target"] = str(step.target.action)
        tables = tables | {"buckets": step.target.buckets}
    return row | {name: table.astype(_TABLE_DTYPE).tobytes() for name, table in tables.items()}
