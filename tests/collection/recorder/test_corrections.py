"""An agent plays in the recorder, and a simulated user corrects it through the recorder's page."""

import asyncio
import contextlib

import pytest
from playwright.async_api import expect
from support.environments import create_page_environment
from support.task_files import site, write_task  # noqa: F401

from pix2act.actions import BeginDrag, Candidate, Click, EndDrag, parse_action
from pix2act.cli.entry_point import main
from pix2act.collection.demonstrations import ends_with_target_action
from pix2act.collection.recorder.archive import RecordingArchive
from pix2act.collection.recorder.corrections import CorrectionRecorder
from pix2act.collection.recorder.playback import Playback
from pix2act.collection.recorder.server import RecorderServer
from pix2act.data.examples import read_example
from pix2act.data.shards import open_shard
from pix2act.data.store import EpisodeStore
from pix2act.envs.task_name import get_location
from pix2act.episodes import PolicyValueOutput

PAGE = """<style>body { margin: 0 }
body > * { display: block; box-sizing: border-box; width: 200px; height: 40px }</style>
<input id=field><button onclick="outcome = field.value === 'Ada' ? 1 : -1">Save</button>
<input id=code type=password><button onclick="outcome = code.value === 'Zq7wx!' ? 1 : -1">Log in</button>"""
FIELD, SAVE, PASSWORD, LOG_IN, BLANK = "click 5 2", "click 5 7", "click 5 12", "click 5 17", "click 35 27"
NEVER_SECONDS = 3600


class Session:
    """Its policy answers with `answers` in turn, each an action or a list of candidates. The last one repeats."""

    def __init__(self, task, store, browser, step_seconds):
        self.store, self.env, self.answers = store, create_page_environment(task, browser), ["done"]
        self.recorder = CorrectionRecorder(self.env, task, RecordingArchive(store, task))
        self.playback = Playback(self.recorder, self.predict_actions, step_seconds)
        self._browser = browser

    async def predict_actions(self, frames):
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        actions = [answer] if isinstance(answer, str) else answer
        return PolicyValueOutput([Candidate(parse_action(action), 0.75) for action in actions], 0.0)

    async def record_episode(self, script):
        """`script` has (actor, action) pairs."""
        await self.recorder.start_episode()
        for actor, text in script:
            action = parse_action(text)
            if actor == "agent":
                self.answers = [text]
                await self.playback.hand_back(play=False)
                await self.playback.update_proposal()
                await self.playback.accept_proposal(self.playback.proposal_id)
            elif isinstance(action, Click):
                await self.recorder.apply_pointer_action(Click, *self.env.grid.pixel(action))
            else:
                await self.recorder.apply_action(action)
        assert self.recorder.is_done
        assert await self.recorder.save_episode() == ""
        (episode,) = self.store.episodes()
        return episode

    @contextlib.asynccontextmanager
    async def open_page(self):
        server, tab = RecorderServer(self.recorder, self.playback), await self._browser.open_tab((1366, 768))
        async with server.start_listening() as address:
            handler = asyncio.create_task(server.handle_messages())
            try:
                await tab.page.goto(address)
                await tab.page.wait_for_selector("#frame[style]")
                yield tab.page
            finally:
                handler.cancel()
                with contextlib.suppress(asyncio.CancelledError):
                    await handler
                await tab.close()


@pytest.fixture
def session_factory(tmp_path, browser, run):
    sessions = []

    def create_session(step_seconds=NEVER_SECONDS, **keys):
        task = write_task(tmp_path, PAGE, **keys)
        sessions.append(Session(task, EpisodeStore(tmp_path / "demos"), browser, step_seconds))
        return sessions[-1]

    yield create_session
    for session in sessions:
        run(session.env.close())


async def expect_text(page, selector, text):
    await expect(page.locator(selector)).to_have_text(text, timeout=60_000)


async def send_message(page, message):
    await page.evaluate("(message) => transmit(message)", message)


def list_imitated_indices(episode):
    return [index for index, step in enumerate(episode.steps) if step.target]


CORRECTION = [("agent", FIELD), ("agent", "keys Bob"), ("user", "key ctrl a"), ("user", "keys Ada")]


@pytest.mark.parametrize(
    ("script", "expected_reward", "expected_indices"),
    [
        ([*CORRECTION, ("agent", SAVE)], 1, [2, 3, 4, 5]),
        ([*CORRECTION, ("agent", LOG_IN)], -1, [2, 3]),
        ([*CORRECTION, ("agent", "keys m"), ("user", SAVE)], -1, [2, 3]),
        ([*CORRECTION, ("agent", "keys m"), ("user", "key Home"), ("user", "key End")], None, [2, 3, 5, 6]),
        ([("agent", BLANK), ("agent", FIELD), ("agent", "keys Ada"), ("agent", SAVE)], 1, [1, 2, 3, 4]),
        ([("agent", SAVE)], -1, []),
    ],
)
def test_training_imitates_corrections_and_no_mistake(session_factory, run, script, expected_reward, expected_indices):
    session = session_factory(max_steps=7)
    episode = run(session.record_episode(script))
    assert (episode.raw_reward, episode.source) == (expected_reward, "recorded (with agent)")
    assert [str(step.action) for step in episode.steps] == [text for _, text in script] + ["done"] * episode.won
    shard = open_shard(*session.store.list_shard_paths())
    examples = [read_example(shard, row) for row in range(len(shard))]
    assert [index for index, example in enumerate(examples) if example.target] == expected_indices
    assert all((example.value > 0) == episode.won for example in examples)
    assert all(len(example.layout.marks) == 0 for example in examples if not example.target)
    assert ends_with_target_action(episode) or not episode.won  # `learn` requires such a win


