"""The caller's page as an `Environment` that has no reward and cannot be reset."""

import logging
from functools import partial

import numpy as np

from pix2act.actions import Action, Click, DoubleClick, Key, Keys, PointerAction, Scroll, is_pressed_after
from pix2act.browser import inputs
from pix2act.browser.hosts import get_host
from pix2act.browser.tab import Command
from pix2act.envs.base import Environment
from pix2act.envs.task_file.environment import MAX_DIALOG_CHARS, compute_drag_path
from pix2act.envs.task_file.start_page import StartPage
from pix2act.episodes import Observation, Pixels
from pix2act.errors import PageError
from pix2act.imaging.headers import render_dialog_headers, render_headers
from pix2act.imaging.overlays import Cursor, compose_frame
from pix2act.runtime.adapter import PlaywrightAdapter, PlaywrightObject
from pix2act.runtime.window import Window
from pix2act.runtime.windows import WindowStack

_DRAG_MOVE_SECONDS = 0.05  # a page may handle a move in a timer
_MAX_LABEL_CHARS = 60
_PADDING_COLOR = 128

log = logging.getLogger(__name__)


class LiveEnvironment(Environment):
    """Sends real input to a page that runs on the real clock, and composes frames as training does.

    Attributes:
        instruction: drawn above the page.
        start_url: secrets are typed only on its host.
        screenshot: the page in the latest frame, without overlays.
    """

    screenshot: Observation

    def __init__(self, adapter: PlaywrightAdapter, page: PlaywrightObject, settle_seconds: float) -> None:
        self.adapter = adapter
        self.page = page
        self.instruction: str | None = None
        self.start_url: str = page.url
        self.stack = WindowStack(adapter, page, settle_seconds)
        self._cursor = Cursor()
        self._shape: tuple[int, ...] | None = None
        self._observed_window: Window | None = None

    @property
    def window(self) -> Window:
        """The window in the latest frame. An action goes to it, even if another has opened since."""
        assert self._observed_window
        return self._observed_window

    async def reset(self, task: str, seed: int) -> None:
        await self.stack.wait_until_settled()
        self.stack.dialog_messages.clear()

    async def close(self) -> None:
        await self.stack.close()

    async def step(self, action: Action) -> None:
        self.stack.dialog_messages.clear()
        try:
            await self._send_action(action)
            await self.window.masker.track_fields()
        except PageError as error:
            if not (self.window.page.is_closed() or "has been closed" in str(error)):  # an action may close its window
                raise
        await self.stack.wait_until_settled()

    async def observe(self) -> Observation:
        self.screenshot = Observation(self._fit_to_first_size(await self.stack.call_on_active(self._capture_window)))
        width, redact_text = self.screenshot.grid.width, self.adapter.secrets.redact_text
        dialog_text = redact_text(" ".join(self.stack.dialog_messages))[:MAX_DIALOG_CHARS]
        headers = [
            *render_headers(width, self.instruction and redact_text(self.instruction)),
            *render_dialog_headers(width, dialog_text),
        ]
        return compose_frame(self.screenshot.pixels, self._cursor, headers)

    async def describe_action(self, action: Action) -> str:
        """Adds the element under a pointer action, since a bucket's index tells the user nothing."""
        if not isinstance(action, PointerAction):
            return str(action)
        texts = await self.window.call_probe("describeTarget", *self.screenshot.grid.pixel(action))
        tag, label, context = (self.adapter.secrets.redact_text(text)[:_MAX_LABEL_CHARS] for text in texts)
        # `repr` escapes the page's control characters, which a terminal would interpret.
        phrases = [tag and f"on <{repr(tag)[1:-1]}>", label and repr(label), context and f"in {context!r}"]
        return " ".join([str(action), *filter(None, phrases)])

    async def _capture_window(self, window: Window) -> Pixels:
        self._observed_window = window
        return await window.capture_screenshot()

    def _fit_to_first_size(self, pixels: Pixels) -> Pixels:
        """Without a viewport, windows differ in size, but an agent with earlier frames needs one size."""
        self._shape = self._shape or pixels.shape
        height, width, _ = np.minimum(self._shape, pixels.shape)
        fitted = np.full(self._shape, _PADDING_COLOR, np.uint8)
        fitted[:height, :width] = pixels[:height, :width]
        return fitted

    async def _send_action(self, action: Action) -> None:
        events = []
        if isinstance(action, PointerAction):
            events = await self._move_pointer(action)
        elif isinstance(action, Key):
            events = inputs.create_key_events(action)
        elif isinstance(action, Keys):
            events = inputs.create_typing_events(await self._fill_placeholders(action.text))
        elif isinstance(action, Scroll):
            wheel = {"type": "mouseWheel", "x": self._cursor.x, "y": self._cursor.y}
            events = [("Input.dispatchMouseEvent", wheel | {"deltaX": action.dx, "deltaY": action.dy})]
        for event in events:
            await self.window.send_command(*event)

    async def _move_pointer(self, action: PointerAction) -> list[Command]:
        """Moves the pointer as `TaskFileEnvironment` does, and returns the events still to send."""
        previous, (x, y) = self._cursor, self.screenshot.grid.pixel(action)
        self._cursor = Cursor(x, y, is_pressed_after(action, previous.pressed))
        events = inputs.create_pointer_events(action, x, y, previous.pressed)
        if not previous.pressed:
            return [inputs.create_move_event(x, y), *events] if isinstance(action, Click | DoubleClick) else events
        for point in compute_drag_path(previous, self._cursor):
            await self.window.send_command(*inputs.create_move_event(*point, pressed=True))
            await self.adapter.sleep(self.window.page, _DRAG_MOVE_SECONDS)
        return events[1:]  # the move event has been sent

    async def _fill_placeholders(self, text: str) -> str:
        """Returns the text to type, which is empty if a secret would go to another host."""
        if not self.adapter.secrets.has_placeholder(text):
            return text
        await self.window.masker.begin_typing()
        is_trusted = partial(self.window.is_focus_trusted, StartPage(self.start_url).is_same_host)
        if await self.window.retry_after_navigation(is_trusted):
            return self.adapter.secrets.fill_placeholders(text)
        host = self.adapter.secrets.redact_text(get_host(self.start_url))
        log.warning("Nothing was typed: secrets are typed only on the starting host, %r, and its scheme.", host)
        return ""
