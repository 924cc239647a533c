import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pix2act.actions import BeginDrag, Click, EndDrag, Key, Keys, Scroll
from pix2act.cli import import_episodes
from pix2act.cli.entry_point import main
from pix2act.data.jsonl.importer import import_jsonl
from pix2act.data.jsonl.lines import RejectedEpisodeError, decode_lines
from pix2act.data.shards import encode_episode
from pix2act.data.store import EpisodeStore
from pix2act.episodes import Episode, Layout, Observation, Seeds, Step, Target, is_training_seed
from pix2act.errors import Pix2ActError
from pix2act.imaging.headers import render_headers
from pix2act.imaging.overlays import Cursor, compose_frame

PAGE = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)
VALID_STEP = {"episode": "good", "image": "a.png", "action": "click 1 1"}
OUTPUT_DIRECTORY = Path("out")
MISSPELLED_REWARDS = ("Reward", "reward ", "rewrad", "rewards")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("source").mkdir()
    Image.fromarray(PAGE).save("source/a.png")


def write_lines(*lines):
    Path("source/actions.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def import_lines(*lines):
    write_lines(*lines)
    import_jsonl(Path("source"), OUTPUT_DIRECTORY)
    return list(EpisodeStore(OUTPUT_DIRECTORY).episodes())


def test_the_round_trip_is_exact(capsys):
    frame, seed = Observation(PAGE, header=16), Seeds.DEMONSTRATION
    layout = Layout(*(np.arange(2 * columns, dtype=np.int32).reshape(2, -1) for columns in (7, 7, 4)))
    noisy_step = Step(frame, Click(11, 5), Target(Click(0, 0), np.array([[0, 0], [1, 0]], np.int32)), layout)
    other_steps = [Step(frame, action, Target(action)) for action in (Keys(' é"\u2028 '), Key("a", "ctrl"), Scroll(-5))]
    episodes = [
        Episode(
            "täsk",
            seed,
            [noisy_step, *other_steps, Step(frame, EndDrag(3, 3))],
            0.85,
            "scripted",
            "chromium 1; fonts 2",
        ),
        Episode("täsk", seed, [noisy_step], None, "recorded"),
        Episode("other", Seeds.SEARCH, [Step(Observation(PAGE), layout=Layout())], -1.0, "search"),
    ]
    with EpisodeStore("store").open_writer() as writer:
        for episode in episodes:
            writer.add_episode(episode)
    main(["export", "store", "--out=exported"])
    main(["import", "exported", "--out=out"])
    assert list(map(encode_episode, EpisodeStore(OUTPUT_DIRECTORY).episodes())) == list(map(encode_episode, episodes))
    assert "Kept 3 of 3 episodes" in capsys.readouterr().out
    assert import_jsonl(Path("exported"), Path("store")) == {"already imported": 3}
    with pytest.raises(SystemExit, match=r"actions\.jsonl exists"):
        main(["export", "store", "--out=exported"])


def test_pixels_become_buckets_and_overlays_are_drawn():
    step = {"episode": 1, "image": "a.png"}
    episode, _ = import_lines(
        step | {"action": "begin_drag", "x": 21, "y": 35.5, "instruction": "Drag the cafe\u0301"},
        VALID_STEP,
        step | {"action": "end_drag 7 1"},
        step | {"action": "keys Ada"},
    )
    assert [step.target.action for step in episode.steps] == [BeginDrag(2, 4), EndDrag(7, 1), Keys("Ada")]
    for step, cursor in zip(episode.steps, [Cursor(), Cursor(20, 36, pressed=True), Cursor(60, 12)], strict=True):
        assert step.observation.digest == compose_frame(PAGE, cursor, render_headers(96, "Drag the café")).digest
    assert episode.won and is_training_seed(episode.seed)


def test_coordinates_at_scale_2_are_image_pixels():
    Image.fromarray(PAGE).resize((192, 128)).save("source/big.png", dpi=(144, 144))
    (episode,) = import_lines({"image": "big.png", "action": "click", "x": 184, "y": 8})
    assert episode.steps[0].action == Click(11, 0)


@pytest.mark.parametrize(("rewards", "reward"), [((0, 1), 1), ((None, False), -1), ((None, None), None)])
def test_the_last_reward_counts_and_only_wins_are_imitated(rewards, reward):
    (episode,) = import_lines(*(VALID_STEP | {"reward": step_reward} for step_reward in rewards))
    assert episode.raw_reward == reward
    assert bool(episode.steps[0].target) == (reward == 1)


def test_importing_again_adds_only_what_is_new(capsys):
    import_lines(VALID_STEP)
    write_lines(VALID_STEP | {"episode": "renamed"}, VALID_STEP | {"action": "click 2 2"})
    main(["import", "source", "--out=out"])
    assert capsys.readouterr().out.splitlines() == [
        "Kept 1 of 2 episodes in out",
        "      1 not kept: already imported",
    ]
    main(["import", "source/actions.jsonl", "--out=out"])
    assert len(EpisodeStore(OUTPUT_DIRECTORY).list_keys()) == 2


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"image": "../outside.png"}, "image outside the folder"),
        ({"image": "..\\outside.png"}, "image outside the folder"),
        ({"image": "link.png"}, "image outside the folder"),
        ({"image": "absent.png"}, "missing image"),
        ({"image": "a\0.png"}, "missing image"),
        ({"image": "actions.jsonl"}, "unreadable or oversized image"),
        ({"seed": Seeds.EVALUATION}, "evaluation seed"),
        ({"seed": 0}, "evaluation seed"),
        ({"seed": 1 << 63}, "invalid field"),
        ({"scale": 150}, "invalid field"),
        ({"layout": {"Chars": []}}, "invalid field"),
        ({"instruction": "\U0010fffd"}, "invalid field"),
        ({"reward": 100}, "invalid field"),
        ({"reward": float("nan")}, "invalid field"),
        ({"instruction": "\ud83d"}, "invalid field"),
        ({"buckets": [[0, 99]]}, "invalid field"),
        ({"layout": {"chars": [[1, 2]]}}, "invalid field"),
        ({"action": "click", "x": "3", "y": 4}, "invalid field"),
        ({"action": "triple_click 1 1"}, "invalid action"),
        ({"action": "click 90 60"}, "invalid action"),
        ({"action": "click", "x": 5}, "invalid action"),
        ({"action": "click", "x": 97, "y": 4}, "invalid action"),
        ({"action": "click", "x": 0.5, "y": 0.25}, "invalid action"),
        ({"x": 90, "y": 60}, "invalid action"),
    ],
)
def test_an_invalid_step_drops_its_whole_episode(fields, reason, capsys):
    Image.fromarray(PAGE).save("outside.png")
    Path("source/link.png").symlink_to("../outside.png")
    write_lines(VALID_STEP | {"episode": "bad"}, VALID_STEP | {"episode": "bad"} | fields, VALID_STEP)
    main(["import", "source", "--out=out"])
    output = capsys.readouterr()
    assert f"1 not kept: {reason}" in output.out and "actions.jsonl, line 2: " in output.err
    assert [len(episode.steps) for episode in EpisodeStore(OUTPUT_DIRECTORY).episodes()] == [1]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"x": "3"}, "'x' must be a number, got '3'"),
        ({"y": True}, "'y' must be a number, got True"),
        ({"episode": 1.5}, "'episode' must be a string or an integer, got 1.5"),
        ({"task": "\ud83d"}, r"'task' must be a string, got '\ud83d'"),
        ({"seed": 2.0**41}, "'seed' must be an integer below 2^63, got 2199023255552.0"),
        ({"scale": True}, "'scale' must be a number from 1 to 4, got True"),
        ({"reward": "true"}, "'reward' must be a number from -1 to 1, true or false, got 'true'"),
        ({"drawn_header": -1}, "'drawn_header' must be an integer from 0 to 4096, got -1"),
        ({"buckets": 3}, "'buckets' must be a list of rows of 2 integers, got 3"),
        ({"layout": []}, "'layout' must be an object, got []"),
        ({"layout": {"marks": [[1]]}}, "'marks' must be a list of rows of 4 integers, got [[1]]"),
        ({"layout": {"a": []}}, "'layout' has the unknown key 'a'; its keys are chars, elements, marks"),
    ],
)
def test_a_schema_error_has_the_line_number_key_and_value(fields, message):
    with pytest.raises(RejectedEpisodeError) as raised:
        decode_lines({7: VALID_STEP | fields}, Path("source"))
    assert (raised.value.reason, str(raised.value)) == ("invalid field", f"line 7: {message}")


