"""Decides when an agent proposes and takes actions in the recorder, and when the user has control."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pix2act.actions import Candidate, Done, PointerAction
from pix2act.collection.recorder.corrections import CorrectionRecorder
from pix2act.episodes import Observation, PolicyValueOutput

type Policy = Callable[[Sequence[Observation]], Awaitable[PolicyValueOutput]]  # for the last of an episode's frames


@dataclass(frozen=True)
class Proposal:
    """The agent's choice at one step. `candidate` is None if it has tried every candidate on an identical frame."""

    seed: int
    step_index: int
    candidate: Candidate | None

    @property
    def is_executable(self) -> bool:
        """A win ends the episode, so a proposed `done` is always early."""
        return self.candidate is not None and self.candidate.action != Done()


class Playback:
    """Every episode starts under the agent's control. The agent takes only an action that has been shown.

    Attributes:
        can_play: whether wrong actions are safe on the task's page. If not, each action needs the user's approval.
        is_playing: whether each proposal is accepted after `step_seconds`.
        proposal_id: identifies the latest proposal, so that an approval cannot apply to a later one.
        action_count: the agent's actions in all episodes. User input carries the count that the page showed.
    """

    def __init__(self, recorder: CorrectionRecorder, policy: Policy, step_seconds: float) -> None:
        self.can_play = recorder.is_safe_to_repeat()
        self.is_playing = False
        self.proposal_id = 0
        self.action_count = 0
        self._recorder = recorder
        self._policy = policy
        self._step_seconds = step_seconds
        self._proposal: Proposal | None = None
        self._takeover_seed: int | None = None
        self._deadline = 0.0

    @property
    def has_control(self) -> bool:
        return self._takeover_seed != self._recorder.seed

    def get_proposal(self) -> Proposal | None:
        """None if there is none for the current step."""
        proposal, recorder = self._proposal, self._recorder
        is_current = proposal and (proposal.seed, proposal.step_index) == (recorder.seed, len(recorder.steps))
        return proposal if is_current else None

    def get_remaining_seconds(self) -> float | None:
        """The time until the proposal is accepted; None unless the agent is playing."""
        return self._deadline - time.monotonic() if self.is_playing else None

    def pause(self) -> None:
        self.is_playing = False

    def take_over(self) -> None:
        self.is_playing, self._proposal, self._takeover_seed = False, None, self._recorder.seed

    async def hand_back(self, *, play: bool) -> None:
        """Gives the agent control. `play` is ignored unless `can_play`."""
        await self._recorder.end_entry()  # the agent must not see a password that is not yet redacted
        proposal = self.get_proposal()
        self.is_playing = play and self.can_play and (proposal is None or proposal.is_executable)
        self._takeover_seed, self._deadline = None, time.monotonic() + self._step_seconds

    async def update_proposal(self) -> bool:
        """Queries the policy if the agent has control and no proposal. Returns whether it did."""
        if not self.has_control or self.get_proposal():
            return False
        recorder = self._recorder
        output = await self._policy([*(step.observation for step in recorder.steps), recorder.frame])
        # The greedy loop's rule, so that the user corrects the behavior that evaluation scores.
        excluded_actions = {step.action for step in recorder.steps if step.observation.digest == recorder.frame.digest}
        if not recorder.uses_done:
            excluded_actions.add(Done())
        candidates = (Candidate(recorder.redact_action(item.action), item.probability) for item in output.candidates)
        best = next((candidate for candidate in candidates if candidate.action not in excluded_actions), None)
        self._proposal = Proposal(recorder.seed, len(recorder.steps), best)
        self.proposal_id += 1
        self.is_playing &= self._proposal.is_executable
        self._deadline = time.monotonic() + self._step_seconds
        return True

    async def accept_proposal(self, proposal_id: int) -> None:
        """Takes the proposed action, unless `proposal_id` is stale."""
        proposal = self.get_proposal()
        if proposal and proposal.candidate and proposal.is_executable and proposal_id == self.proposal_id:
            self._proposal = None
            self.action_count += 1
            await self._recorder.apply_agent_action(proposal.candidate.action)

    def get_state(self) -> dict[str, Any]:
        """The input of `renderPlayback` in js/playback.js."""
        proposal = self.get_proposal()
        return {
            "canPlay": self.can_play,
            "isPlaying": self.is_playing,
            "hasControl": self.has_control,
            "stepSeconds": self._step_seconds,
            "actionCount": self.action_count,
            "stepIndices": sorted(self._recorder.agent_step_indices),
            "proposal": proposal and self._describe_proposal(proposal),
        }

    def _describe_proposal(self, proposal: Proposal) -> dict[str, Any]:
        description: dict[str, Any] = {"id": self.proposal_id, "isExecutable": proposal.is_executable}
        if candidate := proposal.candidate:
            description |= {"action": str(candidate.action), "probability": candidate.probability}
            if isinstance(candidate.action, PointerAction):
                frame = self._recorder.frame
                (x, y), (height, width, _) = frame.grid.pixel(candidate.action), frame.pixels.shape
                description["position"] = {"left": x / width, "top": (y + frame.header) / height}
        return description
