# ruff: noqa: F811 (fixtures are imported)
"""A secret's value reaches the task's page, and no frame, label, step, log or error."""

import logging
import traceback

import numpy as np
import pytest
from support.task_files import env_factory, site  # noqa: F401

from pix2act.actions import Keys
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.registry import create_demonstrator
from pix2act.envs.task_file import requests as requests_module
from pix2act.envs.task_file.secret_masks import MASK_COLOR
from pix2act.episodes import EpisodeKey
from pix2act.errors import Pix2ActError

# Equal in length and different in every character, so frames in a monospace font differ only if they show a value.
VALUE, OTHER_VALUE = "hunter2 &/Zq", "Wombat7 %+kx"
STYLE = "<style>* { font: 14px monospace }</style>"


@pytest.fixture
def secret_env_factory(env_factory, monkeypatch):
    def create_environment(html="", value=VALUE, **keys):
        monkeypatch.setenv("APP_PASSWORD", value)
        return env_factory(STYLE + html, secrets={"password": "APP_PASSWORD"}, **keys)

    return create_environment


def create_echo_page(script, html=""):
    """A password field, and a `script` that displays its `value` on Enter."""
    return f"""<input id=field type=password> Label<div id=out>{html}</div>
      <script>onkeyup = ({{ key }}) => {{ const {{ value }} = field; if (key === "Enter") {{ {script} }} }}</script>"""


DISPLAYS = {
    "plain field": "<input id=field>",
    "truncating field": "<input id=field maxlength=7>",
    "textarea": "<textarea id=field></textarea>",
    "editable": "<div id=field contenteditable></div>",
    "one field a character": "<input id=field size=1 maxlength=1>"
    + "<input size=1 maxlength=1>" * 3
    + "<script>oninput = ({ target }) => target.nextElementSibling.focus()</script>",
    "toggle": create_echo_page("field.type = 'text'"),
    "copied field": create_echo_page("out.firstChild.value = value", "<input>"),
    "wrapped text": create_echo_page("out.textContent = '😀 '.repeat(20) + 'Got ' + value + ' there'.repeat(20)"),
    "split text": create_echo_page("for (const c of value) out.append(Object.assign(new Text(), { data: c }))"),
    "upper case": create_echo_page("out.textContent = value.toUpperCase()"),
    "percent-encoded": create_echo_page("out.textContent = encodeURIComponent(value)"),
    "pseudo-element": create_echo_page("out.title = value", "<style>#out::after { content: attr(title) }</style>"),
    "placeholder": create_echo_page("out.firstChild.placeholder = value", "<input>"),
    "drop-down": create_echo_page("out.firstChild.add(new Option(value))", "<select></select>"),
    "closed shadow root": create_echo_page("out.attachShadow({ mode: 'closed' }).append(value)"),
    "scrolled frame": create_echo_page(
        "frames[0].document.body.append(value); frames[0].scrollTo(0, 999)",
        "<iframe style='margin: 20px; scale: 0.8' "
        "srcdoc='<body style=font-family:monospace><p style=height:400px>a</p>'></iframe>",
    ),
    "svg": create_echo_page("out.querySelector('text').append(value)", "<svg><text x=20 y=40></text></svg>"),
    "canvas": create_echo_page("out.firstChild.getContext('2d').fillText(value, 9, 30)", "<canvas></canvas>"),
    "dialog": create_echo_page("alert('x'.repeat(194) + value)"),
}


@pytest.mark.parametrize("name", DISPLAYS)
def test_frames_and_labels_do_not_depend_on_the_value(secret_env_factory, name):
    traces = []
    for value in (VALUE, OTHER_VALUE):
        page = secret_env_factory(DISPLAYS[name], value).reset()
        page.click_element("#field")
        traces.append([])
        for action in ("keys {password}", "key Backspace"):  # the whole value, then a part of it
            page.step(action)
            page.step("key Enter")
            traces[-1].append((page.observe().digest, page.read_text()))
    assert traces[0] == traces[1]
    if name == "dialog":
        assert traces[0][0][1].endswith("x{passwLabel")
    else:
        assert (page.observe().pixels == MASK_COLOR).all(axis=2).sum() > 400


def test_the_page_receives_the_value_and_other_text_stays_visible(secret_env_factory):
    page = secret_env_factory("Name <input id=field>", instruction=f"Type {VALUE}.").reset()
    assert page.env.instruction == "Type {password}."
    page.click_element("#field")
    page.step("keys {password}")
    page.step(f"keys -{VALUE}")
    assert page.evaluate_js("field.value") == f"{VALUE}-{VALUE}"
    assert page.env.history[1:] == [Keys("{password}"), Keys("-{password}")]
    assert page.read_text() == "Type{password}.Name"
    page.step("key ctrl a")
    page.step("keys Ada")
    assert page.read_text() == "Type{password}.NameAda"


def test_a_form_that_submits_itself_leaves_the_next_page_visible(secret_env_factory):
    html = f"<form action=next.html><input name=pin oninput='value.length === {len(VALUE)} && form.submit()'></form>"
    page = secret_env_factory(html, files={"next.html": "<input value=Oslo>"}).reset()
    page.click_element("input")
    page.step("keys {password}")
    assert page.evaluate_js("new URLSearchParams(location.search).get('pin')") == VALUE
    assert page.read_text() == "Oslo"


