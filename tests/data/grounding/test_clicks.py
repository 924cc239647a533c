"""Instructions about one control: the target is the one that the instruction names, and no other fits."""

import re

from support.grounding import create_field, create_screen, sample_plans

from pix2act.actions import Done, DoubleClick, Hover, RightClick
from pix2act.controls import Control
from pix2act.data.grounding import clicks, names, non_clicks, relations
from pix2act.wording import normalize_text


def create_buttons(*texts, role="button"):
    return [Control((100 + 110 * index, 100, 200 + 110 * index, 130), role, text) for index, text in enumerate(texts)]


def create_table():
    controls = []
    for index, name in enumerate(("Ada", "Bob", "Cyd")):
        top = 200 + 40 * index
        row = {"row": name, "row_box": (100, top, 150, top + 14)}
        controls += [
            Control(
                (200, top, 280, top + 20), "cell", f"{index}7", column="Age", column_box=(200, 160, 250, 174), **row
            ),
            Control((300, top, 320, top + 20), "button", icon="pencil", **row),
            Control((330, top, 350, top + 20), "button", icon="trash", **row),
        ]
    return create_screen(controls)


def test_a_caption_is_named_unless_it_is_disabled_or_not_drawn():
    controls = [
        *create_buttons("Alpha", "Alpha beta"),
        Control((100, 200, 200, 230), "button", "Gamma", is_disabled=True),
        Control((100, 300, 130, 330), "button", "Truncated"),
    ]
    plans = sample_plans(clicks.plan_text_click, create_screen(controls))
    assert {plan.targets[0].text for plan in plans} == {"Alpha", "Alpha beta"}
    assert all(("beta" in plan.instruction.lower()) == (plan.targets[0].text == "Alpha beta") for plan in plans)
    assert 0.15 < sum(plan.instruction == f'Click "{plan.targets[0].text}".' for plan in plans) / len(plans) < 0.45


def test_wording_never_spells_a_longer_caption():
    screen = create_screen(create_buttons("File", "Open file", role="menuitem"))
    plans = [plan for plan in sample_plans(clicks.plan_text_click, screen, 600) if len(plan.view.controls) == 2]
    assert {plan.targets[0].text for plan in plans if "open file" in normalize_text(plan.instruction)} == {"Open file"}


def test_equal_captions_are_all_correct():
    plans = sample_plans(clicks.plan_text_click, create_screen(create_buttons("Edit", "Edit")))
    assert {len(plan.targets) for plan in plans if len(plan.view.controls) == 2} == {2}


def test_a_label_selects_the_field_and_not_the_button_of_the_same_name():
    field = create_field("Search", 100)
    screen = create_screen([field, Control((630, 100, 700, 128), "button", "Search")])
    plans = sample_plans(clicks.plan_label_click, screen)
    assert all(plan.targets == [field] and field.label_box in plan.marks for plan in plans)
    nouns = {bool(re.search("field|box|input", plan.instruction)) for plan in plans if len(plan.view.controls) == 2}
    assert nouns == {True}


def test_a_checkbox_without_a_drawn_box_is_never_a_target():
    heading = Control((100, 100, 300, 130), "checkbox", label="Layout", label_box=(108, 106, 160, 120))
    assert sample_plans(clicks.plan_label_click, create_screen([heading])) == []


def test_help_text_under_a_field_does_not_label_the_next_one():
    fields = [
        Control((100, 100, 300, 130), "field", label="Hometown", label_box=(100, 80, 200, 94)),
        Control((100, 160, 300, 190), "field", label="Optional", label_box=(100, 134, 200, 148)),
        Control((100, 220, 300, 250), "field", label="Nickname", label_box=(100, 202, 200, 216)),
    ]
    screen = names.remove_help_text_labels(create_screen(fields))
    assert [control.label for control in screen.controls] == ["Hometown", "", "Nickname"]


def test_an_icon_is_not_named_while_a_caption_has_its_meaning():
    screen = create_screen([Control((500, 100, 520, 120), "button", icon="cog"), *create_buttons("Preferences")])
    assert {len(plan.view.controls) for plan in sample_plans(clicks.plan_icon_click, screen)} == {1}


