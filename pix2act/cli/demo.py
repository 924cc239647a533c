"""`pix2act demo`."""

from pathlib import Path

lazy from pix2act.evaluation.runner import evaluate_agent
lazy from pix2act.training.fit import train

_RECIPE = "demo"
_SHIPPED_TASKS, _SHIPPED_EPISODE_COUNT = "click-option,click-tab-2,drag-items,enter-date,navigate-tree", 10
_TRAINED_TASKS, _TRAINED_EPISODE_COUNT = "starter", 100


def demo(*, out: Path = Path("runs/demo")) -> None:
    """Score the shipped agent, then train a small one from random weights and score it.

    Args:
        out: The run directory.
    """
    print("The shipped agent, on a few tasks:")
    evaluate_agent(_SHIPPED_TASKS, _SHIPPED_EPISODE_COUNT, out / "shipped", verbose=True)

    print("Training a new agent from random weights: demonstrations, behavior cloning, then search rounds.")
    agent_directory = train(_RECIPE, out)
    evaluate_agent(_TRAINED_TASKS, _TRAINED_EPISODE_COUNT, out / "evaluation", agent_directory, verbose=True)
    print(f"Agent:  {agent_directory}\nLogs:   tensorboard --logdir {out / 'logs'}")
