"""The scripted demonstrators, in a real browser. benchmarks/demonstrators.py scores them over many seeds."""

import pytest

from pix2act.actions import BeginDrag, Key
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.miniwob.demonstrator import load_demonstrator_scripts
from pix2act.envs.miniwob.environment import MiniWoBEnvironment
from pix2act.envs.miniwob.tasks import get_page_name
from pix2act.envs.registry import create_demonstrator, resolve_tasks
from pix2act.episodes import EpisodeKey, Seeds, compute_score
from pix2act.errors import Pix2ActError

# The resolution of the grid or of the frame limits the scores of these tasks.
MIN_SCORES = {
    "bisect-angle": 95,
    "circle-center": 90,
    "find-midpoint": 90,
    "right-angle": 95,
    "use-colorwheel-2": 98,
    "draw-circle": 90,
}
# These run on a clock, which advances by a whole second in each step.
MIN_SCORES |= {"chase-circle": 85, "moving-items": 75, "stock-market": 50}
# A win requires memory of earlier frames.
MIN_SCORES |= {"ascending-numbers": 60, "find-greatest": 55, "hot-cold": 60}


@pytest.fixture(scope="module")
def env(run, browser):
    environment = MiniWoBEnvironment(browser)
    yield environment
    run(environment.close())


def test_all_pages_but_two_have_a_demonstrator():
    page_names = {get_page_name(task) for task in resolve_tasks("miniwob")}
    assert page_names ^ set(load_demonstrator_scripts()) == {"hover-shape", "simon-says"}


def test_a_task_without_a_demonstrator_is_a_clear_error():
    with pytest.raises(Pix2ActError, match="simon-says has no scripted demonstrator"):
        create_demonstrator("simon-says")


@pytest.mark.parametrize("task", sorted(load_demonstrator_scripts()))
def test_the_demonstrator_wins(run, env, task):
    episode = run(run_demonstration(env, EpisodeKey(task, Seeds.DEMONSTRATION), create_demonstrator(task)))
    assert compute_score(episode.raw_reward) >= MIN_SCORES.get(task, 100)


@pytest.mark.parametrize(
    ("task", "wrong_selector"),
    [
        ("drag-box", "#draggableLarge"),
        ("drag-item", "#subbtn"),
        ("drag-items", "li"),
        ("resize-textarea", "textarea"),
        ("use-slider-2", "#slider-2"),
    ],
)
def test_the_demonstrator_recovers_from_dragging_the_wrong_element(run, env, task, wrong_selector):
    async def run_episode():
        await env.reset(task, 0)
        box = await env.tab.evaluate_expression(
            f"document.querySelector('{wrong_selector}').getBoundingClientRect().toJSON()"
        )
        await env.step(BeginDrag(*env.grid.find_bucket(box["x"] + 8, box["y"] + 6)))
        for _ in range(12):
            label = await create_demonstrator(task)(env)
            if (reward := await env.step(label.target.action)) is not None:
                return reward
        return None

    assert run(run_episode()) == 1


def test_the_list_box_demonstrator_selects_a_second_option_with_the_keyboard(run, env):
    task = "click-scroll-list"
    episode = run(run_demonstration(env, EpisodeKey(task, 0), create_demonstrator(task)))
    assert episode.instruction.startswith("Select Corrine, Catherine from")
    assert (episode.steps[-2].action, episode.raw_reward) == (Key("Space", "ctrl"), 1)