def test_pydantic_is_not_imported_with_the_importer_or_exporter():
    code = "import sys, pix2act.data.jsonl.exporter, pix2act.data.jsonl.importer; sys.exit('pydantic' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_keeping_nothing_is_a_failure():
    Image.fromarray(PAGE).save("outside.png")
    write_lines(VALID_STEP | {"image": str(Path("outside.png").resolve())})
    with pytest.raises(SystemExit, match="no episode of source could be imported"):
        main(["import", "source", "--out=out"])


def test_a_bom_and_crlf_line_endings_are_accepted():
    Path("source/actions.jsonl").write_text(
        f"{json.dumps(VALID_STEP)}\n\n{json.dumps(VALID_STEP)}", "utf-8-sig", newline="\r\n"
    )
    assert import_jsonl(Path("source"), OUTPUT_DIRECTORY) == {"kept": 1}
    assert len(next(EpisodeStore(OUTPUT_DIRECTORY).episodes()).steps) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{"episode": "good", "ima', "line 2 is not JSON"),
        (b"[1]", "line 2 is not a JSON object"),
        (b'{"action": "keys \xe9"}', "line 2 is not UTF-8"),
        (b'{"image": "a.png"}', "line 2 has no 'episode'"),
        (b'{"episode": 2, "Rewards": 0}', "did you mean 'reward'"),
    ],
)
def test_a_malformed_line_aborts_the_import(text, message):
    Path("source/actions.jsonl").write_bytes(json.dumps(VALID_STEP).encode() + b"\n" + text)
    with pytest.raises(Pix2ActError, match=message):
        import_jsonl(Path("source"), OUTPUT_DIRECTORY)
    assert not OUTPUT_DIRECTORY.exists()


