"""What the recorder stores for typed text, passwords and wins, on real pages."""

import html

import pytest
from support.environments import create_page_environment
from support.task_files import site, write_task  # noqa: F401

from pix2act.actions import Click, parse_action
from pix2act.collection.recorder.archive import RecordingArchive
from pix2act.collection.recorder.recorder import Recorder
from pix2act.data.store import EpisodeStore
from pix2act.episodes import CharColumn
from pix2act.errors import Pix2ActError

STYLE = """<style>body { margin: 0 }
body > :not(script) { display: block; width: 200px; height: 40px; border: 0; padding: 0 }</style>"""
SUBMIT = "<button onclick='outcome = true'>Save</button>"
PASSWORD_INPUT = "<input type=password style='width: 200px; height: 40px' oninput='top.postMessage(value, `*`)'>"
PASSWORD_SUBMIT = """<button onclick="outcome = window.received === 'Zq7 wx!'">Log in</button>
<script>onmessage = (event) => (received = event.data)</script>"""
BACKSPACE = "key Backspace"


class Session:
    """A recorder with blocking methods. An integer input clicks that 40-pixel row of the page."""

    def __init__(self, task, store, browser, run):
        self.store, self.run, self.env = store, run, create_page_environment(task, browser)
        self.recorder = Recorder(self.env, task, RecordingArchive(store, task))
        run(self.recorder.start_episode())

    def send_inputs(self, *inputs):
        for entry in inputs:
            if isinstance(entry, int):
                self.run(self.recorder.apply_pointer_action(Click, 180, 40 * entry + 20))
            else:
                self.run(self.recorder.apply_action(parse_action(entry)))

    def get_key_actions(self):
        return [str(action) for action in self.recorder.get_actions() if not isinstance(action, Click)]

    def save_episode(self):
        assert self.recorder.is_done
        notice = self.run(self.recorder.save_episode())
        return list(self.store.episodes())[-1], notice

    def assert_replayable_win(self, expected_actions):
        assert self.get_key_actions() == expected_actions
        episode, notice = self.save_episode()
        assert (episode.won, episode.source, notice) == (True, "recorded", "")
        assert all(step.target for step in episode.steps)
        return episode


@pytest.fixture
def session_factory(tmp_path, browser, run):
    sessions = []

    def create_session(page="", task=None, **keys):
        task = task or write_task(tmp_path, STYLE + page, **keys)
        sessions.append(Session(task, EpisodeStore(tmp_path / "demos"), browser, run))
        return sessions[-1]

    yield create_session
    for session in sessions:
        run(session.env.close())


@pytest.mark.parametrize(
    ("attributes", "inputs", "expected_actions", "expected_value"),
    [
        ("type=number placeholder=Count", ["keys 1t", BACKSPACE, "keys 15"], ["keys 15"], "15"),
        ("type=number", ["keys -1.x5"], ["keys -1.5"], "-1.5"),
        ("maxlength=5", ["keys 902177", BACKSPACE, "keys 0"], ["keys 90210"], "90210"),
        ("oninput='value = value.replace(/\\D/g, ``)'", ["keys a4b2"], ["keys 42"], "42"),
        ("type=email", ["keys a@b.cx", BACKSPACE, "keys o"], ["keys a@b.co"], "a@b.co"),
        ("readonly value=x", ["keys abc", BACKSPACE], [], "x"),
        ("", ["keys a", BACKSPACE, BACKSPACE, "keys b"], ["keys b"], "b"),
        ("value=ab", [BACKSPACE, "keys c"], [BACKSPACE, "keys c"], "ac"),
        ("value=ab", ["key ctrl a", "keys c", BACKSPACE], ["key ctrl a", "keys c", BACKSPACE], ""),
        (
            "oninput='if (event.data && value.length == 2) value += `/`'",
            ["keys 12", BACKSPACE],
            ["keys 12", BACKSPACE],
            "12",
        ),
    ],
)
def test_stored_text_gives_the_field_its_recorded_value(
    session_factory, attributes, inputs, expected_actions, expected_value
):
    check = f"<button onclick='outcome = field.value === `{expected_value}`'>Save</button>"
    session = session_factory(f"<input id=field {attributes}>{check}")
    session.send_inputs(0, *inputs, 1)
    session.assert_replayable_win(expected_actions)


