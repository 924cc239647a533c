"""A backbone and a task family from outside the package. Neither needs a browser."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

import pix2act
from pix2act.actions import Candidate, Click
from pix2act.envs.base import Environment, ExpertLabel, TaskFamily
from pix2act.episodes import Observation, Target
from pix2act.models.backbone import ActionLoss, Backbone, Encoding

COLUMN_COUNT = 4


class ColumnBatch(NamedTuple):
    darkness: Tensor
    targets: Tensor


def collate_columns(examples):
    darkness = np.stack([1 - example.observation.pixels[0, ::8, 0] / 255 for example in examples])
    targets = [example.target.action.x if example.target else -1 for example in examples]
    return ColumnBatch(torch.tensor(darkness).float(), torch.tensor(targets))


@pix2act.register_backbone("test-columns")
class ColumnBackbone(Backbone[ColumnBatch, Encoding]):
    """Implements only the abstract methods."""

    def __init__(self, width: int = 8):
        super().__init__()
        self.width = width
        self.encoder, self.head = nn.Linear(COLUMN_COUNT, width), nn.Linear(width, COLUMN_COUNT)

    def get_settings(self):
        return {"width": self.width}

    def create_collator(self, parsing=False):
        return collate_columns

    def encode(self, batch):
        return Encoding(self.encoder(batch.darkness))

    def compute_action_loss(self, encoding, batch):
        logits, has_target = self.head(encoding.summary), batch.targets >= 0
        losses = nn.functional.cross_entropy(logits, batch.targets, reduction="none", ignore_index=-1)
        loss, likelihood = losses.sum() / has_target.sum().clamp(min=1), -losses.detach()
        is_correct = logits.argmax(1) == batch.targets
        return ActionLoss(loss, likelihood, 1 - likelihood.exp(), has_target.long(), is_correct.long())

    def beam_search(self, encoding, batch, beams):
        scores, columns = self.head(encoding.summary).log_softmax(1).topk(min(beams, COLUMN_COUNT))
        return [
            [Candidate(Click(column, 0), float(np.exp(score)), score) for score, column in zip(*row, strict=True)]
            for row in zip(scores.tolist(), columns.tolist(), strict=True)
        ]


class ColumnEnvironment(Environment):
    """A click on the black column wins."""

    async def reset(self, task, seed):
        self.column = seed % COLUMN_COUNT

    async def step(self, action):
        return 1.0 if isinstance(action, Click) and action.x == self.column else -1.0

    async def observe(self):
        pixels = np.full((32, 8 * COLUMN_COUNT, 3), 255, np.uint8)
        pixels[:, 8 * self.column : 8 * self.column + 8] = 0
        return Observation(pixels)


async def get_expert_label(env):
    return ExpertLabel(Target(Click(env.column, 0)))


class ColumnFamily(TaskFamily):
    """Click the black column."""

    async def create_environment(self, task, resources):
        return ColumnEnvironment()

    def create_demonstrator(self, task):
        return get_expert_label


pix2act.register_task_family("test-columns", ColumnFamily())