def test_webshop_counts_are_printed_the_same_way(monkeypatch, capsys):
    calls = []
    counts = Counter({"kept": 2, "a test goal": 3})
    monkeypatch.setattr(import_episodes, "import_trajectories", lambda *arguments: calls.append(arguments) or counts)
    main(["import", "a.jsonl", "--webshop=webshop", "--out=out"])
    assert calls == [(Path("a.jsonl"), "webshop", OUTPUT_DIRECTORY)]
    assert capsys.readouterr().out == "Kept 2 of 5 episodes in out\n      3 not kept: a test goal\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((f'"{key}": -1', f"line 2 has the unknown key '{key}' .did you mean 'reward'") for key in MISSPELLED_REWARDS),
        ('"reward": 1, "REWARD": -1', "did you mean 'reward'"),
        ('"reward": null, "rewards": -1', "did you mean 'reward'"),
        ('"taks": "a"', "did you mean 'task'"),
        ('"reward": -1, "reward": 1', "line 2 has the key 'reward' twice"),
        ('"layout": {"chars": [], "chars": []}', "line 2 has the key 'chars' twice"),
        ('"success": false', "line 2 has the unknown key 'success' and its episode has no 'reward'"),
        ('"finalEpisodeScore": 0', "would be imported as a win"),
    ],
)
def test_a_key_is_checked_even_if_another_line_spells_it_correctly(text, message):
    write_lines(VALID_STEP | {"reward": 1, "task": "a"})
    with Path("source/actions.jsonl").open("a") as file:
        file.write(f'{{"episode": "lost", "image": "a.png", "action": "key Tab", {text}}}')
    with pytest.raises(Pix2ActError, match=message):
        import_jsonl(Path("source"), OUTPUT_DIRECTORY)
    assert not OUTPUT_DIRECTORY.exists()