def test_a_date_is_stored_as_its_keystrokes(session_factory):
    session = session_factory(
        "<input id=field type=date><button onclick='outcome = field.value == `2020-01-02`'></button>"
    )
    session.send_inputs("key Tab", "keys 01022020", 1)
    session.assert_replayable_win(["key Tab", "keys 01022020"])


def test_text_that_a_page_takes_out_of_its_input_is_stored(session_factory):
    terminal = "<input oninput='output.innerText += value; value = ``'>"
    check = "<button onclick='outcome = output.innerText === `ls`'>Run</button><p id=output></p>"
    session = session_factory(terminal + check)
    session.send_inputs(0, "keys ls", 1)
    session.assert_replayable_win(["keys ls"])


def test_a_win_that_fails_its_replay_is_saved_without_targets(session_factory, caplog):
    page = "<input onkeydown='window.keys = (window.keys ?? 0) + 1'><button onclick='outcome = keys > 2'>Save</button>"
    session = session_factory(page)
    session.send_inputs(0, "keys ab", BACKSPACE, 1)
    episode, notice = session.save_episode()
    assert (episode.raw_reward, episode.source) == (1, "recorded (replay failed)")
    assert [step.target for step in episode.steps] == [None] * 4
    assert notice == f"The win on seed {episode.seed} will not be imitated: its replay ended with reward -1."
    assert notice in caplog.text
    assert [saved.outcome for saved in RecordingArchive(session.store, episode.task).saved] == ["replay_failed"]


@pytest.mark.parametrize(("is_safe", "expected_load_count"), [(False, 1), (True, 2)])
def test_a_win_is_replayed_only_on_a_safe_host(session_factory, site, is_safe, expected_load_count):  # noqa: F811
    server = site({"/": STYLE + SUBMIT}, host="127.0.0.2")
    session = session_factory(url=f"{server.url}/", **({"safe_hosts": ["127.0.0.2"]} if is_safe else {}))
    session.send_inputs(0)
    episode, notice = session.save_episode()
    assert server.paths.count("/") == expected_load_count
    assert episode.steps[0].target
    assert ("not checked" in notice) is not is_safe


def test_no_action_follows_a_text_that_was_the_last_step(session_factory):
    session = session_factory("<input>" + SUBMIT)
    session.send_inputs(*["scroll 50"] * 28, 0, "keys ab", 1)
    episode, _ = session.save_episode()
    assert (episode.raw_reward, len(episode.steps), str(episode.steps[-1].action)) == (None, 30, "keys ab")


@pytest.mark.parametrize(
    "container",
    [
        PASSWORD_INPUT,
        f"<div><template shadowrootmode=open>{PASSWORD_INPUT}</template></div>",
        f"<div><template shadowrootmode=closed>{PASSWORD_INPUT}</template></div>",
        f'<iframe srcdoc="{html.escape(STYLE + PASSWORD_INPUT)}"></iframe>',
        f'<iframe sandbox=allow-scripts srcdoc="{html.escape(STYLE + PASSWORD_INPUT)}"></iframe>',
        "<iframe src={url}/></iframe>",
    ],
    ids=["document", "open shadow root", "closed shadow root", "iframe", "sandboxed iframe", "cross-origin iframe"],
)
def test_a_password_is_stored_as_a_placeholder(session_factory, site, container):  # noqa: F811
    url = site({"/": STYLE + PASSWORD_INPUT}).url
    page = STYLE + container.replace("{url}", url) + PASSWORD_SUBMIT
    session = session_factory(url=site({"/": page}).url + "/")  # another port is another origin
    session.send_inputs(0)
    for keystroke in ("keys Zq", "keys  wx!y", BACKSPACE, *["key ArrowLeft"] * 4, "keys 7"):
        session.send_inputs(keystroke)
        assert session.get_key_actions() == ["keys {password}"]
    session.send_inputs(1)
    session.assert_replayable_win(["keys {password}"])
    assert b"wx!" not in session.store.list_shard_paths()[0].read_bytes()
    assert "`secrets: {password: APP_PASSWORD}`" in session.recorder.password_names.format_hint()


