"""Verifies and labels episodes that no demonstrator produced: a user's, or the search's."""

from dataclasses import replace

from pix2act.actions import Action, Click, Grid
from pix2act.envs.base import DomEnvironment, Environment, ExpertLabel
from pix2act.envs.done import create_done_step, has_done_step
from pix2act.envs.replay import ReplayResult, list_actions, replay_actions
from pix2act.episodes import Episode, EpisodeKey, Target, is_win
from pix2act.errors import PageError


async def add_labels(env: DomEnvironment, episode: Episode) -> Episode:
    """Replays a win to add parsing labels, and to accept every bucket on each clicked control.

    A small network learns little from one bucket per click and no text labels. If the replay ends differently, the
    labels may be wrong, and `episode` is returned unchanged.
    """
    actions, steps = list_actions(episode), list(episode.steps)

    async def label_step(index: int) -> None:
        step = steps[index]
        label = await _label_action(env, actions[index], step.observation.grid)
        steps[index] = replace(step, target=step.target and label.target, layout=await env.read_layout(label.marks))

    result = await replay_actions(env, EpisodeKey(episode.task, episode.seed), actions, label_step)
    if result != ReplayResult(episode.raw_reward, len(actions)):
        return episode
    if has_done_step(episode):
        steps[-1] = replace(steps[-1], layout=await env.read_layout())
    return replace(episode, steps=steps)


async def add_done_step(env: Environment, episode: Episode) -> Episode:
    """Replays a win that lacks the `done` step to append it. Returns `episode` if the replay does not win again."""
    if await find_replay_failure(env, episode):
        return episode
    return replace(episode, steps=[*(step for step in episode.steps if step.action), await create_done_step(env)])


async def read_instruction(env: Environment) -> str | None:
    """The value for `Episode.instruction`. Call it before the first action, which may remove the text."""
    return await env.read_instruction() if isinstance(env, DomEnvironment) else None


def remove_targets(episode: Episode) -> Episode:
    """The result is not imitated, but still trains parsing and the value network."""
    return replace(episode, steps=[replace(step, target=None) for step in episode.steps])


async def find_replay_failure(env: Environment, episode: Episode) -> str | None:
    """Replays a win, and returns why its last action did not win again; None if it did."""
    env.require_safe_to_repeat()
    actions = list_actions(episode)
    try:
        reward, step_count = await replay_actions(env, EpisodeKey(episode.task, episode.seed), actions)
    except PageError as error:
        return f"its replay failed: {error}"
    if step_count < len(actions):
        return f"its replay ended after {step_count} of {len(actions)} actions"
    if reward is None:
        return "its replay did not end the episode"
    return None if is_win(reward) else f"its replay ended with reward {reward:g}"


async def _label_action(env: DomEnvironment, action: Action, grid: Grid) -> ExpertLabel:
    control = await env.find_control(*grid.pixel(action)) if isinstance(action, Click) else None
    if control is None:
        return ExpertLabel(Target(action))
    return ExpertLabel(Target(action, control.target.buckets), control.marks)
