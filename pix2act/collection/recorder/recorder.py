"""Converts a user's input on an environment's frames into demonstrations."""

import json
import logging
from dataclasses import replace

from pix2act.actions import (
    MAX_TEXT_BYTES,
    Action,
    Click,
    DoubleClick,
    EndDrag,
    Hover,
    InvalidActionError,
    Key,
    Keys,
    PointerAction,
    RightClick,
    Scroll,
)
from pix2act.browser.scripts import load_script
from pix2act.collection.recorder.archive import RECORDED_SOURCE, REPLAY_FAILED_SOURCE, RecordingArchive
from pix2act.collection.recorder.focused_field import Field, FieldInspector
from pix2act.collection.recorder.text_entry import (
    BACKSPACE,
    DELETION_KEYS,
    SELECT_ALL,
    PasswordEntry,
    PasswordNames,
    TextEntry,
)
from pix2act.envs.base import ExpertLabel
from pix2act.envs.done import create_done_step
from pix2act.envs.labeling import find_replay_failure, remove_targets
from pix2act.envs.page import PageEnvironment
from pix2act.envs.rules import get_episode_rules
from pix2act.envs.task_file.environment import TaskFileEnvironment
from pix2act.episodes import Episode, Observation, Step, Target
from pix2act.errors import PageError, Pix2ActError

_HAS_PAGE_CLIPBOARD_JS = "try { Boolean(pix2act.clipboard['text/plain']) } catch { false }"
_WHOLE_CONTROL_TYPES = (Click, DoubleClick, RightClick, Hover)

log = logging.getLogger(__name__)


