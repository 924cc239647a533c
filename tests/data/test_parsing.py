import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import torch

from pix2act.cli.entry_point import main
from pix2act.data.parsing import ParsingDataModule
from pix2act.data.store import EpisodeStore
from pix2act.episodes import CharColumn, Seeds
from pix2act.errors import Pix2ActError
from pix2act.models.serialization import Networks
from pix2act.training.fit import FitCommand


def get_text(step):
    return "".join(map(chr, step.layout.chars[:, CharColumn.CODE_POINT]))


@pytest.fixture(scope="module")
def external_server():
    """A server that stands for another machine: pages may reach 127.0.0.1 alone, and not the rest of loopback."""

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requested_paths.append(self.path)
            self.send_error(404)

    server = HTTPServer(("127.0.0.2", 0), Recorder)
    server.requested_paths = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="module")
def pretraining_run(tmp_path_factory, external_server):
    root = tmp_path_factory.mktemp("parsing")
    pages = root / "mes pagés"
    (pages / "sub").mkdir(parents=True)
    lines = "".join(f"<p>line{number}</p>" for number in range(60))
    image = f"<img src='http://127.0.0.2:{external_server.server_port}/a.png'>"
    (pages / "long #1.html").write_text(f"{image}<script>alert('hello')</script>{lines}")
    (pages / "sub" / "short.HTM").write_text("<p>café</p>", encoding="utf-8")
    (pages / "blank.html").write_text("")
    data = {"generated": 6, "generated_sizes": "160x160", "tasks": "click-tab,enter-text", "task_pages": 3}
    data |= {"html": [str(pages)], "scrolls": 3, "batch_size": 4, "steps_per_epoch": 6, "validation_share": 0.2}
    arguments = ["-c", "pretrain", f"--out={root / 'run'}", "--trainer.max_epochs=1", "--trainer.accelerator=cpu"]
    arguments += ["--model.backbone.width=32", "--model.backbone.depth=1"]
    command = FitCommand([*arguments, *(f"--data.{name}={value}" for name, value in data.items())])
    command.run()
    return command


@pytest.fixture(scope="module")
def episodes(pretraining_run):
    return list(EpisodeStore(pretraining_run.out / "frames").episodes())


def test_frames_have_labels_no_actions_and_demonstration_seeds(episodes):
    assert len(episodes) == 6 + 2 * 3 + 2
    assert all(Seeds.DEMONSTRATION <= episode.seed < Seeds.SEARCH for episode in episodes)
    steps = [step for episode in episodes for step in episode.steps]
    assert all(len(step.layout.chars) and step.action is None and step.target is None for step in steps)


def test_random_input_adds_frames_that_differ(episodes):
    changed = [episode.steps for episode in episodes if len(episode.steps) > 1 and "html:" not in episode.task]
    assert any(get_text(steps[0]) != get_text(steps[1]) for steps in changed)


def test_html_is_scrolled_and_reaches_no_other_host(episodes, external_server):
    short, long = sorted((episode.steps for episode in episodes if episode.task.startswith("html:")), key=len)
    assert [get_text(step) for step in short] == ["café"]
    assert ["line0" in get_text(step) for step in long] == [True, False, False]
    assert external_server.requested_paths == []


def test_each_source_gets_an_equal_weight(pretraining_run):
    weights = pretraining_run.datamodule.task_weights
    assert sorted(weights.values()) == [0.5, 0.5, 1, 1]
    assert weights["click-tab"] == 0.5


def test_a_second_start_captures_only_what_is_missing(pretraining_run, tmp_path):
    for path in EpisodeStore(pretraining_run.out / "frames").list_shard_paths():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    before = EpisodeStore(tmp_path).list_keys()
    ParsingDataModule([str(tmp_path)], generated=7, generated_sizes="160x160").prepare_data()
    after = EpisodeStore(tmp_path).list_keys()
    assert len(set(after)) == len(after) == len(before) + 1


def test_cloning_starts_from_the_pretrained_weights(pretraining_run, tmp_path):
    data = ["--data.tasks=click-test", "--data.demonstrations=2", "--data.steps_per_epoch=2", "--data.batch_size=2"]
    model = [
        "--model.backbone=null",
        f"--model.start_from={pretraining_run.out}",
        "--model.optimization.learning_rate=1e-6",
    ]
    main(
        [
            "fit",
            "-c",
            "demo",
            f"--out={tmp_path}",
            "--trainer.max_epochs=1",
            "--search.evaluation_episodes=0",
            *data,
            *model,
        ]
    )
    parsed, cloned = (dict(Networks.load(run).backbone.named_parameters()) for run in (pretraining_run.out, tmp_path))
    gaps = [(parsed[name] - cloned[name]).abs().max().item() for name in parsed]
    assert 0 < np.max(gaps) < 1e-4
    assert all(map(torch.equal, parsed.values(), pretraining_run.model.backbone.parameters(), strict=True))


def test_a_missing_or_empty_html_directory_is_named(tmp_path):
    with pytest.raises(Pix2ActError, match="nowhere is not a directory"):
        ParsingDataModule(["frames"], html=[str(tmp_path / "nowhere")])
    with pytest.raises(Pix2ActError, match=r"holds no \.html"):
        ParsingDataModule(["frames"], html=[str(tmp_path)])


def test_a_directory_of_blank_pages_is_refused(tmp_path):
    (tmp_path / "blank.html").write_text("")
    with pytest.raises(Pix2ActError, match=r"every episode ended in an error; .*blank\.html shows no text"):
        ParsingDataModule([str(tmp_path / "frames")], html=[str(tmp_path)]).prepare_data()
