"""Episode outcomes, and their aggregation into scores. Each task's family defines its scoring."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Final, Self, TypedDict

from pix2act.actions import Done
from pix2act.envs.registry import get_scoring
from pix2act.envs.rules import get_episode_rules
from pix2act.episodes import Episode, EpisodeKey, is_training_seed
from pix2act.errors import PageError, Pix2ActError

STOP_RATE_KEYS: Final = ("stop_rate", "early_stop_rate")


@dataclass(frozen=True)
class Outcome:
    """How one episode ended. An episode with an `error` scores 0, and is counted separately from failures.

    The field names are stored in resume logs.

    Attributes:
        stopped: whether the agent won and its best action on the next frame was `done`; None if that is not measured.
        stopped_early: whether the episode was lost by a `done` before the win.
    """

    task: str
    seed: int
    raw_reward: float | None = None
    steps: int = 0
    error: str | None = None
    stopped: bool | None = None
    stopped_early: bool = False

    @classmethod
    def from_result(cls, key: EpisodeKey, result: Episode | PageError) -> Self:
        return cls.from_error(key, result) if isinstance(result, PageError) else cls.from_episode(result)

    @classmethod
    def from_error(cls, key: EpisodeKey, error: PageError) -> Self:
        return cls(*key, error=str(error), stopped=False if get_episode_rules(key.task).uses_done else None)

    @classmethod
    def from_episode(cls, episode: Episode, stopped: bool | None = None) -> Self:
        stopped_early = not episode.won and any(step.action == Done() for step in episode.steps[-1:])
        return cls(episode.task, episode.seed, episode.raw_reward, len(episode.steps), None, stopped, stopped_early)

    @property
    def key(self) -> EpisodeKey:
        return EpisodeKey(self.task, self.seed)

    @property
    def score(self) -> float:
        """In [0, 100]."""
        return get_scoring(self.task).compute_score(self.raw_reward)

    @property
    def succeeded(self) -> bool:
        return get_scoring(self.task).is_success(self.raw_reward)


class StopRates(TypedDict, total=False):
    """The percentages of episodes with `stopped` and with `stopped_early`. Absent if no task uses `done`."""

    stop_rate: float
    early_stop_rate: float


class TaskSummary(StopRates):
    """One task's entry in results.json. `score` and `success_rate` are means over its episodes, in [0, 100]."""

    score: float
    success_rate: float
    episodes: int
    errors: int


class ScoreSummary(StopRates):
    """The scores in results.json. The score and each rate are unweighted means over the tasks that have them."""

    score: float
    success_rate: float
    tasks: dict[str, TaskSummary]


def create_evaluation_keys(tasks: Sequence[str], episode_count: int, first_seed: int) -> list[EpisodeKey]:
    """Each task on the same consecutive seeds, none of which is a training seed."""
    if episode_count < 1:
        raise Pix2ActError(f"episodes must be >= 1, got {episode_count}")
    if first_seed < 0 or is_training_seed(first_seed + episode_count - 1):
        raise Pix2ActError(
            f"evaluation seeds must be in [0, 2^40), since training uses the rest, got first_seed {first_seed} "
            f"with episodes {episode_count}"
        )
    return [EpisodeKey(task, first_seed + index) for task in tasks for index in range(episode_count)]


def group_by_task(outcomes: Iterable[Outcome]) -> dict[str, list[Outcome]]:
    outcomes_by_task: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        outcomes_by_task[outcome.task].append(outcome)
    return outcomes_by_task


def summarize_outcomes(outcomes: Iterable[Outcome]) -> ScoreSummary:
    """Tasks are sorted by name, so the result does not depend on the order in which episodes finished."""
    tasks = {
        task: TaskSummary(
            score=fmean(outcome.score for outcome in task_outcomes),
            success_rate=100 * fmean(outcome.succeeded for outcome in task_outcomes),
            episodes=len(task_outcomes),
            errors=sum(outcome.error is not None for outcome in task_outcomes),
            **_compute_stop_rates(task_outcomes),
        )
        for task, task_outcomes in sorted(group_by_task(outcomes).items())
    }
    stop_rates = StopRates()
    for key in STOP_RATE_KEYS:
        if rates := [summary[key] for summary in tasks.values() if key in summary]:
            stop_rates[key] = fmean(rates)
    return ScoreSummary(
        score=fmean([summary["score"] for summary in tasks.values()] or [0]),
        success_rate=fmean([summary["success_rate"] for summary in tasks.values()] or [0]),
        **stop_rates,
        tasks=tasks,
    )


def _compute_stop_rates(outcomes: Sequence[Outcome]) -> StopRates:
    if all(outcome.stopped is None for outcome in outcomes):
        return {}
    return {
        "stop_rate": 100 * fmean(bool(outcome.stopped) for outcome in outcomes),
        "early_stop_rate": 100 * fmean(outcome.stopped_early for outcome in outcomes),
    }
