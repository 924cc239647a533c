"""Reads, migrates and writes a run's checkpoint."""

import io
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.plugins.io import TorchCheckpointIO

from pix2act.errors import Pix2ActError
from pix2act.models.checkpoints import load_checkpoint
from pix2act.system.files import write_atomically
from pix2act.training.resources import describe_exhaustion

_RENAMED_CALLBACKS = {"Pace": "TimeBudget"}  # Lightning keys a callback's state by its class name


class AtomicCheckpointIO(TorchCheckpointIO):
    """Writes a checkpoint atomically, and reads it without running code.

    Lightning's own writes to the temporary directory first, and a move between file systems can be interrupted.
    """

    def save_checkpoint(self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None) -> None:
        torch.save(checkpoint, buffer := io.BytesIO())  # torch's own error for a full disk does not name the cause
        with write_atomically(Path(path)) as temporary_path:
            temporary_path.write_bytes(buffer.getbuffer())

    def load_checkpoint(self, path: str | Path, *_: Any, **__: Any) -> dict[str, Any]:
        return read_checkpoint(path)


def read_checkpoint(path: str | Path, mmap: bool = False) -> dict[str, Any]:
    """A checkpoint that training can resume from, with the current names of its callbacks."""
    try:
        checkpoint = load_checkpoint(path, mmap=mmap)
    except Pix2ActError as error:
        if describe_exhaustion(error):  # the file may be intact, so the user must not be told to remove it
            raise
        checkpoint = {}
    if "optimizer_states" not in checkpoint:
        raise Pix2ActError(f"{path} is damaged or is not a checkpoint; remove it to train from scratch")
    states = checkpoint.get("callbacks", {})
    checkpoint["callbacks"] = {_RENAMED_CALLBACKS.get(key, key): state for key, state in states.items()}
    return checkpoint
