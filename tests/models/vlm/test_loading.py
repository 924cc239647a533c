import json
import shutil
from pathlib import Path

import huggingface_hub.constants
import pytest
import safetensors.torch
import torch
from support.pix2struct import EXAMPLES, create_batch
from support.vlm import create_backbone, save_tiny_model

from pix2act.agent import Agent
from pix2act.errors import Pix2ActError
from pix2act.models.modules import AgentModule
from pix2act.models.serialization import Networks, ValueNetwork
from pix2act.models.vlm import VisionLanguageBackbone

FRAMES = [example.observation for example in EXAMPLES[:2]]


@pytest.fixture
def hub_cache(tmp_path, monkeypatch):
    """An empty cache, with the hub's client in offline mode."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub"


def publish_model(hub_cache, commit, seed):
    repository = hub_cache / "models--acme--tiny"
    save_tiny_model(repository / "snapshots" / commit, "idefics3", seed)
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs" / "main").write_text(commit)


def copy_with_config(source, directory, **fields):
    path = shutil.copytree(source, directory) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))
    return str(directory)


def get_error_line(*arguments, **settings):
    with pytest.raises(Pix2ActError) as raised:
        VisionLanguageBackbone(*arguments, **settings)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("settings", [{}, {"lora_rank": None}, {"train_vision": True}, {"random_weights": True}])
def test_an_agent_holds_only_the_trained_weights_and_reloads_exactly(get_tiny_model, tmp_path, settings):
    backbone = create_backbone(get_tiny_model(), **settings)
    agent = Agent(Networks(backbone, ValueNetwork(backbone, separate=True)).eval())
    trained = {name: weight for name, weight in agent.networks.named_parameters() if weight.requires_grad}
    for weight in trained.values():
        weight.data += 0.01 * torch.randn_like(weight)
    agent.save(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["config.json", "model.safetensors"]
    stored_names = safetensors.torch.load_file(tmp_path / "model.safetensors").keys()
    assert stored_names == {*trained, "backbone.base_identity", "value.encoder.base_identity"}
    reloaded = Agent.load(tmp_path, "cpu")
    assert reloaded.evaluate(FRAMES) == agent.evaluate(FRAMES)
    assert reloaded.compute_digest() == agent.compute_digest()


def test_a_missing_trained_weight_is_reported(get_tiny_model):
    backbone = create_backbone(get_tiny_model())
    state = backbone.state_dict()
    del state["head.coordinate_input"]
    with pytest.raises(RuntimeError, match=r'Missing key\(s\) in state_dict: "head.coordinate_input"\.'):
        backbone.load_state_dict(state)


def test_random_weights_do_not_depend_on_the_pretrained_ones(get_tiny_model, tmp_path):
    def encode_frames(directory, random_weights):
        backbone = create_backbone(directory, random_weights=random_weights)
        return backbone.encode(create_batch(backbone, EXAMPLES)).summary

    directories = get_tiny_model(), save_tiny_model(tmp_path, "idefics3", seed=1)
    assert torch.equal(*(encode_frames(directory, True) for directory in directories))
    assert not torch.allclose(*(encode_frames(directory, False) for directory in directories))


def test_an_agent_keeps_its_revision_when_the_hub_model_changes(hub_cache, tmp_path):
    publish_model(hub_cache, "a" * 40, seed=0)
    agent = Agent(Networks(create_backbone("acme/tiny")).eval())
    agent.save(tmp_path / "agent")
    settings = json.loads((tmp_path / "agent" / "config.json").read_text())["settings"]
    assert (settings["pretrained"], settings["revision"]) == ("acme/tiny", "a" * 40)
    publish_model(hub_cache, "b" * 40, seed=1)
    assert Agent.load(tmp_path / "agent", "cpu").evaluate(FRAMES) == agent.evaluate(FRAMES)
    with pytest.raises(Pix2ActError, match=f"revision {'a' * 40}, but it is now {'b' * 40}"):
        AgentModule(backbone=create_backbone("acme/tiny"), start_from=str(tmp_path / "agent"))


def test_an_agent_refuses_a_base_directory_whose_weights_changed(tmp_path):
    Networks(create_backbone(save_tiny_model(tmp_path / "base", "idefics3"))).save(tmp_path / "agent")
    save_tiny_model(tmp_path / "base", "idefics3", seed=1)
    with pytest.raises(Pix2ActError, match="base have changed: their revision is"):
        Agent.load(tmp_path / "agent")


def test_code_that_a_config_names_is_not_run(get_tiny_model, tmp_path, hub_cache):
    auto_map = dict.fromkeys(("AutoConfig", "AutoModel", "AutoModelForImageTextToText"), "custom.Model")
    directory = copy_with_config(get_tiny_model(), tmp_path / "base", auto_map=auto_map, attn_implementation="acme/op")
    Path(directory, "custom.py").write_text("raise SystemExit('custom.py was imported')")
    assert create_backbone(directory).model.get_decoder().config._attn_implementation == "sdpa"


def test_an_unreachable_hub_gives_one_line(hub_cache):
    assert "acme/tiny is not a local directory, and the Hugging Face hub cannot be" in get_error_line("acme/tiny")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"model_type": "bert"}, "is not supported: model_type must be one of idefics3, smolvlm, llava"),
        ({"quantization_config": {"quant_method": "awq"}}, "is not supported: it is quantized"),
        ({"image_token_id": 4}, "chat template must contain <global-img> once"),
    ],
)
def test_an_unsupported_model_gives_one_line(get_tiny_model, tmp_path, fields, expected):
    assert expected in get_error_line(copy_with_config(get_tiny_model(), tmp_path / "base", **fields))


def test_an_incomplete_model_gives_one_line(get_tiny_model, tmp_path):
    path = shutil.copytree(get_tiny_model(), tmp_path / "base") / "model.safetensors"
    weights = safetensors.torch.load(path.read_bytes())
    del weights["model.text_model.norm.weight"]
    safetensors.torch.save_file(weights, path)
    assert "lacks weights such as model.text_model.norm.weight" in get_error_line(str(path.parent))


def test_only_lora_needs_the_extra(get_tiny_model, monkeypatch):
    monkeypatch.setattr("pix2act.models.vlm.tuning.find_spec", lambda _: None)
    assert "pip install 'pix2act[vlm]'" in get_error_line(get_tiny_model())
    assert not any("lora" in name for name in VisionLanguageBackbone(get_tiny_model(), lora_rank=None).state_dict())


@pytest.mark.parametrize(
    ("family", "settings", "expected"),
    [
        ("idefics3", {"lora_rank": 0}, "lora_rank must be finite and >= 1, got 0"),
        ("idefics3", {"feature_cache_gigabytes": -1}, "feature_cache_gigabytes must be finite and >= 0, got -1"),
        ("idefics3", {"image_size": 48}, "image_size must be a multiple of 32 for this model, got 48"),
        ("idefics3", {"prompt": "See <image>"}, "prompt must not contain a special token, got '<image>'"),
        ("llava", {"image_size": 32}, "image_size must be 64 or null for this llava model, got 32"),
    ],
)
def test_a_bad_setting_gives_one_line(get_tiny_model, family, settings, expected):
    assert get_error_line(get_tiny_model(family), **settings) == expected
