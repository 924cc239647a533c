"""The base class of browser environments: input, virtual time, frames and parsing labels."""

import asyncio
import json
import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TypedDict

import numpy as np

from pix2act.actions import Action, Grid, Key, Keys, PointerAction, Scroll, is_pressed_after, parse_action
from pix2act.browser import inputs
from pix2act.browser.chromium import Browser
from pix2act.browser.scripts import load_script
from pix2act.browser.tab import Command, Tab
from pix2act.controls import Control, decode_controls
from pix2act.envs.base import Demonstrator, DomEnvironment, ExpertLabel, StepResult
from pix2act.envs.secrets import Secrets
from pix2act.episodes import BoxColumn, CharColumn, ElementColumn, Layout, Observation, Pixels, Target
from pix2act.errors import PageError
from pix2act.imaging.headers import Header, render_headers
from pix2act.imaging.overlays import Cursor, compose_frame, compose_layout

_COMMON_SCRIPTS = (  # in load order
    load_script("clock.js"),
    load_script("page.js", __package__),
    *map(load_script, ("clipboard.js", "components.js", "wheel.js", "scroll_bars.js", "visibility.js", "layout.js")),
)
CONTROL_SCRIPTS = ("control_icons.js", "control_text.js", "control_context.js", "control_labels.js")  # in load order
_EPISODES_PER_TAB = 1000  # a renderer's memory grows with use, even across reloads
_EPISODES_PER_CLEANUP = 100  # without forced garbage collection, a renderer keeps 100 MB of earlier episodes' elements
_NOT_INSTALLED = "not installed"


class PageStatus(TypedDict):
    """The result of `pix2act.settle` in js/page.js.

    Attributes:
        done: whether the episode has ended.
        reward: the raw reward, if it has.
        crosshair: whether the page sets a crosshair cursor at the pointer.
        waited: whether the call waited for the page, which makes a concurrent screenshot stale.
        plain: whether the focused field accepts inserted text in place of key events.
    """

    done: bool
    reward: float | None
    crosshair: bool
    waited: bool
    plain: bool


