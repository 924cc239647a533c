"""A direct implementation of the paper's MCTS, as a baseline and as a reference for tests.

It shares no code with `pix2act.search`. A state is a list of actions, restored by a reset and a replay each time.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from pix2act.actions import Action
from pix2act.episodes import Observation, PolicyValueOutput

SIMULATIONS, EXPLORATION, VALUE_WEIGHT, ROLLOUT_STEPS, MAX_STEPS, STEP_COST = 16, 0.1, 0.1, 20, 30, 1 / 30


class BlockingEnvironment(Protocol):
    def reset(self) -> Observation: ...

    def step(self, action: Action) -> tuple[Observation, float | None]: ...


@dataclass
class PlainNode:
    actions: list[Action]
    raw_reward: float | None
    value: float
    priors: dict[Action, float] = field(default_factory=dict)
    children: dict[Action, PlainNode] = field(default_factory=dict)
    returns: dict[Action, list[float]] = field(default_factory=dict)


def run_plain_search(
    env: BlockingEnvironment, evaluate: Callable[[Observation], PolicyValueOutput]
) -> tuple[list[Action], float | None]:
    """Returns the actions taken and the raw reward."""

    def expand_node(actions: list[Action]) -> PlainNode:
        frame, reward, tried_pairs = env.reset(), None, set()
        for action in actions:
            tried_pairs.add((frame.digest, action))
            frame, reward = env.step(action)
        if reward is not None or len(actions) == MAX_STEPS:
            return PlainNode(actions, reward, 0 if reward is None else (reward + 1) / 2)
        output, step_count = evaluate(frame), 0
        while reward is None and step_count < min(ROLLOUT_STEPS, MAX_STEPS - len(actions)):
            untried_actions = [
                candidate.action
                for candidate in evaluate(frame).candidates
                if (frame.digest, candidate.action) not in tried_pairs
            ]
            if not untried_actions:
                break
            tried_pairs.add((frame.digest, untried_actions[0]))
            frame, reward = env.step(untried_actions[0])
            step_count += 1
        rollout = max((0 if reward is None else (reward + 1) / 2) - step_count * STEP_COST, 0)
        priors = {candidate.action: candidate.probability for candidate in output.candidates}
        value = VALUE_WEIGHT * output.value + (1 - VALUE_WEIGHT) * rollout
        return PlainNode(actions, None, value, priors, returns={action: [] for action in priors})

    def count_visits(node: PlainNode) -> int:
        return sum(map(len, node.returns.values()))

    def compute_mean_return(node: PlainNode, action: Action) -> float:
        returns = node.returns[action]
        return sum(returns) / len(returns) if returns else node.value

    def run_simulation(node: PlainNode) -> float:
        if not node.priors:
            return node.value
        scale = EXPLORATION * math.sqrt(count_visits(node) + 1)
        action = max(
            node.priors,
            key=lambda candidate_action: (
                compute_mean_return(node, candidate_action)
                + scale * node.priors[candidate_action] / (len(node.returns[candidate_action]) + 1)
            ),
        )
        if action in node.children:
            result = run_simulation(node.children[action])
        else:
            node.children[action] = expand_node([*node.actions, action])
            result = node.children[action].value
        node.returns[action].append(result - STEP_COST)
        return result - STEP_COST

    root = expand_node([])
    while root.priors:
        while count_visits(root) < SIMULATIONS:
            run_simulation(root)
        ranks = {action: (len(root.returns[action]), compute_mean_return(root, action)) for action in root.priors}
        root = root.children[max(ranks, key=ranks.__getitem__)]
    return root.actions, root.raw_reward
