"""A task family without a browser, registered for the duration of one test."""

import numpy as np

from pix2act.envs.base import Environment, TaskFamily
from pix2act.envs.registry import FAMILIES, SUITES, register_suite, register_task_family
from pix2act.envs.scoring import Scoring
from pix2act.episodes import Observation


class CounterEnvironment(Environment):
    """Ends after two actions of any kind, with raw reward 0.5 for an even seed and -0.5 for an odd one."""

    async def reset(self, task, seed):
        self.seed, self.step_count = seed, 0

    async def step(self, action):
        self.step_count += 1
        return 0.5 - self.seed % 2 if self.step_count == 2 else None

    async def observe(self):
        return Observation(np.full((32, 32, 3), 100 * self.step_count, np.uint8))


class SignScoring(Scoring):
    """Any positive reward is a success."""

    def is_success(self, raw_reward):
        return raw_reward is not None and raw_reward > 0


class CounterFamily(TaskFamily):
    """Counts actions."""

    async def create_environment(self, task, resources):
        return CounterEnvironment()

    def get_scoring(self, task):
        return SignScoring()


def register_counter_task(monkeypatch):
    for registry in (FAMILIES, SUITES):
        monkeypatch.setattr(registry, "_entries", registry.get_entries())
    register_task_family("counter", CounterFamily())
    register_suite("counters", ["counter"])
