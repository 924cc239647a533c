"""On resume, each changed setting is applied or refused by name, and config.yaml describes the stored agent."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import yaml
from training.conftest import create_dot_episode

from pix2act.data.shards import encode_episode, write_shard
from pix2act.errors import Pix2ActError
from pix2act.models.serialization import Networks
from pix2act.training.fit import FitCommand, fit

RELEASED_RUN = Path(__file__).parents[1] / "fixtures" / "format-1" / "run"
ONE_EPOCH = ["--model=AgentModule", "--data.steps_per_epoch=2", "--data.validation_share=0", "--trainer.max_epochs=1"]
TWO_EPOCHS = "--trainer.max_epochs=2"


def run_command(*arguments):
    command = FitCommand(arguments)
    command.run()
    return command


def read_config(output_directory):
    return yaml.safe_load((output_directory / "config.yaml").read_text())


def read_outputs(output_directory):
    names = ("config.yaml", "checkpoints/last.ckpt", "agent/model.safetensors", "agent/config.json")
    return [(output_directory / name).read_bytes() for name in names]


@pytest.fixture(scope="module")
def finished_run(recipe, tmp_path_factory):
    return fit([*recipe, *ONE_EPOCH, f"--out={tmp_path_factory.mktemp('finished')}"]).parent


@pytest.fixture
def output_directory(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "run")


@pytest.fixture
def arguments(recipe, output_directory):
    return [*recipe, *ONE_EPOCH, f"--out={output_directory}"]


def test_optimizer_hyperparameters_are_applied(arguments, output_directory):
    changes = {"weight_decay": 0.5, "unscaled_weight_decay": 0.25, "learning_rate": 0.001}
    command = run_command(*arguments, TWO_EPOCHS, f"--model.optimization={json.dumps(changes)}")
    groups = [
        (group["weight_decay"], group["unscaled_weight_decay"], group["lr"])
        for group in command.trainer.optimizers[0].param_groups
    ]
    expected_rate = pytest.approx(0.001 * 0.25 / 0.4)
    assert groups == [(0.5, 0.25, expected_rate), (0.0, 0.25, expected_rate)]
    assert read_config(output_directory)["model"]["init_args"]["optimization"].items() >= changes.items()


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([TWO_EPOCHS, "--model.optimization.algorithm=adamw"], "model.optimization.algorithm was muon, now adamw"),
        ([TWO_EPOCHS, "--seed_everything=1"], "seed_everything was 0, now 1"),
        ([TWO_EPOCHS, "--data.slips=0.5"], "data.slips was 0.1, now 0.5"),
        ([TWO_EPOCHS, "--data.tasks=click-test"], "data.tasks was None, now click-test"),
        ([TWO_EPOCHS, "--model.backbone.earlier_frames=1"], "model.backbone.earlier_frames was 0, now 1"),
        ([TWO_EPOCHS, "--model=PolicyModule"], "model was .*AgentModule, now .*PolicyModule"),
        ([TWO_EPOCHS, "--minutes=1", "--data.steps_per_epoch=3"], "data.steps_per_epoch was 2, now 3"),
        (["--model.optimization.weight_decay=0.5"], "no training left.*weight_decay was 0.02, now 0.5"),
        (["--trainer.max_epochs=0"], "trainer.max_epochs was 1, now 0"),
        (["--trainer.default_root_dir=elsewhere"], "trainer.default_root_dir cannot be set"),
        ([TWO_EPOCHS, "--data.folders=[missing]"], "holds no episodes"),
        ([TWO_EPOCHS, "--trainer.limit_train_batches=0"], "no step was trained"),
    ],
)
def test_a_refused_change_leaves_the_run_unchanged(arguments, output_directory, changes, expected):
    outputs = read_outputs(output_directory)
    with pytest.raises(Pix2ActError, match=expected):
        fit([*arguments, *changes])
    assert read_outputs(output_directory) == outputs


def test_a_failure_in_the_first_resumed_step_leaves_the_config_unchanged(arguments, output_directory):
    outputs = read_outputs(output_directory)
    command = FitCommand([*arguments, TWO_EPOCHS, "--data.batch_size=2"])
    command.model.compute_losses = lambda *_: 1 / 0
    with pytest.raises(ZeroDivisionError):
        command.run()
    assert read_outputs(output_directory) == outputs


def test_an_edited_config_is_compared_with_the_checkpoint(output_directory):
    path = output_directory / "config.yaml"
    path.write_text(path.read_text().replace("algorithm: muon", "algorithm: adamw"))
    with pytest.raises(Pix2ActError, match="algorithm was muon, now adamw"):
        fit(["-c", str(path), f"--out={output_directory}", TWO_EPOCHS])


def test_a_finished_run_keeps_the_time_limits_that_it_was_trained_with(arguments, finished_run, output_directory):
    fit([*arguments, "--minutes=3", "--search.minutes=1"])
    assert read_config(output_directory) == read_config(finished_run) | {"out": str(output_directory)}


def test_new_minutes_size_the_first_resumed_epoch(arguments):
    run_command(*arguments, TWO_EPOCHS, "--minutes=0.0001")
    command = run_command(*arguments, "--trainer.max_epochs=3", "--minutes=60", "--trainer.limit_train_batches=2")
    assert command.datamodule.steps_per_epoch > 100


@pytest.mark.parametrize("damage", ["deleted", "truncated", "overwritten"])
def test_a_finished_run_restores_its_agent(arguments, finished_run, output_directory, damage):
    path = output_directory / "agent" / "model.safetensors"
    if damage == "deleted":
        shutil.rmtree(path.parent)
    else:
        path.write_bytes(path.read_bytes()[:-4] + (b"\0\0\x80\x42" if damage == "overwritten" else b""))
    fit(arguments)
    assert read_outputs(output_directory)[1:] == read_outputs(finished_run)[1:]


def test_activation_checkpointing_and_dropout_are_applied_to_a_starting_agent(recipe, tmp_path):
    start = [f"--model.start_from={RELEASED_RUN.parent / 'pix2struct-agent'}", "--model.backbone=null"]
    arguments = [*recipe, *ONE_EPOCH, *start, f"--out={tmp_path}", "--data.batch_size=1"]
    backbone = run_command(*arguments).model.backbone
    sizes = {"width": backbone.width, "depth": len(backbone.model.encoder.encoder.layer)}
    sizes["decoder_depth"] = len(backbone.model.decoder.layer)
    explicit = {
        "class_path": "pix2act.models.pix2struct.Pix2StructBackbone",
        "init_args": backbone.get_settings() | sizes | {"activation_checkpointing": True, "dropout": 0.25},
    }
    command = run_command(*arguments, TWO_EPOCHS, f"--model.backbone={json.dumps(explicit)}")
    assert command.trainer.global_step == 4
    assert command.model.backbone.model.encoder.is_activation_checkpointing
    assert {module.p for module in command.model.backbone.modules() if isinstance(module, torch.nn.Dropout)} == {0.25}
    assert Networks.load(tmp_path).backbone.get_settings()["activation_checkpointing"]


@pytest.fixture
def released_arguments(tmp_path, monkeypatch):
    """Its config.yaml lacks later settings, and its checkpoint holds none."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RELEASED_RUN, "run")
    return ["-c", shutil.copy("run/config.yaml", "recipe.yaml")]


