"""The tree of states that one episode has reached, which saves environment steps during a search."""

from dataclasses import dataclass, field, replace
from typing import Protocol, Self

from pix2act.actions import Action, Done
from pix2act.envs.base import Environment
from pix2act.envs.rules import get_episode_rules
from pix2act.episodes import MAX_STEPS, EpisodeKey, Observation, PolicyValueOutput
from pix2act.errors import PageError
from pix2act.imaging.overlays import stack_earlier_frames


class Evaluator(Protocol):
    """The policy and value networks, as the search calls them. `earlier_frames` are stacked onto each input."""

    earlier_frames: int

    async def __call__(self, observation: Observation) -> PolicyValueOutput: ...


@dataclass(eq=False)
class State:
    """The result of an action sequence. Equal frames need not be equal states, so the actions identify a state.

    Attributes:
        observation: None if the environment, the step limit or an early `done` ended the episode.
        raw_reward: set only if the environment ended the episode.
    """

    parent: State | None
    action: Action | None
    observation: Observation | None
    raw_reward: float | None = None
    evaluation: PolicyValueOutput | None = None
    children: dict[Action, State] = field(default_factory=dict)

    @property
    def is_terminal(self) -> bool:
        return self.observation is None

    def get_path(self) -> list[State]:
        """The states from the episode's start to this one."""
        states = [self]
        while states[-1].parent:
            states.append(states[-1].parent)
        return states[::-1]

    def get_frames(self) -> list[Observation]:
        return [state.observation for state in self.get_path() if state.observation]

    def release_children(self, keep: State | None = None) -> None:
        """Frees the descendants' frames now: states form reference cycles, and garbage collection is infrequent."""
        for action, child in list(self.children.items()):
            if child is not keep:
                self.children.pop(action).release_children()


class TransitionCache:
    """Memoizes an environment's transitions and the networks' outputs.

    The environment is reset only if the requested state does not descend from `current_state`, and a replay observes
    no frames.

    `uses_done` is the task family's: if True, `done` ends the episode without a reward and without an environment
    step; if False, `done` candidates are removed. If None, `done` is an ordinary action, for the caller to interpret.

    Attributes:
        current_state: the state that the environment is in; None if that is unknown.
        transition_count: the number of distinct transitions so far; replayed steps do not count.
    """

    def __init__(
        self,
        env: Environment,
        key: EpisodeKey,
        evaluator: Evaluator,
        max_steps: int = MAX_STEPS,
        uses_done: bool | None = None,
    ) -> None:
        self.key = key
        self.transition_count = 0
        self._env = env
        self._evaluator = evaluator
        self._max_steps = max_steps
        self._uses_done = uses_done
        self.current_state: State | None = None

    @classmethod
    def from_task(cls, env: Environment, key: EpisodeKey, evaluator: Evaluator) -> Self:
        """A cache that enforces the step limit and the meaning of `done` of the task's family."""
        rules = get_episode_rules(key.task)
        return cls(env, key, evaluator, rules.max_steps, rules.uses_done)

    async def start_episode(self) -> State:
        await self._env.reset(*self.key)
        self.current_state = State(None, None, await self._env.observe())
        return self.current_state

    async def get_successor(self, state: State, action: Action) -> State:
        if self._is_early_done(action):
            return state.children.setdefault(action, State(state, action, None))
        if action not in state.children:
            path = state.get_path()
            await self._replay_path(path)
            reward = await self._env.step(action)
            is_terminal = reward is not None or len(path) >= self._max_steps
            observation = None if is_terminal else await self._env.observe()
            self.current_state = state.children[action] = State(state, action, observation, reward)
            self.transition_count += 1
        return state.children[action]

    async def evaluate_state(self, state: State) -> PolicyValueOutput:
        if state.evaluation is None:
            state.evaluation = await self.evaluate_frames(state.get_frames())
        return state.evaluation

    async def evaluate_frames(self, frames: list[Observation]) -> PolicyValueOutput:
        """The networks' output for the last of an episode's `frames`."""
        output = await self._evaluator(stack_earlier_frames(frames, self._evaluator.earlier_frames))
        if self._uses_done is not False:
            return output
        return replace(output, candidates=[candidate for candidate in output.candidates if candidate.action != Done()])

    async def restore_state(self, state: State) -> None:
        """Brings the environment to `state`, which may be terminal. Replays only if it is in another state."""
        if state.parent and self._is_early_done(state.action):
            state = state.parent
        if self.current_state is state:
            return
        await self._replay_path((state.parent or state).get_path())
        if state.action and (raw_reward := await self._env.step(state.action)) != state.raw_reward:
            self.current_state = None
            raise PageError(f"the page does not replay: expected raw reward {state.raw_reward}, got {raw_reward}")
        self.current_state = state

    def _is_early_done(self, action: Action | None) -> bool:
        """A state with successors precedes the win, so any `done` in it is early."""
        return bool(self._uses_done) and isinstance(action, Done)

    async def _replay_path(self, path: list[State]) -> None:
        if self.current_state not in path:
            await self._env.reset(*self.key)
            self.current_state = path[0]
        for state in path[path.index(self.current_state) + 1 :]:
            assert state.action
            if await self._env.step(state.action) is not None:
                raise PageError("the page does not replay: the same seed and actions ended the episode earlier")
            self.current_state = state
