"""WebShop's reward (Yao et al., 2022), from 0 to 1. Only the extraction of a title's nouns differs."""

import re
from collections.abc import Iterable

from rapidfuzz import fuzz, utils

from pix2act.envs.webshop.goals import Goal, GoalOption
from pix2act.envs.webshop.products import Product

# The benchmark's colour words, which are part of its definition. The first match in this order is used.
_COLORS = re.findall(
    r"\w+",
    """alabaster apricot aqua ash asphalt azure banana beige black blue blush bordeaux bronze brown burgundy camel camo
    caramel champagne charcoal cheetah chestnut chocolate christmas coffee cognac copper coral cranberry cream crystal
    dark denim eggplant elephant espresso fuchsia gold granite grape graphite grass gray green grey heather indigo ivory
    ivy khaki lavender lemon leopard light lilac lime magenta maroon mauve merlot midnight mint mocha multicolor
    mushroom mustard natural navy nude olive orange peach pewter pink plum purple rainbow red rose royal rust sand
    sapphire seashell silver skull slate steel stone stonewash sunflower tan taupe teal tiger turquoise violet walnut
    wheat white wine yellow""",
)
_FUNCTION_WORDS = re.compile(
    r"a|an|the|and|or|but|for|with|without|of|in|on|at|to|by|from|as|into|over|under|up|out|off|per|no|not|all|any"
    r"|is|are|be|it|its|this|that|you|your|my|our|i|s|t|one|two|three|four|compatible"
)
_LATIN_1 = dict.fromkeys(range(128, 256))  # the official comparison deletes these characters


def compute_reward(goal: Goal, purchase: Product, chosen_options: Iterable[str]) -> float:
    chosen = [_normalize_color(value) for value in chosen_options]
    attribute_matches = sum(_has_attribute(purchase, attribute) for attribute in goal.attributes)
    option_matches = sum(_has_fuzzy_match(chosen, _get_comparison_text(option)) for option in goal.options)
    match_count = attribute_matches + option_matches + (purchase.price <= goal.price_cap)
    return match_count / (len(goal.attributes) + len(goal.options) + 1) * _compute_type_factor(goal.product, purchase)


def _compute_type_factor(target: Product, purchase: Product) -> float:
    """The paper's type reward: how closely the purchase matches the target's product type."""
    nouns = _extract_nouns(target.title)
    noun_overlap = len(set(nouns) & set(_extract_nouns(purchase.title))) / len(nouns) if nouns else 0.2
    if noun_overlap < 0.1:
        return 0.1 if noun_overlap else 0.0
    has_same_category = target.query == purchase.query or len(set(target.categories) & set(purchase.categories)) >= 2
    return 1.0 if has_same_category or noun_overlap > 0.2 else 0.5


def _extract_nouns(title: str) -> list[str]:
    """Titles are mostly capitalised, so the official tagger takes nearly every content word for a proper noun."""
    words = re.findall(r"\w+", title.lower())
    return [word for word in words if word[0].isalpha() and not _FUNCTION_WORDS.fullmatch(word)]


def _has_attribute(product: Product, attribute: str) -> bool:
    texts = (product.title, " ".join(product.features), product.description)
    return _has_fuzzy_match(product.attributes, attribute) or any(attribute in text.lower() for text in texts)


def _get_comparison_text(option: GoalOption) -> str:
    if option.name is None:
        return _normalize_color(option.value)
    # The official function compares a synthetic goal's whole (name, value) pair, and so finds no colour inside a value.
    return option.value if option.value in _COLORS else f"{option.name} {option.value}"


def _normalize_color(value: str) -> str:
    return next((color for color in _COLORS if color in value), value)


def _has_fuzzy_match(texts: Iterable[str], target: str) -> bool:
    return any(round(fuzz.token_set_ratio(text, target, processor=_normalize_text)) > 85 for text in texts)


def _normalize_text(text: str) -> str:
    return utils.default_process(text.translate(_LATIN_1))
