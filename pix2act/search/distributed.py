"""Combines the results of a search round across ranks."""

from collections.abc import Callable
from typing import Any

import torch

from pix2act.errors import Pix2ActError


def gather_from_ranks[T](function: Callable[[], list[T]]) -> list[T]:
    """Concatenates every rank's result. A rank that fails still reaches the gather, and then every rank raises."""
    if not torch.distributed.is_initialized():
        return function()
    try:
        local_result: list[T] | Pix2ActError = function()
    except Pix2ActError as error:
        local_result = error
    results: list[Any] = [None] * torch.distributed.get_world_size()
    torch.distributed.all_gather_object(results, local_result)
    for result in results:
        if isinstance(result, Pix2ActError):
            raise result
    return [item for result in results for item in result]
