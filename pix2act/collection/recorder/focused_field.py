"""Reads the focused text field through DevTools, which also reaches closed shadow roots and cross-origin iframes.

`IframeTracker.find_focus` cannot serve here: it needs scripts that only a task file's page has.
"""

from dataclasses import dataclass
from typing import Any

from pix2act.browser.scripts import load_script
from pix2act.envs.page import PageEnvironment

_OBJECT_GROUP = {"objectGroup": "focused-field"}
_TEXT_NODE = 3

type Node = dict[str, Any]  # DevTools' `DOM.Node`


@dataclass(frozen=True, repr=False)  # a repr would put passwords into logs
class Field:
    """The state of a text field.

    Attributes:
        node_id: DevTools' `backendNodeId`.
        text: the displayed text. For a number or email input it can differ from the sanitized `value`.
        selection: start and end in UTF-16 code units, or None if the field does not expose them.
    """

    node_id: int
    text: str
    selection: tuple[int, int] | None
    is_password: bool

    @property
    def is_fully_selected(self) -> bool:
        """Whether typing replaces all of `text`. True for an empty field."""
        return not self.text or self.selection == (0, len(self.text.encode("utf-16-le", "surrogatepass")) // 2)


class FieldInspector:
    """Inspects the fields of one episode. With `detect_passwords` false, no field counts as a password field."""

    def __init__(self, env: PageEnvironment, detect_passwords: bool) -> None:
        self._env = env
        self._detect_passwords = detect_passwords
        self._password_node_ids: set[int] = set()

    async def track_password_fields(self) -> None:
        """Remembers the current password inputs, which a "show password" button may turn into text inputs."""
        if not self._detect_passwords:
            return
        send = self._env.tab.send_command
        await send("DOM.getDocument", {"depth": 0})
        search = await send("DOM.performSearch", {"query": "input[type=password]"})
        if count := search["resultCount"]:
            results = await send(
                "DOM.getSearchResults", {"searchId": search["searchId"], "fromIndex": 0, "toIndex": count}
            )
            for node_id in filter(None, results["nodeIds"]):
                self._password_node_ids.add((await self._describe_node(nodeId=node_id))["backendNodeId"])
        await send("DOM.disable")

    async def read_focused_field(self) -> Field | None:
        """Returns None if the focused element does not edit text."""
        field = None
        if node := await self._find_focused_node():
            node_id = node["backendNodeId"]
            reply = await self._call_on_node(node_id, load_script("focused_field.js", __package__), returnByValue=True)
            if state := reply.get("value"):
                text, selection = state["text"], state["selection"]
                if node["localName"] == "input" and selection is None:
                    text = _get_editor_text(await self._describe_node(backendNodeId=node_id, depth=-1))
                is_password = self._detect_passwords and (state["isPassword"] or node_id in self._password_node_ids)
                field = Field(node_id, text, selection and tuple(selection), is_password)
        await self._env.tab.send_command("Runtime.releaseObjectGroup", _OBJECT_GROUP)
        return field

    async def restore_selection(self, field: Field) -> None:
        if field.selection:
            await self._call_on_node(field.node_id, f"function () {{ this.setSelectionRange{field.selection} }}")

    async def _find_focused_node(self) -> Node | None:
        options = {"expression": "document.activeElement", **_OBJECT_GROUP}
        element = (await self._env.tab.send_command("Runtime.evaluate", options))["result"]
        node = None
        while "objectId" in element:
            node = await self._describe_node(objectId=element["objectId"])
            shadow_roots = (root for root in node.get("shadowRoots", ()) if root["shadowRootType"] != "user-agent")
            if not (root := node.get("contentDocument") or next(shadow_roots, None)):
                break
            element = await self._call_on_node(root["backendNodeId"], "function () { return this.activeElement }")
        return node

    async def _describe_node(self, **parameters: Any) -> Node:
        return (await self._env.tab.send_command("DOM.describeNode", {"depth": 0, "pierce": True} | parameters))["node"]

    async def _call_on_node(self, node_id: int, function: str, **options: Any) -> dict[str, Any]:
        send = self._env.tab.send_command
        handle = (await send("DOM.resolveNode", {"backendNodeId": node_id, **_OBJECT_GROUP}))["object"]
        call = {"objectId": handle["objectId"], "functionDeclaration": function, **options}
        return (await send("Runtime.callFunctionOn", call))["result"]


def _get_editor_text(node: Node) -> str:
    """Returns the text in an input's user-agent shadow tree, without its placeholder."""
    if node["nodeType"] == _TEXT_NODE:
        return node["nodeValue"]
    if "-webkit-input-placeholder" in node.get("attributes", ()):
        return ""
    return "".join(map(_get_editor_text, [*node.get("shadowRoots", ()), *node.get("children", ())]))
