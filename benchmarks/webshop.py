"""Times a WebShop step against the same step through Selenium, or scores the demonstrator and a first-hit baseline.

python benchmarks/webshop.py
python benchmarks/webshop.py --scores webshop:DIRECTORY
"""

import argparse
import asyncio
import shutil
import time
from collections.abc import Sequence

from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder

from pix2act.actions import Action, Grid, Keys, PointerAction, Scroll
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.page import PageEnvironment
from pix2act.envs.pool import run_episodes
from pix2act.envs.registry import create_demonstrator, open_environment, resolve_single_task
from pix2act.envs.webshop.environment import VIEWPORT
from pix2act.envs.webshop.family import open_shop
from pix2act.envs.webshop.reward import compute_reward
from pix2act.episodes import Episode, EpisodeKey, Seeds
from pix2act.errors import PageError
from pix2act.evaluation.outcomes import Outcome, create_evaluation_keys, summarize_outcomes
from pix2act.imaging.headers import render_headers
from pix2act.imaging.overlays import Cursor, compose_frame
from pix2act.imaging.png import decode_png

TASK = "webshop"
GRID = Grid.from_page_size(*VIEWPORT)
READ_REWARD_SCRIPT = "return document.querySelector('#reward pre')?.textContent"


def measure(episodes: int = 12) -> dict[str, float]:
    """Seconds per step (action, reward and frame) on one page, over the demonstrator's episodes."""
    demonstrations, ours = asyncio.run(
        time_environment_steps(create_evaluation_keys([TASK], episodes, Seeds.EVALUATION))
    )
    steps = sum(len(episode.steps) for episode in demonstrations)
    return {"ours": ours / steps, "baseline": time_selenium(demonstrations) / steps}


async def time_environment_steps(keys: Sequence[EpisodeKey]) -> tuple[list[Episode], float]:
    """The scripted episodes of `keys`, which share one task, and the seconds that replaying their steps takes."""
    async with open_environment(keys[0].task) as env:
        episodes = [await run_demonstration(env, key, create_demonstrator(key.task)) for key in keys]
        seconds = 0.0
        for episode in episodes:
            await env.reset(episode.task, episode.seed)
            await env.observe()
            start_time = time.perf_counter()
            for step in episode.steps:
                reward, _ = await env.step_and_observe(step.action)
            seconds += time.perf_counter() - start_time
            assert reward == episode.raw_reward
    return episodes, seconds


def time_selenium(episodes: Sequence[Episode]) -> float:
    if not (driver_path := shutil.which("chromedriver")):  # Selenium would try to download one
        raise SystemExit("the Selenium baseline needs chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in ("--headless", "--no-sandbox", "--disable-gpu"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver_path)) as driver:
        metrics = {"width": GRID.width, "height": GRID.height, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        replay_selenium_episode(driver, episodes[0])  # a warm-up, as the demonstrations were for ours
        return sum(replay_selenium_episode(driver, episode) for episode in episodes)


def replay_selenium_episode(driver: webdriver.Chrome, episode: Episode) -> float:
    shop = open_shop(TASK)
    number = shop.splits.get_goal_number(episode.seed)
    instruction, actions = shop.catalogue.find_goal(number).instruction, [step.action for step in episode.steps]
    driver.get(f"{shop.url}/fixed_{number}")
    start_time = time.perf_counter()
    for step_count, action in enumerate(actions, 1):
        perform_selenium_action(driver, action)
        screenshot = decode_png(driver.get_screenshot_as_png())
        reward = driver.execute_script(
            READ_REWARD_SCRIPT
        )  # second: right after a click, the next page may not have begun
        compose_frame(screenshot, Cursor(), render_headers(GRID.width, instruction, actions[:step_count]))
    seconds = time.perf_counter() - start_time
    assert 2 * float(reward) - 1 == episode.raw_reward
    return seconds


def perform_selenium_action(driver: webdriver.Chrome, action: Action) -> None:
    if isinstance(action, Scroll):
        driver.execute_script("scrollBy(0, arguments[0])", action.dy)
        return
    inputs = ActionBuilder(driver, duration=0)
    if isinstance(action, PointerAction):
        inputs.pointer_action.move_to_location(*GRID.pixel(action)).click()
    else:
        inputs.key_action.send_keys(action.text if isinstance(action, Keys) else webdriver.Keys.ENTER)
    inputs.perform()


def score_demonstrator(keys: Sequence[EpisodeKey]) -> list[Outcome]:
    outcomes = []

    async def run_episode(env: PageEnvironment, key: EpisodeKey) -> Episode:
        return await run_demonstration(env, key, create_demonstrator(key.task))

    def on_result(key: EpisodeKey, result: Episode | PageError) -> None:
        outcomes.append(Outcome.from_result(key, result))

    run_episodes(keys, run_episode, on_result, concurrency=2)
    return outcomes


def score_first_hit(key: EpisodeKey) -> Outcome:
    """The baseline that searches for the instruction and buys the first hit. It needs no browser."""
    catalogue = open_shop(key.task).catalogue
    goal = catalogue.find_goal(catalogue.splits.get_goal_number(key.seed))
    hits = catalogue.search_products(goal.instruction)
    return Outcome(*key, 2 * compute_reward(goal, catalogue.find_product(hits[0]), []) - 1 if hits else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scores", metavar="TASK", help="score test goals of `webshop` or `webshop:DIRECTORY`")
    parser.add_argument("--episodes", type=int, default=200, help="the number of goals to score")
    options = parser.parse_args()
    if not options.scores:
        seconds = measure()
        print(f"ms per step: ours {1000 * seconds['ours']:.1f}, Selenium {1000 * seconds['baseline']:.1f}")
        return
    keys = create_evaluation_keys([resolve_single_task(options.scores)], options.episodes, Seeds.EVALUATION)
    for name, outcomes in {
        "first hit": list(map(score_first_hit, keys)),
        "shopper": score_demonstrator(keys),
    }.items():
        (row,) = summarize_outcomes(outcomes)["tasks"].values()
        print(f"{name}: score {row['score']:.1f}, success rate {row['success_rate']:.1f}, errors {row['errors']}")


if __name__ == "__main__":
    main()
