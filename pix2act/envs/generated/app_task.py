"""The names of the tasks in the family `app`."""

import random
import re
from typing import NamedTuple

from pix2act.errors import Pix2ActError

JOB_WEIGHTS = {
    **{"login": 7, "menu": 10, "dismiss": 2, "form": 16, "long_form": 7, "shortcut": 3, "settings": 4, "add_item": 3},
    **{"open": 7, "edit": 10, "create": 6, "delete": 8, "command": 5, "tick": 4, "bulk": 4, "search": 4},
}
# A frame's cost grows with its area, so large viewports are rare.
VIEWPORT_WEIGHTS = {
    **{(480, 360): 4, (512, 448): 3, (560, 400): 4, (640, 400): 4, (640, 480): 5, (720, 480): 4, (800, 520): 3},
    **{(880, 560): 2, (960, 600): 2, (1024, 768): 1, (1280, 720): 2},
}
MIN_VIEWPORT, MAX_VIEWPORT = (480, 360), (1920, 1080)
_TASK_PATTERN = re.compile(rf"app(?::({'|'.join(JOB_WEIGHTS)}))?(?::(\d{{1,5}})x(\d{{1,5}}))?(:plain)?")


class AppTask(NamedTuple):
    """The seed selects a `job` or `viewport` that is None. Without packages, pages have no CSS framework."""

    job: str | None
    viewport: tuple[int, int] | None
    uses_packages: bool

    def __str__(self) -> str:
        size = "x".join(map(str, self.viewport or ()))
        return ":".join(filter(None, ("app", self.job, size, None if self.uses_packages else "plain")))

    def select_job(self, seed: int) -> str:
        return self.job or _sample_key(JOB_WEIGHTS, f"job {seed}")

    def select_viewport(self, seed: int) -> tuple[int, int]:
        return self.viewport or _sample_key(VIEWPORT_WEIGHTS, f"viewport {seed}")


def parse_app_task(task: str) -> AppTask:
    if not (match := _TASK_PATTERN.fullmatch(task)):
        raise Pix2ActError(
            f"task must be app[:JOB][:WIDTHxHEIGHT][:plain] with a JOB among {', '.join(JOB_WEIGHTS)}, got {task!r}"
        )
    job, width, height, plain = match.groups()
    viewport = (int(width), int(height)) if width else None
    if viewport and not all(
        low <= size <= high for low, size, high in zip(MIN_VIEWPORT, viewport, MAX_VIEWPORT, strict=True)
    ):
        minimum, maximum = ("x".join(map(str, limit)) for limit in (MIN_VIEWPORT, MAX_VIEWPORT))
        raise Pix2ActError(f"an app task's size must be from {minimum} to {maximum}, got {width}x{height}")
    return AppTask(job, viewport, uses_packages=not plain)


def _sample_key[T](weights: dict[T, int], rng_seed: str) -> T:
    return random.Random(rng_seed).choices(list(weights), list(weights.values()))[0]
