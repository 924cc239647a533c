import json

import pytest
from support.environments import create_page_environment

from pix2act.envs.registry import resolve_single_task
from pix2act.envs.webshop.generated import generate_source


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def write_data(tmp_path):
    """Writes 40 generated products as the official files. `modify(record, entry)` may edit each one first."""

    def write_data_files(modify=lambda record, entry: None):
        source, directory = generate_source(40), tmp_path / "data"
        records, entries = [record for _, record in source.products.entries], dict(source.attributes.entries)
        for record in records:
            modify(record, entries[record["asin"]])
        directory.mkdir(exist_ok=True)
        (directory / "items_shuffle.json").write_text(json.dumps(records))
        (directory / "items_ins_v2.json").write_text(json.dumps(entries))
        return directory

    return write_data_files


@pytest.fixture
def open_webshop(run, browser):
    """Opens a task's environment, and returns it with the task's name."""
    opened = []

    def open_task(name="webshop"):
        task = resolve_single_task(name)
        opened.append(create_page_environment(task, browser))
        return opened[-1], task

    yield open_task
    for env in opened:
        run(env.close())
