"""Collection and evaluation with real browsers and processes, under injected faults."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from multiprocessing import resource_tracker

import psutil
import pytest
from playwright.async_api import async_playwright
from support.agents import create_clicking_agent, write_coin_task

from benchmarks.soak import get_process_role
from pix2act.actions import Click
from pix2act.browser import chromium as browser_module
from pix2act.browser import tab as tab_module
from pix2act.cli import main
from pix2act.collection import demonstrations as collection
from pix2act.data.store import EpisodeStore
from pix2act.envs.pool import run_episodes
from pix2act.episodes import EpisodeKey, Seeds
from pix2act.errors import PageError
from pix2act.evaluation.resume_log import ResumeLog
from pix2act.system.event_loop import run_sync
from pix2act.system.files import lock_directory


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition, timeout_seconds=120):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def list_processes():
    """A function that lists the processes started by this test. Teardown checks that all have exited."""
    resource_tracker.ensure_running()  # it lives as long as pytest, and the first lock of a progress bar starts it
    existing, seen = set(psutil.Process().children()), set()

    def list_descendants():
        children = [child for child in psutil.Process().children() if child not in existing]
        processes = [process for child in children for process in (child, *child.children(recursive=True))]
        seen.update(processes)
        return processes

    yield list_descendants
    list_descendants()
    try:
        wait_until(lambda: not any(map(is_alive, seen)), 45)
    finally:
        for process in filter(is_alive, seen):
            process.kill()


def get_browser_path():
    async def get_downloaded_path():
        async with async_playwright() as playwright:
            return playwright.chromium.executable_path

    return browser_module.find_browser() or run_sync(get_downloaded_path())


def create_collect_arguments(out, episodes):
    return ["collect", "--tasks", "click-test", "--episodes", str(episodes), "--out", str(out), "--pages", "2"]


def list_stored_indices(directory):
    return sorted(key.seed - Seeds.DEMONSTRATION for key in EpisodeStore(directory).list_keys())


def start_command(arguments):
    command = [sys.executable, "-m", "pix2act", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)


def test_a_killed_page_browser_or_driver_neither_loses_nor_duplicates_episodes(tmp_path, monkeypatch, list_processes):
    target_roles, killed = {2: "page", 8: "browser", 14: "driver"}, []
    run_demonstration = collection.run_demonstration

    async def kill_and_run_demonstration(env, key, *args):
        if target_role := target_roles.pop(key.seed - Seeds.DEMONSTRATION, None):
            await env.reset(*key)
            for process in list_processes():
                if get_process_role(process) == target_role:
                    process.kill()
                    killed.append(target_role)
        return await run_demonstration(env, key, *args)

    monkeypatch.setattr(collection, "run_demonstration", kill_and_run_demonstration)
    summary = collection.collect_demonstrations(["click-test"], 20, tmp_path, noise_probability=0, concurrency=2)
    assert set(killed) == {"page", "browser", "driver"}
    assert (len(summary.errors), summary.win_count) == (0, 20)
    assert list_stored_indices(tmp_path) == list(range(20))


def test_a_hanging_page_fails_only_its_own_episode(monkeypatch, list_processes):
    async def run_episode(env, key):
        await env.reset(*key)
        list_processes()
        with monkeypatch.context() as patch:
            if key.seed == 1:
                await env.tab.evaluate_expression("onmousedown = () => { for (;;); }; 0")
                patch.setattr(tab_module, "CALL_TIMEOUT_SECONDS", 1.5)
            await env.step(Click(0, 0))
        return "finished"

    results = {}
    run_episodes([EpisodeKey("click-test", seed) for seed in range(3)], run_episode, results.__setitem__, concurrency=1)
    first, hung, last = results.values()
    assert first == last == "finished"
    assert isinstance(hung, PageError) and "did not answer" in str(hung)


@pytest.mark.skipif(sys.platform != "linux", reason="scheduling policies are Linux's")
def test_only_the_browser_gets_batch_scheduling(list_processes):
    async def run_episode(env, key):
        await env.reset(*key)
        return {
            get_process_role(process): os.sched_getscheduler(process.pid)
            for process in list_processes()
            if get_process_role(process)
        }

    before, results = os.sched_getscheduler(0), []
    run_episodes([EpisodeKey("click-test", 0)], run_episode, lambda key, result: results.append(result), concurrency=1)
    inherited = os.SCHED_BATCH if before == os.SCHED_OTHER else before
    assert results == [dict.fromkeys(("driver", "browser", "page"), inherited)]
    assert os.sched_getscheduler(0) == before


def test_the_browser_starts_where_batch_scheduling_is_forbidden(monkeypatch, tmp_path):
    def deny_permission(*_):
        raise PermissionError

    monkeypatch.setattr(os, "sched_setscheduler", deny_permission, raising=False)
    assert collection.collect_demonstrations(["click-test"], 1, tmp_path, noise_probability=0).win_count == 1


def test_an_exception_stops_the_browser_before_it_is_raised(list_processes):
    processes = []

    async def run_episode(env, key):
        await env.reset(*key)
        processes.extend(process for process in list_processes() if get_process_role(process) in ("browser", "driver"))
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run_episodes([EpisodeKey("click-test", 0)], run_episode, print, concurrency=1)
    assert processes and not any(map(is_alive, processes))


# A terminal and a job scheduler signal the whole group, which includes Playwright's driver.
STOP_METHODS = {
    "ctrl-c": lambda pid: os.killpg(pid, signal.SIGINT),
    "sigterm": lambda pid: os.kill(pid, signal.SIGTERM),
    "sigterm to the group": lambda pid: os.killpg(pid, signal.SIGTERM),
    "kill -9": lambda pid: os.kill(pid, signal.SIGKILL),
}


def stop_process(process, method, list_processes):
    assert "browser" in map(get_process_role, list_processes())
    STOP_METHODS[method](process.pid)
    stderr = process.communicate(timeout=60)[1]
    if method != "kill -9":
        assert process.returncode == 130
        lines = [line for line in stderr.splitlines() if line and "episode" not in line and "browser died" not in line]
        assert lines == ["pix2act: stopped; the same command resumes from here"]


@pytest.mark.parametrize("method", STOP_METHODS)
def test_a_stopped_collection_resumes(tmp_path, method, list_processes):
    process = start_command(create_collect_arguments(tmp_path, 100_000))
    wait_until(EpisodeStore(tmp_path).list_shard_paths)
    with pytest.raises(SystemExit, match="another run is writing to"):
        main(create_collect_arguments(tmp_path, 1))
    stop_process(process, method, list_processes)
    before = list_stored_indices(tmp_path)
    assert len(before) >= 16

    (tmp_path / ".cut-short.arrow.partial").write_bytes(b"ARROW")
    main(create_collect_arguments(tmp_path, before[-1] + 3))
    assert list_stored_indices(tmp_path) == list(range(before[-1] + 3))
    assert not list(tmp_path.glob(".*.partial"))


@pytest.mark.parametrize("method", ["ctrl-c", "kill -9"])
def test_a_stopped_evaluation_resumes(tmp_path, method, list_processes, capsys):
    create_clicking_agent().save(tmp_path / "agent")
    out, task = tmp_path / "out", write_coin_task(tmp_path / "task")
    arguments = ["evaluate", f"--agent={tmp_path}", f"--tasks={task}", "--episodes=12", "--pages=1", f"--out={out}"]
    process = start_command(arguments)
    wait_until(lambda: (resume_log := ResumeLog.find_latest(out)) and list(resume_log.read_entries()))
    stop_process(process, method, list_processes)
    finished_count = len(list(ResumeLog.find_latest(out).read_entries()))

    main(arguments)
    assert f"{finished_count} of 12 episodes are already done" in capsys.readouterr().err
    row = json.loads((out / "results.json").read_text())["tasks"][task.name]
    assert (row["episodes"], row["errors"]) == (12, 0)


def test_a_full_disk_stops_collection_with_one_line_and_keeps_complete_shards(tmp_path, monkeypatch, list_processes):
    def fsync(_):
        list_processes()
        if EpisodeStore(tmp_path).list_shard_paths():
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(SystemExit, match=r"^pix2act: cannot write .*\.arrow: No space left on device$"):
        main(create_collect_arguments(tmp_path, 100_000))
    assert len(list(EpisodeStore(tmp_path).episodes())) == 16
    assert not list(tmp_path.glob(".*.partial"))


def test_two_evaluations_cannot_share_a_directory(tmp_path):
    create_clicking_agent().save(tmp_path / "agent")
    with lock_directory(tmp_path), pytest.raises(SystemExit, match="another run is writing to"):
        main(["evaluate", f"--agent={tmp_path}", "--tasks=click-test", f"--out={tmp_path}"])


@pytest.mark.parametrize("system_allows", [True, False])
def test_the_sandbox_is_kept_unless_the_system_refuses_it(tmp_path, monkeypatch, caplog, system_allows):
    """The wrapper logs its arguments, and then runs Chromium without a sandbox, which root requires."""
    refusal = """case "$*" in *--no-sandbox*) ;; *) echo 'No usable sandbox!' >&2; exit 1;; esac"""
    executable, argument_log = tmp_path / "chromium", tmp_path / "argument_log"
    launch = f'exec "{get_browser_path()}" --no-sandbox "$@"'
    executable.write_text(f'#!/bin/sh\necho "$*" >> "{argument_log}"\n{"" if system_allows else refusal}\n{launch}\n')
    executable.chmod(0o755)
    monkeypatch.setenv("PIX2ACT_BROWSER", str(executable))
    monkeypatch.setattr(browser_module, "is_root", lambda: False)
    monkeypatch.setattr(browser_module.log, "handlers", [caplog.handler])
    assert collection.collect_demonstrations(["click-test"], 1, tmp_path / "out", noise_probability=0).win_count == 1
    is_disabled = ["--no-sandbox" in line for line in argument_log.read_text().splitlines()]
    assert is_disabled == ([False] if system_allows else [False, True])
    assert ("does not allow Chromium's sandbox" in caplog.text) != system_allows


def test_every_server_listens_on_loopback_only(tmp_path, list_processes):
    def list_listening_addresses():
        sockets = [socket for process in (psutil.Process(), *list_processes()) for socket in process.net_connections()]
        return {socket.laddr for socket in sockets if socket.status == psutil.CONN_LISTEN}

    async def run_episode(env, key):
        await env.reset(*key)
        return list_listening_addresses()

    results, tasks = {}, ["click-test", "practice", "webshop", str(write_coin_task(tmp_path))]
    run_episodes([EpisodeKey(task, 0) for task in tasks], run_episode, results.__setitem__, concurrency=1)
    addresses = set().union(*results.values())
    assert len(addresses) >= len(tasks) and {address.ip for address in addresses} == {"127.0.0.1"}


def test_a_missing_browser_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PIX2ACT_BROWSER", str(tmp_path / "absent"))
    with pytest.raises(SystemExit, match=r"^pix2act: PIX2ACT_BROWSER names '.*absent', which is not a"):
        main(create_collect_arguments(tmp_path, 1))


def test_a_browser_that_cannot_start_is_quoted(tmp_path, monkeypatch, list_processes):
    executable = tmp_path / "chromium"
    executable.write_text("#!/bin/sh\necho 'libnss3.so: cannot open shared object file' >&2\nexit 127\n")
    executable.chmod(0o755)
    monkeypatch.setenv("PIX2ACT_BROWSER", str(executable))
    with pytest.raises(SystemExit, match=r"^pix2act: Chromium did not start: libnss3\.so.*make install.*$"):
        main(create_collect_arguments(tmp_path, 1))
