import json
import random
import re
from collections import Counter
from itertools import islice

import numpy as np
import pytest

from pix2act.collection.corpus.allocation import iterate_weighted
from pix2act.collection.corpus.components import render_components
from pix2act.collection.corpus.display import MAX_SIZE, Display
from pix2act.collection.corpus.sources import Site, compute_page_weight, plan_pages, select_sources
from pix2act.controls import Control
from pix2act.episodes import Layout, Seeds
from pix2act.errors import Pix2ActError


def create_site(directory, pages):
    directory.mkdir()
    for name, html in pages.items():
        (directory / name).write_text(html)
    return Site(directory, sorted(directory.iterdir()))


def test_items_occur_in_proportion_to_their_weights():
    items = list(islice(iterate_weighted({"a": 3, "b": 1}, seed=0), 40))
    assert Counter(name for name, _ in items) == {"a": 30, "b": 10}
    assert [occurrence for name, occurrence in items if name == "b"] == list(range(10))


def test_the_default_sources_are_training_packages_and_40_percent_generated():
    *package_sources, generated = select_sources([], None, None)
    assert {source.package.split for source in package_sources} == {"training"}
    assert (generated.task, generated.weight) == ("corpus:generated", 40)
    assert sum(source.weight for source in package_sources) == 60


def test_a_split_and_a_directory_get_equal_weights(tmp_path):
    sources = select_sources([], "test", tmp_path / "saved")
    expected = {"corpus:material-dashboard": 1, "corpus:startbootstrap-sb-admin": 1, "corpus:html:saved": 2}
    assert {source.task: source.weight for source in sources} == expected


@pytest.mark.parametrize(
    ("names", "split", "message"),
    [(["admin-lt"], None, "did you mean 'admin-lte'"), (["uikit"], "test", "mutually exclusive")],
)
def test_invalid_sources_are_errors(names, split, message):
    with pytest.raises(Pix2ActError, match=message):
        select_sources(names, split, None)


def test_seeds_depend_on_content_and_not_on_the_directory(tmp_path):
    pages = {"a.html": "a", "b.html": "b"}
    seeds = list(plan_pages(create_site(tmp_path / "first", pages), 4, seed=0))
    moved_site = create_site(tmp_path / "moved", pages)
    assert list(plan_pages(moved_site, 6, seed=0))[:4] == seeds
    assert all(Seeds.DEMONSTRATION <= seed < Seeds.SEARCH for seed in seeds)
    assert not plan_pages(moved_site, 4, seed=1).keys() & seeds
    assert len(plan_pages(create_site(tmp_path / "edited", pages | {"b.html": "c"}), 4, seed=0).keys() & seeds) == 2


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (b'<input type="checkbox">' * 9, 1),
        (b'<input><input type="password">', 3),
        (b"<input><select><textarea>" * 2, 3),
        (b" " * 200_000, 0.5),
    ],
    ids=["check boxes", "login", "form", "large"],
)
def test_page_weights(html, expected):
    assert compute_page_weight(html) == expected


def test_components_have_unique_ids_and_no_hidden_fixture(tmp_path):
    path = tmp_path / "input" / "fixtures.json"
    path.parent.mkdir()
    fixtures = [{"html": '<label for="a">A</label><input id="a">'}, {"html": "edge case", "hidden": True}]
    path.write_text(json.dumps({"fixtures": fixtures}))
    html = render_components([path], random.Random(0))
    ids = re.findall(r'id="(.*?)"', html)
    assert len(set(ids)) == len(ids) >= 4
    assert re.findall(r'for="(.*?)"', html) == ids
    assert "edge case" not in html


def test_zoom_scales_every_box():
    display = Display((100, 100), zoom=1.5)
    control = display.transform_control(Control([1, 2, 11, 12], "field", label_box=[0, 0, 4, 4]))
    assert control == Control([2, 3, 16, 18], "field", label_box=[0, 0, 6, 6])
    layout = display.transform_layout(Layout(chars=np.array([[2, 4, 6, 8, 97, 1, 0]], np.int32)))
    assert layout.chars.tolist() == [[3, 6, 9, 12, 97, 1, 0]]


def test_element_colors_follow_the_pixels():
    display = Display((2, 1), hue_degrees=120, is_inverted=True)
    white, red = display.transform_pixels(np.array([[[255, 255, 255], [200, 0, 0]]], np.uint8))[0].tolist()
    assert white == [26, 26, 26]
    assert np.argmax(red) == 1
    layout = display.transform_layout(Layout(elements=np.array([[0, 0, 1, 1, 1, 0xC80000, 0]], np.int32)))
    assert layout.elements[0, 5] == int.from_bytes(red)


def test_most_sizes_are_those_of_laptops():
    displays = [Display.sample(random.Random(seed)) for seed in range(1000)]
    widths = np.array([round(display.viewport[0] * display.zoom) for display in displays])
    assert 160 <= widths.min() < 250
    assert widths.max() == MAX_SIZE[0]
    assert np.mean((widths >= 799) & (widths <= 1366)) == pytest.approx(0.82, abs=0.04)
