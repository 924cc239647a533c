import base64
import json
import random

import numpy as np
import pytest
from support.registry import MockRegistry

from pix2act.browser.server import serve_directory
from pix2act.cli.entry_point import main
from pix2act.collection.corpus.capture import capture_generated_screens
from pix2act.collection.corpus.environment import LOAD_VIEWPORT, VARIATION_SCRIPTS, SiteEnvironment
from pix2act.collection.corpus.resources import Resources
from pix2act.collection.corpus.sources import Site
from pix2act.data.jsonl.exporter import export_jsonl
from pix2act.data.jsonl.importer import import_jsonl
from pix2act.data.jsonl.schema import validate_step
from pix2act.data.store import EpisodeStore
from pix2act.envs.generated.screens import ScreenEnvironment
from pix2act.episodes import EpisodeKey
from pix2act.errors import Pix2ActError

FORM_PAGE = """<!doctype html><body style="margin: 4px; background: white">
<form><label>Email <input size=14></label><br><label><input type=checkbox> Remember</label><br>
<button style="background: black; color: black; border: 0; width: 120px; height: 40px"></button></form>
<a href="other.html">Edit</a> <a href="other.html">Edit</a> <a href="other.html">HELP</a>"""
FIXTURES = {"fixtures": [{"html": '<label for="a">Town</label><input id="a">'}]}


def read_screens(directory):
    return [step for episode in EpisodeStore(directory).episodes() for step in episode.steps]


def find_control(screen, role):
    return next(control for control in screen.controls if control.role == role)


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        registry = MockRegistry(tmp_path_factory.mktemp("registry"), monkeypatch)
        registry.publish_files("forms", {"dist/a.html": FORM_PAGE}, root="dist", pages=("*.html",))
        files = {"input/fixtures.json": json.dumps(FIXTURES), "a.css": "label { display: block }"}
        registry.publish_files("system", files, fixtures="*/fixtures.json", assets=("a.css",))
        files = {"dict/index.noun": "zebra n 1 0 1 1 02393701\n", "dict/index.verb": "", "dict/index.adj": ""}
        registry.publish_files("words", files, kind="words")
        yield registry


@pytest.fixture(scope="module")
def corpus_directory(registry, tmp_path_factory):
    directory = tmp_path_factory.mktemp("corpus")
    main(["corpus", "--out", str(directory), "--packages", "forms", "--screens", "30"])
    return directory


@pytest.fixture
def env(browser, run, tmp_path):
    environment = SiteEnvironment(browser, Site(tmp_path), {0: tmp_path / "a.html"})
    yield environment
    run(environment.close())


@pytest.fixture
def open_page(env, run, tmp_path):
    def open_html(html):
        (tmp_path / "a.html").write_text(html)
        run(env.reset("corpus:a", 0))
        return lambda expression: run(env.tab.evaluate_expression(expression))

    return open_html


def test_a_second_run_adds_nothing(corpus_directory, capsys):
    main(["corpus", "--out", str(corpus_directory), "--packages", "forms", "--screens", "30"])
    assert capsys.readouterr().out.startswith("Added 0 screens")
    assert [key.task for key in EpisodeStore(corpus_directory).list_keys()] == ["corpus:forms"] * 5


def test_boxes_match_the_pixels_at_every_zoom(corpus_directory):
    heights = set()
    for screen in read_screens(corpus_directory):
        left, top, right, bottom = find_control(screen, "button").box
        pixels = screen.observation.pixels
        heights.add(bottom - top)
        assert len(np.unique(pixels[top + 1 : bottom - 1, left + 1 : right - 1].reshape(-1, 3), axis=0)) == 1
        assert abs(int(pixels[top + 2, right - 2, 0]) - int(pixels[top + 2, right + 4, 0])) > 200
        assert screen.observation.header == 0
    assert max(heights) > 42


def test_screens_vary_in_text_size_and_form_state(corpus_directory):
    screens = read_screens(corpus_directory)
    fields = [find_control(screen, "field") for screen in screens]
    labels = {field.label for field in fields}
    assert len(labels) > 3
    assert {"Email", "Zebra"} <= labels
    assert len({screen.observation.pixels.shape for screen in screens}) > 5
    assert len({(bool(field.value), field.is_focused) for field in fields}) >= 3
    assert {find_control(screen, "checkbox").is_checked for screen in screens} == {False, True}


def test_controls_survive_export_and_import(corpus_directory, tmp_path):
    export_jsonl(corpus_directory, tmp_path / "exported")
    import_jsonl(tmp_path / "exported", tmp_path / "imported")
    expected = [screen.controls for screen in read_screens(corpus_directory)]
    assert [screen.controls for screen in read_screens(tmp_path / "imported")] == expected


@pytest.mark.parametrize(
    "control",
    [{"box": [0, 0, 1], "role": "link"}, {"box": [0, 0, 1, 1], "role": "x"}, {"box": [0] * 4, "role": "link", "x": 1}],
)
def test_an_invalid_control_is_not_imported(control):
    with pytest.raises(Pix2ActError, match="'controls' must be a list of objects"):
        validate_step({"controls": [control]})


