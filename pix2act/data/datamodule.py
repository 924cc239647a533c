"""LightningDataModules over stores of episodes."""

import contextlib
import logging
import math
import textwrap
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from lightning import Callback, LightningDataModule, Trainer
from numpy.typing import NDArray
from torch.utils.data import DataLoader

from pix2act.collection.demonstrations import collect_demonstrations
from pix2act.data.augmentation import Augmentation
from pix2act.data.dataset import FrameDataset, TrainingCollator
from pix2act.data.examples import Collator, Example
from pix2act.data.grounding.generation import EXAMPLE_KINDS
from pix2act.data.sampling.error_feedback import ErrorFeedback
from pix2act.data.sampling.error_tracker import SampleErrorTracker
from pix2act.data.sampling.index import FrameIndex, Frames
from pix2act.data.sampling.sampler import FrameSampler
from pix2act.data.store import EpisodeStore
from pix2act.data.word_vectors import get_word_vector_path, write_word_vectors
from pix2act.data.workers import choose_worker_count, exit_with_parent
from pix2act.envs.registry import resolve_tasks
from pix2act.envs.stored_names import match_stored_task
from pix2act.errors import Pix2ActError, format_suggestion

_MIN_CELLS = 64

log = logging.getLogger(__name__)


class EpisodeDataModule(LightningDataModule):
    """Demonstrations and search wins, split by episode and balanced by task.

    An epoch is a fixed number of samples, so its length does not change as the data grows. Shards that appear in
    `folders` during a run are indexed at the next epoch. It makes the Trainer reload its data loaders every epoch.

    Args:
        folders: Directories of episodes.
        tasks: Task names, suites or task files to train on, comma-separated. By default, all in `folders`.
        demonstrations: If above 0, the first directory is filled with this many scripted demonstrations of each task;
            or a number for each task by name.
        slips: The probability of action noise at each step of those demonstrations.
        batch_size: Frames in a batch, on each device.
        steps_per_epoch: Batches in an epoch.
        validation_share: The fraction of demonstration episodes that is held out.
        validation_frames: At most this many held-out frames of each task are validated after an epoch.
        search_share: At most this fraction of a task's samples are search results.
        task_weights: Each task's relative sampling weight; 1 by default. A key such as `corpus:*` names every
            task that starts so.
        focus: Prioritized sampling: a frame's weight is 1 + focus x (the policy's error probability on it).
        skim: For each task named, the number of extra frames per batch that train only character recognition. The
            compact backbone passes them through its stem alone, at a quarter of the cost.
        shifted_share: The fraction of training frames that are translated by a few pixels, so that many passes
            over the same frames do not memorize them.
        degraded_share: The fraction of training frames that are blurred or passed through JPEG, as screenshots may be.
        offset_fraction: The fraction of frames with an instruction band whose page is given a random position within
            1920x1080, so that small pages teach every part of a large one.
        max_cells: A training frame with over twice this many cells of 8x8 pixels keeps only this many: those around its
            target, its marks, the instruction's words and some random points. It bounds a step's time and memory.
        wide_crop_fraction: The fraction of frames that keep four times `max_cells`.
        sentence_encoder: A transformers model, by hub name or directory, whose embeddings of common words and of icons'
            meanings become training labels. They are computed once, and stored in the first directory.
        example_weights: The weights of some kinds of example that are generated from screens; see docs/corpus.md.
        workers: Processes that load data; 0 loads in the training process. By default, some if there is a GPU.
        seed: Seeds the sampling.
    """

    needed_column: str | None = None

    def __init__(
        self,
        folders: list[str],
        tasks: str | None = None,
        demonstrations: int | dict[str, int] = 0,
        slips: float = 0.1,
        batch_size: int = 32,
        steps_per_epoch: int = 500,
        validation_share: float = 0.03,
        validation_frames: int = 64,
        search_share: float = 0.5,
        task_weights: dict[str, float] | None = None,
        focus: float = 0.0,
        skim: dict[str, int] | None = None,
        shifted_share: float = 0.0,
        degraded_share: float = 0.0,
        workers: int | None = None,
        seed: int = 0,
        offset_fraction: float = 0.0,
        max_cells: int | None = None,
        wide_crop_fraction: float = 0.0,
        sentence_encoder: str | None = None,
        example_weights: dict[str, float] | None = None,
    ) -> None:
        super().__init__()
        if not folders or isinstance(folders, str):
            raise Pix2ActError(f"data.folders must be a non-empty list of directories, got {folders!r}")
        if min(batch_size, steps_per_epoch) < 1:
            raise Pix2ActError(
                f"data.batch_size and steps_per_epoch must be >= 1, got {batch_size} and {steps_per_epoch}"
            )
        if demonstrations and not tasks:
            raise Pix2ActError("data.demonstrations requires data.tasks")
        self.prepare_data_per_node = False
        self.folders = [Path(directory) for directory in folders]
        self.tasks = resolve_tasks(tasks) if tasks else None
        self.demonstrations = demonstrations
        self.slips = slips
        self.batch_size = batch_size
        self.steps_per_epoch = steps_per_epoch
        self.validation_frames = validation_frames
        self.search_share = search_share
        self.task_weights = self._configured_weights = task_weights or {}
        if invalid := {task: weight for task, weight in self.task_weights.items() if not 0 <= weight < math.inf}:
            raise Pix2ActError(f"data.task_weights must be finite and >= 0, got {invalid}")
        self.focus = focus
        self.skim = skim or {}
        if max_cells is not None and max_cells < _MIN_CELLS:
            raise Pix2ActError(f"data.max_cells must be >= {_MIN_CELLS}, got {max_cells}")
        self.augmentation = Augmentation(shifted_share, degraded_share, offset_fraction, max_cells, wide_crop_fraction)
        self.sentence_encoder = sentence_encoder
        self._word_vector_path = get_word_vector_path(self.folders[0], sentence_encoder) if sentence_encoder else None
        self.example_weights = example_weights or {}
        for kind, weight in self.example_weights.items():
            if kind not in EXAMPLE_KINDS or not 0 <= weight < math.inf:
                raise Pix2ActError(
                    f"data.example_weights needs finite weights >= 0 for kinds among {', '.join(EXAMPLE_KINDS)}, "
                    f"got {kind}: {weight}"
                )
        self.workers = workers
        self.seed = seed
        self.index = FrameIndex(validation_share, self.tasks, self.needed_column)
        self.search_shards: list[Path] = []

    @cached_property
    def error_tracker(self) -> SampleErrorTracker:
        return SampleErrorTracker(self.index)

    def prepare_data(self) -> None:
        if isinstance(self.demonstrations, dict):
            counts = {task: count for name, count in self.demonstrations.items() for task in resolve_tasks([name])}
            collect_demonstrations(list(counts), counts, self.folders[0], noise_probability=self.slips)
        elif self.demonstrations and self.tasks:
            collect_demonstrations(self.tasks, self.demonstrations, self.folders[0], noise_probability=self.slips)
        self._prepare_word_vectors()

    def _prepare_word_vectors(self) -> None:
        if self.sentence_encoder and self._word_vector_path and not self._word_vector_path.exists():
            write_word_vectors(self._word_vector_path, self.sentence_encoder, self.folders)

    def setup(self, stage: str) -> None:
        for directory in self.folders:
            if not EpisodeStore(directory).list_shard_paths():
                raise Pix2ActError(f"{directory} holds no episodes; `pix2act collect` or `pix2act record` makes some")
        self._refresh_index()
        if not self.index:
            raise Pix2ActError(
                f"{', '.join(map(str, self.folders))}: no frame matches these tasks and this training stage"
            )
        available_tasks = sorted({pool.task for pool in self.index.training})
        self.task_weights = self._resolve_task_weights(available_tasks)
        self.skim = _resolve_task_keys("data.skim", self.skim, available_tasks)
        for task in self.index.tasks or ():
            if task not in available_tasks and self.task_weights.get(task, 1):
                raise Pix2ActError(
                    f"{', '.join(map(str, self.folders))}: there are no training frames of the task {task}; "
                    f"there are of {textwrap.shorten(', '.join(available_tasks), 200)}"
                )
        if not any(self.task_weights.get(task, 1) for task in available_tasks):
            raise Pix2ActError("data.task_weights is 0 for every task that has frames")
        for task, count in self.skim.items():
            if count < 0:
                raise Pix2ActError(f"data.skim must be >= 0, got {count} for {task}")
        if stage == "fit" and self.trainer and self.trainer.lightning_module:
            self._configure_trainer(self.trainer)

    def _resolve_task_weights(self, available_tasks: Sequence[str]) -> dict[str, float]:
        return _resolve_task_keys(
            "data.task_weights", self._configured_weights, [*available_tasks, *(self.index.tasks or ())]
        )

    def add_search_shard(self, path: Path) -> None:
        """The next epoch trains on this shard too. Adding it again changes nothing."""
        if path not in self.search_shards:
            self.search_shards.append(path)

    def sample_training_frames(self, epoch: int, rank: int = 0, ranks: int = 1) -> Frames:
        """One rank's frame ids for an epoch, batch after batch."""
        self._refresh_index()
        batches, rng = self.steps_per_epoch * ranks, np.random.default_rng([self.seed, epoch])
        chunks = [
            self.index.sample_frames(
                batches * self.batch_size, self.task_weights, self.search_share, rng, self._compute_priorities
            )
        ]
        chunks += [~self.index.sample_uniformly(batches * count, task, rng) for task, count in self.skim.items()]
        return np.hstack([chunk[rank::ranks].reshape(self.steps_per_epoch, -1) for chunk in chunks]).ravel()

    def train_dataloader(self) -> DataLoader[Example]:
        assert self.trainer
        trainer = self.trainer
        frames = self.sample_training_frames(trainer.current_epoch, trainer.global_rank, trainer.world_size)
        module: Any = trainer.lightning_module
        self.record_frame_properties(module)
        if module.trains_policy:
            module.record_learned_actions(self.index.get_action_features(self.task_weights))
        dataset = FrameDataset(
            self.index,
            module.backbone.earlier_frames,
            self.augmentation,
            trainer.current_epoch,
            self._word_vector_path,
            self.example_weights,
        )
        return self._create_loader(dataset, frames, module.create_training_collator(), sum(self.skim.values()))

    def record_frame_properties(self, module: Any) -> None:
        """Passes the training frames' page sizes and renderers to `module`, which stores them in its agent."""
        page_size = self.index.find_main_page_size(self.task_weights)
        module.record_frame_properties(self.index.grids, self.index.fingerprints, page_size)

    def val_dataloader(self) -> DataLoader[Example]:
        # Every rank validates every frame: there are few, and none is counted twice.
        assert self.trainer
        module: Any = self.trainer.lightning_module
        augmentation = Augmentation(max_cells=self.augmentation.max_cells)
        dataset = FrameDataset(self.index, module.backbone.earlier_frames, augmentation)
        frames = self.index.select_validation_frames(self.validation_frames)
        return self._create_loader(dataset, frames, module.create_collator())

    def state_dict(self) -> dict[str, Any]:
        assert self.trainer
        directory = get_search_directory(self.trainer.default_root_dir).absolute()
        paths = [path.absolute() for path in self.search_shards]
        # Relative paths, so that the run directory can be moved.
        names = [str(path.relative_to(directory) if path.is_relative_to(directory) else path) for path in paths]
        return {
            "search_shards": names,
            "search_directory": str(directory),
            "sample_errors": self.error_tracker.state_dict(),
        }

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        assert self.trainer
        directory = get_search_directory(self.trainer.default_root_dir)
        stored_directory = Path(state_dict.get("search_directory", directory))  # for another default_root_dir
        self.search_shards = [
            (directory if (directory / name).exists() or not (stored_directory / name).exists() else stored_directory)
            / name
            for name in state_dict["search_shards"]
        ]
        self.error_tracker.load_state_dict(state_dict.get("sample_errors") or state_dict["mistakes"])  # the former key

    def _configure_trainer(self, trainer: Trainer) -> None:
        """Makes each epoch sample anew, which the Trainer's default does not, and connects prioritized sampling."""
        if (interval := trainer.reload_dataloaders_every_n_epochs) > 1:  # type: ignore[attr-defined]
            raise Pix2ActError(f"trainer.reload_dataloaders_every_n_epochs must be 0 or 1, got {interval}")
        trainer.reload_dataloaders_every_n_epochs = 0 if trainer.overfit_batches else 1  # type: ignore[attr-defined]
        callbacks: list[Callback] = trainer.callbacks  # type: ignore[attr-defined]
        callbacks[:] = [callback for callback in callbacks if not isinstance(callback, ErrorFeedback)]
        if self.focus:
            callbacks.insert(0, ErrorFeedback(self.error_tracker))
        backbone: Any = trainer.lightning_module.backbone
        if any(self.skim.values()) and not backbone.supports_stem_only:
            raise Pix2ActError(f"data.skim does not work with the {backbone.name} backbone")
        for setting, value, is_supported in (
            ("shifted_share", self.augmentation.shifted_share, backbone.supports_shift),
            ("offset_fraction", self.augmentation.offset_fraction, backbone.supports_shift),
            ("max_cells", self.augmentation.max_cells, backbone.supports_sparse_crop),
            ("sentence_encoder", self.sentence_encoder, backbone.supports_word_vectors),
        ):
            if value and not is_supported and trainer.is_global_zero:
                log.warning("data.%s has no effect with this %s backbone", setting, backbone.name)

    def _compute_priorities(self, frames: Frames) -> NDArray[np.float64]:
        return 1 + self.focus * self.error_tracker.estimate_errors(frames) if self.focus else np.ones(len(frames))

    def _refresh_index(self) -> None:
        for directory in self.folders:
            for path in EpisodeStore(directory).list_shard_paths():
                self.index.add_shard(path)
        for path in self.search_shards:
            self.index.add_shard(path, from_search=True)
        self.index.ensure_training_frames()

    def _create_loader(
        self, dataset: FrameDataset, frames: Frames, collator: Collator[Any], stem_only_count: int = 0
    ) -> DataLoader[Example]:
        assert self.trainer
        module: Any = self.trainer.lightning_module
        on_gpu, workers = module.device.type == "cuda", self.workers
        if workers is None:
            workers = choose_worker_count(len(frames), self.trainer.num_devices) if on_gpu else 0
        return DataLoader(
            dataset,
            self.batch_size + stem_only_count,
            sampler=FrameSampler(frames),
            collate_fn=TrainingCollator(collator),
            num_workers=workers,
            worker_init_fn=exit_with_parent,
            pin_memory=on_gpu,
        )


