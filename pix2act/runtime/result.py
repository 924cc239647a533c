"""What `Agent.run` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pix2act.actions import Action, Candidate
from pix2act.episodes import Observation

type Status = Literal["done", "until", "max_steps", "uncertain", "vetoed"]


@dataclass(frozen=True)
class RunStep:
    """One decision. It holds placeholders, never the values of secrets.

    Attributes:
        frame: what the agent saw.
        action: the best of `candidates`.
        candidates: the agent's actions for `frame`, best first.
        probability: the sum over the candidates that are equivalent to `action`.
        value: the value network's output, or 0 without one.
        description: `action`, with the element under it if it is a pointer action.
    """

    frame: Observation
    action: Action
    candidates: Sequence[Candidate]
    probability: float
    value: float
    description: str


@dataclass(frozen=True)
class RunResult:
    """How a run ended.

    Attributes:
        status: the kind of ending.
        reason: its cause, as a clause for a log.
        steps: the actions that were taken, followed by `done` if that is the status.
        final_frame: the page after the last action.
        rejected_step: the action that the agent proposed last, if it was not taken.
    """

    status: Status
    reason: str
    steps: Sequence[RunStep]
    final_frame: Observation
    rejected_step: RunStep | None = None
