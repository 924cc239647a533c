"""The number of threads of a launcher's ranks."""

import os
import subprocess
import sys

import pytest

from pix2act.training import threads

# As `fabric run` and `torchrun` do, it sets a default after its own start.
LAUNCHER = """import os, subprocess, sys
os.environ.setdefault("OMP_NUM_THREADS", sys.argv[1])
subprocess.run([sys.executable, "-c", sys.argv[2]], check=True)"""
RANK = """import os
from pix2act.cli import configure_process
os.process_cpu_count = lambda: 8
configure_process(training=True)
print(os.environ["OMP_NUM_THREADS"])"""
FABRIC = {"LT_CLI_USED": "1"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize(
    ("variables", "launcher_default", "expected_count"),
    [
        (FABRIC, 8, 4),
        (FABRIC | {"LOCAL_WORLD_SIZE": "16"}, 8, 1),
        (FABRIC | {"LOCAL_WORLD_SIZE": "1"}, 8, 8),
        (FABRIC | {"OMP_NUM_THREADS": "8"}, 8, 8),
        (FABRIC | {"OMP_NUM_THREADS": "3"}, 8, 3),
        ({}, 1, 4),
        ({"OMP_NUM_THREADS": "1"}, 1, 1),
    ],
)
def test_ranks_share_the_cores_unless_the_user_chose(variables, launcher_default, expected_count):
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    command = [sys.executable, "-c", LAUNCHER, str(launcher_default), RANK]
    output = subprocess.check_output(command, env=environment | {"LOCAL_WORLD_SIZE": "2"} | variables)
    assert int(output) == expected_count


@pytest.mark.parametrize(
    ("variables", "expected_count"), [(FABRIC | {"OMP_NUM_THREADS": "8"}, 4), ({"OMP_NUM_THREADS": "1"}, None)]
)
def test_without_proc_only_the_default_of_fabric_is_replaced(monkeypatch, variables, expected_count):
    monkeypatch.setattr(os, "environ", variables | {"LOCAL_WORLD_SIZE": "2"})
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8)
    monkeypatch.setattr(os, "getppid", lambda: -1)
    assert threads.choose_rank_thread_count() == expected_count
