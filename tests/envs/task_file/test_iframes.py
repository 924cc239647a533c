# ruff: noqa: F811 (fixtures are imported)
"""Scrolling, timers and drop-downs in same-origin, cross-origin, sandboxed and nested iframes."""

import pytest
from support.task_files import env_factory, site  # noqa: F401

RED = [255, 0, 0]
SELECT = """<select onchange="top.postMessage(value, '*')"><option>Red<option>Green<option>Blue</select>"""
LISTENER = "<script>const messages = []; onmessage = ({ data }) => messages.push(data)</script>"


@pytest.fixture(params=["same-origin", "cross-origin", "sandboxed", "nested"])
def embed_page(request, env_factory, site):
    """Starts an episode with `html` in an iframe of the given height, at the page's top left corner."""

    def start_episode(html, height=150):
        def create_host(attributes):
            style = f"display: block; border: 0; width: 300px; height: {height}px"
            return f"<!doctype html><body style='margin: 0'><iframe style='{style}' {attributes}></iframe>"

        inner, middle = site({"/": f"<!doctype html>{html}"}), site({})
        middle.pages["/"] = create_host(f"src={inner.url}/")
        attributes = {
            "same-origin": "src=inner.html",
            "cross-origin": f"src={inner.url}/",
            "sandboxed": "sandbox=allow-scripts src=inner.html",
            "nested": f"src={middle.url}/",
        }[request.param]
        page_html = f"{create_host(attributes)}<p style='height: 900px'></p>{LISTENER}"
        return env_factory(page_html, {"inner.html": html}).reset()

    return start_episode


def test_an_iframe_scrolls_on_both_axes_and_then_the_page_does(embed_page):
    page = embed_page("""<p style="width: 900px; height: 900px"></p>
      <script>onscroll = () => top.postMessage([scrollX, scrollY], "*")</script>""")
    page.step("hover 10 10")
    page.step("scroll 100 30")
    assert page.evaluate_js("[messages, scrollY]") == [[[30, 100]], 0]
    page.step("scroll 9999")
    page.step("scroll 50")
    assert page.evaluate_js("scrollY") == 50


def test_an_iframes_timers_follow_the_virtual_clock(embed_page):
    page = embed_page("<script>setInterval(() => top.postMessage(performance.now(), '*'), 700)</script>")
    assert page.evaluate_js("messages") == [700]
    page.step("key Tab")
    assert page.evaluate_js("messages") == [700, 1400]


def test_a_list_extends_beyond_a_short_iframe(embed_page):
    page = embed_page(SELECT, height=40)
    page.step("click 3 2")
    assert page.read_text() == "RedGreenBlue"
    assert page.observe().pixels[30, 10].tolist() == [0x19, 0x67, 0xD2]
    page.click_element("drop-down > :last-child")
    assert (page.evaluate_js("messages"), page.read_text()) == (["Blue"], "")
    for closing_action in ("key Escape", "click 30 25", "click 3 2"):
        page.step("click 3 2")
        assert page.read_text() == "RedGreenBlue"
        page.step(closing_action)
        assert page.read_text() == ""


def test_an_iframe_without_scripts_scrolls(env_factory):
    inner = "<p style='height: 300px'></p><p style='height: 300px; background: red'></p>"
    page = env_factory(f'<iframe sandbox srcdoc="{inner}"></iframe>').reset()
    page.step("hover 10 10")
    page.step("scroll 400")
    assert page.observe().pixels[80, 80].tolist() == RED


def test_a_cross_origin_iframe_that_navigates_or_is_removed_does_not_fail_a_step(env_factory, site):
    other = site(
        {
            "/": "<script>setTimeout(() => (location = '/next'), 1500)</script>",
            "/next": "<script>setInterval(() => top.postMessage(0, '*'), 100)</script>",
        }
    )
    html = f"""<iframe id=child src={other.url}/></iframe>
      <script>onmessage = () => {{ window.child?.remove(); outcome = true }}</script>"""
    assert env_factory(html).reset().step("key Tab") == 1
