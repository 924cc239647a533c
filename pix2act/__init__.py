"""Train agents to use a graphical interface from screenshots alone."""

from types import ModuleType

import wrapt

# Lazy, since torch takes seconds to import and most commands never need it.
lazy from pix2act.agent import Agent
lazy from pix2act.envs.registry import register_suite, register_task_family
lazy from pix2act.models.registry import register_backbone

__all__ = ["Agent", "register_backbone", "register_suite", "register_task_family"]


# Gymnasium takes longer to import than `pix2act --help` to run, so this waits for a program that uses it.
@wrapt.when_imported("gymnasium")
def _register_environment(gymnasium: ModuleType) -> None:
    gymnasium.register("pix2act/MiniWoB-v0", entry_point="pix2act.envs.gym:GymEnvironment")
