"""A task family without a browser, in which typing a word wins. It is registered for the duration of one test."""

import numpy as np

from pix2act.actions import Key
from pix2act.envs.base import DomEnvironment, ExpertLabel, TaskFamily
from pix2act.envs.registry import FAMILIES, register_task_family
from pix2act.episodes import MAX_STEPS, Layout, Observation, Target

_FRAME_SHAPE = (8, 8, 3)


def read_typed_text(observation):
    return observation.pixels.tobytes().decode().strip()


class WordEnvironment(DomEnvironment):
    """The frame's bytes are the typed text. `actions` has every action received, across episodes."""

    def __init__(self, word):
        self.word, self.actions = word, []

    async def reset(self, task, seed):
        self.text = ""

    async def step(self, action):
        self.actions.append(action)
        self.text += action.key if isinstance(action, Key) else ""
        return 1.0 if self.text == self.word else None

    async def observe(self):
        return Observation(
            np.frombuffer(self.text.ljust(np.prod(_FRAME_SHAPE)).encode(), np.uint8).reshape(_FRAME_SHAPE)
        )

    async def read_layout(self, marks=()):
        return Layout()

    async def read_instruction(self):
        return f"Type {self.word}"


class WordFamily(TaskFamily):
    """Typing a word wins."""

    def __init__(self, word, uses_done, max_steps):
        self.env, self.uses_done, self.max_steps = WordEnvironment(word), uses_done, max_steps

    async def create_environment(self, task, resources):
        return WordEnvironment(self.env.word)

    def create_demonstrator(self, task):
        async def get_expert_label(env):
            return ExpertLabel(Target(Key(env.word[len(env.text)])))

        return get_expert_label

    def get_max_steps(self, task):
        return self.max_steps


def register_word_task(monkeypatch, word="ab", uses_done=True, max_steps=MAX_STEPS):
    """Registers the task `word`, and returns its family."""
    monkeypatch.setattr(FAMILIES, "_entries", FAMILIES.get_entries())
    register_task_family("word", family := WordFamily(word, uses_done, max_steps))
    return family
