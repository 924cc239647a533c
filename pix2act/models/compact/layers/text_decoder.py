"""The autoregressive decoder for an action's text: typed text, a key name or a scroll distance."""

from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pix2act.data.action_space import FULL_ACTION_SPACE, ActionSpace
from pix2act.models.compact import tokens
from pix2act.models.compact.batching.batch import IGNORE_INDEX, TextTargets
from pix2act.models.compact.layers.common import (
    EXTRA_LOGIT_OFFSET,
    HEAD_WIDTH,
    MASKED_LOGIT,
    compute_attention,
    create_mlp,
)
from pix2act.models.compact.layers.copy_attention import CopyAttention, DecoderMemory
from pix2act.models.extended_layers import ExtendedEmbedding, ExtendedLinear

KeysValues = tuple[Tensor, Tensor]  # each [batch, length, heads, HEAD_WIDTH]

SOURCE_TOP_K = 4  # the number of sources that beam search marginalizes over at each step
_ABANDON_LOG_PROBABILITY = -80.0
_BEST_SOURCE_WEIGHT = 0.3  # every source that shows the character is valid, but the next step is given the best


class BeamHypothesis(NamedTuple):
    """A token sequence for row `frame` of the memory, starting with the action type's token."""

    frame: int
    tokens: tuple[int, ...]
    log_probability: float
    previous_source: int = 0


class TeacherForcingOutput(NamedTuple):
    """Each field is [sequences]. `log_likelihood` is the joint one of the tokens and of their valid sources."""

    loss: Tensor
    log_likelihood: Tensor
    token_counts: Tensor
    correct_token_counts: Tensor


class _DecoderContext(NamedTuple):
    """The inputs that are constant during beam search. Each tensor's first axis is frames or hypotheses."""

    summary: Tensor
    copy_keys: Tensor
    memory: DecoderMemory
    keys_values: list[KeysValues]

    def select_rows(self, rows: list[int]) -> _DecoderContext:
        memory = DecoderMemory(*(tensor[rows] for tensor in self.memory))
        keys_values = [(key[rows], value[rows]) for key, value in self.keys_values]
        return _DecoderContext(self.summary[rows], self.copy_keys[rows], memory, keys_values)


def _split_heads(x: Tensor, count: int) -> tuple[Tensor, ...]:
    """`count` tensors [batch, length, heads, HEAD_WIDTH] from `x` [batch, length, count * width]."""
    return x.unflatten(-1, (count, -1, HEAD_WIDTH)).unbind(2)


class _DecoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.self_attention_input = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width, bias=False))
        self.self_attention_output = nn.Linear(width, width, bias=False)
        self.cross_attention_query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.cross_attention_key_value = nn.Linear(width, 2 * width, bias=False)
        self.cross_attention_output = nn.Linear(width, width, bias=False)
        self.mlp = create_mlp(width, 2 * width)

    def project_memory(self, features: Tensor) -> KeysValues:
        key, value = _split_heads(self.cross_attention_key_value(features), 2)
        return key, value

    def forward(
        self, x: Tensor, memory: KeysValues, mask: Tensor, cache: KeysValues | None
    ) -> tuple[Tensor, KeysValues]:
        """The new `x` [batch, steps, width] and key-value cache. With `cache`, `x` holds only the next step."""
        query, key, value = _split_heads(self.self_attention_input(x), 3)
        causal_mask = None
        if cache:
            key, value = torch.cat([cache[0], key], 1), torch.cat([cache[1], value], 1)
        else:
            causal_mask = torch.ones(x.shape[1], x.shape[1], dtype=torch.bool, device=x.device).tril()
        x = x + self.self_attention_output(compute_attention(query, key, value, causal_mask).flatten(2))
        (query,) = _split_heads(self.cross_attention_query(x), 1)
        x = x + self.cross_attention_output(compute_attention(query, *memory, mask[:, None, None]).flatten(2))
        return x + self.mlp(x), (key, value)


