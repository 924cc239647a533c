"""The Muon optimizer."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from pix2act.models.cuda_graphs import CudaGraphFunction
from pix2act.models.devices import has_fast_bf16


class Muon(torch.optim.Optimizer):
    """Orthogonalized momentum for groups marked `orthogonal`, scaled to the size of Adam's steps; Adam for the rest.

    torch's own Muon works one matrix at a time and always in bf16, which on most CPUs costs more than the model.
    """

    _MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.98

    def __init__(self, groups: Iterable[dict[str, Any]], lr: float) -> None:
        super().__init__(groups, {"lr": lr})
        self._orthogonalize: Callable[[Iterable[Tensor]], list[Tensor]] = _orthogonalize

    def use_cuda_graphs(self, enabled: bool = True) -> None:
        self._orthogonalize = CudaGraphFunction(_orthogonalize) if enabled else _orthogonalize

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                if weights := [weight for weight in group["params"] if weight.grad is not None]:
                    gradients, means = [weight.grad for weight in weights], self._get_state_tensors(weights, "mean")
                    torch._foreach_lerp_(means, gradients, 1 - self._MOMENTUM)
                    if group["orthogonal"]:
                        updates = self._orthogonalize(torch._foreach_lerp(gradients, means, self._MOMENTUM))
                        torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
                    else:
                        updates = self._compute_adam_updates(weights, gradients, means)
                    torch._foreach_add_(weights, updates, alpha=-group["lr"])
        return loss

    def _compute_adam_updates(
        self, weights: list[Tensor], gradients: list[Tensor], means: list[Tensor]
    ) -> list[Tensor]:
        squares, corrections = self._get_state_tensors(weights, "square"), []
        torch._foreach_mul_(squares, self._SQUARE_MOMENTUM)
        torch._foreach_addcmul_(squares, gradients, gradients, 1 - self._SQUARE_MOMENTUM)
        for weight in weights:
            steps = self.state[weight]["steps"] = self.state[weight].get("steps", 0) + 1
            corrections.append((1 - self._MOMENTUM**steps) / math.sqrt(1 - self._SQUARE_MOMENTUM**steps))
        scales = torch._foreach_sqrt(squares)
        torch._foreach_add_(scales, 1e-8)
        torch._foreach_mul_(scales, corrections)
        return list(torch._foreach_div(means, scales))

    def _get_state_tensors(self, weights: list[Tensor], name: str) -> list[Tensor]:
        for weight in weights:
            if name not in self.state[weight]:
                self.state[weight][name] = torch.zeros_like(weight)
        return [self.state[weight][name] for weight in weights]


def _orthogonalize(matrices: Iterable[Tensor]) -> list[Tensor]:
    """Pushes every singular value towards one by Newton-Schulz steps, for all matrices of a shape at once."""
    by_shape: dict[tuple[int, ...], list[tuple[int, Tensor]]] = defaultdict(list)
    for index, matrix in enumerate(matrices):
        by_shape[tuple(sorted(matrix.shape))].append((index, matrix))
    results: dict[int, Tensor] = {}
    for (rows, columns), members in by_shape.items():
        x = torch.stack([matrix if len(matrix) == rows else matrix.T for _, matrix in members])
        with torch.autocast(x.device.type, enabled=False):
            x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
            x = x.bfloat16() if has_fast_bf16(x.device) else x
            for _ in range(5):
                gram = x @ x.mT
                x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
        for (index, matrix), result in zip(members, x.float() * (0.2 * math.sqrt(columns)), strict=True):
            results[index] = result if len(matrix) == rows else result.T.contiguous()
    return [results[index] for index in range(len(results))]