def test_fixtures_and_a_directory_are_captured_and_an_empty_page_is_skipped(registry, tmp_path, capsys):
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved" / "a.html").write_text("<a href=b.html>Next</a>")
    (tmp_path / "saved" / "empty.html").write_text("")
    options = ["--packages", "system", "--html", str(tmp_path / "saved"), "--screens", "24"]
    main(["corpus", "--out", str(tmp_path / "out"), *options])
    assert capsys.readouterr().out.startswith("Added 18 screens (3 pages, 1 errors)")
    episodes = EpisodeStore(tmp_path / "out").episodes()
    roles = {(episode.task, episode.steps[0].controls[0].role) for episode in episodes}
    assert roles == {("corpus:system", "field"), ("corpus:html:saved", "link")}


def test_a_missing_directory_is_an_error(tmp_path):
    with pytest.raises(SystemExit, match=r"--html: .*missing is not a directory"):
        main(["corpus", "--out", str(tmp_path), "--html", str(tmp_path / "missing")])


def test_a_font_has_a_regular_and_a_bold_face(tmp_path):
    paths = {weight: tmp_path / f"{weight}.woff2" for weight in (400, 700)}
    paths[400].write_bytes(b"regular")
    paths[700].write_bytes(b"bold")
    faces = Resources([paths], []).sample_font(random.Random(0))
    assert [base64.b64decode(face["data"]) for face in faces] == [b"regular", b"bold"]


def test_an_opened_drop_down_list_is_labeled(open_page, env, run):
    evaluate = open_page("<select><option>Small<option>Large</select>")
    assert evaluate("pix2act.corpus.openSelect()")
    assert [control.text for control in run(env.read_controls()) if control.role == "option"] == ["Small", "Large"]


def test_replaced_text_keeps_case_and_repetition_and_can_be_restored(open_page):
    evaluate = open_page(FORM_PAGE)
    read_links = "[...document.links].map((link) => link.textContent)"
    evaluate("pix2act.practice.reseed('1'); pix2act.corpus.varyText(true, ['zebra'])")
    first, second, third = evaluate(read_links)
    assert first == second != "Edit"
    assert first[0] == first[0].upper()
    assert third == third.upper() != "HELP"
    evaluate("pix2act.corpus.varyText(false, [])")
    assert evaluate(read_links) == ["Edit", "Edit", "HELP"]


def test_forms_return_to_their_initial_state(open_page):
    evaluate = open_page("<input value=Ada><input type=checkbox checked><select><option>a<option>b</select>")
    state = "[...document.body.children].map((field) => [field.value, field.checked]).join()"
    initial_state = evaluate(state)
    for seed in range(4):
        evaluate(f"pix2act.practice.reseed('{seed}'); pix2act.corpus.randomizeForms([]); pix2act.corpus.focusField([])")
        assert evaluate(state) != initial_state
        evaluate("pix2act.corpus.resetForms()")
        assert evaluate(state) == initial_state


def test_a_toggle_opens_its_menu_and_does_not_navigate(open_page):
    evaluate = open_page(
        """<a href=b.html data-toggle=dropdown onclick="menu.hidden = false">A</a><p id=menu hidden>"""
    )
    assert evaluate("[pix2act.corpus.openDialog(), pix2act.corpus.openMenu()]") == [False, True]
    assert evaluate("[menu.hidden, location.pathname]") == [False, "/a.html"]


def test_an_icon_font_is_not_replaced(open_page):
    evaluate = open_page('<b class=text>A</b><b class=toggle style="font-family: FontAwesome"></b>')
    evaluate("pix2act.corpus.varyStyle([{local: 'Liberation Sans'}], false)")
    families = evaluate("[...document.body.children].map((element) => getComputedStyle(element).fontFamily)")
    assert families == ["CorpusFont, sans-serif", "FontAwesome"]


def test_only_large_photographs_are_replaced(open_page):
    create_photo = '<div style="width: {0}px; height: {0}px; background: url(a.jpg)"></div>'.format
    evaluate = open_page(create_photo(200) + create_photo(30))
    shows_photos = "[...document.body.children].map((box) => box.style.backgroundImage.includes('a.jpg'))"
    assert evaluate(f"pix2act.corpus.varyPhotos(true); {shows_photos}") == [False, True]
    assert evaluate(f"pix2act.corpus.varyPhotos(false); {shows_photos}") == [True, True]


def test_a_page_cannot_load_from_another_host(open_page, tmp_path):
    (tmp_path / "a.js").write_text("window.loadCount = (window.loadCount ?? 0) + 1")
    evaluate = open_page(f"<script src=a.js></script><script src={serve_directory(tmp_path)}/a.js></script><body>")
    assert evaluate("loadCount") == 1


def test_generated_screens_are_labeled(browser, run):
    env = ScreenEnvironment(browser, LOAD_VIEWPORT, VARIATION_SCRIPTS, uses_packages=False)
    screens = run(capture_generated_screens(env, EpisodeKey("corpus:generated", 1 << 40), Resources([], [])))
    run(env.close())
    assert len({screen.observation.digest for screen in screens if screen.controls and len(screen.layout.chars)}) == 6
    for screen in screens:
        height, width, _ = screen.observation.pixels.shape
        assert all(control.box[2] <= width and control.box[3] <= height for control in screen.controls)