class TextDecoder(nn.Module):
    """A transformer decoder with copy attention. Each step selects a source on the frame, or none, and then a token.

    In every method, `summary` [frames, width] is each frame's summary, or zeros to transcribe from the first token on.
    """

    def __init__(self, width: int, depth: int, copies_non_ascii: bool = False) -> None:
        super().__init__()
        size, sources = tokens.PAPER_VOCABULARY_SIZE, tokens.EXTRA_TOKEN_SOURCES
        self.token_embedding = ExtendedEmbedding(size, width, sources)
        self.position_embedding = nn.Embedding(tokens.MAX_TOKENS, width)
        self.layers = nn.ModuleList(_DecoderLayer(width) for _ in range(depth))
        self.output = nn.Sequential(
            nn.LayerNorm(width), ExtendedLinear(width, size, sources, bias_offset=EXTRA_LOGIT_OFFSET)
        )
        self.copy_attention = CopyAttention(width, copies_non_ascii)
        for embedding in (self.token_embedding, self.position_embedding):
            nn.init.normal_(embedding.weight, std=0.5)
        self.token_embedding.reset_extra_parameters()

    def forward(self, memory: DecoderMemory, summary: Tensor, targets: TextTargets) -> TeacherForcingOutput:
        """Teacher forcing of both tokens and sources."""
        input_tokens, target_tokens = targets["tokens"][:, :-1].clamp(min=0), targets["tokens"][:, 1:]
        valid_sources, target_sources = targets["valid_sources"][:, 1:], targets["sources"][:, 1:]
        x, source_scores = self.decode_prefixes(memory, summary, input_tokens, targets["sources"][:, :-1])
        with torch.autocast(x.device.type, enabled=False):
            token_scores = self.score_tokens(x, memory, target_sources)
        mask = target_tokens != IGNORE_INDEX
        valid_score = source_scores.masked_fill(~valid_sources, MASKED_LOGIT).logsumexp(-1) * mask
        best_score = source_scores.gather(2, target_sources[..., None])[..., 0] * mask
        log_likelihood = (valid_score - functional.nll_loss(token_scores.mT, target_tokens, reduction="none")).sum(1)
        has_valid_source = valid_sources.gather(2, source_scores.argmax(-1, keepdim=True))[..., 0]
        is_correct = (token_scores.argmax(-1) == target_tokens) & has_valid_source
        loss = -log_likelihood - _BEST_SOURCE_WEIGHT * (best_score - valid_score).sum(1)
        return TeacherForcingOutput(loss, log_likelihood.detach(), mask.sum(1), is_correct.sum(1))

    def decode_prefixes(
        self, memory: DecoderMemory, summary: Tensor, input_tokens: Tensor, sources: Tensor
    ) -> tuple[Tensor, Tensor]:
        """One causal pass over `input_tokens` and their `sources`, both [frames, steps].

        Returns hidden states [frames, steps, width] and the next source's log-probabilities [frames, steps, sources].
        """
        steps = torch.arange(input_tokens.shape[1], device=input_tokens.device)
        previous_sources = sources.gather(1, (steps * (sources > 0)).cummax(1).values)
        keys_values = self._project_memory(memory)
        with torch.autocast(steps.device.type, enabled=False):  # small matmuls, with new shapes in every batch
            memory = memory._replace(features=memory.features.float())
            x = self._embed_inputs(input_tokens, self.position_embedding(steps), summary, memory, previous_sources)
            for layer, (key, value) in zip(self.layers, keys_values, strict=True):
                x, _ = layer(x, (key.float(), value.float()), memory.mask, None)
            keys = self.copy_attention.key(memory.features)
            return x, self.copy_attention.score_sources(x, memory, keys, previous_sources, input_tokens)

    def score_tokens(
        self, x: Tensor, memory: DecoderMemory, sources: Tensor, excluded_tokens: Tensor | None = None
    ) -> Tensor:
        """[frames, steps, VOCABULARY_SIZE] the next token's log-probabilities, given its source [frames, steps].

        The probability is normalized over the tokens that are not among `excluded_tokens`.
        """
        logits = self.output(x) + self.copy_attention.compute_copy_logits(x, memory, sources)
        if excluded_tokens is not None:
            logits = logits.index_fill(-1, excluded_tokens, MASKED_LOGIT)
        return logits.log_softmax(-1)

    def beam_search(
        self,
        memory: DecoderMemory,
        summary: Tensor,
        active: list[BeamHypothesis],
        beams: int,
        threshold: float,
        action_space: ActionSpace = FULL_ACTION_SPACE,
    ) -> list[BeamHypothesis]:
        """Completes the hypotheses `active` to actions of `action_space`, keeping `beams` per frame.

        Those with a log-probability below `threshold` are pruned, but a frame's best continues down to
        _ABANDON_LOG_PROBABILITY: typing a long text may be the best action although no single text is likely.
        """
        context = _DecoderContext(
            summary, self.copy_attention.key(memory.features), memory, self._project_memory(memory)
        )
        caches: list[KeysValues | None] = [None] * len(self.layers)
        finished: list[BeamHypothesis] = []
        cutoffs: dict[int, float] = {}
        frames: list[int] = []
        excluded_tokens = summary.new_tensor(tokens.list_excluded_tokens(action_space), dtype=torch.long)
        while active:
            if frames != (frames := [hypothesis.frame for hypothesis in active]):
                active_context = context.select_rows(frames)
            log_probabilities, sources = self._decode_step(active, active_context, caches, excluded_tokens)
            extensions = _extend_hypotheses(active, log_probabilities, sources, beams, threshold, action_space)
            parents, active = [], []
            for parent, hypothesis in extensions:
                cutoff = cutoffs.get(hypothesis.frame, _ABANDON_LOG_PROBABILITY)
                if hypothesis.tokens[-1] == tokens.END:
                    finished.append(hypothesis)
                    cutoffs[hypothesis.frame] = max(cutoff, min(hypothesis.log_probability, threshold))
                elif hypothesis.log_probability > cutoff:
                    parents.append(parent)
                    active.append(hypothesis)
            caches = [cache and (cache[0][parents], cache[1][parents]) for cache in caches]
        return finished

    def _decode_step(
        self,
        active: list[BeamHypothesis],
        context: _DecoderContext,
        caches: list[KeysValues | None],
        excluded_tokens: Tensor,
    ) -> tuple[np.ndarray, np.ndarray]:
        """[hypotheses, VOCABULARY_SIZE] each next token's log-probability and most likely source. Extends `caches`."""
        summary, copy_keys, memory, keys_values = context
        inputs = [(hypothesis.tokens[-1], hypothesis.previous_source) for hypothesis in active]
        input_tokens, previous_sources = torch.tensor(inputs, device=summary.device).split(1, 1)
        position = self.position_embedding.weight[len(active[0].tokens) - 1]
        x = self._embed_inputs(input_tokens, position, summary, memory, previous_sources)
        for index, layer in enumerate(self.layers):
            x, caches[index] = layer(x, keys_values[index], memory.mask, caches[index])
        source_scores = self.copy_attention.score_sources(x, memory, copy_keys, previous_sources, input_tokens)
        top_scores, sources = source_scores[:, 0].topk(SOURCE_TOP_K)
        joint = top_scores[..., None] + self.score_tokens(x, memory, sources, excluded_tokens)
        return joint.logsumexp(1).cpu().numpy(), sources.gather(1, joint.argmax(1)).cpu().numpy()

    def _embed_inputs(
        self, input_tokens: Tensor, positions: Tensor, summary: Tensor, memory: DecoderMemory, previous_sources: Tensor
    ) -> Tensor:
        x = self.token_embedding(input_tokens) + positions + 0.5 * summary[:, None]
        return x + self.copy_attention.embed_sources(memory, previous_sources)

    def _project_memory(self, memory: DecoderMemory) -> list[KeysValues]:
        return [cast(_DecoderLayer, layer).project_memory(memory.features) for layer in self.layers]


def _extend_hypotheses(
    active: list[BeamHypothesis],
    log_probabilities: np.ndarray,
    sources: np.ndarray,
    beams: int,
    threshold: float,
    action_space: ActionSpace,
) -> list[tuple[int, BeamHypothesis]]:
    """Each frame's best extensions that the grammar allows, each with its parent's index in `active`."""
    is_allowed = np.stack([tokens.get_allowed_tokens(hypothesis.tokens, action_space) for hypothesis in active])
    totals = np.where(is_allowed, log_probabilities + [[hypothesis.log_probability] for hypothesis in active], -np.inf)
    frames = np.array([hypothesis.frame for hypothesis in active])
    extensions = []
    for frame in np.unique(frames).tolist():
        rows = np.flatnonzero(frames == frame)
        scores = totals[rows].ravel()
        for rank, index in enumerate(np.argsort(-scores)[:beams].tolist()):
            if rank and scores[index] < threshold:
                break
            row, token = int(rows[index // tokens.VOCABULARY_SIZE]), index % tokens.VOCABULARY_SIZE
            source = int(sources[row, token]) or active[row].previous_source
            extensions.append((row, BeamHypothesis(frame, (*active[row].tokens, token), float(scores[index]), source)))
    return extensions