class PageEnvironment(DomEnvironment):
    """An `Environment` in one tab. A subclass defines how an episode starts and which script reads its reward.

    Attributes:
        instruction: drawn above the page; `start_episode` sets it unless the page draws its own.
        shows_history: whether the latest actions are drawn below the instruction.
        shows_crosshair: whether the cursor becomes a crosshair where the page asks for one.
        never_navigates: whether every step stays on one document, so that its calls can be pipelined.
        randomize_style: whether `start_episode` may vary the page's style. For training frames only.
        secrets: the values that placeholders in a `Keys` action are typed as.
    """

    shows_history = False
    shows_crosshair = True
    never_navigates = False

    def __init__(self, browser: Browser, viewport: tuple[int, int], scripts: Sequence[str] = ()) -> None:
        """`scripts` run before each document's own. One of them sets `pix2act.reward`."""
        self.browser = browser
        self.grid = Grid.from_page_size(*viewport)
        self.instruction: str | None = None
        self.randomize_style = False
        self.secrets = Secrets()
        self.cursor = Cursor()
        self.history: list[Action] = []
        self._scripts = [*_COMMON_SCRIPTS, *scripts]
        self._tab: Tab | None = None
        self._tab_episode_count = 0
        self._is_pointer_on_page = False
        self._is_in_plain_field = False
        self._is_drawn = False
        self._font_fingerprint = ""

    @abstractmethod
    async def start_episode(self, task: str, seed: int) -> None:
        """Loads the initial state of an episode into `self.tab`, which may be blank."""

    async def open_tab(self) -> Tab:
        return await self.browser.open_tab((self.grid.width, self.grid.height), self._scripts)

    @property
    def tab(self) -> Tab:
        if self._tab is None:
            raise PageError("the environment was used before its first reset")
        return self._tab

    @property
    def fingerprint(self) -> str:
        """Identifies what the pixels depend on: the browser's version and the installed fonts."""
        return f"chromium {self.browser.version}; fonts {self._font_fingerprint}"

    async def reset(self, task: str, seed: int) -> None:
        if self._tab is None or self._tab.is_broken or self._tab_episode_count >= _EPISODES_PER_TAB:
            await self.close()
            self._tab, self._tab_episode_count = await self.open_tab(), 0
            self._font_fingerprint = await self._tab.evaluate_expression(load_script("fonts.js"))
        elif self._is_pointer_on_page:
            await self._tab.send_commands(inputs.create_leave_events(self.cursor.pressed))
        self.cursor, self.history, self._is_pointer_on_page = Cursor(), [], False
        self._is_in_plain_field = self._is_drawn = False
        self._tab_episode_count += 1
        if self._tab_episode_count % _EPISODES_PER_CLEANUP == 0:
            await self.tab.send_command("HeapProfiler.collectGarbage")
        await self.start_episode(task, seed)

    async def step(self, action: Action) -> float | None:
        events = await self.begin_action(action)
        if not self.never_navigates:
            await self.tab.send_commands(events)
            return self._finish_step(action, await self.wait_until_idle())
        _, early_status = await asyncio.gather(self.tab.send_commands(events), self._wait_until_idle_after(events))
        return self._finish_step(action, early_status or await self.wait_until_idle())

    async def step_and_observe(self, action: Action) -> StepResult:
        """Pipelines `step` and `observe`. Also captures the frame after an episode's last step."""
        if not self.never_navigates:
            return await super().step_and_observe(action)
        events, tab = await self.begin_action(action), self.tab
        _, early_status, screenshot = await asyncio.gather(
            tab.send_commands(events), self._wait_until_idle_after(events), tab.capture_screenshot()
        )
        reward = self._finish_step(action, early_status or await self.wait_until_idle())
        if early_status and not early_status["waited"]:
            return StepResult(reward, self._compose_observation(screenshot))
        return StepResult(reward, await self.observe())

    def _finish_step(self, action: Action, status: PageStatus) -> float | None:
        self.history.append(action)
        self._is_in_plain_field, self._is_drawn = status["plain"], False
        self.cursor = replace(self.cursor, crosshair=status["crosshair"] and self.shows_crosshair)
        if not status["done"]:
            return None
        # JSON turns NaN, which some pages award for a degenerate answer, into null.
        reward = status["reward"]
        return float(reward) if reward is not None and math.isfinite(reward) else -1.0

    async def begin_action(self, action: Action) -> list[Command]:
        """Performs the part of `action` that needs no input events, and returns the events still to send."""
        if isinstance(action, PointerAction):
            x, y = self.grid.pixel(action)
            if not self._is_drawn and await self.tab.call_function("pix2act.isOnScrollBar", x, y):
                await self.observe()  # in a replay the bar may not be drawn yet, and a press would miss it
            events = inputs.create_pointer_events(action, x, y, self.cursor.pressed)
            self.cursor, self._is_pointer_on_page = Cursor(x, y, is_pressed_after(action, self.cursor.pressed)), True
            return events
        if isinstance(action, Key):
            return inputs.create_key_events(action)
        if isinstance(action, Keys):
            text = self.secrets.fill_placeholders(action.text)
            if self._is_in_plain_field and len(text) > 1:
                await self.tab.call_function("document.execCommand", "insertText", False, text[:-1])
                text = text[-1]  # only a key event scrolls the field to its caret
            return inputs.create_typing_events(text)
        if isinstance(action, Scroll):
            await self.tab.call_function("pix2act.scroll", self.cursor.x, self.cursor.y, action.dy, action.dx)
        return []

    async def wait_until_idle(self) -> PageStatus:
        """Advances virtual time by one second, and returns the page's status."""
        return await self.tab.call_function("pix2act.settle", self.cursor.x, self.cursor.y)

    async def _wait_until_idle_after(self, events: Sequence[Command]) -> PageStatus | None:
        """`wait_until_idle`, pipelined after `events`. A no-op that returns None if any has not yet arrived."""
        return await self.tab.call_function("pix2act.settleAfter", len(events), self.cursor.x, self.cursor.y)

    async def observe(self) -> Observation:
        return self._compose_observation(await self.capture_screenshot())

    async def capture_screenshot(self) -> Pixels:
        return await self.tab.capture_screenshot()

    def _compose_observation(self, screenshot: Pixels) -> Observation:
        self._is_drawn = True
        return compose_frame(screenshot, self.cursor, self.get_headers())

    async def read_layout(self, marks: Sequence[Sequence[int]] = ()) -> Layout:
        """Parsing labels for the current frame, with `marks` given in the page's pixels."""
        return compose_layout(await self.read_page_layout(marks), self.get_headers())

    async def read_page_layout(self, marks: Sequence[Sequence[int]]) -> Layout:
        # Text crosses the DevTools protocol far faster than arrays do.
        chars, elements = (
            np.fromstring(text, np.int32, sep=",") for text in await self.tab.call_function("pix2act.layout")
        )
        return Layout(
            chars.reshape(-1, len(CharColumn)),
            elements.reshape(-1, len(ElementColumn)),
            np.array(marks, np.int32).reshape(-1, len(BoxColumn)),
        )

    async def read_controls(self) -> list[Control]:
        """The controls that are visible and that a click can reach, in document order and page pixels."""
        if (reply := await self.tab.evaluate_expression("pix2act.readControls?.()")) is None:  # a new document
            source = "\n".join(map(load_script, CONTROL_SCRIPTS))
            reply = await self.tab.evaluate_expression(f"{source}\npix2act.readControls()")
        return decode_controls(reply)

    async def find_control(self, x: float, y: float) -> ExpertLabel | None:
        await self.tab.call_function("((x, y) => void (pix2act.pointedAt = { x, y }))", x, y)
        source = "\n".join(load_script(name, __package__) for name in ("controls.js", "pointed_control.js"))
        return await self.query_demonstrator(source, "pointed")

    async def query_demonstrator(self, source: str, name: str) -> ExpertLabel | None:
        """Calls the function that the JavaScript `source` defines with `teach(name, ...)`; see js/advice.js."""
        arguments = json.dumps([name, asdict(self.cursor)])
        is_installed = f"pix2act.advisor?.knows({json.dumps(name)})"
        call = f"{is_installed} ? pix2act.advisor.advise(...{arguments}) : {json.dumps(_NOT_INSTALLED)}"
        reply = await self.tab.evaluate_expression(call)
        if reply == _NOT_INSTALLED:  # a new document
            installation = f"pix2act.advisor ??= pix2act.makeAdvisor(...{json.dumps([self.grid.xs, self.grid.ys])});"
            reply = await self.tab.evaluate_expression(
                "\n".join([load_script("advice.js", __package__), installation, source, call])
            )
        if reply is None:
            return None
        label = json.loads(reply)
        buckets = np.array(label["buckets"], np.int32).reshape(-1, 2)
        return ExpertLabel(Target(parse_action(label["action"]), buckets), label["marks"])

    async def read_instruction(self) -> str | None:
        page_text = "pix2act.instructionSelector && document.querySelector(pix2act.instructionSelector)?.innerText"
        return self.instruction or " ".join((await self.tab.evaluate_expression(page_text) or "").split()) or None

    def has_secret(self, text: str) -> bool:
        return self.secrets.has_placeholder(text)

    def get_headers(self) -> list[Header]:
        return render_headers(self.grid.width, self.instruction, self.history if self.shows_history else None)

    async def close(self) -> None:
        if self._tab is not None:
            await self._tab.close()
            self._tab = None


def create_script_demonstrator(source: str, name: str) -> Demonstrator[PageEnvironment]:
    return lambda env: env.query_demonstrator(source, name)
