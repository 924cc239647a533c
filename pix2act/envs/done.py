"""The `done` step, which ends each won episode of a task family with `uses_done`."""

import asyncio
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from pix2act.actions import Done
from pix2act.envs.base import DomEnvironment, Environment
from pix2act.episodes import Episode, Step, Target


@runtime_checkable
class SuccessMarkProvider(Protocol):
    """An environment that can locate the evidence of a win, such as a message or a new row."""

    async def read_success_marks(self) -> Sequence[Sequence[int]]:
        """Boxes (left, top, right, bottom) in page pixels. They become the marks of the `done` step."""


async def create_done_step(env: Environment) -> Step:
    """Labels the current frame with `done`. Call it after the action that won."""
    if isinstance(env, DomEnvironment):
        marks = await env.read_success_marks() if isinstance(env, SuccessMarkProvider) else ()
        layout, observation = await asyncio.gather(env.read_layout(marks), env.observe())
        return Step(observation, Done(), Target(Done()), layout)
    return Step(await env.observe(), Done(), Target(Done()))


def has_done_step(episode: Episode) -> bool:
    """Whether `episode` is a win that ends with the `done` step. A `done` that lost the episode does not count."""
    return episode.won and bool(episode.steps) and episode.steps[-1].action == Done()
