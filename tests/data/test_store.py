import json
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from support.strategies import create_noisy_frame

from pix2act.actions import Click, Keys
from pix2act.data.datamodule import EpisodeDataModule
from pix2act.data.examples import read_example
from pix2act.data.sampling.error_tracker import SampleErrorTracker
from pix2act.data.shards import encode_episode, open_shard, write_shard
from pix2act.data.store import EpisodeStore
from pix2act.episodes import Episode, Layout, Seeds, Step, Target
from pix2act.errors import Pix2ActError

FRAME = create_noisy_frame(0, 48, 40, header=8, rectangle_count=1)


def create_episode(task="click-test", seed_offset=0, step_count=2, reward=1.0):
    layout = Layout(np.arange(14, dtype=np.int32).reshape(2, 7))
    target = Target(Click(1, 2), np.array([[1, 2], [2, 2]], np.int32))
    steps = [Step(FRAME, Keys("Zoë"), target, layout), *[Step(FRAME, Click(0, 0))] * (step_count - 1)]
    return Episode(task, Seeds.DEMONSTRATION + seed_offset, steps, reward, "scripted", "chromium 1; fonts a")


def write_store(directory, episodes):
    with EpisodeStore(directory).open_writer() as writer:
        for episode in episodes:
            writer.add_episode(episode)
    return EpisodeStore(directory)


def test_an_episode_round_trips(tmp_path):
    first, second = write_store(tmp_path, [create_episode(), create_episode(seed_offset=1, reward=None)]).episodes()
    assert (first.task, first.seed, first.raw_reward) == ("click-test", Seeds.DEMONSTRATION, 1.0)
    assert (first.source, first.fingerprint, second.raw_reward) == ("scripted", "chromium 1; fonts a", None)
    labeled, unlabeled = first.steps
    assert labeled.observation.digest == FRAME.digest and labeled.action == Keys("Zoë")
    assert labeled.target.action == Click(1, 2) and labeled.target.buckets.tolist() == [[1, 2], [2, 2]]
    assert labeled.layout.chars.ravel().tolist() == list(range(14))
    assert unlabeled.target is None and unlabeled.layout is None


def test_examples_have_surrogate_returns(tmp_path):
    shard = open_shard(
        write_store(tmp_path, [create_episode(), create_episode(seed_offset=1, reward=0.5)]).list_shard_paths()[0]
    )
    values = [read_example(shard, row).value for row in range(4)]
    assert values == pytest.approx([1 - 2 / 30, 1 - 1 / 30, -2 / 30, -1 / 30])


def test_a_task_whose_episodes_would_all_be_held_out_is_trained_on(tmp_path):
    episodes = [create_episode("click-link", 1), *(create_episode(seed_offset=offset) for offset in range(5))]
    write_store(tmp_path, episodes)
    data = EpisodeDataModule([str(tmp_path)], tasks="click-test,click-link", validation_share=0.5)
    data.setup("fit")
    assert {pool.task: sum(map(len, chunks)) for pool, chunks in data.index.training.items()} == {
        "click-link": 2,
        "click-test": 4,
    }
    assert {task: sum(map(len, chunks)) for task, chunks in data.index.validation.items()} == {"click-test": 6}


def test_a_weight_applies_to_every_task_with_its_prefix(tmp_path):
    write_store(tmp_path, [create_episode(task) for task in ("click-test", "click-link", "enter-text")])
    data = EpisodeDataModule([str(tmp_path)], task_weights={"click-*": 3, "click-link": 2})
    data.setup("fit")
    assert data.task_weights == {"click-test": 3, "click-link": 2}


def test_a_bit_flip_anywhere_in_a_stored_frame_is_detected(tmp_path):
    (row,) = encode_episode(create_episode(step_count=1))
    flipped = [bytearray(row["frame"]) for _ in row["frame"]]
    for index, frame in enumerate(flipped):
        frame[index] ^= 1 << index % 8
    write_shard(tmp_path / "a.arrow", [row | {"frame": bytes(frame)} for frame in flipped])
    for index in range(len(flipped) - 12):  # the last chunk only marks the end
        with pytest.raises(Pix2ActError, match=rf"a\.arrow is damaged at row {index}$"):
            open_shard(tmp_path / "a.arrow").read_step(index)


