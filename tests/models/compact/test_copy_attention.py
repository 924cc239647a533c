import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from pix2act.actions import Keys
from pix2act.agent import Agent
from pix2act.data.examples import Example
from pix2act.episodes import CharColumn, Layout, Target
from pix2act.imaging.headers import render_headers
from pix2act.imaging.overlays import Cursor, compose_frame, compose_layout
from pix2act.models.compact.batching.collation import collate_examples
from pix2act.models.compact.batching.parsing_labels import SLOT_COUNT
from pix2act.models.compact.batching.text_alignment import UNALIGNED, align_text, extract_text


def create_example(instruction, text=None):
    headers = render_headers(320, instruction)
    frame = compose_frame(np.full((40, 320, 3), 255, np.uint8), Cursor(), headers)
    return Example(frame, text and Target(Keys(text)), compose_layout(Layout(), headers))


@pytest.mark.parametrize(
    ("instruction", "text", "expected"),
    [
        ('Enter "En" now', "En", "EN"),
        ('Type "Ada Lee" in upper case', "ADA LEE", "ADA_LEE"),
        ("Enter 07/05/2016 as the date", "07052016", "07052016"),
        ("Enter 9:05 PM as the time", "0905PM", "_905PM"),
        ("Add Zoë", "Zoë", "ZOËË"),
        ("x + 3 = 45", "42", "__"),
        ("Buy a (b*", "(b*", "(B*"),
    ],
)
def test_typed_text_is_aligned_with_the_instruction(instruction, text, expected):
    chars = create_example(instruction).layout.chars
    rows = align_text(text, Layout(chars))
    assert (
        "".join("_" if row == UNALIGNED else chr(chars[row, CharColumn.CODE_POINT]).upper() for row in rows) == expected
    )
    assert text != "En" or rows == [6, 7]


def test_text_without_a_layout_has_no_source():
    assert align_text("Ada", None) == [UNALIGNED] * 3


def test_every_valid_source_has_the_target_character_as_its_glyph_label():
    batch = collate_examples(
        [create_example("Other words"), create_example("Please type little Wombat there", "little Wombat")]
    )
    targets, labels = batch["labels"]["text"], batch["labels"]["parsing"]
    tokens = labels["match"]["tokens"] - batch["summary_tokens"][1]
    glyphs = dict(zip(tokens.tolist(), labels["glyph"]["glyphs"].tolist(), strict=True))
    for token, is_valid in zip(targets["tokens"][0, 1:-1].tolist(), targets["valid_sources"][0, 1:-1], strict=True):
        source_chars = {
            chr(glyphs[source // SLOT_COUNT][source % SLOT_COUNT] + 32) if source else " "
            for source in is_valid.nonzero().ravel().tolist()
        }
        assert source_chars == {chr(token)}


def test_shipped_agent_transcribes_random_words():
    rng = random.Random(0)
    words = [["".join(rng.choices("abcdefghkmnopqrstuvwxyz", k=6)) for _ in range(5)] for _ in range(8)]
    backbone = Agent.load(device="cpu").networks.backbone
    batches = [collate_examples([create_example(" ".join(phrase))]) for phrase in words]
    with torch.no_grad():
        losses = [backbone.compute_parsing_losses(backbone.encode(batch), batch)["reading"] for batch in batches]
    assert torch.stack(losses).mean() < 0.3  # a fifth of the loss of a uniform distribution over letters


def test_number_labels_encode_the_value():
    batch = collate_examples([create_example("Set [7,-25] on 03/14/2016 for x2")])
    values = 10 * np.sinh(2 * batch["labels"]["parsing"]["number"]["targets"][:, -1].numpy())
    assert set(values.round().tolist()) == {7, -25, 3, 14}


def test_stem_only_frames_affect_only_the_glyph_loss():
    backbone = Agent.load(device="cpu").networks.backbone
    full_example, stem_example = create_example("Please type Wombat", "Wombat"), create_example("xq7 Zk")
    full_batch, mixed_batch, stem_batch = map(
        collate_examples, ([full_example], [replace(stem_example, is_stem_only=True), full_example], [stem_example])
    )
    losses = [
        backbone.compute_parsing_losses(backbone.encode(batch), batch)
        for batch in (full_batch, mixed_batch, stem_batch)
    ]
    full_loss, mixed_loss, stem_loss = (by_name.pop("glyph") for by_name in losses)
    torch.testing.assert_close(mixed_loss, (full_loss + stem_loss) / 2, rtol=1e-3, atol=1e-3)
    torch.testing.assert_close(losses[1], losses[0], rtol=1e-3, atol=1e-3)
    assert len(mixed_batch["token_mask"]) == len(full_batch["token_mask"])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([("שלום", 100, -4), ("עולם", 80, -4)], "שלום עולם"),
        ([("مرحبا", 100, -4), ("بك", 76, -4)], "مرحبا بك"),
        ([("של", 100, -4), ("ום", 92, -4)], "שלום"),
        ([("שלום,", 100, -4), ("12", 72, 4), ("עולם", 64, -4)], "שלום, 12 עולם"),
        ([("ab", 0, 4), ("cd", 12, 4), ("ef", 20, 4)], "ab cdef"),
        ([("Zoë", 100, 4), ("ab", 0, 4)], "Zoëab"),
    ],
)
def test_spaces_are_inserted_at_gaps_in_the_writing_direction(words, expected):
    chars = [
        (left + advance * offset, 0, left + advance * offset + 4, 8, ord(char), word_index, 0)
        for word_index, (word, left, advance) in enumerate(words)
        for offset, char in enumerate(word)
    ]
    assert extract_text(Layout(np.array(chars, np.int32)))[0] == expected
