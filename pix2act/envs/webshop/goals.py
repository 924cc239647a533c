"""Goals, their three splits, and the mapping from seeds to goals."""

import math
import random
from dataclasses import dataclass
from typing import NamedTuple

from pix2act.envs.webshop.products import Product, Request
from pix2act.episodes import Seeds, is_training_seed
from pix2act.errors import Pix2ActError

PRICE_CLAUSE = ", and price lower than"
_PRICE_CAPS = range(10, 1000, 10)


class GoalOption(NamedTuple):
    """`name` is None in a human-written instruction, which lists only values."""

    name: str | None
    value: str


@dataclass(frozen=True)
class Goal:
    instruction: str
    product: Product
    attributes: list[str]
    options: list[GoalOption]
    price_cap: float


@dataclass(frozen=True)
class Splits:
    """The number of goals in each split. Goals are numbered consecutively, in the order of these fields."""

    test: int
    development: int
    training: int

    @classmethod
    def from_official_count(cls, goal_count: int = 12_087) -> Splits:
        return cls(500, 1000, goal_count - 1500)

    @property
    def first_training_goal(self) -> int:
        return self.test + self.development

    def get_goal_number(self, seed: int) -> int:
        """Consecutive seeds cycle through one split's goals."""
        if is_training_seed(seed):
            name, first_goal, count, first_seed = (
                "training",
                self.first_training_goal,
                self.training,
                Seeds.DEMONSTRATION,
            )
        elif Seeds.DEVELOPMENT <= seed < Seeds.EVALUATION:
            name, first_goal, count, first_seed = "development", self.test, self.development, Seeds.DEVELOPMENT
        else:
            name, first_goal, count, first_seed = "test", 0, self.test, Seeds.EVALUATION
        if not count:
            raise Pix2ActError(f"this WebShop catalogue is too small to have a {name} goal")
        return first_goal + (seed - first_seed) % count

    def get_training_seed(self, goal: int, repeat: int) -> int:
        """The seed of a training goal in cycle `repeat`, counted from 0."""
        return Seeds.DEMONSTRATION + repeat * self.training + goal - self.first_training_goal


def count_choices(product: Product) -> int:
    """The number of combinations of one value per option."""
    return math.prod(map(len, product.options.values()))


def create_goal(product: Product, request: Request, choice: int) -> Goal:
    """`choice`, below `count_choices`, selects the options of a request that names none."""
    text = request.text
    options = [GoalOption(None, value) for value in request.options or []]
    if request.options is None and product.options:
        for name, values in sorted(product.options.items()):
            choice, index = divmod(choice, len(values))
            options.append(GoalOption(name, values[index]))
        text += " with " + ", and ".join(f"{name}: {value}" for name, value in options)
    caps = [cap for cap in _PRICE_CAPS if cap > product.price][:4]
    if len(caps) < 2:
        return Goal(text, product, request.attributes, options, math.inf)
    cap = max(random.Random(f"cap {product.asin} {request.text}").sample(caps, 2))
    return Goal(f"{text}{PRICE_CLAUSE} {cap:.2f} dollars", product, request.attributes, options, cap)
