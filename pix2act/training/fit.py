"""`pix2act fit`: LightningCLI, set up so that one directory holds a run and the same command resumes it."""

import contextlib
import json
import logging
import shlex
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import yaml
from jsonargparse import ArgumentError
from lightning import Callback, Trainer
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI
from lightning.pytorch.loggers import TensorBoardLogger
from omegaconf.errors import OmegaConfBaseException

from pix2act.data.datamodule import EpisodeDataModule, get_search_directory
from pix2act.errors import Pix2ActError
from pix2act.models.modules.base import BaseModule
from pix2act.models.serialization import SHIPPED, Networks
from pix2act.registry import load_plugins
from pix2act.search.callback import SearchRounds
from pix2act.system.files import lock_directory
from pix2act.training.callbacks.progress_bar import ProgressBar
from pix2act.training.callbacks.record_settings import RecordSettings
from pix2act.training.callbacks.reproducibility import Reproducibility
from pix2act.training.callbacks.resume_with_next_epoch import ResumeWithNextEpoch
from pix2act.training.callbacks.save_agent import SaveAgent
from pix2act.training.callbacks.sigterm_handler import SigtermHandler
from pix2act.training.callbacks.terminate_on_nan import TerminateOnNaN
from pix2act.training.callbacks.time_budget import TimeBudget
from pix2act.training.callbacks.validation_report import ValidationReport
from pix2act.training.checkpoint_io import AtomicCheckpointIO
from pix2act.training.launch import check_world_size, read_launcher_defaults, resolve_device_settings
from pix2act.training.process import preload_in_workers
from pix2act.training.ranks import supervise_ranks, watch_rank_zero
from pix2act.training.resources import report_exhaustion
from pix2act.training.resume import RunDirectory
from pix2act.training.settings import (
    convert_to_one_line_error,
    prepare_arguments,
    restore_names,
    use_relative_interpolation,
)
from pix2act.training.stopping import translate_stop_errors

_TRAINER_DEFAULTS = {
    "max_epochs": 10,
    "gradient_clip_val": 1.0,
    "log_every_n_steps": 20,
    "num_sanity_val_steps": 0,
    "enable_model_summary": False,
    "reload_dataloaders_every_n_epochs": 1,
    "use_distributed_sampler": False,
}
_SETTING_ERRORS = (ArgumentError, ValueError, TypeError, MisconfigurationException, OmegaConfBaseException)
_PARSER_OPTIONS = {"prog": "pix2act fit", "parser_mode": "omegaconf+", "exit_on_error": False, "allow_abbrev": False}

log = logging.getLogger(__name__)


