"""Instructions of several clauses."""

import random
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from pix2act.wording.lexicon import normalize_text
from pix2act.wording.phrases import capitalize_first, finish_sentence, format_reference, quote_value
from pix2act.wording.templates import expand_template, load_templates, sample_template

type ClauseKind = Literal[
    "fill", "replace", "clear", "check", "uncheck", "choose", "click", "hover", "right_click", "double_click", "submit"
]

# While a sentence is assembled, these control characters enclose each value, so that its span can be found.
_VALUE_START, _VALUE_END = "\x02", "\x03"
_VALUE_PATTERN = re.compile(f"{_VALUE_START}(.*?){_VALUE_END}")
_DEFAULT_ROLES = {
    **dict.fromkeys(("fill", "replace", "clear"), "field"),
    **dict.fromkeys(("check", "uncheck"), "checkbox"),
    "choose": "select",
    "submit": "button",
}
_VALUE_KINDS = ("fill", "replace", "choose")
_SUBMIT_VERBS = frozenset({"log in", "login", "sign in", "sign up", "register", "subscribe", "search", "submit"})
# The separator between fragments, and the one before the last fragment.
_SEPARATORS = (
    *[(", ", " and ")] * 5, *[(", ", ", and ")] * 2, *[(", ", ", then ")] * 4, *[(", ", " and then ")] * 2,
    (", then ", ", then "), (" and ", " and "), (" and ", ", then "), (", ", ", "), ("; ", "; "), ("; ", "; then "),
    (", ", ", and finally "), (" then ", " then "), *[(". ", ". ")] * 2, *[(". ", ". Then ")] * 2,
    (". Next, ", ". Finally, "),
)  # fmt: skip


class Clause(NamedTuple):
    """One step of an instruction.

    Attributes:
        label: the text that names the control. It may be empty for `fill`, `choose` and `submit`.
        value: the text to type, or the option to choose.
        role: the control's role, which selects nouns and verbs.
    """

    kind: ClauseKind
    label: str = ""
    value: str = ""
    role: str = ""


class Instruction(NamedTuple):
    """`value_spans` has the (start, end) of each clause's value in `text`, or None for a clause without one."""

    text: str
    value_spans: tuple[tuple[int, int] | None, ...]


def format_clause(clause: Clause, rng: random.Random) -> str:
    """A sentence fragment, without a capital letter or a period."""
    return _VALUE_PATTERN.sub(r"\1", _format_delimited_clause(clause, rng))


def join_fragments(fragments: Sequence[str], rng: random.Random) -> str:
    """An instruction that has `fragments` in order."""
    return finish_sentence(_join_steps(fragments, rng), rng)


def create_instruction(clauses: Sequence[Clause], rng: random.Random) -> Instruction:
    """An instruction that has `clauses` in order, except that a final `submit` may be mentioned first."""
    if not clauses:
        raise ValueError("clauses must not be empty")
    delimited = _format_clauses(clauses, rng)
    spans = (
        (match.start() - 2 * index, match.end() - 2 * index - 2)
        for index, match in enumerate(_VALUE_PATTERN.finditer(delimited))
    )
    value_spans = tuple(next(spans) if clause.kind in _VALUE_KINDS else None for clause in clauses)
    return Instruction(_VALUE_PATTERN.sub(r"\1", delimited), value_spans)


def _create_fields(clause: Clause, rng: random.Random) -> dict[str, str]:
    fields = format_reference(clause.label, clause.role or _DEFAULT_ROLES.get(clause.kind, ""), rng)
    if clause.kind in _VALUE_KINDS:
        if not clause.value:
            raise ValueError(f"a {clause.kind} clause must have a value, got {clause}")
        # A `token` directly follows its label, so only a single word can be left unquoted there.
        for name, allows_spaces in (("value", True), ("token", False)):
            quoted = quote_value(clause.value, rng, allows_spaces)
            opening, closing = ("", "") if quoted == clause.value else (quoted[0], quoted[-1])
            fields[name] = f"{opening}{_VALUE_START}{clause.value}{_VALUE_END}{closing}"
    return fields


