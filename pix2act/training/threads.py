"""Divides the cores between the ranks of `fabric run` and `torchrun`. Lightning does so for the ranks that it starts.

Both launchers set OMP_NUM_THREADS if it is unset: `fabric run` to every core for each rank, and `torchrun` to 1.
"""

import os
from pathlib import Path

THREAD_COUNT_VARIABLE = "OMP_NUM_THREADS"


def choose_rank_thread_count() -> int | None:
    """This rank's number of threads; None if it is the only one on its machine, or the user chose the number."""
    rank_count, core_count = int(os.environ.get("LOCAL_WORLD_SIZE", "1")), os.process_cpu_count() or 1
    is_fabric = "LT_CLI_USED" in os.environ
    launcher_default = str(core_count) if is_fabric else "1"
    if rank_count < 2 or os.environ.get(THREAD_COUNT_VARIABLE) != launcher_default:
        return None
    try:
        is_user_value = _was_set_at_launch()
    except OSError:  # no /proc; of the two defaults, only every core for each rank is an unlikely choice
        is_user_value = not is_fabric
    return None if is_user_value else max(core_count // rank_count, 1)


def _was_set_at_launch() -> bool:
    """/proc has the environment that the launcher started with, without its later changes."""
    return f"\0{THREAD_COUNT_VARIABLE}=".encode() in b"\0" + Path(f"/proc/{os.getppid()}/environ").read_bytes()
