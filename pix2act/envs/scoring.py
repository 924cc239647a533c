"""How a task turns a raw reward into a score, a success and a value target."""

from pix2act.episodes import STEP_REWARD, compute_score, is_win


class Scoring:
    """The paper's score, and a value target linear in it. Raw rewards are in [-1, 1], or None if unfinished."""

    def normalize_reward(self, raw_reward: float | None) -> float | None:
        """The effective reward, given the one that an environment returned or a shard stores."""
        return raw_reward

    def compute_score(self, raw_reward: float | None) -> float:
        return compute_score(self.normalize_reward(raw_reward))

    def is_success(self, raw_reward: float | None) -> bool:
        return is_win(self.normalize_reward(raw_reward))

    def compute_return(self, steps_left: int, raw_reward: float | None) -> float:
        """The value target of a frame `steps_left` actions before the end."""
        return steps_left * STEP_REWARD + self.compute_score(raw_reward) / 100