def _resolve_task_keys[T](setting: str, values: Mapping[str, T], tasks: Sequence[str]) -> dict[str, T]:
    """`values` by task name. Each key (a name, suite, task file's path or `PREFIX*`) must select one of `tasks`."""
    resolved: dict[str, T] = {}
    for key, value in values.items():
        names = [match_stored_task(key, tasks)]
        if key.endswith("*"):
            names = [task for task in tasks if task.startswith(key[:-1])]
        elif names[0] not in tasks:
            with contextlib.suppress(Pix2ActError):
                names = resolve_tasks([key])
        if not (selected := [name for name in names if name in tasks]):
            raise Pix2ActError(f"{setting}: {key!r} is not a task of the training data{format_suggestion(key, tasks)}")
        resolved |= dict.fromkeys(selected, value)
    return resolved


def get_data_module(trainer: Trainer) -> EpisodeDataModule:
    """For callbacks that need the frame index."""
    if not isinstance(data := getattr(trainer, "datamodule", None), EpisodeDataModule):
        raise Pix2ActError("a callback requires Trainer.fit(datamodule=...) with an EpisodeDataModule")
    return data


def get_search_directory(run_directory: str | Path) -> Path:
    """The directory of the episodes from a run's search rounds."""
    return Path(run_directory) / "search"
