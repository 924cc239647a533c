"""The coordinate tokens' embeddings, and the output layer."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from pix2act.models.decoding.targets import IGNORE_INDEX

_FREQUENCY_COUNT = 32


class ActionHead(nn.Module):
    """Extends a language model's vocabulary by `coordinate_count` tokens, and normalizes over the allowed tokens.

    A coordinate's input and output embeddings are linear in Fourier features of its value. So neighbors share
    gradients, and a target also trains the coordinates near it.
    """

    basis: Tensor

    def __init__(self, text_output: nn.Linear, coordinate_count: int, embedding_std: float) -> None:
        super().__init__()
        self.text_output = text_output
        self.register_buffer("basis", _create_fourier_basis(coordinate_count), persistent=False)
        shape = (self.basis.shape[1], text_output.in_features)
        self.coordinate_input = nn.Parameter(torch.randn(shape) * embedding_std)
        self.coordinate_output = nn.Parameter(torch.zeros(shape))

    def embed_tokens(self, tokens: Tensor, text_embedding: nn.Module) -> Tensor:
        """[..., width] for `tokens`, which may include coordinates and `IGNORE_INDEX`."""
        coordinates = tokens - self.text_output.out_features
        is_coordinate = coordinates >= 0
        text = text_embedding(tokens.clamp(min=0).masked_fill(is_coordinate, 0))
        embedded = self.basis[coordinates.clamp(min=0)] @ self.coordinate_input
        return torch.where(is_coordinate[..., None], embedded.to(text.dtype), text)

    def forward(self, hidden: Tensor, choices: Tensor) -> Tensor:
        """[positions, vocabulary] float32 log-probabilities.

        Args:
            hidden: [positions, width].
            choices: [positions, count] the tokens that the grammar allows, padded with `IGNORE_INDEX`. A row with none
                is in typed text: only there is the whole output layer computed.
        """
        text_count = self.text_output.out_features
        is_text = choices[:, 0] == IGNORE_INDEX
        rows, columns = (choices != IGNORE_INDEX).nonzero(as_tuple=True)
        tokens = choices[rows, columns]
        distinct, inverse = tokens.unique(return_inverse=True)  # sorted, so the coordinates come last
        is_coordinate = distinct >= text_count
        logits = hidden.new_full((len(hidden), text_count + len(self.basis)), -math.inf, dtype=torch.float32)
        with torch.autocast(hidden.device.type, enabled=False):  # bf16 would tie neighboring coordinates
            weight = torch.cat(
                [
                    self.text_output.weight[distinct[~is_coordinate]].float(),
                    self.basis[distinct[is_coordinate] - text_count].float() @ self.coordinate_output.float(),
                ]
            )
            logits[rows, tokens] = functional.linear(hidden.float(), weight)[rows, inverse]
        logits[is_text, :text_count] = self.text_output(hidden[is_text]).float()
        return logits.log_softmax(-1)


def _create_fourier_basis(count: int) -> Tensor:
    """[count, features] with rows of unit norm. Low frequencies have larger amplitudes, so they are learned first."""
    cycles = torch.logspace(-1, math.log2(count / 2), _FREQUENCY_COUNT, base=2)
    angles = 2 * math.pi * torch.arange(count)[:, None] / count * cycles
    return functional.normalize(torch.cat([angles.cos(), angles.sin()], 1) * cycles.rsqrt().repeat(2), dim=1)
