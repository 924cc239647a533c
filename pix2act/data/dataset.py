"""The dataset and collator between the frame index and a backbone."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch.utils.data import Dataset, get_worker_info

from pix2act.data.augmentation import Augmentation
from pix2act.data.examples import Collator, Example, TrainingBatch, add_earlier_frames, read_example
from pix2act.data.grounding import generate_example
from pix2act.data.sampling.index import FrameIndex
from pix2act.data.shards import open_shard
from pix2act.data.word_vectors import read_word_vectors
from pix2act.data.workers import pack_into_one_buffer


class FrameDataset(Dataset[Example]):
    """Examples by the frame ids of a `FrameIndex`. `~frame_id` selects the frame as a stem-only example.

    An example depends only on `epoch`, its batch's keys and its index among them.
    """

    def __init__(
        self,
        index: FrameIndex,
        earlier_frames: int = 0,
        augmentation: Augmentation | None = None,
        epoch: int = 0,
        word_vector_path: Path | None = None,
        example_weights: Mapping[str, float] | None = None,
    ) -> None:
        self._index = index
        self._earlier_frames = earlier_frames
        self._augmentation = augmentation or Augmentation()
        self._epoch = epoch
        self._example_weights = example_weights
        self._word_vector_path = word_vector_path

    def __getitem__(self, key: int) -> Example:
        return self.__getitems__([key])[0]

    def __getitems__(self, keys: Sequence[int]) -> list[Example]:
        # An epoch samples a screen many times, so its id alone would repeat one instruction.
        rng = random.Random(f"{self._epoch} {keys}")
        return [self._load_example(key, rng) for key in keys]

    def _load_example(self, key: int, rng: random.Random) -> Example:
        path, row = self._index.locate_frame(frame_id := max(key, ~key))
        shard = open_shard(path)
        if shard.get_column("controls")[row].is_valid:
            screen = shard.read_step(row)
            example = generate_example(screen, rng, self._example_weights)
            example = example or Example(screen.observation, layout=screen.layout)
            example = add_earlier_frames(example, [], self._earlier_frames)
        else:
            example = read_example(shard, row, self._earlier_frames)
        if self._word_vector_path:
            example = replace(example, word_vectors=read_word_vectors(self._word_vector_path))
        task = str(self._index.task_of_stored_name[shard.get_value("task", row)])
        return self._augmentation(replace(example, task=task, frame_id=frame_id, is_stem_only=key < 0), rng)


@dataclass(frozen=True)
class TrainingCollator[BatchT]:
    """Extends a backbone's collator with the fields that are the same for every backbone."""

    backbone_collator: Collator[BatchT]

    def __call__(self, examples: Sequence[Example]) -> TrainingBatch[BatchT]:
        full_examples = [example for example in examples if not example.is_stem_only]
        values = torch.tensor([math.nan if example.value is None else example.value for example in full_examples])
        batch = TrainingBatch(
            inputs=self.backbone_collator(examples),
            tasks=[example.task for example in full_examples],
            frame_ids=torch.tensor([example.frame_id for example in full_examples]),
            values=values.nan_to_num(),
            has_value=~values.isnan(),
        )
        return pack_into_one_buffer(batch) if get_worker_info() else batch