def test_a_synonym_selects_the_caption_with_its_meaning():
    plans = sample_plans(clicks.plan_synonym_click, create_screen(create_buttons("Log out", "Zebra")))
    assert {plan.targets[0].text for plan in plans} == {"Log out"}
    assert any("sign out" in plan.instruction.lower() for plan in plans)


def test_the_pointer_action_is_the_one_asked_for():
    plans = sample_plans(clicks.plan_pointer_action, create_screen(create_buttons("Alpha")))
    patterns = {
        DoubleClick: "double",
        RightClick: "right|context|secondary",
        Hover: "hover|(mouse|cursor|pointer) o|point|move",
    }
    assert {plan.action for plan in plans} == set(patterns)
    assert all(re.search(patterns[plan.action], plan.instruction.lower()) for plan in plans)


def test_a_row_selects_one_of_several_like_icons():
    plans = sample_plans(relations.plan_row_click, create_table())
    assert len({plan.targets[0] for plan in plans}) == 6
    for plan in plans:
        target, text = plan.targets[0], plan.instruction.lower()
        assert target.row.lower() in text
        assert bool(re.search("edit|pen|modify", text)) == (target.icon == "pencil")


def test_a_cell_is_named_by_its_column():
    plans = sample_plans(relations.plan_cell_click, create_table())
    assert {plan.targets[0].text for plan in plans} == {"07", "17", "27"}
    for plan in plans:
        target, text = plan.targets[0], plan.instruction.lower()
        assert "age" in text
        assert target.row.lower() in text or target.text in text


def test_a_neighbor_is_on_the_side_that_the_instruction_states():
    plans = sample_plans(relations.plan_neighbor_click, create_screen(create_buttons("Alpha", "Beta")))
    sides = {(plan.targets[0].text, bool(re.search("right of|after", plan.instruction))) for plan in plans}
    assert sides == {("Alpha", False), ("Beta", True)}


def test_order_counts_the_visible_controls():
    plans = sample_plans(relations.plan_order_click, create_screen(create_buttons("A", "B", "C", role="tab")), 400)
    indices = {"first|1st|left": 0, "second|2nd": 1, "third|3rd": 2, "last|right": -1}
    assert len(plans) > 20
    for plan in plans:
        [index] = [index for words, index in indices.items() if re.search(f"the ({words})", plan.instruction)]
        assert plan.targets == [plan.view.controls[index]]


def test_a_click_is_done_only_where_its_effect_shows():
    controls = [create_field("Nickname", 200, is_focused=True), create_field("Hometown", 240), *create_buttons("Alpha")]
    plans = sample_plans(non_clicks.plan_click_done, create_screen(controls))
    assert {plan.action for plan in plans} == {Done()}
    assert {plan.cursor_control for plan in plans} == {controls[0], controls[2]}


def test_an_absent_target_is_neither_drawn_nor_a_synonym_of_a_caption():
    controls = [*create_buttons("Log in", "Sales report"), Control((900, 600, 990, 630), "link", "Sign in")]
    plans = sample_plans(non_clicks.plan_absent_target, create_screen(controls), 400)
    assert any("sales" in plan.instruction.lower() for plan in plans)
    for plan in plans:
        texts = {control.text for control in plan.view.controls}
        assert plan.action is None
        assert "Sales report" not in texts or "sales report" not in plan.instruction.lower()
        assert texts.isdisjoint({"Log in", "Sign in"}) or not re.search("(log|sign) in", plan.instruction.lower())


def test_a_key_press_has_the_modifiers_that_the_instruction_names():
    plans = sample_plans(non_clicks.plan_key_press, create_screen(create_buttons("Alpha")))
    assert any(plan.action.key == "Escape" for plan in plans)
    for plan in plans:
        assert ("ctrl" in plan.action.modifiers) == bool(re.search("ctrl|control", plan.instruction.lower()))
        assert ("shift" in plan.action.modifiers) == ("shift" in plan.instruction.lower())
