"""Runs coroutines from synchronous code, whether or not the calling thread has a running event loop."""

import asyncio
from collections.abc import Callable, Collection, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, Self

lazy from anyio.from_thread import start_blocking_portal

CLEANUP_TIMEOUT_SECONDS = 30  # for an interrupted coroutine
SHUTDOWN_TIMEOUT_SECONDS = 1  # for the tasks that are pending when a loop closes


class BackgroundLoop:
    """An event loop in a daemon thread, which runs until `close` or process exit.

    Signals are delivered to the calling thread, so SIGINT and SIGTERM never raise inside a coroutine.
    """

    def __init__(self) -> None:
        self._exit_stack = ExitStack()
        self._portal = self._exit_stack.enter_context(
            start_blocking_portal(backend_options={"loop_factory": _create_loop}, name="pix2act-event-loop")
        )
        self._portal.start_task_soon(self._hold_reference)
        self._portal_tasks = self._portal.call(asyncio.all_tasks)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run[T](self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Returns the result of `coroutine`. If interrupted, cancels it and waits for its cleanup."""
        # A plain asyncio task, because anyio's cancel scopes would also cancel each `await` in its `finally` blocks.
        task = self._portal.call(_start_task, coroutine)
        try:
            self._portal.call(asyncio.wait, [task])
        except BaseException:
            self._portal.call(_cancel_tasks, [task], CLEANUP_TIMEOUT_SECONDS)
            raise
        return task.result()

    def close(self) -> None:
        self._portal.call(_cancel_pending_tasks, self._portal_tasks)
        self._exit_stack.close()

    async def _hold_reference(self) -> None:
        """Keeps `self` alive. Garbage collection would stop the portal, which deadlocks at interpreter shutdown."""
        await self._portal.sleep_until_stopped()


class CallerLoop:
    """An event loop that runs in the calling thread, and only during `run`.

    Use it for many short calls, such as Gymnasium steps, where two thread switches would cost a tenth of each.
    """

    def __init__(self) -> None:
        self._runner = asyncio.Runner(loop_factory=_create_loop)

    def run[T](self, coroutine: Coroutine[Any, Any, T]) -> T:
        return _call_outside_loop(lambda: self._runner.run(coroutine))

    def close(self) -> None:
        self.run(_cancel_pending_tasks())
        _call_outside_loop(self._runner.close)


def run_sync[T](coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs `coroutine` on a temporary `BackgroundLoop`."""
    with BackgroundLoop() as loop:
        return loop.run(coroutine)


def _create_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(_on_loop_error)
    return loop


def _on_loop_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    # Playwright never retrieves this exception when its driver is killed, and `Browser` already handles that case.
    if "Connection closed while reading from the driver" not in str(context.get("exception")):
        loop.default_exception_handler(context)


def _call_outside_loop[T](function: Callable[[], T]) -> T:
    """Calls `function` in another thread if this thread has a running loop, as in a notebook: loops cannot nest."""
    if asyncio._get_running_loop() is None:
        return function()
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(function).result()


async def _start_task[T](coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    return asyncio.create_task(coroutine)


async def _cancel_tasks(tasks: Collection[asyncio.Task[Any]], timeout_seconds: float) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=timeout_seconds)


async def _cancel_pending_tasks(excluded_tasks: Collection[asyncio.Task[Any]] = ()) -> None:
    """Cancels repeatedly, because `asyncio.Runner` cancels once and then waits for cleanup without a timeout."""
    while tasks := asyncio.all_tasks() - {asyncio.current_task(), *excluded_tasks}:
        await _cancel_tasks(tasks, SHUTDOWN_TIMEOUT_SECONDS)
