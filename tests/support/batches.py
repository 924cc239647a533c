"""Synthetic training examples, and helpers that compare training steps."""

from dataclasses import replace
from functools import cache

import numpy as np
import torch
from support.strategies import create_noisy_frame

from pix2act.actions import BeginDrag, Click, Done, Keys, RightClick
from pix2act.data.examples import Example
from pix2act.episodes import Layout, Target
from pix2act.imaging.headers import render_headers
from pix2act.imaging.overlays import Cursor, compose_frame, compose_layout


def create_example(action, instruction, seed, *size, **frame_options):
    """A labeled frame with an instruction."""
    page = create_noisy_frame(seed, *size, **frame_options).pixels
    headers = render_headers(page.shape[1], instruction)
    layout = Layout(elements=np.array([[0, 0, 90, 120, 1, 0xFF0000, 1]], np.int32), marks=np.int32([[0, 0, 80, 99]]))
    frame = compose_frame(page, Cursor(), headers)
    return Example(frame, Target(action), compose_layout(layout, headers), value=0.1 * seed, task="synthetic")


@cache
def create_mixed_batches():
    """Three with pointer and text targets (small, mixed, large frames), one without text, one partly stem-only."""
    small = [
        create_example(Keys("Ada"), "Type Ada 12", 0),
        create_example(RightClick(3, 4), "Go", 1),
        create_example(BeginDrag(9, 9), "Drag 7", 2),
    ]
    large = [
        create_example(Keys("Bo"), "Enter Bo", 3, 640, 480, rectangle_count=90),
        create_example(
            Click(70, 50), "Click on the blot that lies furthest down " * 3, 4, 640, 480, rectangle_count=120
        ),
        create_example(Done(), "Stop", 5, 480, 320, rectangle_count=150),
    ]
    unlabeled = [replace(example, layout=None) for example in (*small[1:], large[2])]
    return [small, [*small[:2], large[1]], large, unlabeled, [*small, replace(large[0], is_stem_only=True)]]


def run_training_step(module, forward, batch, scale=1.0):
    """The output of `forward`, and the gradient of each parameter of `module` that has one."""
    module.zero_grad()
    loss, output = forward(batch)
    with torch.autocast(loss.device.type, enabled=False):
        (scale * loss).backward()
    return output, {name: parameter.grad for name, parameter in module.named_parameters() if parameter.grad is not None}


def assert_same_step(actual, expected, tolerance=2e-3):
    (output, gradients), (expected_output, expected_gradients) = actual, expected
    torch.testing.assert_close(output, expected_output, rtol=tolerance, atol=tolerance)
    assert gradients.keys() == expected_gradients.keys()
    total_norm = torch.nn.utils.get_total_norm(expected_gradients.values())
    for name, gradient in expected_gradients.items():
        assert (gradients[name] - gradient).norm() <= tolerance * (gradient.norm() + 1e-3 * total_norm), name
