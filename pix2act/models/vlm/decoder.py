"""A causal language model, as a `TreeDecoder` for beam search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.attention import sdpa_kernel
from transformers import DynamicCache

from pix2act.actions import Grid
from pix2act.models.decoding.decoder import ATTENTION_BACKENDS, TokenNode
from pix2act.models.decoding.grammar import AnyGrammar, Tokens
from pix2act.models.decoding.targets import pad_tokens
from pix2act.models.vlm.head import ActionHead


class Prefill(NamedTuple):
    """The result of running the prompt together with the first tokens of some actions.

    Attributes:
        prefixes: those tokens, starting with the empty prefix. They take the cache's last positions, in order.
        states: [frames, prefixes, width] the state after each prefix.
        cache: each layer's keys and values.
    """

    prefixes: list[Tokens]
    states: Tensor
    cache: list[tuple[Tensor, Tensor]]


@dataclass
class _TokenTree:
    """One frame's prefixes. One that only the end token can follow is never run, so it has no cache index."""

    grid: Grid
    cache_indices: dict[Tokens, int]
    prefix_by_slot: dict[int, Tokens] = field(default_factory=dict)


class BeamDecoder:
    """Treats a frame's beams as positions of one sequence, so they share the prompt's keys and values.

    The cache is append-only, and a mask restricts each beam to the prompt and its own ancestors.

    Args:
        language_model: transformers' decoder, without its output layer.
        head: the output layer.
        grammar: with the full action space, over which `head` normalizes as it does in training.
        grids: each frame's grid.
        prefill: it is not modified.
        last_position: the position id of the prompt's last token.
    """

    start_token = 0  # never embedded, since `prefill` has the empty prefix

    def __init__(
        self,
        language_model: Any,
        head: ActionHead,
        grammar: AnyGrammar,
        grids: Sequence[Grid],
        prefill: Prefill,
        last_position: int,
    ) -> None:
        self.slot_count = 0
        self._language_model = language_model
        self._head = head
        self._grammar = grammar
        self._cache = DynamicCache(prefill.cache)
        self._states = prefill.states  # for the cache's positions from `_root_index` on
        self._root_index = self._cache.get_seq_length() - len(prefill.prefixes)
        self._trees = [_TokenTree(grid, index_prefixes(prefill.prefixes, self._root_index)) for grid in grids]
        self._last_position = last_position
        self._device = prefill.states.device

    def select_frames(self, frames: list[int]) -> None:
        self._trees = [self._trees[frame] for frame in frames]
        self._states = self._states[frames]
        self._cache.batch_select_indices(torch.tensor(frames, device=self._device))

    def step(self, nodes: Sequence[Sequence[TokenNode]]) -> Tensor:
        vocabulary, max_node_count = self._grammar.vocabulary, max(map(len, nodes))
        self.slot_count += max_node_count
        new_prefixes: list[list[Tokens]] = [[] for _ in nodes]
        queries, choices = [], []
        for frame, (tree, frame_nodes) in enumerate(zip(self._trees, nodes, strict=True)):
            for row, (token, (slot, *ancestors)) in enumerate(frame_nodes):
                prefix = tree.prefix_by_slot[slot] = (*tree.prefix_by_slot[ancestors[0]], token) if ancestors else ()
                next_tokens = list(self._grammar.list_next_tokens(prefix, tree.grid))
                if next_tokens == [vocabulary.end_token]:
                    continue
                if prefix not in tree.cache_indices:
                    tree.cache_indices[prefix] = self._cache.get_seq_length() + len(new_prefixes[frame])
                    new_prefixes[frame].append(prefix)
                queries.append((frame, row, tree.cache_indices[prefix] - self._root_index))
                choices.append(next_tokens)
        if any(new_prefixes):
            self._append_prefixes(new_prefixes)
        output = torch.full((len(nodes), max_node_count, len(vocabulary)), -torch.inf, device=self._device)
        output[:, :, vocabulary.end_token] = 0
        if queries:
            frames, rows, indices = torch.tensor(queries, device=self._device).T
            output[frames, rows] = self._head(self._states[frames, indices], pad_tokens(choices).to(self._device))
        return output

    def _append_prefixes(self, prefixes: Sequence[Sequence[Tokens]]) -> None:
        """Runs the last token of each frame's `prefixes`, which extends the cache and the states."""
        row_count = max(map(len, prefixes))
        tokens, positions = np.zeros((2, len(prefixes), row_count), np.int64)
        mask = np.zeros((len(prefixes), 1, row_count, self._cache.get_seq_length() + row_count), bool)
        mask[..., : self._root_index + 1] = True
        for frame, (tree, frame_prefixes) in enumerate(zip(self._trees, prefixes, strict=True)):
            unmask_ancestors(mask[frame, 0], frame_prefixes, tree.cache_indices)
            for row, prefix in enumerate(frame_prefixes):
                tokens[frame, row], positions[frame, row] = prefix[-1], self._last_position + len(prefix)
        token_ids, position_ids, attention_mask = (
            torch.from_numpy(array).to(self._device) for array in (tokens, positions, mask)
        )
        with sdpa_kernel(ATTENTION_BACKENDS):
            output = self._language_model(
                inputs_embeds=self._head.embed_tokens(token_ids, self._language_model.get_input_embeddings()),
                attention_mask=attention_mask,
                position_ids=position_ids,
                cache=self._cache,
                use_cache=True,
            )
        self._states = torch.cat([self._states, output.last_hidden_state], 1)


def index_prefixes(prefixes: Sequence[Tokens], first_index: int) -> dict[Tokens, int]:
    return {prefix: index for index, prefix in enumerate(prefixes, first_index)}


def create_prefill_mask(prompt_length: int, prefixes: Sequence[Tokens]) -> Tensor:
    """[1, 1, length, length] for the prompt and then `prefixes`, of which the first is empty and takes no position."""
    mask = np.tri(prompt_length + len(prefixes) - 1, dtype=bool)
    mask[:, prompt_length:] = False
    unmask_ancestors(mask[prompt_length - 1 :], prefixes, index_prefixes(prefixes, prompt_length - 1))
    return torch.from_numpy(mask[None, None])


def unmask_ancestors(mask: NDArray[np.bool_], prefixes: Sequence[Tokens], indices: Mapping[Tokens, int]) -> None:
    """Lets the row of each prefix attend to its own tokens, whose columns are in `indices`."""
    for row, prefix in enumerate(prefixes):
        mask[row, [indices[prefix[:length]] for length in range(len(prefix) + 1)]] = True
