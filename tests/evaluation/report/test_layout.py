"""Reports in a browser, at laptop and phone width."""

import numpy as np
import pytest

from pix2act.actions import Candidate, Click
from pix2act.episodes import Episode, Observation, PolicyValueOutput, Step
from pix2act.evaluation.report.builder import Report
from pix2act.search.decision import Decision


@pytest.mark.parametrize("viewport", [(1366, 768), (375, 667)])
@pytest.mark.parametrize(("width", "height", "scale"), [(160, 210, 3), (1280, 720, 1), (1920, 1080, 1)])
def test_a_click_enlarges_a_frame_with_its_marks(tmp_path, run, browser, viewport, width, height, scale):
    frame, action = Observation(np.zeros((height, width, 3), np.uint8)), Click(20, 10)
    report = Report("Title")
    decision = Decision(PolicyValueOutput([Candidate(action, 1.0)], 0.5))
    report.add_episode(Episode("click-checkboxes-transfer", 0, [Step(frame, action)], 1.0, "greedy"), [decision])
    report.write_html(tmp_path / "report.html")
    assert "<script" not in (tmp_path / "report.html").read_text()

    tab = run(browser.open_tab(viewport))
    run(tab.open_url((tmp_path / "report.html").as_uri()))
    assert run(tab.evaluate_expression("document.documentElement.scrollWidth")) <= viewport[0]
    image, ring = tab.page.locator("img"), tab.page.locator("circle.chosen")
    initial_width = run(image.bounding_box())["width"]
    assert initial_width < width * scale

    run(tab.page.locator("label").click())
    image_box, ring_box = run(image.bounding_box()), run(ring.bounding_box())
    assert run(image.evaluate("image => image.decode().then(() => image.naturalWidth)")) == width
    assert (image_box["width"], image_box["height"]) == (width * scale, height * scale)
    assert min(image_box["x"], image_box["y"]) >= 0  # negative overflow cannot be scrolled to
    ring_center = [
        (ring_box[axis] + ring_box[size] / 2 - image_box[axis]) / scale
        for axis, size in [("x", "width"), ("y", "height")]
    ]
    assert ring_center == pytest.approx(frame.grid.pixel(action), abs=0.5)

    run(tab.page.mouse.click(100, 100))
    assert run(image.bounding_box())["width"] == initial_width
    run(tab.page.keyboard.press("Space"))
    assert run(image.bounding_box())["width"] == width * scale
    run(tab.close())
