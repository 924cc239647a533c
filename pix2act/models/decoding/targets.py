"""Training targets as tokens, for the collators of backbones that write actions as text."""

import warnings
from collections.abc import Sequence

import torch
from torch import Tensor

from pix2act.actions import Keys, PointerAction
from pix2act.data.examples import Example
from pix2act.models.decoding.grammar import AnyGrammar, Tokens

IGNORE_INDEX = -100


def encode_target(grammar: AnyGrammar, example: Example) -> Tokens:
    """The target's tokens in the model's coordinates; empty if `example` has no target."""
    if example.target is None:
        return ()
    action, limit = example.target.action, grammar.max_text_tokens
    if isinstance(action, PointerAction):
        example.observation.grid.pixel(action)  # raises for a bucket that is not on the grid
    if isinstance(action, Keys) and len(grammar.vocabulary.encode(action.text)) > limit:
        warnings.warn(f"a target text exceeds max_text_tokens={limit}, so inference truncates it", stacklevel=1)
    return grammar.encode(grammar.get_coordinate_map(example.observation.grid).convert_to_model(action))


def pad_tokens(rows: Sequence[Sequence[int]]) -> Tensor:
    """[rows, length], padded with `IGNORE_INDEX` to a length of at least 1."""
    max_length = max([1, *map(len, rows)])
    return torch.tensor([[*row, *[IGNORE_INDEX] * (max_length - len(row))] for row in rows]).long().view(-1, max_length)


def stack_page_sizes(examples: Sequence[Example]) -> Tensor:
    """[frames, 2] widths and heights."""
    grids = [example.observation.grid for example in examples]
    return torch.tensor([(grid.width, grid.height) for grid in grids])
