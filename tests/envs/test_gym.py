"""The Gymnasium interface."""

import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support.agents import create_clicking_agent

from pix2act.actions import InvalidActionError
from pix2act.agent import Agent
from pix2act.episodes import Observation
from pix2act.errors import Pix2ActError


def make_environment(task, **options):
    return gymnasium.make("pix2act:pix2act/MiniWoB-v0", task=task, **options)


@pytest.fixture(scope="module")
def env():
    with make_environment("enter-text", render_mode="rgb_array", max_steps=4) as environment:
        yield environment


def run_first_step():
    with make_environment("click-test") as env:
        env.reset(seed=0)
        pixels, *outcome = env.step("click 0 0")
    return pixels.shape, *outcome


FIRST_STEP = ((210, 160, 3), 0.0, False, False, {"header_height": 0, "instruction": None})


@pytest.mark.parametrize(
    "imports",
    ["import gymnasium, pix2act", "import pix2act.cli, sys; assert 'gymnasium' not in sys.modules; import gymnasium"],
)
def test_it_is_registered_whichever_is_imported_first(imports):
    subprocess.run([sys.executable, "-c", f"{imports}; gymnasium.spec('pix2act/MiniWoB-v0')"], check=True)


@pytest.mark.filterwarnings("error::UserWarning")
def test_gymnasiums_checker_passes(env):
    check_env(env.unwrapped)


def test_a_seed_determines_the_episode(env):
    first, other, repeated = (env.reset(seed=seed)[0] for seed in (1, 2, 1))
    assert np.array_equal(first, repeated)
    assert not np.array_equal(first, other)


def test_the_end_of_an_episode_gives_the_pages_reward(env):
    env.reset(seed=0)
    outcomes = [env.step(action)[1:4] for action in ("key Tab", "key Tab", "key Enter")]  # submits an empty field
    assert outcomes == [(0, False, False), (0, False, False), (-1, True, False)]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step("key Tab")


def test_an_episode_is_truncated_at_the_step_limit(env):
    env.reset(seed=0)
    assert [env.step("click 0 0")[3] for _ in range(4)] == [False, False, False, True]


@pytest.mark.parametrize("action", ["jump", "click 32 0"])
def test_an_invalid_action_is_rejected(env, action):
    env.reset(seed=0)
    assert action not in env.action_space
    with pytest.raises(InvalidActionError, match=action):
        env.step(action)


def test_it_works_in_a_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(run_first_step).result() == FIRST_STEP


def test_it_works_under_a_running_event_loop():
    async def run_notebook_cell():
        return run_first_step()

    assert asyncio.run(run_notebook_cell()) == FIRST_STEP


@pytest.mark.parametrize(
    ("task", "message"),
    [("click-buton", "unknown task 'click-buton'.*did you mean 'click-button'"), ("paper", "'paper' is a suite")],
)
def test_a_wrong_task_is_a_clear_error(task, message):
    with pytest.raises(Pix2ActError, match=message):
        make_environment(task)


BUTTON_PAGE = """<body style="margin: 0; font: 13px Arial">
<button style="position: absolute; left: 20px; top: 10px" onclick="outcome = false">cancel</button>
<button style="position: absolute; left: 200px; top: 50px" onclick="outcome = true">save</button>
<div style="position: absolute; top: 200px; width: 320px; height: 40px" onclick="alert('word '.repeat(40))"></div>"""
INSTRUCTION = 'Click on the "save" button.'


def write_button_task(directory, instruction):
    (directory / "page.html").write_text(BUTTON_PAGE)
    settings = {"url": "page.html", "viewport": "320x240", "reward_js": "window.outcome"}
    (path := directory / "task.yaml").write_text(
        json.dumps(settings | ({"instruction": instruction} if instruction else {}))
    )
    return str(path)


def test_the_agent_wins_from_a_task_files_frames(tmp_path):
    agent = Agent.load(device="cpu")
    with make_environment(write_button_task(tmp_path, INSTRUCTION)) as env:
        pixels, info = env.reset(seed=0)
        assert info == {"header_height": 160, "instruction": INSTRUCTION}
        frame = agent.observe(pixels.copy())
        assert frame.header == 24 and np.array_equal(frame.pixels, pixels[136:])
        assert agent.observe(pixels, **info).digest == frame.digest
        assert env.step(agent.predict(pixels)[0].action)[1:] == (1, True, False, info)


