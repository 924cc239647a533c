"""The MiniWoB++ environment, in a real browser."""

import asyncio
import random
from dataclasses import dataclass, field

import pytest

from pix2act.actions import (
    NAMED_KEYS,
    BeginDrag,
    Click,
    DoubleClick,
    EndDrag,
    InvalidActionError,
    Key,
    Keys,
    Scroll,
    parse_action,
)
from pix2act.browser.server import serve_directory
from pix2act.envs.miniwob.environment import RELOADED_TASKS, MiniWoBEnvironment
from pix2act.envs.miniwob.tasks import PAPER_TASKS, get_html_directory, get_page_name
from pix2act.envs.registry import create_demonstrator, resolve_tasks

TASKS = resolve_tasks("miniwob")


@pytest.fixture(scope="module")
def env(run, browser):
    environment = MiniWoBEnvironment(browser)
    yield environment
    run(environment.close())


@pytest.fixture(scope="module")
def reloading_env(run, browser):
    environment = MiniWoBEnvironment(browser, always_reload=True)
    yield environment
    run(environment.close())


@dataclass
class Trace:
    """The frame before each action and after the last, as digests."""

    actions: list = field(default_factory=list)
    frames: list = field(default_factory=list)
    reward: float | None = None


def sample_action(rng):
    position = rng.randrange(32), rng.randrange(7, 32)  # below the instruction
    key = Key(rng.choice(NAMED_KEYS))
    shortcut = Key(rng.choice("acvz"), "ctrl")
    others = [
        DoubleClick(*position),
        BeginDrag(*position),
        EndDrag(*position),
        key,
        shortcut,
        Keys("a1"),
        Scroll(rng.choice([-40, 40])),
    ]
    return rng.choice([Click(*position)] * 3 + others)


async def run_noisy_episode(env, task, seed, steps):
    """Mixes random actions with the demonstrator's, then follows the demonstrator alone."""
    rng, trace = random.Random(f"{task} {seed}"), Trace()
    await env.reset(task, seed)
    trace.frames.append((await env.observe()).digest)
    while trace.reward is None and len(trace.actions) < steps:
        is_random = len(trace.actions) < 6 and rng.random() < 0.6
        label = None if is_random else await create_demonstrator(task)(env)
        trace.actions.append(label.target.action if label else sample_action(rng))
        trace.reward = await env.step(trace.actions[-1])
        trace.frames.append((await env.observe()).digest)
    return trace


async def abandon_episode(env, task, seed):
    """Leaves an episode with its widgets in use and the button down."""
    trace = await run_noisy_episode(env, task, seed, steps=8)
    if trace.reward is not None:
        await env.reset(task, seed)
        for action in trace.actions[:-1]:
            await env.step(action)
    rng = random.Random(f"{task} {seed}")
    for _ in range(2):  # the second moves the element that the first pressed
        await env.step(BeginDrag(rng.randrange(32), rng.randrange(8, 20)))


async def replay_trace(env, task, seed, actions):
    trace = Trace(actions)
    await env.reset(task, seed)
    trace.frames.append((await env.observe()).digest)
    for action in actions:
        trace.reward, observation = await env.step_and_observe(action)
        trace.frames.append(observation.digest)
    return trace


async def check_repeatable(env, reloading_env, task, seed):
    """Compares a reload with reseeding in place. The paper's tasks are also replayed without observing."""
    steps = 14 if task in PAPER_TASKS else 8
    expected_trace, _ = await asyncio.gather(
        run_noisy_episode(reloading_env, task, seed, steps), abandon_episode(env, task, seed + 1000)
    )
    assert await replay_trace(env, task, seed, expected_trace.actions) == expected_trace
    if task not in PAPER_TASKS:
        return

    await env.reset(task, seed)
    for action in expected_trace.actions[:-1]:
        await env.step(action)
    assert (await env.observe()).digest == expected_trace.frames[-2]  # the very last frame is mostly the same cover
    assert await env.step(expected_trace.actions[-1]) == expected_trace.reward


