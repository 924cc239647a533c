"""The output of one `pix2act run`: a log of its actions and dialogs, and a report with its frames."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from pix2act.episodes import Episode, EpisodeKey, Observation, PolicyValueOutput, Step
from pix2act.evaluation.report.builder import REPORT_FILE, Report
from pix2act.runtime.result import RunStep
from pix2act.search.decision import Decision
from pix2act.system.files import append_line

_LOG_FILE = "actions.log"


class RunRecord:
    """Writes to file names that no earlier run has used. The caller must hold the lock on `output_directory`.

    The log is appended to before each action, so it survives even a killed process.

    Attributes:
        instruction: the log's heading and the report's title.
        steps: one for each frame; the last has no action until one is allowed.
        decisions: the agent's candidates for each of `steps`.
    """

    def __init__(self, output_directory: Path, key: EpisodeKey) -> None:
        self.instruction = ""
        self.steps: list[Step] = []
        self.decisions: list[Decision] = []
        self.report_path, self.log_path = next(
            paths for paths in _generate_paths(output_directory) if not any(path.exists() for path in paths)
        )
        self._key = key
        self._dialog_notes: list[str] = []

    def add_frame(self, frame: Observation) -> None:
        self.steps.append(Step(frame))

    def add_decision(self, step: RunStep) -> None:
        """Assigns the candidates of `step` to the last frame, unless it has them."""
        if len(self.decisions) < len(self.steps):
            self.decisions.append(Decision(PolicyValueOutput(step.candidates, step.value)))

    def log_action(self, step: RunStep) -> None:
        """Assigns the action of `step` to the last frame. Call it before the action is taken."""
        self.log_line(f"{len(self.steps):3}  {step.description}")
        self.steps[-1] = Step(step.frame, step.action)

    def log_line(self, line: str) -> None:
        """Appends `line` to the log and prints it."""
        if not self.log_path.exists():
            append_line(self.log_path, f"{self._key.task}: {self.instruction!r}")
        append_line(self.log_path, line)
        print(line, flush=True)

    def log_dialog(self, dialog: object) -> None:
        prefix = f"After action {len(self.steps)}" if self.steps else "While loading"
        self._dialog_notes.append(f"{prefix}: {dialog}")
        self.log_line(f"     {dialog}")

    def write_report(self, status: str) -> None:
        report = Report(self.instruction, notes=[status, *self._dialog_notes], is_scored=False)
        report.add_episode(Episode(*self._key, self.steps, None, "greedy"), self.decisions)
        report.write_html(self.report_path)


def _generate_paths(output_directory: Path) -> Iterator[list[Path]]:
    """Yields report.html and actions.log, then report-2.html and actions-2.log, and so on."""
    paths = [output_directory / REPORT_FILE, output_directory / _LOG_FILE]
    yield paths
    for number in count(2):
        yield [path.with_stem(f"{path.stem}-{number}") for path in paths]
