"""The type of the compact backbone's batch. Every axis except `frames` may be padded by a `PaddingPolicy`.

Axes: `frames` omits stem-only frames, `cells` includes their cells (last), and `tokens` is the packed sequence.
"""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from torch import Tensor

from pix2act.actions import Grid
from pix2act.models.compact.batching.attention_plan import AttentionPlan

IGNORE_INDEX = -100  # torch's default for the class of a row that has no loss


class StemInputs(TypedDict):
    """In both neighbor tables, the index `cells` denotes a dropped cell."""

    windows: Tensor  # [cells, WINDOW, WINDOW * 3] uint8 pixels
    neighbors: Tensor  # [cells, 9] the cell indices of the 3x3 neighborhood
    row_neighbors: Tensor  # [cells, 2 * ROW_RADIUS + 1] the cell indices along the row


class SequenceInputs(TypedDict):
    cell_of_token: Tensor  # [tokens] cell indices; `cells` for summary and padding tokens
    frame_of_token: Tensor  # [tokens] frame indices
    token_mask: Tensor  # [tokens] false for padding
    cell_coordinates: Tensor  # [tokens, 2] the cell's column and row
    positions: Tensor  # [tokens, 2] the cell center's x and y, in pixels from the page's top left corner
    summary_tokens: Tensor  # [frames] the index of each frame's first token
    token_counts: Tensor  # [frames] including the summary token


class BucketInputs(TypedDict):
    bucket_xs: Tensor  # [frames, grid columns] pixels; -1 for padding
    bucket_ys: Tensor  # [frames, grid rows] pixels; -1 for padding
    bucket_regions: Tensor  # [frames, grid rows, grid columns] REGION_COUNT * token + region of a bucket, or UNSCORED


class PointerTargets(TypedDict):
    frames: Tensor  # [targets] frame indices
    types: Tensor  # [targets] indices of POINTER_TYPES
    valid_buckets: Tensor  # [targets, grid rows, grid columns] true for every correct bucket
    target_buckets: Tensor  # [targets] the flat index of the demonstrated bucket; IGNORE_INDEX if there is none
    is_centered: Tensor  # [targets] whether the demonstrated bucket is preferred to the other correct ones
    is_unsolvable: Tensor  # [targets] whether the target is a uniform distribution


class TextTargets(TypedDict):
    frames: Tensor  # [sequences] frame indices
    tokens: Tensor  # [sequences, steps] vocabulary indices; IGNORE_INDEX for padding
    sources: Tensor  # [sequences, steps] the best source of each token
    valid_sources: Tensor  # [sequences, steps, length * SLOT_COUNT] true for every correct source


class WeightedLabels(TypedDict):
    weights: Tensor  # [labels] sum to 1; 0 for padding


class GlyphLabels(WeightedLabels):
    cells: Tensor  # [labels] cell indices
    glyphs: Tensor  # [labels, SLOT_COUNT] glyph classes
    offsets: Tensor  # [labels] the index within its word of the cell's first character


class TokenLabels(WeightedLabels):
    tokens: Tensor  # [labels] token indices
    targets: Tensor  # [labels, ...] see ParsingLabels


class ParsingLabels(TypedDict):
    glyph: GlyphLabels
    match: TokenLabels  # targets [labels]: 1 if the word is in both the instruction and the page; rows as in `glyph`
    number: TokenLabels  # targets [labels, NUMBER_FEATURE_COUNT]
    element: TokenLabels  # targets [labels, 4]: the classes of kind, color, state and height
    mark: TokenLabels  # targets [labels]: 1 if a demonstrator's mark overlaps the cell


class Labels(TypedDict):
    action_types: Tensor  # [frames] indices of ACTION_TYPES; IGNORE_INDEX without a target
    pointer: PointerTargets
    text: TextTargets  # of the actions that are not pointer actions
    transcription: TextTargets  # spans of the instruction
    parsing: ParsingLabels
    meaning: NotRequired[TokenLabels]  # targets [labels, MEANING_WIDTH]; absent without word vectors


class OpaqueGrids:
    """Hides the frames' grids from Lightning, which would traverse a list of dataclasses in search of tensors."""

    def __init__(self, grids: Sequence[Grid]) -> None:
        self.grids = grids


class CompactBatch(StemInputs, SequenceInputs, BucketInputs):
    attention_plans: list[AttentionPlan]  # the encoder's blocks cycle through them
    max_frame_length: int  # the padded token count of the longest frame
    grids: OpaqueGrids
    labels: NotRequired[Labels]  # absent at inference
    stem_only_labels: NotRequired[GlyphLabels]  # absent without stem-only frames
