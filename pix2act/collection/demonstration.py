"""Runs one episode under a demonstrator, with optional action noise (as in DART) or DAgger."""

import asyncio
import random
import string
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from pix2act.actions import Action, Click, Done, EndDrag, Grid, Hover, Key, Keys, PointerAction, RightClick, Scroll
from pix2act.envs.base import Demonstrator, DomEnvironment, Environment
from pix2act.envs.done import create_done_step
from pix2act.envs.labeling import read_instruction
from pix2act.envs.rules import get_episode_rules
from pix2act.episodes import Episode, EpisodeKey, Layout, Observation, Step, Target, is_win
from pix2act.errors import Pix2ActError

Learner = Callable[[list[Observation]], Awaitable[Action]]  # maps an episode's frames so far to an action

_MAX_OFF_TARGET_ACTIONS = 3  # consecutive; a stuck learner would fill the episode with one frame
_PAGING_KEYS = ("Home", "End", "PageUp", "PageDown")


async def run_demonstration(
    env: Environment,
    key: EpisodeKey,
    demonstrator: Demonstrator[Any],
    noise_probability: float = 0.0,
    learner: Learner | None = None,
    max_frames: int | None = None,
) -> Episode:
    """Returns an episode in which every frame has the demonstrator's target, whichever action was then taken.

    If the task's family has `uses_done`, a win ends with the `done` step.

    Args:
        env: the environment to run in.
        key: the task and seed.
        demonstrator: gives the targets, and each action that neither noise nor `learner` replaces.
        noise_probability: the probability of action noise at each step, which teaches the policy to recover.
        learner: DAgger: a policy that selects the actions, so that the labeled states are those that it reaches.
            The demonstrator's action replaces its `done`.
        max_frames: stops at this frame, without acting on it. If a task is hardest in its first frames, this gives
            several times as many distinct problems in the same time.
    """
    if noise_probability:
        env.require_safe_to_repeat()
    rng = random.Random(key.format_rng_seed("slips"))
    steps: list[Step] = []
    reward, off_target_count = None, 0
    rules = get_episode_rules(key.task)
    await env.reset(*key)
    instruction = await read_instruction(env)
    while reward is None and len(steps) < rules.max_steps and (label := await demonstrator(env)):
        if label.target.action == Done():
            raise Pix2ActError(
                f'{key.task}, seed {key.seed}: the expert returned "done" at step {len(steps) + 1}, before any reward; '
                "only the reward ends an episode, and the frame after a win is labeled `done` automatically"
            )
        layout, observation = await asyncio.gather(_read_layout(env, label.marks), env.observe())
        if len(steps) + 1 == max_frames:
            steps.append(Step(observation, None, label.target, layout))
            break
        action = label.target.action
        if rng.random() < noise_probability:
            action = _sample_noisy_action(action, observation.grid, rng, env)
        elif learner and off_target_count < _MAX_OFF_TARGET_ACTIONS:
            learner_action = await learner([*(step.observation for step in steps), observation])
            action = action if learner_action == Done() else learner_action
        elif noise_probability and rng.random() < 0.5:
            action = _sample_target_action(label.target, rng)
        off_target_count = 0 if label.target.accepts_action(action) else off_target_count + 1
        steps.append(Step(observation, action, label.target, layout))
        reward = await env.step(action)
    if rules.uses_done and is_win(reward):
        steps.append(await create_done_step(env))
    return Episode(key.task, key.seed, steps, reward, "scripted", env.fingerprint, instruction)


async def _read_layout(env: Environment, marks: Sequence[Sequence[int]]) -> Layout | None:
    return await env.read_layout(marks) if isinstance(env, DomEnvironment) else None


def _sample_target_action(target: Target, rng: random.Random) -> Action:
    """Samples any accepted bucket: a policy does not always hit the center, so it needs the resulting frames too."""
    if not isinstance(target.action, PointerAction) or not len(target.buckets):
        return target.action
    x, y = rng.choice(target.buckets.tolist())
    return replace(target.action, x=x, y=y)


def _list_similar_actions(intended: Action) -> list[Action]:
    """The actions that a policy confuses with `intended`. Empty for every action of the paper's action space."""
    match intended:
        case Hover(x, y) | RightClick(x, y):
            return [Click(x, y)]
        case Scroll(dy, dx) if dx:
            return [Scroll(dy, -dx), Scroll(dx)]
        case Key(key, modifiers) if len(modifiers) > 1:
            return [Key(key, *(modifier for modifier in modifiers if modifier != omitted)) for omitted in modifiers]
        case Key(key, modifiers) if key in _PAGING_KEYS:
            return [Key(other_key, *modifiers) for other_key in _PAGING_KEYS if other_key != key]
    return []


def _sample_noisy_action(intended: Action, grid: Grid, rng: random.Random, env: Environment) -> Action:
    """Action noise: a similar action, a nearby position, a typing error or a random click. Never `done`."""
    # `rng` determines the collected data, so it is not advanced here for an action that has no similar ones.
    if (similar_actions := _list_similar_actions(intended)) and rng.random() < 0.5:
        return rng.choice(similar_actions)
    if isinstance(intended, PointerAction) and (rng.random() < 0.7 or isinstance(intended, EndDrag)):
        x = min(max(intended.x + rng.randint(-3, 3), 0), grid.columns - 1)
        y = min(max(intended.y + rng.randint(-3, 3), 0), grid.rows - 1)
        return replace(intended, x=x, y=y)
    # An expert does not know a secret's value, so it could not detect a typing error in one.
    if (
        isinstance(intended, Keys)
        and not (isinstance(env, DomEnvironment) and env.has_secret(intended.text))
        and rng.random() < 0.8
    ):
        text, index = intended.text, rng.randrange(len(intended.text))
        wrong_character = rng.choice(string.digits if text[index].isdigit() else string.ascii_letters)
        return Keys(
            text[:index] + rng.choice([wrong_character, "" if len(text) > 1 else wrong_character]) + text[index + 1 :]
        )
    if isinstance(intended, Key) and intended.key.startswith("Arrow"):
        return Key(rng.choice(["ArrowLeft", "ArrowRight"]))
    return Click(rng.randrange(grid.columns), rng.randrange(grid.rows))
