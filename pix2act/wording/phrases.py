"""Quoting, references to controls, and whole instructions about one control."""

import random
import re

from pix2act.wording.lexicon import IconMeaning
from pix2act.wording.templates import expand_template, load_templates
from pix2act.wording.values import PASSWORD_PLACEHOLDER

_QUOTES = (*['""'] * 14, *["''"] * 4, "“”")
_PLAIN_LABEL_PATTERN = re.compile(r"\w[\w'&/.-]*( [\w'&/-]+){0,4}(?<=\w)")
_TOKEN_PATTERN = re.compile(r"[^\W_]([\w@./:+-]*[^\W_])?")
_PROPER_NOUN_PATTERN = re.compile(r"[A-Z][\w-]*\w( [A-Z][\w-]*\w){1,2}")
# Unquoted, these would be read as part of the sentence.
_TEMPLATE_WORDS = frozenset({
    "a", "after", "an", "and", "as", "before", "blank", "empty", "for", "from", "i", "in", "inside", "instead", "into",
    "is", "it", "of", "off", "on", "please", "text", "the", "then", "to", "under", "value", "with",
})  # fmt: skip
_CONJUNCTIONS = frozenset({"and", "then", "before", "after"})
_SINGLE_SECTIONS = {
    **dict.fromkeys(("checkbox", "switch", "radio"), "single_toggle"),
    "select": "single_select",
    "slider": "single_slider",
}


def clean_label(label: str) -> str:
    """`label` without the colon and the asterisk that forms add to it."""
    return label.strip(" *:") or label


def quote_text(text: str, rng: random.Random) -> str:
    """`text` in quotation marks that it does not contain, if there are any."""
    quotes = next((pair for pair in (rng.choice(_QUOTES), '""', "''") if pair[1] not in text), "“”")
    return f"{quotes[0]}{text}{quotes[1]}"


def can_omit_quotes(value: str, allows_spaces: bool = True) -> bool:
    """Whether the extent of `value` in a sentence is unambiguous without quotation marks."""
    if _TOKEN_PATTERN.fullmatch(value):
        return value.lower() not in _TEMPLATE_WORDS
    return value == PASSWORD_PLACEHOLDER or (allows_spaces and bool(_PROPER_NOUN_PATTERN.fullmatch(value)))


def quote_value(value: str, rng: random.Random, allows_spaces: bool = True) -> str:
    """`value` verbatim, and usually quoted. Without `allows_spaces`, a value of several words always is."""
    return value if can_omit_quotes(value, allows_spaces) and rng.random() < 0.35 else quote_text(value, rng)


def format_label(label: str, rng: random.Random) -> str:
    """`label` as people write it: quoted or not, and sometimes in another letter case."""
    label = clean_label(label)
    if label.endswith(("…", "...")) and rng.random() < 0.7:
        label = label.rstrip("…. ") or label
    is_plain = _PLAIN_LABEL_PATTERN.fullmatch(label) and _CONJUNCTIONS.isdisjoint(label.lower().split())
    is_quoted = not is_plain or label.lower() in _TEMPLATE_WORDS or rng.random() < 0.45
    if label.isascii() and rng.random() < (0.5 if label.isupper() or not is_quoted else 0.12):
        label = rng.choices((label.lower(), label.capitalize(), label.title(), label.upper()), (14, 3, 2, 1))[0]
    return quote_text(label, rng) if is_quoted else label


def sample_noun(role: str, rng: random.Random) -> str:
    """A word for a control of `role`."""
    return expand_template(f"noun_{role}" if f"noun_{role}" in load_templates() else "noun_any", rng)


def format_reference(label: str, role: str, rng: random.Random) -> dict[str, str]:
    """The template fields that name a control: `label`, `noun`, and `target`, which may combine the two."""
    label, noun = format_label(label, rng), sample_noun(role, rng)
    targets = (label, f"the {label} {noun}", f"{label} {noun}", f"the {noun} {label}")
    is_quoted = not label[:1].isalnum()
    return {"label": label, "noun": noun, "target": rng.choices(targets, (10, 9, 1, is_quoted))[0]}


def finish_sentence(text: str, rng: random.Random, is_imperative: bool = True) -> str:
    """Adds a capital letter and a period, most of the time, and sometimes a polite form if `is_imperative`."""
    ending = "."
    if is_imperative and rng.random() < 0.1:
        text = expand_template("polite", rng, text=text)
        ending = "?" if text.startswith(("can you", "could you", "would you")) else "."
    if rng.random() < 0.8:
        text = capitalize_first(text)
    return text + ending if rng.random() < 0.55 and text[-1] not in ".?!" else text


def capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def _format_single(section: str, label: str, role: str, rng: random.Random) -> str:
    fields = format_reference(label, role, rng)
    text = expand_template(section, rng, **fields)
    return text if text in fields.values() else finish_sentence(text, rng)


def format_exact_click(text: str) -> str:
    return f'Click "{text}".'


def format_click(text: str, role: str, rng: random.Random) -> str:
    """An instruction to click the control with the caption `text`."""
    is_navigation = role in ("link", "tab", "menuitem") and rng.random() < 0.25
    return _format_single("single_navigation" if is_navigation else "single_click", text, role, rng)


def format_field(label: str, role: str, rng: random.Random) -> str:
    """An instruction to click the field, drop-down, box, switch or slider that `label` names."""
    return _format_single(_SINGLE_SECTIONS.get(role, "single_field"), label, role, rng)


def format_icon_target(meaning: IconMeaning, rng: random.Random) -> str:
    """A noun phrase for an icon, such as "the trash icon"."""
    name = meaning.key if rng.random() < 0.3 else rng.choice(meaning.names)
    if rng.random() < 0.15:
        name = capitalize_first(name)
    return expand_template("icon_target", rng, name=quote_text(name, rng) if rng.random() < 0.1 else name)


def format_purpose(purpose: str, rng: random.Random) -> str:
    """An instruction from an imperative phrase, such as "close the panel"."""
    text = expand_template("single_purpose", rng, purpose=purpose)
    return finish_sentence(text, rng, is_imperative=text == purpose)


def format_icon(meaning: IconMeaning, rng: random.Random) -> str:
    """An instruction to click an icon, by its name or its purpose."""
    if meaning.purposes and rng.random() < 0.45:
        return format_purpose(rng.choice(meaning.purposes), rng)
    target = format_icon_target(meaning, rng)
    text = expand_template("single_icon", rng, target=target)
    return finish_sentence(text, rng, is_imperative=text != target)
