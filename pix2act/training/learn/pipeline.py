"""From a task file and a few demonstrations to a fine-tuned agent, with its scores before and after."""

import hashlib
import json
import logging
import math
import time
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from pix2act.agent import Agent
from pix2act.collection.demonstrations import collect_demonstrations, ends_with_target_action
from pix2act.collection.parsing_frames import capture_tasks
from pix2act.data.datamodule import get_search_directory
from pix2act.data.store import EpisodeStore
from pix2act.envs.registry import compute_task_digest, resolve_single_task
from pix2act.envs.replay import replay_difference
from pix2act.envs.task_file.schema import read_task_file
from pix2act.envs.task_name import get_location
from pix2act.episodes import Seeds
from pix2act.errors import Pix2ActError
from pix2act.evaluation.outcomes import create_evaluation_keys
from pix2act.evaluation.results import RESULTS_FILE, EvaluationResults
from pix2act.evaluation.runner import evaluate_agent
from pix2act.models.serialization import SHIPPED, get_agent_directory
from pix2act.system.files import lock_directory, write_text
from pix2act.training.fit import train
from pix2act.training.learn.directory import prepare_directory
from pix2act.training.learn.done_steps import complete_demonstrations, find_stopping_problem
from pix2act.training.learn.overlap import SeedOverlap, measure_overlap

DEFAULT_EPISODE_COUNT = 20

_EVALUATION_EPISODE_COUNT = 50
_PARSING_PAGES_PER_MINUTE = 20
_MIN_TRAINING_FRACTION = 0.3
_SEARCH_ROUND_FRACTION = 0.04
_REPLAY_CHECK_EPISODE_COUNT = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LearnResult:
    """`before`, `after` and `overlap` are also written to results.json."""

    before: EvaluationResults
    after: EvaluationResults
    overlap: SeedOverlap
    agent_directory: Path
    elapsed_minutes: float


def learn_task(
    task_file: Path,
    output_directory: Path,
    demonstration_directory: Path | None = None,
    episode_count: int = DEFAULT_EPISODE_COUNT,
    minutes: float = 15,
    start_from: Path | None = None,
    *,
    verbose: bool = False,
) -> LearnResult:
    """Trains `output_directory/agent`. An unfinished run with the same inputs resumes.

    Args:
        task_file: the task to learn.
        output_directory: the run directory.
        demonstration_directory: stored demonstrations. If None, `episode_count` are collected from `expert_js`.
        episode_count: the number of scripted demonstrations.
        minutes: the approximate total duration.
        start_from: the initial agent's directory; None selects the shipped agent.
        verbose: whether to print the scores of both evaluations.
    """
    start_time = time.monotonic()
    if not 0 < minutes < math.inf:
        raise Pix2ActError(f"minutes must be finite and > 0, got {minutes}")
    is_safe = bool(read_task_file(task_file).allowed_hosts)  # for wrong and repeated actions
    task = resolve_single_task(str(task_file))
    initial_agent = get_agent_directory(start_from or SHIPPED)
    if initial_agent.resolve() == (output_directory / "agent").resolve():
        raise Pix2ActError(f"{initial_agent} would be replaced by the agent that starts from it; choose another --out")

    frame_directory = output_directory / "frames"
    inputs = _compute_input_digests(task, demonstration_directory, episode_count, initial_agent)
    scripted_directory = output_directory / "demonstrations"
    completed_directory = output_directory / "completed_demonstrations"
    demonstrations = demonstration_directory or scripted_directory
    with lock_directory(output_directory):
        is_user_data = bool(demonstration_directory) and demonstrations.resolve() == scripted_directory.resolve()
        derived_paths = [frame_directory, completed_directory, *([] if is_user_data else [scripted_directory])]
        prepare_directory(output_directory, inputs, derived_paths)
        if demonstration_directory is None:
            collect_demonstrations([task], episode_count, scripted_directory, noise_probability=0.1 * is_safe)
    _require_win(demonstrations, None if demonstration_directory else task_file)
    can_search = _can_search(task, demonstrations, is_safe)
    if completed_directory.exists() or (is_safe and not (output_directory / "checkpoints").exists()):
        # A run that resumes must keep the data that it began with.
        demonstrations = complete_demonstrations(task, demonstrations, completed_directory)
    if problem := find_stopping_problem(demonstrations, is_safe, can_search):
        log.warning("The agent will not learn to stop: %s. Run it with `until`.", problem)

    def evaluate_into(name: str, agent: Path) -> EvaluationResults:
        return evaluate_agent([task], _EVALUATION_EPISODE_COUNT, output_directory / name, agent, verbose=verbose)

    before = evaluate_into("before", initial_agent)
    # Parsing frames of other seeds need no demonstration, and cover the page's fonts and vocabulary.
    capture_tasks({task: round(_PARSING_PAGES_PER_MINUTE * minutes) or 1}, 2 * is_safe, frame_directory)

    training_minutes = _compute_training_minutes(minutes, (time.monotonic() - start_time) / 60)
    trained_agent = train(
        "learn",
        output_directory,
        minutes=training_minutes,
        start_from=initial_agent if start_from else SHIPPED,
        data_directories=[demonstrations, frame_directory],
        search_tasks=get_location(task),
        search_minutes=_SEARCH_ROUND_FRACTION * training_minutes,
        search_episodes=None if can_search else 0,
    )
    after = evaluate_into("after", trained_agent)
    keys = create_evaluation_keys([task], _EVALUATION_EPISODE_COUNT, Seeds.EVALUATION)
    overlap = measure_overlap(keys, [demonstrations, frame_directory, get_search_directory(output_directory)])
    results = {"before": before, "after": after, "overlap": asdict(overlap)}
    write_text(output_directory / RESULTS_FILE, json.dumps(results, indent=2) + "\n")
    return LearnResult(before, after, overlap, trained_agent, (time.monotonic() - start_time) / 60)


