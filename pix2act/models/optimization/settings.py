"""Optimizers and the learning-rate schedule."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import nn
lazy from transformers.optimization import Adafactor  # slow to import; unlike torch's, it takes an external rate

from pix2act.errors import Pix2ActError
from pix2act.models.optimization.muon import Muon


@dataclass
class Optimization:
    """The optimizer and its learning-rate schedule.

    Args:
        algorithm: `muon` learns several times faster than `adamw` on small networks; `adafactor` is the paper's.
        learning_rate: The peak rate.
        weight_decay: On matrices only, and multiplied by the learning rate.
        warmup_steps: Steps over which the rate rises from zero.
        decay: How the rate falls to zero by the last epoch's end.
        decay_share: The final fraction of the run, over which the rate falls.
        unscaled_weight_decay: The fraction by which each update shrinks every parameter, independent of the learning
            rate, as in the paper.
    """

    algorithm: Literal["muon", "adamw", "adafactor"] = "muon"
    learning_rate: float = 4e-3
    weight_decay: float = 0.02
    warmup_steps: int = 50
    decay: Literal["linear", "cosine"] = "linear"
    decay_share: float = 0.4
    unscaled_weight_decay: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.unscaled_weight_decay < 1:
            raise Pix2ActError(f"unscaled_weight_decay must be in [0, 1), got {self.unscaled_weight_decay}")

    def compute_learning_rate(self, step: int, progress: float) -> float:
        """The rate after `step` updates, with the fraction `progress` of the run done."""
        remaining = min((1 - progress) / self.decay_share, 1.0) if self.decay_share else 1.0
        decay_factor = remaining if self.decay == "linear" else (1 - math.cos(math.pi * remaining)) / 2
        return self.learning_rate * min((step + 1) / max(self.warmup_steps, 1), 1.0) * decay_factor

    def create_optimizer(self, model: nn.Module) -> torch.optim.Optimizer:
        # Embedding tables and narrow output layers are not maps between feature spaces, which is what Muon assumes.
        embeddings = [module for module in model.modules() if isinstance(module, nn.Embedding)]
        tables = {weight for embedding in embeddings for weight in embedding.parameters()}
        trained = [weight for weight in model.parameters() if weight.requires_grad]
        matrices = [
            weight for weight in trained if weight.ndim == 2 and min(weight.shape) > 16 and weight not in tables
        ]
        matrix_set = set(matrices)
        groups = [
            {"params": matrices, "weight_decay": self.weight_decay, "orthogonal": True},
            {
                "params": [weight for weight in trained if weight not in matrix_set],
                "weight_decay": 0.0,
                "orthogonal": False,
            },
        ]
        optimizer = self._instantiate_optimizer(
            [group | {"unscaled_weight_decay": self.unscaled_weight_decay} for group in groups]
        )
        optimizer.register_step_post_hook(_apply_unscaled_weight_decay)
        return optimizer

    def _instantiate_optimizer(self, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
        if self.algorithm == "muon":
            return Muon(groups, self.learning_rate)
        if self.algorithm == "adamw":
            return torch.optim.AdamW(groups, self.learning_rate, betas=(0.9, 0.98))
        return Adafactor(groups, lr=self.learning_rate, relative_step=False)


@torch.no_grad()
def _apply_unscaled_weight_decay(optimizer: torch.optim.Optimizer, *_: object) -> None:
    """Runs after the step: Lightning computes the gradients inside it, and parameters without one must not decay."""
    for group in optimizer.param_groups:
        decay = group.get("unscaled_weight_decay")  # a loaded checkpoint's groups may lack the key
        if decay and (parameters := [parameter for parameter in group["params"] if parameter.grad is not None]):
            torch._foreach_mul_(parameters, 1 - decay)
