"""Sizes epochs to a time budget."""

import logging
import math
import time
from typing import Any

from lightning import Callback, LightningModule, Trainer

from pix2act.data.datamodule import get_data_module
from pix2act.errors import Pix2ActError

log = logging.getLogger(__name__)


class TimeBudget(Callback):
    """Logs throughput and, given `minutes` for the whole run, sizes each epoch so that the run ends on time."""

    def __init__(self, minutes: float | None = None) -> None:
        if minutes is not None and not 0 < minutes < math.inf:
            raise Pix2ActError(f"minutes must be > 0 and finite, got {minutes}")
        self._budget_seconds = minutes and 60 * minutes
        self._previous_seconds = 0.0
        self._started = self._epoch_started = self._first_step_ended = self._trained_until = time.monotonic()
        self._step_count = 0
        self._next_steps: int | None = None
        self._timing: tuple[float, float] | None = None  # seconds per frame, and seconds per epoch outside its steps

    @property
    def _elapsed_seconds(self) -> float:
        return self._previous_seconds + time.monotonic() - self._started

    def state_dict(self) -> dict[str, Any]:
        return {"spent": self._elapsed_seconds, "next_steps": self._next_steps, "timing": self._timing}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._previous_seconds = state_dict["spent"]
        self._next_steps = state_dict.get("next_steps")
        self._timing = state_dict.get("timing")

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self._budget_seconds and trainer.max_epochs == 1 and trainer.is_global_zero:
            log.warning("minutes has no effect with trainer.max_epochs=1, since it resizes the epochs after the first")
        self._resize_epochs(trainer, trainer.current_epoch)  # a resumed run's minutes or max_epochs may have changed

    def on_train_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._epoch_started = time.monotonic()
        self._step_count = 0

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        self._step_count += 1
        self._trained_until = time.monotonic()
        if self._step_count == 1:  # the first batch waits for the loader to start
            self._first_step_ended = self._trained_until

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        data = get_data_module(trainer)
        if self._step_count < 2:
            return
        step_seconds = (self._trained_until - self._first_step_ended) / (self._step_count - 1)
        learning_rate = trainer.optimizers[0].param_groups[0]["lr"]
        speed = data.batch_size * trainer.world_size / step_seconds
        metrics = {
            "throughput/frames_per_second": speed,
            "train/learning_rate": learning_rate,
            "data/frames": len(data.index),
        }
        for logger in trainer.loggers:
            logger.log_metrics(metrics, trainer.global_step)
        overhead_seconds = time.monotonic() - self._epoch_started - self._step_count * step_seconds
        self._timing = step_seconds / data.batch_size, overhead_seconds
        self._resize_epochs(trainer, trainer.current_epoch + 1)

    def _resize_epochs(self, trainer: Trainer, completed_epochs: int) -> None:
        data, epochs_left = get_data_module(trainer), (trainer.max_epochs or 0) - completed_epochs
        if not self._budget_seconds or epochs_left < 1:
            return
        if self._timing:
            frame_seconds, overhead_seconds = self._timing
            seconds = (self._budget_seconds - self._elapsed_seconds) / epochs_left - overhead_seconds
            self._next_steps = trainer.strategy.broadcast(max(int(seconds / frame_seconds / data.batch_size), 2))
        data.steps_per_epoch = self._next_steps or data.steps_per_epoch
