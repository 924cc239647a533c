import asyncio
import gc
import itertools
import random
import threading
import weakref
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.plain_mcts import run_plain_search
from pix2act.actions import Candidate, Click, Key
from pix2act.envs.labeling import add_labels
from pix2act.envs.miniwob.environment import MiniWoBEnvironment
from pix2act.envs.registry import create_demonstrator
from pix2act.episodes import EpisodeKey, Observation, PolicyValueOutput
from pix2act.search.evaluator import BatchedEvaluator
from pix2act.search.greedy import run_greedy, run_greedy_episode
from pix2act.search.mcts import SearchSettings, TreeSearch
from pix2act.search.rollout import run_agent_episode
from pix2act.search.transition_cache import TransitionCache


def encode_frame(text):
    return Observation(np.frombuffer(text.ljust(33).encode(), np.uint8).reshape(1, -1, 3))


def decode_frame(observation):
    return observation.pixels.tobytes().decode().strip()


class StringEnvironment:
    """The state is the string of keys pressed. `render` maps it to the frame's text."""

    fingerprint = ""

    def __init__(self, compute_reward, render=lambda keys: keys):
        self.compute_reward, self.render = compute_reward, render
        self.observed, self.reset_count = Counter(), 0

    def require_safe_to_repeat(self):
        pass

    async def reset(self, task, seed):
        self.keys, self.reset_count = "", self.reset_count + 1

    async def step(self, action):
        self.keys += action.key
        return self.compute_reward(self.keys)

    async def observe(self):
        self.observed[self.keys] += 1
        return encode_frame(self.render(self.keys))


class TableEvaluator:
    """An evaluator from a function of the frame's text to (priors by letter, value)."""

    earlier_frames = 0

    def __init__(self, get_output):
        self.get_output = get_output

    def evaluate(self, observation):
        priors, value = self.get_output(decode_frame(observation))
        return PolicyValueOutput([Candidate(Key(letter), prior) for letter, prior in priors.items()], value)

    async def __call__(self, observation):
        return self.evaluate(observation)


def run_game(env, evaluator, settings=None):
    async def run_episode():
        cache = TransitionCache(env, EpisodeKey("task", 0), evaluator)
        start = await cache.start_episode()
        return await (TreeSearch(cache, settings).run_episode(start) if settings else run_greedy(cache, start))

    end, root_edges = asyncio.run(run_episode())
    return "".join(state.action.key for state in end.get_path()[1:]), end.raw_reward, root_edges


def test_frames_are_freed_without_the_garbage_collector():
    frames = weakref.WeakSet()
    evaluator = TableEvaluator(lambda _: ({"a": 0.5, "b": 0.5}, 0.0))

    class TrackedEnvironment(StringEnvironment):
        async def observe(self):
            frames.add(frame := await super().observe())
            return frame

    env = TrackedEnvironment(lambda keys: -1.0 if len(keys) == 4 else None)
    gc.disable()
    try:
        steps = asyncio.run(run_agent_episode(env, EpisodeKey("task", 0), evaluator, SearchSettings())).episode.steps
        assert len(env.observed) > 10 and len(frames) == len(steps) == 4
    finally:
        gc.enable()


def test_a_small_tree_matches_the_manual_calculation():
    """`a` loses at once; `b` leads to a state where `c` wins.

    Root: its rollout loses, so its value is 0.1 x 0.5 = 0.05.
    1. a: 0.05 + 0.1 x 0.8 = 0.13 beats b: 0.05 + 0.1 x 0.2. It returns 0 - 1/30.
    2. a: -1/30 + 0.1 x 0.8 x sqrt 2 / 2 = 0.023 loses to b: 0.05 + 0.1 x 0.2 x sqrt 2 = 0.078.
       The new leaf has value 0.1 x 0.7 + 0.9 x (1 - 1/30) = 0.94, and returns 0.94 - 1/30.
    3. b again, then c, which is terminal and returns 1 - 2/30.
    """
    env = StringEnvironment({"a": -1.0, "bc": 1.0, "bd": -1.0}.get)
    evaluator = TableEvaluator({"": ({"a": 0.8, "b": 0.2}, 0.5), "b": ({"c": 0.6, "d": 0.4}, 0.7)}.get)
    keys, reward, (first, second) = run_game(env, evaluator, SearchSettings(simulations=3))
    assert (keys, reward) == ("bc", 1.0)
    assert [edge.visits for edge in first] == [1, 2]
    assert [edge.total_return for edge in first] == pytest.approx([-1 / 30, (0.94 - 1 / 30) + (1 - 2 / 30)])
    # The subtree is kept, so two more simulations make three. c: 0.967 + 0.042 beats d: 0.94 + 0.057,
    # and then c: 0.967 + 0.035 loses to d: 0.94 + 0.069.
    assert [edge.visits for edge in second] == [2, 1]


