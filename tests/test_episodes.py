import pytest

from pix2act.episodes import Seeds, compute_score, is_training_seed, is_win
from pix2act.errors import Pix2ActError
from pix2act.evaluation.outcomes import Outcome, create_evaluation_keys, summarize_outcomes


@pytest.mark.parametrize(("raw_reward", "expected"), [(1, 100), (0.5, 75), (0, 0), (-0.2, 0), (None, 0)])
def test_score_is_zero_unless_the_reward_is_positive(raw_reward, expected):
    assert compute_score(raw_reward) == expected


def test_a_partial_reward_is_not_a_win():
    assert is_win(0.8) and not is_win(0.79) and not is_win(None)


def test_score_success_and_errors_are_counted_separately():
    outcomes = [Outcome("click-test", 0, 0.5), Outcome("click-test", 1, error="hung"), Outcome("click-tab", 0, 1.0)]
    results = summarize_outcomes(outcomes)
    assert results["tasks"]["click-test"] == {"score": 37.5, "success_rate": 0, "episodes": 2, "errors": 1}
    assert (results["score"], results["success_rate"]) == (68.75, 50)


def test_evaluation_cannot_reach_training_seeds():
    assert is_training_seed(Seeds.DEMONSTRATION) and is_training_seed(Seeds.SEARCH)
    assert not any(is_training_seed(key.seed) for key in create_evaluation_keys(["click-test"], 100, Seeds.EVALUATION))
    with pytest.raises(Pix2ActError, match="training uses the rest"):
        create_evaluation_keys(["click-test"], 2, Seeds.DEMONSTRATION - 1)
