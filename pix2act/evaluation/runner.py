"""Scores an agent on any registered tasks, resumably, and writes results.json and a report."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from pix2act.agent import Agent
from pix2act.envs.registry import compute_task_digest, resolve_tasks
from pix2act.episodes import Episode, EpisodeKey, Seeds
from pix2act.errors import PageError, Pix2ActError
from pix2act.evaluation.outcomes import Outcome, create_evaluation_keys, summarize_outcomes
from pix2act.evaluation.report.builder import REPORT_FILE, Report
from pix2act.evaluation.report.episode_view import create_episode_view
from pix2act.evaluation.report.table import print_scores
from pix2act.evaluation.results import RESULTS_FILE, EvaluationResults, EvaluationSettings, LostEpisode
from pix2act.evaluation.resume_log import ResumeLog
from pix2act.search.mcts import SearchSettings
from pix2act.search.rollout import AGENT_CONCURRENCY, Rollout, run_agent_episodes
from pix2act.system.files import lock_directory, move_to_archive, write_text
from pix2act.system.progress import create_progress_bar

log = logging.getLogger(__name__)


def evaluate_agent(
    tasks: str | Sequence[str],
    episode_count: int,
    output_directory: Path,
    agent_directory: Path | None = None,
    *,
    first_seed: int = Seeds.EVALUATION,
    search: SearchSettings | None = None,
    concurrency: int = AGENT_CONCURRENCY,
    verbose: bool = False,
) -> EvaluationResults:
    """Returns the contents of the results.json that it writes.

    An unfinished evaluation in `output_directory` resumes if its weights, settings and tasks are the same. A finished
    one runs again from scratch, and old results that differ from the new ones move to `output_directory/earlier`.

    Args:
        tasks: task names, suites or task files.
        episode_count: the number of episodes of each task, on consecutive seeds.
        output_directory: receives results.json and report.html.
        agent_directory: None selects the shipped agent.
        first_seed: the seed of each task's first episode.
        search: None selects greedy actions.
        concurrency: the number of environments.
        verbose: whether to print the scores and the report's path.

    Raises:
        Pix2ActError: if every episode ended in an error. The files are written first.
    """
    task_names = resolve_tasks(tasks)
    keys = create_evaluation_keys(task_names, episode_count, first_seed)
    agent = Agent.load(agent_directory)
    settings = EvaluationSettings(
        search=search is not None,
        first_seed=int(first_seed),
        search_settings=asdict(search) if search else None,
        agent_digest=agent.compute_digest(),
        task_digests={task: compute_task_digest(task) for task in task_names},
    )
    note = f"Agent: {agent_directory or 'shipped'}. Seeds {keys[0].seed} to {keys[-1].seed} of each task."
    report = Report("Tree search" if search else "Greedy policy", len(task_names), [note])

    with lock_directory(output_directory):
        resume_log = ResumeLog.from_settings(output_directory, {**settings, "episodes": episode_count})
        _fill_report(report, resume_log, agent, keys, search, concurrency)
        summary, lost_episodes = summarize_outcomes(report.outcomes), _list_lost_episodes(report.outcomes)
        results: EvaluationResults = {**summary, **settings, "lost": lost_episodes}
        _write_outputs(output_directory, results, report)
        resume_log.path.unlink(missing_ok=True)

    if verbose:
        print_scores(results, report.title)
        print(f"Report: {output_directory / REPORT_FILE}")
    _check_errors(report.outcomes)
    return results


def _fill_report(
    report: Report,
    resume_log: ResumeLog,
    agent: Agent,
    keys: Sequence[EpisodeKey],
    search: SearchSettings | None,
    concurrency: int,
) -> None:
    """Adds the episodes in `resume_log`, then runs and adds the rest of `keys`."""
    for outcome, view in resume_log.read_entries():
        report.add_outcome(outcome, view)
    if finished_keys := {outcome.key for outcome in report.outcomes}:
        log.info("Resuming: %d of %d episodes are already done.", len(finished_keys), len(keys))
    pending_keys = [key for key in keys if key not in finished_keys]

    def needs_final_frame(episode: Episode) -> bool:
        return report.reserve_view(Outcome.from_episode(episode))

    def on_result(key: EpisodeKey, result: Rollout | PageError) -> None:
        if isinstance(result, PageError):  # not logged: whatever stops this run may also have caused the error
            report.add_outcome(Outcome.from_error(key, result))
        else:
            outcome = Outcome.from_episode(result.episode, result.stopped)
            is_shown = report.can_show(outcome)
            view = create_episode_view(result.episode, result.decisions, result.final_frame) if is_shown else None
            resume_log.append_entry(outcome, view)
            report.add_outcome(outcome, view)
        bar.update()

    with create_progress_bar("Evaluating", len(pending_keys), hidden=not pending_keys) as bar:
        run_agent_episodes(agent, pending_keys, on_result, search, concurrency, needs_final_frame=needs_final_frame)


def _list_lost_episodes(outcomes: Sequence[Outcome]) -> list[LostEpisode]:
    return [
        LostEpisode(task=outcome.task, seed=outcome.seed, reward=outcome.raw_reward, error=outcome.error)
        for outcome in sorted(outcomes, key=lambda outcome: outcome.key)
        if not outcome.succeeded
    ]


def _write_outputs(directory: Path, results: EvaluationResults, report: Report) -> None:
    text = json.dumps(results, indent=2) + "\n"
    old_paths = [path for path in (directory / RESULTS_FILE, directory / REPORT_FILE) if path.exists()]
    if old_paths and old_paths[0].read_bytes() != text.encode():
        log.info("Moved the earlier results to %s", move_to_archive(old_paths, directory))
    write_text(directory / RESULTS_FILE, text)
    report.write_html(directory / REPORT_FILE)


def _check_errors(outcomes: Sequence[Outcome]) -> None:
    if failed := [outcome for outcome in outcomes if outcome.error is not None]:
        first_error = f"{failed[0].task}, seed {failed[0].seed}: {failed[0].error}"
        if len(failed) == len(outcomes):
            raise Pix2ActError(f"every episode ended in an error; the first was {first_error}")
        log.warning("%d episodes ended in an error and score 0; the first was %s", len(failed), first_error)
