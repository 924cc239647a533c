"""Writes the report of stored episodes or of an unfinished evaluation."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pix2act.data.store import find_shards
from pix2act.episodes import Episode
from pix2act.errors import Pix2ActError
from pix2act.evaluation.report.builder import REPORT_FILE, Report
from pix2act.evaluation.report.stored import add_stored_episodes
from pix2act.evaluation.resume_log import ResumeLog
from pix2act.imaging.overlays import stack_earlier_frames
from pix2act.search.decision import Decision
from pix2act.system.files import write_atomically
lazy from pix2act.agent import Agent  # torch is slow to import, and is needed only with an agent


def write_view(path: Path, agent_directory: Path | None = None, output_path: Path | None = None) -> Path:
    """Returns the report's path. A finished evaluation already has a report, which is copied to `output_path`."""
    resume_log, existing_report = ResumeLog.find_latest(path), path / REPORT_FILE
    is_finished = existing_report.is_file() and not any(path.glob("*.arrow"))
    if agent_directory and (resume_log or is_finished):
        raise Pix2ActError(f"{path} is an evaluation, whose report shows the evaluated agent; omit --agent")
    if resume_log:
        output_path = output_path or path / "unfinished.html"
        _create_resume_log_report(resume_log).write_html(output_path)
    elif not is_finished:
        output_path = output_path or (path / "episodes.html" if path.is_dir() else path.with_suffix(".html"))
        _create_shard_report(path, agent_directory).write_html(output_path)
    elif output_path:
        with write_atomically(output_path) as temporary_path:
            temporary_path.write_bytes(existing_report.read_bytes())
    return output_path or existing_report


def _create_resume_log_report(resume_log: ResumeLog) -> Report:
    report = Report("Unfinished evaluation", notes=["Only the episodes that have ended so far are counted."])
    for outcome, view in resume_log.read_entries():
        report.add_outcome(outcome, view)
    return report


def _create_shard_report(path: Path, agent_directory: Path | None) -> Report:
    shard_paths = find_shards(path)
    note = f"Candidates and values are those of {agent_directory}; the actions and scores are the stored ones."
    report = Report(f"Episodes in {path}", notes=[note] if agent_directory else [])
    agent = Agent.load(agent_directory) if agent_directory else None
    add_stored_episodes(report, shard_paths, partial(_compute_decisions, agent))
    return report


def _compute_decisions(agent: Agent | None, episode: Episode) -> Sequence[Decision]:
    if agent is None:
        return ()
    frames = [step.observation for step in episode.steps]
    inputs = (stack_earlier_frames(frames[: index + 1], agent.earlier_frames) for index in range(len(frames)))
    return [Decision(agent.evaluate([frame])[0]) for frame in inputs]