def create_random_problem(seed):
    def compute_reward(keys):
        rng = random.Random(f"{seed} reward {keys}")
        return rng.choice([1.0, -1.0, 0.3]) if rng.random() < 0.12 * len(keys) else None

    def get_output(frame_text):
        rng = random.Random(f"{seed} policy {frame_text}")
        priors = sorted((rng.random() / 2 for _ in range(3)), reverse=True)
        return dict(zip(rng.sample("abc", 3), priors, strict=True)), rng.random()

    return StringEnvironment(compute_reward, render=lambda keys: keys[-2:]), TableEvaluator(
        get_output
    )  # many states have equal frames


@pytest.mark.parametrize("seed", range(12))
def test_cached_search_takes_the_actions_of_an_uncached_one(seed):
    env, evaluator = create_random_problem(seed)
    keys, reward, _ = run_game(env, evaluator, SearchSettings())
    assert max(env.observed.values()) == 1

    class BlockingEnvironment:
        def reset(self):
            self.keys = ""
            return encode_frame("")

        def step(self, action):
            self.keys += action.key
            return encode_frame(env.render(self.keys)), env.compute_reward(self.keys)

    actions, plain_reward = run_plain_search(BlockingEnvironment(), evaluator.evaluate)
    assert (keys, reward) == ("".join(action.key for action in actions), plain_reward)


def test_a_deterministic_policy_costs_one_reset():
    env = StringEnvironment(lambda keys: 1.0 if len(keys) == 5 else None)
    assert run_game(env, TableEvaluator(lambda frame_text: ({"a": 1.0}, 0.9)), SearchSettings())[:2] == ("aaaaa", 1.0)
    assert env.reset_count == 1


def test_the_greedy_loop_breaks_cycles_and_stops_at_the_step_limit():
    evaluator = TableEvaluator(lambda frame_text: ({"a": 0.6, "b": 0.3, "c": 0.1}, 0))
    frozen = StringEnvironment(lambda keys: 1.0 if "c" in keys else None, render=lambda keys: "")
    assert run_game(frozen, evaluator)[:2] == ("abc", 1.0)
    assert run_game(StringEnvironment(lambda keys: None), evaluator)[:2] == ("a" * 30, None)


def test_max_transitions_bounds_a_search_without_a_win():
    env = StringEnvironment(lambda keys: None)
    keys, *_ = run_game(
        env, TableEvaluator(lambda frame_text: ({"a": 0.5, "b": 0.5}, 0)), SearchSettings(max_transitions=40)
    )
    assert len(keys) == 30 and len(env.observed) < 40 + 20 + 30


def test_the_network_sees_each_frame_once_and_in_batches():
    batches, threads = [], set()

    def evaluate(observations, beams):
        batches.append([decode_frame(observation) for observation in observations])
        threads.add(threading.current_thread())
        return [PolicyValueOutput([], len(text)) for text in batches[-1]]

    async def compute_values(evaluator, *rounds):
        return [
            [output.value for output in await asyncio.gather(*map(evaluator, map(encode_frame, texts)))]
            for texts in rounds
        ]

    with BatchedEvaluator(SimpleNamespace(earlier_frames=0, evaluate=evaluate), cache_size=2) as evaluator:
        values = asyncio.run(compute_values(evaluator, ["a", "bb", "a"], ["bb", "ccc"], ["a"]))
    assert values == [[1, 2, 1], [2, 3], [1]]
    assert batches == [["a", "bb"], ["ccc"], ["a"]]  # the cache is bounded, so `a` was evicted
    assert threading.current_thread() not in threads


