"""Collates examples into Pix2Struct's batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from torch import Tensor
from transformers import Pix2StructImageProcessorPil

from pix2act.data.examples import Example
from pix2act.episodes import Pixels
from pix2act.errors import Pix2ActError
from pix2act.models.decoding.grammar import Grammar
from pix2act.models.decoding.targets import encode_target, pad_tokens, stack_page_sizes
from pix2act.models.decoding.vocabulary import Vocabulary
from pix2act.models.pix2struct.parsing import build_simplified_html, mask_words


class PatchBatch(NamedTuple):
    """Pix2Struct's input. Token tensors are padded with `IGNORE_INDEX`.

    Attributes:
        patches: [frames, patches, 2 + pixel values]; the first two features are the 1-based row and column.
        patch_mask: [frames, patches], False on padding.
        page_sizes: [frames, 2] widths and heights.
        action_tokens: [frames, length]; only padding for a frame without a target, and in pre-training.
        html_tokens: [frames, length] in pre-training, otherwise None.
    """

    patches: Tensor
    patch_mask: Tensor
    page_sizes: Tensor
    action_tokens: Tensor
    html_tokens: Tensor | None = None


@dataclass(frozen=True)
class PatchExtractor:
    """Scales each frame, keeping its aspect ratio, to at most `max_patches` squares of `patch_size` pixels."""

    max_patches: int
    patch_size: int
    max_position: int  # the last row or column that has a position embedding

    def __call__(self, frames: Sequence[Pixels]) -> tuple[Tensor, Tensor]:
        """The `patches` and `patch_mask` of a `PatchBatch`."""
        options: dict[str, Any] = {
            "max_patches": self.max_patches,
            "patch_size": {"height": self.patch_size, "width": self.patch_size},
        }
        processor = Pix2StructImageProcessorPil(**options)
        patches = processor(list(frames), input_data_format="channels_last", return_tensors="pt")["flattened_patches"]
        if (length := int(patches[:, :, :2].max())) > self.max_position:
            raise Pix2ActError(f"a frame is {length} patches long, but this Pix2Struct's limit is {self.max_position}")
        mask = patches[:, :, 0] > 0
        patch_count = int(mask.sum(1).max())  # the processor pads to `max_patches`, which few aspect ratios fill
        return patches[:, :patch_count].contiguous(), mask[:, :patch_count].contiguous()


@dataclass(frozen=True)
class ActionCollator:
    """Creates batches for behavioral cloning and inference."""

    extract_patches: PatchExtractor
    grammar: Grammar

    def __call__(self, examples: Sequence[Example]) -> PatchBatch:
        patches, patch_mask = self.extract_patches([example.observation.pixels for example in examples])
        action_tokens = pad_tokens([encode_target(self.grammar, example) for example in examples])
        return PatchBatch(patches, patch_mask, stack_page_sizes(examples), action_tokens)


@dataclass(frozen=True)
class ParsingCollator:
    """Creates pre-training batches: some words are masked in the frames, and `html_tokens` has all the words."""

    extract_patches: PatchExtractor
    vocabulary: Vocabulary
    mask_fraction: float
    max_tokens: int

    def __call__(self, examples: Sequence[Example]) -> PatchBatch:
        frames, targets = zip(*map(self._create_input_and_target, examples), strict=True)
        patches, patch_mask = self.extract_patches(frames)
        action_tokens = pad_tokens([()] * len(examples))
        return PatchBatch(patches, patch_mask, stack_page_sizes(examples), action_tokens, pad_tokens(targets))

    def _create_input_and_target(self, example: Example) -> tuple[Pixels, list[int]]:
        if example.layout is None:
            return example.observation.pixels, []
        tokens = [*self.vocabulary.encode(build_simplified_html(example.layout)), self.vocabulary.end_token]
        return mask_words(example.observation, example.layout, self.mask_fraction), tokens[: self.max_tokens]
