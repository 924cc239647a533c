"""Random values to type."""

import datetime
import random
import re
import string
from collections.abc import Callable
from functools import cache

import yaml

from pix2act.wording.templates import read_data_file, split_list

PASSWORD_PLACEHOLDER = "{password}"
_PRINTABLE = string.ascii_letters + string.digits + string.punctuation
_ONSETS = (*"bcdfghjklmnpqrstvwxyz", "br", "ch", "cl", "dr", "fl", "gr", "kr", "ph", "qu", "sh", "st", "th", "tr", "")
_VOWELS = (*"aaeeiioouy", "ai", "ea", "ee", "ie", "oo", "ou")
_CODAS = (*"dgklmnprstxz", "ck", "ff", "ll", "ng", "nn", "rt", "ss", "tt", *[""] * 16)
_ACCENTS = {"a": "áàâäãå", "e": "éèêë", "i": "íîï", "o": "óôöøõ", "u": "úùûü", "c": "çč", "n": "ñ", "s": "šß", "z": "ž"}
_DATE_FORMATS = ("%Y-%m-%d", "%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y")
_MATCHING_KIND_PROBABILITY = 0.7


@cache
def _load_lists() -> dict[str, tuple[str, ...]]:
    return {name: split_list(text) for name, text in yaml.safe_load(read_data_file("values.yaml")).items()}


def sample_item(list_name: str, rng: random.Random) -> str:
    """An item of a list in data/values.yaml."""
    return rng.choice(_load_lists()[list_name])


def _create_pseudoword(rng: random.Random) -> str:
    syllables = (rng.choice(_ONSETS) + rng.choice(_VOWELS) + rng.choice(_CODAS) for _ in range(rng.randint(1, 3)))
    return "".join(syllables)


def _create_word(rng: random.Random, list_name: str = "words") -> str:
    """Often a pseudoword, so that a value has to be read and cannot be recalled."""
    if rng.random() < 0.6:
        return sample_item(list_name, rng)
    word = _create_pseudoword(rng)
    if rng.random() < 0.06 and (letter := rng.choice(word)) in _ACCENTS:
        word = word.replace(letter, rng.choice(_ACCENTS[letter]), 1)
    if rng.random() < 0.1:
        word += "-" + _create_pseudoword(rng)
    return word if list_name == "words" else word.title()


def _create_string(rng: random.Random, alphabet: str, min_length: int, max_length: int) -> str:
    return "".join(rng.choices(alphabet, k=rng.randint(min_length, max_length)))


def _create_slug(rng: random.Random, list_name: str = "words") -> str:
    return re.sub("[^a-z-]", "", _create_word(rng, list_name).lower()).strip("-") or "x"


def _create_username(rng: random.Random) -> str:
    name = _create_slug(rng, "first_names")
    if rng.random() < 0.5:
        name = rng.choice((name, name[0])) + rng.choice((".", "_", "", "-")) + _create_slug(rng, "last_names")
    return name + (str(rng.randrange(1000)) if rng.random() < 0.3 else "")


def _create_host(rng: random.Random) -> str:
    return f"{'example' if rng.random() < 0.2 else _create_slug(rng)}.{sample_item('domains', rng)}"


def _fill_pattern(rng: random.Random, *patterns: str) -> str:
    """One of `patterns`, with a digit for each `#` and a capital letter for each `?`."""
    alphabets = {"#": string.digits, "?": string.ascii_uppercase}
    return "".join(rng.choice(alphabets.get(char, char)) for char in rng.choice(patterns))


def _create_phrase(rng: random.Random) -> str:
    is_long = rng.random() < 0.15
    phrase = " ".join(_create_word(rng) for _ in range(rng.randint(4, 8) if is_long else rng.randint(2, 3)))
    phrase = rng.choice((phrase, phrase.capitalize(), phrase.capitalize(), string.capwords(phrase)))
    return phrase + (rng.choice((".", "!", "?", f" {rng.randrange(2040)}")) if rng.random() < 0.2 else "")


def _create_date(rng: random.Random) -> str:
    return (datetime.date(1950, 1, 1) + datetime.timedelta(rng.randrange(32000))).strftime(rng.choice(_DATE_FORMATS))


def create_password(rng: random.Random) -> str:
    if rng.random() < 0.5:
        return _create_string(rng, rng.choice((_PRINTABLE, string.ascii_letters + string.digits)), 4, 14)
    return _create_slug(rng).capitalize() + rng.choice(("", *"!@#$%&*_-")) + str(rng.randrange(1000))


