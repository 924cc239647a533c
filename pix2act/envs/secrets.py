"""Maps the placeholders that an agent sees and types to the values that a page receives."""

import html
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Self

from pix2act.errors import Pix2ActError

NAME_PATTERN = re.compile(r"\w{1,64}")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_MIN_FRAGMENT_LENGTH = 4  # shorter fragments would match unrelated text
_FRAGMENT_PLACEHOLDER = "{secret}"


class Secrets:
    """Named values, such as passwords. The placeholder of the name `password` is `{password}`."""

    def __init__(self) -> None:
        self._values: dict[str, str] = {}
        self._fragments: set[str] = set()

    @classmethod
    def read_environment(cls, variables: Mapping[str, str]) -> Self:
        """Reads each name's value from the environment variable that `variables` maps it to."""
        secrets = cls()
        for name, variable in variables.items():
            if not (value := os.environ.get(variable)):
                # An unconventional variable name may be the value itself, written in the task file by mistake.
                subject = f"environment variable {variable}" if variable.isupper() else "its environment variable"
                raise Pix2ActError(f"{name}: {subject} is {'not set' if value is None else 'empty'}")
            secrets.add_value(name, value)
        return secrets

    def __bool__(self) -> bool:
        return bool(self._values)

    def __repr__(self) -> str:
        return f"Secrets(names={list(self._values)})"

    def add_value(self, name: str, value: str) -> None:
        """Defines `name`, or replaces its value."""
        if not NAME_PATTERN.fullmatch(name):
            raise Pix2ActError(f"a secret's name must be 1 to 64 letters, digits and underscores, got {name!r}")
        if not value or _CONTROL_CHARACTER.search(value):
            raise Pix2ActError(f"{name}: the value is empty or contains a control character, such as a line break")
        self._values[name] = value

    def add_fragment(self, text: str) -> None:
        """Also redacts `text`: a value as a page truncated or reformatted it, or as later keys edited it."""
        if len(text.strip()) >= _MIN_FRAGMENT_LENGTH:
            self._fragments.add(text.strip())

    def clear_fragments(self) -> None:
        self._fragments.clear()

    def find_name(self, value: str) -> str | None:
        """Returns the first name whose value equals `value`."""
        return next((name for name, known_value in self._values.items() if known_value == value), None)

    def has_placeholder(self, text: str) -> bool:
        return any(name in self._values for name in _PLACEHOLDER.findall(text))

    def remove_placeholders(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: "" if match[1] in self._values else match[0], text)

    def fill_placeholders(self, text: str) -> str:
        """Replaces each placeholder with its value. Braces around any other name are literal text."""
        return _PLACEHOLDER.sub(lambda match: self._values.get(match[1], match[0]), text)

    def redact_text(self, text: str) -> str:
        """Replaces each value with its placeholder, also where it is escaped, truncated or in another case."""
        return _replace_spans(text, self.find_spans(text))

    def redact_exact_values(self, text: str) -> str:
        """Replaces only exact values, so that `fill_placeholders` restores the text. For text that will be typed."""
        patterns = {value: (re.escape(value), f"{{{name}}}") for name, value in reversed(self._values.items())}
        return _replace_spans(text, self._match_patterns(text, patterns))

    def find_spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Yields the start index, end index and placeholder of each substring that `redact_text` replaces."""
        placeholders = dict.fromkeys(self._fragments, _FRAGMENT_PLACEHOLDER)
        placeholders |= {value: f"{{{name}}}" for name, value in reversed(self._values.items())}
        patterns = {value: (_build_pattern(value), placeholder) for value, placeholder in placeholders.items()}
        return self._match_patterns(text, patterns)

    def _match_patterns(self, text: str, patterns: dict[str, tuple[str, str]]) -> Iterator[tuple[int, int, str]]:
        """`patterns` maps a value to its regular expression and its placeholder."""
        if not patterns:
            return
        # Placeholders match themselves, so that a value such as "pass" is not found inside "{password}".
        patterns = {f"{{{name}}}": (re.escape(f"{{{name}}}"), "") for name in self._values} | patterns
        alternatives = [patterns[value] for value in sorted(patterns, key=len, reverse=True)]
        for match in re.finditer("|".join(f"({pattern})" for pattern, _ in alternatives), text):
            if match.lastindex and (placeholder := alternatives[match.lastindex - 1][1]):
                yield match.start(), match.end(), placeholder


def _replace_spans(text: str, spans: Iterator[tuple[int, int, str]]) -> str:
    for start, end, placeholder in reversed(list(spans)):
        text = text[:start] + placeholder + text[end:]
    return text


def _build_pattern(value: str) -> str:
    """Matches `value` in any case and encoding, or a prefix of it before an ellipsis, as in V8's error messages."""
    if not value.strip():
        return re.escape(value)
    characters = [_build_character_pattern(character) for character in value.strip()]
    required, optional = characters[:_MIN_FRAGMENT_LENGTH], characters[_MIN_FRAGMENT_LENGTH:]
    remainder = "".join(rf"""(?:{pattern}|(?=["']?(?:\.\.\.|…)))""" for pattern in optional)
    return f"(?i:{''.join(required)}{remainder})"


def _build_character_pattern(character: str) -> str:
    """Matches a character as it is written in text, a URL, a string literal or HTML."""
    escapes = {json.dumps(character)[1:-1], html.escape(character), f"&#{ord(character)};"}
    if not character.isalnum():
        escapes.add(f"\\{character}")
    percent_encoded = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode(errors="replace"))
    if character == "\\":
        escapes.add("/")  # as a URL's path normalizes it
    literal = r"\+|\s*" if character.isspace() else re.escape(character)  # layout collapses white space
    return f"(?:{'|'.join([percent_encoded, *map(re.escape, sorted(escapes - {character})), literal])})"
