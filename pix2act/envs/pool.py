"""Runs many episodes on a few environments at once, and continues when an environment fails."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from pix2act.envs.base import SharedResources, TaskFamily
from pix2act.envs.concurrency import ServerSemaphore
from pix2act.envs.registry import close_environment, get_family
from pix2act.episodes import EpisodeKey
from pix2act.errors import PageError, Pix2ActError, TransientError
from pix2act.system.event_loop import run_sync
from pix2act.system.memory import release_freed_memory

_MAX_ATTEMPTS = 4
_RETRY_DELAY_SECONDS = 0.2  # Playwright learns of a dead browser shortly after its pages do
_TRIM_INTERVAL_SECONDS = 15

type EpisodeFunction[T] = Callable[[Any, EpisodeKey], Awaitable[T]]  # its first argument is the environment


class _EpisodeQueue:
    """Keeps each worker on one task for as long as possible, since changing tasks costs a page load."""

    def __init__(self, episode_keys: Iterable[EpisodeKey]) -> None:
        self.keys_by_task: dict[str, deque[EpisodeKey]] = {}
        for key in episode_keys:
            self.keys_by_task.setdefault(key.task, deque()).append(key)
        self._unstarted_tasks = list(self.keys_by_task)

    def __len__(self) -> int:
        return sum(map(len, self.keys_by_task.values()))

    def pop_key(self, previous_key: EpisodeKey | None, can_start: Callable[[str], bool]) -> EpisodeKey | None:
        """None if only tasks at their concurrency limit remain. The workers that are running those finish them."""
        if previous_key and self.keys_by_task[previous_key.task]:
            task = previous_key.task
        elif unstarted_task := next(filter(can_start, self._unstarted_tasks), None):
            self._unstarted_tasks.remove(task := unstarted_task)
        elif tasks := [task for task, keys in self.keys_by_task.items() if keys and can_start(task)]:
            task = max(tasks, key=lambda task: len(self.keys_by_task[task]))
        else:
            return None
        return self.keys_by_task[task].popleft()


def _create_semaphores(families: dict[str, TaskFamily[Any]]) -> dict[str, ServerSemaphore]:
    """Maps each task to a semaphore. Tasks on one server share one, with the lowest of their limits."""
    server_ids = {task: family.get_server_id(task) for task, family in families.items()}
    semaphores = {server_id: ServerSemaphore(server_id, None) for server_id in server_ids.values()}
    for task, family in families.items():
        if (limit := family.get_max_concurrency(task)) is not None:
            if limit < 1:
                raise Pix2ActError(f"{task}: get_max_concurrency must return None or a number >= 1, got {limit}")
            semaphore = semaphores[server_ids[task]]
            semaphore.limit = min(limit, semaphore.limit or limit)
    return {task: semaphores[server_id] for task, server_id in server_ids.items()}


def run_episodes[T](
    episode_keys: Iterable[EpisodeKey],
    run_episode: EpisodeFunction[T],
    on_result: Callable[[EpisodeKey, T | PageError], None],
    concurrency: int,
    should_stop: Callable[[], bool] = lambda: False,
    family: TaskFamily[Any] | None = None,
) -> None:
    """Calls `on_result` exactly once for each episode that starts, with `run_episode`'s result or its `PageError`.

    Args:
        episode_keys: the episodes, of resolved tasks.
        run_episode: runs in the event loop's thread, as does `on_result`.
        on_result: receives results in the order in which they finish.
        concurrency: the most environments. A task's own limit also holds, across processes too.
        should_stop: once it returns True, no further episode starts.
        family: serves every task, in place of the registered families.
    """
    if not (queue := _EpisodeQueue(episode_keys)):
        return
    families = {task: family or get_family(task) for task in queue.keys_by_task}
    for task, task_family in families.items():
        task_family.prepare_task(task)
    semaphores = _create_semaphores(families)
    worker_counts = Counter[ServerSemaphore]()

    def can_start(task: str) -> bool:
        return worker_counts[semaphores[task]] < (semaphores[task].limit or concurrency)

    async def run_worker(resources: SharedResources) -> None:
        env, environment_key, key = None, None, None
        try:
            while not should_stop() and (key := queue.pop_key(key, can_start)):
                worker_counts[semaphore := semaphores[key.task]] += 1
                task_family = families[key.task]
                required_key = task_family, task_family.get_environment_key(key.task)
                if env is None or environment_key != required_key:
                    if env is not None:
                        await env.close()
                    env, environment_key = await task_family.create_environment(key.task, resources), required_key
                async with semaphore.hold_for_episode(key.task):
                    result = await _run_with_retries(run_episode, env, key)
                on_result(key, result)
                if isinstance(result, PageError):
                    await env.close()  # a page in an infinite loop would occupy a core until the run ends
                worker_counts[semaphore] -= 1
        finally:
            if env is not None:
                await close_environment(env)

    async def run_workers() -> None:
        async with SharedResources() as resources:
            workers = [asyncio.ensure_future(run_worker(resources)) for _ in range(min(concurrency, len(queue)))]
            tasks = [*workers, asyncio.ensure_future(_trim_memory_periodically())]
            try:
                await asyncio.gather(*workers)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)

    run_sync(run_workers())


async def _trim_memory_periodically() -> None:
    while True:
        await asyncio.sleep(_TRIM_INTERVAL_SECONDS)
        release_freed_memory()


async def _run_with_retries[T](run_episode: EpisodeFunction[T], env: Any, key: EpisodeKey) -> T | PageError:
    attempts_left = _MAX_ATTEMPTS
    while True:
        attempts_left -= 1
        await asyncio.sleep(0)  # an environment that never awaits must still be cancellable
        try:
            return await run_episode(env, key)
        except PageError as error:
            if not (attempts_left and isinstance(error, TransientError)):
                return error
            await asyncio.sleep(_RETRY_DELAY_SECONDS)
