"""Policy improvement: at each epoch's end the search finds wins, and the next epoch trains on them."""

import logging
import math
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint

from pix2act.agent import Agent
from pix2act.data.datamodule import get_data_module, get_search_directory
from pix2act.data.shards import SUFFIX, Row, encode_episode, write_shard
from pix2act.envs.registry import resolve_tasks
from pix2act.episodes import EpisodeKey, Seeds
from pix2act.errors import PageError, Pix2ActError, add_error_context
from pix2act.evaluation.outcomes import STOP_RATE_KEYS, Outcome, create_evaluation_keys, summarize_outcomes
from pix2act.models.modules.base import BaseModule
from pix2act.search.distributed import gather_from_ranks
from pix2act.search.mcts import SearchSettings
from pix2act.search.rollout import AGENT_CONCURRENCY, Rollout, run_agent_episodes
from pix2act.system.progress import create_progress_bar

_SEEDS_PER_ROUND = 1 << 20
_EPISODES_PER_SHARD = 2000  # bounds both memory use and the work that an interrupt loses

log = logging.getLogger(__name__)


class SearchRounds(Callback):
    """Searches and evaluates at the end of epochs. Each rank runs a subset of the episodes, and all get the same data.

    It logs `greedy/score` and `search/score`, which `ModelCheckpoint` and `EarlyStopping` can monitor, and
    `greedy/stop_rate` on tasks that use `done`.

    Args:
        episodes: Episodes to search for each task in a round. With 0 there are no rounds.
        first_epoch: The first epoch, counted from 0, that ends with a round. The last epoch never does, since
            nothing would train on its wins.
        evaluation_episodes: Greedy episodes for each task, on development seeds, before each round and at the end;
            after every epoch if a callback monitors the result.
        tasks: The tasks to run, comma-separated. By default the tasks of the data.
        tree: The tree search's constants.
        minutes: A round starts no further episode after this long.
        pages: Episodes that each rank runs concurrently.
    """

    def __init__(
        self,
        episodes: int = 0,
        first_epoch: int = 0,
        evaluation_episodes: int = 0,
        tasks: str | None = None,
        tree: SearchSettings = SearchSettings(),  # noqa: B008 (frozen)
        minutes: float | None = None,
        pages: int = AGENT_CONCURRENCY,
    ) -> None:
        if not 0 <= episodes <= _SEEDS_PER_ROUND:
            raise Pix2ActError(f"search.episodes must be in [0, {_SEEDS_PER_ROUND}], got {episodes}")
        if evaluation_episodes < 0:
            raise Pix2ActError(f"search.evaluation_episodes must be >= 0, got {evaluation_episodes}")
        if pages < 1:
            raise Pix2ActError(f"search.pages must be >= 1, got {pages}")
        if minutes is not None and not minutes > 0:
            raise Pix2ActError(f"search.minutes must be > 0, got {minutes}")
        self.episodes = episodes
        self.first_epoch = first_epoch
        self.evaluation_episodes = evaluation_episodes
        self.tasks = resolve_tasks(tasks) if tasks else None
        self.tree = tree
        self.minutes = minutes
        self.pages = pages
        # If set, shards already there are reused. By default each run has its own directory in default_root_dir/search.
        self.directory: Path | None = None
        self._run_name = ""
        self._is_score_monitored = False

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if stage == "fit" and not (self._run_name and trainer.current_epoch):  # a checkpoint's name replaces it
            self._run_name = trainer.strategy.broadcast(f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}")

    def state_dict(self) -> dict[str, Any]:
        return {} if self.directory else {"run_name": self._run_name}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._run_name = state_dict["run_name"]

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Reports unusable settings before an epoch is spent."""
        self._is_score_monitored = self._configure_monitors(trainer)
        if self.episodes or self.evaluation_episodes:
            self._get_tasks(trainer)
        if self.episodes:
            get_data_module(trainer)
            if trainer.overfit_batches:  # type: ignore[attr-defined]
                raise Pix2ActError("search.episodes must be 0 with trainer.overfit_batches, which fixes the frames")
            if 0 < (trainer.max_epochs or 0) <= self.first_epoch + 1 and trainer.is_global_zero:
                log.warning("search.episodes has no effect unless trainer.max_epochs > %d", self.first_epoch + 1)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        is_last = trainer.current_epoch + 1 == trainer.max_epochs or trainer.global_step == trainer.max_steps
        is_last = is_last or trainer.should_stop
        has_started = trainer.current_epoch >= self.first_epoch
        should_evaluate = self.evaluation_episodes and (has_started or is_last or self._is_score_monitored)
        should_search = self.episodes and has_started and not is_last
        if not (should_evaluate or should_search):
            return
        tasks = self._get_tasks(trainer)
        assert isinstance(pl_module, BaseModule)
        with use_as_agent(pl_module) as agent:
            if should_evaluate:
                keys = create_evaluation_keys(tasks, self.evaluation_episodes, Seeds.DEVELOPMENT)
                outcomes, _ = self._run_episodes(trainer, agent, keys, "Evaluating")
                _log_outcomes(trainer, "greedy", outcomes)
            if should_search:
                for path in self._run_round(trainer, agent, tasks):
                    get_data_module(trainer).add_search_shard(path)

    def _configure_monitors(self, trainer: Trainer) -> bool:
        """Ensures that callbacks find the metrics of this one. Returns whether any monitors a greedy metric."""
        is_score_monitored = False
        for callback in (*trainer.checkpoint_callbacks, *trainer.early_stopping_callbacks):
            monitor = getattr(callback, "monitor", None) or ""
            if monitor.startswith(("greedy/", "greedy_tasks/")):
                if not self.evaluation_episodes:
                    raise Pix2ActError(f"monitor={monitor!r} requires search.evaluation_episodes > 0")
                is_score_monitored = True
            elif not monitor.startswith(("search/", "search_tasks/")):
                continue
            elif not self.episodes or self.first_epoch:
                raise Pix2ActError(f"monitor={monitor!r} requires search.episodes > 0 and search.first_epoch = 0")
            # With val_check_interval or check_val_every_n_epoch they would check after validation, before the round.
            if isinstance(callback, EarlyStopping):
                callback._check_on_train_epoch_end = True
            elif isinstance(callback, ModelCheckpoint):
                callback._save_on_train_epoch_end = True
        return is_score_monitored

    def _get_tasks(self, trainer: Trainer) -> list[str]:
        if tasks := self.tasks or get_data_module(trainer).tasks:
            return tasks
        with add_error_context("set search.tasks, since a task of the data cannot be located"):
            return resolve_tasks(sorted(get_data_module(trainer).index.task_of_stored_name))

    def _run_round(self, trainer: Trainer, agent: Agent, tasks: Sequence[str]) -> list[Path]:
        """One round's shards. Each is named by its epoch and part, so a resumed run neither loses nor repeats it."""
        epoch = trainer.current_epoch
        directory = self.directory or get_search_directory(trainer.default_root_dir) / self._run_name
        first_seed = Seeds.SEARCH + epoch * _SEEDS_PER_ROUND
        keys = (EpisodeKey(task, first_seed + index) for index in range(self.episodes) for task in tasks)
        deadline = time.monotonic() + 60 * self.minutes if self.minutes else math.inf
        part_count = math.ceil(self.episodes * len(tasks) / _EPISODES_PER_SHARD)
        paths: list[Path] = []
        outcomes: list[Outcome] = []
        wins = 0
        while part := sorted(islice(keys, _EPISODES_PER_SHARD)):
            path = directory / f"round-{epoch:04}-{len(paths):03}{SUFFIX}"
            exists, is_late = trainer.strategy.broadcast((path.exists(), time.monotonic() > deadline))
            if not exists:
                if is_late and paths:
                    break
                title = f"Searching, part {len(paths) + 1} of {part_count}" if part_count > 1 else "Searching"
                part_outcomes, rows = self._run_episodes(trainer, agent, part, title, self.tree, deadline)
                _store_shard(trainer, path, rows)  # with failures, which have no targets but train the value
                outcomes += part_outcomes
                wins += len({(row["task"], row["seed"]) for row in rows if row.get("target")})
            paths.append(path)
        if outcomes:
            _log_outcomes(trainer, "search", outcomes, wins_added=wins)
        return paths

    def _run_episodes(
        self,
        trainer: Trainer,
        agent: Agent,
        keys: list[EpisodeKey],
        title: str,
        tree: SearchSettings | None = None,
        deadline: float = math.inf,
    ) -> tuple[list[Outcome], list[Row]]:
        local_keys = keys[trainer.global_rank :: trainer.world_size]
        results: list[tuple[Outcome, list[Row]]] = []

        def on_result(key: EpisodeKey, result: Rollout | PageError) -> None:
            if isinstance(result, PageError):
                results.append((Outcome.from_error(key, result), []))
            else:
                outcome = Outcome.from_episode(result.episode, result.stopped)
                results.append((outcome, encode_episode(result.episode) if tree else []))
            bar.update()

        def is_out_of_time() -> bool:
            return bool(results) and time.monotonic() > deadline

        def run_local_episodes() -> list[tuple[Outcome, list[Row]]]:
            run_agent_episodes(agent, local_keys, on_result, tree, self.pages, is_out_of_time, label=tree is not None)
            return results

        hidden = not (trainer.is_global_zero and trainer.progress_bar_callback)
        with create_progress_bar(title, len(local_keys), hidden=hidden) as bar:
            gathered = sorted(
                gather_from_ranks(run_local_episodes), key=lambda result: (result[0].task, result[0].seed)
            )
        return [outcome for outcome, _ in gathered], [row for _, rows in gathered for row in rows]


