# ruff: noqa: F811 (fixtures are imported)
"""The keyboard, mouse, wheel and clipboard on a user's page."""

import pytest
from support.task_files import env_factory  # noqa: F401

from pix2act.actions import CHARACTER_KEYS, NAMED_KEYS, Key
from pix2act.browser.inputs import create_key_events

TALL_PARAGRAPH = "<p style='height: 900px'>Words</p>"
PANE_STYLE = "height: 150px; overflow: auto"


def test_every_key_event_matches_playwrights_keyboard(env_factory, run):
    html = """<script>const events = [];
      onkeydown = (event) => !events.push([event.key, event.code, event.keyCode]) </script>"""
    page, keys = env_factory(html).reset(), NAMED_KEYS + CHARACTER_KEYS
    for key in keys:
        run(page.env.tab.send_commands(create_key_events(Key(key))))
        run(page.env.tab.page.keyboard.press(key))
    events = page.evaluate_js("events")
    assert len(events) == 2 * len(keys)
    assert events[::2] == events[1::2]


def test_native_drag_and_drop_works_even_after_an_episode_that_ended_in_a_drag(env_factory):
    html = """<div draggable=true style="height: 80px" ondragstart="setTimeout(() => (isLifted = true))">Card</div>
    <div style="height: 120px" ondragover="window.isLifted && event.preventDefault()" ondrop="outcome = true"></div>"""
    page = env_factory(html)
    for last_action, reward in [("end_drag 10 18", 1), ("begin_drag 10 18", None), ("end_drag 10 18", 1)]:
        page.reset().step("begin_drag 10 4")
        assert page.step(last_action) == reward


@pytest.mark.parametrize(
    ("threshold", "end", "distance"), [(1, 25, 158), (5, 25, 154), (10, 25, 148), (1, 6, 6), (1, 5, 0)]
)
def test_a_drag_that_is_measured_from_its_threshold_covers_nearly_the_full_distance(
    env_factory, threshold, end, distance
):
    html = f"""<script>let [pressedAt, liftedAt, distance] = [null, null, 0];
      onpointerdown = (event) => (pressedAt = event.x);
      onpointermove = (event) => {{
        if (event.buttons && event.x - pressedAt > {threshold}) distance = event.x - (liftedAt ??= event.x);
      }};
    </script>"""
    page = env_factory(html).reset()
    page.step("begin_drag 5 5")
    page.step(f"end_drag {end} 5")
    assert page.evaluate_js("distance") == distance


@pytest.mark.parametrize("action", ["click 5 6", "double_click 5 6"])
def test_the_pointer_moves_to_where_it_clicks(env_factory, action):
    page = env_factory(
        "<script>onpointermove = (e) => at = [e.x, e.y]; onpointerdown = () => pressedAt = at</script>"
    ).reset()
    page.step(action)
    assert page.evaluate_js("pressedAt") == [44, 52]


@pytest.mark.parametrize(
    ("html", "inner"),
    [
        (
            f'<div id=box><template shadowrootmode=open><div style="{PANE_STYLE}">{TALL_PARAGRAPH}</template>',
            "box.shadowRoot.firstChild",
        ),
        (
            f'<div id=box><template shadowrootmode=open><div style="{PANE_STYLE}"><slot></template>{TALL_PARAGRAPH}',
            "box.shadowRoot.firstChild",
        ),
        (f'<div><iframe srcdoc="{TALL_PARAGRAPH}"></iframe>', "frames[0].document.scrollingElement"),
    ],
    ids=["shadow root", "slot", "frame"],
)
def test_the_wheel_scrolls_the_innermost_box_and_then_the_window(env_factory, html, inner):
    page = env_factory(f"{html}</div>{TALL_PARAGRAPH}<form name=host></form>").reset()  # which makes a `document.host`
    page.step("click 10 10")
    page.step("scroll 100")
    assert page.evaluate_js(f"[{inner}.scrollTop, scrollY]") == [100, 0]
    page.step("scroll 9999")
    page.step("scroll 50")
    assert page.evaluate_js("scrollY") == 50


@pytest.mark.parametrize(
    "html",
    [
        "<body style='overflow: hidden'>",
        "<html style='overflow: hidden'>",
        f"<div style='{PANE_STYLE}; overscroll-behavior: contain'></div>",
    ],
)
def test_the_wheel_does_not_scroll_a_locked_window(env_factory, html):
    page = env_factory(html + TALL_PARAGRAPH).reset()
    page.step("click 10 10")
    page.step("scroll 100")
    assert page.evaluate_js("scrollY") == 0


