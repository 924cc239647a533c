"""Fills a store with demonstrations."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pix2act.actions import Done
from pix2act.collection.demonstration import Learner, run_demonstration
from pix2act.collection.loop import DEFAULT_CONCURRENCY, CollectionSummary, fill_store
from pix2act.envs.base import DomEnvironment, Environment
from pix2act.envs.labeling import remove_targets
from pix2act.envs.registry import create_demonstrator, get_family
from pix2act.episodes import Episode, EpisodeKey, Seeds
from pix2act.errors import Pix2ActError


def collect_demonstrations(
    tasks: Sequence[str],
    episodes: int | Mapping[str, int],
    directory: Path,
    first_episode: int = 0,
    noise_probability: float = 0.1,
    learner: Learner | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    max_frames: int | None = None,
) -> CollectionSummary:
    """Makes `directory` hold `episodes` scripted demonstrations of each task, running only the missing ones.

    Args:
        tasks: resolved task names.
        episodes: the episode count of every task, or a count for each task by name.
        directory: the episode store.
        first_episode: an offset into the demonstration seeds, so that several stores hold different episodes.
        noise_probability: action noise: the probability of a deliberate mistake at each step.
        learner: DAgger: a policy that selects the actions while the demonstrator labels the states.
        concurrency: the number of concurrent environments.
        max_frames: if set, each episode stops after this many frames.
    """
    episode_counts = episodes if isinstance(episodes, Mapping) else dict.fromkeys(tasks, episodes)
    max_offset = Seeds.SEARCH - Seeds.DEMONSTRATION - max(episode_counts.values(), default=0)
    if not 0 <= first_episode <= max_offset:
        raise Pix2ActError(
            f"first_episode must be in [0, {max_offset}] to stay within the demonstration seeds, got {first_episode}"
        )
    demonstrators = {task: create_demonstrator(task) for task in tasks}

    async def run_episode(env: Environment, key: EpisodeKey) -> Episode:
        if isinstance(env, DomEnvironment):
            env.randomize_style = True
        episode = await run_demonstration(env, key, demonstrators[key.task], noise_probability, learner, max_frames)
        # A learner can reach the step limit, which does not show that the demonstrator is wrong.
        if get_family(key.task).has_trusted_demonstrator or (learner and episode.raw_reward is None):
            return episode
        return _remove_losing_targets(episode)

    first_seed = Seeds.DEMONSTRATION + first_episode
    keys = [EpisodeKey(task, first_seed + index) for task in tasks for index in range(episode_counts[task])]
    return fill_store(directory, keys, run_episode, "Collecting", concurrency)


def ends_with_target_action(episode: Episode) -> bool:
    """Whether the last action before `done` was the demonstrator's own, and not action noise or a learner's."""
    last_step = next((step for step in reversed(episode.steps) if step.action not in (None, Done())), None)
    return bool(
        last_step and last_step.action and last_step.target and last_step.target.accepts_action(last_step.action)
    )


def _remove_losing_targets(episode: Episode) -> Episode:
    """A user's expert is unverified, so an episode that it did not win by its own last action is not imitated."""
    if episode.won or not ends_with_target_action(episode) or episode.steps[-1].action is None:
        return episode
    return remove_targets(episode)
