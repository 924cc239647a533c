import numpy as np
import pytest

from pix2act.envs.generated import assets, themes
from pix2act.envs.generated.screens import ScreenEnvironment
from pix2act.packages import get_package


@pytest.fixture(scope="module")
def env(run, browser):
    environment = ScreenEnvironment(browser, (640, 480), uses_packages=False)
    yield environment
    run(environment.close())


def capture_screen(run, env, seed, viewport=(640, 480)):
    run(env.set_viewport(*viewport))
    run(env.reset("screen", seed))
    return run(env.capture_screenshot())


def test_a_screen_depends_only_on_its_seed_and_viewport(run, env):
    expected = capture_screen(run, env, 2**63 - 1)
    assert capture_screen(run, env, 1, (160, 200)).shape == (200, 160, 3)
    assert not np.array_equal(capture_screen(run, env, 2**63 - 2), expected)
    assert np.array_equal(capture_screen(run, env, 2**63 - 1), expected)


def test_every_scene_has_controls(run, env):
    run(env.set_viewport(640, 480))
    run(env.reset("screen", 0))
    builders = run(env.tab.evaluate_expression("Object.keys(pix2act.screen).filter((name) => /^build./.test(name))"))
    assert len(builders) == 12
    for seed, builder in enumerate(builders):
        run(env.begin_page(seed))
        run(env.tab.call_function(f"pix2act.screen.{builder}"))
        assert run(env.read_controls()), builder


@pytest.mark.parametrize("position", ["above", "left", "right-aligned", "inline", "floating", "addon"])
def test_a_field_is_read_with_its_label(run, env, position):
    run(env.reset("screen", 0))
    run(env.begin_page(3))
    fields = [{"label": label, "labelPosition": position} for label in ("First name", "Last name")]
    append_form = "((fields) => document.body.append(pix2act.ui.createForm(fields.map(pix2act.ui.createField))))"
    run(env.tab.call_function(append_form, fields))
    assert [control.label.rstrip(":") for control in run(env.read_controls())] == ["First name", "Last name"]


def test_themes_use_only_training_packages():
    names = [framework.package for framework in themes.FRAMEWORKS] + [icon_set[0] for icon_set in themes._ICON_SETS]
    assert {get_package(name).split for name in names} == {"training"}


def test_a_style_sheet_needs_no_requests(tmp_path):
    (tmp_path / "mark.svg").write_text("<svg/>")
    (tmp_path / "theme.css").write_text(
        '@import url(https://fonts.test/css?weights=400;700);a{b:url("mark.svg?v=2");c:url(font.ttf);d:url("data:,x")}'
    )
    expected = 'a{b:url(data:image/svg+xml;base64,PHN2Zy8+);c:url(data:,);d:url("data:,x")}'
    assert assets.read_style_sheet(tmp_path / "theme.css") == expected


def test_icons_are_named_without_their_style_suffix(tmp_path, monkeypatch):
    for stem in ("arrow-left", "arrow-left-fill"):
        (tmp_path / f"{stem}.svg").write_text(stem)
    monkeypatch.setattr(assets, "fetch_package", lambda name: tmp_path)
    assert assets.read_icon_set("icons", "*.svg", "-fill")["icons"] == {"arrow left": "arrow-left"}
    filled = assets.read_icon_set("icons", "*-fill.svg")
    assert filled["icons"] == {"arrow left": "arrow-left-fill"}
    assert filled["meanings"][0]["icons"] == ["arrow left"]


def test_words_exclude_phrases_and_untagged_lemmas(tmp_path, monkeypatch):
    (tmp_path / "dict").mkdir()
    indexes = {
        "noun": "  1 licence text\nlamp n 2 1 @ 2 1 01 02\nagon n 1 1 @ 1 0 03\ndesk_lamp n 1 1 @ 1 1 04\n",
        "verb": "sort v 1 0 1 1 05\n",
        "adj": "",
    }
    for part_of_speech, text in indexes.items():
        (tmp_path / "dict" / f"index.{part_of_speech}").write_text(text)
    monkeypatch.setattr(assets, "fetch_package", lambda name: tmp_path)
    assert assets.read_words("lemma-test-words") == ["lamp", "sort"]
