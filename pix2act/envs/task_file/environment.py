"""The environment of a page that a task file describes."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import cast

from pix2act.actions import Action, Click, DoubleClick, Grid, Key, Keys, PointerAction, Scroll
from pix2act.browser.chromium import Browser, StorageStateError
from pix2act.browser.hosts import get_host
from pix2act.browser.inputs import add_modifier_events, create_move_event
from pix2act.browser.scripts import load_script
from pix2act.browser.tab import BrowserLostError, Command
from pix2act.envs.page import PageEnvironment, PageStatus
from pix2act.envs.secrets import Secrets
from pix2act.envs.task_file.clipboard import is_paste_shortcut
from pix2act.envs.task_file.dialogs import Dialog
from pix2act.envs.task_file.reset_command import run_reset_command
from pix2act.envs.task_file.reset_race import ResetRaceDetector, create_early_reward_error
from pix2act.envs.task_file.schema import TaskFile, parse_instruction
from pix2act.envs.task_file.secret_masks import SecretMasker, mask_layout, mask_pixels
from pix2act.envs.task_file.tab import TaskFileTab
from pix2act.episodes import Layout, Pixels
from pix2act.errors import PageError, Pix2ActError, add_error_context
from pix2act.imaging.headers import Header, render_dialog_headers
from pix2act.imaging.overlays import Cursor

_SCRIPTS = (
    *("user.js", "user_animations.js", "user_clipboard.js", "user_clock.js", "user_select.js"),
    *("user_secrets.js", "user_steps.js", "user_work.js"),
)
_SETUP_TIMEOUT_SECONDS = 10  # of virtual time
MAX_DIALOG_CHARS = 200
_MAX_CAUSE_CHARS = 500
_CLOSE_SHORTCUTS = (Key("w", "ctrl"), Key("w", "meta"))
_DRAG_MOVE_MS = 100
_DRAG_START_PIXELS = (2, 6, 12)  # just past the usual thresholds

log = logging.getLogger(__name__)


class TaskFileEnvironment(PageEnvironment):
    """Runs one task file. An error in the file raises `Pix2ActError`, which stops the run, not `PageError`."""

    _masker: SecretMasker

    def __init__(self, browser: Browser, task: TaskFile, on_dialog: Callable[[Dialog], None] | None = None) -> None:
        script_names = [*_SCRIPTS, *["user_confined.js"] * bool(task.allowed_hosts)]
        super().__init__(
            browser,
            task.viewport,
            [load_script("speck.js"), *(load_script(name, __package__) for name in script_names)],
        )
        self.task = task
        self._on_dialog = on_dialog
        self._has_started = False
        self._refused_hosts: set[str] = set()
        try:
            self.secrets = Secrets.read_environment(task.secrets)
        except Pix2ActError as error:
            raise task.create_error("secrets", error) from error
        self._race_detector = ResetRaceDetector(self.secrets)

    @property
    def tab(self) -> TaskFileTab:
        return cast(TaskFileTab, super().tab)

    async def open_tab(self) -> TaskFileTab:
        tab = await TaskFileTab.open_for_task(self.browser, self.task, self._scripts, self.secrets)
        tab.on_dialog = self._on_dialog
        return tab

    def require_safe_to_repeat(self) -> None:
        if not self.task.allowed_hosts:
            host = get_host(self.task.page.address)
            raise self.task.create_error(
                "url",
                f"{host} is not this machine, and search and slips repeat correct and wrong actions many times; "
                f"if that does no harm there, add `safe_hosts: [{host}]`",
            )

    async def reset(self, task: str, seed: int) -> None:
        self.task = self.task.select_viewport(seed)
        # Only a new context loads `storage_state`, and an open page could write to the server after its reset.
        grid = Grid.from_page_size(*self.task.viewport)
        needs_new_tab = grid != self.grid or self.task.storage_state or self.task.reset_command
        if self._tab and (needs_new_tab or not self.tab.can_clear_storage):
            await self.close()
        self.grid = grid
        if self.task.reset_command and not self.task.is_single_episode:
            with add_error_context(f"{self.task.source}: reset_command"):
                await run_reset_command(self.task.reset_command, self.task.directory, seed, self.secrets)
        with add_error_context(f"{self.task.source}: storage_state", StorageStateError):
            await super().reset(task, seed)

    async def close(self) -> None:
        self._race_detector.release_lock()
        await super().close()

    async def start_episode(self, task: str, seed: int) -> None:
        self.secrets.clear_fragments()
        self._masker = SecretMasker(self.tab, self.secrets)
        with self._race_detector.watch_requests(self.task, self.tab.page, "url"):
            await self._load_start_page(seed)
        if self.task.setup_js:
            with self._race_detector.watch_requests(self.task, self.tab.page, "setup_js"):
                await self._run_setup_script(self.task.setup_js)
        instruction = await self._read_instruction()
        self.instruction = instruction and self.secrets.redact_text(instruction)
        if (reward := await self._read_reward()) is not None:
            raise create_early_reward_error(self.task, reward)
        self.tab.dialogs.clear()
        self._has_started = True

    async def step(self, action: Action) -> float | None:
        return await super().step(
            Keys(self.secrets.redact_exact_values(action.text)) if isinstance(action, Keys) else action
        )

    async def begin_action(self, action: Action) -> list[Command]:
        self.tab.dialogs.clear()
        if isinstance(action, Keys) and self.secrets.has_placeholder(action.text):
            if not await self._is_task_host_focused():
                return []
            await self._masker.begin_typing()
        if isinstance(action, Scroll):
            await self.tab.iframes.scroll_at(self.cursor.x, self.cursor.y, action)
            return []
        if isinstance(action, Key):
            return await self._begin_key_press(action)
        previous_cursor = self.cursor
        events = await super().begin_action(action)
        if previous_cursor.pressed and isinstance(action, PointerAction):
            for x, y in compute_drag_path(previous_cursor, self.cursor):
                await self.tab.send_commands([create_move_event(x, y, pressed=True)])
                await self.tab.advance_clock(_DRAG_MOVE_MS)  # a page may handle a move in a timer
            return events[1:]  # the move event has been sent
        if isinstance(action, Click | DoubleClick):  # menus and canvases track the pointer through move events
            return [create_move_event(self.cursor.x, self.cursor.y), *events]
        return events

    async def _begin_key_press(self, key: Key) -> list[Command]:
        if key in _CLOSE_SHORTCUTS and self.tab.active_window.is_popup:
            await self.tab.active_window.close_popup()
            return []
        if is_paste_shortcut(key) and (texts := self.tab.clipboard.texts):
            has_secret = any(self.secrets.redact_text(text) != text for text in texts.values())
            if not has_secret or await self._is_task_host_focused():
                await self.tab.retry_after_navigation(
                    lambda: self.tab.clipboard.send_to_focused_document(self.tab.iframes)
                )
        return add_modifier_events(await super().begin_action(key), key.modifiers)

    async def _is_task_host_focused(self) -> bool:
        """Whether keys would go to the host of the task's `url`. Logs a warning once for each other host."""
        urls = (await self.tab.retry_after_navigation(self.tab.iframes.find_focus)).urls
        hosts = {get_host(url) for url in urls if not self.task.page.is_same_host(url)}
        for host in hosts - self._refused_hosts:
            message = f"nothing was typed on {host!r}; secrets are typed only on the host and scheme of `url`"
            log.warning(self.task.create_error("secrets", self.secrets.redact_text(message)))
        self._refused_hosts |= hosts
        return not hosts

    async def capture_screenshot(self) -> Pixels:
        return mask_pixels(*await self._masker.capture_with_boxes(super().capture_screenshot))

    async def read_page_layout(self, marks: Sequence[Sequence[int]]) -> Layout:
        return mask_layout(*await self._masker.capture_with_boxes(partial(super().read_page_layout, marks)))

    async def wait_until_idle(self) -> PageStatus:
        await self._masker.track_fields()
        await self.tab.advance_virtual_time()
        reward = await self._read_reward()
        return {"done": reward is not None, "reward": reward, "crosshair": False, "waited": False, "plain": False}

    def get_headers(self) -> list[Header]:
        """A dialog is answered immediately and is in no screenshot, so the next frame shows its text in a header."""
        dialog_text = self.secrets.redact_text(" ".join(self.tab.dialogs))[:MAX_DIALOG_CHARS]
        return [*super().get_headers(), *render_dialog_headers(self.grid.width, dialog_text)]

    @contextmanager
    def attribute_errors(self, key: str) -> Iterator[None]:
        """Prefixes a `PageError` with the file and `key`, and decides whether it is fatal.

        A script's exception, a network error, or any failure before the first successful start stops the run.
        """
        try:
            yield
        except BrowserLostError:
            raise
        except PageError as error:
            is_transient = self.tab.is_broken and self._has_started and "net::ERR" not in str(error)
            cause = str(error).removeprefix("Page.goto: ").removeprefix("Error: ")[:_MAX_CAUSE_CHARS]
            if "net::ERR_CERT" in cause:
                cause += "; for a self-signed certificate, set `ignore_https_errors: true`"
            if self.tab.requests.blocked_hosts:
                cause += f" (blocked, as not in safe_hosts: {', '.join(sorted(self.tab.requests.blocked_hosts))})"
            task_error = self.task.create_error(key, cause)
            raise (PageError(str(task_error)) if is_transient else task_error) from error

    async def _load_start_page(self, seed: int) -> None:
        with self.attribute_errors("url"):
            response = await self.tab.load_page(self.task.page.url, seed)
        if response and response.status >= 400:
            hint = "; set or check `http_credentials`" if response.status == HTTPStatus.UNAUTHORIZED else ""
            raise self.task.create_error("url", f"{self.task.page} answers with status {response.status}{hint}")

    async def _run_setup_script(self, source: str) -> None:
        with self.attribute_errors("setup_js"):
            await self.tab.call_function("pix2act.setUp", source)
            for _ in range(_SETUP_TIMEOUT_SECONDS):  # its promise may be waiting for a timer
                was_done = await self.tab.call_with_retry("pix2act.isSetUp")
                await self.tab.advance_virtual_time()
                if was_done:
                    return
        raise self.task.create_error(
            "setup_js", f"its promise is still pending after {_SETUP_TIMEOUT_SECONDS} s of virtual time"
        )

    async def _read_instruction(self) -> str | None:
        if not self.task.instruction_js:
            return self.task.instruction
        with self.attribute_errors("instruction_js"):
            text = await self.tab.call_with_retry("pix2act.readInstruction", self.task.instruction_js)
        try:
            return parse_instruction(text)
        except Pix2ActError as error:
            raise self.task.create_error("instruction_js", error) from error

    async def _read_reward(self) -> float | None:
        with self.attribute_errors("reward_js"):
            return await self.tab.query_windows("pix2act.readReward", self.task.reward_js, self.tab.start_origin)


def compute_drag_path(start: Cursor, end: Cursor) -> list[tuple[int, int]]:
    """A page starts a drag past a threshold and measures it from there. The repeated last move finds the target."""
    dx, dy = end.x - start.x, end.y - start.y
    length = math.hypot(dx, dy)
    fractions = [*(pixels / length for pixels in _DRAG_START_PIXELS if pixels < length), 1, 1]
    return [(start.x + round(fraction * dx), start.y + round(fraction * dy)) for fraction in fractions]
