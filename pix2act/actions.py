"""The action space: action types, their text form, and the grid that discretizes pointer coordinates."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar

from pix2act.errors import Pix2ActError

PAPER_NAMED_KEYS = ("Enter", "Tab", "Space", "Backspace", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight")
FUNCTION_KEYS = tuple(f"F{number}" for number in range(1, 13))
NAMED_KEYS = (*PAPER_NAMED_KEYS, "Escape", "Delete", "Home", "End", "PageUp", "PageDown", *FUNCTION_KEYS)
CHARACTER_KEYS = tuple(chr(code) for code in range(33, 127))
PAPER_MODIFIERS = ("ctrl", "shift")
MODIFIERS = ("ctrl", "alt", "shift", "meta")  # in the order in which an action's text lists them
MAX_TEXT_BYTES = 512
MAX_SCROLL = 9999
_UNTYPEABLE_PATTERN = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


class InvalidActionError(Pix2ActError, ValueError):
    """Text that is not an action, or an action that is outside the page's grid."""


@dataclass(frozen=True)
class PointerAction:
    """Moves the pointer to bucket (x, y) of the page's `Grid`, then uses the button."""

    verb: ClassVar[str]
    x: int
    y: int

    def __str__(self) -> str:
        return f"{self.verb} {self.x} {self.y}"


class Click(PointerAction):
    verb = "click"


class DoubleClick(PointerAction):
    verb = "double_click"


class BeginDrag(PointerAction):
    verb = "begin_drag"


class EndDrag(PointerAction):
    verb = "end_drag"


class Hover(PointerAction):
    verb = "hover"


class RightClick(PointerAction):
    verb = "right_click"


@dataclass(frozen=True)
class Scroll:
    """Scrolls what is under the pointer by `dy` pixels down and `dx` pixels to the right."""

    verb: ClassVar[str] = "scroll"
    dy: int
    dx: int = 0

    def __post_init__(self) -> None:
        if not 0 < max(abs(self.dy), abs(self.dx)) <= MAX_SCROLL:
            distances = str(self).removeprefix("scroll ")
            raise InvalidActionError(f"scroll distance must be 1 to {MAX_SCROLL} pixels either way, got {distances}")

    def __str__(self) -> str:
        return f"scroll {self.dy} {self.dx}" if self.dx else f"scroll {self.dy}"


@dataclass(frozen=True, init=False)
class Key:
    """Presses one key while `modifiers` are held, as in `Key("z", "ctrl", "shift")`."""

    verb: ClassVar[str] = "key"
    key: str
    modifiers: tuple[str, ...]

    def __init__(self, key: str, *modifiers: str) -> None:
        if key not in NAMED_KEYS + CHARACTER_KEYS:
            raise InvalidActionError(f"key must be an ASCII character or one of {', '.join(NAMED_KEYS)}, got {key!r}")
        ordered_modifiers = tuple(modifier for modifier in MODIFIERS if modifier in modifiers)
        if len(ordered_modifiers) != len(modifiers):
            raise InvalidActionError(
                f"modifiers must be distinct and among {', '.join(MODIFIERS)}, got {' '.join(modifiers)[:60]!r}"
            )
        object.__setattr__(self, "key", key)
        object.__setattr__(self, "modifiers", ordered_modifiers)

    @property
    def is_shortcut(self) -> bool:
        """Whether a modifier keeps the key from typing its character."""
        return any(modifier != "shift" for modifier in self.modifiers)

    def __str__(self) -> str:
        return " ".join(["key", *self.modifiers, self.key])


@dataclass(frozen=True)
class Keys:
    """Types `text`."""

    verb: ClassVar[str] = "keys"
    text: str

    def __post_init__(self) -> None:
        if _UNTYPEABLE_PATTERN.search(self.text):
            raise InvalidActionError(f"typed text must not contain control characters, got {self.text[:60]!r}")
        if not 0 < len(self.text.encode()) <= MAX_TEXT_BYTES:
            raise InvalidActionError(f"typed text must be 1 to {MAX_TEXT_BYTES} bytes, got {len(self.text.encode())}")

    def __str__(self) -> str:
        return f"keys {self.text}"


@dataclass(frozen=True)
class Done:
    """Declares that the instruction has been carried out. It sends no input."""

    verb: ClassVar[str] = "done"

    def __str__(self) -> str:
        return "done"


Action = PointerAction | Scroll | Key | Keys | Done
PAPER_POINTER_TYPES: tuple[type[PointerAction], ...] = (Click, DoubleClick, BeginDrag, EndDrag)
POINTER_TYPES: tuple[type[PointerAction], ...] = (*PAPER_POINTER_TYPES, Hover, RightClick)
_POINTER_TYPES_BY_VERB = {action_type.verb: action_type for action_type in POINTER_TYPES}


