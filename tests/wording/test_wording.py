"""Instruction templates, the lexicon and random values."""

import random
import re
import string

import pytest
from rapidfuzz.distance import Levenshtein

from pix2act.actions import Keys
from pix2act.imaging.headers import is_simple_text
from pix2act.wording import (
    Clause,
    create_instruction,
    create_near_miss,
    create_value,
    find_icon_meanings,
    find_purposes,
    find_synonyms,
    format_clause,
    format_click,
    format_field,
    format_icon,
    join_fragments,
    list_icon_meanings,
    normalize_text,
    quote_value,
)
from pix2act.wording.templates import load_templates, sample_template


def test_every_template_expands_without_leftover_syntax():
    rng = random.Random(0)
    for section, templates in load_templates().items():
        for _ in range(5 * len(templates)):
            assert not re.search(r"[()<>|*]|  ", sample_template(section, rng)), section


def test_instructions_keep_the_order_of_labels_and_locate_each_value():
    rng = random.Random(0)
    for _ in range(500):
        clauses = [
            Clause("fill", "Email *:", create_value(rng)),
            Clause("fill", "Nickname", create_value(rng)),
            Clause("replace", "Hometown", create_value(rng)),
            Clause("choose", "Shoe size", "Extra large"),
            Clause("uncheck", "Auto sync", role="switch"),
            Clause("clear", "Remarks"),
        ]
        clauses = [*rng.sample(clauses, rng.randint(1, 5)), Clause("submit", rng.choice(("Log in", "Apply")))]
        text, spans = create_instruction(clauses, rng)
        assert [text[slice(*span)] if span else "" for span in spans] == [clause.value for clause in clauses]
        indices = [text.lower().index(normalize_text(clause.label)) for clause in clauses]
        assert indices[:-1] == sorted(indices[:-1]), text
        assert text.isprintable()


@pytest.mark.parametrize("value", ["two words", "end.", "a,b", "and", "-5", "it's", "Paris, France"])
def test_a_value_with_an_ambiguous_extent_is_always_quoted(value):
    rng = random.Random(0)
    for _ in range(50):
        quoted = quote_value(value, rng)
        assert quoted[1:-1] == value
        assert quoted[-1] not in value


def test_an_unambiguous_value_is_sometimes_unquoted():
    rng = random.Random(0)
    assert {quote_value("a@b.io", rng) for _ in range(200)} == {"a@b.io", '"a@b.io"', "'a@b.io'", "“a@b.io”"}


def test_opposite_clauses_share_no_wording():
    rng = random.Random(0)
    for role in ("checkbox", "switch"):
        checked, unchecked = (
            {format_clause(Clause(kind, "Sync", role=role), rng) for _ in range(300)} for kind in ("check", "uncheck")
        )
        assert checked.isdisjoint(unchecked)


def test_single_instructions_are_varied_and_name_their_target():
    rng = random.Random(0)
    clicks = {format_click("Sales report", "link", rng) for _ in range(1000)}
    assert len(clicks) > 400
    assert "Sales report" in clicks
    assert all("sales report" in text.lower() for text in clicks)
    assert all("zip code" in format_field("Zip code:", "field", rng).lower() for _ in range(100))


def test_fragments_are_joined_in_order():
    rng = random.Random(0)
    assert all(re.search("one.+two.+three", join_fragments(["one", "two", "three"], rng).lower()) for _ in range(50))


@pytest.mark.parametrize(
    ("clauses", "message"),
    [
        ([], "must not be empty"),
        ([Clause("fill", "Name")], "must have a value"),
        ([Clause("check")], "must have a label"),
    ],
)
def test_incomplete_clauses_are_rejected(clauses, message):
    with pytest.raises(ValueError, match=message):
        create_instruction(clauses, random.Random(0))


@pytest.mark.parametrize(
    ("icon", "key"),
    [
        ("trash3 fill", "trash"), ("delete bin 2 line", "trash"), ("x circle", "close"), ("cog", "settings"),
        ("arrow left circle", "back"), ("bell slash", "mute notifications"), ("envelope o", "mail"),
    ],
)  # fmt: skip
def test_icon_names_of_different_sets_share_a_meaning(icon, key):
    assert find_icon_meanings(icon)[0].key == key


def test_an_unknown_icon_has_no_meaning():
    assert find_icon_meanings("circle") == find_icon_meanings("") == find_icon_meanings("unicorn") == ()


def test_every_icon_in_the_lexicon_can_be_found_and_worded():
    rng = random.Random(0)
    for meaning in list_icon_meanings():
        assert [icon for icon in meaning.icons if meaning not in find_icon_meanings(icon)] == []
        text = format_icon(meaning, rng).lower()
        assert any(phrase.lower() in text for phrase in (*meaning.names, *meaning.purposes))


def test_synonyms_ignore_case_and_punctuation():
    assert "sign in" in find_synonyms("LOG IN!")
    assert "log in" not in find_synonyms("Log in")
    assert "close the panel" in find_purposes("Close")
    assert find_synonyms("Zebra") == ()


def test_values_are_typeable_and_cover_printable_ascii():
    rng = random.Random(0)
    values = [create_value(rng) for _ in range(3000)]
    assert all(Keys(value).text == " ".join(value.split()) and is_simple_text(value) for value in values)
    assert set("".join(values)) > set(string.ascii_letters + string.digits + string.punctuation + " é")
    assert 40 < max(map(len, values)) <= 50


def test_values_suit_their_field():
    rng = random.Random(0)
    assert all(create_value(rng, input_type="number").isdigit() for _ in range(50))
    assert sum("@" in create_value(rng, "Your e-mail") for _ in range(100)) > 60
    assert "{password}" in {create_value(rng, input_type="password") for _ in range(50)}
    assert all(0 < len(create_value(rng, max_length=3)) <= 3 for _ in range(100))
    with pytest.raises(ValueError, match="max_length must be >= 1, got 0"):
        create_value(rng, max_length=0)


@pytest.mark.parametrize("value", ["7", "Oslo", "Saint-Etienne 42"])
def test_a_near_miss_differs_by_one_or_two_characters(value):
    rng = random.Random(0)
    assert {Levenshtein.distance(value, create_near_miss(value, rng)) for _ in range(100)} == {1, 2}
