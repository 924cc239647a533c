"""The pointer head and the dense screenshot-parsing heads."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from pix2act.actions import PAPER_POINTER_TYPES, POINTER_TYPES
from pix2act.data.examples import MEANING_WIDTH
from pix2act.models.compact.batching.batch import CompactBatch, GlyphLabels, TokenLabels
from pix2act.models.compact.batching.buckets import QUADRANT_COUNT, REGION_COUNT, UNSCORED
from pix2act.models.compact.batching.parsing_labels import (
    ELEMENT_CLASS_COUNTS,
    GLYPH_CLASS_COUNT,
    NUMBER_FEATURE_COUNT,
    OFFSET_CLASS_COUNT,
    SLOT_COUNT,
)
from pix2act.models.compact.layers.common import (
    MASKED_LOGIT,
    POSITION_FEATURE_COUNT,
    PositionFeatures,
    create_mlp,
)
from pix2act.models.compact.layers.encoder import CellEncoding
from pix2act.models.extended_layers import ExtendedLinear

# The glyph loss reaches only the stem. With a lower weight, the other losses' gradient noise dominates there, and the
# stem learns the shapes of common words instead of letters.
_PARSING_WEIGHTS = {"glyph": 40.0, "match": 6.0, "element": 1.0, "mark": 6.0, "number": 3.0, "meaning": 6.0}


class PointerHead(nn.Module):
    """A bucket's logit is the score of its cell's region plus the summary's scores for its row and column.

    The first term selects visible content. The others can select a blank position, which has no cell.
    Without `scores_blank_cells`, the regions beside a cell have a score of 0, as distant ones do.
    """

    def __init__(self, width: int, scores_blank_cells: bool = False) -> None:
        super().__init__()
        self.cell = nn.Linear(width, width // 2)
        self.context = nn.Linear(width, width // 2, bias=False)
        self.gain = nn.Linear(width, width // 2, bias=False)
        nn.init.zeros_(self.gain.weight)
        paper_type_count = len(PAPER_POINTER_TYPES)
        extra_type_count = len(POINTER_TYPES) - paper_type_count  # these start from the first type's map: click's
        self.quadrant_logits = ExtendedLinear(
            width // 2, QUADRANT_COUNT * paper_type_count, [0] * extra_type_count, QUADRANT_COUNT
        )
        axis_rows = [*range(POSITION_FEATURE_COUNT)] * extra_type_count
        create_axis_layer = partial(ExtendedLinear, source_rows=axis_rows, group_count=2)
        self.axis_weights = create_mlp(
            width, 2 * width, 2 * paper_type_count * POSITION_FEATURE_COUNT, create_axis_layer
        )
        self.position_features = PositionFeatures()
        blank_count = (REGION_COUNT - QUADRANT_COUNT) * len(POINTER_TYPES)
        self.blank_logits = nn.Linear(width // 2, blank_count) if scores_blank_cells else None

    def forward(self, encoding: CellEncoding, batch: CompactBatch, frames: Tensor, types: Tensor) -> Tensor:
        """[frames, n, grid rows * grid columns] log-probabilities, for `types` [frames, n] of POINTER_TYPES."""
        context, gain = (
            functional.embedding(batch["frame_of_token"], layer(encoding.summary))
            for layer in (self.context, self.gain)
        )
        hidden = torch.addcmul(context, self.cell(encoding.token_features), 1 + gain).relu()  # FiLM conditioning
        with torch.autocast(hidden.device.type, enabled=False):
            logits = self._gather_region_logits(hidden.float(), batch["bucket_regions"][frames], types)
            weights = self.axis_weights(encoding.summary[frames].float()).unflatten(1, (2, -1, POSITION_FEATURE_COUNT))
            weights = weights.take_along_dim(types[:, None, :, None], 2)
            column_logits, row_logits = (
                (weights[:, axis] @ self.position_features(pixels).mT).masked_fill(pixels[:, None] < 0, MASKED_LOGIT)
                for axis, pixels in enumerate((batch["bucket_xs"][frames], batch["bucket_ys"][frames]))
            )
            return (logits + column_logits[:, :, None] + row_logits[..., None]).flatten(2).log_softmax(-1)

    def _gather_region_logits(self, hidden: Tensor, regions: Tensor, types: Tensor) -> Tensor:
        """[frames, n, grid rows, grid columns] from `hidden` [tokens, width / 2]."""
        type_count = len(POINTER_TYPES)
        if self.blank_logits:
            table = torch.cat([self.quadrant_logits(hidden), self.blank_logits(hidden)], 1)
        else:
            table = functional.pad(self.quadrant_logits(hidden), (0, (REGION_COUNT - QUADRANT_COUNT) * type_count))
        is_scored = regions != UNSCORED
        # Most buckets are unscored. They cycle through the table, since a GPU serializes the additions to one gradient.
        cycling = torch.arange(regions.numel(), device=regions.device).view_as(regions) % (len(table) * REGION_COUNT)
        indices = torch.where(is_scored, regions, cycling)[:, None] * type_count + types[..., None, None]
        return table.flatten().index_select(0, indices.flatten()).view_as(indices) * is_scored[:, None]


class MeaningHead(nn.Module):
    """Predicts the meaning of a cell's word or icon, early enough for later blocks to match synonyms."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.projection = create_mlp(width, 2 * width, MEANING_WIDTH)

    def forward(self, encoding: CellEncoding, labels: TokenLabels) -> Tensor:
        """The weighted cosine loss."""
        vectors = self.projection(encoding.early_features.index_select(0, labels["tokens"])).float()
        similarities = (functional.normalize(vectors, dim=1) * labels["targets"]).sum(1)
        return _PARSING_WEIGHTS["meaning"] * ((1 - similarities) * labels["weights"]).sum()