def _format_delimited_clause(clause: Clause, rng: random.Random) -> str:
    section = f"{clause.kind}_{clause.role if clause.label else 'unlabeled'}"
    if section not in load_templates():
        if not clause.label:
            raise ValueError(f"a {clause.kind} clause must have a label, got {clause}")
        section = clause.kind
    return expand_template(section, rng, **_create_fields(clause, rng))


def _join_steps(fragments: Sequence[str], rng: random.Random) -> str:
    separator, last_separator = rng.choice(_SEPARATORS)
    text = fragments[0]
    for index, fragment in enumerate(fragments[1:], 2):
        current = last_separator if index == len(fragments) else separator
        text += current + (capitalize_first(fragment) if current == ". " else fragment)
    return text


def _join_items(items: Sequence[str], rng: random.Random) -> str:
    return items[0] if len(items) == 1 else ", ".join(items[:-1]) + rng.choice((" and ", " and ", ", and ")) + items[-1]


def _format_items(template: str, clauses: Sequence[Clause], rng: random.Random) -> list[str]:
    return [template.format_map(_create_fields(clause, rng)) for clause in clauses]


def _format_steps(clauses: Sequence[Clause], rng: random.Random) -> list[str]:
    """Fragments for `clauses`. Consecutive clauses of one kind may share their verb."""
    fragments = []
    for (kind, has_label), group in groupby(clauses, lambda clause: (clause.kind, bool(clause.label))):
        run = list(group)
        shares_verb = has_label and len(run) > 1 and rng.random() < 0.4
        if shares_verb and kind == "fill":
            verb, _, item = sample_template("fill_pairs", rng).partition(" / ")
            fragments.append(f"{verb} {_join_items(_format_items(item, run, rng), rng)}")
        elif shares_verb and kind in ("check", "uncheck"):
            fragments.append(f"{kind} {_join_items(_format_items('{label}', run, rng), rng)}")
        else:
            fragments += [_format_delimited_clause(clause, rng) for clause in run]
    return fragments


def _format_clauses(clauses: Sequence[Clause], rng: random.Random) -> str:
    submit = clauses[-1] if len(clauses) > 1 and clauses[-1].kind == "submit" else None
    steps = clauses[:-1] if submit else clauses
    has_only_values = all(clause.kind in _VALUE_KINDS and clause.label for clause in steps)
    if has_only_values and submit and normalize_text(submit.label) in _SUBMIT_VERBS and rng.random() < 0.3:
        items = _join_items(_format_items(rng.choice(("{label} {token}", "{value} as {label}")), steps, rng), rng)
        return finish_sentence(
            expand_template("submit_with", rng, action=normalize_text(submit.label), steps=items), rng
        )
    if has_only_values and len(clauses) > 1 and rng.random() < 0.15:
        text = rng.choice((", ", ", ", "; ")).join(_format_items(sample_template("list_item", rng), steps, rng))
        if has_prefix := rng.random() < 0.6:
            text = f"{expand_template('list_prefix', rng)} {text}"
        if submit:
            text += rng.choice((", then ", "; then ", ". Then ")) + _format_delimited_clause(submit, rng)
        return finish_sentence(text, rng, is_imperative=has_prefix)
    fragments = _format_steps(steps, rng)
    if submit is None:
        return join_fragments(fragments, rng)
    submit_text = _format_delimited_clause(submit, rng)
    if submit.label and rng.random() < 0.15:
        section = rng.choice(("submit_before", "submit_after", "submit_last", "submit_last"))
        fields = _create_fields(submit, rng)
        text = expand_template(section, rng, steps=_join_items(fragments, rng), submit=submit_text, **fields)
        return finish_sentence(text, rng, is_imperative=False)
    return join_fragments([*fragments, submit_text], rng)
