"""Translates the ways in which `Trainer.fit` is stopped into exceptions that the command line reports."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from pix2act.errors import Pix2ActError

_LOST_RANK_MESSAGES = ("closed by peer", "reset by peer", "Broken pipe")


@contextmanager
def translate_stop_errors() -> Iterator[None]:
    """Propagates an interrupt, on which `Trainer.fit` would exit silently, and reports the loss of another rank."""
    interrupt_handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    except SystemExit as error:
        if not isinstance(error.__context__, KeyboardInterrupt):
            raise
        signal.signal(signal.SIGINT, interrupt_handler)
        raise KeyboardInterrupt from None
    except RuntimeError as error:
        if not any(message in str(error) for message in _LOST_RANK_MESSAGES):
            raise
        raise Pix2ActError("another process of this run has stopped; the same command resumes it") from error