@dataclass(frozen=True)
class Candidate:
    """An action that a policy proposes.

    Attributes:
        action: a valid action.
        probability: the policy's probability for the action, which tree search uses as its prior.
        log_likelihood: the log-probability of exactly these tokens, before any pooling or length penalty.
    """

    action: Action
    probability: float
    log_likelihood: float | None = None


def parse_action(text: str) -> Action:
    """The inverse of `str(action)`."""
    verb, _, argument_text = text.lstrip().partition(" ")
    arguments = argument_text.split()
    if verb == "keys":
        return Keys(argument_text)
    if verb == "key" and arguments:
        return Key(arguments[-1], *arguments[:-1])
    if verb == "scroll" and re.fullmatch(r"\s*[-+]?\d{1,9}(\s+[-+]?\d{1,9})?\s*", argument_text):
        return Scroll(*map(int, arguments))
    if text.strip() == "done":
        return Done()
    if verb in _POINTER_TYPES_BY_VERB and re.fullmatch(r"\s*\d{1,9}\s+\d{1,9}\s*", argument_text):
        return _POINTER_TYPES_BY_VERB[verb](int(arguments[0]), int(arguments[1]))
    raise InvalidActionError(
        f"{text[:60]!r} is not an action; write {', '.join(_POINTER_TYPES_BY_VERB)} with X Y; "
        "scroll DY [DX]; key [ctrl] [alt] [shift] [meta] K; keys TEXT; or done"
    )


@dataclass(frozen=True)
class Grid:
    """Buckets over a page of `width` x `height` pixels. A bucket's pixel is at the fraction `offset` of it."""

    width: int
    height: int
    columns: int
    rows: int
    offset: float = 0.5

    @staticmethod
    @lru_cache(maxsize=256)
    def from_page_size(width: int, height: int) -> Grid:
        """The paper's grid for its two page sizes, and buckets of at most 8 pixels for any other.

        The size alone decides, so an environment, its episodes and an agent cannot disagree.
        """
        if (width, height) == (160, 210):
            return Grid(width, height, 32, 32)
        if (width, height) == (800, 600):
            return Grid(width, height, 100, 100, offset=0)
        return Grid(width, height, math.ceil(width / 8), math.ceil(height / 8))

    @staticmethod
    def from_stored_fields(fields: Sequence[Any], origin: object) -> Grid:
        """The inverse of `get_stored_fields`. Raises if the grid, read from `origin`, differs from this version's."""
        width, height, columns, rows, offset = fields
        stored = Grid(width=width, height=height, columns=columns, rows=rows, offset=offset)
        if stored != (current := Grid.from_page_size(stored.width, stored.height)):
            raise Pix2ActError(
                f"{origin} has {stored.columns}x{stored.rows} buckets on a {stored.width}x{stored.height} page, "
                f"but this version uses {current.columns}x{current.rows}"
            )
        return stored

    def get_stored_fields(self) -> tuple[int, int, int, int, float]:
        """The grid as shards and an agent's config.json store it. The order is part of both formats."""
        return self.width, self.height, self.columns, self.rows, self.offset

    @cached_property
    def xs(self) -> tuple[int, ...]:
        """The x coordinate of each column, in pixels."""
        return tuple(round((i + self.offset) / self.columns * self.width) for i in range(self.columns))

    @cached_property
    def ys(self) -> tuple[int, ...]:
        """The y coordinate of each row, in pixels."""
        return tuple(round((i + self.offset) / self.rows * self.height) for i in range(self.rows))

    def pixel(self, action: PointerAction) -> tuple[int, int]:
        """The page coordinates of `action`. Raises `InvalidActionError` if it is outside the grid."""
        if not (0 <= action.x < self.columns and 0 <= action.y < self.rows):
            raise InvalidActionError(f"'{action}' is outside this page's grid of {self.columns}x{self.rows} buckets")
        return self.xs[action.x], self.ys[action.y]

    def find_bucket(self, x: float, y: float) -> tuple[int, int]:
        """The bucket whose pixel is nearest to (x, y)."""
        return (
            min(range(self.columns), key=lambda column: abs(self.xs[column] - x)),
            min(range(self.rows), key=lambda row: abs(self.ys[row] - y)),
        )


def is_pressed_after(action: PointerAction, pressed: bool) -> bool:
    """The primary button's state after `action`. A hover continues a drag."""
    return isinstance(action, BeginDrag) or (pressed and isinstance(action, Hover))
