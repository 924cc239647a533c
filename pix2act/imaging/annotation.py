"""Draws actions on a frame, for visualization."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw

from pix2act.actions import Action, Done, Hover, PointerAction, RightClick, Scroll
from pix2act.episodes import Observation
from pix2act.imaging.glyphs import load_bundled_font
from pix2act.imaging.headers import is_simple_text, render_text_band

_DASH_DEGREES = 30
_ARROW_RADIUS, _ARROWHEAD_LENGTH = 24, 14


def draw_actions(observation: Observation, actions: Sequence[Action], scale: int = 2) -> Image.Image:
    """The frame enlarged by `scale`, with the first action in red and as a caption, and the others in blue."""
    height, width, _ = observation.pixels.shape
    image = Image.new("RGB", (width * scale, height * scale + 20), "darkgreen" if Done() in actions[:1] else "black")
    frame = Image.fromarray(observation.pixels)
    image.paste(frame.resize((width * scale, height * scale), Image.Resampling.NEAREST))
    draw = ImageDraw.Draw(image)
    for rank, action in reversed(list(enumerate(actions))):
        if isinstance(action, PointerAction):
            x, y = observation.grid.pixel(action)
            center = (x * scale, (y + observation.header) * scale)
            _draw_pointer_mark(draw, action, center, is_first=rank == 0)
        elif isinstance(action, Scroll) and rank == 0:
            _draw_scroll_arrow(draw, action, (width * scale / 2, (height + observation.header) * scale / 2))
    if actions:
        caption = str(actions[0])
        if is_simple_text(caption):
            draw.text((4, height * scale + 3), caption, fill="white", font=load_bundled_font())
        else:  # dark on light, as color glyphs are designed; only the band's first line fits
            band = render_text_band(caption, image.width, is_instruction=False).pixels
            image.paste(Image.fromarray(band[1:]), (0, height * scale))
    return image


def _draw_pointer_mark(
    draw: ImageDraw.ImageDraw, action: PointerAction, center: tuple[int, int], is_first: bool
) -> None:
    """A square for a right click, a dashed ring for a hover, and otherwise a ring, as in reports."""
    radius, color, line_width = (9, "red", 3) if is_first else (5, "royalblue", 2)
    x, y = center
    box = (x - radius, y - radius, x + radius, y + radius)
    if isinstance(action, RightClick):
        draw.rectangle(box, outline=color, width=line_width)
    elif isinstance(action, Hover):
        for angle in range(0, 360, 2 * _DASH_DEGREES):
            draw.arc(box, angle, angle + _DASH_DEGREES, color, line_width)
    else:
        draw.ellipse(box, outline=color, width=line_width)


def _draw_scroll_arrow(draw: ImageDraw.ImageDraw, scroll: Scroll, center: tuple[float, float]) -> None:
    def offset_point(point: tuple[float, float], angle: float, distance: float) -> tuple[float, float]:
        return point[0] + distance * math.cos(angle), point[1] + distance * math.sin(angle)

    angle = math.atan2(scroll.dy, scroll.dx)
    tip = offset_point(center, angle, _ARROW_RADIUS)
    draw.line([offset_point(center, angle, -_ARROW_RADIUS), tip], "red", 3)
    for barb_angle in (angle - math.pi / 6, angle + math.pi / 6):
        draw.line([offset_point(tip, barb_angle, -_ARROWHEAD_LENGTH), tip], "red", 3)
