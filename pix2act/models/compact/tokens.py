"""The compact backbone's action tokenizer and its grammar.

An action is its type's token, followed by one position token, by text tokens that end with `END`, or by nothing.
"""

import codecs
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pix2act.actions import (
    CHARACTER_KEYS,
    MAX_SCROLL,
    MAX_TEXT_BYTES,
    MODIFIERS,
    NAMED_KEYS,
    PAPER_MODIFIERS,
    PAPER_NAMED_KEYS,
    Action,
    Done,
    Grid,
    Key,
    Keys,
    PointerAction,
    Scroll,
    parse_action,
)
from pix2act.data.action_space import (
    EXTRA_ACTION_TYPES,
    EXTRA_KEY_NAMES,
    FULL_ACTION_SPACE,
    PAPER_ACTION_TYPES,
    SIDEWAYS_SCROLL,
    ActionSpace,
)

ACTION_TYPES: tuple[type[Action], ...] = (*PAPER_ACTION_TYPES, *EXTRA_ACTION_TYPES)
TEXT_ACTION_TYPES = (Scroll, Key, Keys)

# Tokens 0 to 255 are bytes, so that any text can be encoded losslessly. The order of the rest is part of the weights.
END = 256
_PAPER_NAMES = (*(action_type.verb for action_type in PAPER_ACTION_TYPES), *PAPER_NAMED_KEYS, *PAPER_MODIFIERS)
_EXTRA_NAMES = (*(action_type.verb for action_type in EXTRA_ACTION_TYPES), *EXTRA_KEY_NAMES)
_NAME_OF_TOKEN = dict(enumerate(_PAPER_NAMES + _EXTRA_NAMES, END + 1))
_TOKEN_OF_NAME = {name: token for token, name in _NAME_OF_TOKEN.items()}
TYPE_TOKENS = tuple(_TOKEN_OF_NAME[action_type.verb] for action_type in ACTION_TYPES)
PAPER_VOCABULARY_SIZE = END + 1 + len(_PAPER_NAMES)
VOCABULARY_SIZE = PAPER_VOCABULARY_SIZE + len(_EXTRA_NAMES)
# For each token from PAPER_VOCABULARY_SIZE on, the token whose weights it starts from.
EXTRA_TOKEN_SOURCES = tuple(
    _TOKEN_OF_NAME["ctrl" if name in MODIFIERS else "Enter" if name in NAMED_KEYS else "click"] for name in _EXTRA_NAMES
)
FIRST_POSITION = VOCABULARY_SIZE  # one token per bucket from here, in row-major order
MAX_TOKENS = MAX_TEXT_BYTES + 2

_DIGITS = tuple(b"0123456789")


def encode(action: Action, grid: Grid) -> list[int]:
    type_token = _TOKEN_OF_NAME[action.verb]
    if isinstance(action, PointerAction):
        grid.pixel(action)  # raises if the bucket is outside the grid
        return [type_token, FIRST_POSITION + action.y * grid.columns + action.x]
    if isinstance(action, Done):
        return [type_token]
    if isinstance(action, Key):
        return [type_token, *(_TOKEN_OF_NAME.get(name) or ord(name) for name in (*action.modifiers, action.key)), END]
    return [type_token, *str(action).removeprefix(f"{action.verb} ").encode(), END]


def decode(tokens: Sequence[int], grid: Grid) -> Action:
    action_type, text_tokens = _get_action_type(tokens), tokens[1:-1]
    if issubclass(action_type, PointerAction):
        y, x = divmod(tokens[1] - FIRST_POSITION, grid.columns)
        return action_type(x, y)
    if action_type is Key:
        return Key(*(_NAME_OF_TOKEN.get(token) or chr(token) for token in reversed(text_tokens)))
    return parse_action(f"{action_type.verb} {bytes(text_tokens).decode()}")


def list_excluded_tokens(action_space: ActionSpace) -> list[int]:
    """The tokens that occur in no action of `action_space`."""
    return [_TOKEN_OF_NAME[name] for name in _EXTRA_NAMES if not action_space.allows_feature(name)]


def get_allowed_tokens(prefix: Sequence[int], action_space: ActionSpace = FULL_ACTION_SPACE) -> NDArray[np.bool_]:
    """A mask of the tokens that can follow `prefix`, whose type is among TEXT_ACTION_TYPES.

    Every allowed path ends in a valid action of `action_space`.
    """
    action_type, text_tokens = _get_action_type(prefix), prefix[1:]
    if action_type is Key:
        if not text_tokens:
            return _create_key_mask(None, action_space)
        name = _NAME_OF_TOKEN.get(text_tokens[-1])
        return _create_key_mask(name, action_space) if name in MODIFIERS else _create_mask(END)
    text = bytes(text_tokens)
    if action_type is Scroll:
        return _create_scroll_mask(text, action_space.allows_feature(SIDEWAYS_SCROLL))
    _, decoded_length = codecs.utf_8_decode(text, "strict", False)
    return _create_text_mask(text[decoded_length:], min(MAX_TEXT_BYTES - len(text), 4), bool(text))


def _get_action_type(tokens: Sequence[int]) -> type[Action]:
    return ACTION_TYPES[TYPE_TOKENS.index(tokens[0])]


@lru_cache(maxsize=64)
def _create_key_mask(previous_modifier: str | None, action_space: ActionSpace) -> NDArray[np.bool_]:
    names = [*filter(action_space.allows_feature, NAMED_KEYS), *action_space.list_next_modifiers(previous_modifier)]
    return _create_mask(*map(ord, CHARACTER_KEYS), *(_TOKEN_OF_NAME[name] for name in names))


def _create_scroll_mask(text: bytes, allows_dx: bool) -> NDArray[np.bool_]:
    """The bytes that continue `text` as `DY` or `DY DX`. DX is never 0, and DY is 0 only before a DX."""
    _, separator, distance = text.rpartition(b" ")
    can_add_dx = allows_dx and not separator
    if not distance:
        return _create_mask(ord("-"), *(_DIGITS if can_add_dx else _DIGITS[1:]))
    if distance == b"-":
        return _create_mask(*_DIGITS[1:])
    if distance == b"0":
        return _create_mask(ord(" "))
    digits = _DIGITS if len(distance.lstrip(b"-")) < len(str(MAX_SCROLL)) else ()
    return _create_mask(END, *digits, *(b" " if can_add_dx else b""))


@lru_cache(maxsize=64)
def _create_mask(*tokens: int) -> NDArray[np.bool_]:
    mask = np.zeros(VOCABULARY_SIZE, bool)
    mask[list(tokens)] = True
    return mask


@lru_cache(maxsize=1024)
def _create_text_mask(partial_char: bytes, remaining_bytes: int, can_end: bool) -> NDArray[np.bool_]:
    """The bytes that keep the text valid UTF-8. `partial_char` is the start of an incomplete character."""
    if partial_char:
        restricted_ranges = {b"\xe0": (0xA0, 0xC0), b"\xed": (0x80, 0xA0), b"\xf0": (0x90, 0xC0), b"\xf4": (0x80, 0x90)}
        return _create_mask(*range(*restricted_ranges.get(partial_char, (0x80, 0xC0))))
    lead_bytes = (range(0x20, 0x7F), range(0xC2, 0xE0), range(0xE0, 0xF0), range(0xF0, 0xF5))  # by encoded length
    return _create_mask(*(byte for span in lead_bytes[:remaining_bytes] for byte in span), *[END] * can_end)
