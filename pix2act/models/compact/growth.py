"""Initializes a compact backbone from a smaller one, such that it starts with the same outputs."""

import re
from collections.abc import Mapping

import torch
from torch import Tensor

from pix2act.models.compact.layers.encoder import get_intermediate_depth

# With these at zero, an added residual branch changes nothing.
_BRANCH_OUTPUT_PATTERN = re.compile(r"\.(output|attention_output|mlp\.3|context_conv|blank_logits)\.")
_BLOCK_PATTERN = re.compile(r"(?<=^encoder\.blocks\.)\d+")


def grow_state_dict(
    source: Mapping[str, Tensor], source_depth: int, initial: Mapping[str, Tensor], depth: int
) -> dict[str, Tensor]:
    """`source`, completed from the `initial` state of the larger backbone.

    Blocks stay on their side of the intermediate features, which the parsing heads and the count head read.
    """
    boundary = get_intermediate_depth(source_depth)
    shift = max(get_intermediate_depth(depth) - boundary, 0)

    def shift_block_index(match: re.Match[str]) -> str:
        return str(int(match[0]) + shift * (int(match[0]) >= boundary))

    added = {
        key: torch.zeros_like(value) if _BRANCH_OUTPUT_PATTERN.search(key) else value for key, value in initial.items()
    }
    return added | {_BLOCK_PATTERN.sub(shift_block_index, key): value for key, value in source.items()}
