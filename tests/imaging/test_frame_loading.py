"""Finished frames and scaled captures as input to an agent."""

import io

import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from support.agents import create_clicking_agent

from pix2act.actions import Click, Grid
from pix2act.cli.predict import predict
from pix2act.errors import Pix2ActError
from pix2act.imaging.frame_loading import load_frame
from pix2act.imaging.headers import render_dialog_headers, render_headers
from pix2act.imaging.overlays import Cursor, compose_frame
from pix2act.imaging.png import encode_png
from pix2act.imaging.screenshots import read_screenshot

PAGE = np.full((240, 320, 3), 255, np.uint8)
PAGE[100:140, 40:200] = (30, 60, 200)
KNOWN_SIZES = [(160, 210), (320, 240)]
CURSORS = [
    *(Cursor(), Cursor(44, 108), Cursor(316, 236), Cursor(316, 4, pressed=True)),
    *(Cursor(4, 236, crosshair=True), Cursor(44, 100, crosshair=True)),
]


def load_observation(screenshot, instruction=None, known_sizes=KNOWN_SIZES, **options):
    return load_frame(screenshot, instruction, Cursor(), known_sizes, **options).observation


def pad_header(frame):
    return np.pad(frame.pixels, ((160 - frame.header, 0), (0, 0), (0, 0)), constant_values=255)


def encode_image(pixels, image_format="PNG", **options):
    Image.fromarray(pixels).save(buffer := io.BytesIO(), image_format, **options)
    return buffer.getvalue()


def create_capture(size, dpi=None, platform=None):
    chunks = PngImagePlugin.PngInfo()
    if platform == "windows":
        chunks.add(b"sRGB", b"\0")
        chunks.add(b"gAMA", (45455).to_bytes(4))
    elif platform == "macos":
        chunks.add_itxt("XML:com.adobe.xmp", "<exif:UserComment>Screenshot</exif:UserComment>")
    return encode_image(np.zeros(size[::-1], np.uint8), pnginfo=chunks, dpi=dpi and (dpi, dpi))


@pytest.mark.parametrize("cursor", CURSORS)
@pytest.mark.parametrize("instruction", [None, "Save", "Save it " * 20, "שמור 🔴"])
def test_a_finished_frame_is_unchanged(cursor, instruction):
    frame = compose_frame(PAGE, cursor, render_headers(320, instruction))
    for screenshot in (frame.pixels.copy(), frame.pixels / 255, encode_png(frame.pixels)):
        assert load_observation(screenshot).digest == frame.digest
    assert load_observation(frame.pixels, instruction).digest == frame.digest


@pytest.mark.parametrize("page", [PAGE, PAGE[:80], np.full_like(PAGE, (255, 255, 0)), np.full_like(PAGE, 221)])
@pytest.mark.parametrize("known_sizes", [KNOWN_SIZES, []])
def test_padding_is_removed_from_a_gymnasium_frame(page, known_sizes):
    headers = [*render_headers(320, "Save", [Click(1, 1)]), *render_dialog_headers(320, "Sure?")]
    frame = compose_frame(page, Cursor(44, 60), headers)
    assert load_observation(pad_header(frame), known_sizes=known_sizes).digest == frame.digest


def test_the_header_of_a_jpeg_is_not_read_as_page():
    frame = compose_frame(PAGE, Cursor(), render_headers(320, "Save"))
    for pixels in (frame.pixels, pad_header(frame)):
        observation = load_observation(encode_image(pixels, "JPEG"))
        assert (observation.header, observation.grid) == (24, frame.grid)


@pytest.mark.parametrize(("size", "banner_height"), [((160, 210), 50), ((320, 240), 24), ((320, 280), 50)])
def test_a_bare_page_with_a_yellow_banner_has_no_header(size, banner_height):
    page = np.full((*size[::-1], 3), 255, np.uint8)
    page[:banner_height] = (255, 255, 0)
    assert load_observation(page).digest == compose_frame(page, Cursor()).digest


