import numpy as np
import torch

from pix2act.data.examples import Example
from pix2act.episodes import ELEMENT_KINDS, Layout, Observation
from pix2act.models.pix2struct import Pix2StructBackbone
from pix2act.models.pix2struct.parsing import build_simplified_html, mask_words

BLANK = Observation(np.full((210, 160, 3), 200, np.uint8))


def create_layout(words, elements=()):
    chars = [
        (x + 6 * index, y, x + 6 * index + 6, y + 10, ord(char), word_index, 0)
        for word_index, (text, x, y) in enumerate(words)
        for index, char in enumerate(text)
    ]
    rows = [(*box, ELEMENT_KINDS.index(kind), 0, state) for kind, box, state in elements]
    return Layout(np.array(chars, np.int32).reshape(-1, 7), np.array(rows, np.int32).reshape(-1, 7))


def test_html_nests_by_position_and_reads_by_lines():
    page = create_layout(
        [("Yes", 30, 62), ("OK", 20, 104), ("it", 40, 6), ("Press", 5, 5)],
        [("panel", (0, 50, 160, 150), 0), ("button", (10, 100, 60, 120), 2), ("checkbox", (10, 60, 22, 72), 1)],
    )
    expected = "Press it <panel> <checkbox checked> </checkbox> Yes <button focused> OK </button> </panel>"
    assert build_simplified_html(page) == expected


def test_page_text_is_escaped():
    assert build_simplified_html(create_layout([("<button>&é\ud800", 0, 0)])) == "&lt;button&gt;&amp;é?"


def test_about_the_requested_fraction_of_words_is_masked_and_nothing_else():
    positions = [(x, y) for y in range(0, 200, 12) for x in range(0, 150, 15)]
    page = create_layout([("ab", x, y) for x, y in positions])

    def measure_masked_fraction(fraction):
        pixels = mask_words(BLANK, page, fraction)
        assert (pixels[204:] == 200).all()
        return np.mean([(pixels[y : y + 10, x : x + 12] != 200).all() for x, y in positions])

    assert (measure_masked_fraction(0), measure_masked_fraction(1)) == (0, 1)
    assert 0.35 < measure_masked_fraction(0.5) == measure_masked_fraction(0.5) < 0.65
    assert (BLANK.pixels == 200).all()


def test_only_pre_training_masks_words_and_has_a_parsing_loss():
    torch.manual_seed(0)
    backbone = Pix2StructBackbone(width=32, depth=1, decoder_depth=1, patches=12, masked_share=1, max_html_tokens=8)
    examples = [Example(BLANK, layout=create_layout([(word, 5, 5)])) for word in ("hidden", "much-too-long")]
    cloning, parsing = (
        backbone.create_collator()(examples),
        backbone.create_collator(parsing=True)([*examples, Example(BLANK)]),
    )
    assert not torch.equal(cloning.patches[0], parsing.patches[0])
    assert backbone.compute_parsing_losses(backbone.encode(cloning), cloning) == {}

    vocabulary, (short, long, unlabeled) = backbone.grammar.vocabulary, parsing.html_tokens.tolist()
    assert short[:7] == [*vocabulary.encode("hidden"), vocabulary.end_token]
    assert vocabulary.decode(long) == "much-too"
    assert max(unlabeled) < 0
    assert backbone.compute_parsing_losses(backbone.encode(parsing), parsing)["html"] > 1