# Each kind's pattern for labels and input types, its weight where nothing matches, and its generator.
_KINDS: tuple[tuple[str, int, Callable[[random.Random], str]], ...] = (
    ("e-?mail", 6, lambda rng: f"{_create_username(rng)}@{_create_host(rng)}"),
    ("pass", 3, create_password),
    ("user|login|nick|handle", 5, _create_username),
    ("first|given", 6, lambda rng: _create_word(rng, "first_names")),
    ("last|surname|family", 4, lambda rng: _create_word(rng, "last_names")),
    ("company|organi", 2, lambda rng: f"{_create_word(rng, 'last_names')} {sample_item('company_kinds', rng)}"),
    ("file", 2,
     lambda rng: f"{_create_slug(rng)}{_fill_pattern(rng, '', '_##', '-v#')}.{sample_item('extensions', rng)}"),
    ("name|author|owner", 7, lambda rng: f"{_create_word(rng, 'first_names')} {_create_word(rng, 'last_names')}"),
    ("city|town|location|destination", 6, lambda rng: _create_word(rng, "cities")),
    ("country|state|region", 2, lambda rng: _create_word(rng, "countries")),
    ("url|site|link", 2,
     lambda rng: rng.choice(("https://", "www.")) + _create_host(rng) + rng.choice(("", f"/{_create_slug(rng)}"))),
    ("address|street", 2,
     lambda rng: f"{rng.randint(1, 999)} {_create_word(rng, 'last_names')} {sample_item('street_kinds', rng)}"),
    ("phone|tel|mobile|fax", 3,
     lambda rng: _fill_pattern(rng, "###-###-####", "(###) ###-####", "+## ### ######", "0#########")),
    ("date|birth|due", 4, _create_date),
    ("time", 1, lambda rng: f"{rng.randint(1, 12)}:{rng.randrange(60):02}{rng.choice(('', ' AM', ' PM'))}"),
    ("zip|post|code|sku|\\bid\\b", 4,
     lambda rng: _fill_pattern(rng, "#####", "??# #??", "???-####", "?##-??#", "####-####-##")),
    ("price|amount|cost|total|salary", 3,
     lambda rng: f"{rng.choice(('', '', '$', '-'))}{rng.randrange(3000)}.{rng.randrange(100):02}"),
    ("number|quantity|\\bage\\b|count|year", 6, lambda rng: str(rng.randrange(10 ** rng.randint(1, 6)))),
    ("message|comment|note|description|subject|title|about|bio", 12, _create_phrase),
    ("search|tag|keyword", 10, _create_word),
    ("token|key", 7, lambda rng: _create_string(rng, string.ascii_letters + string.digits, 1, 12)),
    ("secret", 7, lambda rng: _create_string(rng, _PRINTABLE, 2, 40 if rng.random() < 0.05 else 12)),
)  # fmt: skip
_KIND_WEIGHTS = [weight for _, weight, _ in _KINDS]


def create_value(rng: random.Random, label: str = "", input_type: str = "", max_length: int = 50) -> str:
    """A value of 1 to `max_length` characters, which usually suits the field's `label` and `input_type`."""
    if max_length < 1:
        raise ValueError(f"max_length must be >= 1, got {max_length}")
    if input_type == "number":
        return str(rng.randrange(10 ** rng.randint(1, 5)))[:max_length]
    if input_type == "password" and max_length >= len(PASSWORD_PLACEHOLDER) and rng.random() < 0.25:
        return PASSWORD_PLACEHOLDER
    description = f"{input_type} {label}".lower()
    generate = None
    if rng.random() < _MATCHING_KIND_PROBABILITY:
        generate = next((generator for pattern, _, generator in _KINDS if re.search(pattern, description)), None)
    return (generate or rng.choices(_KINDS, _KIND_WEIGHTS)[0][2])(rng)[:max_length].strip()


def create_near_miss(value: str, rng: random.Random) -> str:
    """A non-empty value that is one or two character edits away from `value`, and differs in more than letter case."""
    while True:
        edited = value
        for _ in range(rng.choice((1, 1, 2))):
            index = rng.randrange(len(edited) + 1)
            neighbor = edited[index - 1 : index] or edited[:1]
            char = rng.choice(string.digits if neighbor.isdigit() else string.ascii_lowercase)
            inserted, removed_count = rng.choice(((char, 1), (char, 0), ("", 1)))
            edited = edited[:index] + inserted + edited[index + removed_count :]
        edited = " ".join(edited.split())
        if edited and edited.casefold() != value.casefold():
            return edited
