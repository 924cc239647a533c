"""The pointer-generator mechanism: the decoder selects a source on the frame, whose glyph biases the next token."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pix2act.models.compact.batching.parsing_labels import FIRST_SHARED_GLYPH, GLYPH_CLASS_COUNT, SLOT_COUNT
from pix2act.models.compact.layers.common import MASKED_LOGIT
from pix2act.models.compact.tokens import VOCABULARY_SIZE

_KEY_WIDTH = 48
# Cell offsets from the previous source. Column offsets are clamped to their range.
_ROW_OFFSETS, _COLUMN_OFFSETS = range(-1, 4), range(-1, 6)
_DISTANT_POSITION = len(_ROW_OFFSETS) * len(_COLUMN_OFFSETS)
_NO_COPY_POSITION = _DISTANT_POSITION + 1
_POSITION_COUNT = _DISTANT_POSITION + 2
_GLYPH_EPSILON = 1e-4


class DecoderMemory(NamedTuple):
    """The encoded frames that the decoder attends to, padded to one length. A frame's first token is its summary.

    Attributes:
        features: [frames, length, width]
        mask: [frames, length] false for padding.
        glyphs: [frames, length * SLOT_COUNT, GLYPH_CLASS_COUNT] the glyph probabilities of each source.
        cell_coordinates: [frames, length, 2] each token's column and row.
    """

    features: Tensor
    mask: Tensor
    glyphs: Tensor
    cell_coordinates: Tensor


class CopyAttention(nn.Module):
    """In every method, `x` [frames, steps, width] is the decoder's hidden state, and `previous_sources`
    [frames, steps] is the latest nonzero source before each step, or 0.
    """

    exact_glyphs: Tensor
    caseless_glyphs: Tensor

    def __init__(self, width: int, copies_non_ascii: bool = False) -> None:
        super().__init__()
        self.cell_projection = nn.Linear(width, width, bias=False)
        self.slot_embedding = nn.Embedding(SLOT_COUNT, width)
        self.next_glyph_projection = nn.Linear(GLYPH_CLASS_COUNT, width, bias=False)
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _KEY_WIDTH + _POSITION_COUNT * SLOT_COUNT + 1))
        self.key = nn.Linear(width, _KEY_WIDTH + SLOT_COUNT)
        self.copy_gate = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2))
        for layer in (self.cell_projection, self.slot_embedding, self.next_glyph_projection, self.copy_gate[1]):
            for parameter in layer.parameters():
                nn.init.zeros_(parameter)
        for name, ignore_case in (("exact_glyphs", False), ("caseless_glyphs", True)):
            self.register_buffer(name, _create_glyph_table(ignore_case, copies_non_ascii), persistent=False)

    def embed_sources(self, memory: DecoderMemory, previous_sources: Tensor) -> Tensor:
        """[frames, steps, width] an embedding of the previous source and of the glyph that follows it."""
        slots = previous_sources % SLOT_COUNT
        next_glyphs = _gather_by_frame(memory.glyphs, previous_sources + (slots < SLOT_COUNT - 1)).detach()
        features = _gather_by_frame(memory.features, previous_sources // SLOT_COUNT)
        x = self.cell_projection(features) + self.slot_embedding(slots) + self.next_glyph_projection(next_glyphs)
        return x * (previous_sources > 0)[..., None]

    def score_sources(
        self, x: Tensor, memory: DecoderMemory, keys: Tensor, previous_sources: Tensor, previous_tokens: Tensor
    ) -> Tensor:
        """[frames, steps, length * SLOT_COUNT] log-probabilities of the next source. `keys` is the output of `key`.

        The score sums a content term, a bias for the position relative to the previous source, and a term for whether
        the preceding slot shows the previous token.
        """
        sizes = [_KEY_WIDTH, _POSITION_COUNT * SLOT_COUNT, 1]
        query, position_bias, continuity_weight = self.query(x).float().split(sizes, -1)
        key, slot_bias = keys.float().split([_KEY_WIDTH, SLOT_COUNT], -1)
        scores = (query @ key.mT)[..., None] / _KEY_WIDTH**0.5 + slot_bias[:, None]
        positions = _compute_relative_positions(memory.cell_coordinates, previous_sources)
        positions = positions[..., None].expand(-1, -1, -1, SLOT_COUNT)
        scores = scores + 2 * position_bias.unflatten(-1, (_POSITION_COUNT, SLOT_COUNT)).gather(2, positions)
        shows_token = self.caseless_glyphs[previous_tokens] @ memory.glyphs.detach().mT
        continuity = functional.pad((shows_token.unflatten(-1, (-1, SLOT_COUNT))[..., :-1] + 0.01).log(), (1, 0))
        scores = scores + (0.5 + continuity_weight[..., None]) * continuity
        is_allowed = memory.mask.repeat_interleave(SLOT_COUNT, 1)
        is_allowed[:, 1:SLOT_COUNT] = False  # the summary token has only source 0
        return scores.flatten(2).masked_fill(~is_allowed[:, None], MASKED_LOGIT).log_softmax(-1)

    def compute_copy_logits(self, x: Tensor, memory: DecoderMemory, sources: Tensor) -> Tensor:
        """[frames, steps, VOCABULARY_SIZE] logits for the glyph at `sources` [frames, steps], exact or caseless."""
        glyphs = functional.pad(_gather_by_frame(memory.glyphs, sources)[..., 1:], (1, 0))
        exact, caseless = (
            (glyphs @ table.T + _GLYPH_EPSILON).log() for table in (self.exact_glyphs, self.caseless_glyphs)
        )
        gate = self.copy_gate(x).float()
        return ((1 + gate[..., :1]) * exact + gate[..., 1:] * caseless) * (sources > 0)[..., None]


def _gather_by_frame(table: Tensor, indices: Tensor) -> Tensor:
    """Rows `indices` [frames, steps] of each frame's `table` [frames, rows, width]."""
    return table.gather(1, indices[..., None].expand(-1, -1, table.shape[2]))


