"""Applies or refuses each setting that differs from a stored run's, and keeps config.yaml up to date."""

import logging
from pathlib import Path
from typing import Any

import torch
from jsonargparse import ArgumentParser
from lightning import Trainer

from pix2act.data.datamodule import EpisodeDataModule
from pix2act.errors import Pix2ActError
from pix2act.models.checkpoints import read_learned_actions
from pix2act.models.compact.migration import migrate_nested_backbones
from pix2act.models.modules.base import BaseModule
from pix2act.models.optimization.schedule import get_time_limits
from pix2act.models.serialization import Networks
from pix2act.training.callbacks.record_settings import CONFIG_FILE, SETTINGS_KEY
from pix2act.training.checkpoint_io import read_checkpoint
from pix2act.training.run_settings import RunSettings
from pix2act.training.settings import read_config, write_config

# These identify a run. So does each backbone setting, except those that leave the weights' meaning unchanged.
_IDENTITY_SETTINGS = ("model", "model.start_from", "model.separate", "model.separate_value", "data", "data.tasks")
_MUTABLE_BACKBONE_SETTINGS = (
    *("activation_checkpointing", "bf16", "dropout", "z_loss_weight"),
    *("patches", "max_text_tokens", "masked_share", "max_html_tokens", "feature_cache_gigabytes"),
)
# A checkpoint holds the result of these: optimizer state, initial weights, or training on data that was collected once.
_CHECKPOINT_SETTINGS = (
    *("model.optimization.algorithm", "seed_everything"),
    *("data.slips", "data.clicks", "data.html_size", "data.scrolls"),
)
_COLLECTED_COUNTS = ("data.demonstrations", "data.generated", "data.task_pages")
# These say how to run the remaining epochs, so they have no meaning for a finished run.
_EXECUTION_SETTINGS = (
    *("minutes", "search.minutes", "search.pages", "data.workers", "model.cuda_graphs"),
    *(f"trainer.{name}" for name in ("accelerator", "strategy", "devices", "num_nodes", "enable_progress_bar")),
)

log = logging.getLogger(__name__)


