import io
import json
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms
from support.agents import create_clicking_agent

from pix2act.actions import Grid
from pix2act.cli.entry_point import main
from pix2act.errors import Pix2ActError
from pix2act.imaging.screenshots import read_screenshot

PAGE = np.full((48, 64, 3), 255, np.uint8)
PAGE[:16, :32], PAGE[32:, 16:48] = (200, 40, 40), (30, 30, 30)
IMAGE = Image.fromarray(PAGE)
GRAY = np.array(IMAGE.convert("L"))
IMAGE_AT_2X = IMAGE.resize((128, 96), Image.Resampling.NEAREST)
TRANSPARENT_IMAGE = Image.fromarray(
    np.where((PAGE == 255).all(2, keepdims=True), 0, IMAGE.convert("RGBA")).astype(np.uint8)
)
ROTATION_EXIF = Image.Exif()
ROTATION_EXIF[ExifTags.Base.Orientation] = 6
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def save_image(tmp_path, image, name="page.png", **options):
    image.save(tmp_path / name, **options)
    return tmp_path / name


@pytest.mark.parametrize(
    ("image", "name", "options"),
    [
        (IMAGE, "é a.png", {}),
        (IMAGE, "png.jpg", {"format": "PNG"}),
        (IMAGE, "a.webp", {"lossless": True}),
        (IMAGE, "srgb.png", {"icc_profile": SRGB}),
        (IMAGE.quantize(), "palette.png", {}),
        (TRANSPARENT_IMAGE, "alpha.png", {}),
        (TRANSPARENT_IMAGE.quantize(), "palette-alpha.png", {}),
        (IMAGE.rotate(90, expand=True), "rotated.png", {"exif": ROTATION_EXIF}),
        (IMAGE_AT_2X, "mac.png", {"dpi": (144, 144)}),
        (IMAGE_AT_2X, "windows.png", {"dpi": (192, 192)}),
    ],
)
def test_lossless_files_give_the_same_pixels(tmp_path, image, name, options):
    path = save_image(tmp_path, image, name, **options)
    assert np.array_equal(read_screenshot(path), PAGE)
    assert np.array_equal(read_screenshot(path.read_bytes()), PAGE)
    with Image.open(path) as opened:
        assert np.array_equal(read_screenshot(opened), PAGE)


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_rotated_jpeg_is_upright(tmp_path, mode):
    path = save_image(tmp_path, IMAGE.rotate(90, expand=True).convert(mode), "a.jpg", exif=ROTATION_EXIF, quality=95)
    assert np.abs(read_screenshot(path).astype(int) - PAGE).mean() < 3


def test_a_color_profile_is_applied(tmp_path):
    swapped = SRGB.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    path = save_image(tmp_path, Image.fromarray(PAGE[:, :, ::-1]), icc_profile=swapped)
    assert np.abs(read_screenshot(path).astype(int) - PAGE).max() <= 1


@pytest.mark.parametrize("gray", [GRAY, GRAY.astype(np.uint16) * 257, np.dstack([GRAY, np.full_like(GRAY, 255)])])
def test_grayscale_files_and_arrays_become_rgb(tmp_path, gray):
    for screenshot in (gray, save_image(tmp_path, Image.fromarray(gray))):
        assert np.array_equal(read_screenshot(screenshot), np.dstack([GRAY] * 3))


@pytest.mark.parametrize(
    "array", [PAGE, PAGE / 255, PAGE.astype(int), PAGE * np.uint16(257), np.array(TRANSPARENT_IMAGE)]
)
def test_color_arrays_become_uint8_rgb(array):
    assert np.array_equal(read_screenshot(array), PAGE)


@pytest.mark.parametrize(
    "screenshot", [PAGE.transpose(2, 0, 1), PAGE[None], PAGE[:0], PAGE * 1.0, PAGE * np.nan, b"", None]
)
def test_invalid_or_ambiguous_input_is_rejected(screenshot):
    with pytest.raises(Pix2ActError):
        read_screenshot(screenshot)