def test_an_absent_setting_is_its_default_and_classes_are_compared_resolved(released_arguments):
    path = Path("run/config.yaml")
    text = path.read_text().replace("compact.CompactBackbone", "compact.backbone.CompactBackbone")
    path.write_text(text.replace("        earlier_frames: 0\n", ""))
    with pytest.raises(Pix2ActError, match=r"\(model.backbone.earlier_frames was 0, now 1\)"):
        fit([*released_arguments, "--model.backbone.earlier_frames=1"])
    with pytest.raises(Pix2ActError, match=r"\(model.optimization.unscaled_weight_decay was 0.0, now 0.1\)"):
        fit([*released_arguments, "--model.optimization.unscaled_weight_decay=0.1"])
    assert fit(released_arguments) == Path("run/agent")


def test_fewer_demonstrations_than_were_collected_are_refused(released_arguments):
    with pytest.raises(Pix2ActError, match=r"data\.demonstrations was 4, now 2"):
        fit([*released_arguments, "--trainer.max_epochs=3", "--data.demonstrations=2"])


@pytest.mark.parametrize("has_stored_settings", [True, False])
def test_a_moved_project_resumes(project_directory, recipe, finished_run, tmp_path, has_stored_settings):
    def build_arguments(project):
        paths = {"out": "run", "data.tasks": "easy.yaml", "search.tasks": "easy.yaml", "model.start_from": "start"}
        options = [f"--{name}={project / path}" for name, path in paths.items()]
        return [*recipe, *ONE_EPOCH, *options, f"--data.folders={json.dumps([str(project / 'episodes')])}"]

    project = tmp_path / "old, name"
    shutil.copytree(finished_run / "agent", project / "start")
    for name in ("easy.yaml", "page.html"):
        shutil.copy(project_directory / name, project)
    rows = [row | {"task": "easy.yaml"} for index in range(4) for row in encode_episode(create_dot_episode(index))]
    write_shard(project / "episodes" / "easy.arrow", rows)
    fit(build_arguments(project))
    if not has_stored_settings:
        checkpoint = torch.load(path := project / "run" / "checkpoints" / "last.ckpt")
        del checkpoint["run_settings"]
        torch.save(checkpoint, path)

    project = project.rename(tmp_path / "new")
    fit(build_arguments(project))
    assert "old, name" not in (project / "run" / "config.yaml").read_text()
    assert run_command(*build_arguments(project), TWO_EPOCHS).trainer.global_step == 4
    other_agent = shutil.copytree(project / "run" / "agent", tmp_path / "start")
    with pytest.raises(Pix2ActError, match=r"model\.start_from was"):
        fit([*build_arguments(project), "--trainer.max_epochs=3", f"--model.start_from={other_agent}"])