@pytest.mark.parametrize("task", [task for task in TASKS if task not in RELOADED_TASKS])
def test_an_episode_depends_only_on_its_seed_and_actions(run, env, reloading_env, task):
    run(check_repeatable(env, reloading_env, task, seed=0))


@pytest.mark.parametrize(
    ("task", "earlier", "later"),
    [
        pytest.param("click-tab", ["begin_drag 13 10", "begin_drag 21 11"], [], id="hover under a dragged link"),
        pytest.param("simple-arithmetic", ["click 25 12", "keys 1"], ["key ctrl z"], id="undo history"),
        pytest.param("use-slider-2", ["click 11 21"], ["click 18 9"], id="focus ring"),
        pytest.param("use-colorwheel", ["click 16 12", "click 10 20"], ["click 16 12"], id="open picker"),
        pytest.param("choose-date", ["click 15 10"], [], id="open calendar"),
        pytest.param("choose-list", ["click 15 10"], [], id="open drop-down"),
        pytest.param("scroll-text", ["click 10 15", "keys a"], [], id="edited textarea"),
        pytest.param("scroll-text", ["begin_drag 30 22", "end_drag 20 18"], [], id="resized textarea"),
        pytest.param("moving-items", ["hover 0 0"], ["hover 0 0"] * 9, id="pending timers"),
    ],
)
def test_no_state_leaks_from_an_earlier_episode(run, env, reloading_env, task, earlier, later):
    earlier, later = ([parse_action(text) for text in texts] for texts in (earlier, later))
    run(replay_trace(env, task, 0, earlier))
    assert run(replay_trace(env, task, 0, later)) == run(replay_trace(reloading_env, task, 0, later))


