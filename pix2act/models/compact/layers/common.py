"""Layers and functions that the compact backbone's encoder, heads and text decoder share."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

HEAD_WIDTH = 32
MASKED_LOGIT = -1e9  # finite, so that a fully masked row does not produce NaN
EXTRA_LOGIT_OFFSET = -3.0  # an extra action starts at 5% of the probability of the action that it is copied from
_WAVELENGTHS = tuple(16 * 1.6**step for step in range(12))  # pixels; the longest spans a full-HD page
POSITION_FEATURE_COUNT = 2 * len(_WAVELENGTHS) + 2


class PositionFeatures(nn.Module):
    """Fourier features of a coordinate, plus a linear and a quadratic term for averaging and locating positions."""

    frequencies: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("frequencies", 2 * math.pi / torch.tensor(_WAVELENGTHS), persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        """[..., POSITION_FEATURE_COUNT] from `pixels` [...]."""
        angles = pixels[..., None] * self.frequencies
        linear = 4 * torch.tanh((pixels[..., None] - 100) / 250)  # nearly linear on a small page, bounded on a large
        return torch.cat([angles.sin(), angles.cos(), linear, linear.square()], -1)


def gather_rows(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, where the index `len(table)` gives zeros."""
    return functional.embedding(indices, functional.pad(table, (0, 0, 0, 1)), padding_idx=len(table))


def compute_attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """Scaled dot-product attention over [batch, length, heads, HEAD_WIDTH] tensors."""
    query, key, value = (tensor.transpose(1, 2) for tensor in (query, key, value))
    if query.is_cuda:  # cuDNN would build a plan for every length, and lengths differ between batches
        with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
            return functional.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2)
    if value.dtype != torch.bfloat16 or mask is None:
        return functional.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2)
    # In bf16, the CPU kernel's backward pass takes four times as long as that of plain matmuls.
    batch_shape = query.shape[:2]
    query, key, value = (tensor.flatten(0, 1) for tensor in (query, key, value))
    bias = torch.where(mask, 0, -math.inf).to(value.dtype).expand(*batch_shape, -1, -1).flatten(0, 1)
    scores = torch.baddbmm(bias, query, key.contiguous().mT, alpha=HEAD_WIDTH**-0.5)
    return torch.bmm(scores.softmax(-1), value).unflatten(0, batch_shape).transpose(1, 2)


def create_mlp(
    width: int,
    hidden_width: int,
    output_width: int | None = None,
    create_output_layer: Callable[[int, int], nn.Module] = nn.Linear,
) -> nn.Sequential:
    """A pre-norm MLP with one hidden layer. `output_width` defaults to `width`."""
    return nn.Sequential(
        nn.LayerNorm(width),
        nn.Linear(width, hidden_width),
        nn.ReLU(inplace=True),
        create_output_layer(hidden_width, output_width or width),
    )
