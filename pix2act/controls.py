"""The controls on a screen. They are training labels, from which instructions are generated at load time."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

type Box = Sequence[int]  # left, top, right, bottom, in page pixels
type Role = Literal[
    "link", "button", "tab", "menuitem", "option", "field", "password", "textarea", "select", "checkbox", "radio",
    "switch", "slider", "cell",
]  # fmt: skip


class Control(NamedTuple):
    """A visible element that a click can reach. Texts are as drawn, and empty where absent or not fully visible.

    Attributes:
        box: a rectangle in which every point reaches the element.
        role: `cell` is a table cell or list row without a control in it.
        text: its own caption; not a field's value.
        label, label_box: the visible text that names a field, box, switch or slider.
        placeholder: only while it is shown.
        icon: the name of its icon, in lower-case words, such as "arrow left".
        value: a field's content or a drop-down's chosen option.
        input_type: a field's `type` attribute, such as "email".
        is_selected: whether the focused field's whole value is selected.
        row, row_box: the text that identifies its table row, list item, card or dialog.
        column, column_box: its table column's heading.
        group: shared by the like items of one menu, list, toolbar or table column; 0 for none.
        form: shared by the fields and buttons of one form; 0 for none.
        is_submit: whether it is a button that submits `form`.
    """

    box: Box
    role: Role
    text: str = ""
    label: str = ""
    label_box: Box | None = None
    placeholder: str = ""
    icon: str = ""
    value: str = ""
    input_type: str = ""
    is_checked: bool = False
    is_focused: bool = False
    is_selected: bool = False
    is_disabled: bool = False
    row: str = ""
    row_box: Box | None = None
    column: str = ""
    column_box: Box | None = None
    group: int = 0
    form: int = 0
    is_submit: bool = False


def encode_controls(controls: Sequence[Control]) -> str:
    """JSON without the fields that have their default. The field names are part of the shard format."""
    return json.dumps([{name: value for name, value in control._asdict().items() if value} for control in controls])


def decode_controls(text: str) -> list[Control]:
    return [Control(**fields) for fields in json.loads(text)]
