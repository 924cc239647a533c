"""A frame with its labels, and a batch of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from pix2act.actions import Done
from pix2act.data.shards import Shard
from pix2act.envs.registry import get_scoring
from pix2act.episodes import MAX_STEPS, Layout, Observation, Target, is_win
from pix2act.imaging.overlays import stack_earlier_frames

MEANING_WIDTH = 48

type WordVectors = Mapping[str, NDArray[np.float16]]  # a unit vector [MEANING_WIDTH] by lower-case word or phrase


class Icon(NamedTuple):
    """An icon's center in page pixels, and the key of its meaning in `WordVectors`."""

    x: int
    y: int
    meaning: str


class SparseCrop(NamedTuple):
    """Lets a backbone keep only the `max_cells` cells of 8x8 pixels that are nearest to the labels."""

    max_cells: int
    seed: int


@dataclass(frozen=True, eq=False)
class Example:
    """At inference only `observation` is set. No network sees `task` or `frame_id`.

    `shift` is a translation (right, down) in pixels, and `offset` is added to the positions of the page's content but
    not of the header's. A backbone applies these and `sparse_crop` if it supports them.
    `is_unsolvable` marks an instruction whose target is absent, so that no position should be probable.
    `word_vectors` has the labels for the meanings of its words and `icons`.
    A frame with `is_stem_only` trains only character recognition, and has no row in a batch's per-frame tensors.
    """

    observation: Observation
    target: Target | None = None
    layout: Layout | None = None
    value: float | None = None
    task: str = ""
    shift: tuple[int, int] = (0, 0)
    frame_id: int = 0
    is_stem_only: bool = False
    is_unsolvable: bool = False
    offset: tuple[int, int] = (0, 0)
    sparse_crop: SparseCrop | None = None
    icons: Sequence[Icon] = ()
    word_vectors: WordVectors | None = None


type Collator[BatchT] = Callable[[Sequence[Example]], BatchT]


class TrainingBatch[BatchT](NamedTuple):
    """A backbone's own batch, and the fields that are the same for every backbone. These omit stem-only frames.

    Attributes:
        inputs: the output of the backbone's collator.
        tasks: each frame's task.
        frame_ids: [frames] as assigned by the `FrameIndex`.
        values: [frames] surrogate returns; 0 where unknown.
        has_value: [frames] whether the return is known.
    """

    inputs: BatchT
    tasks: list[str]
    frame_ids: Tensor
    values: Tensor
    has_value: Tensor


def read_example(shard: Shard, row: int, earlier_frames: int = 0) -> Example:
    step, index = shard.read_step(row), shard.get_value("step", row)
    steps_left = shard.get_value("steps", row) - index
    last_action = shard.get_value("action", row + steps_left - 1)  # if it is None, the return is unknown
    # A final `done` sends no input, so it costs nothing. The limit keeps a long episode's returns in [-1, 1].
    charged_steps = min(steps_left - (last_action == str(Done())), MAX_STEPS)
    task, raw_reward = shard.get_value("task", row), shard.get_value("raw_reward", row)
    scoring = get_scoring(task)
    value = None if last_action is None else scoring.compute_return(charged_steps, raw_reward)
    # Only a script's targets are independent of the outcome; the others were stored because the episode won.
    is_false_win = is_win(raw_reward) and not is_win(scoring.normalize_reward(raw_reward))
    target = None if is_false_win and shard.get_value("source", row) != "scripted" else step.target
    earlier = [shard.read_step(other).observation for other in range(row - min(index, earlier_frames), row)]
    return add_earlier_frames(Example(step.observation, target, step.layout, value, task), earlier, earlier_frames)


def add_earlier_frames(example: Example, earlier: Sequence[Observation], count: int) -> Example:
    """`example` with `count` pages stacked above its frame: those of `earlier`, after gray ones if it has fewer."""
    if not count:
        return example
    observation = stack_earlier_frames([*earlier, example.observation], count)
    layout = example.layout and example.layout.translate(observation.header - example.observation.header)
    return replace(example, observation=observation, layout=layout)
