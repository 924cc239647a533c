"""The `Environment` and `TaskFamily` contracts, on every registered family and on the example plug-in's."""

import contextlib
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pix2act.actions import POINTER_TYPES, Done, Key, Keys, Scroll
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.base import DomEnvironment
from pix2act.envs.done import has_done_step
from pix2act.envs.registry import FAMILIES, get_family, get_scoring, open_environment, resolve_single_task
from pix2act.envs.replay import list_actions
from pix2act.episodes import CharColumn, ElementColumn, EpisodeKey, Seeds

EXAMPLES = Path(__file__).parents[2] / "examples"
sys.path.append(str(EXAMPLES / "plugin"))
import pix2act_squares.environment  # noqa: E402, F401

# A family that is not listed is tested on the task of its own name.
SAMPLE_TASKS = {
    "app": "app:edit:480x360:plain",
    "miniwob": "enter-text",
    "task_file": str(EXAMPLES / "expense.yaml"),
    "site": f"site:{EXAMPLES.parent}/tests/fixtures/site:form:480x400",
}
FAMILY_NAMES = sorted(FAMILIES.get_entries())


@pytest.fixture(scope="module", params=FAMILY_NAMES)
def task(request):
    task = resolve_single_task(SAMPLE_TASKS.get(request.param, request.param))
    assert get_family(task) is FAMILIES.get_entry(request.param)
    return task


@pytest.fixture(scope="module")
def env(run, task):
    stack = contextlib.AsyncExitStack()
    yield run(stack.enter_async_context(open_environment(task)))
    run(stack.aclose())


@pytest.fixture(scope="module")
def demonstration(run, env, task):
    return run(
        run_demonstration(env, EpisodeKey(task, Seeds.DEMONSTRATION), get_family(task).create_demonstrator(task))
    )


def test_resolving_is_idempotent(task):
    assert resolve_single_task(task) == task


def test_the_demonstrator_ends_its_episode_with_a_positive_score(run, env, task, demonstration):
    assert -1 <= demonstration.raw_reward <= 1 and 0 < get_scoring(task).compute_score(demonstration.raw_reward) <= 100
    assert demonstration.fingerprint == env.fingerprint
    assert has_done_step(demonstration) == (get_family(task).uses_done and demonstration.won)
    for step in demonstration.steps:
        pixels = step.observation.pixels
        assert pixels.dtype == np.uint8 and pixels.shape[2:] == (3,) and 0 <= step.observation.header < len(pixels)
        assert (step.layout is not None) == isinstance(env, DomEnvironment)
        if step.layout:
            assert (step.layout.chars.shape[1], step.layout.elements.shape[1]) == (len(CharColumn), len(ElementColumn))


@pytest.mark.parametrize("observes", [True, False])
def test_a_replay_is_identical_after_another_episode_and_a_close(run, env, task, demonstration, observes):
    steps = demonstration.steps[: len(list_actions(demonstration))]

    async def replay_demonstration():
        await env.reset(task, 1 << 62)
        await env.step(demonstration.steps[0].action)
        if observes:
            await env.close()
        await env.reset(task, demonstration.seed)
        rewards = []
        for step in steps:
            if observes or step is steps[-1]:
                assert (await env.observe()).digest == step.observation.digest
            rewards.append(await env.step(step.action))
        if has_done_step(demonstration):
            assert (await env.observe()).digest == demonstration.steps[-1].observation.digest
        assert (await env.observe()).grid == demonstration.steps[0].observation.grid
        return rewards

    assert run(replay_demonstration()) == [None] * (len(steps) - 1) + [demonstration.raw_reward]


def test_seeds_differ(run, env, task):
    async def read_first_digest(seed):
        await env.reset(task, seed)
        return (await env.observe()).digest

    assert len({run(read_first_digest(seed)) for seed in range(3)}) > 1


def test_every_kind_of_action_is_accepted(run, env, task):
    async def apply_action(action):
        await env.reset(task, 0)
        return await env.step(action)

    other_actions = [Scroll(50), Scroll(0, 50), Key("Tab"), Key("Home", "ctrl", "shift"), Keys("é"), Done()]
    for action in [*(pointer_type(0, 0) for pointer_type in POINTER_TYPES), *other_actions]:
        reward = run(apply_action(action))
        assert reward is None or -1 <= reward <= 1


def test_resolving_starts_no_thread_and_opens_no_socket():
    program = """if True:
        import sys, threading, psutil
        from pix2act.envs.registry import resolve_tasks
        resolve_tasks(sys.argv[1:])
        print(threading.active_count(), len(psutil.Process().net_connections()), "torch" in sys.modules)"""
    specifications = ["paper", "practice", "letters", "webshop", SAMPLE_TASKS["task_file"]]
    result = subprocess.run(
        [sys.executable, "-c", program, *specifications], capture_output=True, text=True, check=True
    )
    assert result.stdout.split() == ["1", "0", "False"]
