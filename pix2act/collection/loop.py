"""The resumable loop that fills a store: it runs only the episodes that the store lacks."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from pix2act.data.store import EpisodeStore
from pix2act.envs.base import TaskFamily
from pix2act.envs.pool import EpisodeFunction, run_episodes
from pix2act.envs.stored_names import match_stored_task
from pix2act.episodes import Episode, EpisodeKey
from pix2act.errors import PageError, Pix2ActError
from pix2act.system.files import lock_directory
from pix2act.system.progress import create_progress_bar

DEFAULT_CONCURRENCY = 4

# SIGKILL loses the episodes that are not yet in a shard. A shard is also written whenever the episode count doubles,
# so that a short run keeps most of its work and a long one does not create many small files.
_MIN_SHARD_EPISODES = 16

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Skipped:
    """An episode that ran without an error and is not to be stored."""

    reason: str


@dataclass
class CollectionSummary:
    """Counts for one call. `episode_count`, `frame_count` and `win_count` are of the added episodes."""

    episode_count: int = 0
    frame_count: int = 0
    win_count: int = 0
    already_stored_count: int = 0
    skip_counts: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)


def fill_store(
    directory: Path,
    episode_keys: Sequence[EpisodeKey],
    run_episode: EpisodeFunction[Episode | Skipped],
    title: str,
    concurrency: int = DEFAULT_CONCURRENCY,
    family: TaskFamily[Any] | None = None,
) -> CollectionSummary:
    """Makes `directory` hold `episode_keys`. Failed episodes are left out with a warning, unless all of them fail."""
    store, summary = EpisodeStore(directory), CollectionSummary()
    tasks = {key.task for key in episode_keys}
    match_task = cache(lambda stored_name: match_stored_task(stored_name, tasks))

    def store_result(key: EpisodeKey, result: Episode | Skipped | PageError) -> None:
        bar.update()
        if isinstance(result, PageError):
            summary.errors.append(f"{key.task}, seed {key.seed}: {result}")
        elif isinstance(result, Skipped):
            summary.skip_counts[result.reason] += 1
        else:
            writer.add_episode(result)
            summary.episode_count += bool(result.steps)
            summary.frame_count += len(result.steps)
            summary.win_count += result.won
            if summary.episode_count >= _MIN_SHARD_EPISODES and summary.episode_count.bit_count() == 1:
                writer.flush()

    with lock_directory(directory):
        stored_keys = {EpisodeKey(match_task(task), seed) for task, seed in store.list_keys()}
        missing_keys = [key for key in episode_keys if key not in stored_keys]
        summary.already_stored_count = len(episode_keys) - len(missing_keys)
        with (
            store.open_writer() as writer,
            create_progress_bar(title, len(missing_keys), hidden=not missing_keys) as bar,
        ):
            run_episodes(missing_keys, run_episode, store_result, concurrency, family=family)
    if errors := summary.errors:
        if len(errors) == len(episode_keys):
            raise Pix2ActError(f"every episode ended in an error; the first was {errors[0]}")
        log.warning("%d episodes ended in an error and were not stored; the first was %s", len(errors), errors[0])
    return summary
