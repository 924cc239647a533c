"""Observations, steps and episodes, their labels and scores, and the seed range of each purpose."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pix2act.actions import Action, Candidate, Grid, PointerAction
from pix2act.controls import Control

Pixels = NDArray[np.uint8]  # [height, width, 3]

MAX_STEPS = 30
STEP_REWARD = -1 / 30
WIN_THRESHOLD = 0.8


@dataclass(frozen=True, eq=False)
class Observation:
    """Pixels, and nothing else. The top `header` rows are drawn above the page and cannot be clicked."""

    pixels: Pixels
    header: int = 0

    @property
    def grid(self) -> Grid:
        height, width, _ = self.pixels.shape
        return Grid.from_page_size(width, height - self.header)

    @cached_property
    def digest(self) -> bytes:
        """Equal for equal frames. Equal frames need not be equal states."""
        digest = hashlib.sha256(f"{self.pixels.shape}{self.header}".encode())
        digest.update(np.ascontiguousarray(self.pixels).data)
        return digest.digest()


@dataclass(frozen=True)
class PolicyValueOutput:
    """The networks' output for a frame: the policy's top actions by descending probability, and the value."""

    candidates: Sequence[Candidate]
    value: float


ELEMENT_KINDS = (
    *("other", "button", "link", "field", "checkbox", "radio", "select", "textarea"),
    *("image", "circle", "rect", "polygon", "glyph", "line", "panel", "item"),
)


class CharColumn(IntEnum):
    """The columns of `Layout.chars`. A character's word is identified by `WORD_INDEX`; `IN_INSTRUCTION` is 0 or 1."""

    LEFT, TOP, RIGHT, BOTTOM, CODE_POINT, WORD_INDEX, IN_INSTRUCTION = range(7)


class ElementColumn(IntEnum):
    """The columns of `Layout.elements`.

    `KIND` indexes `ELEMENT_KINDS`, `COLOR` is 0xRRGGBB, and `STATE` is a bit mask: 1 checked, 2 focused.
    """

    LEFT, TOP, RIGHT, BOTTOM, KIND, COLOR, STATE = range(7)


class BoxColumn(IntEnum):
    """The columns of `Layout.marks`, and the first columns of the other two tables."""

    LEFT, TOP, RIGHT, BOTTOM = range(4)


def decode_code_points(code_points: NDArray[np.int32]) -> str:
    """One character for each code point; U+FFFD for an invalid one."""
    return code_points.astype("<u4").tobytes().decode("utf-32-le", "replace")


def _create_empty_table(column_count: int) -> NDArray[np.int32]:
    return np.zeros((0, column_count), np.int32)


@dataclass(frozen=True, eq=False)
class Layout:
    """What a frame shows, read from the DOM, in the frame's pixels. A training label, never an input.

    Attributes:
        chars: [n, 7] one row for each character, indexed by `CharColumn`.
        elements: [n, 7] one row for each element, indexed by `ElementColumn`, in paint order.
        marks: [n, 4] the boxes that a demonstrator based its decision on, indexed by `BoxColumn`.
    """

    chars: NDArray[np.int32] = field(default_factory=partial(_create_empty_table, len(CharColumn)))
    elements: NDArray[np.int32] = field(default_factory=partial(_create_empty_table, len(ElementColumn)))
    marks: NDArray[np.int32] = field(default_factory=partial(_create_empty_table, len(BoxColumn)))

    def translate(self, down: int, right: int = 0) -> Layout:
        """A copy with every box offset by `down` and `right` pixels."""
        offset = np.array([right, down, right, down, 0, 0, 0], np.int32)
        return Layout(self.chars + offset, self.elements + offset, self.marks + offset[: len(BoxColumn)])

    def get_stored_tables(self) -> dict[str, NDArray[np.int32]]:
        """The tables by their names in shards and JSON Lines files. The names are part of both formats."""
        return {"chars": self.chars, "elements": self.elements, "marks": self.marks}


@dataclass(frozen=True, eq=False)
class Target:
    """The action label of a frame. For a pointer action, `buckets` [n, 2] lists the other correct (x, y)."""

    action: Action
    buckets: NDArray[np.int32] = field(default_factory=partial(_create_empty_table, 2))

    def accepts_action(self, action: Action) -> bool:
        if isinstance(action, PointerAction) and type(action) is type(self.action):
            return action == self.action or [action.x, action.y] in self.buckets.tolist()
        return action == self.action


@dataclass(frozen=True, eq=False)
class Step:
    """A frame and the action taken on it.

    `action` is None on a last frame that is kept only for its labels. `target` differs from `action` where action
    noise was injected, and is None if the step has no action label. Only a screen of the corpus has `controls`; it has
    no header and no cursor.
    """

    observation: Observation
    action: Action | None = None
    target: Target | None = None
    layout: Layout | None = None
    controls: Sequence[Control] | None = None


@dataclass(frozen=True, eq=False)
class Episode:
    """One attempt at a task. `raw_reward` is in [-1, 1], or None if the page never ended the episode."""

    task: str
    seed: int
    steps: Sequence[Step]
    raw_reward: float | None
    source: str
    fingerprint: str = ""
    instruction: str | None = None  # for people and other tools; agents get only pixels

    @property
    def won(self) -> bool:
        return is_win(self.raw_reward)


def is_win(raw_reward: float | None) -> bool:
    return raw_reward is not None and raw_reward >= WIN_THRESHOLD


def compute_final_reward(raw_reward: float) -> float:
    """The surrogate reward for ending an episode, in [0, 1]."""
    return (raw_reward + 1) / 2


def compute_score(raw_reward: float | None) -> float:
    """The paper's score of one episode, from 0 to 100."""
    return 100 * compute_final_reward(raw_reward) if raw_reward is not None and raw_reward > 0 else 0.0


class Seeds(IntEnum):
    """The first seed of each range. Seeds below `DEMONSTRATION` are reserved for evaluation."""

    DEVELOPMENT = 900_000_000
    EVALUATION = 1_201_539_860
    DEMONSTRATION = 1 << 40
    SEARCH = 2 << 40


def is_training_seed(seed: int) -> bool:
    return seed >= Seeds.DEMONSTRATION


class EpisodeKey(NamedTuple):
    """Identifies an episode."""

    task: str
    seed: int

    def format_rng_seed(self, purpose: str) -> str:
        """A seed for `random.Random`. Its text determines the collected data, so it must never change."""
        return f"{purpose} Job(task={self.task!r}, seed={self.seed!r})"
