import json
import math

import pytest
import torch
import yaml
from support.pix2struct import save_tiny_checkpoint
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from pix2act.cli.entry_point import main
from pix2act.data.store import EpisodeStore
from pix2act.models.optimization.settings import Optimization
from pix2act.models.serialization import Networks
from pix2act.search.mcts import SearchSettings
from pix2act.training.fit import FitCommand
from pix2act.training.recipes import find_recipe


def fit_recipe(recipe, out, **settings):
    options = [f"--{name.replace('__', '.')}={value}" for name, value in settings.items()]
    main(["fit", "-c", recipe, f"--out={out}", "--trainer.accelerator=cpu", "--trainer.precision=32-true", *options])


def read_logged_values(run, name):
    return [event.value for event in EventAccumulator(str(run / "logs")).Reload().Scalars(name)]


def test_a_tiny_pix2struct_is_trained_and_evaluated_through_the_cli(tmp_path):
    episodes, parsed, cloned = tmp_path / "episodes", tmp_path / "parsed", tmp_path / "cloned"
    main(["collect", "--tasks=click-test", "--episodes=10", "--slips=0", f"--out={episodes}"])
    data = {
        "data__folders": [str(episodes)],
        "data__tasks": "click-test",
        "data__demonstrations": 0,
        "data__validation_share": 0.3,
        "data__batch_size": 4,
        "data__workers": 1,
        "trainer__max_epochs": 2,
    }
    tiny = {"width": None, "depth": None, "decoder_depth": None, "patches": 12, "max_text_tokens": 2}
    backbone = {"init_args": tiny | {"pretrained": save_tiny_checkpoint(tmp_path / "tiny")}}
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump({"model": {"init_args": {"backbone": backbone}}}))
    fit_recipe(
        "pix2struct-parsing",
        parsed,
        **data,
        config=tmp_path / "tiny.yaml",
        model__optimization__warmup_steps=1,
        data__steps_per_epoch=5,
    )
    before, after = read_logged_values(parsed, "val/html_loss")
    assert after < before

    fit_recipe(
        "paper-miniwob",
        cloned,
        **data,
        model__backbone="null",
        model__start_from=parsed,
        model__optimization__learning_rate=0.1,
        model__optimization__warmup_steps=1,
        data__steps_per_epoch=30,
        trainer__accumulate_grad_batches=2,
        search__first_epoch=0,
        search__episodes=1,
        search__evaluation_episodes=0,
        search__tree__max_transitions=5,
    )
    assert [episode.source for episode in EpisodeStore(cloned / "search").episodes()] == ["search"]
    start, networks = Networks.load(parsed).backbone, Networks.load(cloned)
    assert networks.backbone.grammar.vocabulary.pieces == start.grammar.vocabulary.pieces
    assert not torch.equal(networks.backbone.model.decoder.lm_head.weight, start.model.decoder.lm_head.weight)
    assert networks.value.encoder is not None

    main(["evaluate", f"--agent={cloned}", "--tasks=click-test", "--episodes=1", f"--out={tmp_path / 'scores'}"])
    results = json.loads((tmp_path / "scores" / "results.json").read_text())["tasks"]["click-test"]
    assert (results["episodes"], results["errors"]) == (1, 0)


def test_the_papers_recipe_has_the_papers_constants():
    recipe = yaml.safe_load(find_recipe("paper-miniwob").read_text())
    model, data, trainer = recipe["model"]["init_args"], recipe["data"]["init_args"], recipe["trainer"]
    assert data["batch_size"] * trainer["accumulate_grad_batches"] == 512
    assert data["steps_per_epoch"] * trainer["max_epochs"] / trainer["accumulate_grad_batches"] == 26_000
    assert SearchSettings(**recipe["search"]["tree"]) == SearchSettings()
    schedule = Optimization(**model["optimization"])
    assert math.isclose(schedule.compute_learning_rate(499, 0), 0.005)
    assert math.isclose(schedule.compute_learning_rate(13_000, 0.5), 0.005)


def parse_recipe(name, monkeypatch):
    """The recipe as the command line resolves it, without loading any weights."""
    monkeypatch.setattr(FitCommand, "instantiate_classes", lambda self: None)
    return FitCommand(["-c", name]).config


@pytest.mark.parametrize(
    ("name", "coordinate_buckets"), [("paper-miniwob", None), ("paper-miniwob-100", 100), ("paper-webshop", 100)]
)
def test_the_papers_recipes_have_its_regularization_and_buckets(name, coordinate_buckets, monkeypatch):
    model = parse_recipe(name, monkeypatch).model.init_args
    backbone, optimization = model.backbone.init_args, model.optimization
    assert (backbone.dropout, backbone.z_loss_weight, backbone.coordinate_buckets) == (0, 1e-4, coordinate_buckets)
    assert (optimization.weight_decay, optimization.unscaled_weight_decay) == (0, 1e-5)


def test_the_webshop_recipe_starts_from_the_100_bucket_agent(monkeypatch):
    miniwob, webshop = (parse_recipe(name, monkeypatch) for name in ("paper-miniwob-100", "paper-webshop"))
    assert webshop.model.init_args.start_from == f"{miniwob.out}/agent"
