"""Shards and exports of format 2, and their coexistence with format 1."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from support.strategies import EXTRA_ACTIONS, create_noisy_frame

from pix2act.actions import Done
from pix2act.data.jsonl.exporter import export_jsonl
from pix2act.data.jsonl.importer import import_jsonl
from pix2act.data.shards import encode_episode
from pix2act.data.store import EpisodeStore
from pix2act.episodes import Episode, Seeds, Step, Target

FORMAT_1_SHARD = Path(__file__).parents[1] / "fixtures" / "format-1" / "episodes" / "enter-text.arrow"
ACTIONS = sorted(EXTRA_ACTIONS, key=lambda action: action == Done())
INSTRUCTION = "Type {password}\nin the cafe\u0301 \U000e0100\U0010fffd"  # not NFC, and no font covers it


def write_episode(directory, instruction):
    steps = [Step(create_noisy_frame(0, header=24), action, Target(action)) for action in ACTIONS]
    with EpisodeStore(directory).open_writer() as writer:
        writer.add_episode(Episode("task", Seeds.DEMONSTRATION, steps, 1.0, "scripted", instruction=instruction))
    return EpisodeStore(directory)


def encode_store(directory):
    return list(map(encode_episode, EpisodeStore(directory).episodes()))


def test_a_directory_may_mix_formats(tmp_path):
    store = write_episode(tmp_path, INSTRUCTION)
    shutil.copy(FORMAT_1_SHARD, tmp_path / "0.arrow")
    old_episode, new_episode = store.episodes()
    assert (old_episode.instruction, new_episode.instruction) == (None, INSTRUCTION)
    assert [step.action for step in new_episode.steps] == ACTIONS
    table, old_table = store.read_table(), pa.ipc.open_file(FORMAT_1_SHARD).read_all()
    assert table["instruction"].to_pylist() == [None] * 3 + [INSTRUCTION] * len(ACTIONS)
    assert table.slice(0, 3).drop_columns(["instruction", "controls"]).equals(old_table)
    assert json.loads(pa.ipc.open_file(store.list_shard_paths()[1]).schema.metadata[b"pix2act"])["format_version"] == 2


def test_a_lone_surrogate_in_an_instruction_is_replaced(tmp_path):
    (episode,) = write_episode(tmp_path, "a\ud83db").episodes()
    assert episode.instruction == "a?b"


@pytest.mark.parametrize("instruction", [INSTRUCTION, "", None])
def test_an_export_keeps_the_instruction_and_does_not_draw_it_again(tmp_path, instruction):
    write_episode(tmp_path / "store", instruction)
    export_jsonl(tmp_path / "store", tmp_path / "export")
    lines = (tmp_path / "export" / "actions.jsonl").read_bytes().splitlines()
    assert {json.loads(line)["instruction"] for line in lines} == {instruction}
    import_jsonl(tmp_path / "export", tmp_path / "copy")
    assert encode_store(tmp_path / "copy") == encode_store(tmp_path / "store")


def test_an_export_without_instructions_imports_and_is_a_duplicate_of_its_format_1_shard(tmp_path):
    shutil.copytree(FORMAT_1_SHARD.parent, tmp_path / "store")
    export_jsonl(tmp_path / "store", tmp_path / "export")
    path = tmp_path / "export" / "actions.jsonl"
    path.write_text(path.read_text().replace('"instruction": null, ', ""))
    assert "instruction" not in path.read_text()
    assert import_jsonl(path, tmp_path / "store") == {"already imported": 1}
    assert import_jsonl(path, tmp_path / "copy") == {"kept": 1}
    assert encode_store(tmp_path / "copy") == encode_store(tmp_path / "store")
