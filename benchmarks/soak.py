"""A long training run with search rounds, whose browser is killed repeatedly.

It checks that the run ends normally with every round's episodes stored once and no process left, and prints the
memory of the run and its browser at each kill.

    python -m benchmarks.soak --out runs/soak [--every SECONDS] -- -c RECIPE [FIT OPTIONS]
"""

import argparse
import contextlib
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import psutil
import yaml

from benchmarks.memory import get_private_megabytes
from pix2act.data.datamodule import get_search_directory
from pix2act.data.shards import open_shard
from pix2act.data.store import EpisodeStore


def get_process_role(process: psutil.Process) -> str | None:
    """Returns "page" for a renderer, "browser", "driver" for Playwright's driver, or None."""
    with contextlib.suppress(psutil.Error):
        command = " ".join(process.cmdline())
        if "--type=" in command:
            return "page" if "--type=renderer" in command else None
        return "driver" if "run-driver" in command else "browser" if "--remote-debugging-pipe" in command else None
    return None


def kill_browsers_periodically(run: psutil.Popen, interval_seconds: float) -> set[psutil.Process]:
    """Kills the run's browser at each interval, or as soon after as it has one. Returns the run's descendants."""
    descendants: set[psutil.Process] = set()
    start_time, kill_count = time.monotonic(), 0
    while run.poll() is None:
        descendants.update(children := run.children(recursive=True))
        browsers = [child for child in children if get_process_role(child) == "browser"]
        if browsers and (seconds := time.monotonic() - start_time) > (kill_count + 1) * interval_seconds:
            kill_count = int(seconds // interval_seconds)
            usage = f"run {get_private_megabytes([run])} MB, browser {get_private_megabytes(children)} MB"
            print(f"{seconds / 60:5.1f} min: {usage}", flush=True)
            for browser in browsers:  # Debian starts it through a script, which has the same arguments
                with contextlib.suppress(psutil.Error):
                    browser.kill()
        time.sleep(1)
    return descendants


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--every", type=float, default=60)
    parser.add_argument("fit", nargs="+")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with (options.out / "output.txt").open("w") as output:
        command = [sys.executable, "-m", "pix2act", "fit", *options.fit, f"--out={options.out}"]
        run = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        _, surviving_processes = psutil.wait_procs(kill_browsers_periodically(run, options.every), timeout=10)

    store = EpisodeStore(get_search_directory(options.out))
    expected_count = yaml.safe_load((options.out / "config.yaml").read_text(encoding="utf-8"))["search"]["episodes"]
    keys, rounds = store.list_keys(), defaultdict(Counter)
    tasks = {key.task for key in keys}
    for shard in map(open_shard, store.list_shard_paths()):
        rounds[shard.path.stem.rpartition("-")[0]].update(
            shard.get_value("task", row) for row in shard.get_episode_start_rows()
        )
    failures = {
        "exit status": run.returncode,
        "episodes lost": sum(max(expected_count - counts[task], 0) for counts in rounds.values() for task in tasks),
        "episodes doubled": len(keys) - len(set(keys)),
        "processes left": sum(process.status() != psutil.STATUS_ZOMBIE for process in surviving_processes),
    }
    print(
        f"{len(rounds)} rounds, {len(keys)} episodes;",
        ", ".join(f"{name}: {count}" for name, count in failures.items()),
    )
    sys.exit(any(failures.values()) or not keys)


if __name__ == "__main__":
    main()
