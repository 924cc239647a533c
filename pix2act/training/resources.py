"""Reports the exhaustion of memory or disk space as one line that names what to change."""

import errno
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from pix2act.errors import Pix2ActError

_DISK_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SMALLER_STEP = "lower data.batch_size (raise trainer.accumulate_grad_batches to compensate)"
_GPU_MESSAGE = (
    f"out of GPU memory; {_SMALLER_STEP} or search.pages, or set model.cuda_graphs false "
    "or, for a pre-trained backbone, model.backbone.activation_checkpointing true"
)
_MEMORY_MESSAGE = f"out of memory; {_SMALLER_STEP}, data.workers, search.pages or the size of model.backbone"
_MESSAGE_OF_PATTERN = {  # torch raises a plain RuntimeError for each
    r"</torch_\w+>|shared memory": (
        "out of shared memory; lower data.workers (0 needs none) or data.batch_size, "
        "or enlarge /dev/shm (Docker: --shm-size)"
    ),
    r"DataLoader worker \(pid.*(killed by signal|exited unexpectedly)": (
        "a data loader worker died, most likely for lack of memory or of space in /dev/shm; "
        "lower data.workers or data.batch_size"
    ),
    r"(CUDA|MPS).*out of memory|CU(BLAS|DNN)_STATUS_\w*ALLOC": _GPU_MESSAGE,
    r"DefaultCPUAllocator|Cannot allocate memory|std::bad_alloc|Caught \w*MemoryError": _MEMORY_MESSAGE,
}


def describe_exhaustion(error: BaseException, output_directory: Path | None = None) -> str | None:
    """The message for `error` if it or one of its causes is a lack of memory or disk space."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, torch.OutOfMemoryError):
            return _GPU_MESSAGE
        if isinstance(cause, MemoryError) or (isinstance(cause, OSError) and cause.errno == errno.ENOMEM):
            return _MEMORY_MESSAGE
        if isinstance(cause, OSError) and cause.errno in _DISK_ERRNOS:
            path = cause.filename or output_directory or "a file"
            problem = error if isinstance(error, Pix2ActError) else f"cannot write {path}: {cause.strerror}"
            return f"{problem}; free disk space, or move the run and set --out to its new path"
        if isinstance(cause, RuntimeError):
            for pattern, message in _MESSAGE_OF_PATTERN.items():
                if re.search(pattern, str(cause)):
                    return message
        cause = cause.__cause__ or cause.__context__
    return None


@contextmanager
def report_exhaustion(output_directory: Path | None = None) -> Iterator[None]:
    previous_hook = threading.excepthook

    def handle_thread_error(arguments: threading.ExceptHookArgs) -> None:
        # TensorBoard raises its writer thread's error again in the main thread, at the next write or flush.
        is_event_writer = type(arguments.thread).__module__.startswith("tensorboard.")
        if not (is_event_writer and isinstance(arguments.exc_value, OSError)):
            previous_hook(arguments)

    threading.excepthook = handle_thread_error
    try:
        yield
    except Exception as error:
        if message := describe_exhaustion(error, output_directory):
            raise Pix2ActError(message) from error
        raise
    finally:
        threading.excepthook = previous_hook