def test_a_secret_that_the_agent_spells_is_stored_as_its_placeholder(session_factory, run, monkeypatch):
    monkeypatch.setenv("APP_CODE", "Zq7wx!")
    session = session_factory(secrets={"code": "APP_CODE"})
    episode = run(session.record_episode([("agent", PASSWORD), ("agent", "keys Zq7wx!"), ("agent", LOG_IN)]))
    assert (episode.won, str(episode.steps[1].action)) == (True, "keys {code}")


def test_a_password_typed_before_a_hand_back_is_stored_as_a_placeholder(session_factory, run):
    episode = run(session_factory().record_episode([("agent", PASSWORD), ("user", "keys Zq7wx!"), ("agent", LOG_IN)]))
    assert [str(step.action) for step in episode.steps] == [PASSWORD, "keys {password}", LOG_IN, "done"]
    assert list_imitated_indices(episode) == [1, 2, 3]


def test_a_click_ends_the_drag_that_the_agent_began(session_factory, run):
    recorder = session_factory().recorder
    run(recorder.start_episode())
    run(recorder.apply_agent_action(BeginDrag(35, 27)))
    run(recorder.apply_pointer_action(Click, 250, 200))
    assert list(map(type, recorder.get_actions())) == [BeginDrag, EndDrag]


def test_the_user_steps_takes_over_and_hands_back(session_factory, run):
    session = session_factory(step_seconds=0.01)
    session.answers = [FIELD, "keys Bob", "done", SAVE, LOG_IN, FIELD]

    async def correct_agent():
        async with session.open_page() as page:
            await expect_text(page, "#proposal", f"{FIELD} (75%)")
            frame, marker = [await page.locator(selector).bounding_box() for selector in ("#frame", "#marker")]
            center = [marker[axis] + marker[size] / 2 - frame[axis] for axis, size in (("x", "width"), ("y", "height"))]
            expected_center = [value * frame["width"] / 320 for value in session.env.grid.pixel(parse_action(FIELD))]
            assert center == pytest.approx(expected_center, abs=1)
            await page.click("#step")
            await expect_text(page, "#proposal", "keys Bob (75%)")
            await page.click("#play")
            await expect_text(page, "#agent_status", "The agent would stop, but the task is not won. Take over.")
            await page.keyboard.press("Control+a")
            await page.keyboard.type("Ada")
            await expect_text(page, "#actions li", [FIELD, "keys Bob", "key ctrl a", "keys Ada"])
            await expect_text(page, ".by_agent", [FIELD, "keys Bob"])
            await page.get_by_text("Hand back").click()
            await expect_text(page, "#count", "2 saved, 1 won")  # it plays on after the win, and pauses after the loss
            await expect_text(page, "#proposal", f"{FIELD} (75%)")
            await expect_text(page, "#play", "Play")

    run(correct_agent())
    assert list(map(list_imitated_indices, session.store.episodes())) == [[2, 3, 4, 5], []]


def test_a_press_pauses_and_input_for_an_earlier_frame_is_ignored(session_factory, run):
    session = session_factory()
    session.answers = [FIELD, "keys Bob"]

    async def click_late():
        async with session.open_page() as page:
            await expect_text(page, "#proposal", f"{FIELD} (75%)")
            await page.click("#play")
            await expect_text(page, "#play", "Pause")
            await page.hover("#frame")
            await page.mouse.down()
            await expect_text(page, "#play", "Play")
            await send_message(page, {"type": "step", "proposalId": session.playback.proposal_id})
            await expect_text(page, "#proposal", "keys Bob (75%)")
            await page.mouse.up()
            await expect(page.locator("#notice")).to_contain_text("ignored", timeout=60_000)

    run(click_late())
    assert list(map(str, session.recorder.get_actions())) == [FIELD]


def test_on_another_host_each_action_needs_its_own_approval(session_factory, run, site):  # noqa: F811
    session = session_factory(step_seconds=0, url=f"{site({'/': PAGE}, host='127.0.0.2').url}/")
    session.answers = [FIELD, "keys Bob", SAVE]

    async def approve_once():
        async with session.open_page() as page:
            await expect_text(page, "#proposal", f"{FIELD} (75%)")
            await expect(page.locator("#play")).to_be_hidden()
            proposal_id = session.playback.proposal_id
            await page.get_by_role("button", name="Approve").click()
            await expect_text(page, "#proposal", "keys Bob (75%)")
            await send_message(page, {"type": "step", "proposalId": proposal_id})
            await session.playback.hand_back(play=True)
            assert not session.playback.is_playing
            await page.keyboard.press("End")
            await expect_text(page, "#actions li", [FIELD, "key End"])

    run(approve_once())


def test_an_action_is_not_proposed_twice_on_one_frame(session_factory, run):
    session = session_factory()
    session.answers = [["key F2", "key F3"]]
    run(session.recorder.start_episode())
    for _ in range(3):
        run(session.playback.update_proposal())
        run(session.playback.accept_proposal(session.playback.proposal_id))
    assert list(map(str, session.recorder.get_actions())) == ["key F2", "key F3"]
    assert session.playback.get_proposal().candidate is None


def test_a_missing_agent_is_reported_before_anything_is_written(tmp_path):
    task, out = get_location(write_task(tmp_path, PAGE)), tmp_path / "demos"
    with pytest.raises(SystemExit, match="is not an agent's directory"):
        main(["record", "--task", task, "--out", str(out), "--agent", str(tmp_path / "missing")])
    assert not out.exists()
