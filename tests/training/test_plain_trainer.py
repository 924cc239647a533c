"""The modules, data module and search callback under a Trainer with Lightning's defaults."""

import runpy
import shutil
from pathlib import Path

import pytest
import torch
from lightning import Callback, Trainer
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger
from support.plugins import ColumnBackbone
from support.training import LearningRateRecorder

from pix2act.agent import Agent
from pix2act.data.datamodule import EpisodeDataModule
from pix2act.errors import Pix2ActError
from pix2act.models.modules import AgentModule, ParsingModule, PolicyModule, ValueModule
from pix2act.models.optimization.settings import Optimization
from pix2act.search.callback import SearchRounds

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures" / "format-1"


class SampleRecorder(Callback):
    def __init__(self):
        self.epochs = []

    def on_train_epoch_start(self, trainer, pl_module):
        self.epochs.append(list(trainer.train_dataloader.sampler))


def create_module(module_class=AgentModule, **settings):
    torch.manual_seed(0)
    return module_class(backbone=ColumnBackbone(), optimization=Optimization("adamw", 0.1, warmup_steps=1), **settings)


def assert_same_weights(actual, expected):
    torch.testing.assert_close(actual.state_dict(), expected.state_dict(), rtol=0, atol=0)


@pytest.fixture
def fit_module(tmp_path):
    def run_trainer(module, *callbacks, data_settings=None, ckpt_path=None, **settings):
        data_settings = {"batch_size": 4, "steps_per_epoch": 6, "validation_share": 0.2} | (data_settings or {})
        data = EpisodeDataModule([str(tmp_path / "episodes")], "test-columns", 12, slips=0, **data_settings)
        defaults = {"max_epochs": 3, "accelerator": "cpu", "default_root_dir": tmp_path}
        trainer = Trainer(callbacks=list(callbacks), **defaults | settings)
        trainer.fit(module, datamodule=data, ckpt_path=ckpt_path)
        return trainer

    return run_trainer


def test_each_epoch_samples_anew_and_includes_the_wins(fit_module):
    recorder, module = SampleRecorder(), create_module()
    trainer = fit_module(module, SearchRounds(episodes=4), recorder, data_settings={"focus": 2})
    assert [{frame >> 32 for frame in frames} for frames in recorder.epochs] == [{0}, {0, 1}, {0, 1, 2}]
    assert trainer.datamodule.state_dict()["sample_errors"]["group_errors"]
    assert Agent.from_module(module).networks.grids == trainer.datamodule.index.grids != set()


@pytest.mark.parametrize("settings", [{"logger": False}, {"val_check_interval": 0.5}, {"check_val_every_n_epoch": 2}])
def test_callbacks_monitor_the_score_before_the_first_round(fit_module, settings):
    best, stopping = ModelCheckpoint(monitor="greedy/score", mode="max"), EarlyStopping("greedy/score", mode="max")
    search = SearchRounds(episodes=1, first_epoch=2, evaluation_episodes=4)
    trainer = fit_module(create_module(), best, stopping, search, max_epochs=30, **settings)
    assert best.best_model_score == 100 and trainer.current_epoch < 10


def test_a_monitor_without_evaluation_is_refused_before_training(fit_module):
    with pytest.raises(Pix2ActError, match=r"requires search\.evaluation_episodes > 0"):
        fit_module(create_module(), EarlyStopping("greedy/score"), SearchRounds(episodes=1))


def test_a_csv_logger_receives_the_scores(fit_module, tmp_path):
    logger = CSVLogger(tmp_path)
    fit_module(create_module(), SearchRounds(episodes=1, evaluation_episodes=1), logger=logger, max_epochs=2)
    columns = Path(logger.log_dir, "metrics.csv").read_text().splitlines()[0].split(",")
    assert {"greedy/score", "search/wins_added", "val_tasks/test-columns", "val/loss"} <= set(columns)


def test_a_new_run_ignores_earlier_shards_and_a_resumed_run_keeps_its_own(fit_module, tmp_path):
    first, second = (fit_module(create_module(), SearchRounds(episodes=2), max_epochs=2) for _ in range(2))
    (first_shard,), (second_shard,) = first.datamodule.search_shards, second.datamodule.search_shards
    assert first_shard != second_shard
    resume = {"ckpt_path": first.checkpoint_callback.best_model_path, "default_root_dir": tmp_path / "elsewhere"}
    module = create_module(value_weight=0.25)
    resumed = fit_module(module, SearchRounds(episodes=2), max_epochs=4, **resume)
    assert resumed.datamodule.search_shards[0] == first_shard and len(resumed.datamodule.search_shards) == 2
    assert module.value_weight == 0.25


