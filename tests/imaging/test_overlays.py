import io

import numpy as np
import pytest
from PIL import Image

from pix2act.actions import Click
from pix2act.episodes import CharColumn, Layout
from pix2act.errors import Pix2ActError
from pix2act.imaging.headers import render_headers
from pix2act.imaging.overlays import Cursor, compose_frame, compose_layout, stack_earlier_frames
from pix2act.imaging.png import decode_png, encode_png

GRAY = np.full((210, 160, 3), 200, np.uint8)


def get_changed_box(observation):
    ys, xs = np.nonzero((observation.pixels[observation.header :] != GRAY).any(2))
    return xs.min(), ys.min(), xs.max(), ys.max()


def test_the_cursor_is_drawn_at_the_pointer_and_the_screenshot_is_unmodified():
    assert get_changed_box(compose_frame(GRAY, Cursor(40, 50)))[:2] == (40, 50)
    assert get_changed_box(compose_frame(GRAY, Cursor(40, 50, crosshair=True))) == (37, 47, 43, 53)
    assert get_changed_box(compose_frame(GRAY, Cursor(159, 209))) == (159, 209, 159, 209)
    assert (GRAY == 200).all()


def test_the_button_down_marker_is_at_the_top_right():
    assert compose_frame(GRAY, Cursor(pressed=True)).pixels[0, -1].tolist() == [255, 0, 0]


def test_headers_wrap_and_do_not_change_the_grid():
    short, long = (compose_frame(GRAY, Cursor(), render_headers(160, "Save " * count)) for count in (1, 20))
    assert 0 < short.header < long.header
    assert short.grid == long.grid == compose_frame(GRAY, Cursor()).grid
    assert get_changed_box(long)[:2] == (10, 10)


def test_header_labels_cover_foreground_pixels():
    headers = render_headers(160, "Pay Zoë", [Click(1, 2)])
    frame, layout = compose_frame(GRAY, Cursor(), headers), compose_layout(Layout(), headers)
    assert "".join(map(chr, layout.chars[:, CharColumn.CODE_POINT])) == "PayZoëclick12"
    assert layout.chars[:, CharColumn.IN_INSTRUCTION].tolist() == [1] * 6 + [0] * 7
    assert all(frame.pixels[top:bottom, left:right, 0].min() < 150 for left, top, right, bottom, *_ in layout.chars)


def test_an_instruction_over_the_length_limit_is_rejected():
    with pytest.raises(Pix2ActError, match="2000"):
        render_headers(160, "a" * 2001)


def test_earlier_frames_are_stacked_as_a_header():
    first, second = compose_frame(GRAY, Cursor(1, 1)), compose_frame(GRAY, Cursor(90, 90))
    stacked = stack_earlier_frames([first, second], 2)
    assert stacked.header == 420 and stacked.grid == second.grid
    assert (stacked.pixels[210:420] == first.pixels).all() and (stacked.pixels[420:] == second.pixels).all()


def test_the_png_codec_matches_pillow():
    noise = np.random.default_rng(0).integers(256, size=(9, 14, 4), dtype=np.uint8)
    for pixels in (
        noise[..., :3],
        noise[::2, ::-1, :3],
        noise[:1, :1, :3],
        np.broadcast_to(noise[0, 0, :3], (3, 3, 3)),
    ):
        assert np.array_equal(Image.open(io.BytesIO(encode_png(pixels))), pixels)
    for pixels in (noise, noise[..., :3]):
        Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
        assert np.array_equal(decode_png(file.getvalue()), noise[..., :3])
