"""`pix2act collect`."""

import contextlib
from pathlib import Path

from pix2act.cli.option_types import Count, Probability
lazy from pix2act.collection import demonstrations
lazy from pix2act.envs.registry import resolve_tasks
lazy from pix2act.search.learner import open_learner


def collect(
    *,
    tasks: str,
    episodes: Count,
    out: Path,
    first_episode: int = 0,
    slips: Probability = 0.1,
    agent: str | None = None,
    frames: Count | None = None,
    pages: Count = 4,
) -> None:
    """Fill a directory with scripted demonstrations.

    Args:
        tasks: Comma-separated task names, suites or task files; see `pix2act tasks`.
        episodes: The number of episodes of each task, including those already stored.
        out: The episode directory.
        first_episode: The offset into the demonstration seeds.
        slips: Action noise: the probability of a wrong action at each step.
        agent: DAgger: this agent (a directory, or `shipped`) acts, and the demonstrator labels its states.
        frames: Keep only this many frames from the start of each episode.
        pages: The number of concurrent environments.
    """
    task_names = resolve_tasks(tasks)
    with open_learner(agent) if agent else contextlib.nullcontext() as learner:
        summary = demonstrations.collect_demonstrations(
            task_names, episodes, out, first_episode, slips, learner, pages, frames
        )
    print(
        f"Added {summary.episode_count} episodes ({summary.frame_count} frames, {summary.win_count} wins, "
        f"{len(summary.errors)} errors) to {out}"
    )
