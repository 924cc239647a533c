import shutil
from dataclasses import replace

import pytest

from pix2act.collection.demonstrations import collect_demonstrations
from pix2act.data.datamodule import EpisodeDataModule
from pix2act.data.store import EpisodeStore
from pix2act.envs.registry import resolve_tasks
from pix2act.envs.stored_names import match_stored_task
from pix2act.envs.task_name import get_location
from pix2act.errors import Pix2ActError

TASK = "url: page.html\nviewport: 96x64\nreward_js: window.outcome\nexpert_js: window.go\n"


def write_task(directory, extra_keys=""):
    directory.mkdir(exist_ok=True)
    (directory / "page.html").write_text("<button id=go onclick='window.outcome = true'>Go</button>")
    (directory / "task.yaml").write_text(TASK + extra_keys)
    return str(directory / "task.yaml")


def set_up_data(directory, **settings):
    data = EpisodeDataModule([str(directory)], validation_share=0, **settings)
    data.setup("fit")
    return data


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("project")
    collect_demonstrations(resolve_tasks(write_task(directory)), 2, directory / "demos", noise_probability=0)
    return directory


def test_a_copied_project_keeps_its_demonstrations_and_stores_no_path(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy")
    assert collect_demonstrations(resolve_tasks(str(copy / "task.yaml")), 2, copy / "demos").episode_count == 0
    assert len(set_up_data(copy / "demos", tasks=str(copy / "task.yaml")).index) == 4
    (shard,) = EpisodeStore(copy / "demos").list_shard_paths()
    assert project.name.encode() not in shard.read_bytes()


@pytest.mark.parametrize("extra_keys", ["", "name: orders"])
@pytest.mark.parametrize("old_path", ["/home/ada/shop/task.yaml", r"C:\Users\ada\task.yaml", None])
def test_episodes_stored_under_an_absolute_path_still_match(project, tmp_path, extra_keys, old_path):
    path = write_task(tmp_path, extra_keys)
    with EpisodeStore(tmp_path / "demos").open_writer() as writer:
        for episode in EpisodeStore(project / "demos").episodes():
            writer.add_episode(replace(episode, task=old_path or path))
    assert collect_demonstrations(resolve_tasks(path), 2, tmp_path / "demos").episode_count == 0
    data = set_up_data(tmp_path / "demos", tasks=path, task_weights={path: 2})
    assert len(data.index) == 4 and data.task_weights == {"orders" if extra_keys else "task.yaml": 2}


def test_an_absolute_path_of_another_existing_task_does_not_match(tmp_path):
    first, second = write_task(tmp_path / "a", "name: first"), write_task(tmp_path / "b", "name: second")
    assert match_stored_task(first, resolve_tasks(second)) == "first"
    assert match_stored_task("webshop:/home/ada/sample") == "webshop:sample"
    assert match_stored_task("webshop:http://localhost:3000") == "webshop:http://localhost:3000"


def test_ambiguous_names_are_rejected(tmp_path):
    with pytest.raises(Pix2ActError, match=r"both have the task name 'task\.yaml'; set a different `name`"):
        resolve_tasks([write_task(tmp_path / "a"), write_task(tmp_path / "b")])
    with pytest.raises(Pix2ActError, match="'click-test' is the name of a built-in task"):
        resolve_tasks(write_task(tmp_path, "name: click-test"))


def test_a_comma_in_a_path_does_not_split_the_list(tmp_path):
    path = write_task(tmp_path / "Smith, Jo,2")
    assert list(map(get_location, resolve_tasks(f"click-test,{path}, click-tab"))) == ["click-test", path, "click-tab"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tasks": "click-test,PATH"}, "no training frames of the task click-test"),
        ({"task_weights": {"tsak.yaml": 2}}, r"'tsak.yaml' is not a task .*did you mean 'task.yaml'"),
        ({"task_weights": {"click-test": 2}}, "'click-test' is not a task of the training data"),
        ({"task_weights": {"task.yaml": -1}}, "must be finite and >= 0"),
        ({"task_weights": {"task.yaml": 0}}, "is 0 for every task"),
    ],
)
def test_settings_that_select_no_frames_are_rejected(project, settings, message):
    if "tasks" in settings:
        settings = {"tasks": settings["tasks"].replace("PATH", str(project / "task.yaml"))}
    with pytest.raises(Pix2ActError, match=message):
        set_up_data(project / "demos", **settings)