class FitCommand(LightningCLI):
    """Parses a run's settings and instantiates its objects. `run` trains."""

    def __init__(self, arguments: Sequence[str]) -> None:
        watch_rank_zero()
        load_plugins()  # so that their classes can be named in settings
        try:
            with report_exhaustion(), use_relative_interpolation():
                super().__init__(
                    BaseModule,
                    EpisodeDataModule,
                    subclass_mode_model=True,
                    subclass_mode_data=True,
                    save_config_callback=None,
                    seed_everything_default=0,
                    trainer_defaults=_TRAINER_DEFAULTS | read_launcher_defaults(),
                    parser_kwargs=dict(_PARSER_OPTIONS),
                    args=prepare_arguments(arguments),
                    run=False,
                    auto_configure_optimizers=False,
                )
        except _SETTING_ERRORS as error:
            raise convert_to_one_line_error(error) from error

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_argument(
            "--out", type=str, default="runs/fit", help="The run directory. A run stored there resumes."
        )
        parser.add_argument(
            "--minutes", type=float | None, help="Sizes the epochs so that the run takes about this long."
        )
        parser.add_class_arguments(SearchRounds, "search")
        parser.set_defaults({"model": "pix2act.models.modules.AgentModule"})

    def before_instantiate_classes(self) -> None:
        self._recorder = RecordSettings(yaml.safe_load(self.parser.dump(self.config, skip_unset=False)))
        self.parser.parser_mode = "yaml"  # everything is resolved, and must not be resolved again
        restore_names(self.config)
        self.out = Path(self.config.out)
        arguments = self.config.model.get("init_args", {})
        if arguments.get("start_from") == SHIPPED and _has_trained_agent(self.out):
            # A later release ships another network, and a run must resume with its own.
            arguments.start_from = str(self.out / "agent")

    def instantiate_trainer(self, **kwargs: Any) -> Trainer:
        settings = self.config_init.trainer.as_dict() | kwargs
        if settings["default_root_dir"] is not None and Path(settings["default_root_dir"]) != self.out:
            raise Pix2ActError("trainer.default_root_dir cannot be set; use --out")
        settings |= resolve_device_settings(settings) | {
            "callbacks": [
                *_convert_to_list(settings["callbacks"]),
                *self._create_callbacks(settings["enable_progress_bar"]),
            ],
            "plugins": [*_convert_to_list(settings["plugins"]), AtomicCheckpointIO()],
            "default_root_dir": self.out,
            "max_time": self._get_time_limit(settings),
        }
        if settings["logger"] is None:
            settings["logger"] = TensorBoardLogger(self.out, name="", version="logs", default_hp_metric=False)
        self.config_init.search.directory = get_search_directory(self.out)  # this run owns and locks `out`
        trainer = Trainer(**settings)
        check_world_size(trainer)
        return trainer

    def run(self) -> Path:
        """Trains, from the directory's checkpoint if it has one. Returns the agent's directory."""
        preload_in_workers(type(self.model.backbone).__module__)
        is_rank_zero = self.trainer.is_global_zero
        with (
            report_exhaustion(self.out),
            lock_directory(self.out) if is_rank_zero else contextlib.nullcontext(),
            translate_stop_errors(),
        ):
            directory = RunDirectory(self.out, self.trainer, self.model, self.datamodule)
            settings = self._recorder.get_settings(self.model)
            previous_values = directory.check_settings(settings, self.parser)
            if not directory.is_finished():
                checkpoint_path = directory.checkpoint_path
                del directory  # its mapping of the checkpoint would keep the replaced file's disk space allocated
                self._run_trainer(checkpoint_path if checkpoint_path.exists() else None)
            elif is_rank_zero:
                directory.restore_outputs(settings.replace_values(previous_values))
        if is_rank_zero:
            log.info("Agent: %s", self.out / "agent")
            if self.config.trainer.logger is None:
                log.info("Logs:  tensorboard --logdir %s", shlex.quote(str(self.out / "logs")))
        return self.out / "agent"

    def _run_trainer(self, checkpoint_path: Path | None) -> None:
        if checkpoint_path and self.trainer.is_global_zero:
            log.info("Resuming the run in %s", self.out)
        with supervise_ranks(self.trainer):
            self.trainer.fit(self.model, datamodule=self.datamodule, ckpt_path=checkpoint_path)
        if not self._recorder.has_trained:
            raise Pix2ActError("no step was trained; raise trainer.max_epochs, max_steps or limit_train_batches")

    def _get_time_limit(self, settings: dict[str, Any]) -> Any:
        """`trainer.max_time`. Without a number of epochs to resize, `minutes` is the time limit."""
        if self.config.minutes is None or settings["max_epochs"] not in (None, -1):
            return settings["max_time"]
        if settings["max_time"] is not None:
            raise Pix2ActError("without trainer.max_epochs, set either minutes or trainer.max_time, not both")
        return timedelta(minutes=self.config.minutes)

    def _create_callbacks(self, show_progress: bool | None) -> list[Callback]:
        """In the order in which they must act at an epoch's end."""
        return [
            SigtermHandler(),
            ResumeWithNextEpoch(),
            Reproducibility(self.config.seed_everything),
            TerminateOnNaN(),
            ValidationReport(),
            SaveAgent(),
            self._recorder,
            self.config_init.search,
            TimeBudget(self.config.minutes),
            ModelCheckpoint(
                self.out / "checkpoints", "last", save_on_train_epoch_end=True, enable_version_counter=False
            ),
            *([] if show_progress is False else [ProgressBar()]),
        ]


def fit(arguments: Sequence[str]) -> Path:
    """Runs `pix2act fit` with these command-line arguments, and returns the agent's directory."""
    return FitCommand(arguments).run()


def train(
    recipe: str | Path,
    out: str | Path,
    *,
    minutes: float | None = None,
    start_from: str | Path | None = None,
    data_directories: Sequence[str | Path] | None = None,
    search_tasks: str | None = None,
    search_minutes: float | None = None,
    search_episodes: int | None = None,
) -> Path:
    """Trains or resumes a recipe in `out`, and returns the agent's directory. None keeps the recipe's value.

    Args:
        recipe: a built-in recipe's name, or a YAML file.
        out: the run directory.
        minutes: the time budget of the whole run.
        start_from: overrides `model.start_from`.
        data_directories: overrides `data.folders`.
        search_tasks: overrides `search.tasks`.
        search_minutes: overrides `search.minutes`.
        search_episodes: overrides `search.episodes`.
    """
    overrides = {
        "out": out,
        "minutes": minutes,
        "model.start_from": start_from,
        "data.folders": None if data_directories is None else json.dumps(list(map(str, data_directories))),
        "search.tasks": search_tasks,
        "search.minutes": search_minutes,
        "search.episodes": search_episodes,
    }
    return fit(["-c", str(recipe), *(f"--{name}={value}" for name, value in overrides.items() if value is not None)])


def _has_trained_agent(run_directory: Path) -> bool:
    """Whether the run has a checkpoint, and an agent that loads."""
    with contextlib.suppress(Pix2ActError):
        return any(run_directory.glob("checkpoints/*.ckpt")) and bool(Networks.load(run_directory / "agent"))
    return False


def _convert_to_list(value: Any) -> list[Any]:
    """The Trainer takes none, one or a list of callbacks and plugins."""
    return value if isinstance(value, list) else [value] if value else []