class Recorder:
    """Records one episode after another on consecutive seeds.

    Attributes:
        frame: what the agent would see now.
        steps: those of the episode in progress, without the text that is still being typed.
        reward: of the episode in progress; None until the page ends it.
        max_steps: the task's limit on actions, not counting `done`.
        uses_done: whether the task's wins end with `done`.
    """

    frame: Observation
    _inspector: FieldInspector
    _entry_step: Step  # the frame and layout before the first keystroke of `_entry`

    def __init__(self, env: PageEnvironment, task: str, archive: RecordingArchive) -> None:
        self.task = task
        self.archive = archive
        self.seed = archive.get_next_seed() - 1
        self.steps: list[Step] = []
        self.reward: float | None = None
        self.max_steps, self.uses_done = get_episode_rules(task)
        self.secrets = env.secrets
        self.password_names = PasswordNames(env.secrets)
        self._env = env
        self._entry: TextEntry | PasswordEntry | None = None
        self._instruction: str | None = None
        self._saved_name_count = 0

    @property
    def is_done(self) -> bool:
        """Whether the episode has ended. The caller then calls `save_episode` and `start_episode`."""
        return self.reward is not None or len(self.steps) >= self.max_steps

    def get_actions(self) -> list[Action]:
        """Returns the episode's actions, with the text that is still being typed."""
        actions = [*(step.action for step in self.steps), self._entry and self._entry.get_action()]
        return [action for action in actions if action]

    async def start_episode(self) -> None:
        """Starts the next seed's episode, dropping the one in progress."""
        self.seed, self.steps, self.reward, self._entry = self.seed + 1, [], None, None
        del self.password_names.undeclared[self._saved_name_count :]  # a discarded typo must not reserve a name
        # A built-in task shows its generated password in the instruction, and the agent has to copy it.
        self._inspector = FieldInspector(self._env, detect_passwords=isinstance(self._env, TaskFileEnvironment))
        await self._env.reset(self.task, self.seed)
        self._instruction = await self._env.read_instruction()
        await self._update_frame()

    async def apply_pointer_action(self, action_type: type[PointerAction], x: float, y: float) -> None:
        """Acts at the page pixel (x, y). The target of a click or hover accepts every bucket on the control."""
        await self.end_entry()
        await self._record_step(*await self._label_pointer_action(action_type, x, y))

    async def scroll_at(self, scroll: Scroll, x: float, y: float) -> None:
        """Scrolls what is at the page pixel (x, y), after a hover if the agent's pointer is over something else."""
        grid, cursor = self._env.grid, self._env.cursor
        points = json.dumps([(cursor.x, cursor.y), grid.pixel(Hover(*grid.find_bucket(x, y)))])
        expression = f"({load_script('scroll_target.js', __package__)})(...{points}, getEventListeners)"
        options = {"expression": expression, "includeCommandLineAPI": True}
        if not (await self._env.tab.send_command("Runtime.evaluate", options))["result"].get("value"):
            await self.apply_pointer_action(Hover, x, y)
        await self.apply_action(scroll)

    async def apply_action(self, action: Action) -> None:
        """Applies a `Key`, `Keys` or `Scroll` action."""
        if isinstance(action, Keys):
            await self.type_text(action.text)
        else:
            await self._send_keystroke(action)
        await self._update_frame()

    async def type_text(self, text: str) -> None:
        """Types one character at a time, to see which of them the field accepts."""
        if len(text) > MAX_TEXT_BYTES:
            raise InvalidActionError(f"typed text must be at most {MAX_TEXT_BYTES} characters, got {len(text)}")
        for keystroke in [Keys(character) for character in text if character >= " "]:
            await self._send_keystroke(keystroke)
        await self._update_frame()

    async def paste_text(self, user_clipboard: str) -> None:
        """Presses Ctrl+V. A password field gets `user_clipboard` instead, unless the page's own clipboard has text."""
        field = await self._inspector.read_focused_field()
        if field and field.is_password and not await self._env.tab.evaluate_expression(_HAS_PAGE_CLIPBOARD_JS):
            await self.type_text(user_clipboard)
        else:
            await self.apply_action(Key("v", "ctrl"))

    async def repeat_backspace(self) -> None:
        """Handles the auto-repeat of a held Backspace, which only shortens the text that is being typed."""
        if self._entry and self._entry.can_delete:
            await self.apply_action(BACKSPACE)

    async def save_episode(self) -> str:
        """Replays a win, adds the episode to the archive, and returns a notice for the user, or ""."""
        self._commit_entry()
        self._saved_name_count = len(self.password_names.undeclared)
        instruction = self._instruction and self.secrets.redact_text(self._instruction)  # with passwords typed since
        episode = Episode(
            self.task, self.seed, self.steps, self.reward, RECORDED_SOURCE, self._env.fingerprint, instruction
        )
        episode = self._select_targets(episode)
        if not episode.won:
            self.archive.add_episode(episode)
            return ""
        failure: str | None = "the replay was interrupted"
        try:
            episode = await self._append_done_step(episode)
            is_repeatable = self.is_safe_to_repeat()
            failure = await find_replay_failure(self._env, episode) if is_repeatable else None
        finally:
            if failure:
                episode = replace(remove_targets(episode), source=REPLAY_FAILED_SOURCE)
                failure = f"The win on seed {self.seed} will not be imitated: {self.secrets.redact_text(failure)}."
                log.warning(failure)
            self.archive.add_episode(episode)
        if not is_repeatable:
            return "The win was not checked by a replay, because the task does not allow repeated actions on its host."
        return failure or ""

    def _select_targets(self, episode: Episode) -> Episode:
        return episode if episode.won else remove_targets(episode)

    async def _append_done_step(self, episode: Episode) -> Episode:
        """Call it before the replay, while the page still shows the win."""
        if not self.uses_done:
            return episode
        self._env.history = self.get_actions()
        try:
            return replace(episode, steps=[*episode.steps, await create_done_step(self._env)])
        except PageError as error:
            log.warning("The win on seed %d has no `done` step: %s", self.seed, self.secrets.redact_text(str(error)))
            return episode

    def is_safe_to_repeat(self) -> bool:
        try:
            self._env.require_safe_to_repeat()
        except Pix2ActError:
            return False
        return True

    async def _label_pointer_action(
        self, action_type: type[PointerAction], x: float, y: float
    ) -> tuple[PointerAction, ExpertLabel]:
        grid = self._env.grid
        action = action_type(*grid.find_bucket(x, y))
        is_dragging = action_type is EndDrag or (action_type is Hover and self._env.cursor.pressed)
        label = None if is_dragging else await self._env.find_control(x, y)
        if label is None:
            return action, ExpertLabel(Target(action))
        # The nearest bucket of the whole grid may be outside the control.
        column, row = min(
            label.target.buckets.tolist(),
            key=lambda bucket: (grid.xs[bucket[0]] - x) ** 2 + (grid.ys[bucket[1]] - y) ** 2,
        )
        action, center_action = action_type(column, row), action_type(*label.target.buckets[0].tolist())
        target = Target(center_action, label.target.buckets) if action_type in _WHOLE_CONTROL_TYPES else Target(action)
        return action, ExpertLabel(target, label.marks)

    async def _send_keystroke(self, keystroke: Action) -> None:
        if self.is_done:
            return
        field = await self._inspector.read_focused_field()
        if not (self._entry and self._entry.accepts_keystroke(keystroke, field)):
            await self.end_entry()
            if keystroke == Keys(" ") and field is None:
                keystroke = Key("Space")
            await self._begin_entry(keystroke, field)
        if isinstance(self._entry, PasswordEntry) and field:
            await self._edit_password(self._entry, keystroke, field)
        elif isinstance(self._entry, TextEntry):
            await self._edit_text(self._entry, keystroke, field)
        else:
            await self._press_key(keystroke, field)

    async def _begin_entry(self, keystroke: Action, field: Field | None) -> None:
        """Sets `_entry` if `keystroke` starts one."""
        entry: TextEntry | PasswordEntry
        is_deletion = isinstance(keystroke, Key) and keystroke.key in DELETION_KEYS
        if field and field.is_password and (isinstance(keystroke, Keys) or is_deletion):
            entry = PasswordEntry(field, self.password_names)
            if not field.is_fully_selected:
                # A placeholder is a whole password, so a later correction is stored as retyping all of it.
                await self._record_step(SELECT_ALL, ExpertLabel(Target(SELECT_ALL)))
                await self._inspector.restore_selection(field)
        elif isinstance(keystroke, Keys):
            entry = TextEntry(field, self.secrets)
        else:
            return
        if not self.is_done:
            self._entry, self._entry_step = entry, Step(self.frame, layout=await self._env.read_layout())

    async def _edit_password(self, entry: PasswordEntry, keystroke: Action, field: Field) -> None:
        try:
            self.reward = await self._env.step(keystroke)
        except Pix2ActError as error:
            raise type(error)("the page failed during password entry; its message may hold the password") from None
        entry.update_value(keystroke, field, await self._inspector.read_focused_field())

    async def _edit_text(self, entry: TextEntry, keystroke: Action, field: Field | None) -> None:
        layout = await self._env.read_layout() if keystroke == BACKSPACE else None
        previous_frame = self.frame
        self.reward = await self._env.step(keystroke)
        new_field = await self._inspector.read_focused_field()
        if isinstance(keystroke, Keys):
            if field and new_field == field:
                await self._update_frame()
            has_page_reacted = self.is_done or self.frame.digest != previous_frame.digest
            entry.add_character(keystroke.text, new_field, has_page_reacted)
        elif not entry.delete_character(new_field):
            self._commit_entry()
            if len(self.steps) < self.max_steps:
                self.steps.append(Step(previous_frame, keystroke, Target(keystroke), layout))

    async def _press_key(self, keystroke: Action, field: Field | None) -> None:
        previous_frame = self.frame
        await self._record_step(keystroke, ExpertLabel(Target(keystroke)))
        is_frame_unchanged = not self.is_done and self.frame.digest == previous_frame.digest
        if (
            keystroke == BACKSPACE
            and field
            and is_frame_unchanged
            and await self._inspector.read_focused_field() == field
        ):
            self.steps.pop()  # there was nothing to delete

    async def _record_step(self, action: Action, label: ExpertLabel) -> None:
        if self.is_done:  # a `Keys` action reached the step limit
            return
        step = Step(self.frame, action, label.target, await self._env.read_layout(label.marks))
        await self._inspector.track_password_fields()
        self.reward = await self._env.step(action)
        self.steps.append(step)
        await self._update_frame()

    async def end_entry(self) -> None:
        """Turns the text that is being typed into a step."""
        if self._entry:
            self._commit_entry()
            await self._update_frame()  # with the new secret redacted

    def _commit_entry(self) -> None:
        entry, self._entry = self._entry, None
        if entry and (action := entry.get_action()):
            self.steps.append(replace(self._entry_step, action=action, target=Target(action)))
        if isinstance(entry, PasswordEntry) and entry.value:
            self.password_names.register_password(entry.value)

    async def _update_frame(self) -> None:
        if not self.is_done:
            self._env.history = self.get_actions()  # some frames show it
            self.frame = await self._env.observe()
