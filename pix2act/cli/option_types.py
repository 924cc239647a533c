"""Constrained types for the commands' parameters. Each carries a predicate, and a description for error messages."""

from typing import Annotated

Count = Annotated[int, lambda value: value >= 1, "an integer >= 1"]
Probability = Annotated[float, lambda value: 0 <= value <= 1, "a number in [0, 1]"]