def test_the_cursor_is_not_drawn_twice_on_miniwob(env):
    agent = create_clicking_agent()
    frames = [env.reset(seed=0)[0], *(env.step(action)[0] for action in ("click 31 31", "begin_drag 5 20"))]
    for pixels in frames:
        assert agent.observe(pixels.copy()).digest == Observation(pixels).digest


@pytest.mark.parametrize("instruction", [None, "word " * 70])
def test_a_dialog_does_not_change_the_frames_shape(tmp_path, instruction):
    with make_environment(write_button_task(tmp_path, instruction)) as env:
        env.reset(seed=0)
        pixels = env.step("click 20 27")[0]
        assert pixels in env.observation_space
        assert (
            create_clicking_agent().observe(pixels, header_height=160 if instruction else 0).grid
            == env.action_space.grid
        )


PLUGIN = """
import numpy as np
from pix2act import register_task_family
from pix2act.actions import Click
from pix2act.envs.base import Environment, TaskFamily
from pix2act.episodes import Observation

class GrayEnvironment(Environment):
    pixels = None
    async def reset(self, task, seed):
        if self.pixels is None:
            self.pixels = np.empty((64, 64, 3), np.uint8)
        self.pixels[:] = seed % 256
    async def step(self, action):
        return 1.0 if action == Click(1, 1) else None
    async def observe(self):
        return Observation(self.pixels)

class GrayFamily(TaskFamily):
    async def create_environment(self, task, resources):
        return GrayEnvironment()

register_task_family("gray", GrayFamily())
"""
PLUGIN_CLIENT = """
import sys, gymnasium, pix2act
from gymnasium.utils.env_checker import check_env

with gymnasium.make("pix2act/MiniWoB-v0", task="gray") as env:
    check_env(env.unwrapped)
    assert [env.reset(seed=seed)[0] for seed in (1, 2)][0].max() == 1
for mode in ("sync", "async"):
    envs = gymnasium.make_vec("pix2act/MiniWoB-v0", 2, mode, task="gray")
    assert envs.reset(seed=7)[0][:, 0, 0, 0].tolist() == [7, 8]
    _, rewards, terminated, *_ = envs.step(("click 1 1", "click 0 0"))
    assert (rewards.tolist(), terminated.tolist()) == ([1, 0], [True, False])
    envs.step(envs.action_space.sample())  # resets the first environment
    envs.close()
assert "playwright" not in sys.modules
"""


def test_a_plugin_without_a_browser_works_alone_and_vectorized(tmp_path):
    (tmp_path / "gray_plugin.py").write_text(PLUGIN)
    (metadata_directory := tmp_path / "gray_plugin-1.dist-info").mkdir()
    (metadata_directory / "METADATA").write_text("Name: gray_plugin\nVersion: 1\n")
    (metadata_directory / "entry_points.txt").write_text("[pix2act.plugins]\ngray = gray_plugin\n")
    environment_variables = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", PLUGIN_CLIENT], env=environment_variables, check=True, timeout=120)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_vector_environment_matches_a_single_one(env, mode):
    envs = gymnasium.make_vec("pix2act:pix2act/MiniWoB-v0", 2, mode, task="enter-text", max_steps=1)
    try:
        frames, _ = envs.reset(seed=3)
        assert np.array_equal(frames, [env.reset(seed=seed)[0] for seed in (3, 4)])
        frames, _, _, truncated, _ = envs.step(("click 0 0", "key Tab"))
        assert np.array_equal(frames[1], env.step("key Tab")[0]) and truncated.all()
        assert not envs.step(envs.action_space.sample())[3].any()  # both were reset
    finally:
        envs.close()


def test_a_list_of_viewports_is_rejected(tmp_path):
    (tmp_path / "page.html").write_text("Page")
    (tmp_path / "task.yaml").write_text("url: page.html\nviewport: [96x64, 64x96]\nreward_js: window.outcome\n")
    with pytest.raises(Pix2ActError, match="needs one page size, but its seeds give 96x64 and 64x96"):
        make_environment(str(tmp_path / "task.yaml"))
