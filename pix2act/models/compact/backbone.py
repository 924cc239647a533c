"""The compact backbone's losses and decoding."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pix2act.actions import POINTER_TYPES, Candidate, Click, Done, Grid, PointerAction
from pix2act.data.action_space import EXTRA_ACTION_TYPES, PAPER_ACTION_TYPES
from pix2act.data.examples import Collator
from pix2act.errors import Pix2ActError
from pix2act.models.backbone import ActionLoss, AnyBackbone, Backbone
from pix2act.models.compact import tokens
from pix2act.models.compact.batching.batch import IGNORE_INDEX, CompactBatch, TextTargets
from pix2act.models.compact.batching.collation import collate_examples
from pix2act.models.compact.batching.padding import StaticShapePadding
from pix2act.models.compact.batching.parsing_labels import SLOT_COUNT
from pix2act.models.compact.growth import grow_state_dict
from pix2act.models.compact.layers.common import EXTRA_LOGIT_OFFSET, HEAD_WIDTH, MASKED_LOGIT, create_mlp, gather_rows
from pix2act.models.compact.layers.copy_attention import DecoderMemory
from pix2act.models.compact.layers.encoder import CellEncoding, Encoder, get_token_indices
from pix2act.models.compact.layers.heads import MeaningHead, ParsingHeads, PointerHead
from pix2act.models.compact.layers.text_decoder import BeamHypothesis, TeacherForcingOutput, TextDecoder
from pix2act.models.compact.migration import migrate_state_dict
from pix2act.models.extended_layers import ExtendedLinear
from pix2act.models.registry import register_backbone

_CENTERING_WEIGHT = 0.15  # every valid bucket is correct, but a policy that aims at the center misses less often
_UNIFORM_WEIGHT = 1.0  # outlier exposure: without a target on the page, no bucket should be probable
_TRANSCRIPTION_WEIGHT = 0.5
_MAX_TEXT_WEIGHT = 8  # in tokens; a longer text's loss is scaled down, so that it does not dominate pointer losses
_MIN_TEXT_LOG_PROBABILITY = math.log(2e-3)  # less likely texts do not justify a decoder step for each byte
_SUPPRESSION_RADIUS = (2, 1)  # buckets within this many columns and rows of a peak are merged into it
_IS_TEXT_TYPE = np.array([action_type in tokens.TEXT_ACTION_TYPES for action_type in tokens.ACTION_TYPES])


@register_backbone("compact")
class CompactBackbone(Backbone[CompactBatch, CellEncoding]):
    """A network of one to a few million parameters that encodes a frame at its native resolution.

    Args:
        width: Features per cell; a multiple of 32.
        depth: The number of transformer blocks, and also of the summary's cross-attention layers.
        speller_depth: The number of layers in the text decoder.
        earlier_frames: The number of earlier screenshots stacked above the current one.
        architecture: 2 suits large pages: it has a deeper stem, attends to the nearest cells, can point into an
            empty field, copies accented letters, and can learn word meanings.
    """

    supports_stem_only = True
    supports_shift = True
    supports_sparse_crop = True

    def __init__(
        self, width: int = 128, depth: int = 3, speller_depth: int = 1, earlier_frames: int = 0, architecture: int = 1
    ) -> None:
        super().__init__()
        if width < HEAD_WIDTH or width % HEAD_WIDTH:
            raise Pix2ActError(f"width must be a positive multiple of {HEAD_WIDTH}, got {width}")
        if min(depth, speller_depth) < 1:
            raise Pix2ActError(f"depth and speller_depth must be >= 1, got {depth} and {speller_depth}")
        if earlier_frames < 0:
            raise Pix2ActError(f"earlier_frames must be >= 0, got {earlier_frames}")
        if architecture not in (1, 2):
            raise Pix2ActError(f"architecture must be 1 or 2, got {architecture}")
        self.width = width
        self.earlier_frames = earlier_frames
        self._settings = {"width": width, "depth": depth, "speller_depth": speller_depth}
        self._has_architecture_2 = architecture == 2
        if self._has_architecture_2:  # an agent's digest covers its settings, and format 1 lacks this one
            self._settings["architecture"] = architecture
        self.encoder = Encoder(width, depth, self._has_architecture_2)
        source_rows = [tokens.ACTION_TYPES.index(Click)] * len(EXTRA_ACTION_TYPES)
        create_type_layer = partial(ExtendedLinear, source_rows=source_rows, bias_offset=EXTRA_LOGIT_OFFSET)
        self.action_type_head = create_mlp(width, width, len(PAPER_ACTION_TYPES), create_type_layer)
        self.pointer_head = PointerHead(width, self._has_architecture_2)
        self.text_decoder = TextDecoder(width, speller_depth, self._has_architecture_2)
        self.stem_norm = nn.LayerNorm(width)
        self.parsing_heads = ParsingHeads(width)
        self.meaning_head = MeaningHead(width) if self._has_architecture_2 else None
        self.supports_word_vectors = self._has_architecture_2
        self.register_load_state_dict_pre_hook(migrate_state_dict)

    def get_settings(self) -> dict[str, Any]:
        return self._settings | {"earlier_frames": self.earlier_frames}

    def copy_weights(self, source: AnyBackbone) -> None:
        """`source` may also have a smaller `depth` or `architecture`. The added layers start as the identity."""
        state = source.state_dict()
        if isinstance(source, CompactBackbone) and source._settings["speller_depth"] == self._settings["speller_depth"]:
            state = grow_state_dict(state, source._settings["depth"], self.state_dict(), self._settings["depth"])
        self.load_state_dict(state)

    def create_collator(self, parsing: bool = False) -> Collator[CompactBatch]:
        return partial(collate_examples, uses_neighborhoods=self._has_architecture_2)

    def create_static_collator(self) -> Collator[CompactBatch]:
        return partial(collate_examples, padding=StaticShapePadding(), uses_neighborhoods=self._has_architecture_2)

    def drop_heads(self) -> None:
        del self.action_type_head, self.pointer_head, self.text_decoder, self.stem_norm, self.parsing_heads
        self.meaning_head = None

    def encode(self, batch: CompactBatch) -> CellEncoding:
        return self.encoder(batch)

    def compute_parsing_losses(self, encoding: CellEncoding, batch: CompactBatch) -> dict[str, Tensor]:
        targets, loss = batch["labels"]["transcription"], encoding.summary.new_zeros(())
        if count := len(targets["frames"]):
            output = self._decode_targets(encoding, batch, targets, encoding.summary.new_zeros(count, self.width))
            loss = output.loss.sum() / output.token_counts.sum().clamp(min=1)
        losses = self.parsing_heads(encoding, batch) | {"reading": _TRANSCRIPTION_WEIGHT * loss}
        if self.meaning_head and "meaning" in batch["labels"]:
            losses["meaning"] = self.meaning_head(encoding, batch["labels"]["meaning"])
        return losses

    def compute_action_loss(self, encoding: CellEncoding, batch: CompactBatch) -> ActionLoss:
        labels = batch["labels"]
        action_types, pointer = labels["action_types"], labels["pointer"]
        type_logits = self.action_type_head(encoding.summary).float()
        log_likelihood = -functional.cross_entropy(type_logits, action_types, reduction="none")
        token_counts = (action_types != IGNORE_INDEX).long()
        target_count = token_counts.sum().clamp(min=1)
        correct_counts = (type_logits.argmax(-1) == action_types).long()
        loss, valid_log_likelihood = -log_likelihood.sum(), log_likelihood  # the latter is of any correct action

        if len(frames := pointer["frames"]):
            rows, mask = torch.arange(len(frames), device=frames.device), pointer["target_buckets"] != IGNORE_INDEX
            bucket_scores = self.pointer_head(encoding, batch, frames, pointer["types"][:, None])[:, 0]
            is_valid = pointer["valid_buckets"].flatten(1)
            target_score = bucket_scores[rows, pointer["target_buckets"] * mask] * mask
            valid_score = bucket_scores.masked_fill(~is_valid, MASKED_LOGIT).logsumexp(-1) * mask
            loss = loss - valid_score.sum() - _CENTERING_WEIGHT * (target_score * pointer["is_centered"]).sum()
            loss = loss + _UNIFORM_WEIGHT * (_measure_nonuniformity(bucket_scores) * pointer["is_unsolvable"]).sum()
            log_likelihood = log_likelihood.index_add(0, frames, target_score)
            valid_log_likelihood = valid_log_likelihood.index_add(0, frames, valid_score)
            token_counts = token_counts.index_add(0, frames, mask.long())
            correct_counts = correct_counts.index_add(0, frames, is_valid[rows, bucket_scores.argmax(-1)].long())
        if len(frames := labels["text"]["frames"]):
            output = self._decode_targets(encoding, batch, labels["text"], encoding.summary[frames])
            loss = loss + (output.loss * (_MAX_TEXT_WEIGHT / output.token_counts).clamp(max=1)).sum()
            log_likelihood = log_likelihood.index_add(0, frames, output.log_likelihood)
            valid_log_likelihood = valid_log_likelihood.index_add(0, frames, output.log_likelihood)
            token_counts = token_counts.index_add(0, frames, output.token_counts)
            correct_counts = correct_counts.index_add(0, frames, output.correct_token_counts)
        error = 1 - valid_log_likelihood.detach().exp()
        return ActionLoss(loss / target_count, log_likelihood.detach(), error, token_counts, correct_counts)

    def beam_search(self, encoding: CellEncoding, batch: CompactBatch, beams: int) -> list[list[Candidate]]:
        type_scores = self._score_action_types(encoding).cpu().numpy()
        by_frame = self._decode_pointer_candidates(encoding, batch, type_scores, beams)
        for frame, candidate in self._decode_text_candidates(encoding, batch, type_scores, beams):
            by_frame[frame].append(candidate)
        if Done() in self.action_space:
            for frame, score in enumerate(type_scores[:, tokens.ACTION_TYPES.index(Done)].tolist()):
                by_frame[frame].append(Candidate(Done(), math.exp(score), score))
        return [sorted(candidates, key=lambda candidate: -candidate.probability)[:beams] for candidates in by_frame]

    def create_decoder_memory(
        self, encoding: CellEncoding, batch: CompactBatch, frames: Tensor, length: int
    ) -> DecoderMemory:
        """The tokens of `frames`, padded to `length`, with a skip connection from the stem."""
        indices, mask = get_token_indices(batch, frames, length)
        cells = functional.pad(batch["cell_of_token"], (0, 1), value=len(encoding.stem_features))[indices]
        stem_features = gather_rows(encoding.stem_features, cells)
        features = gather_rows(encoding.token_features, indices) + self.stem_norm(stem_features)
        glyphs = self.parsing_heads.predict_glyphs(stem_features)
        return DecoderMemory(features, mask, glyphs, gather_rows(batch["cell_coordinates"], indices))

    def _score_action_types(self, encoding: CellEncoding) -> Tensor:
        """[frames, ACTION_TYPES] log-probabilities, normalized over the types in `action_space`."""
        logits, action_space = self.action_type_head(encoding.summary).float(), self.action_space
        is_excluded = [not action_space.allows_feature(action_type.verb) for action_type in tokens.ACTION_TYPES]
        return logits.masked_fill(logits.new_tensor(is_excluded, dtype=torch.bool), MASKED_LOGIT).log_softmax(-1)

    def _decode_pointer_candidates(
        self, encoding: CellEncoding, batch: CompactBatch, type_scores: np.ndarray, beams: int
    ) -> list[list[Candidate]]:
        """Each frame's best pointer actions. `type_scores` is from `_score_action_types`."""
        grids, action_space = batch["grids"].grids, self.action_space
        types = [action_type for action_type in POINTER_TYPES if action_space.allows_feature(action_type.verb)]
        frames = torch.arange(len(grids), device=encoding.summary.device)
        type_indices = frames.new_tensor(list(map(POINTER_TYPES.index, types))).expand(len(frames), -1)
        bucket_scores = self.pointer_head(encoding, batch, frames, type_indices)
        heatmaps = bucket_scores.unflatten(2, batch["bucket_regions"].shape[1:]).cpu().numpy()
        heatmaps += type_scores[:, list(map(tokens.ACTION_TYPES.index, types)), None, None]
        return [_find_pointer_candidates(heatmaps[frame], types, grid, beams) for frame, grid in enumerate(grids)]

    def _decode_targets(
        self, encoding: CellEncoding, batch: CompactBatch, targets: TextTargets, summary: Tensor
    ) -> TeacherForcingOutput:
        length = targets["valid_sources"].shape[2] // SLOT_COUNT
        memory = self.create_decoder_memory(encoding, batch, targets["frames"], length)
        return self.text_decoder(memory, summary, targets)

    def _decode_text_candidates(
        self, encoding: CellEncoding, batch: CompactBatch, type_scores: np.ndarray, beams: int
    ) -> list[tuple[int, Candidate]]:
        """The candidates that have text, with their frames. `type_scores` is from `_score_action_types`."""
        is_likely = (type_scores > _MIN_TEXT_LOG_PROBABILITY) & _IS_TEXT_TYPE
        frames = np.flatnonzero(is_likely.any(1)).tolist()
        if not frames:
            return []
        roots = [
            BeamHypothesis(row, (tokens.TYPE_TOKENS[action_type],), float(type_scores[frames[row], action_type]))
            for row, action_type in np.argwhere(is_likely[frames]).tolist()
        ]
        indices = torch.tensor(frames, device=encoding.summary.device)
        memory = self.create_decoder_memory(encoding, batch, indices, int(batch["token_counts"][indices].max()))
        finished = self.text_decoder.beam_search(
            memory, encoding.summary[indices], roots, beams, _MIN_TEXT_LOG_PROBABILITY, self.action_space
        )
        finished.sort(key=lambda hypothesis: -hypothesis.log_probability)

        candidates = []
        for root in roots:
            frame = frames[root.frame]
            leaves = [leaf for leaf in finished if (leaf.frame, leaf.tokens[0]) == (root.frame, root.tokens[0])]
            probabilities = [math.exp(leaf.log_probability) for leaf in leaves]
            if leaves:  # an action type's best hypothesis receives the probability of the pruned ones
                probabilities[0] += max(math.exp(root.log_probability) - sum(probabilities), 0)
            for leaf, probability in zip(leaves, probabilities, strict=True):
                action = tokens.decode(leaf.tokens, batch["grids"].grids[frame])
                candidates.append((frame, Candidate(action, probability, leaf.log_probability)))
        return candidates


