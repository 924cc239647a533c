"""Runs a pix2act command for a fixed time, and periodically prints its private memory and its browser's.

python -m benchmarks.memory [--minutes 60] -- COMMAND [OPTIONS]
"""

import argparse
import contextlib
import statistics
import sys
import time

import psutil

_PERIOD_COUNT = 12
_SAMPLE_INTERVAL_SECONDS = 5


def get_private_megabytes(processes: list[psutil.Process]) -> int:
    """Resident memory without libraries and mapped files, which the system can drop at any time."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            memory = process.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total // 10**6


def sample_memory(command_process: psutil.Popen, deadline: float) -> list[tuple[int, int]]:
    """Samples the megabytes of the command and of its descendants, until `deadline` or until it exits."""
    samples = []
    while time.monotonic() < deadline and command_process.poll() is None:
        samples.append(
            (get_private_megabytes([command_process]), get_private_megabytes(command_process.children(recursive=True)))
        )
        time.sleep(_SAMPLE_INTERVAL_SECONDS)
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.memory", description=__doc__)
    parser.add_argument("--minutes", type=float, default=60, help="the time after which the command is stopped")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    start_time = time.monotonic()
    with psutil.Popen([sys.executable, "-m", "pix2act", *options.command]) as command_process:
        for period in range(1, _PERIOD_COUNT + 1):
            minutes = options.minutes * period / _PERIOD_COUNT
            if samples := sample_memory(command_process, start_time + 60 * minutes):
                main_process, browser = (statistics.median(column) for column in zip(*samples, strict=True))
                peak = max(map(sum, samples))
                usage = f"run {main_process:.0f} MB, browser {browser:.0f} MB, peak {peak} MB"
                print(f"to {minutes:4.1f} min: {usage}", flush=True)
        if command_process.poll() is not None:
            sys.exit(f"The command ended early, with status {command_process.returncode}.")
        command_process.terminate()


if __name__ == "__main__":
    main()