def test_a_crosshair_over_a_color_pickers_own_cross_is_detected():
    page = np.broadcast_to(np.arange(320, dtype=np.uint16)[:, None] // 2 + 90, PAGE.shape).astype(np.uint8)
    page[59:61, 37:52], page[53:68, 43:45] = 76, 76
    frame = compose_frame(page, Cursor(44, 60, crosshair=True))
    assert load_observation(frame.pixels).digest == frame.digest


def test_a_shape_in_the_page_is_not_a_crosshair():
    page = PAGE.copy()
    page[17:24, 17:24], page[19:22, 19:22] = 0, 255  # a ring around a bucket's pixel
    assert load_observation(page).digest == compose_frame(page, Cursor()).digest


@pytest.mark.parametrize("page_height", [200, 216])  # 216 and the header make a known size
def test_an_ambiguous_header_needs_header_height(page_height):
    frame = compose_frame(PAGE[:page_height], Cursor(44, 60), render_headers(320, "Save"))
    with pytest.raises(Pix2ActError, match="0 or 24 rows; set `header_height`"):
        load_observation(frame.pixels)
    assert load_observation(frame.pixels, header_height=24).digest == frame.digest


def test_an_instruction_is_added_to_a_cropped_frame_and_checked_against_a_header():
    frame = compose_frame(PAGE, Cursor(44, 60), render_headers(320, "Save"))
    assert load_observation(frame.pixels[24:], "Save").digest == frame.digest
    with pytest.raises(Pix2ActError, match="differs from `instruction`"):
        load_observation(frame.pixels, "Delete")


@pytest.mark.parametrize(
    "options",
    [{"scale": 0}, {"scale": 150}, {"header_height": -1}, {"header_height": 240}, {"scale": 2, "header_height": 0}],
)
def test_invalid_options_are_rejected(options):
    with pytest.raises(Pix2ActError, match=r"scale|header"):
        load_observation(PAGE, **options)


@pytest.mark.parametrize(
    ("size", "dpi", "platform", "expected_size"),
    [
        ((240, 315), 144, None, (160, 210)),
        ((320, 420), 144, None, (160, 210)),
        ((480, 360), 144, None, (320, 240)),
        ((1200, 900), 144, None, (800, 600)),
        ((200, 263), 120, None, (160, 210)),
        ((200, 262), None, None, (160, 210)),
        ((280, 368), None, None, (160, 210)),
        ((240, 315), 96, None, (160, 210)),
        ((480, 630), None, None, (160, 210)),
        ((700, 350), 168, None, (400, 200)),
        ((900, 600), 288, None, (300, 200)),
        ((900, 600), 144, "windows", (600, 400)),
        ((900, 600), 144, "macos", (450, 300)),
        ((903, 600), 144, None, (602, 400)),
        ((900, 600), 300, None, (900, 600)),
        ((800, 600), None, None, (800, 600)),
    ],
)
def test_the_scale_is_inferred(size, dpi, platform, expected_size):
    assert read_screenshot(create_capture(size, dpi, platform), KNOWN_SIZES).shape[1::-1] == expected_size


@pytest.mark.parametrize(
    ("size", "dpi", "expected_size"), [((900, 600), 144, (600, 400)), ((480, 360), None, (320, 240))]
)
def test_an_ambiguous_capture_needs_a_scale(size, dpi, expected_size):
    with pytest.raises(Pix2ActError, match=r"set `scale` to \d or 1\.5"):
        read_screenshot(create_capture(size, dpi), KNOWN_SIZES)
    assert read_screenshot(create_capture(size, dpi), KNOWN_SIZES, 1.5).shape[1::-1] == expected_size
    assert read_screenshot(create_capture(size, dpi), KNOWN_SIZES, 1).shape[1::-1] == size


def test_a_capture_at_150_percent_is_aligned_with_the_page():
    capture = np.array(Image.fromarray(PAGE).resize((480, 360), Image.Resampling.NEAREST))
    pixels = read_screenshot(encode_image(capture, dpi=(144, 144)), KNOWN_SIZES)
    assert np.abs(pixels.astype(int) - PAGE).max() < 40


def test_the_predict_command_passes_its_options(tmp_path):
    create_clicking_agent(grids=[Grid.from_page_size(64, 48)]).save(tmp_path)
    path, output_path = tmp_path / "page.png", tmp_path / "drawn.png"
    path.write_bytes(encode_png(PAGE))
    predict(path, tmp_path, out=output_path, scale=4)
    assert Image.open(output_path).size == (2 * 80, 2 * 60 + 20)
    with pytest.raises(Pix2ActError, match="320x0 below its header"):
        predict(path, tmp_path, header_height=240)