def test_a_scale_of_2_is_inferred_from_a_known_size(tmp_path):
    assert np.array_equal(read_screenshot(IMAGE_AT_2X, [(64, 48)]), PAGE)
    assert (
        read_screenshot(IMAGE_AT_2X).shape == read_screenshot(IMAGE_AT_2X, [(64, 48), (128, 96)]).shape == (96, 128, 3)
    )
    assert read_screenshot(save_image(tmp_path, IMAGE, dpi=(144, 144)), [(64, 48)]).shape == PAGE.shape


def test_the_largest_pages_are_accepted(tmp_path):
    assert read_screenshot(Image.new("L", (1920, 1080))).shape == (1080, 1920, 3)
    assert read_screenshot(save_image(tmp_path, Image.new("1", (3840, 2160)), dpi=(144, 144))).shape == (1080, 1920, 3)


@pytest.mark.parametrize("size", [(1921, 100), (100, 1081), (10_000, 10_000), (60_000, 60_000)])
def test_larger_pages_are_rejected_from_the_header_alone(tmp_path, size):
    path = save_image(tmp_path, IMAGE)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", *size) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(Pix2ActError, match=r"page\.png is .* at most 1920x1080"):
        read_screenshot(path)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp"])
@pytest.mark.parametrize("fraction", [0, 0.2, 0.8])
def test_the_error_for_a_truncated_file_has_its_name(tmp_path, name, fraction):
    path = save_image(tmp_path, IMAGE, name)
    path.write_bytes(path.read_bytes()[: int(fraction * path.stat().st_size)])
    with pytest.raises(Pix2ActError, match=f"{name} is damaged"):
        read_screenshot(path)


def test_the_error_for_an_unsupported_or_missing_file_has_its_name(tmp_path):
    with pytest.raises(Pix2ActError, match=r"a\.png is damaged or is not a PNG, JPEG or WebP"):
        read_screenshot(save_image(tmp_path, IMAGE, "a.png", format="TIFF"))
    with pytest.raises(Pix2ActError, match=r"cannot read .*b\.png: No such file"):
        read_screenshot(tmp_path / "b.png")


def test_a_browsers_captures_at_scales_1_and_2_are_aligned(run, browser):
    async def capture_page(scale):
        tab = await browser.open_tab((160, 210))
        context = await tab.page.context.browser.new_context(viewport=tab.page.viewport_size, device_scale_factor=scale)
        page = await context.new_page()
        await page.set_content("<p style='background: yellow'>Click Submit</p><button>Submit</button>")
        data = await page.screenshot()
        await context.close()
        await tab.close()
        return read_screenshot(Image.open(io.BytesIO(data)), [(160, 210)]).astype(int)

    assert np.abs(run(capture_page(2)) - run(capture_page(1))).mean() < 3


def test_predict_prints_what_the_agent_returns_at_either_scale(tmp_path, capsys):
    agent = create_clicking_agent(grids=[Grid.from_page_size(64, 48)])
    agent.save(tmp_path / "agent")
    expected = agent.predict(PAGE, "Go", top=3)
    options = [f"--agent={tmp_path}", "--instruction=Go", "--top=3"]
    main(["predict", str(save_image(tmp_path, IMAGE_AT_2X)), *options, "--json", f"--out={tmp_path / 'drawn.png'}"])
    output = json.loads(capsys.readouterr().out)
    assert output == [
        {"action": str(candidate.action), "probability": pytest.approx(candidate.probability)} for candidate in expected
    ]
    assert (np.array(Image.open(tmp_path / "drawn.png")) == (255, 0, 0)).all(2).any()

    main(["predict", str(path := save_image(tmp_path, IMAGE)), *options])
    assert str(expected[0].action) in capsys.readouterr().out.splitlines()[0]
    with pytest.raises(SystemExit, match="would overwrite the screenshot"):
        main(["predict", str(path), *options, f"--out={path}"])


@pytest.mark.parametrize("size", [(1, 1), (3, 200), (333, 77)])
def test_any_size_gets_an_action_on_its_grid(size):
    best, *_ = create_clicking_agent().predict(Image.new("RGB", size, "white"), "Go")
    Grid.from_page_size(*size).pixel(best.action)
