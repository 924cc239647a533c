"""A run that takes a second or two: a tiny network, synthetic frames, and pages whose outcome is known."""

import multiprocessing

import numpy as np
import pytest
import yaml

from pix2act.actions import Click
from pix2act.data.shards import encode_episode, write_shard
from pix2act.episodes import Episode, Observation, Seeds, Step, Target
from pix2act.training.fit import fit

# As under the command line, workers start with Lightning imported. A test may disturb them from their first moment.
multiprocessing.set_forkserver_preload(["pix2act.training.fit"])

SIZE = 48
# Any click wins, with a reward that tells which seed was run and where the click fell.
PAGE = """<script>onclick = (event) => (window.variation = (Math.random() + (event.x + 3 * event.y) / 192) / 2)</script>
<body style="margin: 9px">Go</body>"""
REWARDS = {"easy": "window.variation && 0.8 + variation / 5", "unwinnable": "window.variation && -1"}


def create_dot_episode(index):
    x, y = np.random.default_rng(index).integers(SIZE // 8, size=2).tolist()
    pixels = np.full((SIZE, SIZE, 3), 255, np.uint8)
    pixels[8 * y + 2 : 8 * y + 6, 8 * x + 2 : 8 * x + 6] = 0
    step = Step(Observation(pixels), Click(x, y), Target(Click(x, y)))
    return Episode("dots", Seeds.DEMONSTRATION + index, [step], 1.0, "scripted")


@pytest.fixture(scope="session")
def project_directory(tmp_path_factory):
    """Holds dots/, easy.yaml, unwinnable.yaml, and recipe.yaml, which trains on the dots for three epochs."""
    directory = tmp_path_factory.mktemp("training")
    write_shard(
        directory / "dots" / "dots.arrow",
        [row for index in range(60) for row in encode_episode(create_dot_episode(index))],
    )
    (directory / "page.html").write_text(PAGE)
    for name, reward in REWARDS.items():
        task = {"url": "page.html", "viewport": [SIZE, SIZE], "reward_js": reward}
        (directory / f"{name}.yaml").write_text(yaml.safe_dump(task))
    model = {
        "backbone": {"class_path": "pix2act.models.compact.CompactBackbone", "init_args": {"width": 32, "depth": 1}}
    }
    model["optimization"] = {"warmup_steps": 1, "learning_rate": 0.02}
    data = {"folders": [str(directory / "dots")], "batch_size": 4, "steps_per_epoch": 8, "validation_share": 0.1}
    data["focus"] = 3
    recipe = {
        "model": {"class_path": "support.training.NoisyModule", "init_args": model},
        "data": {"class_path": "pix2act.data.datamodule.EpisodeDataModule", "init_args": data},
        "search": {"tasks": str(directory / "easy.yaml"), "pages": 1, "tree": {"max_transitions": 3, "simulations": 2}},
        "trainer": {"max_epochs": 3, "accelerator": "cpu", "enable_progress_bar": False, "log_every_n_steps": 4},
    }
    (directory / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    return directory


@pytest.fixture(scope="session")
def recipe(project_directory):
    return ["-c", str(project_directory / "recipe.yaml")]


@pytest.fixture(scope="session")
def search_arguments(recipe):
    return [*recipe, "--search.episodes=2", "--trainer.callbacks+=support.training.StateRecorder"]


@pytest.fixture(scope="session")
def baseline_run(project_directory, search_arguments):
    """The directory of a run with two search rounds and no interruption."""
    return fit([*search_arguments, f"--out={project_directory / 'baseline_run'}"]).parent
