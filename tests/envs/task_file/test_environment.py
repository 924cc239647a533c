# ruff: noqa: F811 (fixtures are imported)
import re

import pytest
from support.task_files import env_factory, site  # noqa: F401

from pix2act.browser import tab as tab_module
from pix2act.envs.pool import run_episodes
from pix2act.envs.replay import find_replay_difference
from pix2act.episodes import EpisodeKey
from pix2act.errors import PageError, Pix2ActError


def test_clicks_land_on_the_page_below_the_header_at_the_largest_size(env_factory):
    page = env_factory(
        "<script>onclick = (e) => at = [e.x, e.y]</script>", viewport="1920x1080", instruction="<b>Go</b>"
    )
    frame = page.reset().observe()
    assert (frame.pixels.shape, frame.header, page.read_text()) == ((1104, 1920, 3), 24, "<b>Go</b>")
    for action, pixel in [("click 0 0", [4, 4]), ("click 239 134", [1916, 1076])]:
        page.step(action)
        assert page.evaluate_js("at") == pixel


@pytest.mark.parametrize("url", ["page.html", "page.html#part"])
def test_reset_clears_all_page_state(env_factory, url):
    html = """<body style="height: 900px"><input><script>
      const random_value = Math.random();
      const save = () => { localStorage.a = sessionStorage.a = window.name = "x"; document.cookie = "a=1" };
      const found = [localStorage.length, sessionStorage.length, document.cookie, window.name, history.state];
      onpagehide = onbeforeunload = save;
      onclick = () => { save(); history.pushState("moved", ""); indexedDB.open("db") };
    </script>"""
    page = env_factory(html, url=url)
    first, random_value = page.reset(7).observe(), page.evaluate_js("random_value")
    page.click_element("input")
    page.step("keys typed")
    page.step("scroll 100")
    assert page.evaluate_js("[scrollY, localStorage.a]") == [100, "x"]
    assert page.reset(7).observe().digest == first.digest
    assert page.evaluate_js("[...found, history.length, random_value]") == [0, 0, "", "", None, 1, random_value]
    assert page.evaluate_js("indexedDB.databases()") == []
    assert page.reset(7 + 2**32).evaluate_js("random_value") != random_value


def test_a_step_waits_for_the_pages_database(env_factory):
    html = """<script>
      const ended = (work, kind) => new Promise((resolve) => work.addEventListener(kind, resolve));
      onclick = async () => {
        const opening = indexedDB.open("notes");
        opening.onupgradeneeded = () => opening.result.createObjectStore("notes");
        await ended(opening, "success");
        for (let note = 0; note < 40; note++) {
          const saving = opening.result.transaction("notes", "readwrite");
          saving.objectStore("notes").put("text", note);
          await ended(saving, "complete");
        }
        outcome = true;
      };
    </script>"""
    assert env_factory(html).reset().step("click 5 5") == 1


def test_a_transaction_that_never_ends_does_not_hang_a_step(env_factory):
    html = """<script>
      const opening = indexedDB.open("notes");
      const count = (notes) => (notes.count().onsuccess = () => count(notes));
      opening.onupgradeneeded = () => count(opening.result.createObjectStore("notes"));
      onclick = () => (outcome = opening.transaction !== null);
    </script>"""
    assert env_factory(html).reset().step("click 5 5") == 1


CHAIN_OF_TASKS = """<script>
  const { port1, port2 } = new MessageChannel();
  const [post, count] = [(left) => %s.postMessage(left), %s];
  port1.onmessage = onmessage = ({ data: left }) => {
    for (let turn = 0; turn < 1e5; turn++) window.sum = Math.sin(turn);
    left ? post(left - 1) : (outcome = true);
  };
  onclick = () => post(count);
</script>"""


@pytest.mark.parametrize("channel", ["port2", "window"])
def test_a_step_waits_for_rendering_that_is_split_into_tasks(env_factory, channel):
    assert env_factory(CHAIN_OF_TASKS % (channel, 30)).reset().step("click 5 5") == 1


