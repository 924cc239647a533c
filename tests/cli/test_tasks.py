import re

from support.counter_task import register_counter_task

from pix2act.cli import main
from pix2act.envs.catalog import describe_families


def test_tasks_lists_built_in_and_registered_families_and_suites(monkeypatch, capsys):
    register_counter_task(monkeypatch)
    main(["tasks"])
    output = capsys.readouterr().out
    assert "  counter: Counts actions.\n    Without a demonstrator (1): counter\n" in output
    assert "  counters (1): counter\n" in output and "  paper (59): " in output
    assert {"miniwob", "practice", "letters", "webshop", "task_file"} <= set(re.findall(r"\n  (\w+):", output))


def test_demonstrators_are_reported_for_each_task():
    tasks = {family.name: family.has_demonstrator for family in describe_families()}
    assert tasks["miniwob"]["click-button"] and not tasks["miniwob"]["simon-says"]
    assert (tasks["webshop"], tasks["task_file"]) == ({"webshop": True}, {})
