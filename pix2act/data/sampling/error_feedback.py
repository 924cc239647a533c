"""Feeds the policy's per-frame errors back to prioritized sampling."""

import logging
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer

from pix2act.data.examples import TrainingBatch
from pix2act.data.sampling.error_tracker import SampleErrorTracker

log = logging.getLogger(__name__)


class ErrorFeedback(Callback):
    """Records the `training_errors` of every rank's module in `tracker`. The data module adds it to the Trainer."""

    def __init__(self, tracker: SampleErrorTracker) -> None:
        self._tracker = tracker
        self._batches: list[tuple[torch.Tensor, torch.Tensor]] = []

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: TrainingBatch[Any], batch_idx: int
    ) -> None:
        if isinstance(errors := pl_module.training_errors, torch.Tensor):
            # A view would keep the whole batch's shared memory allocated until the epoch ends.
            self._batches.append((batch.frame_ids.clone(), errors))
        elif trainer.current_epoch == batch_idx == 0 and trainer.is_global_zero:
            log.warning("data.focus has no effect: %s trains no policy", type(pl_module).__name__)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self._batches:
            columns = (trainer.strategy.all_gather(torch.cat(column)) for column in zip(*self._batches, strict=True))
            self._tracker.record_errors(*(column.flatten().cpu().numpy() for column in columns))
        self._batches = []
