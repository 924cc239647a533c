import json
import sys
from pathlib import Path

import pytest
from omegaconf import OmegaConf

from pix2act.agent import Agent
from pix2act.cli import main
from pix2act.collection.demonstrations import collect_demonstrations, ends_with_target_action
from pix2act.data.store import EpisodeStore
from pix2act.envs.registry import resolve_tasks
from pix2act.episodes import EpisodeKey, Seeds
from pix2act.training.fit import train
from pix2act.training.learn import pipeline
from pix2act.training.learn.overlap import SeedOverlap, measure_overlap
from pix2act.training.recipes import find_recipe

AGENT = Path(__file__).parents[1] / "fixtures" / "format-1" / "agent"
# Only the left half wins.
PAGE = """<body style="margin:0;display:flex"
onclick="window.outcome = event.target.id === 'yes'; this.innerHTML = 'Sent'">
<button id="yes" style="width:48px;height:64px">{label}</button>
<button id="no" style="width:48px;height:64px">No</button></body>"""


def write_task_file(directory, label="Go", expert="yes"):
    directory.mkdir(exist_ok=True)
    (directory / "page.html").write_text(PAGE.format(label=label))
    settings = f"viewport: 96x64\ninstruction: Go\nreward_js: window.outcome\nexpert_js: window.{expert}\n"
    (directory / "task.yaml").write_text(f"url: page.html\n{settings}")
    return str(directory / "task.yaml")


def run_learn(task, out, *options):
    main(["learn", task, "--minutes=0.1", f"--agent={AGENT}", f"--out={out}", *(options or ["--episodes=3"])])


def test_learn_trains_once_and_reports_that_a_static_page_was_seen(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(pipeline, "_EVALUATION_EPISODE_COUNT", 2)
    # The time budget leaves the first epoch's length alone, and the small fixture agent needs a long one to learn.
    recipe = OmegaConf.load(find_recipe("learn"))
    recipe.data.init_args.steps_per_epoch, recipe.trainer.max_epochs, recipe.search.episodes = 300, 3, 2
    OmegaConf.save(recipe, tmp_path / "recipe.yaml")
    monkeypatch.setattr(pipeline, "train", lambda _, out, **options: train(tmp_path / "recipe.yaml", out, **options))
    project = tmp_path / "Smith, Jo"
    out = project / "out"
    run_learn(write_task_file(project), out)
    results, output = json.loads((out / "results.json").read_text()), capsys.readouterr().out
    assert (results["before"]["success_rate"], results["after"]["success_rate"]) == (0, 100)
    assert "on the one page that all seeds give: 0.0 before, 100.0 after" in output and "unseen" not in output
    assert (results["before"]["stop_rate"], results["after"]["stop_rate"]) == (0, 100)
    assert "stopped on the one page that all seeds give: 0.0 before, 100.0 after" in output
    assert results["overlap"] == {"seed_count": 2, "distinct_count": 1, "seen_count": 2}
    assert results["after"]["agent_digest"] == Agent.load(out).compute_digest() != results["before"]["agent_digest"]
    assert len(EpisodeStore(out / "demonstrations").list_keys()) == 3 and EpisodeStore(out / "search").list_keys()

    with pytest.raises(SystemExit, match="holds a finished run, so nothing was trained"):
        run_learn(write_task_file(project), out)
    (out / "results.json").unlink()
    with pytest.raises(SystemExit, match=r"cannot resume \(the task file or its page changed"):
        run_learn(write_task_file(project, "Stop"), out)
    with pytest.raises(SystemExit, match=r"cannot resume \(the demonstrations changed"):
        run_learn(write_task_file(project), out, f"--demos={out / 'search'}")


def test_seeds_of_a_varying_page_are_unseen(tmp_path):
    (task,) = resolve_tasks(
        [write_task_file(tmp_path, "<script>document.write(String(Math.random()).slice(2, 6))</script>")]
    )
    collect_demonstrations([task], 2, tmp_path / "demos", noise_probability=0)
    keys = [EpisodeKey(task, seed) for seed in (1, 2, Seeds.DEMONSTRATION)]
    assert measure_overlap(keys[:2], [tmp_path / "demos"]).describe_seeds() == "unseen seeds"
    assert measure_overlap(keys, [tmp_path / "demos"]) == SeedOverlap(seed_count=3, distinct_count=3, seen_count=1)


def test_a_losing_expert_is_not_imitated_and_its_episodes_are_not_reused(tmp_path, monkeypatch):
    out = tmp_path / "out"
    with pytest.raises(SystemExit, match=r"no demonstration won.*check expert_js"):
        run_learn(write_task_file(tmp_path, expert="no"), out)
    losses = [episode for episode in EpisodeStore(out / "demonstrations").episodes() if not episode.won]
    assert losses and not any(ends_with_target_action(episode) for episode in losses)

    monkeypatch.setattr(pipeline, "_can_search", lambda *_: sys.exit("demonstrations accepted"))
    with pytest.raises(SystemExit, match="demonstrations accepted"):
        run_learn(write_task_file(tmp_path), out)
    assert len(list(out.glob("earlier/*/demonstrations/*.arrow"))) == 1


def test_a_page_that_does_not_replay_is_not_searched(tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr(pipeline.log, "warning", lambda message, *_: warnings.append(message))
    unseeded = "<script>document.write(crypto.randomUUID())</script>"
    assert not pipeline._can_search(write_task_file(tmp_path, unseeded), tmp_path, is_safe=True)
    assert "does not replay" in warnings[0]


def test_an_empty_directory_of_demonstrations_is_named(tmp_path):
    with pytest.raises(SystemExit, match="nothing holds no episodes"):
        main(
            [
                "learn",
                write_task_file(tmp_path),
                f"--demos={tmp_path}/nothing",
                f"--agent={AGENT}",
                f"--out={tmp_path}/o",
            ]
        )
