import os
import shutil
import signal
import warnings
from pathlib import Path

import pytest
import torch
import yaml
from support.pix2struct import save_tiny_checkpoint
from support.vlm import save_tiny_model
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from pix2act.agent import Agent
from pix2act.cli.entry_point import main
from pix2act.data.dataset import FrameDataset
from pix2act.models.serialization import Networks
from pix2act.system.files import lock_directory
from pix2act.training.fit import FitCommand, fit, train
from pix2act.training.recipes import list_built_in_recipes


def get_error_line(*arguments):
    """The one line with which the command exits."""
    with pytest.raises(SystemExit) as stopped:
        main(["fit", *arguments])
    line = stopped.value.code
    assert line.startswith("pix2act: ") and "\n" not in line and len(line) < 300
    return line


def read_events(run):
    return EventAccumulator(str(run / "logs")).Reload()


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    out = tmp_path_factory.mktemp("smoke")
    data = ["--data.tasks=click-test", "--data.demonstrations=8", "--data.validation_share=0.3", "--data.batch_size=4"]
    search = ["--search.episodes=1", "--search.evaluation_episodes=1", "--search.tree.max_transitions=3"]
    main(["fit", "-c", "smoke", f"--out={out}", "--data.steps_per_epoch=10", *data, *search])
    return out


def test_the_smoke_recipe_leaves_a_loadable_agent(smoke):
    agent = Agent.load(smoke / "agent")
    screenshot = torch.full((210, 160, 3), 255, dtype=torch.uint8).numpy()
    assert agent.predict(screenshot)[0].probability > 0
    assert isinstance(agent.value(screenshot), float)


def test_tensorboard_shows_losses_accuracies_scores_wins_throughput_and_frames(smoke):
    metric_names = ["loss", "action_loss", "value_loss", "token_accuracy", "action_accuracy", "value_error"]
    expected = {f"{stage}/{name}" for stage in ("train", "val") for name in metric_names}
    expected |= {f"{kind}{part}" for kind in ("greedy", "search") for part in ("/score", "_tasks/click-test")}
    expected |= {"val_tasks/click-test", "search/wins_added", "throughput/frames_per_second", "train/learning_rate"}
    tags = read_events(smoke).Tags()
    assert expected - set(tags["scalars"]) == set()
    assert "predictions/0" in tags["images"]


@pytest.fixture(scope="module")
def tiny_pix2struct(tmp_path_factory):
    """A stand-in for google/pix2struct-base."""
    directory = tmp_path_factory.mktemp("pix2struct")
    save_tiny_checkpoint(directory)
    return directory


@pytest.mark.parametrize("name", list_built_in_recipes())
def test_every_built_in_recipe_is_instantiated(name, monkeypatch, tmp_path, tiny_pix2struct):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_pix2struct, "google/pix2struct-base")
    if name.startswith("smolvlm"):
        save_tiny_model(Path("HuggingFaceTB/SmolVLM-256M-Instruct"), "idefics3")
        shutil.copytree("HuggingFaceTB/SmolVLM-256M-Instruct", "HuggingFaceTB/SmolVLM-Instruct")
    if earlier_name := {"paper-webshop": "paper-miniwob-100", "real-forms": "real-pages"}.get(name):
        earlier = FitCommand(["-c", earlier_name])  # the recipe starts from this one's agent
        earlier.model.get_networks().save(earlier.out / "agent")
    command = FitCommand(
        ["-c", name, *(["--data.tasks=webshop", "--search.tasks=webshop"] * (name == "paper-webshop"))]
    )
    assert command.config.out.startswith("runs/")
    assert "${" not in str(command.config)
    assert command.model.configure_optimizers().param_groups[0]["params"]
    assert command.datamodule.folders
    assert command.trainer.max_epochs > 0 or command.trainer.max_steps > 0


def test_train_applies_its_overrides(recipe, project_directory, tmp_path):
    directory = shutil.copytree(project_directory / "dots", tmp_path / "a, b")
    assert train(recipe[1], tmp_path / "run", data_directories=[directory], search_episodes=0) == tmp_path / "run/agent"
    config = yaml.safe_load((tmp_path / "run" / "config.yaml").read_text())
    assert config["data"]["init_args"]["folders"] == [str(directory)]


def test_fit_does_not_configure_the_process(recipe, tmp_path, monkeypatch):
    monkeypatch.delenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", raising=False)
    filters, handler = list(warnings.filters), signal.getsignal(signal.SIGTERM)
    fit([*recipe, f"--out={tmp_path}", "--trainer.max_epochs=1"])
    assert "ONEDNN_PRIMITIVE_CACHE_CAPACITY" not in os.environ
    assert not [entry for entry in warnings.filters if entry not in filters and "workers" in str(entry)]
    assert signal.getsignal(signal.SIGTERM) == handler


def test_the_policy_and_then_the_value_train_alone(recipe, tmp_path):
    policy = fit([*recipe, "--model=PolicyModule", "--data.steps_per_epoch=20", f"--out={tmp_path / 'policy'}"])
    first, *_, last = (event.value for event in read_events(policy.parent).Scalars("train/action_accuracy"))
    assert last > first
    assert Networks.load(policy).value is None

    value = fit([*recipe, "--model=ValueModule", f"--model.start_from={policy}", f"--out={tmp_path / 'value'}"])
    first, *_, last = (event.value for event in read_events(value.parent).Scalars("train/value_error"))
    assert last < first
    before, after = Networks.load(policy), Networks.load(value)
    assert after.value.encoder is not None
    assert all(
        map(torch.equal, before.backbone.state_dict().values(), after.backbone.state_dict().values(), strict=True)
    )


