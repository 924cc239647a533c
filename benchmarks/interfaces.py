"""The latency of commands and public APIs, on small and large inputs. These have no baseline."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil

from benchmarks.memory import get_private_megabytes
from pix2act.actions import Click
from pix2act.agent import Agent
from pix2act.data.datamodule import EpisodeDataModule
from pix2act.data.shards import encode_episode, write_shard
from pix2act.envs.gym import GymEnvironment
from pix2act.episodes import Episode, Observation, Seeds, Step, Target
from pix2act.system.memory import release_freed_memory


def _time_call(function: Callable[[], object], repeat_count: int = 1) -> float:
    """Returns the median duration in seconds."""
    times = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        function()
        times.append(time.perf_counter() - start_time)
    return float(np.median(times))


def _run_command(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "pix2act", *arguments], check=True, capture_output=True)


def measure_commands() -> dict[str, float]:
    """Seconds for whole commands, start-up included."""
    results = {"pix2act --help": _time_call(lambda: _run_command("--help"), 5)}
    with tempfile.TemporaryDirectory() as directory:
        for name in ("collect", "evaluate"):
            for count in (1, 300):
                arguments = (
                    name,
                    "--tasks",
                    "click-option",
                    "--episodes",
                    str(count),
                    "--out",
                    f"{directory}/{name}{count}",
                )
                results[f"{name}, {count} of click-option"] = _time_call(lambda argv=arguments: _run_command(*argv))
    return results


def measure_agent() -> dict[str, float]:
    """Seconds to load the shipped agent, and to predict on one screenshot tiled to several sizes."""
    results = {"Agent.load": _time_call(Agent.load, 3)}
    env, agent = GymEnvironment("click-option"), Agent.load()
    page, _ = env.reset(seed=0)
    env.close()
    for width, height in ((160, 210), (800, 600), (1920, 1080)):
        screenshot = np.tile(page, (6, 12, 1))[:height, :width]
        results[f"Agent.predict, {width}x{height}"] = _time_call(lambda pixels=screenshot: agent.predict(pixels), 5)
    return results


def measure_million_frames() -> dict[str, float]:
    """Opening a store of a million frames, and sampling an epoch from it."""
    noise = np.random.default_rng(0).integers(256, size=(16, 32, 3), dtype=np.uint8)  # 1.6 kB, as a small frame takes
    rows = encode_episode(Episode("", 0, [Step(Observation(noise), Click(0, 0), Target(Click(0, 0)))] * 4, 1, ""))
    with tempfile.TemporaryDirectory() as directory:
        for shard in range(500):
            keys = [
                {"task": f"task-{index % 59}", "seed": Seeds.DEMONSTRATION + 500 * shard + index}
                for index in range(500)
            ]
            write_shard(Path(directory) / f"{shard}.arrow", [row | key for key in keys for row in rows])
        release_freed_memory()  # otherwise memory that earlier benchmarks freed is reused and not counted
        data, initial_megabytes = EpisodeDataModule([directory]), get_private_megabytes([psutil.Process()])
        results = {
            "open": _time_call(lambda: data.setup("fit")),
            "sample an epoch": _time_call(lambda: data.sample_training_frames(0)),
        }
        return results | {"memory, MB": get_private_megabytes([psutil.Process()]) - initial_megabytes}
