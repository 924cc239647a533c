"""The rewards and keys of benchmarks/farama.py, without Farama's browser."""

import runpy
from pathlib import Path

import pytest

from pix2act.actions import parse_action


@pytest.fixture(scope="module")
def farama():
    return runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "farama.py"))


@pytest.mark.parametrize(
    ("task", "done", "raw_reward", "expected"),
    [
        ("click-checkboxes-large", True, 0.8, -1),
        ("click-checkboxes-large", True, 1, 1),
        ("click-checkboxes-large", False, 0, None),
        ("use-colorwheel", True, 0.8, 0.8),
        ("bisect-angle", True, None, -1),
    ],
)
def test_rewards_equal_those_of_our_environment(farama, task, done, raw_reward, expected):
    assert farama["compute_reward"](task, {"done": done, "raw_reward": raw_reward}) == expected


@pytest.mark.parametrize(("action", "expected"), [("key Home", "<Home>"), ("key ctrl alt a", "A-C-a")])
def test_keys_map_to_faramas_names(farama, action, expected):
    assert farama["ALL_POSSIBLE_KEYS"][farama["get_key_index"](parse_action(action))] == expected
