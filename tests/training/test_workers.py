import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.batches import create_mixed_batches
from torch.utils.data import DataLoader

from pix2act.data import workers
from pix2act.data.dataset import TrainingCollator
from pix2act.models.compact import CompactBackbone

ROOT = Path(__file__).parents[2]


def test_a_killed_run_leaves_no_loader_worker(recipe, tmp_path):
    callback_config = {
        "class_path": "support.training.SendSignal",
        "init_args": {"phase": "training", "number": signal.SIGKILL},
    }
    arguments = [
        *recipe,
        f"--out={tmp_path}",
        "--data.workers=1",
        f"--trainer.callbacks+={json.dumps(callback_config)}",
    ]
    run = subprocess.Popen(
        [sys.executable, ROOT / "train.py", "fit", *arguments],
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests"), "OMP_NUM_THREADS": "1"},
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        assert run.wait(300) == -signal.SIGKILL
        run.communicate(timeout=30)  # the pipe ends only when every process that inherited it has
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)


def test_static_shapes_persist_after_a_worker_exits():
    small, _, large, *_ = create_mixed_batches()
    collate = TrainingCollator(CompactBackbone(32, 1).create_static_collator())
    (loaded,) = DataLoader(large, len(large), collate_fn=collate, num_workers=1)
    assert collate(small).inputs["windows"].shape == loaded.inputs["windows"].shape
    assert loaded.inputs["windows"].untyped_storage().data_ptr() == loaded.values.untyped_storage().data_ptr()


@pytest.mark.parametrize(
    ("frames", "gpus", "cores", "shared_megabytes", "expected"),
    [
        (16000, 1, 32, 8000, 8),
        (16000, 4, 16, 8000, 3),
        (16000, 4, 2, 8000, 0),
        (60, 1, 32, 8000, 0),
        (16000, 1, 32, 64, 0),
    ],
)
def test_a_gpu_gets_the_workers_that_cores_and_shared_memory_allow(
    monkeypatch, tmp_path, frames, gpus, cores, shared_megabytes, expected
):
    monkeypatch.setattr(os, "process_cpu_count", lambda: cores)
    monkeypatch.setattr(workers, "_SHARED_MEMORY", tmp_path)
    monkeypatch.setattr(workers.shutil, "disk_usage", lambda _: SimpleNamespace(total=shared_megabytes << 20))
    assert workers.choose_worker_count(frames, gpus) == expected
