"""The commands and snippets that the README and the library page show."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from PIL import Image

from pix2act.cli import main

ROOT = Path(__file__).parents[1]
# Appended to the README's commands, so that the test is quick.
SIZE_OPTIONS = {
    "evaluate": ["--episodes=1"],
    "collect": ["--episodes=1"],
    "fit": [
        "--data.demonstrations=4",
        "--data.steps_per_epoch=2",
        "--search.episodes=0",
        "--search.evaluation_episodes=0",
    ],
}


def read_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def list_readme_commands():
    lines = "".join(read_code_blocks("README.md", "sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("pix2act ")]


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return tmp_path


@pytest.mark.parametrize("arguments", [words for words in list_readme_commands() if words[0] != "learn"], ids=" ".join)
def test_a_readme_command_writes_its_output(workspace, arguments):
    main([*arguments, *SIZE_OPTIONS[arguments[0]]])
    expected = {
        "evaluate": "runs/evaluation/report.html",
        "collect": "data/demos/*.arrow",
        "fit": "runs/*/agent/*.json",
    }
    assert list(workspace.glob(expected[arguments[0]]))


def test_the_readme_learn_command_reaches_collection_with_its_arguments(workspace, monkeypatch):
    (arguments,) = [words for words in list_readme_commands() if words[0] == "learn"]

    def stop_collection(directory, *_):
        raise SystemExit(f"collecting into {directory}")

    monkeypatch.setattr("pix2act.collection.demonstrations.fill_store", stop_collection)
    with pytest.raises(SystemExit, match="collecting into runs/orders/demonstrations"):
        main(arguments)


def run_snippet(source, workspace):
    (workspace / "snippet.py").write_text(source)
    return runpy.run_path(str(workspace / "snippet.py"))


def test_the_readme_python_example_wins_its_episode(workspace):
    Image.new("RGB", (160, 210), "white").save("screenshot.png")
    (source,) = [block for block in read_code_blocks("README.md", "python") if "gymnasium" in block]
    names = run_snippet(source, workspace)
    names["env"].close()
    assert (names["reward"], names["terminated"]) == (1, True)


def test_the_vector_environment_example_steps_two_pages(workspace):
    (source,) = [block for block in read_code_blocks("docs/library.md", "python") if "make_vec" in block]
    assert run_snippet(source, workspace)["frames"].shape == (2, 210, 160, 3)


def test_the_library_page_shows_the_tested_trainer_script():
    assert (ROOT / "examples" / "train_with_lightning.py").read_text() in read_code_blocks("docs/library.md", "python")


def test_the_readme_shows_the_tested_playwright_script():
    assert (ROOT / "examples" / "run_agent.py").read_text() in read_code_blocks("README.md", "python")


def test_links_between_pages_resolve():
    def list_anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken_links = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            path = page.parent / target if target else page
            if not path.exists() or (anchor and anchor not in list_anchors(path)):
                broken_links.append(f"{page.name}: {target}#{anchor}")
    assert broken_links == []
