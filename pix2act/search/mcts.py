"""Monte Carlo tree search, with the PUCT selection rule and the constants of Shaw et al. (2023)."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from pix2act.actions import Candidate
from pix2act.episodes import STEP_REWARD, compute_final_reward, is_win
from pix2act.errors import Pix2ActError
from pix2act.search.greedy import run_greedy
from pix2act.search.transition_cache import State, TransitionCache


@dataclass(frozen=True)
class SearchSettings:
    """The tree search's hyperparameters. The defaults are the paper's.

    Args:
        simulations: Each move searches until the root has this many visits.
        beams: The number of the policy's top actions that become a node's edges.
        exploration: The PUCT constant, which weights the policy's prior.
        value_weight: The value network's weight in a new leaf's value; a greedy rollout has the remaining weight.
        rollout_steps: The maximum length of a rollout.
        max_transitions: After this many distinct environment transitions, the episode is finished greedily.
        min_probability: Actions with a lower prior are pruned, except for each node's most probable action.
        first_win: Returns the first winning trajectory found, and prunes subtrees in which every action loses.
    """

    simulations: int = 16
    beams: int = 8
    exploration: float = 0.1
    value_weight: float = 0.1
    rollout_steps: int = 20
    max_transitions: int | None = None
    min_probability: float = 0.0
    first_win: bool = False

    def __post_init__(self) -> None:
        for name, minimum in (("simulations", 1), ("beams", 1), ("rollout_steps", 0)):
            if (value := getattr(self, name)) < minimum:
                raise Pix2ActError(f"{name} must be >= {minimum}, got {value}")
        for name in ("value_weight", "min_probability"):
            if not 0 <= (value := getattr(self, name)) <= 1:
                raise Pix2ActError(f"{name} must be in [0, 1], got {value}")


@dataclass(eq=False)
class Edge:
    candidate: Candidate
    visits: int = 0
    total_return: float = 0.0
    child: Node | None = None

    @property
    def mean_return(self) -> float:
        return self.total_return / self.visits if self.visits else -math.inf


@dataclass(eq=False)
class Node:
    """`value` is the estimate made when the node was added. A terminal node has no edges.

    `is_lost` is True if every continuation is a proven loss. It is tracked only with `first_win`.
    """

    state: State
    value: float
    edges: list[Edge] = field(default_factory=list)
    is_lost: bool = False

    @property
    def open_edges(self) -> list[Edge]:
        return [edge for edge in self.edges if not (edge.child and edge.child.is_lost)]

    @property
    def visits(self) -> int:
        return sum(edge.visits for edge in self.edges)


class SearchResult(NamedTuple):
    """The episode's last state, and a snapshot of the root's edges at each searched move."""

    state: State
    root_edges: list[list[Edge]]


class TreeSearch:
    """Searches one episode. The subtree of the best_edge action is reused for the next move."""

    def __init__(self, cache: TransitionCache, settings: SearchSettings) -> None:
        self._cache = cache
        self._settings = settings
        self._winning_state: State | None = None

    async def run_episode(self, start: State) -> SearchResult:
        """Searches and acts from `start` until the episode ends."""
        root = await self._expand_node(start)
        root_edges: list[list[Edge]] = []
        while root.edges:
            while root.visits < self._settings.simulations and not (self._should_stop or root.is_lost):
                await self._run_simulation(root)
            if self._winning_state:
                return SearchResult(self._winning_state, root_edges)
            best_edge = max(root.open_edges or root.edges, key=lambda edge: (edge.visits, edge.mean_return))
            if best_edge.child is None:
                break
            root_edges.append([Edge(edge.candidate, edge.visits, edge.total_return) for edge in root.edges])
            root.state.release_children(keep=best_edge.child.state)
            root = best_edge.child
        return SearchResult((await run_greedy(self._cache, root.state)).state, root_edges)

    async def _run_simulation(self, root: Node) -> None:
        """Selection down to a new or terminal node, expansion, and backup of its value."""
        node, path = root, []
        while node.edges:
            edge = self._select_edge(node)
            path.append((node, edge))
            if edge.child is None:
                successor = await self._cache.get_successor(node.state, edge.candidate.action)
                node = edge.child = await self._expand_node(successor)
                break
            node = edge.child
        for distance, (parent, edge) in enumerate(reversed(path), 1):
            parent.is_lost = not parent.open_edges
            edge.visits += 1
            edge.total_return += node.value + distance * STEP_REWARD

    def _select_edge(self, node: Node) -> Edge:
        """PUCT: maximizes Q + c P sqrt(N + 1) / (n + 1). An unvisited edge's Q is the node's value."""
        scale = self._settings.exploration * math.sqrt(node.visits + 1)

        def compute_puct_score(edge: Edge) -> float:
            mean_return = edge.mean_return if edge.visits else node.value
            return mean_return + scale * edge.candidate.probability / (edge.visits + 1)

        return max(node.open_edges, key=compute_puct_score)

    async def _expand_node(self, state: State) -> Node:
        if state.is_terminal:
            self._record_win(state)
            return Node(
                state, _compute_terminal_reward(state), is_lost=self._settings.first_win and not self._winning_state
            )
        evaluation, weight = await self._cache.evaluate_state(state), self._settings.value_weight
        end, step_count = await run_greedy(self._cache, state, self._settings.rollout_steps if weight < 1 else 0)
        self._record_win(end)
        rollout_return = max(step_count * STEP_REWARD + _compute_terminal_reward(end), 0)
        edges = [
            Edge(candidate)
            for rank, candidate in enumerate(evaluation.candidates[: self._settings.beams])
            if not rank or candidate.probability >= self._settings.min_probability
        ]
        return Node(state, weight * evaluation.value + (1 - weight) * rollout_return, edges)

    def _record_win(self, state: State) -> None:
        if self._settings.first_win and is_win(state.raw_reward):
            self._winning_state = state

    @property
    def _should_stop(self) -> bool:
        limit = self._settings.max_transitions
        return self._winning_state is not None or (limit is not None and self._cache.transition_count >= limit)


def _compute_terminal_reward(state: State) -> float:
    return 0.0 if state.raw_reward is None else compute_final_reward(state.raw_reward)
