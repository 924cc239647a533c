import re

import numpy as np

from pix2act.actions import Click
from pix2act.cli import main
from pix2act.data.shards import Shard
from pix2act.data.store import EpisodeStore
from pix2act.episodes import Episode, Observation, Step
from pix2act.evaluation.report import stored

FRAME = Observation(np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8))


def store_episodes(directory, results):
    """Writes one shard with a two-step episode for each (task, seed, raw_reward)."""
    with EpisodeStore(directory).open_writer() as writer:
        for task, seed, raw_reward in results:
            writer.add_episode(Episode(task, seed, [Step(FRAME, Click(1, 1))] * 2, raw_reward, "recorded"))


def render_view(directory):
    main(["view", str(directory)])
    return (directory / "episodes.html").read_text()


def get_episode_numbers(html):
    return sorted(map(int, re.findall(r"<b>#(\d+)</b>", html)))


def test_every_episode_of_a_recording_is_shown_and_identified(tmp_path):
    for _ in range(2):
        store_episodes(tmp_path, [("orders", -1, 1.0)] * 150)  # imported episodes all have seed -1
    store_episodes(tmp_path, [(f"task {index}", index, -1.0) for index in range(20)])
    html = render_view(tmp_path)
    assert get_episode_numbers(html) == list(range(1, 321))
    assert html.count("<img") == 640
    assert "Left out" not in html and "Showing" not in html
    second_shard = EpisodeStore(tmp_path).list_shard_paths()[1]
    assert f"{second_shard.name}, row 4<" in re.search(r"#153</b>.*?</summary>", html, re.DOTALL)[0]
    assert html.count("No last frame: shards do not store the page after the final action") == 320


def test_episode_limit_is_shared_between_tasks_and_omissions_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "MAX_EPISODES", 10)
    store_episodes(tmp_path, [*(("a", seed, 1.0) for seed in range(98)), ("a", 98, -1.0), ("b", 0, 1.0)])
    decoded_rows, decode_episode = [], Shard.read_episode
    monkeypatch.setattr(
        Shard, "read_episode", lambda shard, row: decoded_rows.append(row) or decode_episode(shard, row)
    )
    html = render_view(tmp_path)
    assert get_episode_numbers(html) == [*range(1, 9), 99, 100]
    assert len(decoded_rows) == 10
    assert "Showing 10 of 100 episodes" in html and "Left out: 90 wins." in html
    assert "<b>99.5</b>success rate" in html  # the mean of 98/99 and 1/1


def test_image_size_is_bounded(tmp_path, monkeypatch):
    store_episodes(tmp_path, [("task", seed, 1.0) for seed in range(8)])
    total_bytes = sum(map(len, re.findall(r'base64,([^"]+)', render_view(tmp_path))))
    monkeypatch.setattr(stored, "MAX_IMAGE_BYTES", total_bytes * 3 // 8)
    html = render_view(tmp_path)
    assert get_episode_numbers(html) == [1, 2, 3]
    assert "Showing 3 of 8 episodes" in html
