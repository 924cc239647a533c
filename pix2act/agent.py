"""Inference with trained networks."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import torch
from torch.utils._pytree import tree_map_only
lazy from playwright import async_api, sync_api

from pix2act.actions import Candidate, Done
from pix2act.data.examples import Example
from pix2act.episodes import Observation, PolicyValueOutput
from pix2act.errors import Pix2ActError
from pix2act.imaging.frame_loading import load_frame
from pix2act.imaging.overlays import START_POINTER, Cursor, stack_earlier_frames
from pix2act.imaging.screenshots import Screenshot
from pix2act.models.checkpoints import load_checkpoint, restore_networks
from pix2act.models.devices import select_device
from pix2act.models.serialization import SHIPPED, Networks
from pix2act.runtime.defaults import MIN_PROBABILITY, SETTLE_SECONDS
from pix2act.runtime.result import RunResult
lazy from pix2act.models.modules.base import BaseModule  # inference does not import Lightning
lazy from pix2act.runtime.adapter import run_without_loop
lazy from pix2act.runtime.episode import run_on_page
lazy from pix2act.runtime.options import Condition, RunOptions, StepCallback

BEAMS = 8


class Agent:
    """Predicts actions and values for screenshots.

    >>> agent = Agent.load()
    >>> best, *others = agent.predict("screenshot.png")
    >>> str(best.action), best.probability
    ('click 4 12', 0.97)
    """

    def __init__(self, networks: Networks) -> None:
        """`networks` must be in eval mode."""
        self.networks = networks
        self._collate = networks.backbone.create_collator()

    @classmethod
    def load(cls, folder: str | Path | None = None, device: str | torch.device | None = None) -> Self:
        """The agent in `folder`, or the shipped one; on `device`, or on a GPU if there is one."""
        return cls(Networks.load(folder or SHIPPED).to(device or select_device()).eval())

    @classmethod
    def from_module(cls, module: BaseModule, device: str | torch.device | None = None) -> Self:
        """A copy of the module's networks, which further training does not change. `device` is as for `load`."""
        return cls(copy.deepcopy(module.get_networks()).to(device or select_device()).eval())

    @classmethod
    def from_checkpoint(cls, path: str | Path, device: str | torch.device | None = None) -> Self:
        """The networks in any module's Lightning checkpoint. It runs no code from the file."""
        path = Path(path).expanduser()
        return cls(restore_networks(load_checkpoint(path), path).to(device or select_device()).eval())

    def save(self, folder: str | Path, half: bool = False) -> None:
        """Writes a directory that `load` reads. `half` stores 16-bit weights."""
        self.networks.save(Path(folder), half)

    def compute_digest(self) -> str:
        """Equal for agents with the same settings and weights."""
        return self.networks.compute_digest()

    @property
    def has_learned_done(self) -> bool:
        """Whether `done` was among the training targets of this agent, or of an agent that it started from."""
        return Done.verb in (self.networks.backbone.learned_actions or ())

    @property
    def last_page_size(self) -> tuple[int, int] | None:
        """The most common (width, height) of the frames of the latest training run, or None if it is unknown."""
        return self.networks.last_page_size

    @property
    def earlier_frames(self) -> int:
        return self.networks.backbone.earlier_frames

    def run(
        self,
        page: sync_api.Page,
        instruction: str | None,
        max_steps: int | None = None,
        secrets: Mapping[str, str] | None = None,
        until: Condition | None = None,
        before_action: StepCallback | None = None,
        *,
        min_probability: float = MIN_PROBABILITY,
        settle_seconds: float = SETTLE_SECONDS,
    ) -> RunResult:
        """Carries out `instruction` on the caller's page. The actions are real.

        Args:
            page: an open Chromium page of Playwright's sync API.
            instruction: what to do; None if the page shows its own.
            max_steps: the most actions, not counting `done`; 30 if None. An agent that never learned `done` needs
                this or `until`.
            secrets: the values of placeholders such as `{password}`, by name. Typed only on the starting host.
            until: a function of `page`, or a JavaScript expression. The run ends as soon as it is true.
            before_action: called with each `RunStep` before its action. Returning False ends the run.
            min_probability: the run ends as "uncertain" if the best action is less probable.
            settle_seconds: how long the page's timers get after each action and response.
        """
        options = RunOptions(max_steps, until, before_action, min_probability, settle_seconds)
        return run_without_loop(run_on_page(self, page, instruction, secrets, options, is_async=False))

    async def run_async(
        self,
        page: async_api.Page,
        instruction: str | None,
        max_steps: int | None = None,
        secrets: Mapping[str, str] | None = None,
        until: Condition | None = None,
        before_action: StepCallback | None = None,
        *,
        min_probability: float = MIN_PROBABILITY,
        settle_seconds: float = SETTLE_SECONDS,
    ) -> RunResult:
        """`run` for Playwright's async API. `until` and `before_action` may be coroutine functions."""
        options = RunOptions(max_steps, until, before_action, min_probability, settle_seconds)
        return await run_on_page(self, page, instruction, secrets, options, is_async=True)

    def predict(
        self,
        screenshot: Screenshot,
        instruction: str | None = None,
        pointer: tuple[int, int] = START_POINTER,
        pressed: bool = False,
        top: int = BEAMS,
        *,
        scale: float | None = None,
        header_height: int | None = None,
    ) -> list[Candidate]:
        """The best distinct actions, best first.

        Args:
            screenshot: a path, an image file's bytes, a Pillow image or an array. The overlays are drawn on a bare
                page; a finished frame, from Gymnasium or `export`, is recognized and keeps its own.
            instruction: drawn above the page; leave it out if the page or the frame shows its own.
            pointer: where the mouse is on a bare page, in the page's pixels: the image's divided by its scale.
            pressed: whether its button is down.
            top: how many actions to return at most.
            scale: the capture's device pixel ratio, such as 1.5 for 150%. Inferred if None.
            header_height: the rows above the page, if `screenshot` is a finished frame. Detected if None.
        """
        frame = self.observe(screenshot, instruction, pointer, pressed, scale=scale, header_height=header_height)
        return list(self.evaluate([frame], top)[0].candidates)

    def value(
        self,
        screenshot: Screenshot,
        instruction: str | None = None,
        pointer: tuple[int, int] = START_POINTER,
        pressed: bool = False,
        *,
        scale: float | None = None,
        header_height: int | None = None,
    ) -> float:
        """The expected surrogate return: near 1 just before a win, and 0 or less when the episode is lost."""
        if self.networks.value is None:
            raise Pix2ActError("this agent was trained without a value network")
        frame = self.observe(screenshot, instruction, pointer, pressed, scale=scale, header_height=header_height)
        return self.evaluate([frame], 1)[0].value

    def observe(
        self,
        screenshot: Screenshot,
        instruction: str | None = None,
        pointer: tuple[int, int] = START_POINTER,
        pressed: bool = False,
        *,
        scale: float | None = None,
        header_height: int | None = None,
    ) -> Observation:
        """The frame that the networks receive for a screenshot."""
        known_sizes = sorted((grid.width, grid.height) for grid in self.networks.grids)
        cursor = Cursor(round(pointer[0]), round(pointer[1]), pressed)
        frame = load_frame(screenshot, instruction, cursor, known_sizes, scale, header_height).observation
        return stack_earlier_frames([frame], self.earlier_frames)

    @torch.inference_mode()
    def evaluate(self, observations: Sequence[Observation], beams: int = BEAMS) -> list[PolicyValueOutput]:
        """Candidates and values for finished frames, in one batch. Without a value network the value is 0."""
        if beams < 1:
            raise Pix2ActError(f"the number of actions must be >= 1, got {beams}")
        backbone, value = self.networks.backbone, self.networks.value
        device = next(backbone.parameters()).device
        batch = self._collate([Example(observation) for observation in observations])
        if device.type != "cpu":
            batch = tree_map_only(torch.Tensor, lambda tensor: tensor.to(device), batch)
        encoding = backbone.encode(batch)
        values = [0.0] * len(observations) if value is None else value(batch, encoding).tolist()
        return list(map(PolicyValueOutput, backbone.beam_search(encoding, batch, beams), values, strict=True))
