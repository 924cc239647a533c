"""Training through `pix2act fit` against a dense implementation; and the fraction of a step spent on loading."""

import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import torch
from lightning import Callback
from torch import Tensor
from torch.nn import functional

from pix2act.collection.demonstrations import collect_demonstrations
from pix2act.data.dataset import FrameDataset
from pix2act.data.examples import Collator, Example
from pix2act.data.sampling.index import FrameIndex
from pix2act.data.store import EpisodeStore
from pix2act.envs.miniwob.tasks import PAPER_TASKS
from pix2act.models.compact import CompactBackbone
from pix2act.models.compact.batching import cells
from pix2act.models.compact.batching.batch import CompactBatch
from pix2act.models.compact.batching.collation import collate_examples
from pix2act.models.compact.batching.padding import PaddingPolicy
from pix2act.models.compact.layers.common import HEAD_WIDTH, compute_attention
from pix2act.models.compact.layers.encoder import CellEncoding
from pix2act.models.compact.layers.stem import Stem
from pix2act.training.fit import FitCommand

_DEMONSTRATIONS = Path("data/benchmark")  # persistent, so that it can be copied to a machine without a browser
_BASELINE_SETTINGS = ("--trainer.precision=32-true", "--model.cuda_graphs=false")
_GPU_STEP_MULTIPLIER = 6  # GPU steps are short, so more are timed


class DenseStem(Stem):
    """The stem as ordinary convolutions over the whole frame. `frames` is set before each call."""

    frames: tuple[Tensor, Tensor]

    def forward(self, windows: Tensor, neighbors: Tensor, row_neighbors: Tensor) -> Tensor:
        images, cell_mask = self.frames

        def convolve(x: Tensor, linear: Any, size: tuple[int, int], **options: Any) -> Tensor:
            kernel = linear.weight.view(len(linear.weight), *size, -1).permute(0, 3, 1, 2)
            return functional.conv2d(x, kernel, linear.bias, **options)

        def normalize(x: Tensor, norm: Any) -> Tensor:
            return functional.batch_norm(x, None, None, norm.weight, norm.bias, training=True).relu()

        x = functional.pad(1 - images.permute(0, 3, 1, 2) / 255, (2, 2, 2, 8))
        x = normalize(convolve(x, self.patch_conv, self.KERNEL_SIZE, stride=self.STRIDE), self.patch_norm)
        x = normalize(convolve(x, self.cell_conv, (2, 4), stride=(2, 4)), self.cell_norm) * cell_mask[:, None]
        x = normalize(convolve(x, self.neighbor_conv, (3, 3), padding=1), self.neighbor_norm)
        x = (
            x
            + convolve(
                convolve(x, self.bottleneck, (1, 1)) * cell_mask[:, None], self.row_conv, (1, 9), padding=(0, 4)
            ).relu()
        )
        x = x.permute(0, 2, 3, 1)
        return (x + self.mlp(x))[cell_mask]


class PaddedPacking(cells.Packing):
    """Every frame has as many tokens as the batch's longest."""

    def __init__(self, frames: Sequence[cells.FrameCells], padding: PaddingPolicy) -> None:
        super().__init__(frames, padding)
        starts = self.max_frame_length * np.arange(len(frames))
        self.token_of_cell += (starts - self.summary_tokens)[self.frame]
        self.summary_tokens, self.token_count = starts, self.max_frame_length * len(frames)


class DenseAttentionPlan(NamedTuple):
    """Attention over the padded frames, in one call."""

    mask: Tensor

    def compute_attention(self, query_key: Tensor, value: Tensor) -> Tensor:
        query, key = query_key.view(*self.mask.shape, 2, -1, HEAD_WIDTH).unbind(2)
        return compute_attention(query, key, value.view(key.shape), self.mask[:, None, None]).reshape(value.shape)


class DenseBatch(CompactBatch):
    images: Tensor  # [frames, height, width, 3]
    cell_mask: Tensor  # [frames, rows, columns] true for kept cells


