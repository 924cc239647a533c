# ruff: noqa: F811 (fixtures are imported)
"""Pop-ups, named windows and downloads. 127.0.0.2 stands for a remote host."""

import time

import pytest
from support.task_files import env_factory, site  # noqa: F401

from pix2act.envs.replay import find_replay_difference
from pix2act.envs.task_file.secret_masks import MASK_COLOR
from pix2act.errors import Pix2ActError

OPENER = """<button onclick="popup = window.open('popup.html', 'login', 'width=150,height=120')">Open</button>"""
ARCHIVE = {"export.zip": "PK\x05\x06" + "\0" * 18}


def test_a_popup_is_shown_at_the_tasks_size_until_it_closes(env_factory):
    popup = """<button onclick="opener.postMessage('token', '*'); window.close()">Allow</button>
      <script>initialSize = [innerWidth, innerHeight]</script>"""
    opener = f"""{OPENER}<script>
      onmessage = ({{ data }}) => (token = data);
      setInterval(() => window.popup?.closed && (outcome = token === "token"), 500);
    </script>"""
    page = env_factory(opener, {"popup.html": popup}).reset()
    assert page.click_element("button") is None
    assert (page.read_text(), page.evaluate_js("initialSize")) == ("Allow", [320, 240])
    assert page.observe().pixels.shape == (240, 320, 3)
    assert page.click_element("button") == 1
    assert page.read_text() == "Open"


@pytest.mark.parametrize(
    "script",
    [
        "const popup = window.open(); fetch('popup.html').then(() => (popup.location = 'popup.html'))",
        "window.open('', 'report'); window.open('popup.html', 'report')",
        "window.open('popup.html', '_blank', 'noopener')",
        "setTimeout(() => window.open('popup.html'), 500)",
        "window.open().document.write('Report<script>setTimeout(() => (outcome = 0.5), 300)</' + 'script>')",
    ],
    ids=["assigned location", "named", "noopener", "timer", "written"],
)
def test_a_scripted_window_is_shown_and_scored_within_the_step(env_factory, script):
    popup = "Report<script>setTimeout(() => (outcome = 0.5), 300)</script>"
    page = env_factory(f'<button onclick="{script}">Open</button>', {"popup.html": popup}).reset()
    assert page.click_element("button") == 0.5
    assert (page.read_text(), len(page.env.tab.page.context.pages)) == ("Report", 2)


def test_the_last_opened_window_is_shown_and_the_shortcut_closes_only_popups(env_factory, site):
    opener = """<button onclick="window.open('/slow'); window.open('/fast')">Open</button>"""
    pages = {"/": opener, "/slow": "Slow", "/fast": "Fast"}
    page, texts = env_factory(url=site(pages).url).reset(), []
    for action in ["click 3 2", *["key ctrl w"] * 3]:
        page.step(action)
        texts.append(page.read_text())
    assert texts == ["Fast", "Slow", "Open", "Open"]


def test_a_script_cannot_close_the_main_window(env_factory):
    assert env_factory("<button onclick='window.close(); outcome = !closed'>Go</button>").reset().step("click 2 2") == 1


def test_a_step_waits_for_the_requests_that_a_popup_makes_as_it_loads(env_factory, site):
    popup = "<script>fetch('/slow').then(() => fetch('/slow')).then(() => (outcome = true))</script>"
    page = env_factory(url=site({"/": OPENER, "/popup.html": popup, "/slow": "Data"}).url).reset()
    assert page.click_element("button") == 1


def test_a_reward_script_may_throw_in_one_window_but_not_in_all(env_factory):
    popup = "<button onclick='delete opener.getReward'>Break</button>"
    opener = f"{OPENER}<script>getReward = () => null</script>"
    page = env_factory(opener, {"popup.html": popup}, reward_js="getReward()").reset()
    assert page.click_element("button") is None
    with pytest.raises(Pix2ActError, match="reward_js: ReferenceError: getReward is not defined"):
        page.click_element("button")


