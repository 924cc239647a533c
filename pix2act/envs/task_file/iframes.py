"""Tracks the host and script context of each iframe of a page, and routes the focus and scrolling across origins."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from playwright.async_api import CDPSession

from pix2act.actions import Scroll
from pix2act.errors import PageError

if TYPE_CHECKING:
    from pix2act.envs.task_file.window import Window

_GET_FOCUSED_ELEMENT = "function () { return pix2act.getFocusedElement() }"
_GET_PASSWORD_VALUE = "function () { return pix2act.getPasswordValue(this) }"
_IS_CROSS_ORIGIN = "Boolean(window.pix2act?.pass) && !frameElement"
_FIND_IFRAME = "pix2act.findCrossOriginIframe"


@dataclass(frozen=True)
class KeyboardFocus:
    """Where key events go.

    Attributes:
        urls: of the top document and each nested iframe down to the focused one.
        node_id: the focused element's DevTools `backendNodeId`, or None in an empty document.
    """

    urls: list[str]
    node_id: int | None


class IframeTracker:
    """Follows the browser's own events, since a page's scripts can misreport their origin."""

    def __init__(self, tab: Window, session: CDPSession) -> None:
        self._tab = tab
        self._urls: dict[str, str] = {}
        self._main_frame_id = ""
        self._context_ids: dict[str, int] = {}  # by frame id
        self._is_cross_origin: dict[int, bool] = {}  # by context id
        self._is_runtime_enabled = False
        session.on("Runtime.executionContextCreated", self._on_context_created)
        session.on("Runtime.executionContextDestroyed", self._on_context_destroyed)
        session.on("Runtime.executionContextsCleared", self._on_contexts_cleared)
        session.on("Page.frameAttached", self._on_frame_attached)
        session.on("Page.frameNavigated", self._on_frame_navigated)
        session.on("Page.frameDetached", self._on_frame_detached)

    def get_url(self, frame_id: str) -> str:
        """Returns the latest http(s) URL. An iframe that never had one, such as about:srcdoc, has its parent's."""
        return self._urls.get(frame_id, "")

    async def load_frame_tree(self, opener_url: str) -> None:
        """Adds the documents that a pop-up loaded before the session attached. A blank one has `opener_url`."""
        trees = [(await self._tab.send_command("Page.getFrameTree"))["frameTree"]]
        for tree in trees:
            frame = tree["frame"]
            inherited_url = self.get_url(frame["parentId"]) if "parentId" in frame else opener_url
            self._urls[frame["id"]] = self.get_url(frame["id"]) or inherited_url
            self._on_frame_navigated(tree)
            trees += tree.get("childFrames", [])

    async def list_cross_origin_contexts(self) -> list[int]:
        """The execution contexts of the iframes that their parent's scripts cannot access."""
        frame_ids = [frame_id for frame_id in self._urls if frame_id != self._main_frame_id]
        if frame_ids and not self._is_runtime_enabled:  # not sooner, since it also forwards every console message
            await self._tab.send_command("Runtime.enable")
            self._is_runtime_enabled = True
        context_ids = [self._context_ids[frame_id] for frame_id in frame_ids if frame_id in self._context_ids]
        for context_id in context_ids:
            if context_id not in self._is_cross_origin:
                with self._tab.suppress_navigation_errors():
                    self._is_cross_origin[context_id] = await self._tab.evaluate_expression(
                        _IS_CROSS_ORIGIN, context_id
                    )
        return [context_id for context_id in context_ids if self._is_cross_origin.get(context_id)]

    async def scroll_at(self, x: float, y: float, action: Scroll, context_id: int | None = None) -> bool:
        """Scrolls the innermost document under (x, y) that can move, and returns whether there was one."""
        with self._tab.suppress_navigation_errors():
            if inner_id := await self._find_cross_origin_context(x, y, context_id):
                point = await self._tab.evaluate_expression(f"{_FIND_IFRAME}({x}, {y})?.point", context_id)
                if point and await self.scroll_at(point["x"], point["y"], action, inner_id):
                    return True
            return await self._tab.call_function("pix2act.scroll", x, y, action.dy, action.dx, context_id=context_id)
        return False

    async def _find_cross_origin_context(self, x: float, y: float, context_id: int | None) -> int | None:
        if not (context_ids := await self.list_cross_origin_contexts()):
            return None
        options = {"expression": f"{_FIND_IFRAME}({x}, {y})?.iframe"}
        reply = await self._tab.send_command(
            "Runtime.evaluate", options | ({"contextId": context_id} if context_id else {})
        )
        if not (object_id := reply["result"].get("objectId")):
            return None
        node = (await self._tab.send_command("DOM.describeNode", {"objectId": object_id}))["node"]
        inner_id = self._context_ids.get(node.get("frameId", ""))
        return inner_id if inner_id in context_ids else None

    async def find_focus(self) -> KeyboardFocus:
        document = await self._tab.send_command("DOM.getDocument", {"depth": 0})
        await self._tab.send_command("DOM.disable")  # `getDocument` subscribes to mutation events
        document_id, urls = document["root"]["backendNodeId"], [self.get_url(self._main_frame_id)]
        while object_id := (await self._call_function_on(document_id, _GET_FOCUSED_ELEMENT, False)).get("objectId"):
            node = (await self._tab.send_command("DOM.describeNode", {"objectId": object_id}))["node"]
            if "frameId" in node:
                urls.append(self.get_url(node["frameId"]))
            if "contentDocument" not in node:
                return KeyboardFocus(urls, node["backendNodeId"])
            document_id = node["contentDocument"]["backendNodeId"]
        return KeyboardFocus(urls, None)

    async def read_focused_password(self) -> str | None:
        """The value of the focused password field, or None if no password field has the focus."""
        node_id = (await self.find_focus()).node_id
        return await self.call_on_node(node_id, _GET_PASSWORD_VALUE) if node_id else None

    async def call_on_node(self, node_id: int, function: str) -> Any:
        """Calls a JavaScript function in the node's own document, with the node as `this`."""
        return (await self._call_function_on(node_id, function, True)).get("value")

    async def _call_function_on(self, node_id: int, function: str, by_value: bool) -> dict[str, Any]:
        node = (await self._tab.send_command("DOM.resolveNode", {"backendNodeId": node_id}))["object"]
        call = {"objectId": node["objectId"], "functionDeclaration": function, "returnByValue": by_value}
        reply = await self._tab.send_command("Runtime.callFunctionOn", call)
        if "exceptionDetails" in reply:
            raise PageError("an iframe of the page could not be inspected")
        return reply["result"]

    def _on_context_created(self, event: dict[str, Any]) -> None:
        context = event["context"]
        if context.get("auxData", {}).get("isDefault"):
            self._context_ids[context["auxData"]["frameId"]] = context["id"]

    def _on_context_destroyed(self, event: dict[str, Any]) -> None:
        context_id = event["executionContextId"]
        self._is_cross_origin.pop(context_id, None)
        self._context_ids = {key: value for key, value in self._context_ids.items() if value != context_id}

    def _on_contexts_cleared(self, _: object) -> None:
        self._context_ids.clear()
        self._is_cross_origin.clear()

    def _on_frame_attached(self, event: dict[str, Any]) -> None:
        self._urls[event["frameId"]] = self.get_url(event["parentFrameId"])

    def _on_frame_navigated(self, event: dict[str, Any]) -> None:
        frame = event["frame"]
        if "parentId" not in frame:
            self._main_frame_id = frame["id"]
        if urlsplit(url := frame["url"].removeprefix("blob:")).scheme in ("http", "https"):
            self._urls[frame["id"]] = url

    def _on_frame_detached(self, event: dict[str, Any]) -> None:
        self._urls.pop(event["frameId"], None)
