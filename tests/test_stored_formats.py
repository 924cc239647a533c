"""What a release stored must open in every later one. Never change the fixtures of a released format."""

import shutil
from pathlib import Path

import pytest
import torch
import yaml
from lightning import Callback

from pix2act.agent import Agent
from pix2act.data.store import EpisodeStore
from pix2act.episodes import CharColumn
from pix2act.models.extended_layers import get_extra_parameters
from pix2act.models.modules import AgentModule
from pix2act.training.callbacks.time_budget import TimeBudget
from pix2act.training.fit import FitCommand

VERSION_1 = Path(__file__).parent / "fixtures" / "format-1"
ACTIONS = ["click 13 9", "keys Myron", "click 10 15"]


def test_episodes_of_format_1_open():
    (episode,) = EpisodeStore(VERSION_1 / "episodes").episodes()
    assert (episode.task, episode.raw_reward, episode.source) == ("enter-text", 1.0, "scripted")
    assert [str(step.action) for step in episode.steps] == ACTIONS
    first = episode.steps[0]
    assert first.observation.pixels.shape == (210, 160, 3) and first.observation.digest.hex()[:16] == "b53f1960bf9b228f"
    assert (
        "".join(map(chr, first.layout.chars[:5, CharColumn.CODE_POINT])) == "Enter" and len(first.target.buckets) == 104
    )


def test_an_agent_of_format_1_gives_the_same_outputs():
    (episode,) = EpisodeStore(VERSION_1 / "episodes").episodes()
    evaluations = Agent.load(VERSION_1 / "agent", "cpu").evaluate([step.observation for step in episode.steps])
    assert [str(output.candidates[0].action) for output in evaluations] == ACTIONS
    assert [output.value for output in evaluations] == pytest.approx([0.904, 0.9313, 0.9631], abs=1e-3)


def test_a_pix2struct_agent_of_format_1_gives_the_same_outputs():
    (episode,) = EpisodeStore(VERSION_1 / "episodes").episodes()
    agent = Agent.load(VERSION_1 / "pix2struct-agent", "cpu")
    outputs = agent.evaluate([step.observation for step in episode.steps])
    assert [str(output.candidates[0].action) for output in outputs] == ACTIONS
    assert [output.candidates[0].probability for output in outputs] == pytest.approx([0.9937, 0.9889, 0.9929], abs=1e-3)
    assert [output.value for output in outputs] == pytest.approx([-0.1928, -0.1753, -0.16], abs=1e-3)


def list_format_1_weights(module):
    extra_keys = get_extra_parameters(module)
    return [tensor for key, tensor in module.state_dict().items() if key not in extra_keys]


def get_format_1_optimizer_state(module, optimizer):
    """By each parameter's index among those that format 1 has."""
    extra_parameters = set(get_extra_parameters(module).values())
    assert extra_parameters and not any(map(optimizer.state.get, extra_parameters))
    parameters = [
        parameter
        for group in optimizer.param_groups
        for parameter in group["params"]
        if parameter not in extra_parameters
    ]
    return {index: optimizer.state[weight] for index, weight in enumerate(parameters) if weight in optimizer.state}


class RestoredStateChecker(Callback):
    """Compares the state at the start of training with a checkpoint's."""

    def __init__(self, checkpoint):
        self.checkpoint, self.start_step = checkpoint, None

    def on_train_start(self, trainer, pl_module):
        self.start_step = trainer.global_step
        torch.testing.assert_close(list_format_1_weights(pl_module), list(self.checkpoint["state_dict"].values()))
        expected_optimizer_state = self.checkpoint["optimizer_states"][0]["state"]
        torch.testing.assert_close(
            get_format_1_optimizer_state(pl_module, trainer.optimizers[0]), expected_optimizer_state
        )
        data_state, expected_data_state = trainer.datamodule.state_dict(), self.checkpoint["EpisodeDataModule"]
        assert data_state["search_shards"] == ["round-0000-000.arrow"]
        errors, expected_errors = data_state["sample_errors"], expected_data_state["mistakes"]
        torch.testing.assert_close(errors["errors"], expected_errors["errors"], equal_nan=True)
        assert errors["group_errors"] == expected_errors["typical"] != {}
        (budget,) = (callback for callback in trainer.callbacks if isinstance(callback, TimeBudget))
        assert budget.state_dict()["spent"] >= self.checkpoint["callbacks"]["Pace"]["spent"]


def test_a_run_of_format_1_resumes_with_its_weights_optimizer_and_data_state(tmp_path, monkeypatch):
    shutil.copytree(VERSION_1 / "run", tmp_path / "run")
    monkeypatch.chdir(tmp_path)
    checkpoint = torch.load("run/checkpoints/last.ckpt")
    checkpoint["callbacks"]["Pace"]["spent"] += 10_000  # longer than this test can take
    torch.save(checkpoint, "run/checkpoints/last.ckpt")
    checker = RestoredStateChecker(checkpoint)
    command = FitCommand(["-c", "run/config.yaml", "--trainer.max_epochs=3"])
    command.trainer.callbacks.insert(0, checker)
    agent_directory = command.run()
    assert (checker.start_step, command.trainer.global_step) == (6, 9)
    assert len(Agent.load(agent_directory).predict(torch.zeros(210, 160, 3).numpy())) > 0


def test_a_checkpoint_of_format_1_loads_from_its_run_directory(tmp_path):
    run_directory = shutil.copytree(VERSION_1 / "run", tmp_path / "run")
    path = run_directory / "checkpoints" / "last.ckpt"
    module = AgentModule.load_from_checkpoint(path)
    torch.testing.assert_close(list_format_1_weights(module), list(torch.load(path)["state_dict"].values()))
    assert module.optimization.warmup_steps == 1
    assert Agent.from_checkpoint(path, "cpu").compute_digest() == Agent.from_module(module, "cpu").compute_digest()


def test_a_run_that_began_from_an_earlier_shipped_agent_resumes_with_its_own_network(tmp_path, monkeypatch):
    shutil.copytree(VERSION_1 / "run", tmp_path / "run")
    monkeypatch.chdir(tmp_path)
    Agent.from_checkpoint("run/checkpoints/last.ckpt").save("run/agent")
    config = yaml.safe_load((config_path := tmp_path / "run" / "config.yaml").read_text())
    config["model"]["init_args"] |= {"start_from": "shipped", "backbone": None}
    config_path.write_text(yaml.safe_dump(config))
    epoch_count = config["trainer"]["max_epochs"] + 1
    expected_settings = Agent.load("run", "cpu").networks.backbone.get_settings()
    command = FitCommand(["-c", "run/config.yaml", f"--trainer.max_epochs={epoch_count}", "--search.episodes=0"])
    assert Agent.load(command.run(), "cpu").networks.backbone.get_settings() == expected_settings
    assert command.trainer.current_epoch == epoch_count
    assert yaml.safe_load(config_path.read_text())["model"]["init_args"]["start_from"] == "shipped"
