"""Compares an agent's actions on a plain screenshot, a double-density capture and a JPEG.

Each episode's first frame is captured by the browser at both densities. An action is correct if the scripted
demonstrator accepts it.

    python benchmarks/screenshots.py [--agent DIR] [--tasks T] [--episodes N]
"""

import argparse
import io
from collections import Counter

from PIL import Image

from pix2act.agent import Agent
from pix2act.browser.chromium import Browser
from pix2act.browser.tab import Tab
from pix2act.envs.miniwob.environment import MiniWoBEnvironment
from pix2act.envs.registry import create_demonstrator, resolve_tasks
from pix2act.episodes import Pixels, Seeds
from pix2act.system.event_loop import run_sync


class DoubleDensityEnvironment(MiniWoBEnvironment):
    async def open_tab(self) -> Tab:
        tab = await super().open_tab()
        metrics = {"width": self.grid.width, "height": self.grid.height, "deviceScaleFactor": 2, "mobile": False}
        await tab.send_command("Emulation.setDeviceMetricsOverride", metrics)
        return tab


def encode_jpeg(pixels: Pixels) -> Image.Image:
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=90)
    return Image.open(buffer)


async def compare_captures(agent: Agent, tasks: list[str], episode_count: int) -> None:
    same_counts: Counter[str] = Counter()
    correct_counts: Counter[str] = Counter()
    async with Browser() as browser:
        plain_env, dense_env = MiniWoBEnvironment(browser), DoubleDensityEnvironment(browser)
        for task in tasks:
            for seed in range(Seeds.DEVELOPMENT, Seeds.DEVELOPMENT + episode_count):
                await plain_env.reset(task, seed)
                await dense_env.reset(task, seed)
                pixels, dense_pixels = (
                    await plain_env.tab.capture_screenshot(),
                    await dense_env.tab.capture_screenshot(),
                )
                assert len(dense_pixels) == 2 * len(pixels)
                label = await create_demonstrator(task)(plain_env)
                captures = {"plain": pixels, "double density": dense_pixels, "JPEG, quality 90": encode_jpeg(pixels)}
                actions = {name: agent.predict(capture)[0].action for name, capture in captures.items()}
                for name, action in actions.items():
                    same_counts[name] += action == actions["plain"]
                    correct_counts[name] += bool(label and label.target.accepts_action(action))
    print(f"{f'Of {len(tasks) * episode_count} frames':<18} same action  correct action")
    for name in same_counts:
        print(f"{name:<18} {same_counts[name]:11} {correct_counts[name]:15}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent")
    parser.add_argument("--tasks", default="starter")
    parser.add_argument("--episodes", type=int, default=20)
    options = parser.parse_args()
    run_sync(compare_captures(Agent.load(options.agent), resolve_tasks(options.tasks), options.episodes))


if __name__ == "__main__":
    main()
