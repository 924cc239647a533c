"""The encoder: a convolutional stem, transformer blocks, then cross-attention from the summary token."""

import math
from dataclasses import dataclass
from itertools import cycle

import torch
from torch import Tensor, nn
from torch.nn import functional

from pix2act.models.backbone import Encoding
from pix2act.models.compact.batching.attention_plan import AttentionPlan
from pix2act.models.compact.batching.batch import CompactBatch
from pix2act.models.compact.layers.common import (
    HEAD_WIDTH,
    POSITION_FEATURE_COUNT,
    PositionFeatures,
    create_mlp,
    gather_rows,
)
from pix2act.models.compact.layers.stem import Stem

_COUNT_CHANNELS = 16


@dataclass
class CellEncoding(Encoding):
    """The encoder's output.

    Attributes:
        stem_features: [cells, width] the stem's output. The cells of stem-only frames come last, and have no tokens.
        early_features: [tokens, width] after half of the blocks before `intermediate_features`.
        intermediate_features: [tokens, width] after two thirds of the blocks.
        token_features: [tokens, width] after all blocks, normalized.
    """

    stem_features: Tensor
    early_features: Tensor
    intermediate_features: Tensor
    token_features: Tensor


def get_token_indices(batch: CompactBatch, frames: Tensor, length: int) -> tuple[Tensor, Tensor]:
    """[frames, length] these frames' token indices, padded with the token count; and a mask that omits the padding."""
    offsets = torch.arange(length, device=frames.device)
    mask = offsets < batch["token_counts"][frames, None]
    return torch.where(mask, batch["summary_tokens"][frames, None] + offsets, len(batch["token_mask"])), mask


def get_intermediate_depth(depth: int) -> int:
    return math.ceil(2 * depth / 3)


