import copy

import pytest
import torch
from support.pix2struct import (
    EXAMPLES,
    SETTINGS,
    create_batch,
    get_log_likelihoods,
    predict_candidates,
    save_tiny_checkpoint,
    train_backbone,
)

from benchmarks.pix2struct import ConstrainedGenerate
from pix2act.agent import Agent
from pix2act.models.pix2struct import Pix2StructBackbone
from pix2act.models.serialization import Networks, ValueNetwork

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
DEVICE = "cuda"
TARGET_ACTIONS = [sample.target.action for sample in EXAMPLES]


@pytest.fixture(scope="module")
def checkpoint_directory(tmp_path_factory):
    return save_tiny_checkpoint(tmp_path_factory.mktemp("tiny"), dropout_rate=0.0)


@pytest.fixture(scope="module")
def trained(checkpoint_directory):
    torch.manual_seed(0)
    return train_backbone(Pix2StructBackbone(checkpoint_directory, **SETTINGS).to(DEVICE), EXAMPLES, steps=100)


def test_beam_search_agrees_with_generate_and_with_the_cpu(trained):
    generated = ConstrainedGenerate(trained.model, trained.grammar)(create_batch(trained, EXAMPLES), 8)
    on_cpu = predict_candidates(copy.deepcopy(trained).cpu(), EXAMPLES)
    for candidates, expected, cpu_candidates in zip(
        predict_candidates(trained, EXAMPLES), generated, on_cpu, strict=True
    ):
        assert get_log_likelihoods(candidates) == pytest.approx(dict(expected), abs=1e-3)
        assert get_log_likelihoods(candidates) == pytest.approx(get_log_likelihoods(cpu_candidates), abs=1e-3)


def test_training_and_inference_in_bf16_with_activation_checkpointing(checkpoint_directory, tmp_path):
    torch.manual_seed(0)
    backbone = Pix2StructBackbone(checkpoint_directory, **SETTINGS, bf16=True, activation_checkpointing=True).to(DEVICE)
    train_backbone(backbone, EXAMPLES, steps=100, bf16=True)
    Networks(backbone, ValueNetwork(backbone, separate=True)).save(tmp_path)
    outputs = Agent.load(tmp_path, DEVICE).evaluate([sample.observation for sample in EXAMPLES])
    assert [output.candidates[0].action for output in outputs] == TARGET_ACTIONS
