import contextlib
import shutil
from pathlib import Path

import pytest

from benchmarks.grounding import run_trials
from pix2act.actions import Candidate, Click, Done, Key, Keys, Scroll
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.registry import resolve_single_task
from pix2act.envs.site import icons
from pix2act.envs.site.environment import SiteEnvironment, get_expert_label
from pix2act.envs.site.task import SiteTask
from pix2act.episodes import EpisodeKey, PolicyValueOutput, Seeds
from pix2act.errors import Pix2ActError

SITE = Path(__file__).parents[2] / "fixtures" / "site"


@pytest.fixture
def start_episode(run, browser):
    with contextlib.ExitStack() as stack:

        def start(options, seed=0, directory=SITE):
            task = resolve_single_task(f"site:{directory}:{options}")
            env = SiteEnvironment(browser, SiteTask.parse(task))
            stack.callback(lambda: run(env.close()))
            run(env.reset(task, seed))
            return env

        yield start


def click_control(env, control):
    left, top, right, bottom = control.box
    return Click(*env.grid.find_bucket((left + right) / 2, (top + bottom) / 2))


def fill_fields(run, env):
    """Follows the demonstrator, and returns its click on the submit button without performing it."""
    while True:
        action = run(get_expert_label(env)).target.action
        if run(env.accepts_action(env.goals[0], action)):
            return action
        assert run(env.step(action)) is None


def test_names_are_canonical():
    assert resolve_single_task("site:test:text:1280x720") == "site:test:text"
    assert resolve_single_task("site:@tabler/preview:form:800x600") == "site:@tabler/preview:form:800x600"
    assert resolve_single_task(f"site:{SITE}:icon") == "site:site:icon"


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("site", "site:SOURCE:JOB"),
        ("site:test:drag", "one of text, field, icon, form"),
        ("site:test:text:100x100", "from 320x240 to 1920x1080, got 100x100"),
        ("site:tset:text", "a package of pages or a directory, got 'tset'"),
    ],
)
def test_a_bad_option_is_named(task, message):
    with pytest.raises(Pix2ActError, match=message):
        resolve_single_task(task)


def test_text_targets_occur_once_and_a_click_stays_on_the_page(run, start_episode):
    env = start_episode("text:480x400")
    instructions = sorted(goal.instruction for goal in env.goals)
    assert instructions == ['Click "BILLING".', 'Click "Cancel".', 'Click "Reports".', 'Click "Save".']
    (link,) = (control for control in run(env.read_controls()) if control.text == "Account")
    assert run(env.step(click_control(env, link))) == -1
    assert env.tab.page.url.endswith("/account.html")


def test_a_click_on_the_named_field_wins(run, start_episode):
    env = start_episode("field:480x400")
    assert sorted(goal.target_name for goal in env.goals) == ["City", "Email", "Name"]
    (field,) = (control for control in run(env.read_controls()) if control.label == env.goals[0].target_name)
    assert run(env.step(click_control(env, field))) == 1


def test_the_icon_job_adds_a_toolbar_and_refuses_training_seeds(run, start_episode, monkeypatch, tmp_path):
    for _, path_template, column in icons._STYLES:
        for names in icons._ICON_NAMES.values():
            (path := tmp_path / path_template.format(names[column])).parent.mkdir(parents=True, exist_ok=True)
            path.write_text('<svg viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></svg>')
    monkeypatch.setattr(icons, "fetch_package", lambda _: tmp_path)
    env = start_episode("icon:480x400")
    action = run(get_expert_label(env)).target.action
    assert (
        len(env.goals) >= 6 and [goal for goal in env.goals if run(env.accepts_action(goal, action))] == env.goals[:1]
    )
    assert run(env.step(action)) == 1
    with pytest.raises(Pix2ActError, match="its icons are held out"):
        run(env.reset("site:site:icon", Seeds.DEMONSTRATION))


def test_the_demonstrator_scrolls_to_submit_and_replaces_values(run, start_episode):
    env = start_episode("form:480x300")
    keys = [EpisodeKey("site:site:form:480x300", seed) for seed in range(3)]
    episodes = [run(run_demonstration(env, key, get_expert_label)) for key in keys]
    assert all(episode.won and episode.steps[-1].action == Done() for episode in episodes)
    actions = [step.action for episode in episodes for step in episode.steps]
    assert Key("a", "ctrl") in actions and Scroll(100) in actions


@pytest.mark.parametrize(("mistake", "expected_reward"), [(None, 1), ("typo", -1), ("other field", -1)])
def test_a_form_is_won_only_with_exact_values(run, start_episode, mistake, expected_reward):
    env = start_episode("form:480x400", seed=1)
    submit_click = fill_fields(run, env)
    if mistake == "other field":
        names = env.goals[0].target_name.split(", ")
        field = next(control for control in run(env.read_controls()) if control.label not in ("", *names))
        run(env.step(click_control(env, field)))
    if mistake:
        run(env.step(Keys("x")))
    assert run(env.step(submit_click)) == expected_reward


def test_a_site_without_a_target_is_reported(start_episode, tmp_path):
    shutil.copy(SITE / "account.html", tmp_path / ".hidden.html")
    (tmp_path / "empty.html").write_text("<p>Nothing")
    with pytest.raises(Pix2ActError, match="found no page with a target for the job 'form'"):
        start_episode("form", directory=tmp_path)


def test_the_benchmark_credits_a_constant_click_for_one_target_only(run, browser, start_episode):
    env = start_episode("text:480x400")
    click = click_control(env, next(control for control in run(env.read_controls()) if control.text == "Save"))

    async def evaluate_frame(_):
        return PolicyValueOutput([Candidate(click, 1)], 0)

    evaluate_frame.earlier_frames = 0
    trials = run(run_trials(browser, str(SITE), "text:480x400", evaluate_frame, 0, 4))
    assert {trial.target_name: trial.is_success for trial in trials} == {
        "Save": True, "Cancel": False, "Reports": False, "BILLING": False,
    }  # fmt: skip


@pytest.mark.parametrize(("probability", "is_success"), [(0.9, False), (0.1, True)])
def test_the_benchmark_counts_an_improbable_click_as_abstaining(run, browser, probability, is_success):
    async def evaluate_frame(_):
        return PolicyValueOutput([Candidate(Click(1, 1), probability)], 0.25)

    trials = run(run_trials(browser, str(SITE), "absent", evaluate_frame, 0, 3))
    assert [(trial.is_success, trial.value) for trial in trials] == [(is_success, 0.25)] * 3
