# ruff: noqa: F811 (fixtures are imported)
import pytest
from support.task_files import EXAMPLES, BlockingEnvironment, env_factory  # noqa: F401

from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.registry import create_demonstrator
from pix2act.envs.replay import find_replay_difference
from pix2act.episodes import EpisodeKey
from pix2act.errors import PageError, Pix2ActError


def run_expert(page, seed=0, slips=0.0):
    return page.run(run_demonstration(page.env, EpisodeKey(page.task, seed), create_demonstrator(page.task), slips))


@pytest.mark.parametrize(("name", "losing_selector"), [("expense", "#send"), ("orders", "td button")])
def test_an_example_is_randomized_winnable_losable_and_deterministic(browser, run, name, losing_selector):
    page = BlockingEnvironment(str(EXAMPLES / f"{name}.yaml"), browser, run)
    episodes = [run_expert(page, seed) for seed in range(3)]
    assert all(episode.won for episode in episodes)
    assert len({episode.steps[0].observation.digest for episode in episodes}) == 3
    assert run(find_replay_difference(page.env, page.task, episodes[:1])) is None
    assert -1 in (page.reset(seed).click_element(losing_selector) for seed in range(3))
    run(page.env.close())


def test_an_element_outside_the_viewport_is_scrolled_to_and_an_option_is_opened(env_factory):
    options = "".join(f"<option>Item {number}" for number in range(16))
    html = f"""<p style="height: 300px"></p>
      <div style="height: 100px; overflow: auto"><p style="height: 150px"></p>
      <select onchange="outcome = selectedIndex === 15">{options}</select></div>"""
    episode = run_expert(env_factory(html, expert_js="document.querySelector('option:last-child')"))
    assert episode.won
    assert str(episode.steps[0].action) == "scroll 100"


def test_an_element_in_a_shadow_root_is_scrolled_to_past_other_controls(env_factory):
    html = """<p>Title</p><div id=app><template shadowrootmode=open><div style="height: 100px; overflow: auto">
      <div><template shadowrootmode=open>
        <button style="width: 200px; height: 150px" onclick="outcome = false"></button>
      </template></div>
      <button onclick="outcome = true"><slot></slot></button>
    </div></template><b>Save</b></div>"""
    episode = run_expert(env_factory(html, expert_js="app.shadowRoot.querySelector('button')"))
    assert episode.won
    assert [type(step.action).__name__ for step in episode.steps] == ["Hover", "Scroll", "Scroll", "Click", "Done"]


def test_a_target_covers_a_checkboxs_label_and_excludes_a_rows_button(env_factory):
    html = """<body style="margin: 0">
      <label style="display: block; width: 80px; height: 24px"><input type=checkbox></label>
      <div id=row onclick="outcome = true" style="width: 80px; height: 16px">
      <button style="display: block; width: 64px; height: 16px"></button></div>"""
    expert = "const box = document.querySelector('input'); box.checked ? row : box"
    checkbox_step, row_step, _ = run_expert(env_factory(html, expert_js=expert)).steps
    assert len(checkbox_step.target.buckets) == 10 * 3
    assert sorted(row_step.target.buckets.tolist()) == [[8, 3], [8, 4], [9, 3], [9, 4]]
    assert row_step.layout.marks.tolist() == [[0, 24, 80, 40]]


@pytest.mark.parametrize(
    ("expert", "message"),
    [
        ("nextStep()", "ReferenceError: nextStep is not defined"),
        ("'type Ada'", "'type Ada' is not an action"),
        ("'click 100 100'", "'click 100 100' is outside"),
        ("({x: 1})", "it gave .*, not an element"),
        ("null", "it gave null before any action"),
        ("open().document.body", "it gave an element of another window"),
        ("document.querySelector('p')", "no click reaches its <p>"),
    ],
)
def test_an_invalid_expert_script_stops_the_run(env_factory, expert, message):
    with pytest.raises(Pix2ActError, match=f"task.yaml: expert_js: {message}") as error_info:
        run_expert(env_factory("<p hidden></p><iframe></iframe>", expert_js=expert))
    assert not isinstance(error_info.value, PageError)


def test_a_task_without_an_expert_points_to_the_recorder(env_factory):
    with pytest.raises(Pix2ActError, match="pix2act record"):
        create_demonstrator(env_factory().task)
