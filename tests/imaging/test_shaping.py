"""Text in header bands: scripts, directions, wrapping and labels."""

import hashlib
import subprocess
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont, features

from pix2act.actions import Click, Keys
from pix2act.episodes import CharColumn, Observation
from pix2act.errors import Pix2ActError
from pix2act.imaging.annotation import draw_actions
from pix2act.imaging.fonts import FALLBACK_FONT_DIRECTORY, find_font
from pix2act.imaging.headers import render_dialog_headers, render_headers

UNCOVERED, OTHER_UNCOVERED = "\U0010fffc", "\U0010fffd"


def render_band(text, width=320):
    return render_headers(width, text)[0]


def get_visual_lines(text, width=320):
    """Each line's labelled characters, from left to right."""
    chars = render_band(text, width).layout.chars.tolist()
    tops = sorted({char[CharColumn.TOP] for char in chars})
    return [
        "".join(
            chr(char[CharColumn.CODE_POINT])
            for char in sorted(chars, key=lambda row: row[CharColumn.LEFT])
            if char[CharColumn.TOP] == top
        )
        for top in tops
    ]


def get_foreground(text):
    """The darkness of each pixel, cropped to the text."""
    return crop_to_foreground(255 - render_band(text).pixels[..., 0])


def crop_to_foreground(foreground):
    rows, columns = np.nonzero(foreground > 64)
    return foreground[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


@pytest.mark.parametrize(
    ("text", "width", "expected_digest"),
    [
        ('Click on the "save" button.', 320, "13add1199b95e1eb"),
        (
            "Pay Zoë Müller €12.50 \u2013 “now”, Łódź,\tTiếng Việt and a well-known\u00a0re\u00adsort",
            160,
            "038f7f6828811e7b",
        ),
        ("x" * 90 + " Привет Ελλάδα", 96, "0958c75a7ab7c72e"),
        ("".join(map(chr, range(32, 127))), 800, "26920859320eec3e"),
    ],
)
def test_latin_pixels_and_labels_equal_those_of_version_0_1(text, width, expected_digest):
    digest = hashlib.sha256()
    for header in render_headers(width, text, [Click(1, 2), Keys("café")]):
        digest.update(header.pixels.tobytes() + header.layout.chars.tobytes())
    assert digest.hexdigest()[:16] == expected_digest


@pytest.mark.parametrize(
    "words",
    [
        "保存 删除 取消",
        "저장 삭제 취소",
        "حفظ حذف نسخ",
        "कलम कमल नमक",
        "กบ ลบ จบ",
        "🔴 🟢 🔵",
        "👍🏻 👍🏿 👎🏿",
        "🇯🇵 🇫🇷 🇮🇹",
        "ẹ́ ẹ̀ ọ́",
    ],
)
def test_words_of_equal_length_have_different_pixels(words):
    assert len({render_band(word).pixels.tobytes() for word in words.split()}) == 3


@pytest.mark.skipif(not features.check("raqm"), reason="Pillow's Raqm layout needs libfribidi")
@pytest.mark.parametrize("word", ["שלום", "السلام", "क्लिक", "क्षत्रिय", "ที่นี่", "保存", "저장"])
def test_glyphs_match_an_independent_layout_engine(word):
    font = ImageFont.truetype(find_font(word), 96, layout_engine=ImageFont.Layout.RAQM)
    reference = Image.new("L", (800, 192))
    ImageDraw.Draw(reference).text((32, 128), word, fill=255, font=font, anchor="ls")
    actual, expected = get_foreground(word), crop_to_foreground(np.array(reference.reduce(8)))
    assert np.abs(np.subtract(actual.shape, expected.shape)).max() <= 2
    actual, expected = (np.ravel(Image.fromarray(foreground).resize((12, 6))) for foreground in (actual, expected))
    assert np.corrcoef(actual, expected)[0, 1] > 0.8


def test_emoji_have_color_and_a_sequence_is_one_glyph():
    red, green, _ = render_band("🔴").pixels[12, 11]
    assert red > 200 and green < 100
    assert abs(get_foreground("👨‍👩‍👧").shape[1] - 13) <= 3


@pytest.mark.parametrize(
    ("text", "width", "expected_lines"),
    [
        ("אבג", 320, ["גבא"]),
        ("Type אבג דה now", 320, ["Typeהדגבאnow"]),
        ("אבג 123 Save דה.", 320, [".הדSave123גבא"]),
        ("لا ١٢٣", 320, ["١٢٣ال"]),
        ("a \u2067b אב\u2069 c", 320, ["a\u2067באb\u2069c"]),
        ("אבגד הוזח לכמנ", 66, ["חזוהדגבא", "נמכל"]),
        ("一二三四五。六", 68, ["一二三四", "五。六"]),  # a line cannot start with a full stop
        ("一二三 Lovelace", 68, ["一二三", "Lovelace"]),
    ],
)
def test_visual_order_and_line_breaks(text, width, expected_lines):
    assert get_visual_lines(text, width) == expected_lines


def test_right_to_left_text_is_aligned_right_and_brackets_are_mirrored():
    band = render_band("(אב)")
    left, _, right, *_ = band.layout.chars[0]
    assert right == 320 - 4
    foreground = crop_to_foreground(255 - band.pixels[:, left:right, 0]).astype(int)
    assert foreground[len(foreground) // 2].argmax() > foreground[0].argmax()  # the shape of ")"


@pytest.mark.parametrize("text", ["点击 Save 按钮" * 9, "انقر على زر حفظ " * 5, "सहेजें बटन दबाएँ " * 5, "คลิกปุ่มบันทึก" * 5])
def test_labels_are_in_logical_order_and_cover_foreground_pixels(text):
    band = render_band(text, 120)
    words = text.split()
    assert band.layout.chars[:, CharColumn.CODE_POINT :].tolist() == [
        [ord(char), i, 1] for i, word in enumerate(words) for char in word
    ]
    assert len(band.pixels) > 24
    for left, top, right, bottom, *_ in band.layout.chars:
        assert 4 <= left < right <= 116
        assert band.pixels[top:bottom, left:right, 0].min() < 200


@given(
    st.text(st.characters() | st.sampled_from("a אع्क\u0301\u200d\u202e\u2067\ufe0f\ud83d"), max_size=12),
    st.integers(1, 99),
)
def test_any_dialog_text_is_rendered(text, width):
    for header in render_dialog_headers(width, text):
        assert header.pixels.shape[1] == width
        assert (header.layout.chars[:, CharColumn.BOTTOM] <= len(header.pixels)).all()


@pytest.mark.parametrize(("char", "expected"), [(UNCOVERED, r"U\+10FFFC"), ("\a", r"U\+0007"), ("\ud83d", r"U\+D83D")])
def test_an_uncovered_character_in_an_instruction_is_rejected(char, expected):
    with pytest.raises(Pix2ActError, match=f"no installed font covers {expected} "):
        render_band(f"保存 {char}")


def test_the_error_has_the_unicode_name():
    char = next(char for char in map(chr, range(0x31350, 0x323B0)) if not find_font(char))
    with pytest.raises(Pix2ActError, match=rf"U\+{ord(char):X} {unicodedata.name(char)} in the instruction"):
        render_band(char)


def test_other_text_shows_the_code_point_of_an_uncovered_character():
    for header in (*render_dialog_headers(320, f"keys {UNCOVERED}"), *render_headers(320, None, [Keys(UNCOVERED)])):
        assert "".join(map(chr, header.layout.chars[:, CharColumn.CODE_POINT])) == "keys<U+10FFFC>"
    frame = Observation(np.zeros((8, 160, 3), np.uint8))
    captions = {draw_actions(frame, [Keys(text)]).tobytes() for text in (UNCOVERED, OTHER_UNCOVERED, "保", "存")}
    assert len(captions) == 4


def test_a_dialog_band_looks_like_an_instruction():
    assert np.array_equal(render_dialog_headers(320, "Delete?")[0].pixels, render_band("Delete?").pixels)
    assert render_dialog_headers(320, " ") == []


def test_fallback_fonts_are_hidden_from_the_browser():
    assert (FALLBACK_FONT_DIRECTORY / "NotoColorEmoji.ttf").exists(), "run `make install`"
    assert str(FALLBACK_FONT_DIRECTORY) not in subprocess.check_output(["fc-list"], text=True)
