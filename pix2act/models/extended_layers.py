"""Layers with extra rows for the actions that format 1 lacks.

The extra rows are separate parameters, so a format 1 weight keeps its shape, its optimizer group and its state.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class ExtendedLayer(nn.Module):
    """Each extra row starts as a copy of the row `source_rows` names: that of a similar action."""

    source_rows: list[int]

    def derive_extra_parameters(self, state: Mapping[str, Tensor], prefix: str = "") -> dict[str, Tensor]:
        """The initial extra parameters by key, from the layer's other parameters in `state`."""
        return {f"{prefix}extra_weight": state[f"{prefix}weight"][self.source_rows]}

    def reset_extra_parameters(self) -> None:
        """Creates the extra parameters from the current values of the others."""
        for name, tensor in self.derive_extra_parameters(self.state_dict()).items():
            self.register_parameter(name, nn.Parameter(tensor))


class ExtendedLinear(ExtendedLayer, nn.Linear):
    """A linear layer with `len(source_rows)` extra outputs in each of `group_count` equal groups of outputs.

    `source_rows` are indices within a group. `bias_offset` is added to the extra outputs' initial biases.
    """

    extra_weight: nn.Parameter
    extra_bias: nn.Parameter

    def __init__(
        self,
        in_features: int,
        out_features: int,
        source_rows: Sequence[int],
        group_count: int = 1,
        bias_offset: float = 0.0,
    ) -> None:
        super().__init__(in_features, out_features)
        group_starts = range(0, out_features, out_features // group_count)
        self.source_rows = [start + row for start in group_starts for row in source_rows]
        self._group_count, self._bias_offset = group_count, bias_offset
        self.reset_extra_parameters()

    def derive_extra_parameters(self, state: Mapping[str, Tensor], prefix: str = "") -> dict[str, Tensor]:
        bias = state[f"{prefix}bias"][self.source_rows] + self._bias_offset
        return super().derive_extra_parameters(state, prefix) | {f"{prefix}extra_bias": bias}

    def forward(self, x: Tensor) -> Tensor:
        weight, bias = (
            torch.cat([tensor.unflatten(0, (self._group_count, -1)) for tensor in pair], 1).flatten(0, 1)
            for pair in ((self.weight, self.extra_weight), (self.bias, self.extra_bias))
        )
        return functional.linear(x, weight, bias)


class ExtendedEmbedding(ExtendedLayer, nn.Embedding):
    """An embedding table with `len(source_rows)` extra entries after the first `entry_count`."""

    extra_weight: nn.Parameter

    def __init__(self, entry_count: int, width: int, source_rows: Sequence[int]) -> None:
        super().__init__(entry_count, width)
        self.source_rows = list(source_rows)
        self.reset_extra_parameters()

    def forward(self, indices: Tensor) -> Tensor:
        return functional.embedding(indices, torch.cat([self.weight, self.extra_weight]))


def get_extra_parameters(module: nn.Module) -> dict[str, nn.Parameter]:
    """The parameters of `module` that format 1 lacks, by their keys in its `state_dict`."""
    return {
        f"{path}.{name}": parameter
        for path, layer in module.named_modules(remove_duplicate=False)
        if isinstance(layer, ExtendedLayer)
        for name, parameter in layer.named_parameters()
        if name.startswith("extra_")
    }


def add_extra_parameters(module: nn.Module, state_dict: dict[str, Tensor], prefix: str) -> None:
    """Adds to a format 1 `state_dict` the initial extra parameters of `module`, whose keys start with `prefix`."""
    for path, layer in module.named_modules():
        layer_prefix = f"{prefix}{path}."
        if isinstance(layer, ExtendedLayer) and f"{layer_prefix}extra_weight" not in state_dict:
            stored_weight = state_dict.get(f"{layer_prefix}weight")
            if stored_weight is not None and stored_weight.shape == layer.get_parameter("weight").shape:
                state_dict |= layer.derive_extra_parameters(state_dict, layer_prefix)


def migrate_optimizer_state(module: nn.Module, optimizer: torch.optim.Optimizer, state: dict[str, Any]) -> None:
    """A `load_state_dict` pre-hook: adds the extra parameters, without state, to the groups of a format 1 optimizer."""
    extra_parameters = set(get_extra_parameters(module).values())
    groups = state["param_groups"] = [dict(group) for group in state["param_groups"]]
    next_id = sum(len(group["params"]) for group in groups)
    for group, stored_group in zip(optimizer.param_groups, groups, strict=False):
        indices = [index for index, parameter in enumerate(group["params"]) if parameter in extra_parameters]
        if len(stored_group["params"]) + len(indices) == len(group["params"]):
            stored_group["params"] = list(stored_group["params"])
            for index in indices:
                stored_group["params"].insert(index, next_id)
                next_id += 1
