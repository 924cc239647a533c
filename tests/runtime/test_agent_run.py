# ruff: noqa: F811 (fixtures are imported)
import asyncio
import runpy
import time

import numpy as np
import pytest
from playwright.async_api import async_playwright
from playwright.sync_api import sync_playwright
from support.scripted_agent import ScriptedAgent
from support.task_files import EXAMPLES, BlockingEnvironment, site  # noqa: F401

from pix2act.actions import Done
from pix2act.agent import Agent
from pix2act.browser.chromium import find_browser
from pix2act.browser.scripts import load_script
from pix2act.envs.registry import create_demonstrator, resolve_tasks
from pix2act.envs.task_file.secret_masks import MASK_COLOR
from pix2act.errors import Pix2ActError

VIEWPORT = {"width": 320, "height": 240}
STYLE = "<style>body { margin: 0 } button, input, select { display: block; width: 200px; height: 40px }</style>"
COUNTER = f"{STYLE}<button onclick='this.textContent = ++count'>0</button><button>No</button><script>count = 0</script>"
SELECT = f"{STYLE}<select onchange='top.postMessage(this.value, `*`)'><option>A<option>B<option>C</select>"
PASSWORD = "correct-horse-9"


@pytest.fixture(scope="class")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
def open_page(chromium):
    def create_page(html_or_url, **options):
        page = chromium.new_page(**({"viewport": VIEWPORT} | options))
        (page.goto if html_or_url.startswith(("http", "file")) else page.set_content)(html_or_url)
        return page

    yield create_page
    for context in chromium.contexts:
        context.close()


def run_script(page, *answers, **options):
    return ScriptedAgent(*answers).run(page, "Go", **({"settle_seconds": 0.05} | options))


def list_actions(result):
    return [str(step.action) for step in result.steps]


def record_expert_episode(name, browser, run):
    """The environment's frames and the expert's actions for seed 3."""
    env = BlockingEnvironment(resolve_tasks([str(EXAMPLES / f"{name}.yaml")])[0], browser, run).reset(3)
    demonstrator, frames, actions, reward = create_demonstrator(env.task), [env.observe()], [], None
    while reward is None:
        actions.append(run(demonstrator(env.env)).target.action)
        reward = env.step(actions[-1])
        frames.append(env.observe())
    run(env.env.close())
    return frames, actions


