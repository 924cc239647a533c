"""What an example shows and teaches, before it is rendered."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pix2act.actions import Click, Done, Key, Keys, PointerAction
from pix2act.controls import Box, Control
from pix2act.data.grounding.views import View
from pix2act.episodes import Step


@dataclass(frozen=True, eq=False)
class Plan:
    """An instruction about a view, and the correct action.

    Attributes:
        action: a type for a pointer action; None if the instruction's target is absent.
        targets: the correct controls for a pointer action, the demonstrated one first.
        marks: the boxes that the decision rests on, in the screen's pixels.
        value_spans: the (start, end) of the parts of `instruction` that the decision rests on.
        step_count: the number of actions left, not counting `done`.
        cursor_control: the control under the cursor. If None, the cursor is anywhere but on `avoided` and `targets`.
    """

    view: View
    instruction: str
    action: type[PointerAction] | Key | Keys | Done | None = Click
    targets: Sequence[Control] = ()
    marks: Sequence[Box | None] = ()
    value_spans: Sequence[tuple[int, int]] = ()
    step_count: int = 1
    cursor_control: Control | None = None
    avoided: Sequence[Control] = ()


# Returns None if the screen has no such target, or if this random choice of target and crop is ambiguous.
type Planner = Callable[[Step, random.Random], Plan | None]
