"""Stops a run that has diverged."""

from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer

from pix2act.errors import Pix2ActError

_CHECK_INTERVAL_STEPS = 20


class TerminateOnNaN(Callback):
    """Stops a run that has diverged before anything is saved. It checks periodically, since a check syncs the GPU."""

    def __init__(self) -> None:
        self._loss_sum = torch.zeros(())

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, outputs: Any, *_: Any) -> None:
        self._loss_sum = self._loss_sum + outputs["loss"].detach()
        if trainer.global_step % _CHECK_INTERVAL_STEPS == 0:
            self._check_finite(trainer)

    def on_validation_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._check_finite(trainer, *pl_module.parameters(), *pl_module.buffers())

    on_train_epoch_end = on_validation_start

    def _check_finite(self, trainer: Trainer, *weights: torch.Tensor) -> None:
        finite = all(tensor.isfinite().all() for tensor in (self._loss_sum, *weights))
        self._loss_sum = torch.zeros(())
        if not trainer.strategy.reduce_boolean_decision(finite):
            raise Pix2ActError(
                f"the loss is not finite by step {trainer.global_step}; the last checkpoint and agent are kept. "
                "Try a lower model.optimization.learning_rate"
            )