class TestSyncPage:
    @pytest.mark.parametrize("name", ["expense", "orders"])
    def test_frames_equal_those_of_training(self, open_page, browser, run, name):
        frames, actions = record_expert_episode(name, browser, run)
        page = open_page("<p>")
        page.add_init_script(f"{load_script('user_random.js', 'pix2act.envs.task_file')} seedRandom('3')")
        page.goto((EXAMPLES / f"{name}.html").as_uri())
        result = ScriptedAgent(*actions, "done").run(page, page.evaluate("newEpisode(); goal"), settle_seconds=0.05)
        assert (result.status, page.evaluate("outcome")) == ("done", True)
        for step, frame in zip(result.steps, frames, strict=True):
            # Chromium's default raster flags change a few antialiased pixels slightly.
            assert np.abs(step.frame.pixels.astype(int) - frame.pixels).max() <= 8, step.action

    def test_done_returns_at_once_and_nothing_is_left_behind(self, open_page):
        page = open_page(SELECT)
        state = """[document.documentElement.outerHTML, document.adoptedStyleSheets.length, "pix2act" in window,
            String(HTMLSelectElement.prototype.showPicker)]"""
        before = page.evaluate(state)
        result = run_script(page, "click 2 2", "done", "click 2 9")
        assert (result.status, list_actions(result)) == ("done", ["click 2 2", "done"])
        assert page.evaluate(state) == before
        event = "new MouseEvent('mousedown', {cancelable: true})"
        assert page.evaluate(f"document.querySelector('select').dispatchEvent({event})")

    @pytest.mark.parametrize(
        ("options", "status", "count"),
        [
            ({"until": lambda page: page.evaluate("count") == 2}, "until", 2),
            ({"until": "count === 0 && []"}, "until", 0),
            ({"max_steps": 3}, "max_steps", 3),
            ({"before_action": lambda step: "'1'" not in step.description}, "vetoed", 1),
            ({"before_action": lambda step: None, "max_steps": 1}, "max_steps", 1),
        ],
    )
    def test_end_conditions(self, open_page, options, status, count):
        result = run_script(page := open_page(COUNTER), "click 2 2", **options)
        assert (result.status, len(result.steps), page.evaluate("count")) == (status, count, count)

    def test_done_does_not_count_as_a_step(self, open_page):
        assert run_script(open_page(COUNTER), "click 2 2", "done", max_steps=1).status == "done"

    def test_candidates_are_pooled_only_on_one_control(self, open_page):
        page = open_page(COUNTER)
        result = run_script(page, {"click 2 4": 0.2, "click 2 5": 0.2})
        assert (result.status, str(result.rejected_step.action), page.evaluate("count")) == (
            "uncertain",
            "click 2 4",
            0,
        )
        result = run_script(page, {f"click {column} 2": 0.02 for column in range(20)}, max_steps=1)
        assert (result.steps[0].probability, page.evaluate("count")) == (pytest.approx(0.4), 1)

    def test_a_failed_action_is_not_followed_by_the_second_best(self, open_page):
        result = run_script(page := open_page(COUNTER), {"click 30 20": 0.5, "click 2 2": 0.5})
        assert (result.status, list_actions(result), page.evaluate("count")) == ("uncertain", ["click 30 20"], 0)

    def test_an_element_that_moved_during_confirmation_is_not_clicked(self, open_page):
        page = open_page(COUNTER)
        result = run_script(
            page, "click 2 2", before_action=lambda _: page.evaluate("document.body.firstChild.remove()")
        )
        assert (result.status, result.steps) == ("uncertain", [])

    def test_an_agent_without_done_needs_an_end_condition(self, open_page):
        agent, page = ScriptedAgent({Done(): 0.6, "click 2 2": 0.4}, has_learned_done=False), open_page(COUNTER)
        with pytest.raises(Pix2ActError, match="`until` or `max_steps`"):
            agent.run(page, "Go")
        assert list_actions(agent.run(page, "Go", max_steps=1, settle_seconds=0)) == ["click 2 2"]

    @pytest.mark.parametrize("options", [{"device_scale_factor": 2}, {"viewport": None, "no_viewport": True}])
    def test_frames_are_in_css_pixels_and_the_clock_is_real(self, open_page, options):
        page = open_page(COUNTER, **options)
        grid = run_script(page, "click 2 2", "done").final_frame.grid
        assert [grid.width, grid.height, 1] == page.evaluate("[innerWidth, innerHeight, count]")
        assert page.evaluate("Date.now() / 1000") == pytest.approx(time.time(), abs=5)

    def test_it_waits_for_a_timer_a_request_and_an_animation(self, open_page, site):
        script = """onclick = () => setTimeout(async () => {
            await fetch("/slow");
            await document.body.animate({opacity: [0, 1]}, 700).finished;
            window.isReady = true }, 100)"""
        page = open_page(site({"/": f"<body>Text<script>{script}</script>"}).url)
        assert run_script(page, "click 2 2", until="window.isReady", max_steps=1, settle_seconds=0.3).status == "until"

    def test_scrolling_turns_the_wheel(self, open_page):
        page = open_page("<div style='width: 2000px; height: 2000px'>Text</div>")
        run_script(page, "scroll 100 50", "done")
        assert page.evaluate("[scrollY, scrollX]") == [100, 50]

    def test_it_follows_a_popup_and_returns_to_the_opener(self, open_page, site):
        popup = f"{STYLE}<button onclick='opener.count = 10; window.close()'>Pick</button>"
        opener = f"{COUNTER}<script>onclick = (e) => e.y > 100 && open('/popup', '', 'width=200,height=150')</script>"
        page = open_page(site({"/": opener, "/popup": popup}).url)
        result = run_script(page, "click 2 20", "click 2 2", "click 3 2", "done", settle_seconds=0.4)
        assert (result.status, page.evaluate("count")) == ("done", 11)

    @pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2"])
    def test_a_drop_down_in_a_short_iframe_can_be_used(self, open_page, site, host):
        server = site({"/select": SELECT}, host)
        html = f"""{STYLE}<iframe src="{server.url}/select" style="border: 0; height: 45px"></iframe>
            <script>onmessage = (event) => (window.choice = event.data)</script>"""
        server.pages["/"] = html
        page = open_page((server if host == "127.0.0.1" else site({"/": html})).url)
        run_script(page, "click 2 2", "click 2 11", "done", settle_seconds=0.2)
        assert page.evaluate("window.choice") == "C"

    @pytest.mark.parametrize("has_listener", [False, True])
    def test_a_dialog_is_left_to_the_caller_and_shown(self, open_page, has_listener):
        page = open_page("<body><script>onclick = () => (window.answer = confirm('Sure?'))</script>")
        if has_listener:
            page.on("dialog", lambda dialog: dialog.accept())
        first, second = run_script(page, "click 2 2", "done").steps
        assert page.evaluate("answer") is has_listener
        assert second.frame.header > first.frame.header

    def test_a_secret_is_typed_and_masked_only_on_the_starting_host(self, open_page, site):
        other = site({"/": f"{STYLE}<input>"}, "127.0.0.2")
        page = open_page(site({"/": f"{STYLE}<input><iframe src='{other.url}' style='border: 0'></iframe>"}).url)
        actions = ["click 2 2", "keys {password}", "click 2 7", "keys {password}", "done"]
        result = run_script(page, *actions, secrets={"password": PASSWORD})
        assert [frame.input_value("input") for frame in page.frames] == [PASSWORD, ""]
        frame = result.final_frame
        assert (frame.pixels[frame.header + 10 : frame.header + 30, 30:150] == MASK_COLOR).all()
        assert list_actions(result) == actions
        assert PASSWORD not in repr(result)
        with pytest.raises(Pix2ActError, match=r"until: .*\{password\}"):
            run_script(page, "done", secrets={"password": PASSWORD}, until=f"throw new Error('{PASSWORD}')")

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"max_steps": 0}, "max_steps must be an integer >= 1, got 0"),
            ({"until": True}, "until must be a function"),
            ({"secrets": {"password": None}}, "password: the value must be a string"),
        ],
    )
    def test_bad_arguments_are_refused(self, open_page, options, message):
        with pytest.raises(Pix2ActError, match=message):
            run_script(open_page(COUNTER), "done", **options)


