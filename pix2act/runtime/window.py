"""One window of a run: its DevTools session, its dialogs, and a probe in each of its documents."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator
from functools import cache, partial
from typing import Any, Self, cast

from pix2act.browser.scripts import load_script
from pix2act.envs.task_file.secret_masks import SecretMasker, mask_pixels
from pix2act.episodes import Pixels
from pix2act.errors import PageError
from pix2act.imaging.png import decode_png
from pix2act.runtime.adapter import PageTimeoutError, PlaywrightAdapter, PlaywrightObject, is_navigation_error

_MAX_NAVIGATIONS = 20
_RETRY_SECONDS = 0.05


class _UnrecordedCanvases:
    """Stands in for `IframeTracker` in `SecretMasker`: recording canvas text would mean patching the page."""

    async def call_on_node(self, node_id: int, function: str) -> str:
        return ""


class Window:
    """A Playwright page, with the part of `TaskFileTab`'s interface that `SecretMasker` uses.

    Attributes:
        open_dialog: the DevTools event of the dialog that is open, if any.
    """

    def __init__(
        self, adapter: PlaywrightAdapter, page: PlaywrightObject, session: PlaywrightObject, dialog_messages: list[str]
    ) -> None:
        self.page = page
        self.active_window = self
        self.is_broken = False
        self.iframes = _UnrecordedCanvases()
        self.open_dialog: dict[str, Any] | None = None
        self.masker = SecretMasker(cast(Any, self), adapter.secrets)
        self._adapter = adapter
        self._session = session
        self._dialog_messages = dialog_messages
        self._probes: dict[PlaywrightObject, PlaywrightObject] = {}  # by frame
        # Unlike a Playwright listener, these leave the answer to the caller's listener or Playwright's default.
        session.on("Page.javascriptDialogOpening", self._on_dialog_open)
        session.on("Page.javascriptDialogClosed", self._on_dialog_close)

    @classmethod
    async def attach(cls, adapter: PlaywrightAdapter, page: PlaywrightObject, dialog_messages: list[str]) -> Self:
        """The text of each dialog is appended to `dialog_messages`."""
        window = cls(adapter, page, await adapter.call(page.context.new_cdp_session, page), dialog_messages)
        await window.send_command("Page.enable")
        return window

    async def detach(self) -> None:
        """Removes everything that the run added to the page."""
        with contextlib.suppress(PageError):
            for probe in self._probes.values():
                with _suppress_document_errors():
                    await self._adapter.call(probe.evaluate, "probe => probe.dispose()")
                    await self._adapter.call(probe.dispose)
            await self._adapter.call(self._session.detach)

    async def send_command(self, method: str, parameters: dict[str, Any] | None = None) -> dict[str, Any]:
        return await self._adapter.call(self._session.send, method, parameters)

    async def retry_after_navigation[T](self, operation: Callable[[], Awaitable[T]]) -> T:
        for _ in range(_MAX_NAVIGATIONS):
            try:
                return await operation()
            except PageError as error:
                if not is_navigation_error(error):
                    raise
            await self._adapter.sleep(self.page, _RETRY_SECONDS)
        raise PageError(f"the page navigated {_MAX_NAVIGATIONS} times during one call")

    async def call_probe(self, method: str, *arguments: Any, frame: PlaywrightObject = None) -> Any:
        """Calls a method of js/probe.js in `frame`, by default the main frame. A new document gets a new probe."""
        frame = frame or self.page.main_frame
        call = ("(probe, [method, values]) => probe[method](...values)", [method, list(arguments)])

        async def call_new_probe() -> Any:
            self._probes[frame] = await self._adapter.call(frame.evaluate_handle, _build_probe_source())
            return await self._adapter.call(self._probes[frame].evaluate, *call)

        if probe := self._probes.get(frame):
            with _suppress_document_errors():
                return await self._adapter.call(probe.evaluate, *call)
            with _suppress_document_errors():  # if the document is still there, it must not keep two probes
                await self._adapter.call(probe.evaluate, "probe => probe.dispose()")
        return await self.retry_after_navigation(call_new_probe)

    async def poll_activity(self) -> bool:
        """Whether any document is loading or animating, or has changed since the previous call."""
        is_active = await self.call_probe("pollActivity")
        for frame in self._list_iframes():
            with _suppress_document_errors():
                is_active |= await self.call_probe("pollActivity", frame=frame)
        return is_active

    async def capture_screenshot(self) -> Pixels:
        """The viewport in CSS pixels, whatever the device scale, with secrets masked."""
        capture = partial(self._adapter.call, self.page.screenshot, scale="css", caret="initial")
        png, boxes = await self.masker.capture_with_boxes(partial(self.retry_after_navigation, capture))
        return mask_pixels(decode_png(png), boxes)

    async def is_focus_trusted(self, is_trusted_url: Callable[[str], bool]) -> bool:
        """Whether the top document, and each iframe down to the focused one, has a trusted URL."""
        frame = self.page.main_frame
        while frame:
            if not is_trusted_url(_get_effective_url(frame)):
                return False
            handle = await self._adapter.call(frame.evaluate_handle, _load_expression("focused_element.js"))
            element = handle.as_element()
            frame = element and await self._adapter.call(element.content_frame)
            await self._adapter.call(handle.dispose)
        for frame in self._list_iframes():  # a closed shadow root hides its iframe from the loop above
            is_trusted = is_trusted_url(_get_effective_url(frame))
            if not is_trusted and await self._adapter.call(frame.evaluate, "document.hasFocus()"):
                return False
        return True

    def _list_iframes(self) -> list[PlaywrightObject]:
        """A lazy iframe has no URL until it loads, and a call to it would block."""
        return [frame for frame in self.page.frames if frame.parent_frame and frame.url]

    def _on_dialog_open(self, event: dict[str, Any]) -> None:
        self.open_dialog = event
        self._dialog_messages.append(event["message"])

    def _on_dialog_close(self, _: object) -> None:
        self.open_dialog = None


@contextlib.contextmanager
def _suppress_document_errors() -> Iterator[None]:
    """Ignores the failure of a call to a document that has been replaced or removed."""
    try:
        yield
    except PageTimeoutError:
        raise
    except PageError:
        return


def _get_effective_url(frame: PlaywrightObject) -> str:
    """An about:blank or about:srcdoc iframe belongs to its parent."""
    while frame.parent_frame and frame.url.startswith("about:"):
        frame = frame.parent_frame
    return frame.url.removeprefix("blob:")


def _load_expression(name: str) -> str:
    return load_script(name, __package__).strip().removesuffix(";")


@cache
def _build_probe_source() -> str:
    """Training's own script draws a drop-down's list, so that the frames are equal."""
    scripts = "\n".join([load_script("components.js"), load_script("user_select.js", "pix2act.envs.task_file")])
    probe = load_script("probe.js", __package__)
    return f"() => {{\n{probe}\nreturn createProbe((addEventListener) => {{\n{scripts}\n}});\n}}"
