"""Beam search over valid actions."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pix2act.actions import Candidate, Grid
from pix2act.errors import Pix2ActError
from pix2act.models.decoding.decoder import TokenNode, TreeDecoder
from pix2act.models.decoding.grammar import AnyGrammar, Tokens

_LENGTH_PENALTY = 0.6
_MAX_SURPLUS_VERBS = 2  # decoding this many verbs that will be pruned costs less than another pass


class BeamHypothesis(NamedTuple):
    log_likelihood: float
    tokens: Tokens


class FrameSearch:
    """One frame's beams, selected as by transformers' `generate` with no length penalty."""

    def __init__(self, grammar: AnyGrammar, grid: Grid, beam_count: int) -> None:
        self.active_beams = [BeamHypothesis(0.0, ())]  # this step's beams that are not yet expanded
        self._continuations: list[BeamHypothesis] = []  # this step's continuations so far, best first
        self._finished: list[BeamHypothesis] = []
        self._grammar = grammar
        self._grid = grid
        self._beam_count = beam_count
        self._paths: dict[Tokens, tuple[int, ...]] = {}
        self._requested_prefixes: list[Tokens] = []
        self._scores_by_prefix: dict[Tokens, NDArray[np.float32]] = {}  # log-probabilities, by prefix

    def create_nodes(self, start_token: int, first_slot: int) -> list[TokenNode]:
        """The input of the decoder's next step."""
        self._requested_prefixes = [
            prefix for beam in self.active_beams for prefix in self._list_lookahead_prefixes(beam.tokens)
        ]
        for slot, prefix in enumerate(self._requested_prefixes, first_slot):
            self._paths[prefix] = (slot, *self._paths.get(prefix[:-1], ()))
        return [
            TokenNode(prefix[-1] if prefix else start_token, self._paths[prefix]) for prefix in self._requested_prefixes
        ]

    def advance_beams(self, log_probabilities: NDArray[np.float32]) -> None:
        """Advances as many steps as the decoder's output for `create_nodes` allows."""
        self._scores_by_prefix.update(zip(self._requested_prefixes, log_probabilities, strict=False))
        while self.active_beams:
            self._expand_scored_beams()
            if self.active_beams:
                return
            self._end_step()

    def _list_lookahead_prefixes(self, prefix: Tokens) -> Iterator[Tokens]:
        """`prefix`, and the prefixes that the beams are likely to reach from it: every verb, and forced tokens.

        A pass of the decoder spends most of its time reading weights, so more tokens in fewer passes is faster.
        """
        yield prefix
        next_tokens = self._grammar.list_next_tokens(prefix, self._grid)
        if len(next_tokens) <= (1 if prefix else self._beam_count + _MAX_SURPLUS_VERBS):
            for token in next_tokens:
                if token != self._grammar.vocabulary.end_token:
                    yield from self._list_lookahead_prefixes((*prefix, token))

    def _expand_scored_beams(self) -> None:
        """Likelihood never increases, so a beam below a full set of continuations is pruned without expansion."""
        unscored_beams = []
        for beam in self.active_beams:
            if (scores := self._scores_by_prefix.pop(beam.tokens, None)) is None:
                unscored_beams.append(beam)
                continue
            for token in self._grammar.rank_next_tokens(beam.tokens, self._grid, scores, self._beam_count + 1):
                self._continuations.append(
                    BeamHypothesis(beam.log_likelihood + float(scores[token]), (*beam.tokens, token))
                )
        self._continuations.sort(reverse=True)
        self.active_beams = self._prune_beams(self._get_unfinished_continuations(), unscored_beams)

    def _end_step(self) -> None:
        ended = [
            beam
            for beam in self._continuations[: self._beam_count]
            if beam.tokens[-1] == self._grammar.vocabulary.end_token
        ]
        self._finished = sorted(self._finished + ended, reverse=True)[: self._beam_count]
        self.active_beams = self._prune_beams(self._finished, self._get_unfinished_continuations())
        self._continuations = []

    def _get_unfinished_continuations(self) -> list[BeamHypothesis]:
        return [beam for beam in self._continuations if beam.tokens[-1] != self._grammar.vocabulary.end_token][
            : self._beam_count
        ]

    def _prune_beams(self, competitors: list[BeamHypothesis], beams: list[BeamHypothesis]) -> list[BeamHypothesis]:
        """The `beams` that can still rank among `competitors`."""
        threshold = competitors[-1].log_likelihood if len(competitors) == self._beam_count else -math.inf
        return [beam for beam in beams if beam.log_likelihood > threshold]

    def get_candidates(self) -> list[Candidate]:
        if not self._finished:
            raise Pix2ActError("the network's outputs are not finite, so it proposes no action")
        convert_to_page = self._grammar.get_coordinate_map(self._grid).convert_to_page
        candidates = [
            Candidate(
                convert_to_page(self._grammar.decode(beam.tokens)),
                math.exp(_compute_beam_score(beam)),
                beam.log_likelihood,
            )
            for beam in self._finished
        ]
        return sorted(candidates, key=lambda candidate: -candidate.probability)


def search_actions(
    decoder: TreeDecoder, grammar: AnyGrammar, grids: Sequence[Grid], beam_count: int
) -> list[list[Candidate]]:
    """Each frame's best `width` actions on its own grid."""
    searches = running = [FrameSearch(grammar, grid, beam_count) for grid in grids]
    while running:
        outputs = decoder.step([search.create_nodes(decoder.start_token, decoder.slot_count) for search in running])
        for search, log_probabilities in zip(running, outputs.cpu().numpy(), strict=True):
            search.advance_beams(log_probabilities)
        unfinished = [frame for frame, search in enumerate(running) if search.active_beams]
        if 0 < len(unfinished) < len(running):
            decoder.select_frames(unfinished)
        running = [running[frame] for frame in unfinished]
    return [search.get_candidates() for search in searches]


def _compute_beam_score(beam: BeamHypothesis) -> float:
    """The paper's length-normalized score."""
    return beam.log_likelihood / ((5 + len(beam.tokens)) / 6) ** _LENGTH_PENALTY