def _compute_training_minutes(total_minutes: float, elapsed_minutes: float) -> float:
    evaluation_minutes = min(0.08 * total_minutes, 1.5)
    return max(total_minutes - elapsed_minutes - evaluation_minutes, _MIN_TRAINING_FRACTION * total_minutes)


def _compute_input_digests(task: str, demonstrations: Path | None, episode_count: int, agent: Path) -> dict[str, str]:
    """The keys are stored in inputs.json, and appear in error messages."""
    return {
        "the task file or its page": compute_task_digest(task),
        "the demonstrations": _compute_store_digest(demonstrations) if demonstrations else f"{episode_count} scripted",
        "the starting agent": Agent.load(agent, "cpu").compute_digest(),
    }


def _compute_store_digest(directory: Path) -> str:
    """Shards are immutable, so their names and sizes identify the episodes."""
    shards = [(path.name, path.stat().st_size) for path in EpisodeStore(directory).list_shard_paths()]
    if not shards:
        raise Pix2ActError(f"{directory} holds no episodes; `pix2act record` creates some")
    return hashlib.sha256(json.dumps(shards).encode()).hexdigest()[:16]


def _require_win(directory: Path, expert_file: Path | None) -> None:
    """A win by action noise does not count, since it is the target that would be imitated."""
    if not any(episode.won and ends_with_target_action(episode) for episode in EpisodeStore(directory).episodes()):
        hint = f"check expert_js and reward_js in {expert_file}" if expert_file else "a win is a reward >= 0.8"
        raise Pix2ActError(
            f"no demonstration won, so there is nothing to imitate; {hint}. See `pix2act view {directory}`"
        )


def _can_search(task: str, demonstrations: Path, is_safe: bool) -> bool:
    """Logs a warning with the reason if it returns False."""
    if not is_safe:
        log.warning("Not searching: the page is not on this machine, and the task file lists no `safe_hosts`.")
        return False
    replayable = (episode for episode in EpisodeStore(demonstrations).episodes() if episode.source != "imported")
    if difference := replay_difference(task, list(islice(replayable, _REPLAY_CHECK_EPISODE_COUNT))):
        log.warning("Not searching, since this page does not replay deterministically: %s", difference)
    return not difference
