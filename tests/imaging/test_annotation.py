import numpy as np
import pytest

from pix2act.actions import Click, Done, Hover, RightClick, Scroll
from pix2act.episodes import Observation
from pix2act.imaging.annotation import draw_actions

FRAME = Observation(np.full((96, 96, 3), 255, np.uint8))


def get_red_mask(action):
    return (np.asarray(draw_actions(FRAME, [action], scale=1))[:96] == (255, 0, 0)).all(axis=2)


def test_a_hover_is_dashed_and_a_right_click_is_square():
    click, hover, right_click = (get_red_mask(action_type(5, 5)) for action_type in (Click, Hover, RightClick))
    assert 0.3 < hover.sum() / click.sum() < 0.8
    assert right_click[35, 35] and not click[35, 35]


@pytest.mark.parametrize("scroll", [Scroll(50), Scroll(-50), Scroll(0, 50), Scroll(0, -50)])
def test_the_arrow_of_a_scroll_points_in_its_direction(scroll):
    centroid = np.argwhere(get_red_mask(scroll)).mean(axis=0) - 48
    assert np.dot(centroid, (scroll.dy, scroll.dx)) / 50 > 3


def test_the_caption_of_done_is_green():
    assert draw_actions(FRAME, [Done()], scale=1).getpixel((95, 110)) == (0, 100, 0)
