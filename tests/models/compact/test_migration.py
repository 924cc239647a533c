"""Weights that were saved under the submodule names of the first release."""

from pathlib import Path

import pytest
import safetensors.torch
import torch
from torch import nn

from pix2act.agent import Agent
from pix2act.models.compact import CompactBackbone
from pix2act.models.compact.migration import migrate_nested_backbones
from pix2act.models.extended_layers import get_extra_parameters
from pix2act.models.modules.agent import AgentModule
from pix2act.models.serialization import SHIPPED, Networks, ValueNetwork, get_agent_directory

FIXTURES = Path(__file__).parents[2] / "fixtures" / "format-1"


@pytest.mark.parametrize(("name", "digest"), [(SHIPPED, "1fdae885e4f036c9"), (FIXTURES / "agent", "16edae9201374506")])
def test_released_agent_keeps_its_digest(name, digest, tmp_path):
    agent = Agent.load(name, "cpu")
    agent.save(tmp_path)
    assert agent.compute_digest() == Agent.load(tmp_path, "cpu").compute_digest() == digest


def test_keys_are_migrated_in_a_value_network_copy():
    stored = safetensors.torch.load_file(get_agent_directory(SHIPPED) / "model.safetensors")
    backbone = Networks.load().backbone
    value = ValueNetwork(CompactBackbone(**backbone.get_settings()), separate=True)
    state = {key.replace("backbone.", "encoder."): stored[key] for key in stored if key.startswith("backbone.encoder.")}
    assert "encoder.encoder.stem.strokes.weight" in state
    value.load_state_dict(state | value.head.state_dict(prefix="head."))
    torch.testing.assert_close(value.encoder.encoder.state_dict(), backbone.encoder.state_dict(), rtol=0, atol=0)


def test_keys_are_migrated_in_every_alias_within_a_module():
    stored = torch.load(FIXTURES / "run" / "checkpoints" / "last.ckpt", weights_only=True)["state_dict"]
    module = AgentModule(start_from=str(FIXTURES / "agent"))
    assert migrate_nested_backbones(module, stored).keys() == module.state_dict().keys()
    module.load_state_dict(stored)
    extra_keys = get_extra_parameters(module)
    loaded = [tensor for key, tensor in module.state_dict().items() if key not in extra_keys]
    torch.testing.assert_close(loaded, list(stored.values()), rtol=0, atol=0)


def test_subclass_may_reuse_a_former_name():
    source, destination = CompactBackbone(32, 1), CompactBackbone(32, 1)
    source.pointer, destination.pointer = nn.Linear(2, 2), nn.Linear(2, 2)
    destination.load_state_dict(source.state_dict())
    assert torch.equal(destination.pointer.weight, source.pointer.weight)
