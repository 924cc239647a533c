"""Reads the text that a page draws from a DevTools DOM snapshot, which covers all iframes and shadow roots."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from pix2act.browser.tab import Tab

_STYLES = ("visibility", "-webkit-text-security", "-webkit-user-modify")
_DRAWN_ATTRIBUTES = ("placeholder", "alt", "label")


@dataclass(frozen=True)
class TextNode:
    """A text node, a pseudo-element's content, or a form control's value.

    Attributes:
        node_id: the DevTools `backendNodeId`.
        text: the node's text or value.
        is_legible: False if it is hidden or drawn as bullets.
        lines: the start and end of each line box in `text`, in UTF-16 code units.
    """

    node_id: int
    text: str = field(repr=False)
    is_legible: bool = True
    lines: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class DomSnapshot:
    """A page's text.

    Attributes:
        texts: text nodes and pseudo-elements, in document order.
        fields: form controls and editable text nodes.
        labels: text that an element draws itself: a placeholder, an image's alternative text, a drop-down's options.
        canvas_ids: the `backendNodeId` of each canvas.
    """

    texts: list[TextNode] = field(default_factory=list)
    fields: list[TextNode] = field(default_factory=list)
    labels: list[TextNode] = field(default_factory=list)
    canvas_ids: list[int] = field(default_factory=list)


async def capture_snapshot(tab: Tab) -> DomSnapshot:
    reply = await tab.send_command("DOMSnapshot.captureSnapshot", {"computedStyles": _STYLES})
    snapshot = DomSnapshot()
    strings = [*reply["strings"], ""]  # the index -1 stands for an empty string
    for document in reply["documents"]:
        legibility = _read_layout(document, strings, snapshot)
        _read_elements(document["nodes"], strings, legibility, snapshot)
    return snapshot


def _read_layout(document: dict[str, Any], strings: list[str], snapshot: DomSnapshot) -> dict[int, bool]:
    """Adds the document's text nodes to `snapshot`. Returns whether each rendered node is legible, by node index."""
    layout, boxes = document["layout"], document["textBoxes"]
    lines = defaultdict(list)
    for layout_index, start, length in zip(boxes["layoutIndex"], boxes["start"], boxes["length"], strict=True):
        lines[layout_index].append((start, start + length))
    legibility = {}
    for layout_index, node_index in enumerate(layout["nodeIndex"]):
        visibility, security, modify = [strings[index] for index in layout["styles"][layout_index]] or ["", "", ""]
        legibility[node_index] = visibility != "hidden" and security in ("", "none")
        if (text := strings[layout["text"][layout_index]]).strip():
            node_id = document["nodes"]["backendNodeId"][node_index]
            snapshot.texts.append(node := TextNode(node_id, text, legibility[node_index], lines[layout_index]))
            if modify.startswith("read-write"):
                snapshot.fields.append(node)
    return legibility


def _read_elements(
    nodes: dict[str, Any], strings: list[str], legibility: dict[int, bool], snapshot: DomSnapshot
) -> None:
    node_ids = nodes["backendNodeId"]
    for values in (nodes["inputValue"], nodes["textValue"]):
        for index, value in zip(values["index"], values["value"], strict=True):
            snapshot.fields.append(TextNode(node_ids[index], strings[value], legibility.get(index, False)))
    select_indexes: dict[int, int] = {}  # from a <select> and each of its descendants to the <select>
    for index, parent_index in enumerate(nodes["parentIndex"]):
        name = strings[nodes["nodeName"][index]].lower()
        if name == "select" or parent_index in select_indexes:
            select_indexes[index] = select_indexes.get(parent_index, index)
        if not legibility.get(owner_index := select_indexes.get(index, index)):
            continue
        if name == "canvas":
            snapshot.canvas_ids.append(node_ids[index])
        attributes = [strings[string_index] for string_index in nodes["attributes"][index]]
        texts = [
            value for key, value in zip(attributes[::2], attributes[1::2], strict=True) if key in _DRAWN_ATTRIBUTES
        ]
        if index in select_indexes:
            texts.append(strings[nodes["nodeValue"][index]])
        snapshot.labels += [TextNode(node_ids[owner_index], text) for text in texts if text]