class TransformerBlock(nn.Module):
    """A pre-norm transformer block over packed frames, with 2-D rotary position embeddings."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query_key = nn.Linear(width, 2 * width)
        self.value = nn.Linear(width, width, bias=False)
        self.output = nn.Linear(width, width, bias=False)
        self.mlp = create_mlp(width, 2 * width)
        with torch.no_grad():  # similar tokens attend to each other from the first step, which word matching needs
            self.query_key.weight[width:] = self.query_key.weight[:width]

    def forward(self, x: Tensor, rotary_factors: Tensor, plan: AttentionPlan) -> Tensor:
        """[tokens, width] from `x` [tokens, width] and the complex `rotary_factors` [tokens, 1, width / 2]."""
        normalized = self.norm(x)
        value = self.value(normalized)
        pairs = torch.view_as_complex(self.query_key(normalized).float().view(len(x), 2, -1, 2))
        query_key = torch.view_as_real(pairs * rotary_factors).to(value.dtype).flatten(2)
        x = x + self.output(plan.compute_attention(query_key, value))
        return x + self.mlp(x)


class SummaryCrossAttention(nn.Module):
    """Cross-attention from the summary to its frame's tokens, followed by a SwiGLU MLP.

    Comparison, arithmetic and localization need depth, but only once per frame. The key and value projections are
    applied on the single query's side, so a cell costs a hundredth of what it does in a `TransformerBlock`.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width))
        self.key = nn.Linear(width, 2 * width, bias=False)
        self.value = nn.Linear(width, 2 * width, bias=False)
        self.attention_output = nn.Linear(2 * width, width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.gate = nn.Linear(width, 2 * width)
        self.up_projection = nn.Linear(width, 2 * width)
        self.output = nn.Linear(2 * width, width, bias=False)
        nn.init.zeros_(self.attention_output.weight)
        nn.init.zeros_(self.output.weight)

    def forward(self, summary: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        """The new `summary` [frames, width], from `tokens` [frames, length, width] and `mask` [frames, length]."""
        key, value = (layer.weight.unflatten(0, (-1, HEAD_WIDTH)) for layer in (self.key, self.value))
        query = torch.einsum("fhd,hdw->fhw", self.query(summary).unflatten(1, (-1, HEAD_WIDTH)), key)
        scores = (tokens @ (query / HEAD_WIDTH**0.5).mT).mT  # so that the gradient of `tokens` is contiguous
        weights = scores.masked_fill(~mask[:, None], -math.inf).softmax(-1)
        summary = summary + self.attention_output(torch.einsum("fhw,hdw->fhd", weights @ tokens, value).flatten(1))
        normalized = self.norm(summary)
        return summary + self.output(functional.silu(self.gate(normalized)) * self.up_projection(normalized))


class Encoder(nn.Module):
    rotary_frequencies: Tensor

    def __init__(self, width: int, depth: int, has_context_stage: bool = False) -> None:
        super().__init__()
        self.stem = Stem(width, has_context_stage)
        self.position_features = PositionFeatures()
        self.position_embedding = nn.Linear(2 * POSITION_FEATURE_COUNT, width, bias=False)
        self.summary = nn.Parameter(torch.randn(width))
        self.blocks = nn.ModuleList(TransformerBlock(width) for _ in range(depth))
        self.intermediate_depth = get_intermediate_depth(depth)
        self.count_head = create_mlp(width, _COUNT_CHANNELS * 2, _COUNT_CHANNELS)
        self.count_projection = nn.Linear(_COUNT_CHANNELS, width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.summary_layers = nn.ModuleList(SummaryCrossAttention(width) for _ in range(depth))
        self.register_buffer("rotary_frequencies", _create_rotary_frequencies(width // HEAD_WIDTH), persistent=False)

    def forward(self, batch: CompactBatch) -> CellEncoding:
        stem_features = self.stem(batch["windows"], batch["neighbors"], batch["row_neighbors"])
        positions, summary_tokens, plans = batch["positions"], batch["summary_tokens"], cycle(batch["attention_plans"])
        with torch.autocast(positions.device.type, enabled=False):  # bf16 cannot distinguish adjacent pixels
            angles = positions @ self.rotary_frequencies
            rotary_factors = torch.complex(angles.cos(), angles.sin())[:, None]
            position_features = self.position_features(positions).flatten(1)
        x = gather_rows(stem_features, batch["cell_of_token"]) + self.position_embedding(position_features)
        x = x.index_copy(0, summary_tokens, self.summary.to(x.dtype).expand(len(summary_tokens), -1))

        for block in self.blocks[: self.intermediate_depth // 2]:
            x = block(x, rotary_factors, next(plans))
        early_features = x
        for block in self.blocks[self.intermediate_depth // 2 : self.intermediate_depth]:
            x = block(x, rotary_factors, next(plans))
        intermediate_features = x
        x = x.index_add(0, summary_tokens, self._pool_counts(x, batch).to(x.dtype))
        for block in self.blocks[self.intermediate_depth :]:
            x = block(x, rotary_factors, next(plans))
        x = self.norm(x)
        frames = torch.arange(len(summary_tokens), device=x.device)
        indices, mask = get_token_indices(batch, frames, batch["max_frame_length"])
        summary, frame_tokens = x[summary_tokens].float(), gather_rows(x, indices)
        for layer in self.summary_layers:
            summary = layer(summary, frame_tokens, mask)
        return CellEncoding(summary, stem_features, early_features, intermediate_features, x)

    def _pool_counts(self, x: Tensor, batch: CompactBatch) -> Tensor:
        """[frames, width] by sum pooling over each frame's tokens. Attention averages, so it cannot count."""
        scores = (self.count_head(x).float() - 3).sigmoid() * batch["token_mask"][:, None]
        counts = scores.new_zeros(len(batch["summary_tokens"]), _COUNT_CHANNELS)
        return self.count_projection(torch.asinh(counts.index_add(0, batch["frame_of_token"], scores) / 8))


def _create_rotary_frequencies(head_count: int) -> Tensor:
    """[2, width / 2] radians per pixel. Half the heads encode relative position; the others match content only."""
    count_per_axis = HEAD_WIDTH // 4
    frequencies = torch.zeros(2, head_count, 2, count_per_axis)
    for axis in range(2):
        frequencies[axis, : head_count // 2, axis] = 2 * math.pi / (24 * 1.8 ** torch.arange(count_per_axis))
    return frequencies.flatten(1)