@pytest.mark.parametrize("corrupt", [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: b"hello" * 99])
def test_the_error_for_a_corrupt_shard_has_its_name(tmp_path, corrupt):
    (path,) = write_store(tmp_path, [create_episode()]).list_shard_paths()
    path.write_bytes(corrupt(path.read_bytes()))
    with pytest.raises(Pix2ActError, match=path.name):
        EpisodeStore(tmp_path).list_keys()


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        (None, "another program"),
        ({"format_version": 99}, "other.arrow has format version 99, and this pix2act reads 1 to 2"),
        ({"format_version": 1, "grids": []}, "columns differ from those of format version 1"),
        ({"format_version": 1, "grids": [[160, 210, 8, 8, 0.5]]}, "8x8 buckets"),
    ],
)
def test_an_incompatible_shard_is_rejected(tmp_path, metadata, message):
    (path,) = write_store(tmp_path, [create_episode()]).list_shard_paths()
    table = pa.ipc.open_file(path.read_bytes()).read_all()
    table = table.replace_schema_metadata(metadata and {"pix2act": json.dumps(metadata)})
    with pa.ipc.new_file(str(tmp_path / "other.arrow"), table.schema) as writer:
        writer.write_table(table)
    with pytest.raises(Pix2ActError, match=message):
        open_shard(tmp_path / "other.arrow")


def get_episode_keys(data, frames):
    locations = [data.index.locate_frame(frame) for frame in frames.tolist()]
    return [open_shard(path).get_episode_key(row) for path, row in locations]


@pytest.fixture
def data(tmp_path):
    write_store(
        tmp_path,
        [create_episode("click-test", n) for n in range(100)] + [create_episode("click-tab", n) for n in range(5)],
    )
    module = EpisodeDataModule([str(tmp_path)], batch_size=10, steps_per_epoch=40, validation_share=0.2)
    module.setup("fit")
    return module


def test_samples_are_balanced_by_task_and_split_by_episode(data):
    training, validation = (
        get_episode_keys(data, data.sample_training_frames(0)),
        get_episode_keys(data, data.index.select_validation_frames(999)),
    )
    assert sum(task == "click-tab" for task, _ in training) == 200
    assert not set(training) & set(validation)
    assert len(set(training) | set(validation)) == 105 and 15 <= len(set(validation)) <= 27


def test_samples_depend_only_on_the_epoch_and_differ_between_ranks(data):
    assert (data.sample_training_frames(1) == data.sample_training_frames(1)).all()
    assert (data.sample_training_frames(1) != data.sample_training_frames(2)).any()
    first, second = (data.sample_training_frames(0, rank, ranks=2) for rank in (0, 1))
    assert len(first) == len(second) == 400 and (first != second).any()


def test_mispredicted_frames_are_sampled_more_often(data):
    data.focus = 20
    frames = np.unique(data.sample_training_frames(0))
    mispredicted_frame = next(
        frame for frame, (task, _) in zip(frames, get_episode_keys(data, frames), strict=True) if task == "click-test"
    )
    data.error_tracker.record_errors(frames, (frames == mispredicted_frame).astype(np.float32))
    counts = Counter(data.sample_training_frames(1).tolist())
    same_task = [
        counts[frame]
        for frame, (task, _) in zip(frames, get_episode_keys(data, frames), strict=True)
        if task == "click-test"
    ]
    assert counts[mispredicted_frame] > 3 * np.median(same_task) > 0


def test_a_new_frame_gets_the_error_of_its_task_and_errors_are_checkpointed(data, tmp_path):
    data.focus = 20
    frames = data.sample_training_frames(0)
    data.error_tracker.record_errors(
        frames, np.array([task == "click-tab" for task, _ in get_episode_keys(data, frames)], np.float32)
    )
    write_store(tmp_path, [create_episode("click-tab", 500), create_episode("click-test", 500)])
    frames = data.sample_training_frames(1)
    counts = Counter(get_episode_keys(data, frames))
    assert counts["click-tab", Seeds.DEMONSTRATION + 500] > 20 * counts["click-test", Seeds.DEMONSTRATION + 500]

    restored = SampleErrorTracker(data.index)
    restored.load_state_dict(data.error_tracker.state_dict())
    assert (restored.estimate_errors(frames) == data.error_tracker.estimate_errors(frames)).all()


def test_new_episodes_are_sampled_in_the_next_epoch(data, tmp_path):
    write_shard(tmp_path / "search" / "round.arrow", encode_episode(create_episode(seed_offset=777)))
    data.add_search_shard(tmp_path / "search" / "round.arrow")
    write_store(tmp_path, [create_episode("click-link", 0)])
    training = set(get_episode_keys(data, data.sample_training_frames(1)))
    assert {("click-test", Seeds.DEMONSTRATION + 777), ("click-link", Seeds.DEMONSTRATION)} <= training
