import json
from functools import partial

import pytest
import yaml

from pix2act.cli import evaluate
from pix2act.cli.entry_point import main
from pix2act.data.store import EpisodeStore
from pix2act.envs.rules import EpisodeRules
from pix2act.models.compact import CompactBackbone
from pix2act.models.serialization import Networks
from pix2act.search import transition_cache
from pix2act.training.recipes import find_recipe


def test_collect_fit_and_evaluate_with_and_without_search(tmp_path, monkeypatch):
    monkeypatch.setattr(transition_cache, "get_episode_rules", lambda _: EpisodeRules(max_steps=2))
    monkeypatch.setattr(evaluate, "SearchSettings", partial(evaluate.SearchSettings, simulations=3))
    run, start = tmp_path / "run", tmp_path / "start"

    main(["collect", "--tasks=webshop", "--episodes=2", "--slips=0", "--pages=1", f"--out={run / 'demonstrations'}"])
    episodes = list(EpisodeStore(run / "demonstrations").episodes())
    assert [episode.raw_reward for episode in episodes] == [1, 1]

    Networks(CompactBackbone(width=32, depth=1)).save(start, half=False)
    settings = {
        "model": {"start_from": start},
        "data": {"demonstrations": 2, "batch_size": 2, "steps_per_epoch": 2},
        "search": {"first_epoch": 0, "episodes": 1, "evaluation_episodes": 0, "tree.simulations": 2},
        "trainer": {"max_epochs": 2, "accelerator": "cpu", "precision": "32-true"},
    }
    options = [f"--{section}.{name}={value}" for section, values in settings.items() for name, value in values.items()]
    main(["fit", "-c", "webshop", f"--out={run}", "--minutes=null", *options])
    assert [key.task for key in EpisodeStore(run / "search").list_keys()] == ["webshop"]

    for flags in ([], ["--search"]):
        out = tmp_path / f"evaluation{len(flags)}"
        main(["evaluate", "--tasks=webshop", "--episodes=1", f"--agent={run / 'agent'}", f"--out={out}", *flags])
        row = json.loads((out / "results.json").read_text())["tasks"]["webshop"]
        assert (row["episodes"], row["errors"], row["score"]) == (1, 0, 0)  # two steps cannot buy anything


def test_a_missing_data_file_ends_a_command_with_one_line(tmp_path):
    with pytest.raises(SystemExit, match=r"^pix2act: .* has no items_shuffle\.json or items_shuffle_1000\.json$"):
        main(["collect", f"--tasks=webshop:{tmp_path}", "--episodes=1", f"--out={tmp_path / 'out'}"])


def test_the_papers_recipe_has_the_papers_constants():
    recipe = yaml.safe_load(find_recipe("paper-webshop").read_text())
    backbone = recipe["model"]["init_args"]["backbone"]["init_args"]
    data, trainer = recipe["data"]["init_args"], recipe["trainer"]
    assert (backbone["patches"], backbone["max_text_tokens"]) == (4096, 128)
    assert data["batch_size"] * trainer["accumulate_grad_batches"] == 32
    assert data["steps_per_epoch"] * trainer["max_epochs"] / trainer["accumulate_grad_batches"] == 10_000
