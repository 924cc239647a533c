"""Measures whether the evaluation seeds of `pix2act learn` start on frames that training never saw."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pix2act.data.shards import open_shard
from pix2act.data.store import EpisodeStore
from pix2act.envs.base import Environment
from pix2act.envs.pool import run_episodes
from pix2act.episodes import EpisodeKey
from pix2act.errors import PageError
from pix2act.system.progress import create_progress_bar

_CONCURRENCY = 4


@dataclass(frozen=True)
class SeedOverlap:
    """Counts over the scored seeds' first frames; `seen_count` of them also start a training episode."""

    seed_count: int
    distinct_count: int
    seen_count: int

    def describe_seeds(self) -> str:
        if self.distinct_count == 1 < self.seed_count:
            return "the one page that all seeds give"
        if self.seen_count:
            return f"{self.seed_count} seeds, of which {self.seen_count} start as a training episode does"
        return "unseen seeds"


def measure_overlap(keys: Sequence[EpisodeKey], training_directories: Iterable[Path]) -> SeedOverlap:
    """Compares first frames by digest. An episode whose reset fails is not counted."""
    digests: list[bytes] = []

    async def read_first_digest(env: Environment, key: EpisodeKey) -> bytes:
        await env.reset(*key)
        return (await env.observe()).digest

    def on_result(key: EpisodeKey, result: bytes | PageError) -> None:
        bar.update()
        if isinstance(result, bytes):
            digests.append(result)

    with create_progress_bar("Comparing seeds", len(keys), "seed") as bar:
        run_episodes(keys, read_first_digest, on_result, _CONCURRENCY)
    shards = (
        open_shard(path) for directory in training_directories for path in EpisodeStore(directory).list_shard_paths()
    )
    training_digests = {
        shard.read_step(row).observation.digest for shard in shards for row in shard.get_episode_start_rows()
    }
    return SeedOverlap(len(digests), len(set(digests)), sum(digest in training_digests for digest in digests))
