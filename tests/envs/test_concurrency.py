import asyncio
import subprocess
import sys
from collections import Counter

import pytest

from pix2act.envs import concurrency, registry
from pix2act.envs.base import Environment, TaskFamily
from pix2act.envs.concurrency import ServerSemaphore
from pix2act.envs.pool import run_episodes
from pix2act.episodes import EpisodeKey
from pix2act.errors import Pix2ActError

HOLDER_SCRIPT = """
from pix2act.envs.concurrency import ServerSemaphore
with ServerSemaphore("shop", 1).try_acquire_slot():
    print("locked", flush=True)
    input()
"""


class IdleEnvironment(Environment):
    async def reset(self, task, seed): ...
    async def step(self, action): ...
    async def observe(self): ...


class LimitedFamily(TaskFamily):
    """Serves the tasks SERVER:LIMIT, where a LIMIT of 0 means none."""

    async def create_environment(self, task, resources):
        return IdleEnvironment()

    def get_max_concurrency(self, task):
        return int(task.split(":")[1]) or None

    def get_server_id(self, task):
        return task.split(":")[0]


@pytest.fixture(autouse=True)
def configure_locks(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(concurrency, "WAIT_TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(registry, "get_family", lambda _: LimitedFamily())


def test_the_pool_limits_each_server_and_gives_other_tasks_the_remaining_workers():
    running_counts, snapshots, finished_keys = Counter(), [], []

    async def run_episode(_, key):
        running_counts[server_id := key.task.split(":")[0]] += 1
        snapshots.append(running_counts.copy())
        await asyncio.sleep(0.02)
        running_counts[server_id] -= 1

    tasks = ["shop:0", "shop:1", "shop:4", "crm:2", "static:0"]
    keys = [EpisodeKey(task, seed) for task in tasks for seed in range(6)]
    run_episodes(keys, run_episode, lambda key, _: finished_keys.append(key), 6, family=LimitedFamily())
    assert sorted(finished_keys) == sorted(keys)
    assert [max(counts[server_id] for counts in snapshots) for server_id in ("shop", "crm")] == [1, 2]
    assert snapshots[5] == {"shop": 1, "crm": 2, "static": 3}


def test_a_limit_of_one_excludes_every_other_limit():
    exclusive, shared = ServerSemaphore("shop", 1), ServerSemaphore("shop", 2)
    with shared.try_acquire_slot():
        assert exclusive.try_acquire_slot() is None
        with shared.try_acquire_slot():
            assert shared.try_acquire_slot() is None
    with exclusive.try_acquire_slot():
        assert shared.try_acquire_slot() is None


def test_two_runs_alternate():
    names = []

    async def run_series(name):
        for _ in range(3):
            async with ServerSemaphore("shop", 1).hold_for_episode(name):
                names.append(name)
                await asyncio.sleep(0.06)

    async def run_both():
        await asyncio.gather(run_series("a"), run_series("b"))

    asyncio.run(run_both())
    assert "".join(names) == "ababab"


def test_an_episode_waits_for_another_process_until_it_is_killed(caplog):
    async def run_episode(holder):
        asyncio.get_running_loop().call_later(0.5, lambda: (holder.kill(), holder.wait()))
        async with ServerSemaphore("shop", 1).hold_for_episode("orders"):
            return holder.poll()

    command = [sys.executable, "-c", HOLDER_SCRIPT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "locked\n"
        assert asyncio.run(run_episode(holder)) is not None
    assert "orders: concurrency is 1; waiting for another run on shop" in caplog.text


def test_what_would_deadlock_on_an_open_environment_is_refused():
    async def open_environments():
        async with registry.open_environment("shop:1"):
            with pytest.raises(Pix2ActError, match="shop:1: concurrency is 1, and other environments"):
                await registry.open_environment("shop:1").__aenter__()
            with pytest.raises(Pix2ActError, match="shop:1: concurrency is 1, and other environments"):
                run_episodes([EpisodeKey("shop:1", 0)], None, None, 1, family=LimitedFamily())
        async with registry.open_environment("shop:1") as env:
            return env

    assert isinstance(asyncio.run(open_environments()), IdleEnvironment)
