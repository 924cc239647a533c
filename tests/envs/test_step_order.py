"""A step's calls are pipelined and replays are not rendered, yet the page must receive events in order."""

import asyncio

import pytest
from support.environments import create_page_environment

from pix2act.actions import BeginDrag, Click, DoubleClick, Keys

LOG_INPUT = """window.times = [];
  for (const kind of ["pointerup", "keyup"]) document.addEventListener(kind, () => times.push(performance.now()))"""
COVER = """document.body.insertAdjacentHTML("beforeend",
  `<button disabled style="position: fixed; inset: 0; width: 100%; height: 100%; z-index: 9999"></button>`)"""
ADD_PANE = """document.body.insertAdjacentHTML("beforeend", `<div id="pane" style="position: fixed; left: 0; top: 0;
  width: 160px; height: 210px; z-index: 9999; overflow-y: scroll"><div style="height: 2000px"></div></div>`)"""


@pytest.fixture
def env_factory(run, browser):
    environments = []

    def start_environment(task):
        environments.append(env := create_page_environment(task, browser))
        run(env.reset(task, 0))
        return env

    yield start_environment
    for env in environments:
        run(env.close())


def delay_input(env):
    send_commands = env.tab.send_commands

    async def send_after_delay(commands):
        await asyncio.sleep(0.2)
        await send_commands(commands)

    env.tab.send_commands = send_after_delay


@pytest.mark.parametrize("method", ["step", "step_and_observe"])
@pytest.mark.parametrize(("action", "release_count"), [(Click(30, 30), 1), (DoubleClick(30, 30), 2), (Keys("abc"), 3)])
def test_the_clock_waits_for_input_that_is_overtaken(run, env_factory, method, action, release_count):
    env = env_factory("click-test")
    start_time = run(env.tab.evaluate_expression(f"{LOG_INPUT}; performance.now()"))
    delay_input(env)
    run(getattr(env, method)(action))
    assert run(env.tab.evaluate_expression("[times, performance.now()]")) == [
        [start_time] * release_count,
        start_time + 1000,
    ]


def test_a_frame_that_overtakes_the_input_is_captured_again(run, env_factory):
    undelayed, delayed = env_factory("click-checkboxes-large"), env_factory("click-checkboxes-large")
    delay_input(delayed)
    frames = [run(env.step_and_observe(Click(2, 9)))[1].digest for env in (undelayed, delayed)]
    assert run(delayed.tab.evaluate_expression("document.querySelectorAll(':checked').length")) == 1
    assert frames[0] == frames[1]


def test_the_release_at_a_reset_does_not_count_as_the_next_steps_input(run, env_factory):
    env = env_factory("practice")
    run(env.step(BeginDrag(0, 0)))
    run(env.reset("practice", 1))
    start_time = run(env.tab.evaluate_expression(f"{LOG_INPUT}; performance.now()"))
    delay_input(env)
    run(env.step(Click(0, 0)))
    assert run(env.tab.evaluate_expression("times")) == [start_time]


def test_a_click_that_the_page_does_not_receive_still_advances_the_clock(run, env_factory):
    env = env_factory("click-test")
    start_time = run(env.tab.evaluate_expression(f"{COVER}; performance.now()"))
    run(env.step(Click(10, 10)))
    assert run(env.tab.evaluate_expression("performance.now()")) == start_time + 1000


def test_a_replay_operates_a_scroll_bar_that_was_never_drawn_before_time_passes(run, env_factory):
    env, offsets = env_factory("click-test"), set()
    for _ in range(20):
        run(env.reset("click-test", 0))
        run(
            env.tab.evaluate_expression(
                f"window.pane?.remove(); {ADD_PANE}; setTimeout(() => (offset = pane.scrollTop), 500)"
            )
        )
        run(env.step(Click(30, 25)))
        offsets.add(run(env.tab.evaluate_expression("offset")))
    assert len(offsets) == 1 and min(offsets) > 100
