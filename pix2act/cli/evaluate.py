"""`pix2act evaluate`."""

from pathlib import Path

from pix2act.cli.option_types import Count
lazy from pix2act.evaluation.runner import evaluate_agent
lazy from pix2act.search.mcts import SearchSettings


def evaluate(
    *,
    tasks: str,
    agent: Path | None = None,
    episodes: Count = 100,
    first_seed: int = 1_201_539_860,  # `Seeds.EVALUATION`, whose module imports numpy
    search: bool = False,
    pages: Count = 8,
    out: Path = Path("runs/evaluation"),
) -> None:
    """Score an agent on seeds that training never uses.

    Args:
        tasks: Comma-separated task names, suites or task files; see `pix2act tasks`.
        agent: The agent's directory (default: the shipped agent).
        episodes: The number of episodes of each task.
        first_seed: The seed of each task's first episode; the default is the paper's.
        search: Select actions by tree search, not greedily.
        pages: The number of concurrent environments.
        out: The directory for results.json and report.html.
    """
    settings = SearchSettings() if search else None
    evaluate_agent(tasks, episodes, out, agent, first_seed=first_seed, search=settings, concurrency=pages, verbose=True)
