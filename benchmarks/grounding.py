"""Measures an agent on real pages of designs that it was not trained on. See docs/sites.md.

python -m benchmarks grounding [--agent DIR] [--split development] [--targets N] [--rows text,form] [--failures DIR]
"""

import argparse
import math
import random
from collections.abc import AsyncIterator, Sequence
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pix2act.actions import Action, Done, Scroll
from pix2act.agent import Agent
from pix2act.browser.chromium import Browser
from pix2act.data.grounding.views import decode_chars, remove_spaces
from pix2act.envs.site.environment import SiteEnvironment
from pix2act.envs.site.task import SiteTask, list_site_packages
from pix2act.episodes import EpisodeKey, Observation, Seeds, is_win
from pix2act.errors import Pix2ActError
from pix2act.imaging.annotation import draw_actions
from pix2act.imaging.headers import render_headers
from pix2act.imaging.overlays import compose_frame
from pix2act.runtime.defaults import MIN_PROBABILITY
from pix2act.search.evaluator import BatchedEvaluator
from pix2act.search.greedy import run_greedy
from pix2act.search.transition_cache import Evaluator, TransitionCache
from pix2act.system.event_loop import run_sync
from pix2act.wording.lexicon import list_captions

# Each row's key is the end of its task's name. `absent` uses the screens of `text`.
ROWS = {
    "text": "Click by visible text",
    "text:1920x1080": "The same at 1920x1080",
    "text:800x600": "The same at 800x600",
    "field": "Click a field by its label",
    "icon": "Click an icon by its meaning",
    "form": "Fill fields, submit, `done`",
    "absent": "Abstain when the text is absent",
}
FIRST_SEEDS = {"development": Seeds.DEVELOPMENT, "test": Seeds.EVALUATION}
_TARGETS_PER_SCREEN = 5
_CLICKS_PER_FORM = 3  # the row `form` has this many times fewer targets, since each is a whole episode


class Trial(NamedTuple):
    """One target. `frame` and `action` are the agent's last decision, and `value` is that of its first frame."""

    is_success: bool
    page: str
    target_name: str
    frame: Observation
    action: Action | None
    value: float


async def generate_click_trials(env: SiteEnvironment, key: EpisodeKey, evaluator: Evaluator) -> AsyncIterator[Trial]:
    """Several of one screen's goals. Each click is judged by a hit test, so the page stays as it is."""
    cache = TransitionCache.from_task(env, key, evaluator)
    await env.reset(*key)
    screenshot = await env.capture_screenshot()
    for goal in env.goals[:_TARGETS_PER_SCREEN]:
        frame = compose_frame(screenshot, env.cursor, render_headers(env.grid.width, goal.instruction))
        output = await cache.evaluate_frames([frame])
        action = next((candidate.action for candidate in output.candidates), None)
        is_success = action is not None and await env.accepts_action(goal, action)
        yield Trial(is_success, env.page_path, goal.target_name, frame, action, output.value)


async def generate_absent_trials(env: SiteEnvironment, key: EpisodeKey, evaluator: Evaluator) -> AsyncIterator[Trial]:
    """Captions that the screen lacks. A trial succeeds if the best action is a scroll, or too improbable for a run."""
    await env.reset(*key)
    screenshot = await env.capture_screenshot()
    page_text = decode_chars((await env.read_page_layout(())).chars).casefold()
    captions = [caption for caption in list_captions() if remove_spaces(caption) not in page_text]
    for caption in random.Random(key.seed).sample(captions, _TARGETS_PER_SCREEN):
        headers = render_headers(env.grid.width, f'Click "{caption.capitalize()}".')
        output = await evaluator(frame := compose_frame(screenshot, env.cursor, headers))
        best = output.candidates[0]
        is_success = isinstance(best.action, Scroll) or best.probability < MIN_PROBABILITY
        yield Trial(is_success, env.page_path, caption, frame, best.action, output.value)