class StepScheduleModule(PolicyModule):
    def configure_optimizers(self):
        optimizer = super().configure_optimizers()
        return [optimizer], [torch.optim.lr_scheduler.StepLR(optimizer, 1, gamma=0.5)]


class SgdModule(PolicyModule):
    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.3)


@pytest.mark.parametrize(
    ("module_class", "expected"), [(StepScheduleModule, [0.1, 0.05, 0.025]), (SgdModule, [0.3] * 3)]
)
def test_a_subclass_keeps_its_learning_rate_across_a_resume(fit_module, module_class, expected):
    recorder = LearningRateRecorder()
    trainer = fit_module(create_module(module_class), recorder, max_epochs=2)
    checkpoint_path = trainer.checkpoint_callback.best_model_path
    trainer.save_checkpoint(checkpoint_path)  # Lightning steps an epoch's scheduler after ModelCheckpoint has saved
    fit_module(create_module(module_class), recorder, ckpt_path=checkpoint_path)
    assert recorder.rates == pytest.approx([rate for rate in expected for _ in range(6)])


@pytest.mark.parametrize("module_class", [AgentModule, PolicyModule, ValueModule])
def test_a_checkpoint_loads_without_its_starting_agent(fit_module, tmp_path, module_class):
    Agent.from_module(create_module()).save(tmp_path / "start")
    module = create_module(module_class, start_from=str(tmp_path / "start"))
    path = fit_module(module, max_epochs=1).checkpoint_callback.best_model_path
    shutil.rmtree(tmp_path / "start")
    loaded = module_class.load_from_checkpoint(path, weights_only=True)
    assert_same_weights(loaded, module)
    assert loaded.get_settings() == module.get_settings() and loaded.grids == module.grids
    agents = (Agent.from_checkpoint(path, "cpu"), Agent.from_module(loaded, "cpu"), Agent.from_module(module, "cpu"))
    assert len({agent.compute_digest() for agent in agents}) == 1
    assert agents[0].networks.value is not None and module.backbone.training


def test_a_pix2struct_checkpoint_holds_its_assets(tmp_path):
    module = AgentModule(start_from=str(shutil.copytree(FIXTURES / "pix2struct-agent", tmp_path / "start")))
    trainer = Trainer(accelerator="cpu", logger=False)
    trainer.strategy.connect(module)
    trainer.save_checkpoint(tmp_path / "model.ckpt")
    shutil.rmtree(tmp_path / "start")
    assert_same_weights(AgentModule.load_from_checkpoint(tmp_path / "model.ckpt"), module)
    with pytest.raises(Pix2ActError, match="as ParsingModule"):
        ParsingModule.load_from_checkpoint(tmp_path / "model.ckpt")


def test_a_setting_without_effect_is_reported(fit_module, caplog, monkeypatch):
    monkeypatch.setattr("logging.Logger.callHandlers", lambda _, record: caplog.handler.handle(record))
    module, data_settings = create_module(ValueModule, cuda_graphs=True), {"focus": 1, "shifted_share": 0.5}
    fit_module(module, SearchRounds(episodes=1), data_settings=data_settings, max_epochs=1)
    for name in ("model.cuda_graphs=true", "data.focus", "data.shifted_share", "search.episodes"):
        assert f"{name} has no effect" in caplog.text


def test_a_backbone_without_parsing_losses_cannot_be_pretrained(fit_module):
    with pytest.raises(Pix2ActError, match="the test-columns backbone has none"):
        fit_module(create_module(ParsingModule))


def test_the_example_script_trains_and_saves_an_agent(tmp_path, monkeypatch):
    script = (ROOT / "examples" / "train_with_lightning.py").read_text()
    assert len(script.splitlines()) <= 20
    smaller_sizes = {
        "=60": "=4",
        "=40": "=2",
        "=80": "=2, batch_size=2",
        "episodes=4": "episodes=1",
        "=10": "=1",
        "epochs=4": "epochs=2",
    }
    for size, smaller_size in smaller_sizes.items():
        assert size in script
        script = script.replace(size, smaller_size)
    monkeypatch.chdir(tmp_path)
    Path("script.py").write_text(script)
    runpy.run_path("script.py", run_name="__main__")
    assert Agent.load("runs/agent").networks.fingerprints
    assert len(list(tmp_path.glob("runs/search/*/round-*.arrow"))) == 1
