import json

import yaml

from pix2act.agent import Agent
from pix2act.cli import demo, main
from pix2act.data.store import EpisodeStore
from pix2act.training.recipes import find_recipe


def write_tiny_recipe(path):
    """The demo's recipe, with only its sizes reduced."""
    recipe = yaml.safe_load(find_recipe("demo").read_text())
    recipe["minutes"] = None
    recipe["model"]["init_args"]["backbone"]["init_args"] = {"width": 32, "depth": 1}
    sizes = {"demonstrations": 4, "batch_size": 2, "steps_per_epoch": 2, "validation_frames": 2}
    recipe["data"]["init_args"] |= {"tasks": "click-test", **sizes}
    tree = {"simulations": 1, "max_transitions": 1, "rollout_steps": 0}
    recipe["search"] = {"first_epoch": 0, "episodes": 1, "evaluation_episodes": 0, "tree": tree}
    recipe["trainer"] = {"max_epochs": 2, "accelerator": "cpu", "precision": "32-true"}
    path.write_text(yaml.safe_dump(recipe))
    return str(path)


def test_demo_scores_the_shipped_agent_then_trains_and_scores_a_new_one(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(demo, "_RECIPE", write_tiny_recipe(tmp_path / "tiny.yaml"))
    monkeypatch.setattr(demo, "_TRAINED_TASKS", "click-test")
    monkeypatch.setattr(demo, "_SHIPPED_EPISODE_COUNT", 1)
    monkeypatch.setattr(demo, "_TRAINED_EPISODE_COUNT", 1)
    out = tmp_path / "out"
    main(["demo", f"--out={out}"])

    shipped, trained = (json.loads((out / name / "results.json").read_text()) for name in ("shipped", "evaluation"))
    assert len(shipped["tasks"]) == 5 and shipped["success_rate"] >= 60
    assert trained["agent_digest"] == Agent.load(out / "agent").compute_digest() != shipped["agent_digest"]
    assert len(EpisodeStore(out / "demonstrations").list_keys()) == 4
    assert any((out / "logs").iterdir()) and f"Agent:  {out / 'agent'}" in capsys.readouterr().out