def _measure_nonuniformity(log_probabilities: Tensor) -> Tensor:
    """[rows] the KL divergence from the uniform distribution, over the unmasked entries of each row."""
    is_unmasked = log_probabilities > MASKED_LOGIT / 2
    counts = is_unmasked.sum(-1)
    probabilities = log_probabilities.exp()
    return (probabilities * log_probabilities * is_unmasked).sum(-1) + counts.log()


def _find_pointer_candidates(
    log_probabilities: np.ndarray, pointer_types: Sequence[type[PointerAction]], grid: Grid, count: int
) -> list[Candidate]:
    """Non-maximum suppression on a [pointer types, rows, columns] heatmap. A peak gets its neighborhood's probability.

    The most likely single buckets nearly always lie on one button, which would leave a search one distinct choice.
    """
    log_probabilities = log_probabilities[:, : grid.rows, : grid.columns]
    remaining = np.exp(log_probabilities.astype(np.float64)) + 1e-300
    dx, dy = _SUPPRESSION_RADIUS
    candidates: list[Candidate] = []
    while len(candidates) < count and remaining.flat[peak := remaining.argmax()] > 0:
        pointer_type, y, x = map(int, np.unravel_index(peak, remaining.shape))
        neighborhood = remaining[pointer_type, max(y - dy, 0) : y + dy + 1, max(x - dx, 0) : x + dx + 1]
        probability, log_likelihood = min(float(neighborhood.sum()), 1.0), float(log_probabilities[pointer_type, y, x])
        candidates.append(Candidate(pointer_types[pointer_type](x, y), probability, log_likelihood))
        neighborhood[:] = 0
    return candidates