@contextmanager
def use_as_agent(module: BaseModule) -> Iterator[Agent]:
    """The module's live networks as an agent. Lightning's epoch-end hooks do not set the eval mode."""
    modes = {child: child.training for child in module.modules()}
    try:
        yield Agent(module.get_networks().eval())
    finally:
        for child, training in modes.items():
            child.training = training


def _store_shard(trainer: Trainer, path: Path, rows: list[Row]) -> None:
    """No rank continues before the shard is complete."""

    def write_on_rank_zero() -> list[None]:
        if trainer.is_global_zero:
            write_shard(path, rows)
        return []

    gather_from_ranks(write_on_rank_zero)


def _log_outcomes(trainer: Trainer, name: str, outcomes: list[Outcome], **extra: int) -> None:
    summary = summarize_outcomes(outcomes)
    errors = [outcome.error for outcome in outcomes if outcome.error]
    totals = {"score": summary["score"], "success_rate": summary["success_rate"], "errors": len(errors), **extra}
    totals |= {key: summary[key] for key in STOP_RATE_KEYS if key in summary}
    metrics = {f"{name}/{key}": value for key, value in totals.items()}
    metrics |= {f"{name}_tasks/{task}": row["score"] for task, row in summary["tasks"].items()}
    trainer.lightning_module.log_dict({key: float(value) for key, value in metrics.items()}, sync_dist=True)
    _ = trainer.callback_metrics  # reduces them on every rank; rank 0's progress bar would do so alone, and deadlock
    if trainer.is_global_zero:
        description = ", ".join(f"{key.replace('_', ' ')} {value:.4g}" for key, value in totals.items())
        log.info("Epoch %d, %s: %s%s", trainer.current_epoch, name, description, f" ({errors[0]})" if errors else "")