class RunDirectory:
    """The run stored in `path`, if any, as seen by the objects that are to continue it."""

    def __init__(self, path: Path, trainer: Trainer, module: BaseModule, data: EpisodeDataModule) -> None:
        self._path, self._trainer, self._module, self._data = path, trainer, module, data
        self.checkpoint_path = path / "checkpoints" / "last.ckpt"
        self._checkpoint = read_checkpoint(self.checkpoint_path, mmap=True) if self.checkpoint_path.exists() else {}

    def check_settings(self, settings: RunSettings, parser: ArgumentParser) -> dict[str, Any]:
        """Refuses each change that cannot be applied. Returns the previous values of the other changed settings."""
        if (previous := self._read_settings()) is None:
            return {}
        changes = settings.find_changes(previous, parser)
        self._refuse_changes(
            changes, list(filter(_is_identity, changes)), "holds a run of another model or other tasks"
        )
        if self._checkpoint:
            if not self._has_matching_weights():
                names = [name for name in changes if name.startswith("model.")]
                self._refuse_changes(changes, names, "holds a run of another model")
                raise Pix2ActError(f"the weights in {self.checkpoint_path} do not fit this model; choose another --out")
            names = [name for name in changes if self._is_fixed(name, previous, settings)]
            self._refuse_changes(changes, names, "holds a checkpoint that cannot be resumed with these changes")
            if self.is_finished():
                names = [name for name in changes if name not in _EXECUTION_SETTINGS]
                remedy = "raise trainer.max_epochs, max_steps or max_time"
                self._refuse_changes(changes, names, "has no training left to apply these changes to", remedy)
        return {name: old for name, (old, _) in changes.items()}

    def is_finished(self) -> bool:
        """Whether the checkpoint has reached one of the trainer's limits."""
        if not self._checkpoint:
            return False
        trainer, step_count = self._trainer, self._checkpoint["global_step"]
        epoch_count = self._checkpoint["loops"]["fit_loop"]["epoch_progress"]["current"]["processed"]
        if 0 <= trainer.max_steps <= step_count or (
            trainer.max_epochs is not None and 0 <= trainer.max_epochs <= epoch_count
        ):
            return True
        can_stop = epoch_count >= (trainer.min_epochs or 0) and step_count >= (trainer.min_steps or 0)
        states = self._checkpoint["callbacks"]
        return can_stop and any(
            timer.state_key in states and states[timer.state_key]["time_elapsed"]["train"] >= duration
            for timer, duration in get_time_limits(trainer)
        )

    def restore_outputs(self, config: dict[str, Any]) -> None:
        """For a finished run: writes config.yaml, and the agent unless it has the checkpoint's weights."""
        log.info("The run in %s is finished; raise its limit, such as trainer.max_epochs, to train on", self._path)
        self._module.load_state_dict(self._checkpoint["state_dict"])
        if not self._has_current_agent():
            self._data.trainer = self._trainer
            self._data.load_state_dict(self._checkpoint[type(self._data).__qualname__])
            self._data.setup("validate")  # indexes the frames, without configuring the Trainer
            self._data.record_frame_properties(self._module)
            self._module.record_learned_actions(read_learned_actions(self._checkpoint))
            self._module.get_networks().save(self._path / "agent")
            log.warning("%s was missing or damaged, and has been restored from the checkpoint", self._path / "agent")
        write_config(self._path / CONFIG_FILE, config)

    def _read_settings(self) -> RunSettings | None:
        path = self._path / CONFIG_FILE
        config = read_config(path) if path.exists() else None
        if SETTINGS_KEY in self._checkpoint:  # unlike config.yaml, which may have been edited
            return RunSettings(**self._checkpoint[SETTINGS_KEY])
        outputs = [name for name in ("checkpoints", "search", "agent") if (self._path / name).exists()]
        if config:
            return RunSettings.from_config(config) if outputs else None
        if self._checkpoint:
            raise Pix2ActError(f"{path} is missing, so the run's settings are unknown; restore it to resume")
        if outputs == ["agent"]:
            raise Pix2ActError(f"{self._path} holds an agent that this run would replace; choose another --out")
        return None

    def _is_fixed(self, name: str, previous: RunSettings, settings: RunSettings) -> bool:
        if name == "data.steps_per_epoch":  # after the first epoch, minutes determines it
            return settings.config["minutes"] is not None and (self._trainer.max_epochs or 0) > 0
        if name in _COLLECTED_COUNTS:  # lowering a count removes nothing from data.folders
            old, new = (run.identities.get(name, run.get_values().get(name, 0)) for run in (previous, settings))
            return _is_lowered(old, new)
        return name in _CHECKPOINT_SETTINGS

    def _has_matching_weights(self) -> bool:
        states = (self._module.state_dict(), migrate_nested_backbones(self._module, self._checkpoint["state_dict"]))
        expected, stored = ({key: getattr(value, "shape", None) for key, value in state.items()} for state in states)
        return expected == stored

    def _has_current_agent(self) -> bool:
        try:
            stored = Networks.load(self._path / "agent").state_dict()
        except Pix2ActError:
            return False
        expected = self._module.get_networks().state_dict()
        return stored.keys() == expected.keys() and all(
            torch.equal(stored[key], tensor.to(stored[key])) for key, tensor in expected.items()
        )

    def _refuse_changes(
        self, changes: dict[str, tuple[Any, Any]], names: list[str], problem: str, remedy: str = ""
    ) -> None:
        if names:
            listing = "; ".join(f"{name} was {changes[name][0]}, now {changes[name][1]}" for name in names)
            raise Pix2ActError(
                f"{self._path} {problem} ({listing}); {remedy or 'revert them'}, or choose another --out"
            )


def _is_identity(name: str) -> bool:
    if name.startswith("model.backbone"):
        return name.removeprefix("model.backbone.") not in _MUTABLE_BACKBONE_SETTINGS
    return name in _IDENTITY_SETTINGS


def _is_lowered(old: int | dict[str, int], new: int | dict[str, int]) -> bool:
    if isinstance(old, dict):
        return any((new.get(task, 0) if isinstance(new, dict) else new) < count for task, count in old.items())
    return (min(new.values(), default=0) if isinstance(new, dict) else new) < old
