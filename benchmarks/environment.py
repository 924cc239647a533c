"""Steps and whole episodes, against Farama's environment. Both sides replay the same demonstrations."""

import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import gymnasium

from benchmarks.farama import FaramaSession
from pix2act.actions import Action, BeginDrag, Click, EndDrag, Key
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.page import PageEnvironment
from pix2act.envs.pool import run_episodes
from pix2act.envs.registry import create_demonstrator
from pix2act.episodes import EpisodeKey

TASKS = (
    *("click-checkboxes-large", "click-tab-2", "navigate-tree", "click-button"),  # clicks
    *("enter-text", "simple-arithmetic"),  # typing
    *("drag-box", "drag-shapes"),  # drags
)
ActionSequences = dict[EpisodeKey, list[Action]]


def record_action_sequences(episode_count: int) -> ActionSequences:
    sequences: ActionSequences = {}
    keys = [EpisodeKey(task, seed) for task in TASKS for seed in range(episode_count)]
    run_episodes(
        keys,
        lambda env, key: run_demonstration(env, key, create_demonstrator(key.task)),
        lambda key, episode: sequences.update({key: [step.action for step in episode.steps]}),
        concurrency=4,
    )
    return {key: sequences[key] for key in keys}


def measure_clicks() -> dict[str, float]:
    """Seconds for a click, its reward and its decoded screenshot, on one page."""
    actions = [Click(2, 9 + 3 * (index % 2)) for index in range(300)]  # each toggles a checkbox
    return _measure_step_time(
        {EpisodeKey("click-checkboxes-large", seed): actions for seed in range(3)}, baseline_steps=40
    )


def measure_steps() -> dict[str, float]:
    """The same for mixed actions. An episode's last step is left out, since Farama takes no screenshot for it."""
    return _measure_step_time(
        {key: actions[:-1] for key, actions in record_action_sequences(12).items() if len(actions) > 1}
    )


def measure_idle_steps() -> dict[str, float]:
    """The same for actions that change nothing, as most of an untrained policy's do."""
    actions = [Click(28, 20), BeginDrag(28, 22), EndDrag(26, 24), Key("a")] * 75
    return _measure_step_time({EpisodeKey("click-checkboxes", seed): actions for seed in range(3)}, baseline_steps=40)


def _measure_step_time(sequences: ActionSequences, baseline_steps: int | None = None) -> dict[str, float]:
    """Through each side's Gymnasium interface. A task's first episode warms both up.

    One side's browser is open at a time: Farama's stays busy for seconds after it starts.
    """
    times: dict[str, list[float]] = {"ours": [], "baseline": []}
    for task in dict.fromkeys(key.task for key in sequences):
        task_keys = [key for key in sequences if key.task == task]
        for side, limit in (("ours", None), ("baseline", baseline_steps)):
            env = gymnasium.make("pix2act:pix2act/MiniWoB-v0", task=task) if side == "ours" else FaramaSession(task)
            for key in task_keys:
                if isinstance(env, FaramaSession):
                    env.seed = key.seed
                    env.reset()
                else:
                    env.reset(seed=key.seed)
                for action in sequences[key][:limit]:
                    start_time = time.perf_counter()
                    env.step(action)
                    times[side] += [time.perf_counter() - start_time] * (key != task_keys[0])
            env.close()
    return {side: sum(seconds) / len(seconds) for side, seconds in times.items()}


def measure_episodes() -> dict[str, float]:
    """Seconds per episode, with its reset, on both cores. Neither side's browser start is counted."""
    sequences = record_action_sequences(150)
    baseline_shards = [
        {key: sequences[key] for key in sequences if key.task in TASKS[worker_index::2] and key.seed < 10}
        for worker_index in (0, 1)
    ]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        baseline = sum(pool.map(_time_farama_replays, baseline_shards)) / 2 / sum(map(len, baseline_shards))
    return {"ours": _time_replays(sequences) / len(sequences), "baseline": baseline}


def _time_replays(sequences: ActionSequences) -> float:
    end_times: list[float] = []

    async def run_episode(env: PageEnvironment, key: EpisodeKey) -> float | None:
        await env.reset(*key)
        for action in sequences[key]:
            await env.observe()
            reward = await env.step(action)
        return reward

    def on_result(key: EpisodeKey, reward: object) -> None:
        assert reward == 1, (key, reward)
        end_times.append(time.perf_counter())

    run_episodes(sequences, run_episode, on_result, concurrency=4)
    return end_times[-1] - end_times[0]


def _time_farama_replays(sequences: ActionSequences) -> float:
    seconds = 0.0
    tasks: Sequence[str] = list(dict.fromkeys(key.task for key in sequences))
    for task in tasks:
        env = FaramaSession(task)
        start_time = time.perf_counter()
        for key in (key for key in sequences if key.task == task):
            env.seed = key.seed
            env.reset()
            for action in sequences[key]:
                env.step(action)
        seconds += time.perf_counter() - start_time
        env.close()
    return seconds