def _compute_relative_positions(cell_coordinates: Tensor, previous_sources: Tensor) -> Tensor:
    """[frames, steps, length] the class of each token's offset from the previous source."""
    origins = _gather_by_frame(cell_coordinates, previous_sources // SLOT_COUNT)
    dx, dy = (cell_coordinates[:, None] - origins[:, :, None]).unbind(-1)
    columns = dx.clamp(_COLUMN_OFFSETS[0], _COLUMN_OFFSETS[-1]) - _COLUMN_OFFSETS[0]
    positions = (dy - _ROW_OFFSETS[0]) * len(_COLUMN_OFFSETS) + columns
    is_distant = (dy < _ROW_OFFSETS[0]) | (dy > _ROW_OFFSETS[-1]) | (previous_sources == 0)[..., None]
    positions = positions.masked_fill(is_distant, _DISTANT_POSITION)
    positions[..., 0] = _NO_COPY_POSITION
    return positions


def _create_glyph_table(ignore_case: bool, has_non_ascii: bool) -> Tensor:
    """[VOCABULARY_SIZE, GLYPH_CLASS_COUNT] 1 for each token's glyphs; class 0 if it has none."""
    table = torch.zeros(VOCABULARY_SIZE, GLYPH_CLASS_COUNT)
    for token in range(VOCABULARY_SIZE):
        char = chr(token) if 32 < token < 127 else " "
        table[token, [ord(char) - 32, ord(char.swapcase() if ignore_case else char) - 32]] = 1
    if has_non_ascii:  # a UTF-8 lead byte fits every shared class, and a last byte only that of its low bits
        table[0x80:0x100] = 0
        table[0x80:0xC0, FIRST_SHARED_GLYPH:] = torch.eye(GLYPH_CLASS_COUNT - FIRST_SHARED_GLYPH).repeat(2, 1)
        table[0xC0:0x100, FIRST_SHARED_GLYPH:] = 1
    return table
