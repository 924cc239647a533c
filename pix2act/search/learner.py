"""An agent as the policy that acts during DAgger collection."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pix2act.actions import Action, Done
from pix2act.agent import Agent
from pix2act.collection.demonstration import Learner
from pix2act.episodes import Observation
from pix2act.imaging.overlays import stack_earlier_frames
from pix2act.search.evaluator import BatchedEvaluator


@contextmanager
def open_learner(agent_directory: Path | str) -> Iterator[Learner]:
    """Yields a function from an episode's frames so far to the agent's most probable action other than `done`."""
    with BatchedEvaluator(Agent.load(agent_directory), beams=2) as evaluator:

        async def select_action(frames: Sequence[Observation]) -> Action:
            candidates = (await evaluator(stack_earlier_frames(frames, evaluator.earlier_frames))).candidates
            return next((candidate.action for candidate in candidates if candidate.action != Done()), Done())

        yield select_action
