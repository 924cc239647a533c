"""The format of an evaluation's results.json. The order of the keys is the order in the file."""

from typing import Any, TypedDict

from pix2act.evaluation.outcomes import ScoreSummary

RESULTS_FILE = "results.json"


class EvaluationSettings(TypedDict):
    """What the outcomes depend on, apart from the episode count. `search_settings` has `SearchSettings`' fields."""

    search: bool
    first_seed: int
    search_settings: dict[str, Any] | None
    agent_digest: str
    task_digests: dict[str, str]


class LostEpisode(TypedDict):
    """An episode that was not a success. `reward` is the raw reward, or None if the episode never ended."""

    task: str
    seed: int
    reward: float | None
    error: str | None


class EvaluationResults(ScoreSummary, EvaluationSettings):
    lost: list[LostEpisode]
