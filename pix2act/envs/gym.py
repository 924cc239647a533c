"""Any task as a Gymnasium environment."""

import contextlib
from typing import Any

import gymnasium
import numpy as np

from pix2act.actions import (
    CHARACTER_KEYS,
    MODIFIERS,
    NAMED_KEYS,
    PAPER_NAMED_KEYS,
    PAPER_POINTER_TYPES,
    POINTER_TYPES,
    Action,
    Done,
    Grid,
    InvalidActionError,
    PointerAction,
    parse_action,
)
from pix2act.envs.base import DomEnvironment, StepResult
from pix2act.envs.registry import open_environment, resolve_single_task
from pix2act.envs.rules import get_episode_rules
from pix2act.episodes import Observation, Pixels, Seeds
from pix2act.errors import Pix2ActError
from pix2act.imaging.headers import PADDED_HEADER_HEIGHT
from pix2act.system.event_loop import CallerLoop

HEADER_ROWS = PADDED_HEADER_HEIGHT
_EARLY_DONE_REWARD = -1.0


class ActionText(gymnasium.Space[str]):
    """The text of any action that fits a grid. With `samples_paper_actions`, `sample` keeps to the paper's actions."""

    def __init__(self, grid: Grid, samples_paper_actions: bool = False) -> None:
        super().__init__(dtype=str)
        self.grid = grid
        self._samples_paper_actions = samples_paper_actions

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ActionText) and other.grid == self.grid

    def __repr__(self) -> str:
        return f"ActionText({self.grid.columns}x{self.grid.rows})"

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        rng = self.np_random
        position = f"{rng.integers(self.grid.columns)} {rng.integers(self.grid.rows)}"
        other_actions = [
            f"scroll {rng.choice([-50, 50])}",
            f"key {rng.choice(PAPER_NAMED_KEYS if self._samples_paper_actions else NAMED_KEYS)}",
            f"keys {''.join(rng.choice(CHARACTER_KEYS, 3))}",
        ]
        if not self._samples_paper_actions:
            modifiers = " ".join(sorted(rng.choice(MODIFIERS, rng.integers(1, 3), replace=False), key=MODIFIERS.index))
            other_actions += [
                f"scroll 0 {rng.choice([-50, 50])}",
                f"key {modifiers} {rng.choice(CHARACTER_KEYS)}",
                "done",
            ]
        pointer_types = PAPER_POINTER_TYPES if self._samples_paper_actions else POINTER_TYPES
        return str(rng.choice([*(f"{action_type.verb} {position}" for action_type in pointer_types), *other_actions]))

    def contains(self, x: Any) -> bool:
        try:
            if isinstance(action := parse_action(str(x)), PointerAction):
                self.grid.pixel(action)
        except InvalidActionError:
            return False
        return True


class GymEnvironment(gymnasium.Env[Pixels, str | Action]):
    """Observations are frames, actions are their text, and the reward is the task's raw reward at the end.

    A task whose instruction is drawn above the page gets `HEADER_ROWS` for it, so that all its frames have one size.
    `info` has that `header_height`, and the `instruction` in the header: None if the page shows its own.

    A win ends the episode at once, so on a task that uses `done`, that action is always early and gives reward -1.
    `max_steps` defaults to the task's. The spaces are fixed, so a task whose page size varies by seed is rejected.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012 (Gymnasium declares it per instance)

    def __init__(
        self, task: str = "click-button", render_mode: str | None = None, max_steps: int | None = None
    ) -> None:
        self.task = resolve_single_task(task)
        self.render_mode = render_mode
        self._rules = get_episode_rules(self.task)
        self.max_steps = self._rules.max_steps if max_steps is None else max_steps
        with contextlib.ExitStack() as cleanup:
            self._loop = cleanup.enter_context(contextlib.closing(CallerLoop()))
            context = open_environment(self.task)
            self._env = self._loop.run(context.__aenter__())
            cleanup.callback(lambda: self._loop.run(context.__aexit__(None, None, None)))
            self._dom_env = self._env if isinstance(self._env, DomEnvironment) else None
            self._grid: Grid | None = None
            self._loop.run(self._reset_and_observe(1))  # consecutive seeds differ in size with a `viewport` list
            frame = self._loop.run(self._reset_and_observe(0))
            self._header_height = HEADER_ROWS if frame.header else 0
            self._pixels = _resize_header(frame, self._header_height)
            self._cleanup = cleanup.pop_all()
        self._is_running = False
        self.observation_space = gymnasium.spaces.Box(0, 255, self._pixels.shape, np.uint8)
        self.action_space = ActionText(frame.grid, samples_paper_actions=not self._rules.uses_done)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Pixels, dict[str, Any]]:
        super().reset(seed=seed)
        episode_seed = int(self.np_random.integers(Seeds.DEVELOPMENT)) if seed is None else seed
        self._pixels = _resize_header(self._loop.run(self._reset_and_observe(episode_seed)), self._header_height)
        self._is_running = True
        return self._pixels, self._get_info()

    def step(self, action: str | Action) -> tuple[Pixels, float, bool, bool, dict[str, Any]]:
        if not self._is_running:
            raise gymnasium.error.ResetNeeded("the episode is over; call reset() first")
        reward, observation = self._loop.run(self._step_and_observe(parse_action(str(action))))
        self._pixels = _resize_header(observation, self._header_height)
        self._is_running = reward is None
        self._step_count += 1
        truncated = reward is None and self._step_count >= self.max_steps
        return self._pixels, reward or 0.0, reward is not None, truncated, self._get_info()

    def render(self) -> Any:
        return self._pixels.copy() if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self._cleanup.close()

    def _get_info(self) -> dict[str, Any]:
        return {"header_height": self._header_height, "instruction": self._dom_env and self._dom_env.instruction}

    async def _step_and_observe(self, action: Action) -> StepResult:
        if self._rules.uses_done and action == Done():
            return StepResult(_EARLY_DONE_REWARD, await self._env.observe())
        if self._dom_env:
            return await self._dom_env.step_and_observe(action)
        return StepResult(await self._env.step(action), await self._env.observe())

    async def _reset_and_observe(self, seed: int) -> Observation:
        self._step_count = 0
        await self._env.reset(self.task, seed)
        frame = await self._env.observe()
        if (header_height := frame.header) > HEADER_ROWS:
            raise Pix2ActError(
                f"the instruction's header must be <= {HEADER_ROWS} rows in a Gymnasium frame, got {header_height}"
            )
        self._grid = self._grid or frame.grid
        if frame.grid != self._grid:
            raise Pix2ActError(
                f"{self.task}: a Gymnasium environment needs one page size, but its seeds give "
                f"{frame.grid.width}x{frame.grid.height} and {self._grid.width}x{self._grid.height}; "
                "use one task file for each `viewport`"
            )
        return frame


def _resize_header(frame: Observation, header_height: int) -> Pixels:
    """Pads the header to `header_height`. A header that appears during an episode is cropped if it does not fit."""
    if frame.header > header_height:
        return np.delete(frame.pixels, slice(header_height, frame.header), axis=0)
    if frame.header < header_height:
        return np.pad(frame.pixels, ((header_height - frame.header, 0), (0, 0), (0, 0)), constant_values=255)
    return frame.pixels.copy()  # an environment may reuse its buffer, and a caller may write to the result
