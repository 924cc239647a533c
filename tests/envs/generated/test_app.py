"""The task family `app`, on pages that need no fetched package."""

import itertools

import pytest

from pix2act.actions import Click, Done, Key, Keys
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.generated.app_task import JOB_WEIGHTS, VIEWPORT_WEIGHTS, parse_app_task
from pix2act.envs.generated.demonstrator import get_expert_label
from pix2act.envs.generated.environment import AppEnvironment
from pix2act.envs.registry import resolve_single_task
from pix2act.episodes import BoxColumn, EpisodeKey
from pix2act.errors import Pix2ActError


@pytest.fixture(scope="module")
def env(run, browser):
    environment = AppEnvironment(browser, uses_packages=False)
    yield environment
    run(environment.close())


async def reset_until(env, job, condition):
    """Starts the first episode of `job` whose `plan` meets the JavaScript `condition`."""
    for seed in range(60):
        await env.reset(f"app:{job}:640x480:plain", seed)
        if await env.tab.evaluate_expression(f"(({{ plan }}) => Boolean({condition}))(pix2act.app)"):
            return
    pytest.fail(f"no seed of {job} meets {condition}")


async def follow_demonstrator(env, stop_type=None):
    """Returns the next action of `stop_type` without taking it, or else the reward."""
    for _ in range(40):
        action = (await get_expert_label(env)).target.action
        if type(action) is stop_type:
            return action
        if (reward := await env.step(action)) is not None:
            return reward
    pytest.fail("the episode did not end within 40 steps")


async def click_element(env, expression):
    center = await env.tab.evaluate_expression(f"pix2act.advisor.centreOf({expression})")
    return await env.step(Click(*env.grid.find_bucket(center["x"], center["y"])))


@pytest.mark.parametrize("job", JOB_WEIGHTS)
def test_the_demonstrator_wins_each_job_and_marks_its_evidence(run, env, job):
    episode = run(run_demonstration(env, EpisodeKey(f"app:{job}:480x360:plain", 1), get_expert_label))
    assert episode.raw_reward == 1 and episode.steps[-1].action == Done()
    assert episode.steps[-1].observation.digest not in {step.observation.digest for step in episode.steps[:-1]}
    for step in episode.steps:
        is_marked_in_header = step.layout.marks[:, BoxColumn.TOP] < step.observation.header
        assert not is_marked_in_header.all()
        assert is_marked_in_header.any() == isinstance(step.action, Keys)


def test_a_typing_error_is_replaced(run, env):
    run(reset_until(env, "add_item", "true"))
    action = run(follow_demonstrator(env, Keys))
    run(env.step(Keys(f"{action.text}x")))
    assert run(get_expert_label(env)).target.action == Key("a", "ctrl")
    assert run(follow_demonstrator(env)) == 1


def test_a_committed_wrong_value_loses(run, env):
    run(reset_until(env, "add_item", "!plan.login"))
    action = run(follow_demonstrator(env, Keys))
    assert run(env.step(Keys(f"{action.text}x"))) is None
    assert run(env.step(Key("Enter"))) == -1


def test_a_wrong_password_is_rejected_and_the_placeholder_logs_in(run, env):
    run(reset_until(env, "login", "plan.login.fields[1].typedText === '{password}' && plan.login.order[0] === 0"))
    run(env.step(run(follow_demonstrator(env, Keys))))
    assert run(follow_demonstrator(env, Keys)) == Keys("{password}")
    run(env.step(Keys("incorrect")))
    assert run(follow_demonstrator(env, Keys)) == Keys("{password}")
    assert run(follow_demonstrator(env)) == 1


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_deleting_the_wrong_record_loses_unless_it_is_canceled(run, env, is_confirmed):
    is_direct = "!plan.login && !plan.obstacle && plan.startPage === plan.page && !plan.tabs && !plan.records.isWide"
    has_buttons = "['buttons', 'links', 'icons'].includes(plan.records.style)"
    run(reset_until(env, "delete", f"{is_direct} && {has_buttons} && plan.records.confirmation"))
    run(get_expert_label(env))
    wrong_record = "pix2act.app.state.list.records.find((record) => !pix2act.app.isTarget(record))"
    assert run(click_element(env, f"{wrong_record}.controls.Delete")) is None
    if is_confirmed:
        cancel_button = "pix2act.app.state.dialogs[0].answer.button"
        assert run(click_element(env, f"{cancel_button}.nextSibling ?? {cancel_button}.previousSibling")) == -1
    else:
        assert run(follow_demonstrator(env)) == 1


def test_the_seed_selects_the_viewport(run, env):
    task = parse_app_task("app:menu:plain")
    assert {task.select_viewport(seed) for seed in range(300)} == set(VIEWPORT_WEIGHTS)
    seed = next(seed for seed in itertools.count() if task.select_viewport(seed) == (720, 480))
    episode = run(run_demonstration(env, EpisodeKey(str(task), seed), get_expert_label))
    grid = episode.steps[0].observation.grid
    assert episode.won and (grid.width, grid.height) == (720, 480)


@pytest.mark.parametrize("task", ["app", "app:edit", "app:640x480", "app:login:1280x720:plain"])
def test_a_task_name_resolves_to_itself(task):
    assert resolve_single_task(task) == task


@pytest.mark.parametrize(
    ("task", "message"), [("app:fly", "with a JOB among login, "), ("app:100x100", "from 480x360 to 1920x1080")]
)
def test_a_bad_task_name_is_rejected(task, message):
    with pytest.raises(Pix2ActError, match=message):
        resolve_single_task(task)
