import json

import pytest
from support.agents import create_clicking_agent
from support.counter_task import register_counter_task

from pix2act.evaluation.runner import evaluate_agent
from pix2act.search.mcts import SearchSettings


def test_the_shipped_agent_wins(tmp_path):
    results = evaluate_agent("click-button,enter-text", 2, tmp_path, concurrency=2)
    assert (results["success_rate"], results["lost"]) == (100, [])


@pytest.mark.parametrize("search", [None, SearchSettings(simulations=3)], ids=["greedy", "search"])
def test_an_environment_without_a_browser_is_scored_by_its_family(tmp_path, monkeypatch, capsys, search):
    register_counter_task(monkeypatch)
    monkeypatch.setenv("PIX2ACT_BROWSER", str(tmp_path / "absent"))
    create_clicking_agent().save(tmp_path / "agent")
    results = evaluate_agent("counters", 2, tmp_path / "out", tmp_path / "agent", first_seed=0, search=search)

    assert results == json.loads((tmp_path / "out" / "results.json").read_text())
    assert results["tasks"] == {"counter": {"score": 37.5, "success_rate": 50, "episodes": 2, "errors": 0}}
    assert results["lost"] == [{"task": "counter", "seed": 1, "reward": -0.5, "error": None}]
    expected_keys = "score success_rate tasks search first_seed search_settings agent_digest task_digests lost"
    assert list(results) == expected_keys.split()
    html = (tmp_path / "out" / "report.html").read_text()
    assert html.count('alt="Last frame"') == 2 and "Any positive reward is a success." in html
    assert capsys.readouterr().out == ""
