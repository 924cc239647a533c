# ruff: noqa: F811 (fixtures are imported)
"""An expert's element is reached wherever a person could reach it."""

import pytest
from support.task_files import env_factory  # noqa: F401

from pix2act.actions import Done
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.registry import create_demonstrator
from pix2act.episodes import EpisodeKey
from pix2act.errors import Pix2ActError

BUTTON = "<button id=target onclick='top.outcome = true'>Save</button>"
SPACER = "<div style='height: 500px'></div>"
WIDE_ROW = f"<div style='width: 800px; text-align: end'>{BUTTON}</div>"
SIDEBAR = "position: fixed; inset: 0 auto 0 0; width: 100px"
INDENTED = f"<main style='margin-left: 150px'>{SPACER}{BUTTON}</main>"
HEADER = "<header style='position: %s; top: 0; width: 100%%; height: 90px; background: gray'></header>"


def run_expert(page):
    episode = page.run(run_demonstration(page.env, EpisodeKey(page.task, 0), create_demonstrator(page.task), 0))
    return episode.won, [str(step.action) for step in episode.steps if step.action != Done()]


@pytest.mark.parametrize(
    ("html", "first_action"),
    [
        (WIDE_ROW, "scroll 0 150"),
        (f"<html dir=rtl>{WIDE_ROW}", "scroll 0 -150"),
        (f"<div dir=rtl style='overflow: auto; width: 200px'>{WIDE_ROW}</div>", "scroll 0 -100"),
        (
            f"{SPACER}<div style='overflow: auto; height: 90px'>{SPACER}<div style='overflow: auto'>{WIDE_ROW}",
            "scroll 100",
        ),
        (f"<div style='overflow: auto; height: 30px'><p style='height: 60px'></p>{BUTTON}{SPACER}", "scroll 15"),
        (f"<nav style='{SIDEBAR}; overflow: auto'>{SPACER}</nav>{INDENTED}", "hover"),
        (f"<nav style='{SIDEBAR}' onwheel='event.preventDefault()'></nav>{INDENTED}", "hover"),
        (
            f"<nav id=menu style='{SIDEBAR}'></nav>{INDENTED}"
            "<script>addEventListener('wheel', (e) => e.target === menu && e.preventDefault(),"
            "{ passive: false })</script>",
            "scroll 100",
        ),
        (f"{HEADER % 'sticky'}{BUTTON}{SPACER}<script>scrollTo(0, 70)</script>", "scroll -50"),
        (f"{HEADER % 'fixed'}{SPACER}{BUTTON}{SPACER}<script>scrollTo(0, 490)</script>", "scroll -100"),
        (f'{SPACER}<iframe width=200 height=100 srcdoc="{SPACER}{WIDE_ROW}"></iframe>', "scroll 100"),
        (f'<iframe style="scale: 0.6; padding: 20px" srcdoc="{BUTTON}"></iframe>', "click"),
    ],
    ids=[
        *("sideways", "right-to-left page", "right-to-left box", "nested", "short box", "scrolling sidebar"),
        *("wheel listener", "delegated wheel listener", "sticky header", "fixed header", "iframe", "scaled iframe"),
    ],
)
def test_an_element_is_reached(env_factory, html, first_action):
    has_won, actions = run_expert(env_factory(html, expert_js="window.target ?? frames[0].target"))
    assert has_won, actions
    assert actions[0].startswith(first_action), actions


def test_an_option_in_a_short_iframe_is_chosen(env_factory):
    select = "<select onchange='top.outcome = selectedIndex === 2'><option>A<option>B<option id=target>C</select>"
    page = env_factory(f'<iframe height=40 srcdoc="{select}"></iframe>', expert_js="frames[0].target")
    has_won, actions = run_expert(page)
    assert (has_won, len(actions)) == (True, 2)


@pytest.mark.parametrize(
    "html",
    [
        f"{SPACER}{BUTTON}<script>addEventListener('wheel', (e) => e.preventDefault(), {{ passive: false }})</script>",
        f"{SPACER}{BUTTON}<script>onscroll = () => scrollTo(0, 0)</script>",
        f"<body style='overflow: hidden'>{SPACER}{BUTTON}",
        f"<div style='position: fixed; top: 400px'>{BUTTON}</div>{SPACER}",
        f"{SPACER}{BUTTON}<div style='position: fixed; inset: 0'></div>",
    ],
    ids=["canceled wheel", "restored offset", "locked", "fixed", "covered"],
)
def test_an_unreachable_element_stops_the_run(env_factory, html):
    page = env_factory(html, expert_js="target")
    with pytest.raises(Pix2ActError, match="expert_js: no click reaches its <button>"):
        run_expert(page)
    assert len(page.env.history) < 10


def test_an_element_that_becomes_unreachable_ends_the_episode_with_a_warning(env_factory, caplog):
    page = env_factory("<button id=target onclick='hidden = true'>Hide</button>", expert_js="target")
    page.reset().click_element("button")
    assert page.run(create_demonstrator(page.task)(page.env)) is None
    assert "an episode ended because no click reaches its <button>" in caplog.text


@pytest.mark.parametrize(("verb", "event"), [("hover", "mouseenter"), ("right_click", "contextmenu")])
def test_an_expert_names_the_action_on_its_element(env_factory, verb, event):
    html = f"{SPACER}<button id=target on{event}='outcome = true'>File</button>"
    has_won, actions = run_expert(env_factory(html, expert_js=f"({{ {verb}: target }})"))
    assert (has_won, actions[0], actions[-1].split()[0]) == (True, "scroll 100", verb)
