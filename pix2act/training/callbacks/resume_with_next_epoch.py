"""Resumes a run that has `max_steps` at an epoch boundary."""

from lightning import Callback, LightningModule, Trainer


class ResumeWithNextEpoch(Callback):
    """Hides `max_steps` while a checkpoint loads. With it, Lightning spends an epoch on ending the last one."""

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self._max_steps, trainer.fit_loop.epoch_loop.max_steps = trainer.max_steps, -1

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        trainer.fit_loop.epoch_loop.max_steps = self._max_steps