def test_paths_may_hold_spaces_accents_and_interpolation_marks(project_directory, recipe, tmp_path):
    out, data = tmp_path / "mon essai é ${out} [1]", tmp_path / "données ${x"
    shutil.copytree(project_directory / "dots", data)
    shutil.copytree(project_directory / "dots", out / "inner")
    (tmp_path / "more ${a}.yaml").write_text('data: {init_args: {folders: ["${out}/inner"]}}')
    more = ["-c", str(tmp_path / "more ${a}.yaml"), "--data.folders+", str(data), "--trainer.max_epochs=1"]
    assert fit([*recipe, *more, "--out", str(out)]) == out / "agent"

    again = FitCommand(["-c", str(out / "config.yaml"), "--trainer.max_epochs=2"])
    assert again.datamodule.folders == [out / "inner", data]
    again.run()
    # Logs that one process begins in the same second are read in the order of their names, where 10 precedes 9.
    assert sorted(event.step for event in read_events(out).Scalars("data/frames")) == [8, 16]


def test_a_tilde_is_the_home_directory(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    command = FitCommand(["-c", "smoke", "--out=~/run"])
    assert (command.out, command.datamodule.folders) == (tmp_path / "run", [tmp_path / "run" / "demonstrations"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--data.tasks=click-buton", "unknown task 'click-buton' (did you mean 'click-button'?)"),
        ("--search.tasks=click-buton", "unknown task 'click-buton'"),
        ("--data.batch_sise=3", "batch_sise"),
        ("--trainer.max_epoch=3", "max_epoch"),
        ("--model.backbone.widht=64", "bad setting in model.backbone: Option 'widht' is not accepted"),
        ("--data.batch_size=many", "data.batch_size: Expected int. Got value: many"),
        ("--trainer.devices=0", "devices"),
        ("--minutes=-1", "minutes must be > 0"),
        ("--config=smok", "did you mean 'smoke'"),
    ],
)
def test_a_bad_setting_is_one_line(recipe, tmp_path, arguments, words):
    assert words in get_error_line(*recipe, f"--out={tmp_path}", arguments)


@pytest.mark.parametrize(
    ("text", "words"),
    [("trainer: {max_epoks: 3}", "max_epoks"), ("out: ${nowhere}", "nowhere"), ("out: [", "bad.yaml")],
)
def test_a_bad_config_file_is_one_line(recipe, tmp_path, text, words):
    (tmp_path / "bad.yaml").write_text(text)
    assert words in get_error_line(*recipe, "-c", str(tmp_path / "bad.yaml"))


def test_an_empty_data_directory_is_one_line_and_does_not_block_the_run_directory(recipe, tmp_path):
    out = f"--out={tmp_path / 'run'}"
    assert f"{tmp_path} holds no episodes" in get_error_line(*recipe, out, f"--data.folders=[{tmp_path}]")
    fit([*recipe, out, "--model.backbone.depth=2", "--trainer.max_epochs=1"])


def test_a_directory_that_another_run_holds_is_refused(recipe, tmp_path):
    with lock_directory(tmp_path):
        assert "another run is writing" in get_error_line(*recipe, f"--out={tmp_path}")
    assert not (tmp_path / "config.yaml").exists()


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_truncated_checkpoint_is_one_line(baseline_run, search_arguments, tmp_path, kept):
    out = shutil.copytree(baseline_run, tmp_path / "run")
    checkpoint = out / "checkpoints" / "last.ckpt"
    checkpoint.write_bytes(checkpoint.read_bytes()[: int(kept * checkpoint.stat().st_size)])
    assert f"{checkpoint} is damaged" in get_error_line(*search_arguments, f"--out={out}")


def test_nothing_that_is_not_this_runs_is_overwritten(baseline_run, recipe, tmp_path):
    assert "a run of another model" in get_error_line(*recipe, f"--out={baseline_run}", "--model.backbone.depth=2")
    shutil.copytree(baseline_run / "agent", tmp_path / "agent")
    assert "holds an agent" in get_error_line(*recipe, f"--out={tmp_path}")
    (tmp_path / "config.yaml").write_text("mine: true")
    assert "is not a run's own" in get_error_line(*recipe, f"--out={tmp_path}")
    assert (tmp_path / "config.yaml").read_text() == "mine: true"


def test_stem_only_frames_are_added_to_each_batch(tmp_path):
    data = ["--data.tasks=click-test,letters", "--data.demonstrations=4", "--data.batch_size=3"]
    run = ["-c", "smoke", f"--out={tmp_path}", "--search.episodes=0", "--search.evaluation_episodes=0", *data]
    command = FitCommand([*run, "--data.steps_per_epoch=2", "--data.skim={letters: 5}"])
    command.run()
    dataset, frames = (
        FrameDataset(command.datamodule.index),
        command.datamodule.sample_training_frames(0, rank=1, ranks=2),
    )
    for batch in frames.reshape(2, 8).tolist():
        assert [dataset[frame].is_stem_only for frame in batch] == [False] * 3 + [True] * 5
        assert {dataset[frame].task for frame in batch[3:]} == {"letters"}
    assert "data.skim: 'click-link'" in get_error_line(*run, "--trainer.max_epochs=3", "--data.skim={click-link: 5}")
