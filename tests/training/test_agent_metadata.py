"""What a run records about its data, and the value targets of episodes that end with `done`."""

import shutil
from pathlib import Path

import pytest
from lightning import Trainer
from support.strategies import create_noisy_frame

from pix2act.actions import Click, Done, Hover, Key, RightClick
from pix2act.agent import Agent
from pix2act.data.datamodule import EpisodeDataModule
from pix2act.data.examples import read_example
from pix2act.data.shards import encode_episode, open_shard, write_shard
from pix2act.episodes import Episode, Seeds, Step, Target
from pix2act.models.compact import CompactBackbone
from pix2act.models.modules import AgentModule, ValueModule
from pix2act.training.fit import fit

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"


def create_episode(actions, size=(64, 48), task="form", header=0, raw_reward=1.0):
    frame = create_noisy_frame(0, *size, header=header, rectangle_count=1)
    steps = [Step(frame, action, Target(action)) for action in actions]
    return Episode(task, Seeds.DEMONSTRATION, steps, raw_reward, "scripted")


def write_episodes(directory, *episodes):
    write_shard(path := directory / "episodes.arrow", [row for episode in episodes for row in encode_episode(episode)])
    return path


def train_module(module, directory, *episodes, **data_settings):
    """Returns the agent after one step, as loaded from `directory`/agent."""
    write_episodes(directory, *episodes)
    data = EpisodeDataModule([str(directory)], batch_size=2, steps_per_epoch=1, validation_share=0, **data_settings)
    trainer = Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False, limit_val_batches=0)
    trainer.fit(module, datamodule=data)
    trainer.save_checkpoint(directory / "last.ckpt")
    Agent.from_module(module, "cpu").save(directory / "agent")
    return Agent.load(directory / "agent", "cpu")


def test_learned_actions_accumulate_and_the_page_size_is_that_of_the_latest_run(tmp_path):
    first = train_module(
        AgentModule(backbone=CompactBackbone(32, 1)),
        tmp_path / "first",
        create_episode([Click(1, 1), Done()], (96, 64)),
        create_episode([Click(1, 1), Key("F5"), Done()], (80, 56), header=16),
        create_episode([RightClick(1, 1)] * 9, task="unused"),
        task_weights={"unused": 0},
    )
    assert first.networks.backbone.learned_actions == {"click", "key", "F5", "done"}
    assert (first.has_learned_done, first.last_page_size) == (True, (80, 56))

    module = AgentModule(backbone=CompactBackbone(32, 1), start_from=str(tmp_path / "first" / "agent"))
    second = train_module(module, tmp_path / "second", create_episode([Hover(1, 1)]))
    path = tmp_path / "second" / "last.ckpt"
    for agent in (second, Agent.from_checkpoint(path), Agent.from_module(AgentModule.load_from_checkpoint(path))):
        assert agent.networks.backbone.learned_actions == {"click", "key", "F5", "done", "hover"}
        assert agent.last_page_size == (64, 48)


def test_training_only_the_value_learns_no_action(tmp_path):
    agent = train_module(ValueModule(start_from=str(FIXTURES / "agent")), tmp_path, create_episode([Done()]))
    assert not agent.has_learned_done


def test_a_resumed_run_of_format_1_learns_done(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES / "run", tmp_path / "run")
    monkeypatch.chdir(tmp_path)
    path = Path("run/checkpoints/last.ckpt")
    initial = Agent.from_checkpoint(path, "cpu")
    (search_path,) = Path("run/search").iterdir()
    task = open_shard(search_path).get_value("task", 0)
    write_episodes(tmp_path, create_episode([Done()] * 40, task=task)).replace(search_path)
    trained = Agent.load(fit(["-c", "run/config.yaml", "--trainer.max_epochs=3", "--data.focus=0"]), "cpu")
    assert trained.has_learned_done and not initial.has_learned_done
    initial_bias, trained_bias = (
        agent.networks.backbone.action_type_head[-1].extra_bias for agent in (initial, trained)
    )
    assert trained_bias[-1] > initial_bias[-1]


def read_values(directory, episode):
    shard = open_shard(write_episodes(directory, episode))
    return [read_example(shard, row).value for row in range(len(shard))]


def test_a_final_done_costs_no_step_reward(tmp_path):
    clicks = [Click(1, 1)] * 2
    assert read_values(tmp_path / "without", create_episode(clicks)) == pytest.approx([28 / 30, 29 / 30])
    assert read_values(tmp_path / "with", create_episode([*clicks, Done()])) == pytest.approx([28 / 30, 29 / 30, 1])


@pytest.mark.parametrize(("raw_reward", "score"), [(1.0, 1), (None, 0)])
def test_at_most_30_steps_count_towards_a_value_target(tmp_path, raw_reward, score):
    values = read_values(tmp_path, create_episode([Click(1, 1)] * 40, raw_reward=raw_reward))
    assert values[:12] == pytest.approx([score - 1] * 11 + [score - 29 / 30])
