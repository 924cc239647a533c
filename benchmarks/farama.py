"""Farama's Selenium environment with our actions and frames: the baseline, and an independent check of scores.

    python -m benchmarks.farama --tasks paper --episodes 10

It needs a full Chromium and its driver (Debian's `chromium` and `chromium-driver`). Rewards are those of
`pix2act evaluate`: no time penalty, and no partial credit on the click-checkboxes tasks.
"""

import argparse
import math
import os
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium
import miniwob
import numpy as np
from miniwob.action import ActionSpaceConfig
from miniwob.constants import ALL_POSSIBLE_KEYS

from pix2act.actions import NAMED_KEYS, Action, Grid, Key, Keys, PointerAction, is_pressed_after
from pix2act.envs.base import Environment
from pix2act.envs.miniwob.tasks import VIEWPORT, get_page_name
from pix2act.envs.registry import get_scoring, resolve_tasks
from pix2act.episodes import EpisodeKey, Observation, Seeds
from pix2act.evaluation.outcomes import Outcome, summarize_outcomes
from pix2act.evaluation.report.table import print_scores
from pix2act.imaging.overlays import Cursor, compose_frame
from pix2act.search.greedy import run_greedy_episode
from pix2act.system.event_loop import run_sync
from pix2act.system.progress import create_progress_bar
lazy from pix2act.agent import BEAMS, Agent
lazy from pix2act.search.evaluator import BatchedEvaluator

_POINTER_TYPES = {
    "click": "CLICK",
    "double_click": "DBLCLICK",
    "begin_drag": "MOUSEDOWN",
    "end_drag": "MOUSEUP",
    "hover": "MOVE",
    "right_click": "MOVE",  # Farama has no secondary button, and no page uses it
}


def get_key_index(action: Key) -> int:
    """The index of `action` in `ALL_POSSIBLE_KEYS`, whose modifier prefixes are in alphabetical order."""
    prefix = "".join(f"{modifier[0].upper()}-" for modifier in sorted(action.modifiers))
    return ALL_POSSIBLE_KEYS.index(prefix + (f"<{action.key}>" if action.key in NAMED_KEYS else action.key))


def compute_reward(task: str, metadata: Mapping[str, Any]) -> float | None:
    """The reward that our environment gives for Farama's `metadata`; None while the episode continues."""
    if not metadata["done"]:
        return None
    reward = metadata["raw_reward"]  # NaN, which some pages award for a degenerate answer, may arrive as None
    return get_scoring(task).normalize_reward(float(reward) if reward is not None and math.isfinite(reward) else -1.0)


class FaramaSession:
    """A blocking interface to one task, with no time limit.

    `pause` is the time in seconds for animations after a step. With `reload`, every reset reloads the page.
    """

    def __init__(self, task: str, pause: float = 0.0, reload: bool = False) -> None:
        if (browser := shutil.which("chromium")) and (driver := shutil.which("chromedriver")):
            os.environ.update(MINIWOB_CHROME_BINARY=browser, MINIWOB_CHROMEDRIVER=driver)
        gymnasium.register_envs(miniwob)
        self._config = replace(ActionSpaceConfig.get_preset("all_supported"), allowed_keys=ALL_POSSIBLE_KEYS)
        self._env = gymnasium.make(
            f"miniwob/{get_page_name(task)}-v1",
            action_space_config=self._config,
            reward_processor=partial(compute_reward, task),
            wait_ms=1000 * pause,
            disable_env_checker=True,
        ).unwrapped
        self.seed, self._reload = 0, reload
        self.reset()
        self._disable_time_limit()

    def _disable_time_limit(self) -> None:
        self._env.instance.driver.execute_script("core.EPISODE_MAX_TIME = 1e9")

    def reset(self) -> Observation:
        self._cursor = Cursor()
        if self._reload:
            self._env.instance.driver.get(self._env.instance.url)
            self._disable_time_limit()
        return self._compose_observation(self._env.reset(seed=self.seed)[0])

    def step(self, action: Action) -> tuple[Observation, float | None]:
        if isinstance(action, PointerAction):
            is_pressed = is_pressed_after(action, self._cursor.pressed)
            self._cursor = Cursor(*Grid.from_page_size(*VIEWPORT).pixel(action), pressed=is_pressed)
        fields = {"coords": np.array([self._cursor.x, self._cursor.y], np.float32)}
        if isinstance(action, PointerAction):
            action_type = f"{_POINTER_TYPES[action.verb]}_COORDS"
        elif isinstance(action, Keys):
            action_type, fields = "TYPE_TEXT", {"text": action.text}
        elif isinstance(action, Key):
            action_type, fields = "PRESS_KEY", {"key": get_key_index(action)}
        else:
            action_type, self._config.scroll_amount = (
                f"SCROLL_{'DOWN' if action.dy > 0 else 'UP'}_COORDS",
                abs(action.dy),
            )
        observation, reward, *_ = self._env.step(
            {"action_type": self._config.action_types.index(action_type), **fields}
        )
        return self._compose_observation(observation), reward

    def close(self) -> None:
        self._env.close()

    def _compose_observation(self, observation: dict) -> Observation:
        return compose_frame(observation["screenshot"], self._cursor)


class FaramaEnvironment(Environment):
    """Adapts `FaramaSession` to `Environment`. Its methods block, so only one can run on an event loop."""

    def __init__(self, pause: float = 0.0, reload: bool = False) -> None:
        self._pause, self._reload = pause, reload
        self._task: str | None = None

    async def reset(self, task: str, seed: int) -> None:
        if task != self._task:
            await self.close()
            self._session, self._task = FaramaSession(task, self._pause, self._reload), task
        self._session.seed = seed
        self._observation = self._session.reset()

    async def step(self, action: Action) -> float | None:
        self._observation, reward = self._session.step(action)
        return reward

    async def observe(self) -> Observation:
        return self._observation

    async def close(self) -> None:
        if self._task is not None:
            self._session.close()
            self._task = None


async def evaluate_agent(agent: Agent, keys: Sequence[EpisodeKey], pause: float, reload: bool) -> list[Outcome]:
    env, outcomes = FaramaEnvironment(pause, reload), []
    with BatchedEvaluator(agent, BEAMS) as evaluator, create_progress_bar("Evaluating", len(keys)) as bar:
        try:
            for key in keys:
                state, step_count = await run_greedy_episode(env, key, evaluator)
                outcomes.append(Outcome(*key, state.raw_reward, step_count))
                bar.update()
        finally:
            await env.close()
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores an agent's greedy policy in Farama's environment.")
    parser.add_argument("--agent")
    parser.add_argument("--tasks", default="paper")
    parser.add_argument("--episodes", type=int, default=10)
    parser.add_argument("--first_seed", type=int, default=Seeds.EVALUATION)
    parser.add_argument("--pause", type=float, default=0.0, help="seconds for animations after each step")
    parser.add_argument("--reload", action="store_true", help="reload the page before each episode")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.episodes)
    keys = [EpisodeKey(task, seed) for task in resolve_tasks(options.tasks) for seed in seeds]
    agent, start_time = Agent.load(options.agent), time.monotonic()
    outcomes = run_sync(evaluate_agent(agent, keys, options.pause, options.reload))
    print_scores(summarize_outcomes(outcomes), f"In Farama's environment ({time.monotonic() - start_time:.0f} s)")


if __name__ == "__main__":
    main()
