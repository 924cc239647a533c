import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from lightning.pytorch.strategies import FSDPStrategy
from support.vlm import create_backbone

from pix2act.agent import Agent
from pix2act.cli.entry_point import main
from pix2act.data.store import EpisodeStore
from pix2act.errors import Pix2ActError
from pix2act.models.modules import AgentModule


@pytest.fixture(scope="module")
def episode_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("episodes")
    main(["collect", "--tasks=click-test", "--episodes=10", "--slips=0", f"--out={directory}"])
    return directory


@pytest.mark.parametrize("family", ["idefics3", "qwen3_vl"])
def test_a_tiny_model_is_cloned_searched_resumed_and_evaluated(get_tiny_model, episode_directory, tmp_path, family):
    run_directory = tmp_path / "run"
    settings = {
        "out": run_directory,
        "model.backbone.pretrained": get_tiny_model(family),
        "model.backbone.image_size": 64,
        "model.backbone.max_text_tokens": 2,
        "model.optimization.learning_rate": 0.01,
        "model.optimization.warmup_steps": 1,
        "data.folders": [str(episode_directory)],
        "data.demonstrations": 0,
        "data.validation_share": 0.3,
        "data.steps_per_epoch": 10,
        "data.workers": int(family == "idefics3"),  # a worker needs a collator that can be pickled
        "search.episodes": 1,
        "search.tree.max_transitions": 5,
        "trainer.accelerator": "cpu",
        "trainer.precision": "32-true",
    }
    arguments = ["fit", "-c", "smolvlm", *(f"--{name}={value}" for name, value in settings.items())]
    main([*arguments, "--trainer.max_epochs=2"])
    assert [episode.source for episode in EpisodeStore(run_directory / "search").episodes()] == ["search"]
    first_digest = Agent.load(run_directory).compute_digest()

    main([*arguments, "--trainer.max_epochs=3", "--search.episodes=0", "--data.workers=0"])
    checkpoint_path = run_directory / "checkpoints" / "last.ckpt"
    agent, checkpoint = Agent.load(run_directory), torch.load(checkpoint_path)
    assert checkpoint["global_step"] == 30
    assert Agent.from_checkpoint(checkpoint_path).compute_digest() == agent.compute_digest() != first_digest
    assert [name for name in checkpoint["state_dict"] if ".model." in name and "lora_" not in name] == []
    frame = next(iter(EpisodeStore(episode_directory).episodes())).steps[0].observation
    assert agent.predict(frame.pixels)[0].action.verb == "click"

    main(["evaluate", f"--agent={run_directory}", "--tasks=click-test", "--episodes=1", f"--out={tmp_path / 'scores'}"])
    results = json.loads((tmp_path / "scores" / "results.json").read_text())["tasks"]["click-test"]
    assert (results["episodes"], results["errors"]) == (1, 0)


def test_a_sharding_strategy_is_refused(get_tiny_model):
    module = AgentModule(backbone=create_backbone(get_tiny_model()))
    module.trainer = SimpleNamespace(strategy=FSDPStrategy())
    with pytest.raises(Pix2ActError, match=r"the vlm backbone cannot be sharded; set trainer\.strategy to ddp"):
        module.setup("fit")


def test_the_gpu_recipe_searches_on_two_ranks_with_a_progress_bar(get_tiny_model, episode_directory, tmp_path):
    settings = {
        "out": tmp_path,
        "model.backbone.pretrained": get_tiny_model(),
        "model.backbone.max_text_tokens": 2,
        "data.folders": [str(episode_directory)],
        "data.tasks": "click-test",
        "data.demonstrations": 0,
        "data.batch_size": 4,
        "data.steps_per_epoch": 3,
        "search.first_epoch": 0,
        "search.episodes": 2,
        "search.evaluation_episodes": 0,
        "search.tree.max_transitions": 4,
        "trainer.max_epochs": 2,
        "trainer.devices": 2,
        "trainer.accelerator": "cpu",
    }
    command = [Path(sys.executable).with_name("pix2act"), "fit", "-c", "smolvlm-2b"]
    subprocess.run([*command, *(f"--{name}={value}" for name, value in settings.items())], check=True, timeout=600)
    assert torch.load(tmp_path / "checkpoints" / "last.ckpt")["global_step"] == 6
    assert len(list(EpisodeStore(tmp_path / "search").episodes())) == 2