def test_unrelated_keys_are_ignored():
    (episode,) = import_lines(VALID_STEP | {"actions": 2, "window": "a", "success": False}, VALID_STEP | {"reward": -1})
    assert episode.raw_reward == -1


def test_coordinates_at_scale_1_5_are_image_pixels():
    Image.new("RGB", (240, 315)).save("source/miniwob.png", dpi=(144, 144))
    Image.new("RGB", (900, 600)).save("source/ambiguous.png", dpi=(144, 144))
    click = {"episode": 1, "image": "ambiguous.png", "action": "click", "x": 234, "y": 150}
    write_lines(click)
    assert import_jsonl(Path("source"), OUTPUT_DIRECTORY) == {"ambiguous image": 1}
    (episode,) = import_lines(click | {"image": "miniwob.png"}, click | {"scale": 1.5}, click)
    assert [step.action for step in episode.steps] == [Click(31, 15), Click(19, 12), Click(19, 12)]


def test_a_gymnasium_frame_is_imported_without_its_padding():
    frame = compose_frame(PAGE, Cursor(20, 36), render_headers(96, "Save"))
    Image.fromarray(np.pad(frame.pixels, ((136, 0), (0, 0), (0, 0)), constant_values=255)).save("source/frame.png")
    (episode,) = import_lines({"image": "frame.png", "action": "click", "x": 20, "y": 160 + 12})
    assert (episode.steps[0].observation.digest, episode.steps[0].action) == (frame.digest, Click(2, 1))


def test_every_action_imports_and_a_hover_continues_a_drag():
    texts = ["key shift ctrl Delete", "key F5", "scroll 0 -50", "done"]
    pointer_lines = [
        {"action": verb, "x": x, "y": 12} for verb, x in (("begin_drag", 4), ("hover", 20), ("right_click", 44))
    ]
    (episode,) = import_lines(*(VALID_STEP | line for line in [*pointer_lines, *({"action": text} for text in texts)]))
    assert [str(step.target.action) for step in episode.steps] == [
        *("begin_drag 0 1", "hover 2 1", "right_click 5 1", "key ctrl shift Delete", *texts[1:])
    ]
    for step, cursor in zip(episode.steps[2:4], [Cursor(20, 12, pressed=True), Cursor(44, 12)], strict=True):
        assert step.observation.digest == compose_frame(PAGE, cursor).digest


def test_done_is_last_and_does_not_count_towards_the_length_limit():
    finished_step = VALID_STEP | {"drawn_header": 0}
    done_step = finished_step | {"action": "done"}
    assert len(decode_lines(dict(enumerate([finished_step] * 200 + [done_step])), Path("source")).steps) == 201
    with pytest.raises(RejectedEpisodeError, match="at most 200 steps before 'done', got 201"):
        decode_lines(dict(enumerate([finished_step] * 201 + [done_step])), Path("source"))
    with pytest.raises(RejectedEpisodeError, match="line 2: no action may follow 'done'"):
        decode_lines({1: done_step, 2: finished_step}, Path("source"))


def test_instructions_are_stored_and_the_derived_seed_is_that_of_format_1():
    (episode,) = import_lines(*(VALID_STEP | {"instruction": text} for text in ("Open", None, "Open", "Save")))
    assert (episode.instruction, episode.seed) == ("Open\nSave", 3895742866991)
