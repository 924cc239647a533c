"""Seeds each epoch and synchronizes buffers across ranks."""

from typing import Any

import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer


class Reproducibility(Callback):
    """Makes an epoch independent of resumption, and a round's episodes independent of the rank that runs them."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def on_train_batch_start(self, trainer: Trainer, pl_module: LightningModule, batch: Any, batch_idx: int) -> None:
        if batch_idx == 0:  # for dropout: a checkpoint does not hold the generator's state
            entropy = [self._seed, trainer.current_epoch, trainer.global_rank]
            torch.manual_seed(np.random.SeedSequence(entropy).generate_state(1)[0])

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.world_size > 1:  # each rank's batch norms were last updated on different batches
            for buffer in pl_module.buffers():
                torch.distributed.broadcast(buffer, src=0)
