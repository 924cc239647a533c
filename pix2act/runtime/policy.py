"""Turns an agent's output for a frame into one proposed step and its probability."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from pix2act.actions import Action, Candidate, Done, Keys, PointerAction, Scroll
from pix2act.episodes import Observation, PolicyValueOutput
from pix2act.runtime.environment import LiveEnvironment

_BEAMS = 8
_WIDE_BEAMS = 64


class Policy(Protocol):
    """The part of `Agent` that a run uses."""

    @property
    def earlier_frames(self) -> int: ...

    @property
    def has_learned_done(self) -> bool: ...

    def evaluate(self, observations: Sequence[Observation], beams: int) -> list[PolicyValueOutput]: ...


class BestActionEvaluator:
    """An `Evaluator` that returns only the best action, so that the greedy loop cannot fall back on another.

    That candidate's probability is pooled over its equivalents.

    Attributes:
        candidates: all candidates for the latest frame, with their own probabilities.
    """

    def __init__(self, policy: Policy, env: LiveEnvironment, min_probability: float) -> None:
        self.earlier_frames = policy.earlier_frames
        self.candidates: list[Candidate] = []
        self._policy = policy
        self._env = env
        self._min_probability = min_probability

    async def __call__(self, observation: Observation) -> PolicyValueOutput:
        self.candidates, value = await self._predict_candidates(observation, _BEAMS)
        if not self.candidates:
            return PolicyValueOutput([], value)
        best = self.candidates[0]
        equivalents = await self._find_equivalents(best.action, self.candidates)
        if _sum_probabilities(equivalents) < self._min_probability and len(equivalents) > _BEAMS // 2:
            # One large control fills the list, so much of its probability may lie beyond the list.
            wide_candidates, _ = await self._predict_candidates(observation, _WIDE_BEAMS)
            equivalents = await self._find_equivalents(best.action, wide_candidates)
        return PolicyValueOutput([Candidate(best.action, _sum_probabilities(equivalents))], value)

    async def _predict_candidates(self, observation: Observation, beams: int) -> tuple[list[Candidate], float]:
        (output,) = await self._env.adapter.call_blocking(self._policy.evaluate, [observation], beams)
        candidates = [
            replace(candidate, action=self._redact_action(candidate.action))
            for candidate in output.candidates
            if self._policy.has_learned_done or not isinstance(candidate.action, Done)
        ]
        return candidates, output.value

    def _redact_action(self, action: Action) -> Action:
        return Keys(self._env.adapter.secrets.redact_exact_values(action.text)) if isinstance(action, Keys) else action

    async def _find_equivalents(self, action: Action, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Pointer actions of one type are equivalent on one control, and scrolls in one direction."""
        if isinstance(action, PointerAction):
            pointer_candidates = [candidate for candidate in candidates if type(candidate.action) is type(action)]
            actions = [action, *(candidate.action for candidate in pointer_candidates)]
            grid = self._env.screenshot.grid
            points = [list(grid.pixel(other)) for other in actions if isinstance(other, PointerAction)]
            _, *matches = await self._env.window.call_probe("matchPoints", points)
            return [candidate for candidate, is_match in zip(pointer_candidates, matches, strict=True) if is_match]
        return [candidate for candidate in candidates if _drop_distance(candidate.action) == _drop_distance(action)]


def _drop_distance(action: Action) -> Action:
    return Scroll(int(np.sign(action.dy)), int(np.sign(action.dx))) if isinstance(action, Scroll) else action


def _sum_probabilities(candidates: Sequence[Candidate]) -> float:
    return min(sum(candidate.probability for candidate in candidates), 1.0)