async def generate_form_trials(env: SiteEnvironment, key: EpisodeKey, evaluator: Evaluator) -> AsyncIterator[Trial]:
    """One greedy episode. It succeeds if it wins and the agent's next action is `done`."""
    cache = TransitionCache.from_task(env, key, evaluator)
    state = (await run_greedy(cache, await cache.start_episode())).state
    frames, action = state.get_frames(), state.action
    value = (await cache.evaluate_frames(frames[:1])).value
    if is_won := is_win(state.raw_reward):
        frames.append(await env.observe())
        action = (await cache.evaluate_frames(frames)).candidates[0].action
    yield Trial(is_won and action == Done(), env.page_path, env.goals[0].target_name, frames[-1], action, value)


async def run_trials(
    browser: Browser, design: str, row: str, evaluator: Evaluator, first_seed: int, target_count: int
) -> list[Trial]:
    """Exactly `target_count` trials, on consecutive seeds."""
    generate_trials = {"form": generate_form_trials, "absent": generate_absent_trials}.get(row, generate_click_trials)
    task = SiteTask.parse(f"site:{design}:{row.replace('absent', 'text')}")
    trials: list[Trial] = []
    env, seeds = SiteEnvironment(browser, task), count(first_seed)
    try:
        while len(trials) < target_count:
            async for trial in generate_trials(env, EpisodeKey(task.name, next(seeds)), evaluator):
                trials.append(trial)
                if len(trials) == target_count:
                    break
    finally:
        await env.close()
    return trials


def format_result(trials: Sequence[Trial]) -> str:
    success_count = sum(trial.is_success for trial in trials)
    return f"{100 * success_count / len(trials):.1f} ({success_count}/{len(trials)})"


def save_failures(trials: Sequence[Trial], prefix: str, output_directory: Path) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    for index, trial in enumerate(trials):
        if not trial.is_success:
            image = draw_actions(trial.frame, [trial.action] if trial.action else [], scale=1)
            image.save(output_directory / f"{prefix}-{index:03}-{Path(trial.page).stem}.png")


async def print_table(agent: Agent, options: argparse.Namespace) -> None:
    designs = [package.name for package in list_site_packages(options.split)]
    print(f"| Split `{options.split}` | Success, % | Distinct targets | Mean value | {' | '.join(designs)} |")
    print("|---" * (4 + len(designs)) + "|")
    with BatchedEvaluator(agent) as evaluator:
        async with Browser() as browser:
            for row in options.rows:
                target_count = math.ceil(options.targets / len(designs) / (_CLICKS_PER_FORM if row == "form" else 1))
                trials, cells, distinct_count = [], [], 0
                for design in designs:
                    design_trials = await run_trials(
                        browser, design, row, evaluator, FIRST_SEEDS[options.split], target_count
                    )
                    if options.failures:
                        save_failures(design_trials, f"{row.replace(':', '-')}-{design}", options.failures)
                    trials += design_trials
                    cells.append(format_result(design_trials))
                    distinct_count += len({trial.target_name for trial in design_trials})
                value = fmean(trial.value for trial in trials)
                cells = [ROWS[row], format_result(trials), str(distinct_count), f"{value:.2f}", *cells]
                print(f"| {' | '.join(cells)} |", flush=True)


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks grounding", description=__doc__.partition("\n")[0])
    parser.add_argument("--agent", help="an agent's directory; the shipped agent by default")
    parser.add_argument("--split", choices=list(FIRST_SEEDS), default="test", help="tune only on development")
    parser.add_argument("--targets", type=int, default=150, help="for each row; a third as many for form")
    parser.add_argument("--rows", type=lambda text: text.split(","), default=list(ROWS), help=f"of {','.join(ROWS)}")
    parser.add_argument("--failures", type=Path, help="a directory for a picture of each failure")
    options = parser.parse_args(arguments)
    if options.targets < 1:
        parser.error(f"--targets must be >= 1, got {options.targets}")
    if unknown_rows := [row for row in options.rows if row not in ROWS]:
        parser.error(f"--rows must be among {', '.join(ROWS)}, got {unknown_rows[0]!r}")
    try:
        run_sync(print_table(Agent.load(options.agent), options))
    except Pix2ActError as error:
        parser.exit(1, f"error: {error}\n")