def test_tasks_that_never_end_are_waited_for_once(env_factory):
    page = env_factory(CHAIN_OF_TASKS % ("port2", "Infinity")).reset()
    assert page.step("click 5 5") is None
    assert (
        page.evaluate_js("window.draws = 0, pix2act.drawAfterWork(() => port2.postMessage(++draws)).then(() => draws)")
        == 1
    )


def test_session_storage_is_cleared_after_a_visit_to_another_site(env_factory, site):
    other = site({"/": "Elsewhere"})
    page = env_factory(
        f"<a href='{other.url}/' onclick='sessionStorage.a = 1'>Leave</a>", reward_js="document.links[0].none"
    )
    assert page.reset().click_element("a") is None  # reward_js throws there, which is not an error in the task file
    assert page.read_text() == "Elsewhere"
    assert page.reset().evaluate_js("sessionStorage.length") == 0


@pytest.mark.parametrize(
    "control",
    [
        "<a id=go href=done.html>Go on</a>",
        "<a id=go href=done.html target=_blank>Go on</a>",
        "<form action=done.html method=post target=report><button id=go>Go on</button></form>",
        "<button id=go onclick=\"window.open('done.html')\">Go on</button>",
        "<button id=go onclick=\"setTimeout(() => location = 'done.html', 500)\">Go on</button>",
    ],
)
def test_a_step_ends_on_the_page_that_it_led_to(env_factory, control):
    page = env_factory(control, {"done.html": "Done<script>setTimeout(() => outcome = 0.5, 300)</script>"})
    assert page.reset().click_element("#go") == 0.5
    assert page.read_text() == "Done"
    assert page.reset().read_text() == "Goon"
    assert len(page.env.tab.page.context.pages) == 1


@pytest.mark.parametrize(("dialogs", "answers"), [("accept", [True, "Ada"]), ("dismiss", [False, None])])
def test_dialogs_are_answered_and_their_messages_shown(env_factory, dialogs, answers):
    html = """<script>
      alert("Welcome");
      onbeforeunload = (event) => event.preventDefault();
      onclick = () => { alert("Saved"); answers = [confirm("Sure?"), prompt("Name?", "Ada")] };
    </script>"""
    page = env_factory(html, dialogs=dialogs).reset()
    page.step("click 5 5")
    assert (page.evaluate_js("answers"), page.read_text()) == (answers, "SavedSure?Name?")
    page.step("key Tab")
    assert page.observe().header == 0
    assert page.reset().read_text() == ""


@pytest.mark.parametrize("loop", ["while (true);", "while (true) alert(1)"])
def test_an_infinite_loop_fails_only_one_episode(env_factory, monkeypatch, loop):
    page = env_factory(f"Ready<script>onclick = () => {{ {loop} }}</script>").reset()
    with monkeypatch.context() as patch, pytest.raises(PageError, match="did not answer"):
        patch.setattr(tab_module, "CALL_TIMEOUT_SECONDS", 0.5)
        page.step("click 5 5")
    assert page.reset().read_text() == "Ready"


@pytest.mark.parametrize("wrapper", ["{}", "<dialog id=box>{}</dialog><script>box.showModal()</script>"])
def test_a_native_drop_down_can_be_seen_and_clicked(env_factory, wrapper):
    select = """<select onchange="changes.push(value)">
      <option>Red<option disabled>Gone<optgroup label=Cool><option>Sky blue<option>Sky grey</select>"""
    page = env_factory(wrapper.format(select) + "<script>changes = []</script>").reset()
    page.click_element("select")
    opened = page.observe()
    assert page.read_text() == "RedRedGoneCoolSkyblueSkygrey"
    x, y = page.get_center("drop-down > :first-child")
    assert opened.pixels[round(y), round(x) + 25].tolist() == [0x19, 0x67, 0xD2]
    page.click_element("drop-down > :nth-child(2)")
    assert page.evaluate_js("changes") == []
    page.click_element("drop-down > :nth-child(4)")
    assert (page.evaluate_js("changes"), page.read_text()) == (["Sky blue"], "Skyblue")
    page.step("key Space")
    assert "Gone" in page.read_text()
    for action in ("key ArrowDown", "key Enter"):
        page.step(action)
    assert page.read_text() == "Skygrey"


