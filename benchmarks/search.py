"""Searched episodes at the paper's constants, against plain MCTS over Farama's environment, with the same policy."""

import time
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.farama import FaramaSession
from benchmarks.plain_mcts import run_plain_search
from pix2act.agent import Agent
from pix2act.episodes import EpisodeKey, Observation, PolicyValueOutput
from pix2act.models.serialization import Networks
from pix2act.search.mcts import SearchSettings
from pix2act.search.rollout import run_agent_episodes

SHORT_TASKS = ("click-link", "enter-text", "drag-box")


class HighEntropyAgent(Agent):
    """Gives its candidates nearly equal priors, so that the search tries many of them."""

    def evaluate(self, observations: Sequence[Observation], beams: int = 8) -> list[PolicyValueOutput]:
        return [
            PolicyValueOutput(
                [
                    replace(candidate, probability=0.16 - 0.01 * rank)
                    for rank, candidate in enumerate(output.candidates)
                ],
                1.0,
            )
            for output in super().evaluate(observations, beams)
        ]


def measure_confident() -> dict[str, float]:
    return _measure_search(Agent.load(device="cpu"), ("click-checkboxes", *SHORT_TASKS), seed_count=32)


def measure_unsure(seed_count: int = 3) -> dict[str, float]:
    """Without click-checkboxes, where this policy can alternate for 30 steps and a thousand transitions."""
    return _measure_search(HighEntropyAgent(Networks.load().eval()), SHORT_TASKS, seed_count)


def measure_unsure_long() -> dict[str, float]:
    """Enough episodes to keep all environments busy, as a search round does."""
    return measure_unsure(seed_count=16)


def _measure_search(agent: Agent, tasks: Sequence[str], seed_count: int) -> dict[str, float]:
    """Seconds per episode, on the same episodes. Our browser's start is counted; the baseline's is not."""
    keys = [EpisodeKey(task, seed) for task in tasks for seed in range(seed_count)]
    start_time = time.perf_counter()
    run_agent_episodes(agent, keys, lambda key, rollout: rollout.episode, SearchSettings())
    ours = (time.perf_counter() - start_time) / len(keys)

    output_cache: dict[bytes, PolicyValueOutput] = {}

    def evaluate_frame(frame: Observation) -> PolicyValueOutput:
        if frame.digest not in output_cache:
            output_cache[frame.digest] = agent.evaluate([frame])[0]
        return output_cache[frame.digest]

    baseline = 0.0
    for task in tasks:
        session = FaramaSession(task, reload=True)
        start_time = time.perf_counter()
        for session.seed in range(seed_count):
            run_plain_search(session, evaluate_frame)
        baseline += time.perf_counter() - start_time
        session.close()
    return {"ours": ours, "baseline": baseline / len(keys)}
