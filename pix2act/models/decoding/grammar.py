"""Constrains decoding to valid actions, in the tokenization that training uses."""

import codecs
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pix2act.actions import (
    CHARACTER_KEYS,
    MAX_SCROLL,
    MAX_TEXT_BYTES,
    NAMED_KEYS,
    POINTER_TYPES,
    Action,
    Done,
    Grid,
    InvalidActionError,
    Key,
    Keys,
    PointerAction,
    Scroll,
    parse_action,
)
from pix2act.data.action_space import FULL_ACTION_SPACE, SIDEWAYS_SCROLL, ActionSpace
from pix2act.models.decoding.coordinates import CoordinateMap, get_coordinate_map
from pix2act.models.decoding.vocabulary import BaseVocabulary, Vocabulary

Tokens = tuple[int, ...]
Trie = dict[int, "Trie"]

_MAX_CACHED_GRIDS = 64


class Grammar[VocabularyT: BaseVocabulary = Vocabulary]:
    """Actions as tokens. Each action has one allowed tokenization, and every allowed prefix leads to an action.

    Args:
        vocabulary: the tokenizer.
        max_text_tokens: typed text ends at the first complete character after this many tokens.
        coordinate_buckets: buckets per axis in the action text; None uses the page's grid. `encode` and `decode` work
            in these coordinates, and `get_coordinate_map` converts them.
        action_space: the actions that decoding may produce. `encode` accepts every action.
    """

    def __init__(
        self,
        vocabulary: VocabularyT,
        max_text_tokens: int,
        coordinate_buckets: int | None = None,
        action_space: ActionSpace = FULL_ACTION_SPACE,
    ) -> None:
        self.action_space = action_space
        self.vocabulary = vocabulary
        self.max_text_tokens = max_text_tokens
        self.coordinate_buckets = coordinate_buckets
        self._text_prefix = tuple(vocabulary.encode(Keys.verb))
        self._tries: dict[Grid, Trie] = {}

    def replace_action_space(self, action_space: ActionSpace) -> Self:
        """A grammar for `action_space`: this one, with its cached tries, if it already has it."""
        if action_space == self.action_space:
            return self
        return type(self)(self.vocabulary, self.max_text_tokens, self.coordinate_buckets, action_space)

    def encode(self, action: Action) -> Tokens:
        vocabulary = self.vocabulary
        if isinstance(action, PointerAction):
            x_tokens, y_tokens = map(vocabulary.encode_coordinate, (action.x, action.y))
            return (*vocabulary.encode(action.verb), *x_tokens, *y_tokens, vocabulary.end_token)
        return (*vocabulary.encode(str(action)), vocabulary.end_token)

    def decode(self, tokens: Tokens) -> Action:
        return parse_action(self.vocabulary.decode(tokens))

    def get_coordinate_map(self, grid: Grid) -> CoordinateMap:
        return get_coordinate_map(grid, self.coordinate_buckets)

    def rank_next_tokens(self, prefix: Tokens, grid: Grid, scores: NDArray[np.float32], count: int) -> list[int]:
        """The `count` tokens with the highest `scores` among those that may follow `prefix`."""
        if self._is_in_text(prefix):
            return self._rank_text_tokens(prefix[len(self._text_prefix) :], scores, count)
        tokens = np.fromiter(self.list_next_tokens(prefix, grid), int)
        return tokens[np.argsort(-scores[tokens])[:count]].tolist()

    def list_next_tokens(self, prefix: Tokens, grid: Grid) -> Collection[int]:
        """The tokens that may follow `prefix`; empty within typed text, whose tokens are not enumerated."""
        if self._is_in_text(prefix):
            return ()
        node = self._get_trie(grid)
        for token in prefix:
            node = node[token]
        return node

    @cached_property
    def verb_prefixes(self) -> list[Tokens]:
        """Each prefix of an allowed verb's tokens, after its own prefixes. The first is empty."""
        verbs = [*(action_type.verb for action_type in POINTER_TYPES), *self._verbs_without_position]
        encoded_verbs = [self.vocabulary.encode(verb) for verb in verbs if self.action_space.allows_feature(verb)]
        return sorted({tuple(tokens[:length]) for tokens in encoded_verbs for length in range(len(tokens) + 1)})

    def _is_in_text(self, prefix: Tokens) -> bool:
        return prefix[: len(self._text_prefix)] == self._text_prefix

    def _rank_text_tokens(self, text_tokens: Tokens, scores: NDArray[np.float32], count: int) -> list[int]:
        """Free text has too many continuations to list, so they are checked best first until there are enough."""
        end, may_end = self.vocabulary.end_token, self._is_complete_text(text_tokens)
        if may_end and len(text_tokens) >= self.max_text_tokens:
            return [end]
        ranked = map(int, np.argsort(-scores[: len(self.vocabulary)]))
        allowed = (
            token
            for token in ranked
            if (may_end if token == end else self._is_valid_text_prefix((*text_tokens, token)))
        )
        return list(islice(allowed, count))

    def _is_complete_text(self, text_tokens: Tokens) -> bool:
        text = self.vocabulary.decode_bytes(text_tokens)[1:]
        return 0 < len(text) == codecs.utf_8_decode(text)[1]

    def _is_valid_text_prefix(self, text_tokens: Tokens) -> bool:
        """Whether some text starts with `text_tokens`. A prefix of an optimal segmentation is itself optimal."""
        encoded = self.vocabulary.decode_bytes(text_tokens)
        if not (encoded.startswith(b" ") and self.vocabulary.decode_bytes(text_tokens[-1:])):
            return False
        try:
            text, consumed_bytes = codecs.utf_8_decode(encoded[1:])
            if text:
                Keys(text)
        except UnicodeDecodeError, InvalidActionError:
            return False
        if not (unfinished := encoded[1 + consumed_bytes :]):
            return tuple(self.vocabulary.encode(text)) == text_tokens
        character_bytes = 2 + (unfinished[0] >= 0xE0) + (unfinished[0] >= 0xF0)
        return consumed_bytes + character_bytes <= MAX_TEXT_BYTES and any(
            self._is_valid_text_prefix((*text_tokens, token)) for token in self.vocabulary.byte_tokens[0x80:0xC0]
        )

    def _get_trie(self, grid: Grid) -> Trie:
        if grid not in self._tries:
            if len(self._tries) >= _MAX_CACHED_GRIDS:
                self._tries.clear()
            coordinates = self.get_coordinate_map(grid)
            position = self._build_coordinate_trie(
                coordinates.columns, self._build_coordinate_trie(coordinates.rows, {self.vocabulary.end_token: {}})
            )
            verbs = {action_type.verb: position for action_type in POINTER_TYPES} | self._verbs_without_position
            self._tries[grid] = self._build_word_trie(
                (verb, suffix) for verb, suffix in verbs.items() if self.action_space.allows_feature(verb)
            )
        return self._tries[grid]

    @cached_property
    def _verbs_without_position(self) -> dict[str, Trie]:
        end: Trie = {self.vocabulary.end_token: {}}
        return {
            Scroll.verb: self._build_scroll_trie(end),
            Key.verb: self._build_key_trie(None, end),
            Keys.verb: {},
            Done.verb: end,
        }

    def _build_scroll_trie(self, end: Trie) -> Trie:
        """`DY` or `DY DX`. DX is never 0, and DY is 0 only before a DX."""
        distances = [str(distance) for distance in range(-MAX_SCROLL, MAX_SCROLL + 1) if distance]
        last_distance = self._build_word_trie((distance, end) for distance in distances)
        if not self.action_space.allows_feature(SIDEWAYS_SCROLL):
            return last_distance
        after_dy = end | last_distance
        return self._build_word_trie([("0", last_distance), *((distance, after_dy) for distance in distances)])

    def _build_key_trie(self, previous_modifier: str | None, end: Trie) -> Trie:
        keys = filter(self.action_space.allows_feature, NAMED_KEYS + CHARACTER_KEYS)
        modifiers = self.action_space.list_next_modifiers(previous_modifier)
        return self._build_word_trie(
            [*((key, end) for key in keys), *((name, self._build_key_trie(name, end)) for name in modifiers)]
        )

    def _build_coordinate_trie(self, coordinates: Iterable[int], suffix: Trie) -> Trie:
        return _build_trie((self.vocabulary.encode_coordinate(coordinate), suffix) for coordinate in coordinates)

    def _build_word_trie(self, words: Iterable[tuple[str, Trie]]) -> Trie:
        return _build_trie((self.vocabulary.encode(word), suffix) for word, suffix in words)


type AnyGrammar = Grammar[Any]


def _build_trie(encoded_words: Iterable[tuple[list[int], Trie]]) -> Trie:
    """Each word followed by its suffix trie. Only a word's first token has a space, so the two never collide."""
    root: Trie = {}
    # Leaves share `suffix` instead of copying it. Longest first, so that no word is inserted into a shared node.
    for (*tokens, last_token), suffix in sorted(encoded_words, key=lambda entry: -len(entry[0])):
        node = root
        for token in tokens:
            node = node.setdefault(token, {})
        node[last_token] = node[last_token] | suffix if last_token in node else suffix
    return root
