"""The paper's rules for MiniWoB++."""

from pix2act.envs.scoring import Scoring


class MiniWoBScoring(Scoring):
    """As in the paper, the final reward counts towards the value target only for a win."""

    def compute_return(self, steps_left: int, raw_reward: float | None) -> float:
        return super().compute_return(steps_left, raw_reward if self.is_success(raw_reward) else None)


class BinaryScoring(MiniWoBScoring):
    """Removes partial credit, also from stored episodes."""

    def normalize_reward(self, raw_reward: float | None) -> float | None:
        return raw_reward if raw_reward in (None, 1) else -1.0