def test_labels_cover_what_components_draw(env_factory):
    html = """<div><template shadowrootmode=open>Own <button><slot></slot></button> <slot name=none>Spare</slot>
      <input value=Typed></template>Slotted <b>Bold</b><i slot=missing>Unseen</i></div>"""
    assert env_factory(html).reset().read_text() == "OwnSlottedBoldSpareTyped"


@pytest.mark.parametrize(
    ("html", "keys", "message"),
    [
        ("<script>let (</script>", {"setup_js": "go()"}, "setup_js: ReferenceError: go is not.*threw.*page.html:1"),
        ("<script src=app.js></script>", {"setup_js": "go()"}, "setup_js: .*could not load app.js"),
        ("", {"instruction_js": "window.goal"}, "instruction_js: it gave undefined, not text"),
        ("", {"reward_js": "a b"}, "reward_js: SyntaxError"),
        ("", {"reward_js": "false"}, "reward_js: it gives a reward of -1 before any action"),
        ("<script>onclick = () => outcome = 5</script>", {}, "reward_js: it gave 5, not null, a boolean or"),
    ],
)
def test_an_invalid_script_stops_the_run_and_names_its_key(env_factory, html, keys, message):
    with pytest.raises(Pix2ActError, match=f"task.yaml: {message}") as error_info:
        env_factory(html, **keys).reset().step("click 5 5")
    assert not isinstance(error_info.value, PageError)


def test_an_unreachable_page_stops_the_run_at_its_first_episode(env_factory, site, run):
    server = site({})
    page = env_factory(url=f"{server.url}/gone")
    with pytest.raises(Pix2ActError, match=r"task.yaml: url: .*/gone answers with status 404"):
        page.reset()
    server.stop()
    finished = []
    keys = [EpisodeKey(page.task, seed) for seed in range(50)]
    with pytest.raises(Pix2ActError, match=r"task.yaml: url: net::ERR_CONNECTION_REFUSED"):
        run(
            run_episodes(
                keys,
                lambda env, key: env.reset(*key),
                lambda *result: finished.append(result),
                concurrency=2,
            )
        )
    assert not finished


def test_a_nondeterministic_page_is_detected(env_factory, run):
    html = "<script>onclick = () => document.body.append(%s)</script><body>"
    deterministic = env_factory(html % "Math.random(), new Date()")
    assert run(find_replay_difference(deterministic.env, deterministic.task)) is None
    nondeterministic = env_factory(
        url="nondeterministic.html", files={"nondeterministic.html": html % "crypto.randomUUID()"}
    )
    difference = run(find_replay_difference(nondeterministic.env, nondeterministic.task))
    assert re.fullmatch(r"the pixels of two \w+ of seed \d+ differ after action 1 \(click \d+ \d+\)", difference)


@pytest.mark.parametrize(
    "css",
    [
        "html { background: #000 }",
        "html { background: #fff; display: flex; gap: 9px }",
        ":root * { position: relative; background: #f00 !important; border: 3px solid #00f !important }",
    ],
)
def test_the_forced_repaint_is_invisible_in_frames_and_to_the_page(env_factory, browser, run, css):
    html = f"""<title>Unseen</title><style>{css}</style><body style="margin: 0; color: #888">Words<script>
      const mutations = [];
      const observer = new MutationObserver((records) => mutations.push(...records));
      onload = () => observer.observe(document, {{subtree: 1, attributes: 1}});
    </script>"""
    page = env_factory(html).reset()
    reference_tab = run(browser.open_tab((320, 240)))
    run(reference_tab.open_url(page.env.tab.page.url))
    expected_pixels = run(reference_tab.capture_screenshot())
    run(reference_tab.close())
    opacities = set()
    for _ in range(8):
        page.step("click 5 5")
        opacities.add(page.evaluate_js("getComputedStyle(document.head).opacity"))
        assert (run(page.env.tab.capture_screenshot()) == expected_pixels).all()
    assert len(opacities) > 1
    assert page.evaluate_js("[mutations.length, document.getAnimations().length]") == [0, 0]