def test_a_script_can_cancel_the_wheel_event(env_factory, run):
    html = """<script>const events = [];
      const take = (event) => {
        events.push([event.target.localName, event.x, event.y, event.deltaY, Math.sign(event.wheelDeltaY)]);
        event.preventDefault();
      };
      addEventListener("wheel", take, { passive: false });
    </script>"""
    page = env_factory(html + TALL_PARAGRAPH).reset()
    page.step("click 10 10")
    page.step("scroll 100")
    run(page.env.tab.page.mouse.move(84, 84))
    run(page.env.tab.page.mouse.wheel(0, 100))
    page.step("key Enter")
    emulated_event, native_event = page.evaluate_js("events")
    assert (emulated_event, page.evaluate_js("scrollY")) == (native_event, 0)


EDITOR = """<input value=abc><script>
  const pasted = [];
  document.onpaste = (event) => {
    pasted.push(...event.clipboardData.types.map((type) => [type, event.clipboardData.getData(type)]));
    event.preventDefault();
  };
</script>"""


def test_a_paste_handler_gets_only_its_own_episodes_clipboard(env_factory):
    page = env_factory(EDITOR).reset()
    page.click_element("input")
    for action in ["key ctrl a", "key ctrl x", "key ctrl v"]:
        page.step(action)
    assert page.evaluate_js("[document.querySelector('input').value, pasted]") == ["", [["text/plain", "abc"]]]
    page.reset().click_element("input")
    page.step("key ctrl v")
    assert page.evaluate_js("pasted") == []


def test_data_set_by_a_copy_handler_is_pasted(env_factory):
    html = "<script>document.oncopy = (event) => !!event.clipboardData.setData('text/html', '<b>Bold</b>')</script>"
    page = env_factory(EDITOR + html).reset()
    page.click_element("input")
    for action in ["key ctrl a", "key ctrl c", "key ctrl v"]:
        page.step(action)
    assert page.evaluate_js("pasted") == [["text/html", "<b>Bold</b>"]]


@pytest.mark.parametrize("copy", ["writeText('A-17')", "write([new ClipboardItem({ 'text/plain': 'A-17' })])"])
def test_a_copy_buttons_text_can_be_pasted_on_the_next_page(env_factory, copy):
    html = f"""<button onclick="navigator.clipboard.{copy}.then(() => location = 'form.html')">Copy</button>"""
    page = env_factory(html, {"form.html": "<input id=code>"}).reset()
    page.click_element("button")
    page.click_element("input")
    page.step("key ctrl v")
    read = "navigator.clipboard.read().then(async ([item]) => (await item.getType('text/plain')).text())"
    assert page.evaluate_js(f"Promise.all([code.value, navigator.clipboard.readText(), {read}])") == ["A-17"] * 3
    assert page.reset().evaluate_js("navigator.clipboard.readText()") == ""


def test_modifier_keys_match_playwrights_keyboard(env_factory, run):
    html = """<script>const events = [];
      onkeydown = onkeyup = (e) => void events.push([e.type, e.key, e.code, e.ctrlKey, e.altKey, e.shiftKey]);
    </script>"""
    page = env_factory(html).reset()
    page.step("key ctrl alt shift k")
    run(page.env.tab.page.keyboard.press("Control+Alt+Shift+KeyK"))
    events = page.evaluate_js("events")
    assert (len(events), events[:8]) == (16, events[8:])


def test_named_keys_and_shortcuts_edit_a_field(env_factory):
    page, values = env_factory("<input id=field>").reset(), []
    page.click_element("input")
    page.step("keys one two")
    for keys in (["ctrl shift ArrowLeft", "shift Delete"], ["Home", "ctrl shift v"], ["ctrl z"], ["ctrl shift z"]):
        for key in keys:
            page.step(f"key {key}")
        values.append(page.evaluate_js("field.value"))
    assert values == ["one ", "twoone ", "one ", "twoone "]


def test_page_keys_scroll_within_their_step(env_factory):
    page, offsets = env_factory("<body style='margin: 0; height: 1000px'>").reset(), []
    for key in ("PageDown", "End", "Home"):
        page.step(f"key {key}")
        offsets.append(page.evaluate_js("scrollY"))
    assert offsets == [210, 760, 0]


def test_hover_and_right_click_with_a_held_button(env_factory):
    html = """<script>const events = [];
      onmousedown = onmouseup = oncontextmenu = (e) => void events.push([e.type, e.button, e.x]);
      onmousemove = (e) => (lastMove = [e.x, e.buttons]) </script>"""
    page = env_factory(html).reset()
    page.step("begin_drag 2 2")
    page.step("hover 10 2")
    assert page.evaluate_js("lastMove") == [84, 1]
    page.step("right_click 20 2")
    secondary_events = [[event_type, 2, 164] for event_type in ("mousedown", "contextmenu", "mouseup")]
    assert page.evaluate_js("events") == [["mousedown", 0, 20], ["mouseup", 0, 164], *secondary_events]


def test_escape_closes_a_drop_down_but_not_its_dialog(env_factory):
    page = env_factory("<dialog id=box><select><option>Red</select></dialog><script>box.showModal()</script>").reset()
    page.click_element("select")
    page.step("key Escape")
    assert page.read_text() == "Red"
