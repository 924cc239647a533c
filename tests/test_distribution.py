"""The built wheel and the example plug-in, installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from pix2act.data.store import EpisodeStore

ROOT = Path(__file__).parents[1]
IGNORE_GENERATED = shutil.ignore_patterns("__pycache__", "*.egg-info", "build")


def run_program(*arguments, cwd):
    # PIX2ACT_BROWSER names no program, so a command fails if it tries to start a browser.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PIX2ACT_BROWSER"] = "no-such-browser"
    result = subprocess.run(arguments, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Holds copies of both projects' sources, and their wheels in wheels/."""
    directory = tmp_path_factory.mktemp("distribution")
    for name in ("pix2act", "configs"):
        shutil.copytree(ROOT / name, directory / "source" / name, ignore=IGNORE_GENERATED)
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, directory / "source")
    shutil.copytree(ROOT / "examples" / "plugin", directory / "plugin", ignore=IGNORE_GENERATED)
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    run_program(sys.executable, "-m", "pip", "wheel", *offline, "-w", "wheels", "./source", "./plugin", cwd=directory)
    return directory


def test_the_wheel_holds_every_source_and_data_file(workspace):
    (wheel,) = workspace.glob("wheels/pix2act-*.whl")
    source = workspace / "source"
    expected = {path.relative_to(source).as_posix() for path in source.glob("pix2act/**/*") if path.is_file()}
    expected |= {f"pix2act/configs/{path.name}" for path in source.glob("configs/*")}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_plugin_collects_trains_with_search_reloads_and_evaluates_without_a_browser(workspace):
    venv.create(workspace / "venv", symlinks=True)
    python, command = workspace / "venv" / "bin" / "python", workspace / "venv" / "bin" / "pix2act"
    wheels = map(str, workspace.glob("wheels/*.whl"))
    run_program(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", *wheels, cwd=workspace
    )
    # Dependencies come from this environment. A path in a .pth file does not activate the editable install there.
    (site_packages,) = workspace.glob("venv/lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    location = run_program(python, "-c", "import pix2act; print(pix2act.__file__)", cwd=workspace)
    assert Path(location).is_relative_to(site_packages)

    assert "squares-easy" in run_program(command, "tasks", cwd=workspace)
    output = run_program(
        command, "collect", "--tasks=squares:3", "--episodes=4", "--slips=0", "--out=demos", cwd=workspace
    )
    assert "Added 4 episodes (12 frames, 4 wins" in output
    run_program(command, "fit", "-c", "plugin/squares.yaml", "--out=run", "--trainer.accelerator=cpu", cwd=workspace)
    assert json.loads((workspace / "run" / "agent" / "config.json").read_text())["backbone"] == "heatmap"
    assert [episode.won for episode in EpisodeStore(workspace / "run" / "search").episodes()] == [True] * 10

    run_program(command, "evaluate", "--agent=run", "--tasks=squares:4", "--episodes=20", "--out=scores", cwd=workspace)
    assert json.loads((workspace / "scores" / "results.json").read_text())["score"] == 100
    assert "data:image/webp" in (workspace / "scores" / "report.html").read_text()
