"""Records episodes in which an agent and the user both act, and selects the steps to imitate."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from pix2act.actions import Action, BeginDrag, Click, EndDrag, Keys, PointerAction
from pix2act.collection.recorder.archive import WITH_AGENT_SOURCE
from pix2act.collection.recorder.recorder import Recorder
from pix2act.envs.base import ExpertLabel
from pix2act.episodes import Episode, Step, Target


class CorrectionRecorder(Recorder):
    """A `Recorder` that also takes an agent's actions.

    Attributes:
        agent_step_indices: the indices in `steps` of the agent's actions.
    """

    agent_step_indices: set[int]

    async def start_episode(self) -> None:
        self.agent_step_indices = set()
        await super().start_episode()

    def redact_action(self, action: Action) -> Action:
        """Replaces a secret's value, if the agent spelled one out, with its placeholder."""
        return Keys(self.secrets.redact_exact_values(action.text)) if isinstance(action, Keys) else action

    async def apply_agent_action(self, action: Action) -> None:
        """Takes `action` unchanged, as evaluation would. Call `end_entry` before the agent sees the frame."""
        label = ExpertLabel(Target(action))
        if isinstance(action, PointerAction):
            _, control_label = await self._label_pointer_action(type(action), *self._env.grid.pixel(action))
            label = control_label if control_label.target.accepts_action(action) else label
        self.agent_step_indices.add(len(self.steps))
        await self._record_step(action, label)

    async def apply_pointer_action(self, action_type: type[PointerAction], x: float, y: float) -> None:
        """If the agent has begun a drag, the user's click or drag ends it."""
        if self._env.cursor.pressed and action_type is BeginDrag:
            return
        is_release = self._env.cursor.pressed and action_type is Click
        await super().apply_pointer_action(EndDrag if is_release else action_type, x, y)

    def _select_targets(self, episode: Episode) -> Episode:
        if not self.agent_step_indices:
            return super()._select_targets(episode)
        imitated_indices = find_imitated_indices(episode, self.agent_step_indices)
        steps = [step if index in imitated_indices else _remove_label(step) for index, step in enumerate(episode.steps)]
        return replace(episode, steps=steps, source=WITH_AGENT_SOURCE)


def find_imitated_indices(episode: Episode, agent_indices: Collection[int]) -> set[int]:
    """The indices of the steps that keep their targets. `agent_indices` is not empty, and there is no `done` step yet.

    No agent step before a takeover is imitated, because the mistake may be several steps before the user's reaction.
    """
    user_indices = set(range(len(episode.steps))).difference(agent_indices)
    if episode.won:
        first_index = max(user_indices, default=-1) + 1
        return user_indices | {first_index + offset for offset in _find_acyclic_indices(episode.steps[first_index:])}
    if episode.raw_reward is None:  # the step limit is no evidence against a correction
        return user_indices
    return {index for index in user_indices if index < max(agent_indices)}  # later ones led straight to the loss


def _find_acyclic_indices(steps: Sequence[Step]) -> Collection[int]:
    """The last visit to each page state. Layouts are compared, since a click on nothing still moves the cursor."""
    states = (
        (step.layout.chars.tobytes(), step.layout.elements.tobytes()) if step.layout else step.observation.digest
        for step in steps
    )
    return {state: index for index, state in enumerate(states)}.values()


def _remove_label(step: Step) -> Step:
    """Also removes the marks, which would teach the network to attend to the wrong control."""
    return replace(step, target=None, layout=step.layout and replace(step.layout, marks=step.layout.marks[:0]))
