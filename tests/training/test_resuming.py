import errno
import json
import multiprocessing
import os
import shutil
import signal

import pytest
import torch
from support import training as training_support

from pix2act.agent import Agent
from pix2act.cli.entry_point import main
from pix2act.data.store import EpisodeStore
from pix2act.training.fit import FitCommand, fit


def read_recorded_state(run):
    return json.loads((run / "0.json").read_text())


@pytest.fixture
def interrupt(tmp_path):
    """Runs `fit` in a process that signals itself in epoch 1. Returns its exit code and its lines of errors."""
    processes = multiprocessing.get_context("forkserver")  # so that Lightning is imported once

    def run_and_interrupt(arguments, phase, number):
        callback_config = {
            "class_path": "support.training.SendSignal",
            "init_args": {"phase": phase, "number": int(number)},
        }
        arguments = [*arguments, f"--trainer.callbacks+={json.dumps(callback_config)}"]
        process = processes.Process(target=training_support.fit_with_stderr_file, args=(tmp_path / "errors", arguments))
        process.start()
        process.join(300)
        process.kill()
        return process.exitcode, (tmp_path / "errors").read_text().splitlines()

    return run_and_interrupt


def test_a_win_is_in_the_batches_of_the_next_epoch(baseline_run):
    seen = read_recorded_state(baseline_run)
    assert seen["tasks"] == [["dots"], ["dots", "easy"], ["dots", "easy"]]
    sampled_shards = [{frame >> 32 for frame in frames} for frames in seen["samples"]]
    assert sampled_shards == [{0}, {0, 1}, {0, 1, 2}]


def test_killed_at_any_moment_a_run_ends_as_an_uninterrupted_run(baseline_run, search_arguments, interrupt, tmp_path):
    out = tmp_path / "run"
    arguments = [*search_arguments, f"--out={out}"]
    accepted = {}
    for phase, rounds in [("training", 1), ("search", 1), ("shard", 1), ("checkpoint", 2)]:
        code, errors = interrupt(arguments, phase, signal.SIGKILL)
        assert code == -signal.SIGKILL, errors
        shards = EpisodeStore(out / "search").list_shard_paths()
        assert len(shards) == rounds
        accepted = {path: path.stat().st_mtime_ns for path in shards} | accepted
        Agent.load(out)

    fit(arguments)
    assert {path: path.stat().st_mtime_ns for path in EpisodeStore(out / "search").list_shard_paths()} == accepted
    resumed, expected = read_recorded_state(out), read_recorded_state(baseline_run)
    assert len(set(map(tuple, resumed["wins"]))) == len(resumed["wins"]) == 4
    assert (resumed["wins"], resumed["weights"]) == (expected["wins"], expected["weights"])
    assert not list(out.rglob("*.partial"))


def test_a_large_round_is_stored_in_parts_and_only_missing_ones_are_searched(
    baseline_run, search_arguments, tmp_path, monkeypatch
):
    monkeypatch.setattr("pix2act.search.callback._EPISODES_PER_SHARD", 1)
    fit([*search_arguments, f"--out={tmp_path}"])
    assert read_recorded_state(tmp_path)["wins"] == read_recorded_state(baseline_run)["wins"]
    first, second, *_ = shards = EpisodeStore(tmp_path / "search").list_shard_paths()
    assert len(shards) == 4

    written = first.stat().st_mtime_ns
    second.unlink()
    (tmp_path / "checkpoints" / "last.ckpt").unlink()
    fit([*search_arguments, f"--out={tmp_path}"])
    assert first.stat().st_mtime_ns == written
    assert read_recorded_state(tmp_path)["wins"] == read_recorded_state(baseline_run)["wins"]


def test_a_round_that_is_out_of_time_starts_no_further_part(search_arguments, tmp_path, monkeypatch):
    monkeypatch.setattr("pix2act.search.callback._EPISODES_PER_SHARD", 1)
    fit([*search_arguments, f"--out={tmp_path}", "--search.minutes=0.0001", "--trainer.max_epochs=2"])
    assert len(read_recorded_state(tmp_path)["wins"]) == 1


