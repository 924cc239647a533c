"""Pix2Struct's decoder, as a `TreeDecoder` for beam search."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import sdpa_kernel

from pix2act.models.decoding.decoder import ATTENTION_BACKENDS, TokenNode


class BeamDecoder:
    """Runs the weights of a `Pix2StructTextModel` without copying any state per beam.

    A frame's beams are treated as the positions of one sequence. So they share the frame's cross-attention keys and
    values, and one self-attention cache that is append-only. A mask restricts each beam to its own ancestors.

    Args:
        decoder: the text model.
        patches: [frames, patches, width] from the encoder.
        mask: [frames, patches], false on padding.
    """

    def __init__(self, decoder: Any, patches: Tensor, mask: Tensor) -> None:
        self.start_token: int = decoder.config.decoder_start_token_id
        self.slot_count = 0
        self._device = mask.device
        self._decoder = decoder
        self._head_count = decoder.config.num_heads
        self._dtype = decoder.lm_head.weight.dtype
        self._patch_mask = None if mask.all() else mask[:, None, None]
        patches = patches.to(self._dtype)
        self._cross_cache = [
            self._project_keys_and_values(block.encoder_decoder_attention.attention, patches) for block in decoder.layer
        ]
        self._self_cache = [(keys[:, :, :0], values[:, :, :0]) for keys, values in self._cross_cache]

    def select_frames(self, frames: list[int]) -> None:
        self._cross_cache = [(keys[frames], values[frames]) for keys, values in self._cross_cache]
        self._self_cache = [(keys[frames], values[frames]) for keys, values in self._self_cache]
        if self._patch_mask is not None:
            self._patch_mask = self._patch_mask[frames]

    def step(self, nodes: Sequence[Sequence[TokenNode]]) -> Tensor:
        max_node_count = max(map(len, nodes))
        padded = [[*frame_nodes, *[frame_nodes[0]] * (max_node_count - len(frame_nodes))] for frame_nodes in nodes]
        self.slot_count += max_node_count
        bias = self._compute_attention_bias(padded)
        tokens = torch.tensor([[node.token for node in frame_nodes] for frame_nodes in padded], device=self._device)
        hidden = self._decoder.embed_tokens(tokens)
        with sdpa_kernel(ATTENTION_BACKENDS):
            for index, block in enumerate(self._decoder.layer):
                self_layer, cross_layer, mlp = (
                    block.self_attention,
                    block.encoder_decoder_attention,
                    block.mlp.DenseReluDense,
                )
                normed = self._apply_norm(self_layer.layer_norm, hidden)
                (keys, values), (new_keys, new_values) = (
                    self._self_cache[index],
                    self._project_keys_and_values(self_layer.attention, normed),
                )
                self._self_cache[index] = torch.cat([keys, new_keys], 2), torch.cat([values, new_values], 2)
                hidden = hidden + self._compute_attention(self_layer.attention, normed, self._self_cache[index], bias)
                normed = self._apply_norm(cross_layer.layer_norm, hidden)
                hidden = hidden + self._compute_attention(
                    cross_layer.attention, normed, self._cross_cache[index], self._patch_mask
                )
                normed = self._apply_norm(block.mlp.layer_norm, hidden)
                hidden = hidden + _apply_linear(
                    mlp.wo, mlp.act(_apply_linear(mlp.wi_0, normed)) * _apply_linear(mlp.wi_1, normed)
                )
        logits = _apply_linear(self._decoder.lm_head, self._apply_norm(self._decoder.final_layer_norm, hidden))
        return logits.float().log_softmax(-1)

    def _compute_attention_bias(self, nodes: Sequence[Sequence[TokenNode]]) -> Tensor:
        """[frames, heads, nodes, slots]: the relative position's bias on a node's path, and -inf elsewhere."""
        depth = max(len(node.path) for frame_nodes in nodes for node in frame_nodes)
        distances = np.full((len(nodes), len(nodes[0]), self.slot_count), depth)
        for frame, frame_nodes in enumerate(nodes):
            for row, node in enumerate(frame_nodes):
                distances[frame, row, node.path] = range(len(node.path))
        bias_by_distance = self._decoder.layer[0].self_attention.attention.compute_bias(depth, 1)[0, :, :, 0]
        table = functional.pad(bias_by_distance.to(self._dtype), (0, 1), value=-torch.inf)
        return table[:, torch.from_numpy(distances).to(self._device)].transpose(0, 1).contiguous()

    def _project_keys_and_values(self, attention: Any, states: Tensor) -> tuple[Tensor, Tensor]:
        return self._split_heads(_apply_linear(attention.key, states)), self._split_heads(
            _apply_linear(attention.value, states)
        )

    def _compute_attention(
        self, attention: Any, states: Tensor, memory: tuple[Tensor, Tensor], mask: Tensor | None
    ) -> Tensor:
        queries = self._split_heads(_apply_linear(attention.query, states))
        attended = functional.scaled_dot_product_attention(queries, *memory, attn_mask=mask, scale=1.0)
        return _apply_linear(attention.output, attended.transpose(1, 2).flatten(2))

    def _split_heads(self, states: Tensor) -> Tensor:
        """[frames, positions, width] to [frames, heads, positions, head width]."""
        return states.unflatten(2, (self._head_count, -1)).transpose(1, 2)

    def _apply_norm(self, norm: Any, hidden: Tensor) -> Tensor:
        return functional.rms_norm(hidden, norm.weight.shape, norm.weight, norm.variance_epsilon).to(self._dtype)


def _apply_linear(layer: nn.Linear, states: Tensor) -> Tensor:
    return functional.linear(states, layer.weight)
