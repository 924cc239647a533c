import pytest

from pix2act.errors import Pix2ActError
from pix2act.training.settings import prepare_arguments


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("model: {}\nout: a\nmodel: {}", "line 3: model is given twice, first on line 1"),
        ("search:\n  tree:\n    beams: 1\n    'beams': 2", "line 4: search.tree.beams is given twice, first on line 3"),
        ("trainer:\n  callbacks:\n  - {class_path: a, class_path: b}", "line 3: trainer.callbacks.0.class_path is"),
        ("trainer: {max_epochs: 1}\ntrainer.max_epochs: 2", "line 2: trainer.max_epochs is given twice"),
        ("data: {init_args: {seed: 1}}\ndata.seed: 2", "line 2: data.seed is given twice"),
        ("trainer.max_epochs: 1\ntrainer: {max_steps: 2}", "line 2: trainer overwrites trainer.max_epochs of line 1"),
        ("search: section.yaml", "section.yaml, line 2: episodes is given twice"),
        ("out: a\ntrainer:\n", "line 2: trainer is empty"),
        ("out: runs/try #2", "line 1: YAML reads '#2' as a comment"),
        ("```yaml\nout: a\n```", "line 1: remove this Markdown fence"),
        ("trainer:\n\xa0\xa0max_epochs: 1", "line 2 has a no-break space"),
        ("out:\xa0a\nminutes: 1", "line 1 has a no-break space"),
        ("trainer: &self {logger: *self}", "line 1: an alias refers to its own parent"),
    ],
)
def test_a_value_that_the_parser_would_drop_is_refused(tmp_path, text, expected):
    (tmp_path / "section.yaml").write_text("episodes: 1\nepisodes: 2")
    (path := tmp_path / "recipe.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(Pix2ActError, match=expected):
        prepare_arguments(["-c", str(path)])


@pytest.mark.parametrize("arguments", [["--data.skim={a: 1, a: 2}"], ["--data.skim", "{a: 1, a: 2}"]])
def test_a_repeated_key_in_an_option_is_refused(arguments):
    with pytest.raises(Pix2ActError, match=r"--data\.skim, line 1: a is given twice"):
        prepare_arguments(arguments)


@pytest.mark.parametrize(
    "text",
    [
        "trainer: {max_steps: 2}\ntrainer.max_epochs: 1",
        "data: {init_args: {skim: &base {a: 1}, task_weights: {<<: *base, a: 2}}}",
        "minutes: 1 #2 is too slow\nout: 'try #2' # 2\nsearch: {minutes: 1}",
        "trainer: {callbacks: [{class_path: a}, {class_path: b}]}",
    ],
)
def test_distinct_keys_and_merge_overrides_are_accepted(tmp_path, text):
    (path := tmp_path / "recipe.yaml").write_text(text, encoding="utf-8")
    assert prepare_arguments(["-c", str(path)]) == ["-c", str(path)]