def test_a_password_field_keeps_its_bullets(env_factory, secret_env_factory):
    frames = []
    for create_environment, text in (
        (secret_env_factory, "{password}"),
        (lambda html: env_factory(STYLE + html), VALUE),
    ):
        page = create_environment("<input type=password>").reset()
        page.click_element("input")
        page.step(f"keys {text}")
        frames.append(page.observe().pixels)
    assert np.array_equal(*frames)


@pytest.mark.parametrize("html", ["<script>location = 'OTHER'</script>", "<iframe src=OTHER></iframe>"])
def test_nothing_is_typed_on_another_host(secret_env_factory, site, caplog, monkeypatch, html):
    monkeypatch.setattr(logging.getLogger("pix2act"), "propagate", True)
    other = site({"/": "<input style='height: 99px' oninput='fetch(`/typed/${value}`)'>"}, "127.0.0.2")
    page = secret_env_factory(html.replace("OTHER", other.url), safe_hosts=["127.0.0.2"]).reset()
    for action in ("click 6 6", "keys {password}", "keys a"):
        page.step(action)
    assert [path for path in other.paths if "typed" in path] == ["/typed/a"]
    assert "nothing was typed on '127.0.0.2'" in caplog.text


def test_a_secret_is_typed_in_an_iframe_of_the_same_host(secret_env_factory):
    page = secret_env_factory("<iframe srcdoc='<input style=height:99px>'></iframe>").reset()
    page.step("click 6 6")
    page.step("keys {password}")
    assert page.evaluate_js("frames[0].document.querySelector('input').value") == VALUE


@pytest.mark.parametrize(
    "statement",
    [
        "throw new Error(field.value)",
        "'x'.repeat(55) + field.value",
        "JSON.parse(field.value.repeat(9))",
        "history.pushState(0, '', encodeURIComponent(field.value)); missing()",
    ],
)
def test_errors_and_their_chains_hold_no_value(secret_env_factory, statement):
    page = secret_env_factory("<input id=field>", reward_js=f"if (field.value) {{ {statement} }}").reset()
    page.click_element("input")
    with pytest.raises(Pix2ActError, match=r"reward_js: .*\{password\}") as error_info:
        page.step("keys {password}")
    error = error_info.value
    while error:
        assert "hunt" not in repr(error) + "".join(traceback.format_exception(error))
        error = error.__cause__ or error.__context__


def test_a_slow_request_is_logged_without_the_value(secret_env_factory, site, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("pix2act"), "propagate", True)
    page = secret_env_factory(create_echo_page(f"fetch('{site({}).url}/never/' + value)"), "hunter2 ?#Zq").reset()
    monkeypatch.setattr(requests_module, "REQUEST_TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(requests_module, "_MAX_SILENCES", 0)
    page.click_element("input")
    page.step("keys {password}")
    page.step("key Enter")
    assert "/never/{password} takes over" in caplog.text


def test_a_missing_variable_names_the_file_and_the_key(env_factory, monkeypatch):
    monkeypatch.delenv("APP_PASSWORD", raising=False)
    with pytest.raises(Pix2ActError, match=r"task\.yaml: secrets: password: .* APP_PASSWORD is not set"):
        env_factory(secrets={"password": "APP_PASSWORD"})


LOGIN = "<input id=field type=password><button id=go onclick='outcome = field.value'>Go</button>"


def create_login_keys(answer, value=VALUE):
    return {
        "expert_js": f"field.value ? go : document.activeElement === field ? {answer!r} : field",
        "reward_js": f"window.outcome ? outcome === {value!r} : null",
    }


def run_expert(page, seed=0, slips=0.0):
    return page.run(run_demonstration(page.env, EpisodeKey(page.task, seed), create_demonstrator(page.task), slips))


@pytest.mark.parametrize("text", ["{password}", VALUE])
def test_an_expert_is_stored_with_the_intact_placeholder(secret_env_factory, text):
    page = secret_env_factory(LOGIN, **create_login_keys(f"keys {text}"))
    episodes = [run_expert(page, seed, slips=0.5) for seed in range(4)]
    actions = {action for episode in episodes for step in episode.steps for action in (step.action, step.target.action)}
    assert {action for action in actions if isinstance(action, Keys)} == {Keys("{password}")}
    assert all(episode.won for episode in episodes)


def test_an_invalid_action_is_reported_without_the_value(secret_env_factory):
    with pytest.raises(Pix2ActError, match=r"'type x+\{passw") as error_info:
        run_expert(secret_env_factory(LOGIN, **create_login_keys(f"type {'x' * 48}{VALUE}")))
    assert "hunt" not in "".join(traceback.format_exception(error_info.value))


@pytest.mark.parametrize(
    ("answer", "instruction"), [("keys hunter2", "Log in."), ("keys hunt", "hunter"), ("key h", "Go")]
)
def test_an_expert_may_not_type_a_literal_password(env_factory, answer, instruction):
    with pytest.raises(Pix2ActError, match=r"expert_js: .*`secrets: ") as error_info:
        run_expert(env_factory(LOGIN, instruction=instruction, **create_login_keys(answer)))
    assert "hunt" not in str(error_info.value)


@pytest.mark.parametrize(("html", "keys"), [("", {"instruction": 'Use "demo".'}), ("<p>Use demo.</p>", {})])
def test_an_expert_may_type_a_password_that_is_displayed(env_factory, html, keys):
    assert run_expert(env_factory(html + LOGIN, **create_login_keys("keys demo", "demo"), **keys)).won
