"""Limits the number of episodes that use one server at once, across tasks and processes."""

import asyncio
import hashlib
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

lazy from filelock import FileLock, Timeout
lazy from platformdirs import user_cache_path

from pix2act.errors import Pix2ActError, add_error_context

WAIT_TIMEOUT_SECONDS = 10.0  # after it, an episode logs a warning and a reservation fails
_POLL_SECONDS = 0.02

_reservation_counts = Counter[str]()  # by server id, in this process

log = logging.getLogger(__name__)


class ServerSemaphore:
    """An inter-process semaphore made of file locks, which are released even if their process is killed.

    A `limit` of 1 takes slot 0, which excludes every other slot. Any other takes one of the slots 1 to `limit`.
    With a `limit` of None nothing is locked.
    """

    def __init__(self, server_id: str, limit: int | None) -> None:
        self.server_id = server_id
        self.limit = limit

    @asynccontextmanager
    async def hold_for_episode(self, task: str) -> AsyncIterator[None]:
        """Waits for a slot without a timeout, unless this process has reserved them all."""

        def report_wait() -> None:
            if _reservation_counts[self.server_id] >= (self.limit or 1):
                raise self._create_busy_error(task)
            log.warning("%s: concurrency is %d; waiting for another run on %s", task, self.limit, self.server_id)

        with await self._wait_for_slot(report_wait):
            yield

    @asynccontextmanager
    async def reserve_slot(self, task: str) -> AsyncIterator[None]:
        """For an environment that its caller steps. It has a timeout: the members of a vector would deadlock."""

        def raise_busy_error() -> None:
            raise self._create_busy_error(task)

        with await self._wait_for_slot(raise_busy_error):
            _reservation_counts[self.server_id] += 1
            try:
                yield
            finally:
                _reservation_counts[self.server_id] -= 1

    def try_acquire_slot(self) -> ExitStack | None:
        """Returns the held slot, which `close` releases, or None if no slot is free."""
        if self.limit is None:
            return ExitStack()
        excluded_paths = self._directory.glob("slot-*") if self.limit == 1 else [self._directory / "slot-0"]
        if not all(map(_is_unlocked, excluded_paths)):
            return None
        indices = [0] if self.limit == 1 else range(1, self.limit + 1)
        return next(filter(None, (_try_lock(self._directory / f"slot-{index}") for index in indices)), None)

    @property
    def _directory(self) -> Path:
        return user_cache_path("pix2act") / "locks" / hashlib.sha256(self.server_id.encode()).hexdigest()[:16]

    async def _wait_for_slot(self, on_timeout: Callable[[], None]) -> ExitStack:
        if self.limit is None:
            return ExitStack()
        deadline: float | None = time.monotonic() + WAIT_TIMEOUT_SECONDS

        async def poll_lock(try_acquire: Callable[[], ExitStack | None]) -> ExitStack:
            nonlocal deadline
            while not (lock := try_acquire()):
                if deadline and time.monotonic() > deadline:
                    deadline = None
                    on_timeout()
                await asyncio.sleep(_POLL_SECONDS)
            return lock

        # The next in line holds the turnstile, so a process cannot starve it by taking its own slot again.
        with await poll_lock(lambda: _try_lock(self._directory / "turnstile")):
            return await poll_lock(self.try_acquire_slot)

    def _create_busy_error(self, task: str) -> Pix2ActError:
        return Pix2ActError(
            f"{task}: concurrency is {self.limit}, and other environments or runs are using {self.server_id}; "
            "close one, or give each its own server"
        )


def _try_lock(path: Path) -> ExitStack | None:
    lock, held_lock = FileLock(path, blocking=False, thread_local=False), ExitStack()
    with add_error_context(f"cannot write {path}", OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            held_lock.enter_context(lock)
        except Timeout:
            return None
    return held_lock


def _is_unlocked(path: Path) -> bool:
    if lock := _try_lock(path):
        lock.close()
    return lock is not None
