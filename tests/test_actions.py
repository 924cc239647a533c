import pytest
from hypothesis import given
from support.strategies import any_action

from pix2act.actions import (
    Click,
    Done,
    DoubleClick,
    Grid,
    Hover,
    InvalidActionError,
    Key,
    Keys,
    RightClick,
    Scroll,
    parse_action,
)
from pix2act.errors import Pix2ActError


@given(any_action)
def test_text_round_trips(action):
    assert parse_action(str(action)) == action


def test_action_text_matches_the_paper():
    assert parse_action("click 4 12") == Click(4, 12) != DoubleClick(4, 12)
    assert parse_action("key ctrl a") == Key("a", "ctrl")
    assert parse_action("keys  two  words ") == Keys(" two  words ")


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("hover 4 12", Hover(4, 12)),
        ("right_click 4 12", RightClick(4, 12)),
        ("done", Done()),
        ("key ctrl alt shift meta F12", Key("F12", "meta", "shift", "alt", "ctrl")),
        ("scroll 0 -40", Scroll(0, -40)),
        ("scroll 40", Scroll(40, 0)),
    ],
)
def test_extra_actions_have_their_documented_text(text, action):
    assert (parse_action(text), str(action)) == (action, text)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "tap 1 2",
            "click 1",
            "click -1 2",
            "click 1.5 2",
            "hover 1",
            "right_click",
            "done 1",
            "keys",
            "keys a\nb",
        ),
        *("scroll 0", "scroll 0 0", "scroll 1 2 3", "scroll 1 10000", "key F13", "key alt alt a", "key hyper a"),
    ],
)
def test_invalid_text_is_rejected(text):
    with pytest.raises(InvalidActionError):
        parse_action(text)


def test_text_over_the_byte_limit_is_rejected():
    with pytest.raises(InvalidActionError, match="512 bytes"):
        Keys("é" * 257)


def test_grids_match_the_paper():
    miniwob, webshop = Grid.from_page_size(160, 210), Grid.from_page_size(800, 600)
    assert [miniwob.pixel(Click(i, i)) for i in (0, 31)] == [(2, 3), (158, 207)]
    assert [webshop.pixel(Click(i, i)) for i in (0, 99)] == [(0, 0), (792, 594)]
    with pytest.raises(InvalidActionError, match="32x32"):
        miniwob.pixel(Click(32, 0))


@pytest.mark.parametrize("size", [(160, 210), (321, 243), (1920, 1080)])
def test_a_buckets_pixel_is_on_the_page_and_maps_back(size):
    grid = Grid.from_page_size(*size)
    for bucket in [(0, 0), (5, 7), (grid.columns - 1, grid.rows - 1)]:
        x, y = grid.pixel(Click(*bucket))
        assert 0 <= x < size[0] and 0 <= y < size[1] and grid.find_bucket(x, y) == bucket


def test_the_stored_fields_of_a_grid_have_a_fixed_order():
    grid = Grid.from_page_size(320, 240)
    assert grid.get_stored_fields() == (320, 240, 40, 30, 0.5)
    assert Grid.from_stored_fields([320, 240, 40, 30, 0.5], "a.arrow") == grid


def test_a_stored_grid_that_differs_is_rejected():
    with pytest.raises(Pix2ActError, match=r"old\.arrow has 16x16"):
        Grid.from_stored_fields(Grid(160, 210, 16, 16).get_stored_fields(), "old.arrow")
