import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.strategies import any_action, any_action_space

from pix2act.actions import MAX_TEXT_BYTES, Grid, Key, Keys, Scroll
from pix2act.data.action_space import ActionSpace
from pix2act.models.compact import tokens

GRID = Grid.from_page_size(160, 210)


@given(any_action)
def test_tokens_round_trip(action):
    assert tokens.decode(tokens.encode(action, GRID), GRID) == action


@given(any_action, any_action_space | st.just(ActionSpace()))
def test_the_grammar_allows_exactly_the_actions_of_its_action_space(action, action_space):
    if isinstance(action, tokens.TEXT_ACTION_TYPES):
        encoded = tokens.encode(action, GRID)
        is_allowed = all(
            tokens.get_allowed_tokens(encoded[:index], action_space)[encoded[index]] for index in range(1, len(encoded))
        )
        assert is_allowed == (action in action_space)


@given(st.sampled_from([Scroll, Key, Keys]), st.integers(0, 10_000), any_action_space | st.just(ActionSpace()))
def test_every_allowed_path_ends_in_a_valid_action(action_type, seed, action_space):
    rng, path = np.random.default_rng(seed), [tokens.TYPE_TOKENS[tokens.ACTION_TYPES.index(action_type)]]
    while path[-1] != tokens.END:
        path.append(int(rng.choice(np.flatnonzero(tokens.get_allowed_tokens(path, action_space)))))
    action = tokens.decode(path, GRID)
    assert action in action_space and tokens.encode(action, GRID) == path


def test_only_end_is_allowed_after_text_of_maximum_length():
    encoded = tokens.encode(Keys("a" * MAX_TEXT_BYTES), GRID)
    assert np.flatnonzero(tokens.get_allowed_tokens(encoded[:-1])).tolist() == [tokens.END]
