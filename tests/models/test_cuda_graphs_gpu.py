import copy

import pytest
import torch
from support.batches import assert_same_step, create_mixed_batches, run_training_step

from pix2act.agent import Agent
from pix2act.data.dataset import TrainingCollator
from pix2act.data.shards import encode_episode, write_shard
from pix2act.episodes import Episode, Seeds, Step
from pix2act.models.cuda_graphs import CudaGraphFunction, CudaGraphStep
from pix2act.models.modules.agent import AgentModule
from pix2act.models.optimization.settings import Optimization
from pix2act.training.fit import fit

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def test_a_function_is_captured_on_new_values_once_their_shapes_recur():
    calls = []

    def scale_values(inputs):
        calls.append(len(inputs[0]))
        return inputs[0] * inputs[1]

    captured = CudaGraphFunction(scale_values)
    for size, factor in [(4, 2)] * 4 + [(4, 3), (2, 2), (4, 2), (9, 2), (9, 2), (9, 2), (4, 2)]:
        values = torch.rand(size, device="cuda")
        assert torch.equal(captured((values, factor)), values * factor)
    assert calls == [4, 4, 4, 2, 9, 9, 4]


@pytest.mark.parametrize(("bf16", "tolerance"), [(False, 2e-3), (True, 0.1)])
def test_captured_steps_equal_plain_ones_while_the_weights_and_shapes_change(bf16, tolerance):
    module = AgentModule(start_from="shipped").cuda()
    eager_module, captured = copy.deepcopy(module), CudaGraphStep(module)
    collate, optimizer = (
        TrainingCollator(module.backbone.create_static_collator()),
        torch.optim.Adam(module.parameters(), 1e-4),
    )
    for examples in create_mixed_batches() * 4:
        batch = module.transfer_batch_to_device(collate(examples), module.device, 0)
        eager_module.load_state_dict(module.state_dict())
        with torch.autocast("cuda", torch.bfloat16, enabled=bf16):
            assert_same_step(
                run_training_step(module, captured, batch),
                run_training_step(eager_module, eager_module, batch),
                tolerance,
            )
        torch.testing.assert_close(
            module.state_dict(), eager_module.state_dict()
        )  # the batch norms have moved just once
        optimizer.step()


def test_muon_takes_the_same_steps_when_captured():
    torch.manual_seed(0)
    eager = torch.nn.Sequential(torch.nn.Linear(32, 64), torch.nn.Linear(64, 32), torch.nn.Linear(32, 20)).cuda()
    captured = copy.deepcopy(eager)
    optimizers = [Optimization().create_optimizer(network) for network in (eager, captured)]
    optimizers[1].use_cuda_graphs()
    for inputs in torch.randn(5, 8, 32, device="cuda"):
        for network, optimizer in zip((eager, captured), optimizers, strict=True):
            optimizer.zero_grad()
            network(inputs).square().sum().backward()
            optimizer.step()
    torch.testing.assert_close(captured.state_dict(), eager.state_dict())


@pytest.mark.parametrize("strategy", ["auto", "ddp_find_unused_parameters_true"])
def test_a_captured_run_learns_its_examples(tmp_path, monkeypatch, strategy):
    launches, replay = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda graph: launches.append(replay(graph)))
    examples = create_mixed_batches()[1]
    steps = [Step(example.observation, example.target.action, example.target, example.layout) for example in examples]
    write_shard(tmp_path / "data" / "a.arrow", encode_episode(Episode("click-test", Seeds.DEMONSTRATION, steps, 1, "")))
    data = ["--data=EpisodeDataModule", f"--data.folders=[{tmp_path / 'data'}]", "--data.batch_size=4"]
    length = ["--data.steps_per_epoch=100", "--trainer.max_epochs=2", f"--trainer.strategy={strategy}"]
    agent = Agent.load(fit([*data, *length, f"--out={tmp_path / 'run'}"]))
    assert len(launches) > 300  # two a step
    evaluations = agent.evaluate([example.observation for example in examples])
    assert [example.candidates[0].action for example in evaluations] == [example.target.action for example in examples]
