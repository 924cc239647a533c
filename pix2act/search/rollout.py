"""Runs an agent's episodes, greedily or with tree search, and records its actions and decisions."""

import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from pix2act.actions import Done
from pix2act.agent import BEAMS, Agent
from pix2act.envs.base import DomEnvironment, Environment
from pix2act.envs.done import create_done_step
from pix2act.envs.labeling import add_labels, read_instruction
from pix2act.envs.pool import run_episodes
from pix2act.envs.rules import get_episode_rules
from pix2act.episodes import Episode, EpisodeKey, Observation, Step, Target, is_win
from pix2act.errors import PageError
from pix2act.search.decision import Decision
from pix2act.search.evaluator import BatchedEvaluator
from pix2act.search.greedy import run_greedy
from pix2act.search.mcts import Edge, SearchSettings, TreeSearch
from pix2act.search.transition_cache import Evaluator, State, TransitionCache

AGENT_CONCURRENCY = 8

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rollout:
    """An episode, with one decision for each of its steps. A win's steps have targets, so it can be trained on.

    Attributes:
        final_frame: the frame after the last action; None unless it was requested and captured, and is not a step's.
        stopped: whether the agent won and its best action on the next frame was `done`; None unless `uses_done`.
    """

    episode: Episode
    decisions: Sequence[Decision]
    final_frame: Observation | None = None
    stopped: bool | None = None


async def run_agent_episode(
    env: Environment,
    key: EpisodeKey,
    evaluator: Evaluator,
    search: SearchSettings | None = None,
    label: bool = False,
    needs_final_frame: Callable[[Episode], bool] = lambda _: False,
) -> Rollout:
    """With `label`, a win in a `DomEnvironment` is replayed to add parsing labels and equivalent click targets.

    If the task's family has `uses_done`, a win's last step is the frame after the win, with the target `done`. Its
    action is `done` too if `label` is set or the agent stopped, and otherwise None.

    `needs_final_frame` is called once, with the finished episode. The capture costs one `observe`, and after a search
    possibly a replay.
    """
    if search:
        env.require_safe_to_repeat()
    cache = TransitionCache.from_task(env, key, evaluator)
    start = await cache.start_episode()
    instruction = await read_instruction(env) if label else getattr(env, "instruction", None)  # saves a round trip
    root_edges: list[list[Edge]] = []
    try:
        if search:
            end, root_edges = await TreeSearch(cache, search).run_episode(start)
        else:
            end, _ = await run_greedy(cache, start)
    finally:
        start.release_children()
    states = end.get_path()
    decisions = [
        Decision(await cache.evaluate_state(state), root_edges[index] if index < len(root_edges) else ())
        for index, state in enumerate(states[:-1])
    ]
    source = "search" if search else "greedy"
    episode = Episode(*key, _create_steps(states), end.raw_reward, source, env.fingerprint, instruction)
    uses_done = get_episode_rules(key.task).uses_done
    is_final_frame_a_step = uses_done and (episode.won or end.action == Done())
    final_frame = None
    if needs_final_frame(episode) and not is_final_frame_a_step:
        # `end` has a frame if the greedy loop had no untried action.
        final_frame = end.observation or await _capture_in_state(env, cache, end, _observe_final_frame)
    if label and episode.won and isinstance(env, DomEnvironment):
        labeled_episode = await add_labels(env, episode)
        cache.current_state = None if labeled_episode is episode else end  # the replay moved the environment
        episode = labeled_episode
    rollout = Rollout(episode, decisions, final_frame, False if uses_done else None)
    return await _append_done_step(rollout, env, cache, end, label) if uses_done and episode.won else rollout


def run_agent_episodes(
    agent: Agent,
    keys: Iterable[EpisodeKey],
    on_result: Callable[[EpisodeKey, Rollout | PageError], None],
    search: SearchSettings | None = None,
    concurrency: int = AGENT_CONCURRENCY,
    should_stop: Callable[[], bool] = lambda: False,
    label: bool = False,
    needs_final_frame: Callable[[Episode], bool] = lambda _: False,
) -> None:
    """Runs `run_agent_episode` for each key, batching inference across episodes; see `run_episodes` for the rest."""
    with BatchedEvaluator(agent, search.beams if search else BEAMS) as evaluator:

        async def run_episode(env: Environment, key: EpisodeKey) -> Rollout:
            return await run_agent_episode(env, key, evaluator, search, label, needs_final_frame)

        run_episodes(keys, run_episode, on_result, concurrency, should_stop)


async def _append_done_step(
    rollout: Rollout, env: Environment, cache: TransitionCache, end: State, label: bool
) -> Rollout:
    """Appends the frame after the win, and measures whether the agent stops on it."""
    step = await _capture_in_state(env, cache, end, create_done_step if label else _observe_unlabeled_step)
    if step is None:
        return rollout
    evaluation = await cache.evaluate_frames([*end.get_frames(), step.observation])
    stopped = any(candidate.action == Done() for candidate in evaluation.candidates[:1])
    steps = [*rollout.episode.steps, replace(step, action=Done()) if stopped else step]
    return Rollout(replace(rollout.episode, steps=steps), [*rollout.decisions, Decision(evaluation)], stopped=stopped)


async def _observe_unlabeled_step(env: Environment) -> Step:
    return Step(await env.observe(), target=Target(Done()))


async def _observe_final_frame(env: Environment) -> Observation:
    return await (env.observe_final_frame() if isinstance(env, DomEnvironment) else env.observe())


async def _capture_in_state[T](
    env: Environment, cache: TransitionCache, end: State, capture: Callable[[Environment], Awaitable[T]]
) -> T | None:
    """Returns None on any failure: the episode already has its result, which an error here must not replace."""
    try:
        await cache.restore_state(end)
        return await capture(env)
    except Exception as error:
        log.warning("Could not capture the last frame of %s, seed %d: %s", *cache.key, error)
        await env.close()  # it may be unresponsive; the next reset reopens it
        return None


def _create_steps(states: list[State]) -> list[Step]:
    won = is_win(states[-1].raw_reward)
    frames = [state.observation for state in states[:-1] if state.observation]
    last_indices = {frame.digest: index for index, frame in enumerate(frames)}
    steps = []
    for index, (frame, successor) in enumerate(zip(frames, states[1:], strict=True)):
        assert successor.action
        has_target = won and last_indices[frame.digest] == index  # an action that starts a cycle is not imitated
        steps.append(Step(frame, successor.action, Target(successor.action) if has_target else None))
    return steps
