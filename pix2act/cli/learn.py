"""`pix2act learn`."""

from pathlib import Path

from pix2act.cli.option_types import Count
from pix2act.errors import Pix2ActError
lazy from pix2act.training.learn.pipeline import DEFAULT_EPISODE_COUNT, learn_task


def learn(
    task_file: Path,
    *,
    out: Path,
    demos: Path | None = None,
    episodes: Count | None = None,
    minutes: float = 15,
    agent: Path | None = None,
) -> None:
    """Train an agent for a task file.

    Args:
        task_file: The task file.
        out: The run directory; the agent is saved to OUT/agent.
        demos: A directory of recorded or imported demonstrations.
        episodes: Without --demos, the number of demonstrations to collect from expert_js (default: 20).
        minutes: The approximate total duration.
        agent: The agent to start from (default: the shipped agent).
    """
    if demos and episodes:
        raise Pix2ActError("--demos and --episodes are mutually exclusive; see `pix2act learn --help`")
    result = learn_task(task_file, out, demos, episodes or DEFAULT_EPISODE_COUNT, minutes, agent, verbose=True)
    before, after, seeds = result.before, result.after, result.overlap.describe_seeds()
    print(f"Success rate on {seeds}: {before['success_rate']:.1f} before, {after['success_rate']:.1f} after")
    print(f"Score on {seeds}: {before['score']:.1f} before, {after['score']:.1f} after")
    stop_rate_before, stop_rate_after = (results.get("stop_rate", 0) for results in (before, after))
    print(f"Won and then stopped on {seeds}: {stop_rate_before:.1f} before, {stop_rate_after:.1f} after")
    if result.overlap.seen_count:
        print("Scores on training pages do not measure generalization; vary the page or goal with Math.random.")
    print(f"Agent: {result.agent_directory} ({result.elapsed_minutes:.1f} minutes)")
