import pytest
import torch
from support.strategies import create_noisy_frame

from pix2act.actions import Click, Keys
from pix2act.agent import Agent
from pix2act.data.shards import encode_episode, write_shard
from pix2act.episodes import Episode, Seeds, Step, Target
from pix2act.training.fit import FitCommand

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def test_gpu_trained_agent_has_the_same_outputs_on_a_cpu(tmp_path):
    frames, actions = (
        [create_noisy_frame(0), create_noisy_frame(1, 640, 480, 24, rectangle_count=90)],
        [Keys("Ada"), Click(70, 50)],
    )
    steps = [Step(frame, action, Target(action)) for frame, action in zip(frames, actions, strict=True)]
    write_shard(tmp_path / "data" / "a.arrow", encode_episode(Episode("click-test", Seeds.DEMONSTRATION, steps, 1, "")))
    data = ["--data=EpisodeDataModule", f"--data.folders=[{tmp_path / 'data'}]", "--data.batch_size=4"]
    command = FitCommand([*data, "--data.steps_per_epoch=120", "--trainer.max_epochs=1", f"--out={tmp_path / 'run'}"])
    agent_directory = command.run()
    assert command.trainer.strategy.root_device.type == "cuda" and command.trainer.precision == "bf16-mixed"

    on_gpu, on_cpu = Agent.load(agent_directory), Agent.load(agent_directory, "cpu")
    assert next(on_gpu.networks.parameters()).is_cuda
    for action, gpu, cpu in zip(actions, on_gpu.evaluate(frames), on_cpu.evaluate(frames), strict=True):
        assert gpu.candidates[0].action == cpu.candidates[0].action == action
        assert gpu.value == pytest.approx(cpu.value, abs=1e-2)
