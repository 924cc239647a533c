"""The record of how an action was chosen. Reports use it, so it imports no torch."""

from collections.abc import Sequence
from dataclasses import dataclass

from pix2act.episodes import PolicyValueOutput
from pix2act.search.mcts import Edge


@dataclass(frozen=True)
class Decision:
    """The networks' output for one step. `edges` has each candidate's visits and returns, if the step was searched."""

    evaluation: PolicyValueOutput
    edges: Sequence[Edge] = ()