def test_a_later_correction_is_stored_as_retyping_the_password(session_factory):
    session = session_factory(PASSWORD_INPUT + PASSWORD_SUBMIT)
    session.send_inputs(0, "keys Zq7 wy", 3, 0, BACKSPACE, "keys x!", 1)
    session.assert_replayable_win(["keys {password}", "key ctrl a", "keys {password2}"])


def test_home_and_delete_continue_a_password_and_the_instruction_is_redacted(session_factory):
    session = session_factory(PASSWORD_INPUT + PASSWORD_SUBMIT, instruction="Log in with Zq7 wx!")
    session.send_inputs(0, "keys aZq7 wx", "key Home", "key Delete", "key End", "keys !", 1)
    assert session.assert_replayable_win(["keys {password}"]).instruction == "Log in with {password}"


def test_a_built_in_task_has_an_instruction_and_no_done_step(session_factory):
    session = session_factory(task="click-test")
    box = session.run(session.env.tab.evaluate_expression("subbtn.getBoundingClientRect().toJSON()"))
    session.run(session.recorder.apply_pointer_action(Click, box["x"] + 10, box["y"] + 10))
    episode = session.assert_replayable_win([])
    assert (episode.instruction, len(episode.steps)) == ("Click the button.", 1)


def test_a_declared_secret_keeps_its_name(session_factory, monkeypatch):
    monkeypatch.setenv("TEST_ADMIN", "Zq7 wx!")
    monkeypatch.setenv("TEST_PASSWORD", "unrelated")
    secrets = {"admin": "TEST_ADMIN", "password": "TEST_PASSWORD"}
    session = session_factory(PASSWORD_INPUT + PASSWORD_SUBMIT + "<input type=password><input>", secrets=secrets)
    session.send_inputs(0, "keys Zq7 wx!", 2, "keys other", 3, "keys Zq7 wx!", 1)
    session.assert_replayable_win(["keys {admin}", "keys {password2}", "keys {admin}"])
    assert session.recorder.password_names.undeclared == ["password2"]


def test_a_discarded_password_does_not_reserve_a_name(session_factory):
    session = session_factory(PASSWORD_INPUT + PASSWORD_SUBMIT)
    session.send_inputs(0, "keys mistyped", 3)
    session.run(session.recorder.start_episode())
    session.send_inputs(0, "keys Zq7 wx!", 1)
    session.assert_replayable_win(["keys {password}"])


def test_a_revealed_password_is_in_no_frame_or_label(session_factory):
    reveal = "<button onclick='document.querySelector(`input`).type = `text`'>Show</button>"
    last_steps = []
    for password in ("Zq7 wx!", "Ab3 cd?"):
        session = session_factory(PASSWORD_INPUT + SUBMIT + reveal)
        session.send_inputs(2, 0, f"keys {password}", 1)
        last_steps.append(session.assert_replayable_win(["keys {password}"]).steps[-1])
    assert "wx!" not in "".join(map(chr, last_steps[0].layout.chars[:, CharColumn.CODE_POINT]))
    assert last_steps[0].observation.digest == last_steps[1].observation.digest


def test_an_error_during_password_entry_does_not_quote_the_password(session_factory):
    session = session_factory("<input id=field type=password>", reward_js="field.value.length > 3 ? field.value : null")
    with pytest.raises(Pix2ActError, match="during password entry") as error:
        session.send_inputs(0, "keys Zq7w")
    assert "Zq7" not in str(error.value)


def test_a_built_in_task_keeps_its_generated_password(session_factory):
    session = session_factory(task="enter-password")
    evaluate = session.env.tab.evaluate_expression
    password = session.run(evaluate("query.innerText")).split('"')[1]
    box = session.run(evaluate("document.querySelector('[type=password]').getBoundingClientRect().toJSON()"))
    session.run(session.recorder.apply_pointer_action(Click, box["x"] + 10, box["y"] + 10))
    session.send_inputs(f"keys {password}x", BACKSPACE, "key Tab", f"keys {password}", "key Tab", "key Enter")
    session.assert_replayable_win([f"keys {password}", "key Tab", f"keys {password}", "key Tab", "key Enter"])