def test_search_wins_in_the_browser_where_a_wrong_policy_loses(run, browser):
    env, key = MiniWoBEnvironment(browser), EpisodeKey("click-option", 3)
    outputs = {}

    class SubmitFirstEvaluator:
        """Ranks an immediate click on Submit above the correct action."""

        earlier_frames = 0

        async def __call__(self, observation):
            if observation.digest not in outputs:  # a new frame is one that the page is showing
                correct = (await create_demonstrator(key.task)(env)).target.action
                box = await env.tab.evaluate_expression(
                    "document.querySelector('#subbtn').getBoundingClientRect().toJSON()"
                )
                submit = Click(*env.grid.find_bucket(box["x"] + 10, box["y"] + box["height"] / 2))
                outputs[observation.digest] = PolicyValueOutput([Candidate(submit, 0.7), Candidate(correct, 0.3)], 1.0)
            return outputs[observation.digest]

    greedy = run(run_agent_episode(env, key, SubmitFirstEvaluator())).episode
    searched = run(run_agent_episode(env, key, SubmitFirstEvaluator(), SearchSettings())).episode
    labeled = run(run_agent_episode(env, key, SubmitFirstEvaluator(), SearchSettings(), label=True)).episode
    changed = replace(searched, steps=searched.steps[-1:])  # its replay loses
    assert run(add_labels(env, changed)) is changed
    run(env.close())
    for unlabeled_step, step in zip(searched.steps, labeled.steps, strict=True):
        assert unlabeled_step.layout is None and len(step.layout.chars) and len(step.layout.marks) == 1
        assert step.target.action == unlabeled_step.action and len(step.target.buckets) > 1
    assert not greedy.won and all(step.target is None for step in greedy.steps)
    assert searched.won and len(searched.steps) > 1 and all(step.target for step in searched.steps)


def test_first_win_finds_a_deep_win_that_plain_puct_misses():
    """The policy never stops by itself, and a quick loss returns more than a long search does."""
    evaluator = TableEvaluator(lambda frame_text: ({"a": 0.8, "s": 0.2}, 0.0))

    def create_counting_environment():
        return StringEnvironment(lambda keys: (1.0 if len(keys) == 9 else -1.0) if keys.endswith("s") else None)

    assert run_game(create_counting_environment(), evaluator, SearchSettings(rollout_steps=3))[1] == -1
    env = create_counting_environment()
    assert run_game(env, evaluator, SearchSettings(rollout_steps=3, first_win=True))[:2] == ("aaaaaaaas", 1.0)
    assert max(map(len, env.observed)) <= 12


@pytest.mark.parametrize("seed", range(12))
def test_first_win_misses_no_win_of_a_small_tree(seed):
    endings = ["".join(letters) for letters in itertools.product("abc", repeat=3)]
    winner = random.Random(seed).choice([*endings, *[None] * 9])
    env = StringEnvironment(lambda keys: None if len(keys) < 3 else 1.0 if keys == winner else -1.0)
    keys, reward, _ = run_game(env, create_random_problem(seed)[1], SearchSettings(simulations=100, first_win=True))
    assert (keys, reward) == (winner, 1.0) if winner else reward == -1.0


def test_unlikely_actions_are_not_tried():
    env = StringEnvironment(lambda keys: -1.0 if len(keys) == 2 else None)
    run_game(
        env,
        TableEvaluator(lambda frame_text: ({"a": 0.9, "b": 0.09, "c": 0.001}, 0.0)),
        SearchSettings(min_probability=0.01),
    )
    assert set(env.observed) == {"", "a", "b"}


def test_before_action_sees_each_action_before_it_is_taken_and_can_veto_it():
    env, calls = StringEnvironment(lambda keys: None), []

    async def approve_action(state, action):
        calls.append((decode_frame(state.observation), env.keys, action))
        return len(calls) < 3

    async def run_episode():
        cache = TransitionCache(env, EpisodeKey("task", 0), TableEvaluator(lambda _: ({"a": 1.0}, 0.0)))
        return await run_greedy(cache, await cache.start_episode(), before_action=approve_action)

    assert asyncio.run(run_episode()).step_count == 2 and env.keys == "aa"
    assert calls == [(keys, keys, Key("a")) for keys in ("", "a", "aa")]


def test_a_greedy_episode_resets_once():
    env, evaluator = StringEnvironment({"aa": 0.5}.get), TableEvaluator(lambda _: ({"a": 1.0}, 0.0))
    state, step_count = asyncio.run(run_greedy_episode(env, EpisodeKey("task", 0), evaluator))
    assert (state.raw_reward, step_count, env.reset_count) == (0.5, 2, 1)
