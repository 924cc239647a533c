import json

import pytest
from support.plugins import ColumnBackbone

from pix2act.agent import Agent
from pix2act.errors import Pix2ActError
from pix2act.models.compact import CompactBackbone
from pix2act.models.modules import AgentModule
from pix2act.models.serialization import Networks


class UnregisteredBackbone(CompactBackbone):
    pass


class MisnamedBackbone(CompactBackbone):
    name = "compact"


def test_a_registered_backbone_reloads_as_its_class(tmp_path):
    agent = Agent.from_module(AgentModule(backbone=ColumnBackbone(5), separate_value=True), "cpu")
    agent.save(tmp_path)
    loaded = Agent.load(tmp_path, "cpu")
    assert type(loaded.networks.backbone) is ColumnBackbone
    assert loaded.compute_digest() == agent.compute_digest()


@pytest.mark.parametrize("backbone_class", [UnregisteredBackbone, MisnamedBackbone])
def test_an_unregistered_subclass_is_refused_before_training_and_on_save(tmp_path, backbone_class):
    backbone, expected = backbone_class(32, 1), f"{backbone_class.__name__} is not a registered backbone"
    with pytest.raises(Pix2ActError, match=expected):
        AgentModule(backbone=backbone)
    with pytest.raises(Pix2ActError, match=expected):
        Networks(backbone).save(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_missing_plugin_is_named(tmp_path):
    Networks(ColumnBackbone()).save(tmp_path)
    path = tmp_path / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"backbone": "acme"}))
    with pytest.raises(Pix2ActError, match=r"plug-in that is not installed.*'acme'") as error:
        Agent.load(tmp_path)
    assert "damaged" not in str(error.value)
