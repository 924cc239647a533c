"""A browser simulates the user, on the page that `pix2act record` serves."""

import asyncio
import contextlib
import re
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import aiohttp
import pytest
from playwright.async_api import expect
from support.environments import create_page_environment
from support.task_files import BlockingEnvironment, write_task

from pix2act.cli.entry_point import main
from pix2act.collection.recorder.archive import RecordingArchive
from pix2act.collection.recorder.recorder import Recorder
from pix2act.collection.recorder.server import RecorderServer
from pix2act.data.store import EpisodeStore
from pix2act.envs.task_name import get_location
from pix2act.episodes import Seeds

PAGE = """<style>
body > * { position: absolute; left: 0; width: 96px; height: 32px; margin: 0; box-sizing: border-box }</style>
<input style="top: 0"><button style="top: 48px" onclick="outcome = true">Save</button>
<button style="top: 96px" onclick="outcome = -0.5">Fail</button><p style="top: 600px">End</p>"""
HEADER_HEIGHT = 24


@contextlib.contextmanager
def start_recorder_process(task, out):
    command = [sys.executable, "-m", "pix2act", "record", "--task", get_location(task), "--out", str(out)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[1]
        finally:
            process.terminate()


class SimulatedUser:
    def __init__(self, page):
        self.page, self.mouse, self.keyboard = page, page.mouse, page.keyboard

    async def open_page(self, address, expected_count="0 saved, 0 won"):
        await self.page.goto(address)
        await self.expect_text("#count", expected_count)
        await self.page.wait_for_selector("#frame[style]")
        self.box = await self.page.locator("#frame").bounding_box()

    def to_window_position(self, x, y, page_width=320):
        scale = self.box["width"] / page_width
        return self.box["x"] + x * scale, self.box["y"] + (y + HEADER_HEIGHT) * scale

    async def expect_text(self, selector, text):
        await expect(self.page.locator(selector)).to_have_text(text, timeout=30_000)


@pytest.fixture
def user(browser, run):
    tab = run(browser.open_tab((1366, 768)))
    yield SimulatedUser(tab.page)
    run(tab.close())


def test_user_input_becomes_an_episode_that_replays(tmp_path, user, browser, run):
    task, store = write_task(tmp_path, PAGE, instruction="Save it"), EpisodeStore(tmp_path / "demos")

    async def record_episodes(address):
        mouse, keyboard, to_window_position = user.mouse, user.keyboard, user.to_window_position
        await user.open_page(address)
        await mouse.click(*to_window_position(50, 110))
        await user.expect_text("#latest", "Lost: reward -0.5")
        await user.page.click("#take_back")
        await user.expect_text("#count", "0 saved, 0 won")
        await mouse.click(*to_window_position(200, 200))
        await user.expect_text("#steps", "1 of 30 actions")
        await user.page.click("#discard")
        await user.expect_text("#steps", "0 of 30 actions")

        await mouse.click(*to_window_position(20, 12))
        for keys in ("x", "Backspace", "Shift+A", "d", "s", "Backspace", "a", "Space"):
            await keyboard.press(keys)
        await keyboard.type("<é>")
        await keyboard.press("Control+a")
        await mouse.dblclick(*to_window_position(204, 204))
        await mouse.down()
        await mouse.move(*to_window_position(244, 164), steps=4)
        await mouse.up()
        await mouse.wheel(0, 110)
        await user.expect_text("#steps", "7 of 30 actions")
        await mouse.wheel(0, -90)
        await mouse.click(*to_window_position(95, 79))  # the button's very corner
        await user.expect_text("#latest", "Won: reward 1")
        assert len(store.list_keys()) == 1  # on disk already

        await mouse.click(*to_window_position(50, 110))
        await user.expect_text("#count", "2 saved, 1 won")
        await user.page.click("#finish")

    with start_recorder_process(task, store.folder) as (process, address):
        run(record_episodes(address))
        assert process.wait(30) == 0

    won_episode, lost_episode = store.episodes()
    assert [str(step.action) for step in won_episode.steps] == [
        *("click 2 1", "keys Ada <é>", "key ctrl a", "double_click 25 25", "begin_drag 25 25", "end_drag 30 20"),
        *("scroll 100", "scroll -100", "click 11 9", "done"),
    ]
    assert (won_episode.task, won_episode.seed, won_episode.source) == (task, Seeds.DEMONSTRATION + 2, "recorded")
    assert all(step.target.accepts_action(step.action) and len(step.layout.chars) for step in won_episode.steps)
    assert sorted(won_episode.steps[-2].target.buckets.tolist()) == [[x, y] for x in range(12) for y in range(6, 10)]
    assert won_episode.steps[-2].layout.marks.tolist() == [[0, 48 + HEADER_HEIGHT, 96, 80 + HEADER_HEIGHT]]
    assert (lost_episode.raw_reward, lost_episode.steps[0].target) == (-0.5, None)

    replay = BlockingEnvironment(task, browser, run).reset(won_episode.seed)
    for step in won_episode.steps[:-1]:
        assert replay.observe().digest == step.observation.digest
        reward = replay.step(step.action)
    assert reward == 1
    assert replay.observe().digest == won_episode.steps[-1].observation.digest
    assert won_episode.instruction == lost_episode.instruction == "Save it"
    run(replay.env.close())

    async def request_pages(address):
        """Returns the statuses of requests without the token, and the seed that a tunneled client receives."""
        root = f"http://{urlsplit(address).netloc}"
        async with aiohttp.ClientSession() as client:
            statuses = [(await client.get(root + path)).status for path in ("/", "/guess/", "/guess/socket")]
            with pytest.raises(aiohttp.WSServerHandshakeError):
                await client.ws_connect(address + "socket", origin="http://localhost:1")
            tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
            async with client.ws_connect(address + "socket", headers=tunnel) as socket:
                return statuses, (await socket.receive_json())["seed"]

    with start_recorder_process(task, store.folder) as (process, address):
        assert run(request_pages(address)) == ([403] * 3, lost_episode.seed + 1)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
        assert "Added 0 episodes" in process.stdout.read()


@pytest.fixture
def serve_recorder(tmp_path, browser):
    """Serves a recorder in this process for the arguments of `write_task`, and yields its address."""

    @contextlib.asynccontextmanager
    async def serve_task(page, **keys):
        task = write_task(tmp_path, page, instruction="Save it", **keys)
        env = create_page_environment(task, browser)
        server = RecorderServer(Recorder(env, task, RecordingArchive(EpisodeStore(tmp_path / "demos"), task)))
        async with server.start_listening() as address:
            server_task = asyncio.create_task(server.handle_messages())
            try:
                yield address
            finally:
                server_task.cancel()
                await asyncio.wait([server_task])
                await env.close()

    return serve_task


def test_a_failed_save_is_reported_and_can_be_retried(tmp_path, user, serve_recorder, run):
    directory = tmp_path / "demos"

    async def record_episodes():
        async with serve_recorder(PAGE) as address:
            await user.open_page(address)
            directory.touch()  # a file in place of the directory makes every write fail
            await user.mouse.click(*user.to_window_position(50, 60))
            await user.expect_text("#latest", "Not saved")
            await user.expect_text("#count", "0 saved, 0 won")
            await user.expect_text("#save_error", re.compile("^1 not saved: cannot write"))
            await user.page.click("#finish")
            await user.expect_text("#notice", re.compile("^Not finished"))
            directory.unlink()
            await user.page.click("#retry_save")
            await user.expect_text("#count", "1 saved, 1 won")
            await expect(user.page.locator("#unsaved")).to_be_hidden()
        await user.expect_text("#notice", "The recorder has stopped. 1 saved.")

    run(record_episodes())
    (episode,) = EpisodeStore(directory).episodes()
    assert (episode.seed, episode.won, bool(episode.steps[0].target)) == (Seeds.DEMONSTRATION, True, True)


def test_counts_survive_a_restart_and_a_double_click_deletes_one_episode(tmp_path, user, serve_recorder, run):
    store = EpisodeStore(tmp_path / "demos")

    async def record_episodes():
        async with serve_recorder(PAGE) as address:
            await user.open_page(address)
            for y, expected_count in ((110, "1 saved, 0 won"), (60, "2 saved, 1 won")):
                await user.mouse.click(*user.to_window_position(50, y))
                await user.expect_text("#count", expected_count)
        async with serve_recorder(PAGE) as address:
            await user.open_page(address, "2 saved, 1 won")
            await user.page.dblclick("#take_back", delay=150)
            await user.mouse.click(*user.to_window_position(200, 200))  # handled after both clicks
            await user.expect_text("#steps", "1 of 30 actions")
            await user.expect_text("#count", "1 saved, 0 won")
            assert len(store.list_keys()) == 1
            await user.page.click("#undo_delete")
            await user.expect_text("#count", "2 saved, 1 won")

    run(record_episodes())
    assert [(episode.seed - Seeds.DEMONSTRATION, episode.won) for episode in store.episodes()] == [
        (0, False),
        (1, True),
    ]


def test_a_large_frame_fits_the_window_and_takes_exact_clicks(user, serve_recorder, run):
    page = "<button style='position: absolute; right: 0; bottom: 0; width: 16px; height: 16px' onclick='outcome = 1'>"

    async def record_episodes():
        async with serve_recorder(page, viewport="1280x720") as address:
            for height in (768, 620):
                await user.page.set_viewport_size({"width": 1366, "height": height})
                await user.open_page(address)
                sidebar = await user.page.locator("aside").bounding_box()
                assert 800 < user.box["x"] + user.box["width"] <= sidebar["x"] <= 1366 - sidebar["width"]
                assert user.box["y"] + user.box["height"] <= height
            await user.mouse.click(*user.to_window_position(1272, 712, page_width=1280))
            await user.expect_text("#latest", "Won: reward 1")

    run(record_episodes())


def test_browser_shortcuts_and_key_repeats_are_not_recorded(user, serve_recorder, run):
    keyboard = user.keyboard

    async def hold_key(key, repeat_count):
        for _ in range(1 + repeat_count):
            await keyboard.down(key)
        await keyboard.up(key)

    async def record_episodes():
        async with serve_recorder(PAGE.replace("<input", "<input value=old")) as address:
            await user.open_page(address)
            await user.mouse.click(*user.to_window_position(80, 12))
            for shortcut in ("Control+r", "Meta+l", "Control+Shift+I", "Control+s", "Control+Tab", "Alt+ArrowLeft"):
                await keyboard.press(shortcut)
            await hold_key("Backspace", 5)
            await keyboard.type("abcdef")
            await hold_key("Backspace", 3)
            await hold_key("ArrowLeft", 5)
            await user.page.check("#capture_shortcuts")
            await keyboard.press("Control+s")
            await keyboard.press("Control+v")
            expected_keys = ["key Backspace", "keys ab", "key ArrowLeft", "key ctrl s", "key ctrl v"]
            await user.expect_text("#actions li", [re.compile("^click"), *expected_keys])

    run(record_episodes())


def test_named_keys_and_several_modifiers_are_recorded(user, serve_recorder, run):
    actions_by_keys = {
        **{name: f"key {name}" for name in ("Escape", "Delete", "Home", "End", "PageUp", "PageDown", "F2")},
        "Control+Shift+Z": "key ctrl shift z",
        "Meta+Shift+End": "key ctrl shift End",
        "Control+Alt+k": "key ctrl alt k",
        "Alt+ArrowDown": "key alt ArrowDown",
        "Control+Space": "key ctrl Space",
    }

    async def record_episodes():
        async with serve_recorder(PAGE) as address:
            await user.open_page(address)
            for keys in ("F5", "F12", "Control+PageDown", "Control+0", *actions_by_keys, "Shift+Escape"):
                await user.keyboard.press(keys)
            await expect(user.page.locator("#keyboard")).not_to_be_focused()
            await user.page.check("#capture_shortcuts")
            await user.keyboard.press("F5")
            await user.expect_text("#actions li", [*actions_by_keys.values(), "key F5"])

    run(record_episodes())


def test_hovers_right_clicks_and_scrolls_under_the_pointer_win_their_replay(tmp_path, user, serve_recorder, run):
    page = """<style>body > * { position: absolute; left: 0; width: 96px; height: 40px }</style>
    <div style="top: 48px" onmouseenter="window.wasHovered = true"></div>
    <div style="top: 96px" oncontextmenu="outcome = wasHovered && pane.scrollLeft == 150 && pane.scrollTop == 100">
    </div><div id=pane style="top: 0; left: 160px; height: 200px; overflow: auto">
    <div style="width: 900px; height: 900px"></div></div>"""
    mouse, to_window_position = user.mouse, user.to_window_position
    expected_actions = ["hover 2 7", "hover 25 2", "scroll 100", "scroll 0 100", "scroll 0 50"]

    async def record_episodes():
        async with serve_recorder(page, max_steps=50) as address:
            await user.open_page(address)
            await user.keyboard.down("Alt")
            await mouse.click(*to_window_position(21, 61))
            await user.keyboard.up("Alt")
            await mouse.move(*to_window_position(205, 21), steps=5)
            await mouse.wheel(10, 100)
            await mouse.move(*to_window_position(205, 141), steps=5)  # within the same pane, so no second hover
            await mouse.wheel(100, 0)
            await user.expect_text("#steps", "4 of 50 actions")
            await user.keyboard.down("Shift")
            await mouse.wheel(0, 50)
            await user.keyboard.up("Shift")
            await user.expect_text("#actions li", expected_actions)
            await mouse.click(*to_window_position(301, 221), button="middle")
            await mouse.click(*to_window_position(21, 109), button="right")
            await user.expect_text("#latest", "Won: reward 1")

    run(record_episodes())
    (episode,) = EpisodeStore(tmp_path / "demos").episodes()
    expected_actions += ["hover 37 27", "right_click 2 13", "done"]
    assert [str(step.action) for step in episode.steps] == expected_actions


def test_clicks_stay_exact_when_the_viewport_changes_between_episodes(user, serve_recorder, run):
    page = "<button style='position: absolute; right: 0; bottom: 0; width: 16px; height: 16px' onclick='outcome = 1'>"
    heights_by_width, seen_widths = {320: 240, 640: 400}, set()

    async def record_episodes():
        async with serve_recorder(page, viewport=["320x240", "640x400"], max_steps=1) as address:
            await user.open_page(address)
            frame, count = user.page.locator("#frame"), 0
            while len(seen_widths) < 2:
                width = await frame.evaluate(
                    "async (image) => (await image.decode(), "
                    "await new Promise(requestAnimationFrame), image.naturalWidth)"
                )
                seen_widths.add(width)
                user.box, count = await frame.bounding_box(), count + 1
                await user.mouse.click(*user.to_window_position(width - 8, heights_by_width[width] - 8, width))
                await user.expect_text("#count", f"{count} saved, {count} won")
                assert count < 10

    run(record_episodes())


def test_a_pasted_password_reaches_only_the_page(tmp_path, user, serve_recorder, run):
    page = PAGE.replace("<input", "<input id=field type=password").replace("true", "field.value == 'Zq7 wx!'")
    server_messages = []
    user.page.on("websocket", lambda socket: socket.on("framereceived", lambda text: server_messages.append(text)))

    async def record_episodes():
        async with serve_recorder(page) as address:
            await user.open_page(address)
            await user.page.context.grant_permissions(["clipboard-write"])
            await user.page.evaluate("navigator.clipboard.writeText('Zq7 wx!\\n')")
            await user.mouse.click(*user.to_window_position(20, 12))
            await user.keyboard.press("Control+v")
            await user.expect_text("#actions li", ["click 2 1", "keys {password}"])
            await user.mouse.click(*user.to_window_position(50, 60))
            await user.expect_text("#latest", "Won: reward 1")
            await user.expect_text("#secrets_hint", re.compile("secrets: {password: APP_PASSWORD}"))

    run(record_episodes())
    (shard_path,) = EpisodeStore(tmp_path / "demos").list_shard_paths()
    assert b"keys {password}" in shard_path.read_bytes()
    assert b"wx!" not in shard_path.read_bytes()
    assert server_messages
    assert not any("wx!" in message for message in server_messages)


def test_a_suite_is_rejected(tmp_path):
    with pytest.raises(SystemExit, match="one task is required"):
        main(["record", "--task", "starter", "--out", str(tmp_path)])
