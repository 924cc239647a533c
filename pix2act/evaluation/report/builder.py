"""A self-contained HTML page of scores and episodes, whose size does not grow with the number of episodes."""

import inspect
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import jinja2

from pix2act.envs.registry import get_scoring
from pix2act.envs.scoring import Scoring
from pix2act.episodes import STEP_REWARD, WIN_THRESHOLD, Episode
from pix2act.evaluation.outcomes import Outcome, TaskSummary, group_by_task, summarize_outcomes
from pix2act.evaluation.report.episode_view import EpisodeView, count_image_bytes, create_episode_view
from pix2act.search.decision import Decision
from pix2act.system.files import write_atomically

REPORT_FILE = "report.html"

# The first two limits are divided between the tasks. Wins get a fixed fraction, so that they never displace failures.
_MAX_EPISODES, _MAX_IMAGE_BYTES = 240, 32_000_000
_WIN_FRACTION = 0.25
_MIN_EPISODES_PER_TASK, _MAX_EPISODES_PER_TASK = 4, 24
_MAX_ERRORS_PER_TASK = 5

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(win_threshold=WIN_THRESHOLD, step_reward=STEP_REWARD, faint_probability=0.05)

type _GroupKey = tuple[str, bool]  # the task, and whether the episode was a success


class _TaskSection(TaskSummary):
    name: str
    failures: int
    shown: list[tuple[Outcome, EpisodeView]]
    shown_errors: list[Outcome]
    omitted_counts: dict[str, int]


class Report:
    """Counts every episode, and keeps the frames of each task's first few failures and wins.

    >>> report = Report("Greedy policy")
    >>> report.add_episode(rollout.episode, rollout.decisions)
    >>> report.write_html(Path("report.html"))

    Args:
        title: the page's heading.
        task_count: the number of tasks between which the size limits are divided.
        notes: lines to show under the heading.
        is_scored: False if the environment gives no reward, so that no episode is labeled a failure.
    """

    def __init__(self, title: str, task_count: int = 1, notes: Sequence[str] = (), is_scored: bool = True) -> None:
        self.title = title
        self.notes = list(notes)
        self.outcomes: list[Outcome] = []
        self._is_scored = is_scored
        self._episodes_per_task = min(max(_MAX_EPISODES // task_count, _MIN_EPISODES_PER_TASK), _MAX_EPISODES_PER_TASK)
        self._bytes_per_task = _MAX_IMAGE_BYTES / task_count
        self._shown: dict[_GroupKey, list[tuple[Outcome, EpisodeView]]] = defaultdict(list)
        self._image_bytes: Counter[_GroupKey] = Counter()
        self._reserved_seeds: dict[_GroupKey, set[int]] = defaultdict(set)

    def add_episode(self, episode: Episode, decisions: Sequence[Decision] = ()) -> None:
        outcome = Outcome.from_episode(episode)
        self.add_outcome(outcome, create_episode_view(episode, decisions) if self.can_show(outcome) else None)

    def can_show(self, outcome: Outcome) -> bool:
        """Whether the limits allow this episode to be shown. If not, its frames need not be encoded."""
        is_success = outcome.succeeded
        fraction, group = _WIN_FRACTION if is_success else 1 - _WIN_FRACTION, (outcome.task, is_success)
        reserved_seeds = self._reserved_seeds[group]
        return outcome.error is None and (
            outcome.seed in reserved_seeds
            or (
                len(self._shown[group]) + len(reserved_seeds) < fraction * self._episodes_per_task
                and self._image_bytes[group] < fraction * self._bytes_per_task
            )
        )

    def reserve_view(self, outcome: Outcome) -> bool:
        """Like `can_show`, but a True result holds until `add_outcome`, whichever episodes are added meanwhile."""
        if is_shown := self.can_show(outcome):
            self._reserved_seeds[outcome.task, outcome.succeeded].add(outcome.seed)
        return is_shown

    def add_outcome(self, outcome: Outcome, view: EpisodeView | None = None) -> None:
        """Counts an episode or an error, and shows `view` if it is given."""
        self.outcomes.append(outcome)
        if view:
            group = (outcome.task, outcome.succeeded)
            self._shown[group].append((outcome, view))
            self._image_bytes[group] += count_image_bytes(view)
            self._reserved_seeds[group].discard(outcome.seed)

    def write_html(self, path: Path) -> None:
        summary, outcomes_by_task = summarize_outcomes(self.outcomes), group_by_task(self.outcomes)
        sections = [self._create_section(task, row, outcomes_by_task[task]) for task, row in summary["tasks"].items()]
        sections.sort(key=lambda section: (section["success_rate"], section["score"]))
        steps = [step for section in sections for _, view in section["shown"] for step in view["steps"]]
        html = _TEMPLATES.get_template("report.html").stream(
            title=self.title,
            notes=self.notes,
            is_scored=self._is_scored,
            summary=summary,
            tasks=sections,
            custom_scorings=_describe_custom_scorings(summary["tasks"]) if self._is_scored else {},
            has_stop_rate="stop_rate" in summary,
            has_candidates=any(step["candidates"] for step in steps),
            has_search=any(step["searched"] for step in steps),
        )
        with write_atomically(path) as temporary_path:
            html.dump(str(temporary_path), "utf-8", "backslashreplace")  # a page's error can hold a lone surrogate

    def _create_section(self, task: str, summary: TaskSummary, outcomes: list[Outcome]) -> _TaskSection:
        failures, wins = (sorted(self._shown[task, won], key=lambda pair: pair[0].seed) for won in (False, True))
        errors = [outcome for outcome in outcomes if outcome.error is not None]
        win_count = sum(outcome.succeeded for outcome in outcomes)
        failure_count = len(outcomes) - win_count - len(errors)
        return {
            **summary,
            "name": task,
            "failures": failure_count,
            "shown": failures + wins,
            "shown_errors": errors[:_MAX_ERRORS_PER_TASK],
            "omitted_counts": {
                "failure": failure_count - len(failures),
                "error": len(errors[_MAX_ERRORS_PER_TASK:]),
                "win": win_count - len(wins),
            },
        }


def _describe_custom_scorings(tasks: Iterable[str]) -> dict[str, list[str]]:
    """Maps the first docstring paragraph of each `Scoring` that redefines the score or a success to its tasks."""
    tasks_by_description = defaultdict(list)
    for task in tasks:
        scoring_type = type(get_scoring(task))
        if (scoring_type.compute_score, scoring_type.is_success) != (Scoring.compute_score, Scoring.is_success):
            description = inspect.cleandoc(scoring_type.__doc__ or f"See {scoring_type.__qualname__}.")
            tasks_by_description[description.partition("\n\n")[0]].append(task)
    return tasks_by_description
