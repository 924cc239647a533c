"""Fills a store with frames for screenshot parsing, from tasks' pages or from a directory of HTML files."""

import random
import string
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np

from pix2act.actions import Action, Click, Keys, Scroll
from pix2act.browser.chromium import Browser
from pix2act.collection.html_files import FIRST_CAPTURE_SEED, compute_file_seed
from pix2act.collection.loop import fill_store
from pix2act.envs.base import DomEnvironment, Environment
from pix2act.envs.labeling import read_instruction
from pix2act.envs.page_family import PageTaskFamily
from pix2act.envs.rules import get_episode_rules
from pix2act.envs.task_file.environment import TaskFileEnvironment
from pix2act.envs.task_file.schema import TaskFile
from pix2act.envs.task_file.start_page import StartPage
from pix2act.episodes import (
    ELEMENT_KINDS,
    BoxColumn,
    ElementColumn,
    Episode,
    EpisodeKey,
    Layout,
    Observation,
    Step,
)
from pix2act.errors import PageError, Pix2ActError

SOURCE = "parsing"

_TEXT_FIELD_KINDS = [ELEMENT_KINDS.index(kind) for kind in ("field", "textarea")]
_TYPED_CHARACTERS = 3 * string.ascii_lowercase + string.ascii_uppercase + 2 * string.digits + string.punctuation


def capture_tasks(page_counts: Mapping[str, int], click_count: int, output_directory: Path) -> None:
    """Stores `page_counts[task]` seeds of each task: the first frame, and those after random clicks."""

    async def run_episode(env: Environment, key: EpisodeKey) -> Episode:
        if not isinstance(env, DomEnvironment):
            raise Pix2ActError(f"{key.task} gives no parsing labels, since its environment has no read_layout method")
        if click_count:
            env.require_safe_to_repeat()
        env.randomize_style = True
        rng = random.Random(key.format_rng_seed("clicks"))
        return await _capture_episode(env, key, lambda frame, layout: _sample_input(frame, layout, rng), click_count)

    keys = [
        EpisodeKey(task, FIRST_CAPTURE_SEED + index) for task, count in page_counts.items() for index in range(count)
    ]
    fill_store(output_directory, keys, run_episode, "Capturing pages")


def get_html_task_name(directory: Path) -> str:
    """The task name under which the frames of `directory` are stored."""
    return f"html:{directory.name}"


def capture_html(
    directory: Path, files: Sequence[Path], viewport: tuple[int, int], max_frames: int, output_directory: Path
) -> None:
    """Stores up to `max_frames` frames of each file, scrolling down one viewport at a time. It clicks nothing."""
    relative_paths = {
        EpisodeKey(get_html_task_name(directory), compute_file_seed(path, directory, viewport)): path.relative_to(
            directory
        ).as_posix()
        for path in files
    }
    scroll_action = Scroll(viewport[1] * 7 // 8)  # the overlap shows in full a line that the previous frame clipped

    def create_task(key: EpisodeKey) -> TaskFile:
        page = StartPage(quote(relative_paths[key]), directory)
        # Saved pages often name other hosts. They stay blocked, and there is no task file in which to allow them.
        return TaskFile(
            str(directory / relative_paths[key]), page, viewport, dialogs="dismiss", logs_blocked_requests=False
        )

    class HtmlFamily(PageTaskFamily):
        def create_page_environment(self, task: str, browser: Browser) -> TaskFileEnvironment:
            return TaskFileEnvironment(browser, create_task(next(iter(relative_paths))))

    async def run_episode(env: TaskFileEnvironment, key: EpisodeKey) -> Episode:
        env.task = create_task(key)
        try:
            episode = await _capture_episode(env, key, lambda *_: [scroll_action], max_frames - 1, until_unchanged=True)
        except PageError:
            raise
        except Pix2ActError as error:  # one broken file among many must not stop the run
            raise PageError(str(error)) from error
        if not any(step.layout and len(step.layout.chars) for step in episode.steps):
            raise PageError(f"{env.task.source} shows no text")
        return episode

    fill_store(output_directory, list(relative_paths), run_episode, "Capturing HTML", family=HtmlFamily())


async def _capture_episode(
    env: DomEnvironment,
    key: EpisodeKey,
    select_actions: Callable[[Observation, Layout], list[Action]],
    max_transitions: int,
    until_unchanged: bool = False,
) -> Episode:
    """Captures the first frame, and the frame after each input that changes the page.

    The frame after an episode's end is captured only if agents see it, which they do on families with `uses_done`.
    """
    await env.reset(*key)
    instruction = await read_instruction(env)
    layout = await env.read_layout()
    steps = [Step(await env.observe(), layout=layout)]
    for _ in range(max_transitions):
        if any([await env.step(action) is not None for action in select_actions(steps[-1].observation, layout)]):
            if get_episode_rules(key.task).uses_done:
                steps.append(Step(layout=await env.read_layout(), observation=await env.observe()))
            break
        previous_layout, layout = layout, await env.read_layout()
        if not (
            np.array_equal(previous_layout.chars, layout.chars)
            and np.array_equal(previous_layout.elements, layout.elements)
        ):
            steps.append(Step(await env.observe(), layout=layout))
        elif until_unchanged:
            break
    return Episode(key.task, key.seed, steps, None, SOURCE, env.fingerprint, instruction)


def _sample_input(frame: Observation, layout: Layout, rng: random.Random) -> list[Action]:
    """A click on a random element, then random text if it is a text field. Most other clicks change nothing."""
    if not len(layout.elements):
        return [Click(rng.randrange(frame.grid.columns), rng.randrange(frame.grid.rows))]
    element = rng.choice(layout.elements.tolist())
    left, top, right, bottom = (element[column] for column in BoxColumn)
    click = Click(*frame.grid.find_bucket(rng.uniform(left, right), (top + bottom) / 2 - frame.header))
    if element[ElementColumn.KIND] not in _TEXT_FIELD_KINDS:
        return [click]
    return [click, Keys("".join(rng.choices(_TYPED_CHARACTERS, k=rng.randint(2, 9))))]
