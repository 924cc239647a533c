"""Invariants of rendered examples, over seeded random choices."""

import random

import numpy as np
import pytest
from support.grounding import create_field, create_screen, read_text

from pix2act.actions import Done, Keys, PointerAction
from pix2act.controls import Control
from pix2act.data.grounding import generate_example
from pix2act.data.grounding.colors import ColorTransform
from pix2act.data.grounding.generation import sample_plan
from pix2act.data.grounding.rendering import render_example, sample_cursor
from pix2act.data.grounding.views import contains_box, sample_view
from pix2act.episodes import STEP_REWARD, ElementColumn
from pix2act.imaging.overlays import Cursor

SCREEN = create_screen(
    [
        Control((30, 40, 130, 60), "link", "Sales report"),
        Control((30, 70, 130, 90), "link", "Settings"),
        Control((960, 10, 984, 34), "button", icon="bell"),
        create_field("Hometown", 100, value="Qwertz"),
        create_field("Nickname", 140, is_focused=True),
        Control((420, 300, 500, 330), "button", "Apply", form=1, is_submit=True),
    ]
)


@pytest.fixture(scope="module")
def rendered():
    rng = random.Random(0)
    plans = [sample_plan(SCREEN, rng)[1] for _ in range(300)]
    return [(plan, render_example(plan, rng)) for plan in plans]


def test_the_correct_buckets_are_exactly_those_on_the_targets(rendered):
    pointer_examples = [
        pair for pair in rendered if pair[1].target and isinstance(pair[1].target.action, PointerAction)
    ]
    assert len(pointer_examples) > 50
    for plan, example in pointer_examples:
        grid, (left, top) = example.observation.grid, plan.view.box[:2]
        expected = {
            (column, row)
            for control in plan.targets
            for column, x in enumerate(grid.xs)
            if control.box[0] <= left + x < control.box[2]
            for row, y in enumerate(grid.ys)
            if control.box[1] <= top + y < control.box[3]
        }
        assert set(map(tuple, example.target.buckets.tolist())) == expected
        assert (example.target.action.x, example.target.action.y) in expected


def test_marks_line_up_with_the_text_and_the_typed_value(rendered):
    for plan, example in rendered:
        assert all(contains_box(plan.view.box, box) for box in plan.marks if box)
        marks, header = example.layout.marks.tolist(), example.observation.header
        page_texts = [read_text(example.layout, box) for box in marks if box[1] >= header]
        name = plan.targets[0].text or plan.targets[0].label if plan.targets else ""
        if name and name in plan.instruction:
            assert name.replace(" ", "") in page_texts
        if isinstance(plan.action, Keys):
            header_text = "".join(read_text(example.layout, box) for box in marks if box[1] < header)
            assert header_text == plan.action.text.replace(" ", "")


def test_element_labels_have_the_position_and_color_of_their_pixels(rendered):
    for _, example in rendered:
        for element in example.layout.elements.tolist():
            left, top, right, bottom = element[:4]
            if min(right - left, bottom - top) > 12:
                corners = example.observation.pixels[[top, bottom - 1], [left, right - 1]]  # the cursor may cover one
                assert list(element[ElementColumn.COLOR].to_bytes(3)) in corners.tolist()


def test_the_cursor_is_on_the_target_only_for_done(rendered):
    rng = random.Random(0)
    for plan, _ in rendered:
        cursor = sample_cursor(plan, rng)
        x, y = plan.view.box[0] + cursor.x, plan.view.box[1] + cursor.y
        if plan.action == Done():
            assert cursor != Cursor()
            assert contains_box(plan.cursor_control.box, (x, y, x + 1, y + 1))
        elif cursor != Cursor():
            assert not any(contains_box(control.box, (x, y, x + 1, y + 1)) for control in plan.targets)


def test_the_value_is_the_return_of_a_win_or_of_a_failure(rendered):
    assert {example.is_unsolvable for _, example in rendered} == {True, False}
    for plan, example in rendered:
        assert (example.target is None) == example.is_unsolvable
        assert example.value == pytest.approx(plan.step_count * STEP_REWARD + (not example.is_unsolvable))


def test_crops_vary_in_size_and_in_the_position_of_the_target():
    rng, box = random.Random(0), (500, 300, 540, 320)
    views = [sample_view(SCREEN, [box], rng) for _ in range(400)]
    assert all(contains_box((0, 0, 1000, 640), view.box) and contains_box(view.box, box) for view in views)
    assert min(min(view.grid.width, view.grid.height) for view in views) == 160
    assert 70 < sum(view.grid.width == 1000 for view in views) < 130
    assert {int(4 * (520 - view.box[0]) / view.grid.width) for view in views} == {0, 1, 2, 3}


def test_a_crop_never_has_the_size_of_a_miniwob_page():
    screen, rng = create_screen([], size=(160, 210)), random.Random(0)
    assert {sample_view(screen, [], rng).grid.columns for _ in range(20)} == {20}


def test_a_tint_does_not_overflow():
    pixels = np.array([[[255, 255, 255], [0, 30, 60]]], np.uint8)
    transformed = ColorTransform((2, 1, 0), False, 3, (85, 0, 10)).transform_pixels(pixels)
    assert transformed.tolist() == [[[255, 170, 180], [125, 20, 10]]]


def test_generation_is_deterministic_and_leaves_the_screen_unchanged():
    pixels, elements = SCREEN.observation.pixels.copy(), SCREEN.layout.elements.copy()
    for seed in range(20):
        first, second = (generate_example(SCREEN, random.Random(seed)) for _ in range(2))
        assert first.observation.digest == second.observation.digest
    assert np.array_equal(pixels, SCREEN.observation.pixels)
    assert np.array_equal(elements, SCREEN.layout.elements)


def test_a_screen_without_controls_gives_no_example():
    assert generate_example(create_screen([]), random.Random(0)) is None
