"""A tab for arbitrary pages, which may navigate, make requests, use storage, and open dialogs and windows."""

import contextlib
import json
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Self
from urllib.parse import urlsplit

from playwright import async_api as playwright

from pix2act.browser.chromium import Browser
from pix2act.browser.hosts import create_allowlist_proxy, get_host
from pix2act.browser.scripts import load_script
from pix2act.browser.tab import BrowserLostError, Command, Tab
from pix2act.envs.secrets import Secrets
from pix2act.envs.task_file.clipboard import Clipboard
from pix2act.envs.task_file.dialogs import Dialog, should_accept_dialog
from pix2act.envs.task_file.iframes import IframeTracker
from pix2act.envs.task_file.popups import WindowStack
from pix2act.envs.task_file.requests import RequestTracker
from pix2act.envs.task_file.schema import TaskFile
from pix2act.envs.task_file.window import Window, WindowClosedError
from pix2act.errors import PageError

_STEP_MS = 1000
_MAX_ROUNDS = 3
_MAX_IDLE_ROUNDS = 5  # each window may start a request in another, or open one


class TaskFileTab(Tab):
    """Advances the virtual time of a page's windows, answers their dialogs, and isolates episodes from each other.

    Calls go to `active_window`, which the agent sees. `page` is always the main window's.

    Attributes:
        start_origin: the origin that the episode began on.
        dialogs: the messages of the dialogs opened since the caller last cleared this.
        on_dialog: called with each dialog as it is answered.
    """

    def __init__(self, page: playwright.Page, session: playwright.CDPSession, task: TaskFile, secrets: Secrets) -> None:
        self.start_origin = ""
        self.dialogs: list[str] = []
        self.on_dialog: Callable[[Dialog], None] | None = None
        self.clipboard = Clipboard()
        self.requests = RequestTracker(session, task, secrets, set())
        self._secrets = secrets
        self._task = task
        self._main = Window(page, session, self.requests, secrets, self.clipboard)
        self._windows = WindowStack(self._main, self._create_popup)
        self._seed_script: contextlib.AsyncExitStack | None = None
        super().__init__(page, session)
        page.context.on("dialog", self._on_dialog)

    @classmethod
    async def open_for_task(cls, browser: Browser, task: TaskFile, scripts: Sequence[str], secrets: Secrets) -> Self:
        proxy = create_allowlist_proxy(task.allowed_hosts) if task.allowed_hosts else None
        bundle = [load_script("persistent_listeners.js", __package__), "((addEventListener) => {", *scripts, "});"]
        tab = cls(*await browser.open_page(task.viewport, bundle, proxy, task.get_context_options()), task, secrets)
        await tab._main.enable_events()
        # A browser lets a script close a window whose history has one entry, as the main window's has.
        await tab.send_command("Page.addScriptToEvaluateOnNewDocument", {"source": "window.close = () => {}"})
        return tab

    @property
    def active_window(self) -> Window:
        """The newest open window."""
        return self._windows.open_windows[-1]

    @property
    def iframes(self) -> IframeTracker:
        return self.active_window.iframes

    @property
    def is_broken(self) -> bool:
        return any(window.is_broken for window in self._windows.open_windows)

    @is_broken.setter
    def is_broken(self, value: bool) -> None:
        self.active_window.is_broken = value

    @property
    def can_clear_storage(self) -> bool:
        """Session storage can be cleared only for the main window's current origin. Pop-ups end with the context."""
        return len(self._main.visited_origins) <= 1 and not self._windows.has_opened_popups

    async def send_command(self, method: str, parameters: dict[str, Any] | None = None) -> dict[str, Any]:
        return await self.active_window.send_command(method, parameters)

    async def send_commands(self, commands: Sequence[Command]) -> None:
        with contextlib.suppress(WindowClosedError):  # an input event may close its window
            await self.active_window.send_commands(commands)

    async def evaluate_expression(self, expression: str, context_id: int | None = None) -> Any:
        return await self.active_window.evaluate_expression(expression, context_id)

    async def await_with_timeout[T](self, call: Awaitable[T]) -> T:
        return await self._main.await_with_timeout(call)

    async def call_with_retry(self, function: str, *arguments: Any) -> Any:
        """Calls a JavaScript function, and retries if the page navigates or its window closes meanwhile."""
        return await self.retry_after_navigation(partial(self.call_function, function, *arguments))

    async def retry_after_navigation[T](self, operation: Callable[[], Awaitable[T]]) -> T:
        while True:  # ends at the main window, at the latest
            with contextlib.suppress(WindowClosedError):
                return await self.active_window.retry_after_navigation(operation)

    async def query_windows(self, function: str, *arguments: Any) -> Any:
        """Returns the first result that is not None, newest window first.

        A script may be written for only one of the windows, so its exception is raised only if it throws in all.
        """
        script_error, has_returned = None, False
        for window in reversed(self._windows.open_windows):
            try:
                if (result := await window.call_with_retry(function, *arguments)) is not None:
                    return result
                has_returned = True
            except WindowClosedError:
                continue
            except PageError as error:
                if window.is_broken or isinstance(error, BrowserLostError):
                    raise
                script_error = error
        if script_error and not has_returned:
            raise script_error
        return None

    async def load_page(self, url: str, seed: int) -> playwright.Response | None:
        """Opens `url` with the previous episode's storage cleared, and `Math.random` seeded in every document."""
        await self._clear_storage()
        if self._main.visited_origins and "#" in url:
            await self.open_url("about:blank")  # or the browser would only scroll to the fragment
        self._main.visited_origins.clear()
        self.clipboard.texts = {}
        seed_source = f"{{ {load_script('user_random.js', __package__)} seedRandom({json.dumps(str(seed))}); }}"
        self._seed_script = contextlib.AsyncExitStack()
        self._seed_script.push_async_exit(await self.await_with_timeout(self.page.context.add_init_script(seed_source)))
        response = await self.await_with_timeout(self.page.goto(url, timeout=0, wait_until="domcontentloaded"))
        await self.advance_virtual_time()
        await self._main.send_command("Page.resetNavigationHistory")
        self.start_origin = "{0.scheme}://{0.netloc}".format(urlsplit(self.page.url))
        return response

    async def advance_virtual_time(self) -> None:
        """Waits for requests, then advances the clocks by a second; repeats if timers made requests or windows."""
        await self._wait_until_idle()
        for _ in range(_MAX_ROUNDS):
            previous_count = self._count_loads()
            await self.advance_clock(_STEP_MS)
            if self._count_loads() == previous_count:
                return

    async def advance_clock(self, milliseconds: int) -> None:
        """Advances the newest window first, so that its opener's timers see what it did."""
        windows = self._windows.open_windows
        for window in reversed(windows):
            with contextlib.suppress(WindowClosedError):
                await window.advance_clock(milliseconds)
        if await self._windows.attach_popups() or len(windows) > 1:
            await self._wait_until_idle()

    async def _wait_until_idle(self) -> None:
        for _ in range(_MAX_IDLE_ROUNDS):
            windows, previous_count = self._windows.open_windows, self._count_loads()
            for window in reversed(windows):
                with contextlib.suppress(WindowClosedError):
                    await window.wait_until_idle()
            has_new_popups = await self._windows.attach_popups()
            if not has_new_popups and (len(windows) == 1 or self._count_loads() == previous_count):
                return

    def _count_loads(self) -> int:
        """The number of windows and of requests that can run a script, so far."""
        return sum(1 + window.requests.script_request_count for window in self._windows.all_windows)

    async def _clear_storage(self) -> None:
        if self._seed_script:
            await self.call_with_retry("pix2act.leave")
            storage = {"storageTypes": "local_storage,indexeddb,cache_storage,service_workers,file_systems"}
            clear_commands = [
                ("Storage.clearDataForOrigin", {"origin": origin, **storage}) for origin in self._main.visited_origins
            ]
            await self.send_commands([*clear_commands, ("Network.clearBrowserCookies", {})])
            await self.await_with_timeout(self._seed_script.aclose())

    def _create_popup(self, page: playwright.Page, session: playwright.CDPSession) -> Window:
        requests = RequestTracker(session, self._task, self._secrets, self.requests.blocked_hosts)
        return Window(page, session, requests, self._secrets, self.clipboard, is_popup=True)

    async def _on_dialog(self, pending: playwright.Dialog) -> None:
        with contextlib.suppress(playwright.Error):
            hosts = await self._find_dialog_hosts(pending)
            refused_hosts = [host for host in hosts if not should_accept_dialog(self._task, pending.type, host)]
            host = (refused_hosts or hosts)[0]
            is_local_file = self._task.page.directory and host == self._task.page.host
            source = "the page" if is_local_file else self._secrets.redact_text(host)
            dialog = Dialog(pending.type, source, self._secrets.redact_text(pending.message), not refused_hosts)
            self.dialogs.append(dialog.message)
            if self.on_dialog:
                self.on_dialog(dialog)
            await (pending.accept(pending.default_value) if dialog.is_accepted else pending.dismiss())

    async def _find_dialog_hosts(self, dialog: playwright.Dialog) -> list[str]:
        """The host that opened `dialog`. In a pop-up that has no session yet, every host that may have."""
        window = next((window for window in self._windows.all_windows if window.page is dialog.page), None)
        if window and window.dialog_url is None:
            await self.page.context.cookies()  # a round trip, since the session's event may follow Playwright's
        if window and (url := window.dialog_url) is not None:
            window.dialog_url = None
            return [get_host(url)]
        # A blank window's document belongs to whichever document opened it.
        pages = [dialog.page] if dialog.page and get_host(dialog.page.url) else self.page.context.pages
        urls = [frame.url.removeprefix("blob:") for page in pages for frame in page.frames]
        return [get_host(url) for url in urls if url.startswith("http")] or [""]
