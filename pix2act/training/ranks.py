"""Ends every rank when one fails. A rank that waits in an NCCL collective does not notice that a peer has died.

With `--trainer.devices N`, rank 0 starts the other ranks, and Lightning kills them all if one exits with an error.
"""

import atexit
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lightning import Trainer

_PARENT_VARIABLE = "PIX2ACT_RANK_ZERO_PID"
_POLL_SECONDS = 1.0
_EXIT_TIMEOUT_SECONDS = 30


def watch_rank_zero() -> None:
    """In a rank that rank 0 started, exits as soon as rank 0 has, even if that was before this call."""
    if not (parent_pid := os.environ.pop(_PARENT_VARIABLE, None)):
        return

    def exit_with_parent() -> None:
        while os.getppid() == int(parent_pid):
            time.sleep(_POLL_SECONDS)
        with suppress(OSError):
            os.write(2, b"pix2act: rank 0 has exited, so this rank exits too\n")
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def supervise_ranks(trainer: Trainer) -> Iterator[None]:
    """Identifies this process to the ranks that it starts, and makes sure that it exits after a failure."""
    environment = getattr(trainer.strategy, "cluster_environment", None)
    if environment and not environment.creates_processes_externally:
        os.environ[_PARENT_VARIABLE] = str(os.getpid())
    try:
        yield
    except BaseException:
        if trainer.world_size > 1:
            # Lightning's exit handler destroys the process group, which can block on the other ranks. SIGALRM ends it.
            atexit.register(signal.alarm, _EXIT_TIMEOUT_SECONDS)
        raise
    finally:
        os.environ.pop(_PARENT_VARIABLE, None)
