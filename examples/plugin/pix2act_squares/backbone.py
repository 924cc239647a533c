"""The backbone `heatmap`: a small convolutional network that scores a click on each bucket."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import pix2act
from pix2act.actions import Candidate, Click
from pix2act.data.examples import Collator, Example
from pix2act.errors import Pix2ActError
from pix2act.models.backbone import ActionLoss, Backbone, Encoding

NO_TARGET = -100  # the index that cross_entropy ignores


class HeatmapBatch(TypedDict):
    pixels: Tensor  # [frames, 3, height, width], uint8
    is_correct: Tensor  # [frames, rows, columns]: the buckets that count as correct
    targets: Tensor  # [frames]: the target's bucket in row-major order, or NO_TARGET


@dataclass
class HeatmapEncoding(Encoding):
    features: Tensor  # [frames, width, rows, columns]


def collate_examples(examples: Sequence[Example]) -> HeatmapBatch:
    pages = [example.observation.pixels[example.observation.header :] for example in examples]
    if len(shapes := {page.shape for page in pages}) > 1:
        raise Pix2ActError(f"the heatmap backbone needs pages of one size, got {sorted(shapes)}")
    grid = examples[0].observation.grid
    is_correct = np.zeros((len(examples), grid.rows, grid.columns), bool)
    targets = torch.full((len(examples),), NO_TARGET)
    for index, example in enumerate(examples):
        if example.target and isinstance(click := example.target.action, Click):
            targets[index] = click.y * grid.columns + click.x
            for x, y in [(click.x, click.y), *example.target.buckets]:
                is_correct[index, y, x] = True
    pixels = torch.from_numpy(np.stack(pages)).permute(0, 3, 1, 2)
    return {"pixels": pixels, "is_correct": torch.from_numpy(is_correct), "targets": targets}


@pix2act.register_backbone("heatmap")
class HeatmapBackbone(Backbone[HeatmapBatch, HeatmapEncoding]):
    """Only clicks, and ignores the header.

    Args:
        width: Features for each bucket.
    """

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.width = width
        self.stem = nn.Sequential(nn.Conv2d(3, width, 4, stride=4), nn.GELU(), nn.Conv2d(width, width, 1), nn.GELU())
        self.click_head = nn.Conv2d(width, 1, 1)

    def get_settings(self) -> dict[str, Any]:
        return {"width": self.width}

    def create_collator(self, parsing: bool = False) -> Collator[HeatmapBatch]:
        return collate_examples

    def encode(self, batch: HeatmapBatch) -> HeatmapEncoding:
        features = functional.adaptive_avg_pool2d(self.stem(1 - batch["pixels"] / 255), batch["is_correct"].shape[1:])
        return HeatmapEncoding(features.mean((2, 3)), features)

    def compute_action_loss(self, encoding: HeatmapEncoding, batch: HeatmapBatch) -> ActionLoss:
        log_probabilities, is_correct = self._score_buckets(encoding), batch["is_correct"].flatten(1)
        has_target = batch["targets"] != NO_TARGET
        log_correct = log_probabilities.masked_fill(~is_correct, -1e9).logsumexp(1) * has_target
        return ActionLoss(
            loss=-log_correct.sum() / has_target.sum().clamp(min=1),
            log_likelihood=-functional.nll_loss(log_probabilities.detach(), batch["targets"], reduction="none"),
            error=1 - log_correct.detach().exp(),
            tokens=has_target.long(),
            correct_tokens=is_correct.gather(1, log_probabilities.argmax(1, keepdim=True))[:, 0].long(),
        )

    def beam_search(self, encoding: HeatmapEncoding, batch: HeatmapBatch, beams: int) -> list[list[Candidate]]:
        rows, columns = batch["is_correct"].shape[1:]
        scores, indices = self._score_buckets(encoding).topk(min(beams, rows * columns))
        return [
            [
                Candidate(Click(index % columns, index // columns), float(np.exp(score)), score)
                for score, index in zip(frame_scores, frame_indices, strict=True)
            ]
            for frame_scores, frame_indices in zip(scores.tolist(), indices.tolist(), strict=True)
        ]

    def _score_buckets(self, encoding: HeatmapEncoding) -> Tensor:
        """Log-probabilities, [frames, rows * columns]."""
        return self.click_head(encoding.features).flatten(1).float().log_softmax(1)
