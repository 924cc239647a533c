"""A progress bar that suits log files."""

import sys
import time
from typing import Any

from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import TQDMProgressBar

from pix2act.system.progress import LOG_INTERVAL_SECONDS


class ProgressBar(TQDMProgressBar):
    """Lightning's bar, redrawn seldom when it goes to a file."""

    def __init__(self) -> None:
        super().__init__()
        self._drawn_at = 0.0

    def _should_update(self, current: int, total: int) -> bool:
        interval = 0.2 if sys.stdout.isatty() else LOG_INTERVAL_SECONDS
        if not self.is_enabled or (current != total and time.monotonic() - self._drawn_at < interval):
            return False
        self._drawn_at = time.monotonic()
        return True

    def get_metrics(self, trainer: Trainer, pl_module: LightningModule) -> dict[str, Any]:
        return {name: value for name, value in super().get_metrics(trainer, pl_module).items() if name != "v_num"}
