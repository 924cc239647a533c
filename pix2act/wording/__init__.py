"""Instructions as people write them, and random values to type. All randomness comes from an `rng` argument."""

from pix2act.wording.clauses import Clause, Instruction, create_instruction, format_clause, join_fragments
from pix2act.wording.lexicon import (
    IconMeaning,
    find_icon_meanings,
    find_purposes,
    find_synonyms,
    list_icon_meanings,
    normalize_text,
)
from pix2act.wording.phrases import format_click, format_exact_click, format_field, format_icon, quote_value
from pix2act.wording.values import create_near_miss, create_value

__all__ = [
    "Clause",
    "IconMeaning",
    "Instruction",
    "create_instruction",
    "create_near_miss",
    "create_value",
    "find_icon_meanings",
    "find_purposes",
    "find_synonyms",
    "format_clause",
    "format_click",
    "format_exact_click",
    "format_field",
    "format_icon",
    "join_fragments",
    "list_icon_meanings",
    "normalize_text",
    "quote_value",
]