def test_a_popup_has_the_seed_and_the_clock_and_ends_with_its_episode(env_factory, run):
    popup = """<style>@keyframes grow { to { width: 300px } }</style>
      <p style="width: 9px; height: 9px; background: red; animation: grow 5s linear"></p>
      <script>const values = [Math.random(), new Date().toISOString(), localStorage.length]; localStorage.key = 1;
      document.write(values)</script>"""
    html = f"""{OPENER}<script>
      const first = Math.random();
      onclick = () => window.popup ?? window.open("popup.html");
    </script>"""
    page = env_factory(html, {"popup.html": popup})
    digests = set()
    for _ in range(3):
        first_random = page.reset(7).evaluate_js("first")
        assert len(page.env.tab.page.context.pages) == 1
        page.click_element("button")
        assert page.evaluate_js("values") == [first_random, "2024-01-15T12:00:00.000Z", 0]
        styles = "[document.querySelector('p').offsetWidth, getComputedStyle(document.body).caretAnimation]"
        assert page.evaluate_js(styles) == [67, "manual"]  # a fifth of the animation
        digests.add(page.observe().digest)
    assert len(digests) == 1
    assert run(find_replay_difference(page.env, page.task)) is None


def test_a_popup_cannot_reach_an_unlisted_host(env_factory, site):
    other = site({"/": "There"}, "127.0.0.2")
    page = env_factory(f"<a href='{other.url}/' target=_blank>Go there</a>").reset()
    assert page.click_element("a") is None
    assert (other.connections, page.env.tab.requests.blocked_hosts) == (0, {"127.0.0.2"})


@pytest.mark.parametrize(("popup_host", "expected"), [("127.0.0.2", True), ("127.0.0.3", False)])
def test_a_popups_dialogs_follow_its_host(env_factory, site, popup_host, expected):
    html = "<script>answers = [confirm('Early')]; onclick = () => answers.push(confirm('Late'))</script>"
    popup = site({"/": html}, popup_host)
    opener = site({"/": f"<a href='{popup.url}/' target=_blank>Open</a>"}, "127.0.0.2")
    page = env_factory(url=opener.url, dialogs="accept").reset()
    page.click_element("a")
    assert page.read_text() == "Early"
    page.step("click 5 5")
    assert page.evaluate_js("answers") == [expected] * 2


def test_secrets_are_typed_and_masked_in_each_window(env_factory, monkeypatch):
    monkeypatch.setenv("TEST_TOKEN", "correct-horse")
    field = "<input maxlength=4 style='display: block'>"
    page = env_factory(field + OPENER, {"popup.html": field}, secrets={"token": "TEST_TOKEN"}).reset()
    for next_action in ("click 3 5", "key ctrl w"):
        page.click_element("input")
        page.step("keys {token}")
        assert page.evaluate_js("document.querySelector('input').value") == "corr"
        assert tuple(page.observe().pixels[18, 20]) == MASK_COLOR
        page.step(next_action)
    assert (page.read_text(), tuple(page.observe().pixels[18, 20])) == ("Open", MASK_COLOR)


@pytest.mark.parametrize(("copied", "pasted"), [("A-17", "A-17"), ("correct-horse", "")])
def test_the_clipboard_reaches_another_hosts_window_unless_it_holds_a_secret(
    env_factory, site, monkeypatch, copied, pasted
):
    monkeypatch.setenv("TEST_TOKEN", "correct-horse")
    other = site({"/": "<input id=field>"})
    html = f"""<button onclick="navigator.clipboard.writeText('{copied}'); window.open('{other.url}/')">Go</button>"""
    page = env_factory(html, secrets={"token": "TEST_TOKEN"}).reset()
    page.click_element("button")
    page.click_element("input")
    page.step("key ctrl v")
    assert page.evaluate_js("field.value") == pasted


def test_a_drop_down_works_in_a_written_document(env_factory):
    html = """<button onclick="window.open().document.write('<select><option>Red<option>Blue</select>')"></button>"""
    page = env_factory(html).reset()
    page.click_element("button")
    page.click_element("select")
    assert page.read_text() == "RedRedBlue"


@pytest.mark.parametrize("target", ["_self", "_blank"])
@pytest.mark.parametrize("href", ["export.zip", "redirect.html"])
def test_a_download_leaves_the_agent_on_the_linking_page(env_factory, href, target):
    files = ARCHIVE | {"redirect.html": "<script>location = 'export.zip'</script>"}
    page = env_factory(f"<a href={href} target={target}>Export</a>", files).reset()
    start_time = time.monotonic()
    page.click_element("a")
    page.observe()
    assert time.monotonic() - start_time < 4
    assert (page.read_text(), len(page.env.tab.page.context.pages)) == ("Export", 1)
