import signal

import pytest
from hypothesis import settings

from pix2act.browser.chromium import Browser
from pix2act.system.event_loop import BackgroundLoop

# A shell's background job ignores SIGINT, and the subprocesses that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("deterministic", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("deterministic")


@pytest.fixture(scope="session")
def run():
    """Runs a coroutine on the event loop of `browser`."""
    with BackgroundLoop() as loop:
        yield loop.run


@pytest.fixture(scope="session")
def browser(run):
    instance = run(Browser().__aenter__())
    yield instance
    run(instance.__aexit__())
