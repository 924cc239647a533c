"""Keeps the command line's SIGTERM handler during training."""

import signal
import threading

from lightning import Callback, LightningModule, Trainer


class SigtermHandler(Callback):
    """If SIGTERM acts as Ctrl-C, keeps it so. Lightning's handler waits for the other ranks, which may be searching."""

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self._interrupts = signal.getsignal(signal.SIGTERM) is signal.default_int_handler

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self._interrupts and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)
