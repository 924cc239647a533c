"""Hypothesis strategies and small synthetic frames that several tests share."""

import numpy as np
from hypothesis import strategies as st

from pix2act import actions
from pix2act.data.action_space import FULL_ACTION_SPACE, ActionSpace
from pix2act.episodes import Observation

any_text = st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=40)
any_distance = st.just(0) | st.integers(-actions.MAX_SCROLL, actions.MAX_SCROLL)
any_scroll = st.tuples(any_distance, any_distance).filter(any).map(lambda distances: actions.Scroll(*distances))
any_key = st.builds(
    lambda key, modifiers: actions.Key(key, *modifiers),
    st.sampled_from(actions.NAMED_KEYS) | st.sampled_from(actions.CHARACTER_KEYS),
    st.lists(st.sampled_from(actions.MODIFIERS), unique=True),
)
any_action = st.one_of(
    *(st.builds(action_type, st.integers(0, 31), st.integers(0, 31)) for action_type in actions.POINTER_TYPES),
    any_scroll,
    any_key,
    st.builds(actions.Keys, any_text),
    st.just(actions.Done()),
)
any_action_space = st.frozensets(st.sampled_from(sorted(FULL_ACTION_SPACE.extra_features))).map(ActionSpace)

# One of each kind that format 1 lacks.
EXTRA_ACTIONS = [
    actions.Hover(3, 4),
    actions.RightClick(20, 10),
    actions.Done(),
    actions.Key("F5"),
    actions.Key("Delete", "ctrl", "alt"),
    actions.Scroll(0, -120),
    actions.Scroll(40, 7),
]


def create_noisy_frame(seed, width=160, height=210, header=0, rectangle_count=8):
    """A white page with a few noisy rectangles."""
    rng = np.random.default_rng(seed)
    pixels = np.full((height + header, width, 3), 255, np.uint8)
    for _ in range(rectangle_count):
        x, y = rng.integers(width - 30), rng.integers(height + header - 12)
        pixels[y : y + 12, x : x + 30] = rng.integers(256, size=(12, 30, 3))
    return Observation(pixels, header)
