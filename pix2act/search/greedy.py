"""The greedy loop, with cycle breaking. Evaluation, MCTS rollouts and `pix2act run` share it."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from pix2act.actions import Action
from pix2act.envs.base import Environment
from pix2act.episodes import EpisodeKey
from pix2act.search.transition_cache import Evaluator, State, TransitionCache

type ActionHook = Callable[[State, Action], Awaitable[bool]]


class GreedyResult(NamedTuple):
    """The state in which the loop stopped, and the number of actions that it took."""

    state: State
    step_count: int


async def run_greedy(
    cache: TransitionCache, state: State, max_steps: int | None = None, before_action: ActionHook | None = None
) -> GreedyResult:
    """Takes the most probable untried action until the episode ends or a frame has no untried candidate.

    Args:
        cache: provides the transitions and the policy's candidates.
        state: the state to start from.
        max_steps: the maximum number of actions; None leaves only the cache's step limit.
        before_action: awaited before each action. If it returns False, the loop stops without taking the action.
    """
    step_count = 0
    while not state.is_terminal and step_count != max_steps:
        action = await _select_action(cache, state)
        if action is None or (before_action and not await before_action(state, action)):
            break
        state = await cache.get_successor(state, action)
        step_count += 1
    return GreedyResult(state, step_count)


async def run_greedy_episode(env: Environment, key: EpisodeKey, evaluator: Evaluator) -> GreedyResult:
    """Resets `env` and runs one episode. It calls only `reset`, `step` and `observe`, and never replays."""
    cache = TransitionCache.from_task(env, key, evaluator)
    return await run_greedy(cache, await cache.start_episode())


async def _select_action(cache: TransitionCache, state: State) -> Action | None:
    """The best candidate that the episode has not yet tried on an identical frame; None if it has tried all."""
    assert state.observation
    tried_actions = {
        child.action
        for child in state.get_path()
        if child.parent and child.parent.observation and child.parent.observation.digest == state.observation.digest
    }
    candidates = (await cache.evaluate_state(state)).candidates
    return next((candidate.action for candidate in candidates if candidate.action not in tried_actions), None)
