import base64
import errno
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.agents import create_clicking_agent, write_coin_task

from pix2act.actions import Click
from pix2act.cli import main
from pix2act.envs.task_file.environment import TaskFileEnvironment
from pix2act.envs.task_file.family import TaskFileFamily
from pix2act.episodes import Episode, Observation, Seeds, Step
from pix2act.errors import PageError
from pix2act.evaluation import runner
from pix2act.search.rollout import Rollout


@pytest.fixture
def arguments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create_clicking_agent().save("agent")
    write_coin_task(tmp_path / "task")
    return ["evaluate", "--agent=agent", "--tasks=task/coin.yaml", "--episodes=6", "--pages=1"]


class FakeRunner:
    """Replaces `run_agent_episodes`. Even seeds win, and it raises KeyboardInterrupt after `stop_after` episodes."""

    def __init__(self):
        self.indices, self.stop_after, self.error_indices = [], None, ()

    def run_agent_episodes(self, agent, keys, on_result, *_, **__):
        self.indices = []
        for key in keys:
            if len(self.indices) == self.stop_after:
                self.stop_after = None
                raise KeyboardInterrupt
            self.indices.append(index := key.seed - Seeds.EVALUATION)
            steps = [Step(Observation(np.zeros((64, 96, 3), np.uint8)), Click(1, 1))]
            episode = Episode(*key, steps, -0.5 if index % 2 else 1.0, "greedy")
            on_result(key, PageError("the page broke") if index in self.error_indices else Rollout(episode, []))

    def interrupt_command(self, arguments, after):
        self.stop_after = after
        with pytest.raises(SystemExit, match="130"):
            main(arguments)


@pytest.fixture
def fake_runner(monkeypatch):
    fake_runner = FakeRunner()
    monkeypatch.setattr(runner, "run_agent_episodes", fake_runner.run_agent_episodes)
    return fake_runner


OUTPUT_DIRECTORY = Path("runs/evaluation")


def read_results(directory=OUTPUT_DIRECTORY):
    return json.loads((directory / "results.json").read_text())


def test_results_and_report_of_a_real_search(arguments, capsys):
    main([*arguments, "--search", "--episodes=1"])
    (row,) = read_results()["tasks"].values()
    assert list(row) == ["score", "success_rate", "episodes", "errors", "stop_rate", "early_stop_rate"]
    assert (row["episodes"], row["errors"], read_results()["search"]) == (1, 0, True)
    assert "<th>visits<th>Q" in (OUTPUT_DIRECTORY / "report.html").read_text()
    assert f"Report: {OUTPUT_DIRECTORY / 'report.html'}" in capsys.readouterr().out


def test_last_frame_is_captured_only_for_episodes_that_are_shown(arguments, monkeypatch):
    write_coin_task(Path("task"), "onmousedown = () => { document.bgColor = 'blue'; window.outcome = 1; };")
    monkeypatch.setattr(TaskFileFamily, "uses_done", False)  # otherwise the frame after a win is a step
    captures, observe_final_frame = [], TaskFileEnvironment.observe_final_frame
    monkeypatch.setattr(
        TaskFileEnvironment, "observe_final_frame", lambda env: captures.append(env) or observe_final_frame(env)
    )
    main([*arguments, "--episodes=9", "--pages=4"])
    images = re.findall(r'alt="Last frame"[^>]*base64,([^"]+)', (OUTPUT_DIRECTORY / "report.html").read_text())
    assert len(captures) == len(images) == 6
    for image in images:
        pixels = np.array(Image.open(io.BytesIO(base64.b64decode(image))))
        assert np.median(pixels, axis=(0, 1)).tolist() == [0, 0, 255]


def test_a_resume_log_without_last_frames_is_viewed_and_resumed(arguments, fake_runner):
    arguments.append("--tasks=click-button")
    fake_runner.interrupt_command(arguments, after=1)
    (log_path,) = OUTPUT_DIRECTORY.glob("*.jsonl")
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "format-1" / "unfinished-evaluation.jsonl", log_path)
    main(["view", str(OUTPUT_DIRECTORY)])
    html = (OUTPUT_DIRECTORY / "unfinished.html").read_text()
    assert "value 0.50" in html and "the page after the final action was not captured" in html
    main(arguments)
    assert fake_runner.indices == [2, 3, 4, 5]
    assert "value 0.50" in (OUTPUT_DIRECTORY / "report.html").read_text()