class NoPadding(PaddingPolicy):
    def get_padded_size(self, axis: str, size: int, max_size: int = 0) -> int:
        return size


def collate_padded(examples: Sequence[Example]) -> DenseBatch:
    """Every frame padded to the batch's longest and no further, and the full images."""
    with mock.patch.multiple(
        collate_examples.__module__, Packing=PaddedPacking, create_attention_plans=lambda *_: None
    ):
        batch = collate_examples(examples, NoPadding())
    batch["attention_plans"] = [DenseAttentionPlan(batch["token_mask"].view(len(examples), -1))]
    frame_cells = [cells.find_cells(example.observation) for example in examples]
    cell_mask = np.zeros((len(frame_cells), *frame_cells[0].shape), bool)
    for mask, frame in zip(cell_mask, frame_cells, strict=True):
        mask[frame.rows, frame.columns] = True
    images = np.stack([example.observation.pixels for example in examples])
    return batch | {"images": torch.from_numpy(images), "cell_mask": torch.from_numpy(cell_mask)}


class DenseBackbone(CompactBackbone):
    def __init__(self, width: int = 128, depth: int = 3) -> None:
        super().__init__(width, depth)
        self.encoder.stem = DenseStem(width)

    def create_collator(self, parsing: bool = False) -> Collator[DenseBatch]:
        return collate_padded

    def encode(self, batch: DenseBatch) -> CellEncoding:
        self.encoder.stem.frames = batch["images"], batch["cell_mask"]
        return super().encode(batch)


class StepTimer(Callback):
    def __init__(self) -> None:
        self.end_times: list[float] = []

    def on_train_batch_end(self, *_: Any) -> None:
        self.end_times.append(time.perf_counter())


@cache
def prepare_demonstrations() -> Path:
    """A few episodes of every task of the paper."""
    collect_demonstrations(PAPER_TASKS, 4, _DEMONSTRATIONS)
    return _DEMONSTRATIONS


@cache
def _measure_seconds_per_frame(backbone: str, *arguments: str, batch_size: int = 32, steps: int = 100) -> float:
    """Over the second half of the steps: a real run has thousands, and the first steps fill the heap and the caches."""
    steps *= _GPU_STEP_MULTIPLIER if torch.cuda.is_available() else 1
    with tempfile.TemporaryDirectory() as output_directory:
        command = FitCommand(
            [
                *(
                    "--data=EpisodeDataModule",
                    f"--data.folders=[{prepare_demonstrations()}]",
                    f"--model.backbone={backbone}",
                ),
                *(f"--data.batch_size={batch_size}", f"--data.steps_per_epoch={steps}", "--data.validation_share=0"),
                *(
                    "--trainer.max_epochs=1",
                    "--trainer.enable_progress_bar=false",
                    f"--out={output_directory}",
                    *arguments,
                ),
            ]
        )
        command.trainer.callbacks.append(timer := StepTimer())
        command.run()
    return (timer.end_times[-1] - timer.end_times[-1 - steps // 2]) / (steps // 2) / batch_size


def measure_training() -> dict[str, float]:
    """Seconds per frame, for the default network."""
    return {
        "ours": _measure_seconds_per_frame("CompactBackbone"),
        "baseline": _measure_seconds_per_frame(f"{__name__}.DenseBackbone", *_BASELINE_SETTINGS, steps=40),
    }


def measure_loading() -> dict[str, float]:
    """Seconds per frame to read, decode and collate, against those of the whole training step."""
    index = FrameIndex(validation_share=0)
    for path in EpisodeStore(prepare_demonstrations()).list_shard_paths():
        index.add_shard(path)
    dataset, frames = FrameDataset(index), index.sample_frames(32 * 50, {}, 0, np.random.default_rng(0), np.ones_like)
    start_time = time.perf_counter()
    for batch in frames.reshape(-1, 32).tolist():
        collate_examples([dataset[frame] for frame in batch])
    return {
        "ours": (time.perf_counter() - start_time) / len(frames),
        "baseline": _measure_seconds_per_frame("CompactBackbone"),
    }
