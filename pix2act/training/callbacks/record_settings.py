"""Records the settings that a run was trained with."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from lightning import Callback, LightningModule, Trainer

from pix2act.models.modules.base import BaseModule
from pix2act.training.run_settings import RunSettings
from pix2act.training.settings import write_config

SETTINGS_KEY = "run_settings"
CONFIG_FILE = "config.yaml"


class RecordSettings(Callback):
    """Stores the settings in each checkpoint, and writes config.yaml when they have produced an agent."""

    def __init__(self, config: dict[str, Any]) -> None:
        self._config = config
        self._settings: RunSettings | None = None
        self.has_trained = False

    def get_settings(self, module: LightningModule) -> RunSettings:
        assert isinstance(module, BaseModule)
        return RunSettings.from_config(self._config, module.backbone)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._settings = self.get_settings(pl_module)  # after prepare_data has filled data.folders
        if not (trainer.ckpt_path or Path(trainer.default_root_dir, "agent").exists()):
            self._write_config(trainer)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not self.has_trained:
            self._write_config(trainer)
        self.has_trained = True

    def on_save_checkpoint(self, trainer: Trainer, pl_module: LightningModule, checkpoint: dict[str, Any]) -> None:
        checkpoint[SETTINGS_KEY] = asdict(self._settings or self.get_settings(pl_module))

    def _write_config(self, trainer: Trainer) -> None:
        if trainer.is_global_zero:
            write_config(Path(trainer.default_root_dir, CONFIG_FILE), self._config)
