"""The rules of a task that callers enforce, since its environment does not."""

from typing import NamedTuple

from pix2act.envs.registry import find_family
from pix2act.episodes import MAX_STEPS


class EpisodeRules(NamedTuple):
    """See `TaskFamily.get_max_steps` and `TaskFamily.uses_done`."""

    max_steps: int = MAX_STEPS
    uses_done: bool = False


def get_episode_rules(task: str) -> EpisodeRules:
    """The defaults for a name that no family serves."""
    family = find_family(task)
    return EpisodeRules(family.get_max_steps(task), family.uses_done) if family else EpisodeRules()
