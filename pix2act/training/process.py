"""The process-wide settings that suit training. Only the command line's entry point applies them."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import warnings

from pix2act.system.memory import retain_freed_memory
from pix2act.training.threads import THREAD_COUNT_VARIABLE, choose_rank_thread_count

_VERBOSE_LOGGERS = ("lightning.pytorch.utilities.rank_zero", "lightning.fabric.utilities")
_IGNORED_WARNINGS = (
    ".*does not have many workers.*",
    ".*exists and is not empty.*",
    ".*Total length of .* across ranks is zero.*",
    ".*smaller than the logging interval.*",
    ".*isinstance.treespec, LeafSpec.*",
    ".*dirpath has changed.*",
    ".*args parameter is intended to run from within Python.*",
)
_preloaded_modules: list[str] = []  # empty until the process is configured


def configure_training_process() -> None:
    """Tunes the allocator, threads and oneDNN, preloads the workers' imports, and silences irrelevant messages.

    Call it before the first matmul. It imports neither torch nor Lightning.
    """
    retain_freed_memory()
    if thread_count := choose_rank_thread_count():
        os.environ[THREAD_COUNT_VARIABLE] = str(thread_count)
        if torch := sys.modules.get("torch"):  # it has already read the variable
            torch.set_num_threads(thread_count)
    # oneDNN caches the kernels of 1,024 bf16 matmul shapes by default, and variable-size batches have more.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "4096")
    _preloaded_modules[:] = ["pix2act.data.datamodule"]
    for name in ("TRANSFORMERS_VERBOSITY", "HF_HUB_VERBOSITY"):  # hides retry notices and weight-loading tables
        os.environ.setdefault(name, "error")
    for message in _IGNORED_WARNINGS:
        warnings.filterwarnings("ignore", message)
    for name in _VERBOSE_LOGGERS:
        logging.getLogger(name).setLevel(logging.WARNING)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)


def preload_in_workers(module_name: str) -> None:
    """In a configured process, has the fork server import a module once. Each worker would take seconds to."""
    if _preloaded_modules:
        multiprocessing.set_forkserver_preload([*_preloaded_modules, module_name])