@pytest.mark.parametrize(("phase", "number"), [("training", signal.SIGINT), ("search", signal.SIGTERM)])
def test_an_interrupt_is_one_line(search_arguments, interrupt, tmp_path, phase, number):
    code, errors = interrupt([*search_arguments, f"--out={tmp_path / 'run'}"], phase, number)
    assert code == 130
    assert errors[-1] == "pix2act: stopped; the same command resumes from here"
    assert all(line.startswith("Epoch 0, search") for line in errors[:-1])


def test_search_rounds_run_beside_loader_workers(baseline_run, search_arguments, tmp_path):
    fit([*search_arguments, f"--out={tmp_path}", "--data.workers=1"])
    assert read_recorded_state(tmp_path)["wins"] == read_recorded_state(baseline_run)["wins"]
    assert read_recorded_state(tmp_path)["samples"][0] == read_recorded_state(baseline_run)["samples"][0]


def test_a_full_disk_is_one_line_and_the_run_resumes_from_its_checkpoint(recipe, tmp_path, monkeypatch):
    def fail_after_checkpoint(_):
        if (tmp_path / "checkpoints" / "last.ckpt").exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    arguments = [*recipe, f"--out={tmp_path}", "--trainer.callbacks+=support.training.StateRecorder"]
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"^pix2act: cannot write .*: No space left"):
        patch.setattr(os, "fsync", fail_after_checkpoint)
        main(["fit", *arguments])
    Agent.load(tmp_path)
    fit(arguments)
    assert len(read_recorded_state(tmp_path)["samples"]) == 2


def test_a_checkpoint_cannot_run_code(recipe, tmp_path):
    class CodeExecutingObject:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "executed"),)

    (tmp_path / "checkpoints").mkdir()
    torch.save({"optimizer_states": [CodeExecutingObject()]}, tmp_path / "checkpoints" / "last.ckpt")
    with pytest.raises(SystemExit, match=r"last\.ckpt is damaged or is not a checkpoint"):
        main(["fit", *recipe, f"--out={tmp_path}"])
    assert not (tmp_path / "executed").exists()


def test_one_directory_serves_for_training_evaluation_and_more_training(
    baseline_run, search_arguments, project_directory, tmp_path
):
    out = shutil.copytree(baseline_run, tmp_path / "run")
    main(["evaluate", f"--agent={out}", f"--tasks={project_directory / 'easy.yaml'}", "--episodes=1", f"--out={out}"])
    results = (out / "results.json").read_text()
    fit([*search_arguments, f"--out={out}", "--trainer.max_epochs=4"])
    assert (out / "results.json").read_text() == results and len(read_recorded_state(out)["samples"]) == 1


def test_a_moved_run_continues_for_more_epochs_with_its_wins(baseline_run, search_arguments, tmp_path):
    out = shutil.copytree(baseline_run, tmp_path / "moved")
    fit([*search_arguments, f"--out={out}", "--trainer.max_epochs=4"])
    assert read_recorded_state(out)["tasks"] == [["dots", "easy"]]
    assert read_recorded_state(out)["wins"] == read_recorded_state(baseline_run)["wins"]
    assert (baseline_run / "checkpoints" / "last.ckpt").exists()


def test_a_run_with_a_time_limit_resumes_with_its_epoch_length(recipe, tmp_path):
    arguments = [
        *recipe,
        f"--out={tmp_path}",
        "--minutes=0.0001",
        "--trainer.callbacks+=support.training.StateRecorder",
    ]
    fit([*arguments, "--trainer.max_epochs=2"])
    fit(arguments)
    assert [len(frames) for frames in read_recorded_state(tmp_path)["samples"]] == [2 * 4]


def test_a_run_with_a_step_limit_resumes_with_the_next_epoch(recipe, tmp_path):
    arguments = [*recipe, f"--out={tmp_path}", "--trainer.max_steps=12"]
    fit([*arguments, "--trainer.max_epochs=1"])
    command = FitCommand([*arguments, "--trainer.max_epochs=2"])
    command.run()
    assert command.trainer.global_step == 12


def test_divergence_stops_the_run_before_good_weights_are_replaced(recipe, tmp_path):
    with pytest.raises(SystemExit, match="the loss is not finite by step 16"):
        main(["fit", *recipe, f"--out={tmp_path}", "--trainer.callbacks+=support.training.InjectNaNGradient"])
    assert all(weight.isfinite().all() for weight in Agent.load(tmp_path).networks.parameters())
    command = FitCommand([*recipe, f"--out={tmp_path}"])
    command.run()
    assert command.trainer.global_step == 24
