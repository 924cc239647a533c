"""Screens built from controls alone, for the tests of example generation."""

import random

import numpy as np

from pix2act.controls import Control
from pix2act.episodes import CharColumn, Layout, Observation, Step

CHAR_WIDTH = 7


def create_screen(controls, plain_texts=(), size=(1000, 640)):
    """A screen whose layout has the controls' texts, and each (text, box) of `plain_texts`."""
    texts = dict.fromkeys(plain_texts)
    pixels = np.full((size[1], size[0], 3), 255, np.uint8)
    for control in controls:
        left, top, right, bottom = control.box
        pixels[top:bottom, left:right] = (200, 40, 90)
        value = "" if control.role == "password" else control.value
        texts[control.text or value or control.placeholder, control.box] = None
        for text, box in (
            (control.label, control.label_box),
            (control.row, control.row_box),
            (control.column, control.column_box),
        ):
            texts[text, box] = None
    chars, word_index = [], 0
    for text, box in texts:
        word_index += 1
        for index, char in enumerate(text):
            left = box[0] + index * CHAR_WIDTH
            if char == " ":
                word_index += 1
            elif left + CHAR_WIDTH <= box[2]:
                chars.append((left, box[1], left + CHAR_WIDTH, box[1] + 14, ord(char), word_index, 0))
    elements = np.array([(*control.box, 1, 0xC8285A, 0) for control in controls], np.int32).reshape(-1, 7)
    return Step(
        Observation(pixels), layout=Layout(np.array(chars, np.int32).reshape(-1, 7), elements), controls=controls
    )


def create_field(label, top, role="field", **state):
    return Control((420, top, 620, top + 28), role, label=label, label_box=(300, top, 410, top + 14), form=1, **state)


def sample_plans(planner, screen, count=150):
    rng = random.Random(0)
    return [plan for _ in range(count) if (plan := planner(screen, rng))]


def read_text(layout, box):
    """The characters within `box`, without spaces."""
    left, top, right, bottom = box
    chars = [row for row in layout.chars.tolist() if left <= row[0] and row[2] <= right and top <= row[1] + 7 < bottom]
    return "".join(chr(row[CharColumn.CODE_POINT]) for row in chars)
