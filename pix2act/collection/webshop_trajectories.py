"""Replays WebShop's human trajectories, which are text, in the browser, and stores them as episodes of pixels."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pix2act.actions import InvalidActionError, Key, Keys, Scroll
from pix2act.collection.loop import Skipped, fill_store
from pix2act.data.jsonl.importer import ALREADY_IMPORTED, KEPT
from pix2act.envs.base import ExpertLabel
from pix2act.envs.page import PageEnvironment
from pix2act.envs.registry import get_family, resolve_single_task
from pix2act.envs.webshop.demonstrator import get_label_for_control
from pix2act.envs.webshop.environment import Shop
from pix2act.envs.webshop.family import WebShopFamily, open_shop
from pix2act.envs.webshop.goals import PRICE_CLAUSE
from pix2act.episodes import Episode, EpisodeKey, Step, Target, compute_final_reward
from pix2act.errors import Pix2ActError, add_error_context

MIN_REWARD = 0.1  # the paper's
_MAX_SCROLLS = 100  # towards one element
_ACTION = re.compile(r"(search|click)\[(.*)\]", re.DOTALL)
_ASIN = re.compile(r"(?=.*\d)[a-z\d]{10}", re.IGNORECASE)


@dataclass(frozen=True)
class Trajectory:
    """`actions` are (verb, argument); `goal` is the instruction as `_normalize_instruction` returns it."""

    line: int
    goal: str
    actions: list[tuple[str, str]]


class _SkippedTrajectoryError(Exception):
    """Its message is the reason, under which the trajectory is counted."""


def import_trajectories(source: Path, task: str, out: Path) -> Counter[str]:
    """Adds the trajectories of training goals to the store `out`. Counts each under "kept" or why it was not.

    Args:
        source: a JSON Lines file such as `il_trajs_finalized_images.jsonl`.
        task: the WebShop task to replay on. An official server needs `human_goals.json` beside `source`.
        out: the episode store's directory. Trajectories that it already holds are skipped.
    """
    if not isinstance(get_family(task), WebShopFamily):
        raise Pix2ActError(f"{task} is not a WebShop task; use webshop:DIRECTORY or webshop:URL")
    trajectories = list(_read_trajectories(source))
    task = resolve_single_task(task)
    shop = open_shop(task)
    numbers = _find_goal_numbers(_read_instructions(shop, source), {trajectory.goal for trajectory in trajectories})
    counts: Counter[str] = Counter()
    trajectory_by_key: dict[EpisodeKey, Trajectory] = {}
    for trajectory in trajectories:
        if (number := numbers.get(trajectory.goal)) is None:
            counts["goal not in this shop"] += 1
        elif number < shop.splits.first_training_goal:
            counts["test or development goal"] += 1
        else:  # several people may have had one goal, so the line number distinguishes their seeds
            trajectory_by_key[EpisodeKey(task, shop.splits.get_training_seed(number, trajectory.line))] = trajectory

    async def run_episode(env: PageEnvironment, key: EpisodeKey) -> Episode | Skipped:
        try:
            return await _replay_trajectory(env, key, trajectory_by_key[key])
        except _SkippedTrajectoryError as error:
            return Skipped(str(error))

    summary = fill_store(out, list(trajectory_by_key), run_episode, "Replaying")
    totals = {KEPT: summary.episode_count, ALREADY_IMPORTED: summary.already_stored_count}
    return counts + summary.skip_counts + Counter(totals | {"the page failed": len(summary.errors)})


async def _replay_trajectory(env: PageEnvironment, key: EpisodeKey, trajectory: Trajectory) -> Episode:
    await env.reset(*key)
    if _normalize_instruction(env.instruction or "") != trajectory.goal:
        raise _SkippedTrajectoryError("the server has another goal at that number")
    steps: list[Step] = []
    reward = None

    async def record_step(label: ExpertLabel) -> float | None:
        layout, observation = await env.read_layout(label.marks), await env.observe()
        steps.append(Step(observation, label.target.action, label.target, layout))
        return await env.step(label.target.action)

    async def click_control(text: str | None) -> float | None:
        for _ in range(_MAX_SCROLLS):
            if not (label := await get_label_for_control(env, text)):
                break
            reward = await record_step(label)
            if not isinstance(label.target.action, Scroll):
                return reward
        raise _SkippedTrajectoryError(
            "product not among the results" if _ASIN.fullmatch(text or "") else "control not on the page"
        )

    for verb, argument in trajectory.actions:
        if verb == "search":
            await click_control(None)
            await record_step(ExpertLabel(Target(_create_keys_action(argument))))
            await record_step(ExpertLabel(Target(Key("Enter"))))
        elif (reward := await click_control(argument)) is not None:
            break
    if reward is None:
        raise _SkippedTrajectoryError("nothing was bought")
    if round(compute_final_reward(reward), 9) < MIN_REWARD:
        raise _SkippedTrajectoryError(f"reward under {MIN_REWARD}")
    return Episode(*key, steps, reward, "human", env.fingerprint, env.instruction)


def _create_keys_action(query: str) -> Keys:
    try:
        return Keys(" ".join(query.split()))
    except InvalidActionError:
        raise _SkippedTrajectoryError("query cannot be typed") from None


def _read_trajectories(source: Path) -> Iterator[Trajectory]:
    if not source.is_file():
        raise Pix2ActError(f"{source} is not a file of WebShop trajectories")
    with source.open("rb") as file:
        for line, text in enumerate(file, 1):
            if not text.strip():
                continue
            try:
                record = json.loads(text)
                instruction = re.split("instruction:", record["states"][0], maxsplit=1, flags=re.IGNORECASE)[1]
                actions = [_parse_action(action) for action in record["actions"]]
            except (ValueError, LookupError, TypeError) as error:
                raise Pix2ActError(
                    f"{source}, line {line}: not JSON with `actions` (search[..] or click[..]) "
                    "and `states` that begin with the instruction"
                ) from error
            yield Trajectory(line, _normalize_instruction(instruction.partition("[button]")[0]), actions)


def _parse_action(text: str) -> tuple[str, str]:
    if match := _ACTION.fullmatch(text):
        return match[1], match[2]
    raise ValueError(text)


def _read_instructions(shop: Shop, source: Path) -> Iterable[str]:
    """The shop's instructions, in the order of its goals."""
    if shop.catalogue:
        return (goal.instruction for goal in shop.catalogue.iterate_goals())
    path = source.with_name("human_goals.json")
    with (
        add_error_context(f"cannot read {path}, which numbers an official server's goals", OSError),
        add_error_context(f"{path} is not valid JSON", ValueError),
    ):
        instructions = json.loads(path.read_bytes())
    if not isinstance(instructions, list) or not all(isinstance(text, str) for text in instructions):
        raise Pix2ActError(f"{path} does not hold a list of instructions")
    return instructions


def _find_goal_numbers(instructions: Iterable[str], required_keys: set[str]) -> dict[str, int]:
    """Of goals with equal instructions the first is used, so that a duplicate of a test goal is never trained on."""
    numbers: dict[str, int] = {}
    for number, key in enumerate(map(_normalize_instruction, instructions)):
        if key in required_keys:
            numbers.setdefault(key, number)
    return numbers


def _normalize_instruction(instruction: str) -> str:
    """Removes what differs between copies of an instruction: the files omit quotes, and price caps are resampled."""
    return " ".join(re.sub("[\"']", "", instruction.lower()).split()).partition(PRICE_CLAUSE)[0]