class BlockingEpisode:
    """A blocking interface to one episode."""

    def __init__(self, run, env, task, seed=0):
        self.run, self.env = run, env
        run(env.reset(task, seed))

    def apply_actions(self, *actions):
        return [self.run(self.env.step(parse_action(str(action)))) for action in actions][-1]

    def evaluate_js(self, expression):
        return self.run(self.env.tab.evaluate_expression(expression))

    def get_frame_digest(self):
        return self.run(self.env.observe()).digest

    def find_bucket(self, selector):
        box = self.evaluate_js(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")
        return self.env.grid.find_bucket(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


@pytest.fixture
def episode_factory(run, env):
    return lambda task, seed=0: BlockingEpisode(run, env, task, seed)


@pytest.fixture
def text_page(episode_factory):
    """A page whose empty field `tt` has the focus."""
    page = episode_factory("enter-text")
    page.apply_actions(Click(*page.find_bucket("#tt")))
    return page


def test_only_a_reloading_environment_gets_a_new_document(run, env, reloading_env):
    for environment, is_kept in [(env, True), (reloading_env, False)]:
        BlockingEpisode(run, environment, "click-test").evaluate_js("window.kept = true")
        assert BlockingEpisode(run, environment, "click-test").evaluate_js("'kept' in window") == is_kept


def test_a_link_to_a_fragment_does_not_force_a_reload(episode_factory):
    page = episode_factory("search-engine")
    page.evaluate_js("window.kept = true; location.hash = 'result'")
    page.apply_actions("hover 0 0")
    assert page.env.tab.page.url.endswith("#result")
    assert episode_factory("search-engine").evaluate_js("'kept' in window")


def test_the_suite_has_each_page_once_and_contains_the_papers_tasks():
    page_names = sorted(path.stem for path in (get_html_directory() / "miniwob").glob("*.html"))
    assert sorted(map(get_page_name, TASKS)) == page_names
    assert set(PAPER_TASKS) < set(TASKS)


def test_a_color_picker_starts_with_other_colors_only_in_randomized_styles(env, episode_factory, monkeypatch):
    def read_initial_colors():
        return {episode_factory("use-colorwheel", seed).evaluate_js("col.value") for seed in range(8)}

    assert read_initial_colors() == {"AB2567"}
    monkeypatch.setattr(env, "randomize_style", True)
    colors = read_initial_colors()
    assert "AB2567" in colors and len(colors) > 2


def test_a_tab_is_replaced_at_its_episode_limit_without_changing_frames(run, browser, monkeypatch):
    monkeypatch.setattr("pix2act.envs.page._EPISODES_PER_TAB", 2)
    environment, tabs, traces = MiniWoBEnvironment(browser), [], []
    for _ in range(3):
        traces.append(run(replay_trace(environment, "drag-box", 0, [BeginDrag(10, 15)])))
        tabs.append(environment.tab)
    assert tabs[0] is tabs[1] is not tabs[2]
    assert tabs[0].page.is_closed()
    assert traces[0] == traces[2]
    run(environment.close())


def test_a_tab_garbage_collects_elements_of_earlier_episodes(run, browser, monkeypatch):
    monkeypatch.setattr("pix2act.envs.page._EPISODES_PER_CLEANUP", 3)
    environment = MiniWoBEnvironment(browser)
    BlockingEpisode(run, environment, "click-button").evaluate_js(
        "void (window.old = new WeakRef(document.querySelector('#area *')))"
    )
    BlockingEpisode(run, environment, "click-button")
    assert BlockingEpisode(run, environment, "click-button").evaluate_js("old.deref() === undefined")
    run(environment.close())


def test_seeds_give_different_episodes(episode_factory):
    assert len({episode_factory("click-button", seed).get_frame_digest() for seed in range(3)}) == 3


def test_a_pause_changes_nothing(run, text_page):
    text_page.evaluate_js("setTimeout(() => (tt.value = 'late'), 100)")
    frame, time = text_page.get_frame_digest(), text_page.evaluate_js("Date.now()")
    for _ in range(2):  # a caret blinks twice a second
        run(asyncio.sleep(0.4))
        assert (text_page.get_frame_digest(), text_page.evaluate_js("Date.now()")) == (frame, time)
    text_page.apply_actions("key ArrowLeft")
    assert text_page.evaluate_js("tt.value") == "late"


def test_the_pages_time_limit_is_disabled(text_page):
    assert text_page.apply_actions(*["key ArrowLeft"] * 12) is None


def test_the_corner_buckets_reach_the_page(episode_factory):
    page = episode_factory("click-button")
    page.evaluate_js("window.clicks = []; onclick = (event) => clicks.push([event.clientX, event.clientY])")
    page.apply_actions("click 0 0", "click 31 0", "click 0 31", "click 31 31")
    assert page.evaluate_js("clicks") == [[2, 3], [158, 3], [2, 207], [158, 207]]


@pytest.mark.parametrize("action", [Click(32, 0), BeginDrag(0, 32), Click(-1, 0)], ids=str)
def test_a_bucket_outside_the_grid_is_rejected(run, env, episode_factory, action):
    page = episode_factory("click-button")
    frame = page.get_frame_digest()
    with pytest.raises(InvalidActionError, match="outside"):
        run(env.step(action))
    assert (page.get_frame_digest(), env.history) == (frame, [])


@pytest.mark.parametrize("limit", [5, 99])
def test_inserted_text_renders_and_edits_like_typed_text(episode_factory, limit):
    def record_states(setup):
        page = episode_factory("enter-text")
        page.evaluate_js(f"tt.maxLength = {limit}; window.heard = 0; {setup}")
        actions = [
            Click(*page.find_bucket("#tt")),
            "keys Zoë <b> and more than the field can show",
            "keys !",
            "key ctrl z",
        ]
        states = [
            (page.apply_actions(action), page.get_frame_digest(), page.evaluate_js("tt.value"))
            for action in [*actions, "keys x", "key Tab"]
        ]
        event_count = page.evaluate_js("tt.onkeyup = null; tt.removeAttribute('maxlength'); heard")
        return states, event_count

    (inserted_states, _), (typed_states, event_count) = record_states(""), record_states("tt.onkeyup = () => heard++")
    assert inserted_states == typed_states and event_count > 40


def test_a_double_click_selects_a_word(text_page):
    text_page.apply_actions("keys first second", DoubleClick(2, text_page.find_bucket("#tt")[1]), "keys 1st")
    assert text_page.evaluate_js("tt.value") == "1st second"


def test_a_drag_moves_the_pressed_element(episode_factory):
    page = episode_factory("drag-box")
    page.apply_actions(BeginDrag(*page.find_bucket("#draggableSmall")), EndDrag(20, 12), Click(0, 0))
    assert page.find_bucket("#draggableSmall") == (20, 12)


def test_the_clipboard_works_and_ends_with_the_episode(episode_factory, text_page):
    text_page.apply_actions("keys ab", "key ctrl a", "key ctrl c", "key ArrowRight", "key ctrl v")
    assert text_page.evaluate_js("tt.value") == "abab"
    for task in ["enter-text", "enter-text-2"]:  # the same document, then a new one
        page = episode_factory(task)
        page.apply_actions(Click(*page.find_bucket("#tt")), "key x", "key ctrl v")
        assert page.evaluate_js("tt.value") == "x"


def test_shift_changes_characters_and_extends_the_selection(text_page):
    text_page.apply_actions(
        "key shift a", "key shift 1", "keys bc", "key shift ArrowLeft", "key shift ArrowLeft", "key Backspace"
    )
    assert text_page.evaluate_js("tt.value") == "A!"


def test_any_text_can_be_typed(text_page):
    text = "é ß 漢字 🙂 \"<b>'\\"
    text_page.apply_actions(Keys(text))
    assert text_page.evaluate_js("tt.value") == text


def test_a_scroll_moves_the_box_under_the_pointer(episode_factory):
    page = episode_factory("scroll-text-2")
    offset = "document.querySelector('textarea').scrollTop"
    initial_offset = page.evaluate_js(offset)
    page.apply_actions("scroll 20")
    assert page.evaluate_js(offset) == initial_offset
    page.apply_actions(Click(*page.find_bucket("textarea")), "scroll -20")
    assert page.evaluate_js(offset) == initial_offset - 20


def test_a_nan_reward_is_a_loss(env, episode_factory):
    page = episode_factory("bisect-angle", seed=70)
    reward = page.apply_actions(
        Click(*env.grid.find_bucket(78, 108)), Click(*page.find_bucket("#subbtn"))
    )  # on the angle's vertex
    assert page.evaluate_js("Number.isNaN(WOB_RAW_REWARD_GLOBAL)")
    assert reward == -1


def test_every_page_starts_without_errors_and_loads_only_from_its_own_server(run, browser):
    requests, errors = [], []

    async def visit_pages():
        env = MiniWoBEnvironment(browser)
        await env.reset("click-test", 0)
        env.tab.page.on("request", lambda request: requests.append(request.url))
        env.tab.page.on("pageerror", errors.append)
        for task in TASKS:
            await env.reset(task, 0)
        await env.close()

    run(visit_pages())
    assert len(requests) > len(TASKS) and errors == []
    assert [url for url in requests if not url.startswith((f"{serve_directory(get_html_directory())}/", "data:"))] == []


def test_a_page_cannot_load_from_another_server(episode_factory, tmp_path):
    (tmp_path / "outside.txt").write_text("outside")
    page = episode_factory("click-test")
    fetch_script = "fetch('{}', {{mode: 'no-cors'}}).then(() => 'loaded', () => 'refused')"
    assert page.evaluate_js(fetch_script.format("../core/core.css")) == "loaded"
    assert page.evaluate_js(fetch_script.format(f"{serve_directory(tmp_path)}/outside.txt")) == "refused"


@pytest.mark.parametrize("task", ["click-button", "click-checkboxes", "drag-items"])
def test_the_layout_contains_the_instruction(run, env, episode_factory, task):
    instruction = episode_factory(task).evaluate_js("document.querySelector('#query').textContent")
    words = {}
    for _, top, _, bottom, code, word, in_instruction in run(env.read_layout()).chars.tolist():
        assert bool(in_instruction) == (top + bottom < 2 * 50)  # the yellow band is 50 pixels high
        if in_instruction:
            words[word] = words.get(word, "") + chr(code)
    assert list(words.values()) == instruction.split()
