import math
from dataclasses import replace

import pytest

from pix2act.envs.webshop.goals import Goal, GoalOption
from pix2act.envs.webshop.products import Product
from pix2act.envs.webshop.reward import compute_reward
from pix2act.episodes import compute_final_reward
from pix2act.evaluation.outcomes import Outcome, summarize_outcomes

BOOTS = Product(
    asin="B000000001",
    title="Acme Trail Hiking Boots for the Winter",
    description="Fully Water Resistant.",
    features=["Steel toe"],
    options={"color": ["navy blue", "red"], "size": ["8", "9"]},
    attributes=["sole of rubber"],
    price=30,
    price_tag="$30.00",
    query="boots",
    categories=["Shoes", "Men", "Boots"],
)
OPTIONS = [GoalOption("color", "navy blue"), GoalOption("size", "8")]
GOAL = Goal("", BOOTS, ["rubber sole", "water resistant", "steel toe"], OPTIONS, 40)
BARE_GOAL = Goal("", replace(BOOTS, title="k1 k2 k3 k4 k5 k6 k7 k8 k9 k10 k11 and the 12"), [], [], math.inf)


@pytest.mark.parametrize(
    ("changes", "chosen", "match_count"),
    [
        ({}, ["navy blue", "8"], 6),
        ({}, ["light blue", "8"], 6),
        ({}, ["red", "8"], 5),
        ({}, [], 4),
        ({"price": 40}, [], 4),
        ({"price": 40.01}, [], 3),
        ({"attributes": []}, [], 3),
        ({"description": "", "features": []}, [], 2),
    ],
)
def test_each_attribute_option_and_the_price_count_once(changes, chosen, match_count):
    assert compute_reward(GOAL, replace(BOOTS, **changes), chosen) == pytest.approx(match_count / 6)


def test_a_color_is_extracted_from_a_human_option_but_not_from_a_synthetic_one():
    def compute_option_reward(name):
        return compute_reward(
            replace(BARE_GOAL, options=[GoalOption(name, "228black")]), BARE_GOAL.product, ["228black"]
        )

    assert (compute_option_reward(None), compute_option_reward("color")) == (1, 0.5)


@pytest.mark.parametrize(
    ("title", "query", "categories", "factor"),
    [
        ("and the 12", "boots", ["Shoes", "Men"], 0),
        ("k1", "boots", ["Shoes", "Men"], 0.1),
        ("k1 k2", "hats", ["Shoes"], 0.5),
        ("k1 k2", "boots", [], 1),
        ("k1 k2", "hats", ["Men", "Shoes"], 1),
        ("K1, K2 K3", "hats", [], 1),
    ],
)
def test_another_kind_of_product_scales_the_reward(title, query, categories, factor):
    assert compute_reward(BARE_GOAL, replace(BOOTS, title=title, query=query, categories=categories), []) == factor


@pytest.mark.parametrize("task", ["webshop", "webshop:/data"])
def test_the_score_is_the_mean_reward_and_only_a_full_reward_succeeds(task):
    rewards = [1, 0.95, 0.25, 0]
    outcomes = [Outcome(task, seed, 2 * reward - 1) for seed, reward in enumerate(rewards)]
    assert [compute_final_reward(outcome.raw_reward) for outcome in outcomes] == pytest.approx(rewards)
    results = summarize_outcomes([*outcomes, Outcome(task, 9)])
    assert (results["score"], results["success_rate"]) == pytest.approx((44, 20))


def test_other_tasks_keep_the_papers_scoring():
    results = summarize_outcomes([Outcome("webshop.yaml", 0, 0.9), Outcome("webshop.yaml", 1, -0.5)])
    assert (results["score"], results["success_rate"]) == pytest.approx((47.5, 50))