class ParsingHeads(nn.Module):
    """Glyphs are predicted from the stem, which must recognize them locally; the other labels need attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.stem_norm = nn.LayerNorm(width)
        self.glyphs = nn.Linear(width, SLOT_COUNT * GLYPH_CLASS_COUNT)
        self.offset = nn.Linear(width, OFFSET_CLASS_COUNT)
        self.elements = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, sum(ELEMENT_CLASS_COUNTS)))
        self.relevance = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2))
        self.numbers = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, NUMBER_FEATURE_COUNT))

    def predict_glyphs(self, stem_features: Tensor) -> Tensor:
        """[frames, length * SLOT_COUNT, GLYPH_CLASS_COUNT] probabilities from features [frames, length, width]."""
        logits = self.glyphs(self.stem_norm(stem_features)).float()
        return logits.unflatten(2, (-1, GLYPH_CLASS_COUNT)).flatten(1, 2).softmax(-1)

    def forward(self, encoding: CellEncoding, batch: CompactBatch) -> dict[str, Tensor]:
        """The weighted scalar losses, by their logged names."""
        labels, features = batch["labels"]["parsing"], encoding.intermediate_features
        glyph_loss = self._compute_glyph_loss(encoding.stem_features, labels["glyph"])
        if "stem_only_labels" in batch:
            glyph_loss = (glyph_loss + self._compute_glyph_loss(encoding.stem_features, batch["stem_only_labels"])) / 2

        elements, numbers = labels["element"], labels["number"]
        logits = self.elements(features.index_select(0, elements["tokens"])).split(ELEMENT_CLASS_COUNTS, -1)
        element_loss = torch.stack(list(map(_compute_cross_entropy, logits, elements["targets"].T, strict=True)))
        element_loss = element_loss.mean(0)
        number_features = self.numbers(features.index_select(0, numbers["tokens"])).float()
        number_loss = (number_features - numbers["targets"]).square().mean(1)
        match_logits, mark_logits = self.relevance(features).float().T - 3
        losses = {
            "glyph": glyph_loss,
            "match": _compute_binary_cross_entropy(match_logits, labels["match"]),
            "element": (element_loss * elements["weights"]).sum(),
            "mark": _compute_binary_cross_entropy(mark_logits, labels["mark"]),
            "number": (number_loss * numbers["weights"]).sum(),
        }
        return {name: _PARSING_WEIGHTS[name] * loss for name, loss in losses.items()}

    def _compute_glyph_loss(self, stem_features: Tensor, labels: GlyphLabels) -> Tensor:
        features = self.stem_norm(stem_features.index_select(0, labels["cells"]))
        logits = self.glyphs(features).unflatten(1, (-1, GLYPH_CLASS_COUNT))
        glyph_loss = _compute_cross_entropy(logits, labels["glyphs"]).mean(1)
        loss = 0.8 * glyph_loss + 0.2 * _compute_cross_entropy(self.offset(features), labels["offsets"])
        return (loss * labels["weights"]).sum()


def _compute_cross_entropy(logits: Tensor, classes: Tensor) -> Tensor:
    """Along the last axis, without reduction. torch's function would first copy all logits to fp32."""
    return -logits.log_softmax(-1).gather(-1, classes[..., None])[..., 0].float()


def _compute_binary_cross_entropy(logits: Tensor, labels: TokenLabels) -> Tensor:
    """The weighted sum over `labels`, from `logits` [tokens]."""
    selected = logits.index_select(0, labels["tokens"])
    return functional.binary_cross_entropy_with_logits(selected, labels["targets"], labels["weights"], reduction="sum")
