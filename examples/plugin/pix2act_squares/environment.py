"""The task family `squares`: click the red squares, and not the blue ones. Frames are drawn with NumPy."""

import random

import numpy as np

import pix2act
from pix2act.actions import Action, Click
from pix2act.envs.base import Demonstrator, Environment, ExpertLabel, SharedResources, TaskFamily
from pix2act.episodes import Observation, Target
from pix2act.errors import Pix2ActError

GRID_SIZE = 8
SQUARE_SIZE = 8  # pixels; one bucket of the action grid
MAX_RED_COUNT = 9
BLUE_COUNT = 3
RED, BLUE = (220, 40, 40), (40, 80, 220)


class SquaresEnvironment(Environment):
    """A click removes a red square. Removing the last one wins, and clicking a blue one loses."""

    def __init__(self) -> None:
        self.red_cells: list[tuple[int, int]] = []
        self.blue_cells: list[tuple[int, int]] = []

    async def reset(self, task: str, seed: int) -> None:
        cells = [(x, y) for x in range(GRID_SIZE) for y in range(GRID_SIZE)]
        random.Random(seed).shuffle(cells)
        self.blue_cells, self.red_cells = cells[:BLUE_COUNT], cells[BLUE_COUNT:][: parse_red_count(task)]

    async def step(self, action: Action) -> float | None:
        cell = (action.x, action.y) if isinstance(action, Click) else None
        if cell in self.blue_cells:
            return -1.0
        if cell in self.red_cells:
            self.red_cells.remove(cell)
        return None if self.red_cells else 1.0

    async def observe(self) -> Observation:
        cells = np.full((GRID_SIZE, GRID_SIZE, 3), 255, np.uint8)
        for color, positions in ((RED, self.red_cells), (BLUE, self.blue_cells)):
            for x, y in positions:
                cells[y, x] = color
        return Observation(cells.repeat(SQUARE_SIZE, 0).repeat(SQUARE_SIZE, 1))


async def get_expert_label(env: SquaresEnvironment) -> ExpertLabel:
    """Every red square is a correct target."""
    return ExpertLabel(Target(Click(*env.red_cells[0]), np.array(env.red_cells, np.int32)))


def parse_red_count(task: str) -> int:
    count = task.partition(":")[2] or "1"
    if not (count.isdecimal() and 1 <= int(count) <= MAX_RED_COUNT):
        raise Pix2ActError(f"COUNT in squares:COUNT must be from 1 to {MAX_RED_COUNT}, got {count!r}")
    return int(count)


class SquaresFamily(TaskFamily[SquaresEnvironment]):
    """Click every red square: squares (one of them) or squares:COUNT."""

    async def create_environment(self, task: str, resources: SharedResources) -> SquaresEnvironment:
        return SquaresEnvironment()

    def create_demonstrator(self, task: str) -> Demonstrator[SquaresEnvironment]:
        return get_expert_label

    def resolve_task(self, specification: str) -> str:
        count = parse_red_count(specification)
        return "squares" if count == 1 else f"squares:{count}"


pix2act.register_task_family("squares", SquaresFamily())
pix2act.register_suite("squares-easy", ["squares", "squares:2"])
