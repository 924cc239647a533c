import asyncio

import numpy as np
import pytest

from pix2act.actions import Candidate, Click, Key
from pix2act.browser.tab import BrowserLostError
from pix2act.envs.miniwob.environment import MiniWoBEnvironment
from pix2act.episodes import MAX_STEPS, EpisodeKey, Observation, PolicyValueOutput
from pix2act.errors import PageError, Pix2ActError
from pix2act.search.mcts import SearchSettings
from pix2act.search.rollout import run_agent_episode


class FakeEnvironment:
    """The state is the string of keys pressed, and a frame's bytes are that string."""

    fingerprint = ""

    def __init__(self, rewards):
        self.rewards, self.calls, self.observe_error = rewards, [], None

    def require_safe_to_repeat(self):
        pass

    async def reset(self, task, seed):
        self.calls.append("reset")
        self.state = ""

    async def step(self, action):
        self.calls.append("step")
        self.state += action.key
        return self.rewards.get(self.state)

    async def observe(self):
        self.calls.append("observe")
        if self.observe_error:
            raise self.observe_error
        return Observation(np.frombuffer(self.state.ljust(33).encode(), np.uint8).reshape(1, -1, 3))

    async def close(self):
        self.calls.append("close")


class ConstantEvaluator:
    earlier_frames = 0

    def __init__(self, *actions):
        self.candidates = [Candidate(action, 1 / len(actions)) for action in actions]

    async def __call__(self, observation):
        return PolicyValueOutput(self.candidates, 1.0)


def run_episode(env, search=None, **options):
    return asyncio.run(
        run_agent_episode(env, EpisodeKey("task", 0), ConstantEvaluator(Key("a"), Key("b")), search, **options)
    )


def decode_state(frame):
    return frame.pixels.tobytes().decode().strip()


@pytest.mark.parametrize(
    ("rewards", "expected_state"), [({"aa": 1.0}, "aa"), ({"a": -1.0}, "a"), ({}, "a" * MAX_STEPS)], ids=str
)
def test_greedy_final_frame_costs_one_screenshot_and_only_on_request(rewards, expected_state):
    baseline_env, env = FakeEnvironment(rewards), FakeEnvironment(rewards)
    assert run_episode(baseline_env).final_frame is None
    assert baseline_env.calls == ["reset", *["observe", "step"] * len(expected_state)]
    rollout = run_episode(env, needs_final_frame=lambda _: True)
    assert decode_state(rollout.final_frame) == expected_state
    assert len(rollout.episode.steps) == len(expected_state)
    assert env.calls == [*baseline_env.calls, "observe"]


SEARCH_REWARDS = {"aa": 0.5, "ab": -1.0, "b": -1.0}
EXHAUSTIVE_SEARCH = SearchSettings(exploration=10)


def test_search_replays_the_chosen_path_for_the_final_frame():
    baseline_env = FakeEnvironment(SEARCH_REWARDS)
    run_episode(baseline_env, EXHAUSTIVE_SEARCH)
    assert baseline_env.state != "aa"  # the last branch explored is not the one chosen
    rollout = run_episode(FakeEnvironment(SEARCH_REWARDS), EXHAUSTIVE_SEARCH, needs_final_frame=lambda _: True)
    assert decode_state(rollout.final_frame) == "aa"


def test_a_replay_with_a_different_reward_gives_no_final_frame():
    env = FakeEnvironment(dict(SEARCH_REWARDS))

    def change_reward(episode):
        env.rewards["aa"] = -1.0
        return True

    rollout = run_episode(env, EXHAUSTIVE_SEARCH, needs_final_frame=change_reward)
    assert (rollout.episode.raw_reward, rollout.final_frame) == (0.5, None)


@pytest.mark.parametrize("error_type", [PageError, BrowserLostError, Pix2ActError, ValueError])
def test_a_failed_capture_keeps_the_result(error_type):
    env = FakeEnvironment({"a": 1.0})

    def inject_error(episode):
        env.observe_error = error_type("screenshot failed")
        return True

    rollout = run_episode(env, needs_final_frame=inject_error)
    assert (rollout.episode.raw_reward, rollout.final_frame, env.calls[-1]) == (1.0, None, "close")


def test_miniwob_final_frame_shows_the_task_and_does_not_affect_the_next_episode(run, browser):
    env, key = MiniWoBEnvironment(browser), EpisodeKey("click-test", 0)
    run(env.reset(*key))
    box = run(env.tab.evaluate_expression("document.querySelector('#subbtn').getBoundingClientRect().toJSON()"))
    evaluator = ConstantEvaluator(
        Click(*env.grid.find_bucket(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))
    )
    first, second = (run(run_agent_episode(env, key, evaluator, needs_final_frame=lambda _: True)) for _ in range(2))
    run(env.close())
    initial_frame = first.episode.steps[0].observation
    assert first.episode.won and second.episode.won
    assert np.array_equal(first.final_frame.pixels[:45, 30:], initial_frame.pixels[:45, 30:])  # no START overlay
    assert first.final_frame.digest != initial_frame.digest
    assert second.episode.steps[0].observation.digest == initial_frame.digest
