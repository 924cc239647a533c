"""Replays actions, and checks that a task is deterministic, which search requires."""

import random
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from pix2act.actions import Action, Click, Done
from pix2act.envs.base import Environment
from pix2act.envs.registry import open_environment, resolve_single_task
from pix2act.episodes import Episode, EpisodeKey, Seeds
from pix2act.system.event_loop import run_sync

_RANDOM_EPISODE_COUNT, _RANDOM_CLICK_COUNT = 3, 5


class ReplayResult(NamedTuple):
    """`raw_reward` is None if no action ended the episode. `step_count` is the number of actions taken."""

    raw_reward: float | None
    step_count: int


async def replay_actions(
    env: Environment,
    key: EpisodeKey,
    actions: Sequence[Action],
    before_step: Callable[[int], Awaitable[None]] | None = None,
) -> ReplayResult:
    """Resets `env` and takes `actions` until the episode ends. `before_step` receives each action's index."""
    await env.reset(*key)
    for index, action in enumerate(actions):
        if before_step:
            await before_step(index)
        if (reward := await env.step(action)) is not None:
            return ReplayResult(reward, index + 1)
    return ReplayResult(None, len(actions))


def list_actions(episode: Episode) -> list[Action]:
    """The actions that the environment received, which excludes a final `done`."""
    actions = [step.action for step in episode.steps if step.action]
    return actions[:-1] if actions[-1:] == [Done()] else actions


def replay_difference(task: str, episodes: Sequence[Episode] = ()) -> str | None:
    """Replays the seed and actions of each episode twice, and describes the first difference; None if there is none.

    Without `episodes` it clicks at random, which covers less of the page than demonstrations do. It runs one episode
    at a time, which is within every task's concurrency limit.
    """

    async def check_task() -> str | None:
        resolved_task = resolve_single_task(task)
        async with open_environment(resolved_task) as env:
            return await find_replay_difference(env, resolved_task, episodes)

    return run_sync(check_task())


async def find_replay_difference(env: Environment, task: str, episodes: Sequence[Episode] = ()) -> str | None:
    """`replay_difference` on an environment that is already open."""
    env.require_safe_to_repeat()
    actions_by_key = {EpisodeKey(task, episode.seed): list_actions(episode) for episode in episodes}
    actions_by_key = actions_by_key or await _sample_clicks(env, task)
    # Other episodes run between the two replays, as in a real run, which exposes state that leaks from them.
    first_traces = {key: await _record_trace(env, key, actions) for key, actions in actions_by_key.items()}
    for key, actions in actions_by_key.items():
        second_trace = await _record_trace(env, key, actions)
        for index, (first, second) in enumerate(zip(first_traces[key], second_trace, strict=False)):
            if first != second:
                quantity = "pixels" if isinstance(first, bytes) and isinstance(second, bytes) else "rewards"
                position = f"after action {index} ({actions[index - 1]})" if index else "before any action"
                return f"the {quantity} of two replays of seed {key.seed} differ {position}"
    return None


async def _sample_clicks(env: Environment, task: str) -> dict[EpisodeKey, list[Action]]:
    await env.reset(task, Seeds.DEVELOPMENT)
    grid, rng = (await env.observe()).grid, random.Random(0)
    return {
        EpisodeKey(task, Seeds.DEVELOPMENT + index): [
            Click(rng.randrange(grid.columns), rng.randrange(grid.rows)) for _ in range(_RANDOM_CLICK_COUNT)
        ]
        for index in range(_RANDOM_EPISODE_COUNT)
    }


async def _record_trace(env: Environment, key: EpisodeKey, actions: Sequence[Action]) -> list[bytes | float]:
    """Returns the digest of each frame, with the reward in place of the last one if the episode ended."""
    digests: list[bytes] = []

    async def record_digest(_: int) -> None:
        digests.append((await env.observe()).digest)

    reward, _ = await replay_actions(env, key, actions, record_digest)
    return [*digests, (await env.observe()).digest if reward is None else reward]
