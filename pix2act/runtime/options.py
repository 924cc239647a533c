"""The validated arguments of a run."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pix2act.envs.secrets import Secrets
from pix2act.errors import Pix2ActError, add_error_context
from pix2act.runtime.result import RunStep

type Condition = str | Callable[[Any], object]  # JavaScript, or a function of the page
type StepCallback = Callable[[RunStep], object]


@dataclass(frozen=True)
class RunOptions:
    """See `Agent.run`."""

    max_steps: int | None
    until: Condition | None
    before_action: StepCallback | None
    min_probability: float
    settle_seconds: float

    def __post_init__(self) -> None:
        if self.max_steps is not None and (type(self.max_steps) is not int or self.max_steps < 1):
            raise Pix2ActError(f"max_steps must be an integer >= 1, got {self.max_steps!r}")
        if not (self.until is None or callable(self.until) or (isinstance(self.until, str) and self.until.strip())):
            raise Pix2ActError(f"until must be a function of the page or a JavaScript expression, got {self.until!r}")
        if not (self.before_action is None or callable(self.before_action)):
            raise Pix2ActError(f"before_action must be a function of a step, got {self.before_action!r}")
        if not (isinstance(self.min_probability, int | float) and 0 <= self.min_probability <= 1):
            raise Pix2ActError(f"min_probability must be from 0 to 1, got {self.min_probability!r}")
        if not (isinstance(self.settle_seconds, int | float) and 0 <= self.settle_seconds < math.inf):
            raise Pix2ActError(f"settle_seconds must be finite and >= 0, got {self.settle_seconds!r}")


def create_secrets(values: Mapping[str, str] | None) -> Secrets:
    """No message quotes a value."""
    secrets = Secrets()
    with add_error_context("secrets"):
        if not isinstance(values, Mapping | None):
            raise Pix2ActError(f"must map names to values, got a {type(values).__name__}")
        for name, value in (values or {}).items():
            if not isinstance(value, str):
                raise Pix2ActError(f"{name}: the value must be a string, got {type(value).__name__}")
            secrets.add_value(str(name), value)
    return secrets
