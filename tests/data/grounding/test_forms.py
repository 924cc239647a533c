"""Form instructions agree with the screen's state, and the steps come in the conventional order."""

import pytest
from support.grounding import create_field, create_screen, sample_plans

from pix2act.actions import Done, Key, Keys
from pix2act.controls import Control
from pix2act.data.grounding import forms

BUTTON = Control((420, 300, 500, 330), "button", "Apply", form=1, is_submit=True)
FILLED_FIELD = create_field("Hometown", 100, value="Qwertz")
EMPTY_FIELD = create_field("Remarks", 180)


def create_form(**nickname_state):
    return create_screen([FILLED_FIELD, create_field("Nickname", 140, **nickname_state), EMPTY_FIELD, BUTTON])


def test_an_empty_focused_field_gets_the_value_in_the_instruction():
    plans = sample_plans(forms.plan_typing, create_form(is_focused=True))
    assert len(plans) > 100
    for plan in plans:
        [(start, end)] = plan.value_spans
        assert plan.action == Keys(plan.instruction[start:end])
        assert plan.action.text != FILLED_FIELD.value
    assert sum("hometown" in plan.instruction.lower() for plan in plans) > 30


def test_a_wrong_value_is_selected_before_it_is_replaced():
    unselected = create_form(is_focused=True, value="Zork")
    assert sample_plans(forms.plan_typing, unselected) == []
    assert {plan.action for plan in sample_plans(forms.plan_select_all, unselected)} == {Key("a", "ctrl")}
    selected = create_form(is_focused=True, is_selected=True, value="Zork")
    assert sample_plans(forms.plan_select_all, selected) == []
    actions = {plan.action for plan in sample_plans(forms.plan_typing, selected)}
    assert {action for action in actions if not isinstance(action, Keys)} == {Key("Backspace")}
    assert Keys("Zork") not in actions


def test_nothing_is_typed_without_a_focused_field():
    assert sample_plans(forms.plan_typing, create_form()) == []


def test_the_first_pending_field_is_clicked_and_the_others_are_correct_too():
    plans = sample_plans(forms.plan_field_click, create_form(is_focused=True, value="Zork"))
    assert {len(plan.targets) for plan in plans} == {1, 2}
    for plan in plans:
        text = plan.instruction.lower()
        indices = [text.index(control.label.lower()) for control in plan.targets]
        assert indices == sorted(indices)
        assert ("nickname" in text) == ("Zork" in plan.instruction)  # a focused field that differed would come first
        assert plan.cursor_control not in plan.targets
        if "hometown" in text and FILLED_FIELD not in plan.targets:
            assert "Qwertz" in plan.instruction


def test_the_button_is_clicked_once_every_named_field_has_its_value():
    plans = sample_plans(forms.plan_submit, create_form(value="Zork"))
    assert {"apply" in plan.instruction.lower() for plan in plans} == {True, False}
    for plan in plans:
        assert (plan.targets, plan.step_count) == ([BUTTON], 1)
        assert ("nickname" in plan.instruction.lower()) == ("Zork" in plan.instruction)
        assert ("hometown" in plan.instruction.lower()) == ("Qwertz" in plan.instruction)


def test_a_value_that_is_cut_off_never_counts_as_correct():
    screen = create_screen([create_field("Nickname", 140, value="z" * 40), BUTTON])
    assert sample_plans(forms.plan_submit, screen) == []


def test_a_password_is_correct_by_its_length_or_as_a_placeholder():
    screen = create_screen([create_field("Passphrase", 140, "password", value="hunter2"), BUTTON])
    plans = sample_plans(forms.plan_submit, screen)
    assert {("hunter2" in plan.instruction, "{password}" in plan.instruction) for plan in plans} == {
        (True, False),
        (False, True),
    }
    assert not any("{password}" in plan.instruction for plan in sample_plans(forms.plan_field_click, screen))


@pytest.mark.parametrize(("is_checked", "expected"), [(True, "uncheck"), (False, "check")])
def test_a_box_is_clicked_only_to_change_its_state(is_checked, expected):
    screen = create_screen([create_field("Sync", 140, "checkbox", is_checked=is_checked)])
    verbs = {plan.instruction.split()[0].lower() for plan in sample_plans(forms.plan_field_click, screen)}
    assert verbs & {"check", "uncheck"} == {expected}


def test_done_has_the_cursor_on_the_button_if_submission_is_asked_for():
    plans = sample_plans(forms.plan_form_done, create_screen([FILLED_FIELD, BUTTON]))
    assert {(plan.action, plan.step_count) for plan in plans} == {(Done(), 0)}
    cases = {
        (any(word in plan.instruction.lower() for word in ("apply", "submit", "save", "send")), plan.cursor_control)
        for plan in plans
    }
    assert cases == {(True, BUTTON), (False, FILLED_FIELD)}


def test_the_step_count_includes_clicking_selecting_typing_and_submitting():
    plans = sample_plans(forms.plan_field_click, create_screen([FILLED_FIELD, BUTTON]))
    assert {plan.step_count for plan in plans if "apply" in plan.instruction.lower()} == {4}