def test_lost_episodes_are_listed_and_errors_counted_separately(arguments, fake_runner, capsys):
    fake_runner.error_indices = [4]
    main(arguments)
    lost = [(row["seed"] - Seeds.EVALUATION, row["reward"], row["error"]) for row in read_results()["lost"]]
    assert lost == [(1, -0.5, None), (3, -0.5, None), (4, None, "the page broke"), (5, -0.5, None)]
    assert read_results()["success_rate"] == pytest.approx(100 / 3)
    assert "1 episodes ended in an error" in capsys.readouterr().err


def test_it_fails_if_every_episode_is_an_error(arguments, fake_runner):
    fake_runner.error_indices = range(6)
    with pytest.raises(SystemExit, match=r"every episode ended in an error.*the page broke"):
        main(arguments)


def test_resuming_gives_the_same_files_as_an_uninterrupted_run(arguments, fake_runner):
    main([*arguments, "--out=baseline"])
    fake_runner.error_indices = [1]
    fake_runner.interrupt_command(arguments, after=4)
    main(["view", str(OUTPUT_DIRECTORY)])
    assert (OUTPUT_DIRECTORY / "unfinished.html").read_text().count('<details class="episode"') == 3
    (log_path,) = OUTPUT_DIRECTORY.glob("*.jsonl")
    log_path.write_bytes(log_path.read_bytes()[:-9])  # killed in the middle of a line

    fake_runner.error_indices = ()
    fake_runner.interrupt_command(arguments, after=1)
    assert fake_runner.indices == [1]
    main(arguments)
    assert fake_runner.indices == [3, 4, 5]
    for name in ("results.json", "report.html"):
        assert (OUTPUT_DIRECTORY / name).read_bytes() == Path("baseline", name).read_bytes()
    assert not log_path.exists()


def append_text(name, text):
    Path(name).write_text(Path(name).read_text() + text)


@pytest.mark.parametrize(
    "change",
    [
        lambda arguments: create_clicking_agent(seed=1).save("agent"),
        lambda arguments: arguments.append("--search"),
        lambda arguments: append_text("task/coin.yaml", "instruction: Toss it\n"),
        lambda arguments: append_text("task/coin.html", "!"),
        lambda arguments: append_text("task/coin.js", ";"),
    ],
    ids=["weights", "search", "task file", "page", "script"],
)
def test_a_changed_evaluation_does_not_resume(arguments, fake_runner, change):
    fake_runner.interrupt_command(arguments, after=3)
    change(arguments)
    main(arguments)
    assert fake_runner.indices == list(range(6))


def test_a_second_run_starts_from_scratch_and_archives_results_that_differ(arguments, fake_runner):
    main(arguments)
    first_results = read_results()
    main(arguments)
    assert len(fake_runner.indices) == 6 and not (OUTPUT_DIRECTORY / "earlier").exists()
    main([*arguments, "--episodes=1"])
    (archive,) = (OUTPUT_DIRECTORY / "earlier").iterdir()
    assert read_results(archive) == first_results != read_results()
    assert (archive / "report.html").exists()


def test_a_full_disk_keeps_finished_episodes(arguments, fake_runner, monkeypatch):
    real_open = Path.open

    def open_until_full(path, mode="r", *args, **kwargs):
        if mode == "a" and len(fake_runner.indices) > 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *args, **kwargs)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"cannot write .*No space left on device$"):
        patch.setattr(Path, "open", open_until_full)
        main(arguments)
    main(arguments)
    assert fake_runner.indices == [2, 3, 4, 5]


def test_view_finds_a_finished_report(arguments, fake_runner):
    main(arguments)
    main(["view", str(OUTPUT_DIRECTORY), "--out=copy.html"])
    assert Path("copy.html").read_bytes() == (OUTPUT_DIRECTORY / "report.html").read_bytes()
