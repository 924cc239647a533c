"""The contracts between a task and the rest of the package. The docstrings here are the specification."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

from pix2act.actions import Action
from pix2act.envs.scoring import Scoring
from pix2act.episodes import MAX_STEPS, Layout, Observation, Target
from pix2act.errors import Pix2ActError


class StepResult(NamedTuple):
    """`raw_reward` is None while the episode continues."""

    raw_reward: float | None
    observation: Observation


@dataclass(frozen=True)
class ExpertLabel:
    """The target for the current frame, and the boxes (left, top, right, bottom, in page pixels) that justify it."""

    target: Target
    marks: Sequence[Sequence[int]] = ()


class Environment(Protocol):
    """Runs one episode at a time. This is all that collection, search, evaluation and reports require.

    The same task, seed and actions give the same pixels and reward, whatever episode ran before, however long the
    caller pauses, and whether or not it observes. Any method may raise `PageError`, which fails only the episode;
    `reset` recovers from it. Many environments share one event loop, so no method should block for long.

    A subclass inherits defaults for all but `reset`, `step` and `observe`.
    """

    @abstractmethod
    async def reset(self, task: str, seed: int) -> None:
        """Starts an episode. `seed` may be as large as 2^63."""

    @abstractmethod
    async def step(self, action: Action) -> float | None:
        """Returns the raw reward in [-1, 1] if `action` ended the episode, and None otherwise.

        It accepts every action on the frame's grid, and ignores those that have no meaning.
        """

    @abstractmethod
    async def observe(self) -> Observation:
        """The current frame, also after the last step. Separate from `step`, because a replay needs no frames."""

    @property
    def fingerprint(self) -> str:
        """Identifies what else the pixels depend on, such as a renderer's version. Stored with each episode."""
        return ""

    def require_safe_to_repeat(self) -> None:
        """Raises `Pix2ActError` if wrong or repeated actions can do harm. Called before search and action noise."""
        return

    async def close(self) -> None:
        """Releases resources. A later `reset` acquires them again."""
        return


@runtime_checkable
class DomEnvironment(Environment, Protocol):
    """An environment that can describe its frames, which gives training denser labels. Agents never see them.

    Attributes:
        instruction: the text in the frame's header; None if the page shows its own.
        randomize_style: set by collection, to allow `reset` to vary fonts and the like.
    """

    instruction: str | None = None
    randomize_style: bool = False

    @abstractmethod
    async def read_layout(self, marks: Sequence[Sequence[int]] = ()) -> Layout:
        """Parsing labels for the current frame. `marks` are in page pixels, and the result in frame pixels."""

    async def find_control(self, x: float, y: float) -> ExpertLabel | None:
        """A click on the control at a page pixel; None if there is none, or if the exact position matters."""
        return None

    async def read_instruction(self) -> str | None:
        """The instruction as text, also if the page shows its own. It is stored for people and other tools."""
        return self.instruction

    def has_secret(self, text: str) -> bool:
        """Whether typing `text` would type a secret."""
        return False

    async def step_and_observe(self, action: Action) -> StepResult:
        """`step`, then `observe`. An override can overlap the two."""
        return StepResult(await self.step(action), await self.observe())

    async def observe_final_frame(self) -> Observation:
        """The frame that a report shows after the episode has ended."""
        return await self.observe()


# Labels the environment's current state; None means that the episode can no longer be won.
type Demonstrator[E] = Callable[[E], Awaitable[ExpertLabel | None]]


class SharedResources(AsyncExitStack):
    """What the environments of one run share, such as a browser. Each resource is opened on first use."""

    def __init__(self) -> None:
        super().__init__()
        self._resources: dict[object, Any] = {}
        self._lock = asyncio.Lock()

    async def acquire_resource[T](self, factory: Callable[[], AbstractAsyncContextManager[T]]) -> T:
        """Enters `factory()` once for each `factory`; it is exited when the run ends."""
        async with self._lock:
            if factory not in self._resources:
                self._resources[factory] = await self.enter_async_context(factory())
        return self._resources[factory]


class TaskFamily[E: Environment](ABC):
    """Tasks that share an environment class. Registered as `acme`, it serves the tasks `acme` and `acme:OPTION`.

    The first line of a subclass's docstring is its description in `pix2act tasks`.

    Attributes:
        has_trusted_demonstrator: if False, an episode that the demonstrator loses is stored without targets.
        uses_done: if True, the frame after a win is labeled `done`, and an earlier `done` loses the episode.
            Otherwise the agent's `done` candidates are ignored.
    """

    has_trusted_demonstrator = True
    uses_done = False

    @abstractmethod
    async def create_environment(self, task: str, resources: SharedResources) -> E:
        """A new environment for `task`. Several exist at once."""

    def create_demonstrator(self, task: str) -> Demonstrator[E]:
        """A function of the environment's state alone, so that it can label any state that a policy reaches."""
        raise Pix2ActError(f"{task} has no scripted demonstrator; `pix2act record` takes demonstrations from you")

    def list_tasks(self) -> Collection[str]:
        """The tasks that `pix2act tasks` lists; by default, the registered name. A name needs no prefix."""
        return ()

    def matches_task(self, specification: str) -> bool:
        """Whether the family serves a task that does not start with its registered name."""
        return specification in self.list_tasks()

    def resolve_task(self, specification: str) -> str:
        """The name under which the task is stored. Raises `Pix2ActError` for a bad option, and starts nothing."""
        return specification

    def prepare_task(self, task: str) -> None:
        """Blocking set-up before a run's first environment, such as starting a server. It must be idempotent."""
        return

    def get_scoring(self, task: str) -> Scoring:
        """`task` may be the name of a stored episode's task that is no longer available."""
        return Scoring()

    def get_max_steps(self, task: str) -> int:
        """The most actions in an episode, not counting `done`."""
        return MAX_STEPS

    def get_max_concurrency(self, task: str) -> int | None:
        """The most episodes of `task` that may run at once; None for no limit."""
        return None

    def get_server_id(self, task: str) -> str:
        """Tasks with equal ids share one concurrency limit, across processes too."""
        return task

    def get_environment_key(self, task: str) -> str:
        """Tasks with equal keys can reuse one environment."""
        return task

    def read_definition(self, task: str) -> Iterable[bytes]:
        """Content that changes when the task does. An evaluation resumes only if it is unchanged."""
        return ()
