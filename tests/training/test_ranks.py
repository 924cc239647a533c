import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from pix2act.data.store import EpisodeStore
from pix2act.episodes import Seeds
from pix2act.errors import Pix2ActError
from pix2act.evaluation.runner import evaluate_agent
from pix2act.training.fit import FitCommand

ROOT = Path(__file__).parents[2]
EPISODE_COUNT = 3  # odd, so that a rank that repeated or dropped an episode would show


@pytest.fixture(scope="module")
def tasks(project_directory):
    """With one episode of each to search, rank 0 gets the easy task and rank 1 the unwinnable one."""
    return f"{project_directory / 'easy.yaml'},{project_directory / 'unwinnable.yaml'}"


@pytest.fixture(scope="module")
def two_ranks(project_directory, search_arguments, tasks):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    launch = [str(Path(sys.executable).with_name("fabric")), "run", "train.py", "--devices=2", "--accelerator=cpu"]
    search = ["--search.episodes=1", f"--search.tasks={tasks}", f"--search.evaluation_episodes={EPISODE_COUNT}"]
    # Validation would bring the ranks' batch norms together by itself.
    rest = ["--trainer.max_epochs=2", "--data.validation_share=0", f"--out={project_directory / 'two'}"]
    rest.append("--trainer.callbacks+=support.training.KillBrowser")
    rest.append("--data.workers=1")  # a worker imports train.py again
    result = subprocess.run(
        [*launch, f"--main-port={port}", "fit", *search_arguments, *search, *rest],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests"), "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert "The browser died" in result.stderr
    assert "find_unused_parameters" not in result.stderr
    return project_directory / "two"


def test_two_ranks_end_with_equal_weights_and_data_though_one_loses_its_browser_and_finds_no_win(two_ranks):
    first, second = (json.loads((two_ranks / f"{rank}.json").read_text()) for rank in range(2))
    assert first["world_size"] == second["world_size"] == 2
    assert first["weights"] == second["weights"]
    assert first["wins"] == second["wins"] == [["easy", Seeds.SEARCH]]
    assert first["frames"] == second["frames"]
    assert first["samples"][0] != second["samples"][0]
    assert "easy" in second["tasks"][1]
    outcomes = [(Path(episode.task).stem, episode.won) for episode in EpisodeStore(two_ranks / "search").episodes()]
    assert outcomes == [("easy", True), ("unwinnable", False)]


def test_one_and_two_ranks_evaluate_to_the_same_results(two_ranks, tasks, tmp_path):
    alone = evaluate_agent(tasks, EPISODE_COUNT, tmp_path, two_ranks, first_seed=Seeds.DEVELOPMENT)
    events = EventAccumulator(str(two_ranks / "logs")).Reload()
    assert 45 < alone["score"] < 50
    assert events.Scalars("greedy/score")[-1].value == pytest.approx(alone["score"], abs=1e-4)
    assert events.Scalars("greedy/success_rate")[-1].value == alone["success_rate"]


def test_a_config_that_contradicts_the_launcher_is_refused(recipe, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(Pix2ActError, match=r"2 processes were launched, but .* is 1"):
        FitCommand([*recipe, "--trainer.devices=1"])


@pytest.mark.parametrize("killed_rank", [0, 1])
def test_a_blocked_rank_exits_when_the_other_is_killed(recipe, tmp_path, killed_rank):
    options = [f"--out={tmp_path}", "--trainer.devices=2", "--trainer.callbacks+=support.training.BlockRanks"]
    process = subprocess.Popen(
        [sys.executable, ROOT / "train.py", "fit", *recipe, *options],
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests"), "OMP_NUM_THREADS": "1"},
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        deadline = time.monotonic() + 300
        while len(list(tmp_path.glob("*.pid"))) < 2:
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.2)
        os.kill(int((tmp_path / f"{killed_rank}.pid").read_text()), signal.SIGKILL)
        process.communicate(timeout=30)  # stderr closes when both ranks have exited
        assert process.returncode != 0
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
