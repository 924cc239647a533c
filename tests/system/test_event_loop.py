"""The bridge from synchronous code to coroutines."""

import asyncio
import contextlib
import signal
import subprocess
import sys

import pytest

from pix2act.system.event_loop import BackgroundLoop, CallerLoop

INTERRUPTED_SCRIPT = """
import asyncio, contextlib, os, signal, sys
from pix2act.system import event_loop

async def interrupt_process():
    try:
        await asyncio.sleep(0.1)
        os.kill(os.getpid(), int(sys.argv[2]))
        await asyncio.sleep(60)
    finally:
        await asyncio.sleep(0.1)
        await asyncio.sleep(0.1)
        print("cleaned up")

signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
with contextlib.closing(getattr(event_loop, sys.argv[1])()) as loop:
    try:
        loop.run(interrupt_process())
    except (KeyboardInterrupt, SystemExit):
        print("interrupted")
"""
SERVER_SCRIPT = """
import asyncio, gc, threading
from pix2act.system.event_loop import BackgroundLoop

fired = threading.Event()

async def start_timer():
    asyncio.get_running_loop().call_later(0.3, fired.set)

BackgroundLoop().run(start_timer())
gc.collect()
print(fired.wait(10))
"""


def run_script(script, *arguments):
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=40)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.splitlines()


async def raise_error(error):
    raise error


@pytest.mark.parametrize("loop_class", [BackgroundLoop, CallerLoop])
@pytest.mark.parametrize("is_nested", [False, True])
def test_results_and_errors_reach_the_caller_even_inside_a_running_loop(loop_class, is_nested):
    def use_loop():
        with contextlib.closing(loop_class()) as loop:
            for error in (ValueError("a"), BaseException("b")):
                with pytest.raises(BaseException) as raised:
                    loop.run(raise_error(error))
                assert raised.value is error
            return loop.run(asyncio.sleep(0, "result"))

    async def run_notebook_cell():
        return use_loop()

    assert (asyncio.run(run_notebook_cell()) if is_nested else use_loop()) == "result"


@pytest.mark.parametrize(
    ("class_name", "signal_number"),
    [("BackgroundLoop", signal.SIGINT), ("BackgroundLoop", signal.SIGTERM), ("CallerLoop", signal.SIGINT)],
)
def test_cleanup_finishes_before_a_signal_reaches_the_caller(class_name, signal_number):
    assert run_script(INTERRUPTED_SCRIPT, class_name, str(signal_number)) == ["cleaned up", "interrupted"]


def test_an_unreferenced_loop_keeps_running_and_does_not_block_process_exit():
    assert run_script(SERVER_SCRIPT) == ["True"]


@pytest.mark.parametrize("loop_class", [BackgroundLoop, CallerLoop])
def test_close_cancels_a_task_whose_cleanup_hangs(loop_class):
    async def hang_in_cleanup():
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(20)
            pytest.fail("the cleanup was not cancelled")

    async def start_task():
        return asyncio.create_task(hang_in_cleanup())

    with contextlib.closing(loop_class()) as loop:
        task = loop.run(start_task())
    assert task.cancelled()
