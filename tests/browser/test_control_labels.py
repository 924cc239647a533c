from itertools import groupby
from pathlib import Path

import pytest

from pix2act.browser.server import serve_directory
from pix2act.envs.page import PageEnvironment
from pix2act.episodes import CharColumn

FIXTURES = Path(__file__).parents[1] / "fixtures"


class FixtureEnvironment(PageEnvironment):
    async def start_episode(self, task, seed):
        await self.tab.open_url(f"{serve_directory(FIXTURES)}/controls.html")


@pytest.fixture(scope="module")
def shared_env(run, browser):
    env = FixtureEnvironment(browser, (640, 560))
    yield env
    run(env.close())


@pytest.fixture
def env(run, shared_env):
    run(shared_env.reset("", 0))
    return shared_env


@pytest.fixture(scope="module")
def controls(run, shared_env):
    run(shared_env.reset("", 0))
    return run(shared_env.read_controls())


def find_control(controls, **fields):
    (control,) = (item for item in controls if all(getattr(item, name) == value for name, value in fields.items()))
    return control


def test_captions_are_as_drawn_and_nested_controls_appear_once(controls):
    captions = [(control.role, control.text) for control in controls if control.role in ("link", "button")]
    assert captions == [
        *[("link", "INBOX"), ("button", "Nested"), ("button", ""), ("button", ""), ("link", "")],
        *[("button", "Send"), ("button", "Clear"), ("button", "Apply"), ("link", "Edit"), ("link", "Edit")],
    ]


def test_icons_are_named_by_class_or_symbol(controls):
    assert [control.icon for control in controls if control.icon] == ["trash", "close"]


def test_fields_have_floating_undeclared_and_adjacent_labels(controls):
    fields = [(item.label, item.input_type, item.value, item.placeholder) for item in controls if item.role == "field"]
    assert fields == [
        ("User", "text", "", ""),
        ("Site", "url", "example.org", ""),
        ("Phone", "tel", "", "Digits"),
        ("", "text", "", "Code"),
    ]
    assert find_control(controls, role="select").value == "Green"


def test_a_hidden_checkbox_is_reached_through_its_label(controls):
    checkbox = find_control(controls, role="checkbox")
    assert (checkbox.label, checkbox.is_checked, checkbox.box) == ("I agree", True, checkbox.label_box)


def test_forms_need_no_form_element(controls):
    submit_forms = {control.text: control.form for control in controls if control.is_submit}
    assert submit_forms == {
        "Send": find_control(controls, label="User").form,
        "Apply": find_control(controls, placeholder="Code").form,
    }
    assert sorted(submit_forms.values()) == [1, 2]


def test_table_controls_have_a_row_a_column_and_a_group(controls):
    first, second = (control for control in controls if control.text == "Edit")
    assert [(first.row, first.column), (second.row, second.column)] == [("Ada", "Action"), ("Grace", "Action")]
    assert first.group == second.group not in (0, find_control(controls, role="cell", text="Ada").group)


def test_a_modal_dialog_hides_all_other_controls(run, env):
    run(env.tab.evaluate_expression("document.querySelector('dialog').showModal()"))
    assert [(control.text, control.row) for control in run(env.read_controls())] == [("Yes", "Confirm")]


def test_a_partly_covered_control_keeps_its_reachable_part(run, env, controls):
    left, _, right, _ = find_control(controls, label="Site").box
    cover = f"<div style='position: fixed; inset: 0 0 0 {(left + right) // 2}px; margin: 0; background: white'></div>"
    run(env.tab.call_function("document.body.insertAdjacentHTML", "beforeend", cover))
    assert left + 40 < find_control(run(env.read_controls()), label="Site").box[2] <= (left + right) // 2


def test_a_selected_value_is_reported(run, env):
    run(
        env.tab.evaluate_expression(
            "{ const field = document.querySelector('[type=url]'); field.focus(); field.select() }"
        )
    )
    assert find_control(run(env.read_controls()), is_focused=True, is_selected=True).label == "Site"


def test_the_layout_has_exactly_the_legible_words(run, env):
    rows_by_word = groupby(run(env.read_layout()).chars.tolist(), lambda row: row[CharColumn.WORD_INDEX])
    words = ["".join(chr(row[CharColumn.CODE_POINT]) for row in rows) for _, rows in rows_by_word]
    cut_word = words.pop(words.index("Cut") + 1)
    assert "overlongcaption".startswith(cut_word) and 2 < len(cut_word) < 7
    assert " ".join(words) == (
        "INBOX 12 Nested × Cut User Site * www example.org Phone: Digits I agree Green Send Clear Code Apply "
        "Person Action Ada Edit Grace Edit"
    )
