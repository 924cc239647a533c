"""Scores the scripted demonstrators, and can draw their episodes.

python benchmarks/demonstrators.py paper --episodes 100
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

from PIL import Image, ImageDraw

from pix2act.actions import Click
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.page import PageEnvironment
from pix2act.envs.pool import run_episodes
from pix2act.envs.registry import create_demonstrator, resolve_tasks
from pix2act.episodes import Episode, EpisodeKey, Seeds, Step, compute_score
from pix2act.errors import PageError
from pix2act.evaluation.outcomes import Outcome
from pix2act.imaging.annotation import draw_actions

SHEET_COLUMNS, SHEET_ROWS = 6, 3


def draw_step(step: Step) -> Image.Image:
    """Draws the target action in red, the other accepted buckets as green dots, the marks as magenta boxes."""
    assert step.target and step.layout
    image = draw_actions(step.observation, [step.target.action])
    draw = ImageDraw.Draw(image)
    for bucket in step.target.buckets.tolist():
        x, y = step.observation.grid.pixel(Click(*bucket))
        draw.circle((2 * x, 2 * (y + step.observation.header)), 1.5, fill="limegreen")
    for box in step.layout.marks:
        draw.rectangle((2 * box).tolist(), outline="magenta")
    return image


def draw_sheet(episodes: list[Episode], path: Path) -> None:
    """Draws the steps of the lowest-scoring episodes, in reading order."""
    worst_first = sorted(episodes, key=lambda episode: compute_score(episode.raw_reward))
    images = [draw_step(step) for episode in worst_first[: SHEET_COLUMNS * SHEET_ROWS] for step in episode.steps]
    width, height = images[0].width + 4, images[0].height + 4
    sheet = Image.new("RGB", (SHEET_COLUMNS * width, SHEET_ROWS * height), "grey")
    for index, image in enumerate(images[: SHEET_COLUMNS * SHEET_ROWS]):
        sheet.paste(image, (index % SHEET_COLUMNS * width, index // SHEET_COLUMNS * height))
    sheet.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks")
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--slips", type=float, default=0.0, help="the probability of action noise at each step")
    parser.add_argument("--varied", action="store_true", help="randomize the pages' styles, as collection does")
    parser.add_argument("--pictures", type=Path, help="a directory for one contact sheet per task")
    options = parser.parse_args()
    tasks = resolve_tasks(options.tasks)
    episodes_by_task: dict[str, list[Episode]] = defaultdict(list)
    scores = []

    async def run_episode(env: PageEnvironment, key: EpisodeKey) -> Episode:
        env.randomize_style = options.varied
        return await run_demonstration(env, key, create_demonstrator(key.task), options.slips)

    def on_result(key: EpisodeKey, result: Episode | PageError) -> None:
        if isinstance(result, PageError):
            raise SystemExit(f"{key}: {result}")
        episodes_by_task[key.task].append(result)
        if len(episodes_by_task[key.task]) < options.episodes:
            return
        episodes = episodes_by_task.pop(key.task)
        scores.append(mean(Outcome.from_episode(episode).score for episode in episodes))
        mean_steps = mean(len(episode.steps) for episode in episodes)
        lost_seeds = [episode.seed for episode in episodes if not episode.won]
        losses = f"not won {len(lost_seeds):3} {lost_seeds[:3] or ''}"
        print(f"{key.task:30} score {scores[-1]:5.1f}  steps {mean_steps:4.1f}  {losses}")
        if options.pictures:
            options.pictures.mkdir(parents=True, exist_ok=True)
            draw_sheet(episodes, options.pictures / f"{Path(key.task).stem}.png")

    keys = [EpisodeKey(task, Seeds.DEMONSTRATION + index) for task in tasks for index in range(options.episodes)]
    run_episodes(keys, run_episode, on_result, concurrency=2)
    print(f"{'mean':30} score {mean(scores):5.1f}")


if __name__ == "__main__":
    main()
