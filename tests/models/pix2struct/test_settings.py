"""Dropout, z-loss and coordinate buckets."""

import json
import math
from dataclasses import replace

import pytest
import torch
from support.pix2struct import (
    EXAMPLES,
    SETTINGS,
    compute_action_loss,
    create_batch,
    create_example,
    predict_candidates,
    save_tiny_checkpoint,
    train_backbone,
)

from pix2act.actions import BeginDrag, Click, Grid
from pix2act.episodes import Target
from pix2act.errors import Pix2ActError
from pix2act.models.decoding.coordinates import get_coordinate_map
from pix2act.models.decoding.targets import IGNORE_INDEX
from pix2act.models.pix2struct import Pix2StructBackbone
from pix2act.models.pix2struct.collation import PatchBatch
from pix2act.models.serialization import Networks

SMALL_MODEL = SETTINGS | {"width": 32, "depth": 1, "decoder_depth": 1}


def is_training_deterministic(backbone):
    training_loss, evaluation_loss = (compute_action_loss(backbone.train(mode)).loss for mode in (True, False))
    return torch.equal(training_loss, evaluation_loss)


def reload_backbone(backbone, directory):
    Networks(backbone).save(directory)
    return Networks.load(directory).backbone


def test_dropout_overrides_every_probability_of_a_checkpoint(tmp_path):
    checkpoint = save_tiny_checkpoint(tmp_path / "checkpoint", dropout_rate=0.2)
    config_path = tmp_path / "checkpoint" / "config.json"
    config = json.loads(config_path.read_text())
    config["vision_config"] |= {"dropout_rate": 0.2, "attention_dropout": 0.2}
    config_path.write_text(json.dumps(config))
    assert not is_training_deterministic(Pix2StructBackbone(checkpoint, **SETTINGS))
    backbone = Pix2StructBackbone(checkpoint, **SETTINGS, dropout=0.0)
    assert is_training_deterministic(backbone)
    assert is_training_deterministic(reload_backbone(backbone, tmp_path / "agent"))


def test_a_random_model_has_dropout_only_if_it_is_set():
    assert is_training_deterministic(Pix2StructBackbone(**SMALL_MODEL))
    assert not is_training_deterministic(Pix2StructBackbone(**SMALL_MODEL, dropout=0.2))


def test_z_loss_adds_the_squared_log_normalizer_of_each_target_token(monkeypatch):
    backbone = Pix2StructBackbone(**SMALL_MODEL, z_loss_weight=0.5)
    logits = torch.full((3, 2, 4), 2.0, requires_grad=True)
    tokens = torch.tensor([[1, 2], [3, IGNORE_INDEX], [IGNORE_INDEX, IGNORE_INDEX]])
    monkeypatch.setattr(backbone, "compute_logits", lambda *_: logits)
    log_normalizer = 2 + math.log(4)
    token_loss = math.log(4) + 0.5 * log_normalizer**2

    batch = PatchBatch(None, None, None, action_tokens=tokens, html_tokens=tokens)
    result = backbone.compute_action_loss(None, batch)
    assert result.loss.item() == pytest.approx(3 * token_loss / 2)
    assert result.log_likelihood.tolist() == pytest.approx([-2 * math.log(4), -math.log(4), 0])
    result.loss.backward()
    assert logits.grad.sum().item() == pytest.approx(3 * log_normalizer / 2)  # cross-entropy's gradient sums to 0
    assert backbone.compute_parsing_losses(None, batch)["html"].item() == pytest.approx(token_loss)


@pytest.mark.parametrize(
    ("page_size", "action", "expected_text"),
    [
        ((160, 210), Click(0, 31), "click 1 98"),  # pixel (2, 207); rows 98 and 99 are equidistant
        ((160, 210), BeginDrag(16, 10), "begin_drag 51 33"),  # pixel (82, 69)
        ((800, 600), Click(99, 37), "click 99 37"),
        ((1280, 720), Click(80, 89), "click 50 99"),  # pixel (644, 716)
    ],
)
def test_targets_are_tokenized_in_the_models_coordinates(page_size, action, expected_text):
    backbone = Pix2StructBackbone(**SMALL_MODEL, coordinate_buckets=100)
    (tokens,) = create_batch(backbone, [create_example(0, *page_size, action)]).action_tokens.tolist()
    assert backbone.grammar.vocabulary.decode(tokens) == expected_text


@pytest.mark.parametrize("page_size", [(160, 210), (800, 600), (24, 96), (1280, 720), (2000, 9)])
def test_valid_coordinates_map_to_distinct_nearby_page_buckets(page_size):
    grid = Grid.from_page_size(*page_size)
    coordinates = get_coordinate_map(grid, 100)
    for inverse, pixels, length in (
        (coordinates.columns, grid.xs, grid.width),
        (coordinates.rows, grid.ys, grid.height),
    ):
        assert len(set(inverse.values())) == len(inverse) == min(len(pixels), 100)
        assert all(abs(pixels[bucket] - value * length / 100) <= 5 for value, bucket in inverse.items())
    for x, column in coordinates.columns.items():
        for y, row in coordinates.rows.items():
            assert coordinates.convert_to_model(Click(column, row)) == Click(x, y)


@pytest.mark.filterwarnings("ignore:a target text exceeds")
def test_a_stored_100_bucket_agent_predicts_its_targets_on_the_page_grid(tmp_path):
    torch.manual_seed(0)
    examples = [create_example(0, action=Click(31, 12)), create_example(1, action=Click(3, 20)), EXAMPLES[2]]
    backbone = train_backbone(Pix2StructBackbone(**SMALL_MODEL, coordinate_buckets=100), examples, steps=80)
    backbone = reload_backbone(backbone, tmp_path).eval()
    for sample, candidates in zip(examples, predict_candidates(backbone, examples), strict=True):
        actions = [candidate.action for candidate in candidates]
        assert actions[0] == sample.target.action
        assert len(set(actions)) == 8
        # The collator rejects any action outside the page's grid.
        result = compute_action_loss(backbone, [replace(sample, target=Target(action)) for action in actions])
        log_likelihoods = [candidate.log_likelihood for candidate in candidates]
        assert log_likelihoods == pytest.approx(result.log_likelihood.tolist(), abs=1e-4)


def test_only_non_default_settings_are_stored(tmp_path):
    settings = {"dropout": 0.0, "z_loss_weight": 1e-4, "coordinate_buckets": 100}
    assert not settings.keys() & Pix2StructBackbone(**SMALL_MODEL).get_settings().keys()
    stored = reload_backbone(Pix2StructBackbone(**SMALL_MODEL, **settings), tmp_path).get_settings()
    assert settings.items() <= stored.items()


@pytest.mark.parametrize(
    ("name", "value"), [("dropout", 1.0), ("dropout", -0.1), ("z_loss_weight", -1.0), ("coordinate_buckets", 0)]
)
def test_an_out_of_range_setting_is_rejected(name, value):
    with pytest.raises(Pix2ActError, match=f"^{name} must be .*, got {value}$"):
        Pix2StructBackbone(**SMALL_MODEL, **{name: value})
