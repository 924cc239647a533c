"""Saves a loadable agent after each epoch."""

from pathlib import Path

from lightning import Callback, LightningModule, Trainer

from pix2act.models.modules.base import BaseModule


class SaveAgent(Callback):
    """Keeps a loadable agent in the run directory, as of the last complete epoch."""

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, BaseModule)
        if trainer.is_global_zero:
            pl_module.get_networks().save(Path(trainer.default_root_dir) / "agent")
