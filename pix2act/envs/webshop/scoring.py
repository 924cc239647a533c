"""WebShop's own score."""

from pix2act.envs.scoring import Scoring
from pix2act.episodes import compute_final_reward


class WebShopScoring(Scoring):
    """The score is WebShop's own reward x 100, however low; only the full reward is a success."""

    def compute_score(self, raw_reward: float | None) -> float:
        return 0.0 if raw_reward is None else 100 * compute_final_reward(raw_reward)

    def is_success(self, raw_reward: float | None) -> bool:
        return raw_reward == 1
