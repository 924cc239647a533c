"""Progress bars that refresh less often when stderr is not a terminal."""

import sys
from typing import Any

from tqdm import tqdm

LOG_INTERVAL_SECONDS = 15


def create_progress_bar(description: str, total: int | None, unit: str = "episode", hidden: bool = False) -> tqdm[Any]:
    interval = 0.1 if sys.stderr.isatty() else LOG_INTERVAL_SECONDS
    return tqdm(desc=description, total=total, unit=unit, disable=hidden, mininterval=interval, maxinterval=60)
