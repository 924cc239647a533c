import pickle

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.pix2struct import save_tiny_checkpoint
from support.strategies import EXTRA_ACTIONS, any_action

from pix2act.actions import (
    POINTER_TYPES,
    Click,
    Grid,
    Key,
    Keys,
    PointerAction,
)
from pix2act.data.action_space import ActionSpace
from pix2act.models.decoding.grammar import Grammar
from pix2act.models.decoding.vocabulary import create_local_vocabulary
from pix2act.models.pix2struct.loading import load_pretrained

GRID = Grid.from_page_size(800, 600)
# What T5's tokenizer drops, merges, folds or parses as a special token.
EDGE_CASES = [
    *"<{~\\^▁ﬁé²\u00a0\u0085\u200b😀",
    "  ",
    " ",
    "</s>",
    "<pad>",
    "<unk>",
    "<0x41>",
    "ab",
    "bc",
    "12",
    "e\u0301",
]
characters = st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\x7f")
actions = st.one_of(
    *(st.builds(action_type, st.integers(0, 99), st.integers(0, 99)) for action_type in POINTER_TYPES[:2]),
    any_action,
    st.builds(Keys, st.text(characters, min_size=1, max_size=12)),
    st.builds(Keys, st.lists(st.sampled_from(EDGE_CASES), min_size=1, max_size=6).map("".join)),
)


@pytest.fixture(scope="module", params=["local", "t5"])
def grammar(request, tmp_path_factory):
    if request.param == "local":
        return Grammar(create_local_vocabulary(), 512)
    return Grammar(load_pretrained(save_tiny_checkpoint(tmp_path_factory.mktemp("t5"))).vocabulary, 512)


def is_allowed(grammar, tokens, grid=GRID):
    for index, token in enumerate(tokens):
        scores = np.zeros(len(grammar.vocabulary), np.float32)
        scores[token] = 1
        if grammar.rank_next_tokens(tokens[:index], grid, scores, 1) != [token]:
            return False
    return True


def sample_tokens(grammar, prefix, seed, grid=GRID):
    rng, tokens = np.random.default_rng(seed), tuple(prefix)
    while tokens[-1:] != (grammar.vocabulary.end_token,):
        scores = rng.random(len(grammar.vocabulary), np.float32)
        (token,) = grammar.rank_next_tokens(tokens, grid, scores, 1)
        tokens += (token,)
    return tokens


@given(actions)
@example(Keys("".join(EDGE_CASES)))
@example(Keys("😀" * 128))
@example(Keys(" "))
@example(POINTER_TYPES[2](0, 99))
@example(POINTER_TYPES[3](99, 0))
def test_every_action_survives_the_round_trip_and_can_be_decoded(grammar, action):
    tokens = grammar.encode(action)
    assert grammar.decode(tokens) == action
    assert is_allowed(grammar, tokens)


@given(
    st.integers(0, 10**6),
    st.sampled_from(["click", "end_drag", "hover", "right_click", "done", "scroll", "key", "keys", "keys"]),
)
def test_every_allowed_path_is_the_canonical_tokenization_of_an_action_on_the_grid(grammar, seed, verb):
    grid = Grid.from_page_size(24, 96)
    limited = Grammar(grammar.vocabulary, 6) if verb == "keys" else grammar
    tokens = sample_tokens(limited, grammar.vocabulary.encode(verb), seed, grid)
    action = grammar.decode(tokens)
    assert grammar.encode(action) == tokens
    assert len(tokens) <= (16 if verb == "keys" else 32)
    if isinstance(action, PointerAction):
        grid.pixel(action)


def test_a_restricted_grammar_allows_only_the_actions_of_its_action_space(grammar):
    restricted = Grammar(grammar.vocabulary, 6, action_space=ActionSpace(frozenset(["done", "F5", "Delete", "alt"])))
    allowed = [str(action) for action in EXTRA_ACTIONS if is_allowed(restricted, restricted.encode(action))]
    assert allowed == ["done", "key F5"]
    assert is_allowed(restricted, restricted.encode(Key("Delete", "alt")))
    assert not is_allowed(restricted, restricted.encode(Key("F1")))
    for seed in range(100):
        assert restricted.decode(sample_tokens(restricted, (), seed)) in restricted.action_space


def test_a_bucket_is_allowed_only_on_a_grid_that_has_it(grammar):
    small = Grid.from_page_size(160, 210)
    assert is_allowed(grammar, grammar.encode(Click(31, 31)), small)
    assert not is_allowed(grammar, grammar.encode(Click(32, 0)), small)
    assert not is_allowed(grammar, grammar.encode(Click(0, 32)), small)


@pytest.mark.parametrize("length", [509, 510, 511, 512])
def test_text_ends_within_the_byte_limit(grammar, length):
    unlimited = Grammar(grammar.vocabulary, 10_000)
    for seed in range(3):
        tokens = sample_tokens(unlimited, grammar.encode(Keys("x" * length))[:-1], seed)
        assert isinstance(unlimited.decode(tokens), Keys)


def test_a_grammar_can_be_pickled(grammar):
    assert pickle.loads(pickle.dumps(grammar)).encode(Keys("abc é")) == grammar.encode(Keys("abc é"))
