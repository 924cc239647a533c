"""Ensures that the demonstrations of `pix2act learn` teach `done`, or explains why they cannot."""

import contextlib
import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pix2act.actions import InvalidActionError
from pix2act.collection.loop import DEFAULT_CONCURRENCY
from pix2act.data.shards import SUFFIX, encode_episode, write_shard
from pix2act.data.store import EpisodeStore
from pix2act.envs.base import Environment
from pix2act.envs.done import has_done_step
from pix2act.envs.labeling import add_done_step
from pix2act.envs.pool import run_episodes
from pix2act.envs.stored_names import match_stored_task
from pix2act.episodes import EpisodeKey
from pix2act.system.progress import create_progress_bar

log = logging.getLogger(__name__)


def complete_demonstrations(task: str, directory: Path, output_directory: Path) -> Path:
    """Replays the wins in `directory` that lack the `done` step, and returns the directory to train on.

    If any replay wins again, that is `output_directory`, which receives a copy of every episode. `directory` is never
    modified.
    """
    if (shard_path := output_directory / f"demonstrations{SUFFIX}").exists():
        return output_directory
    episodes = list(EpisodeStore(directory).episodes())
    indices_by_key: dict[EpisodeKey, list[int]] = defaultdict(list)
    for index, episode in enumerate(episodes):
        is_imitated_win = episode.won and any(step.target for step in episode.steps)
        if is_imitated_win and not has_done_step(episode) and match_stored_task(episode.task, [task]) == task:
            indices_by_key[EpisodeKey(task, episode.seed)].append(index)

    async def complete_episodes(env: Environment, key: EpisodeKey) -> None:
        for index in indices_by_key[key]:
            with contextlib.suppress(InvalidActionError):  # it was recorded in a larger viewport
                episodes[index] = await add_done_step(env, replace(episodes[index], task=task))

    with create_progress_bar("Replaying wins", len(indices_by_key), hidden=not indices_by_key) as bar:
        run_episodes(list(indices_by_key), complete_episodes, lambda *_: bar.update(), DEFAULT_CONCURRENCY)
    is_completed = [has_done_step(episodes[index]) for indices in indices_by_key.values() for index in indices]
    if not any(is_completed):
        return directory
    log.info("Added the `done` step to %d of the %d wins that lacked it.", sum(is_completed), len(is_completed))
    write_shard(shard_path, [row for episode in episodes for row in encode_episode(episode)])
    return output_directory


def find_stopping_problem(directory: Path, is_safe: bool, can_search: bool) -> str | None:
    """Why training on `directory` cannot teach `done`; None if it can.

    Args:
        directory: the demonstrations, after `complete_demonstrations` if `is_safe`.
        is_safe: whether actions may be repeated on the task's page.
        can_search: whether training includes search, whose wins have the `done` step.
    """
    is_distinct = [
        all(step.observation.digest != episode.steps[-1].observation.digest for step in episode.steps[:-1])
        for episode in EpisodeStore(directory).episodes()
        if has_done_step(episode) and episode.steps[-1].target
    ]
    if is_distinct:
        return None if any(is_distinct) else "the frame after each win is identical to a frame before it"
    if can_search:
        return None
    cause = "no replay reproduced a win" if is_safe else "replaying them is not safe without `safe_hosts`"
    return f"no demonstration has the frame after its win, and {cause}; record them again"
