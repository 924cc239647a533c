"""The subset of actions that a policy may propose, derived from the actions that it was trained on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from pix2act.actions import (
    MODIFIERS,
    NAMED_KEYS,
    PAPER_MODIFIERS,
    PAPER_NAMED_KEYS,
    PAPER_POINTER_TYPES,
    Action,
    Done,
    Hover,
    Key,
    Keys,
    RightClick,
    Scroll,
)

MULTIPLE_MODIFIERS, SIDEWAYS_SCROLL = "multiple_modifiers", "sideways_scroll"
PAPER_ACTION_TYPES: tuple[type[Action], ...] = (*PAPER_POINTER_TYPES, Scroll, Key, Keys)
PAPER_VERBS = frozenset(action_type.verb for action_type in PAPER_ACTION_TYPES)
EXTRA_ACTION_TYPES: tuple[type[Action], ...] = (Hover, RightClick, Done)
EXTRA_KEY_NAMES = tuple(name for name in NAMED_KEYS + MODIFIERS if name not in PAPER_NAMED_KEYS + PAPER_MODIFIERS)
_EXTRA_FEATURES = frozenset(
    [*(action_type.verb for action_type in EXTRA_ACTION_TYPES), *EXTRA_KEY_NAMES, MULTIPLE_MODIFIERS, SIDEWAYS_SCROLL]
)


def list_action_features(action: Action) -> list[str]:
    """The verb of `action`, and each other feature of it that the paper's action space lacks.

    These strings are stored in an agent's config.json.
    """
    features = [action.verb]
    if isinstance(action, Key):
        features += [name for name in (*action.modifiers, action.key) if name in EXTRA_KEY_NAMES]
        if len(action.modifiers) > 1:
            features.append(MULTIPLE_MODIFIERS)
    if isinstance(action, Scroll) and action.dx:
        features.append(SIDEWAYS_SCROLL)
    return features


@dataclass(frozen=True)
class ActionSpace:
    """The paper's actions, extended by `extra_features`. By default, every action."""

    extra_features: frozenset[str] = _EXTRA_FEATURES

    @classmethod
    def from_learned_actions(cls, features: Iterable[str] | None) -> Self:
        """`features` come from `list_action_features`. None means that they are unknown, and excludes nothing."""
        return cls() if features is None else cls(_EXTRA_FEATURES.intersection(features))

    def allows_feature(self, feature: str) -> bool:
        """`feature` is a verb, a key name, a modifier, MULTIPLE_MODIFIERS or SIDEWAYS_SCROLL."""
        return feature in self.extra_features or feature not in _EXTRA_FEATURES

    def __contains__(self, action: Action) -> bool:
        return all(map(self.allows_feature, list_action_features(action)))

    def list_next_modifiers(self, previous: str | None = None) -> list[str]:
        """The modifiers that may follow the modifier `previous`, or come first, in a `key` action's text."""
        if previous and not self.allows_feature(MULTIPLE_MODIFIERS):
            return []
        return list(filter(self.allows_feature, MODIFIERS[MODIFIERS.index(previous) + 1 if previous else 0 :]))


FULL_ACTION_SPACE = ActionSpace()
