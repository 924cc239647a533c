"""A step on a user's own page, against the same step through Playwright's mouse and screenshot calls."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.webshop import time_environment_steps
from pix2act.browser.chromium import find_browser
from pix2act.browser.scripts import load_script
from pix2act.envs.task_file.schema import read_task_file
from pix2act.episodes import Episode, EpisodeKey
from pix2act.imaging.png import decode_png

TASK = Path(__file__).parents[1] / "examples" / "orders.yaml"


def measure_steps(episode_count: int = 60) -> dict[str, float]:
    """Seconds for a click, its reward and its decoded screenshot. Only ours waits for the page's requests."""
    episodes, ours = asyncio.run(time_environment_steps([EpisodeKey(str(TASK), seed) for seed in range(episode_count)]))
    assert all(episode.raw_reward == 1 for episode in episodes)
    step_count = sum(len(episode.steps) for episode in episodes)
    return {"ours": ours / step_count, "baseline": _time_playwright(episodes) / step_count}


def _time_playwright(episodes: Sequence[Episode]) -> float:
    task, grid, seconds = read_task_file(TASK), episodes[0].steps[0].observation.grid, 0.0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        page = browser.new_page(viewport={"width": grid.width, "height": grid.height})
        page.add_init_script(
            f"{load_script('user_random.js', 'pix2act.envs.task_file')} seedRandom(location.search.slice(1))"
        )
        for episode in episodes:
            page.goto(f"{task.page.url}?{episode.seed}")
            page.evaluate(task.setup_js)
            page.screenshot()
            start_time = time.perf_counter()
            for step in episode.steps:
                page.mouse.click(*grid.pixel(step.action))
                reward = page.evaluate(task.reward_js)
                decode_png(page.screenshot())
            seconds += time.perf_counter() - start_time
            assert reward == 1
    return seconds
