"""Collates examples into a vision-language model's batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from pix2act.data.examples import Example
from pix2act.models.decoding.grammar import AnyGrammar, Tokens
from pix2act.models.decoding.targets import encode_target, pad_tokens, stack_page_sizes
from pix2act.models.vlm.families import FrameProcessor


class ImageBatch(NamedTuple):
    """A vision-language model's input. Token tensors are padded with `IGNORE_INDEX`.

    Attributes:
        images: the image processor's output for each frame, stacked along a new first dimension.
        digests: [frames, 32] bytes that are equal for equal frames.
        is_training_frame: [frames] whether the frame has a label, so that it is likely to recur.
        page_sizes: [frames, 2] widths and heights.
        action_tokens: [frames, length] the target, without an end token that the grammar forces.
        choices: [tokens, count] the tokens that the grammar allows in place of each of `action_tokens`.
    """

    images: dict[str, Tensor]
    digests: Tensor
    is_training_frame: Tensor
    page_sizes: Tensor
    action_tokens: Tensor
    choices: Tensor


@dataclass(frozen=True)
class ImageCollator:
    """Creates batches for behavioral cloning and inference. `grammar` has the full action space."""

    process_frame: FrameProcessor
    grammar: AnyGrammar

    def __call__(self, examples: Sequence[Example]) -> ImageBatch:
        images = [self.process_frame(example.observation.pixels) for example in examples]
        targets, choices = zip(*map(self._create_target, examples), strict=True)
        return ImageBatch(
            images={name: torch.stack([image[name] for image in images]) for name in images[0]},
            digests=torch.tensor([list(example.observation.digest) for example in examples], dtype=torch.uint8),
            is_training_frame=torch.tensor([bool(example.target) or example.value is not None for example in examples]),
            page_sizes=stack_page_sizes(examples),
            action_tokens=pad_tokens(targets),
            choices=pad_tokens([row for rows in choices for row in rows]),
        )

    def _create_target(self, example: Example) -> tuple[Tokens, list[list[int]]]:
        tokens, grid = encode_target(self.grammar, example), example.observation.grid
        choices = [list(self.grammar.list_next_tokens(tokens[:index], grid)) for index in range(len(tokens))]
        if choices and len(choices[-1]) == 1:  # its probability is 1, so the model need not run on the token before it
            return tokens[:-1], choices[:-1]
        return tokens, choices
