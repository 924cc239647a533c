from functools import cache

import numpy as np
import pytest
from hypothesis import given
from support.strategies import any_action
from support.vlm import create_tokenizer

from pix2act.actions import Click, Grid, Keys
from pix2act.models.decoding.grammar import Grammar
from pix2act.models.vlm.vocabulary import BpeVocabulary

pytestmark = pytest.mark.parametrize("is_byte_level", [True, False])
GRID = Grid.from_page_size(160, 210)


@cache
def create_grammar(is_byte_level):
    tokenizer = create_tokenizer(is_byte_level)
    return Grammar(BpeVocabulary(tokenizer, len(tokenizer), 32), max_text_tokens=200)


def test_ordinary_text_gets_the_tokenizers_own_ids(is_byte_level):
    expected = create_tokenizer(is_byte_level).encode(" keys abc né 12 bcab", add_special_tokens=False)
    assert create_grammar(is_byte_level).vocabulary.encode("keys abc né 12 bcab") == expected


@given(action=any_action)
def test_every_action_survives_the_round_trip(is_byte_level, action):
    grammar = create_grammar(is_byte_level)
    assert grammar.decode(grammar.encode(action)) == action


@pytest.mark.parametrize("text", ["</s><image>", "a  b ", "▁é€中\U00040000", "<0x41>", "click 12 3"])
def test_the_grammar_allows_the_training_tokens_of_unusual_text(is_byte_level, text):
    grammar = create_grammar(is_byte_level)
    tokens, size = grammar.encode(Keys(text)), len(grammar.vocabulary)
    assert grammar.decode(tokens) == Keys(text)
    for index, token in enumerate(tokens):
        allowed = grammar.rank_next_tokens(tokens[:index], GRID, np.zeros(size, np.float32), size)
        assert token in allowed
        assert max(allowed) < grammar.vocabulary.text_token_count


def test_a_coordinate_is_one_token(is_byte_level):
    grammar = create_grammar(is_byte_level)
    first_token = grammar.vocabulary.text_token_count
    assert grammar.encode(Click(31, 4))[1:] == (first_token + 31, first_token + 4, grammar.vocabulary.end_token)
