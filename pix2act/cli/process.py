"""Process-wide settings. The entry point applies them; library code never does."""

import logging
import signal

lazy from pix2act.training.process import configure_training_process


def configure_process(*, training: bool = False) -> None:
    """Sends pix2act's log to stderr, and makes SIGTERM raise `KeyboardInterrupt`. Call it in the main thread.

    Args:
        training: also applies `configure_training_process`.
    """
    log = logging.getLogger("pix2act")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [logging.StreamHandler()], False
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that cleanup code writes the finished episodes
    if training:
        configure_training_process()