def test_run_async_awaits_its_callbacks():
    async def run_episode():
        async with async_playwright() as playwright:
            page = await (await playwright.chromium.launch(executable_path=find_browser())).new_page(viewport=VIEWPORT)
            await page.set_content(COUNTER)
            agent = ScriptedAgent("click 2 2")
            with pytest.raises(Pix2ActError, match="run_async"):
                agent.run(page, "Go")
            return await agent.run_async(page, "Go", until=lambda page: page.evaluate("count > 1"), settle_seconds=0)

    result = asyncio.run(run_episode())
    assert (result.status, len(result.steps)) == ("until", 2)


def test_the_example_script_files_a_claim(monkeypatch, capsys):
    class ExpenseAgent(ScriptedAgent):
        def run(self, page, instruction):
            goal = page.evaluate("wanted")
            assert goal["merchant"] in instruction
            self.answers = [
                *("click 20 9", f"keys {goal['merchant']}", "key Tab", f"keys {goal['amount']}"),
                *("key Tab", f"keys {goal['category']}", "key Tab", *["key Space"] * goal["billable"]),
                *("key Enter", "done"),
            ]
            return super().run(page, instruction, settle_seconds=0)

    monkeypatch.setattr(Agent, "load", lambda directory: {"trained": ExpenseAgent()}[directory])
    monkeypatch.setattr("sys.argv", ["run_agent.py", "trained"])
    runpy.run_path(str(EXAMPLES / "run_agent.py"))
    assert capsys.readouterr().out == "done True\n"
