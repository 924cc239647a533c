"""Opens a task's page on the real clock, in a new or a running browser, for `pix2act run`."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from playwright import async_api as playwright

from pix2act.browser.chromium import Browser, StorageStateError
from pix2act.browser.hosts import create_allowlist_proxy, get_host, matches_host
from pix2act.browser.scripts import load_script
from pix2act.envs.secrets import Secrets
from pix2act.envs.task_file.dialogs import Dialog, should_accept_dialog
from pix2act.envs.task_file.schema import TaskFile, parse_instruction
from pix2act.errors import PageError, Pix2ActError, add_error_context
from pix2act.runtime.adapter import PlaywrightAdapter, is_navigation_error
from pix2act.runtime.environment import LiveEnvironment
from pix2act.runtime.window import Window

_DIALOG_EVENT_POLLS, _DIALOG_POLL_SECONDS = 50, 0.01
_IS_ON_TASK_PAGE = "home => origin === home && !(performance.getEntriesByType('navigation')[0]?.responseStatus >= 400)"

log = logging.getLogger(__name__)


class TaskSession:
    """Loads the page, answers its dialogs and runs the task's scripts. It never runs `reset_command`.

    Attributes:
        env: the page, after `open`.
        reward: the latest value of `reward_js`.
    """

    env: LiveEnvironment

    def __init__(
        self, task: TaskFile, cdp_url: str | None, settle_seconds: float, on_dialog: Callable[[Dialog], None]
    ) -> None:
        with add_error_context(f"{task.source}: secrets"):
            self.secrets = Secrets.read_environment(task.secrets)
        self.reward: float | None = None
        self._task = task
        self._cdp_url = cdp_url
        self._settle_seconds = settle_seconds
        self._on_dialog = on_dialog
        self._adapter = PlaywrightAdapter(True, self.secrets)
        self._exit_stack = contextlib.AsyncExitStack()
        self._blocked_hosts: set[str] = set()
        self._start_origin = ""

    async def open(self) -> None:
        """Call `close` afterwards, also if this fails."""
        task = self._task
        page = await (self._connect_browser(self._cdp_url) if self._cdp_url else self._launch_browser())
        self.env = LiveEnvironment(self._adapter, page, self._settle_seconds)
        self.env.start_url = task.page.url
        if self._cdp_url:  # a launched browser ends with the run
            self._exit_stack.push_async_callback(self.env.close)
        page.context.on("dialog", self._answer_dialog)
        await self.env.stack.call_on_active(Window.poll_activity)  # attaches, so that early dialogs have a host
        with add_error_context(f"{task.source}: url", PageError):
            response = await self._adapter.call(page.goto, task.page.url, timeout=0, wait_until="domcontentloaded")
        if response and response.status >= 400:
            raise task.create_error("url", f"{task.page} answers with status {response.status}")
        if task.setup_js or task.instruction_js:
            await self.env.stack.wait_until_settled()
        self._start_origin = await self._evaluate_script("origin")
        if task.setup_js:
            await self._run_setup_script(task.setup_js)
        instruction = await self._read_instruction(task.instruction_js) if task.instruction_js else task.instruction
        self.env.instruction = instruction and self.secrets.redact_text(instruction)

    async def close(self) -> None:
        await self._exit_stack.aclose()

    async def poll_reward(self, _: object) -> bool:
        """Reads `reward_js` into `reward`, and returns whether the episode has ended."""
        try:
            value = await self._evaluate_script(self._task.reward_js)
        except PageError as error:
            if await self._evaluate_script(_IS_ON_TASK_PAGE, self._start_origin):
                raise self._task.create_error("reward_js", error) from error
            return False  # the script was not written for another site or an error page
        if not (value is None or (isinstance(value, int | float) and abs(value) <= 1)):
            cause = (
                f"it gave {self.secrets.redact_text(repr(value))[:60]}, not null, a boolean or a number from -1 to 1"
            )
            raise self._task.create_error("reward_js", cause)
        self.reward = -1.0 if value is False else None if value is None else float(value)
        return self.reward is not None

    async def _launch_browser(self) -> playwright.Page:
        hosts, options = self._task.allowed_hosts, self._task.get_context_options()
        browser = await self._exit_stack.enter_async_context(Browser())
        scripts = [load_script("user_confined.js", "pix2act.envs.task_file") if hosts else ";"]
        proxy = create_allowlist_proxy(hosts) if hosts else None
        with add_error_context(f"{self._task.source}: storage_state", StorageStateError):
            page, _ = await browser.open_page(self._task.viewport, scripts, proxy, options)
        page.context.on("request", self._warn_if_blocked)
        return page

    async def _connect_browser(self, cdp_url: str) -> playwright.Page:
        """Opens a tab in the browser's own profile. Stopping the driver only disconnects, so the tab stays."""
        driver = await self._exit_stack.enter_async_context(playwright.async_playwright())
        try:
            browser = await self._adapter.call(driver.chromium.connect_over_cdp, cdp_url)
        except PageError as error:
            raise Pix2ActError(f"--cdp_url: {error}; start Chromium with --remote-debugging-port") from error
        page = await self._adapter.call(browser.contexts[0].new_page)
        await self._adapter.call(
            page.set_viewport_size, dict(zip(("width", "height"), self._task.viewport, strict=True))
        )
        if self._task.allowed_hosts:  # a running browser takes no proxy
            page.on("request", self._warn_if_blocked)
            await self._adapter.call(page.route, self._is_blocked, lambda route: route.abort())
        return page

    def _is_blocked(self, url: str) -> bool:
        hosts = self._task.allowed_hosts
        return hosts is not None and url.startswith("http") and not matches_host(get_host(url), hosts)

    def _warn_if_blocked(self, request: playwright.Request) -> None:
        if self._is_blocked(request.url) and (host := get_host(request.url)) not in self._blocked_hosts:
            self._blocked_hosts.add(host)
            message = f"{self._task.source}: blocked a request to {host}; list it in safe_hosts to allow it"
            log.warning(self.secrets.redact_text(message))

    async def _evaluate_script(self, source: str, *arguments: Any) -> Any:
        evaluate = partial(self._adapter.call, self.env.page.evaluate, source, *arguments)
        return await self.env.stack.windows[self.env.page].retry_after_navigation(evaluate)

    async def _run_setup_script(self, source: str) -> None:
        try:
            await self._adapter.call(self.env.page.evaluate_handle, source)
        except PageError as error:
            if not is_navigation_error(error):  # the script may load another page
                raise self._task.create_error("setup_js", error) from error
        if self._task.instruction_js:
            await self.env.stack.wait_until_settled()

    async def _read_instruction(self, source: str) -> str:
        with add_error_context(f"{self._task.source}: instruction_js"):
            if not isinstance(text := await self._evaluate_script(source), str):
                raise Pix2ActError(f"it gave {'null' if text is None else type(text).__name__}, not text")
            return parse_instruction(self.secrets.redact_text(text))

    async def _answer_dialog(self, dialog: playwright.Dialog) -> None:
        if dialog.page and dialog.page not in self.env.stack.pages:
            if not self._cdp_url:
                await dialog.dismiss()
            return  # another tab of a running browser is its user's
        host = await self._find_dialog_host(dialog.page)
        is_accepted = should_accept_dialog(self._task, dialog.type, host)
        is_local_file = self._task.page.directory and host == self._task.page.host
        source = "the page" if is_local_file else self.secrets.redact_text(host) or "an unknown host"
        self._on_dialog(Dialog(dialog.type, source, self.secrets.redact_text(dialog.message), is_accepted))
        with contextlib.suppress(playwright.Error):
            await (dialog.accept(dialog.default_value) if is_accepted else dialog.dismiss())

    async def _find_dialog_host(self, page: playwright.Page | None) -> str:
        """The host of the document whose dialog is open, or "" if it is unknown. Only DevTools names the document."""
        window = self.env.stack.windows.get(page)
        for _ in range(_DIALOG_EVENT_POLLS if window else 0):
            if window and window.open_dialog:
                if host := get_host(window.open_dialog["url"]):
                    return host
                break
            await asyncio.sleep(_DIALOG_POLL_SECONDS)
        hosts = {get_host(frame.url) for frame in (page.frames if page else ())} - {""}
        return hosts.pop() if len(hosts) == 1 else ""
