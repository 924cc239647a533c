"""Parsing, help and exit statuses. The commands themselves are replaced by a recorder."""

import functools
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

from pix2act.agent import BEAMS
from pix2act.cli import entry_point, main
from pix2act.cli.entry_point import COMMANDS
from pix2act.collection.loop import DEFAULT_CONCURRENCY
from pix2act.episodes import Seeds
from pix2act.search.rollout import AGENT_CONCURRENCY

PARSED_COMMANDS = [name for name in COMMANDS if name != "fit"]


@pytest.fixture
def parse(monkeypatch):
    """A function from a command line to the keyword arguments that the command receives."""
    monkeypatch.setattr(entry_point, "configure_process", lambda training: None)

    def parse_arguments(name, *options):
        received = {}
        monkeypatch.setitem(COMMANDS, name, functools.wraps(COMMANDS[name])(lambda **values: received.update(values)))
        main([name, *options])
        return received

    return parse_arguments


@pytest.mark.parametrize("text", ["no", "123", "a: b", "null", "[x]", "${x}", "{}", "1e3", "007", " a ", "a=b", ""])
def test_text_values_are_not_parsed_as_yaml(parse, text):
    values = parse("predict", text, "--instruction", text, f"--agent={text}")
    assert (values["image"], values["instruction"], values["agent"]) == (Path(text), text, Path(text))
    values = parse("run", text, f"--instruction={text}")
    assert (values["url"], values["instruction"]) == (text, text)


def test_a_boolean_is_a_bare_flag(parse):
    assert parse("predict", "--json", "a.png")["json"] is True
    assert parse("predict", "a.png")["json"] is False
    assert parse("evaluate", "--search", "--tasks", "a")["search"] is True
    assert parse("run", "--yes", "a.html", "--instruction", "Go")["yes"] is True


def test_the_last_value_wins_and_an_option_may_be_abbreviated(parse):
    assert parse("evaluate", "--tasks=a", "--episodes=1", "--epi", "010")["episodes"] == 10


def test_defaults_equal_those_of_the_library(parse):
    assert parse("evaluate", "--tasks=a") == {
        "tasks": "a",
        "agent": None,
        "episodes": 100,
        "first_seed": Seeds.EVALUATION,
        "search": False,
        "pages": AGENT_CONCURRENCY,
        "out": Path("runs/evaluation"),
    }
    assert parse("collect", "--tasks=a", "--episodes=1", "--out=b")["pages"] == DEFAULT_CONCURRENCY
    assert parse("predict", "a.png")["top"] == BEAMS


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("", "a command is required"),
        ("evalute", "did you mean 'evaluate'"),
        ("collect --tasks a", "required: --episodes, --out"),
        ("view", "required: path"),
        ("evaluate --tasks a --episodes 0", "--episodes:? must be an integer >= 1, got '0'"),
        ("run a --instruction b --steps null", "--steps:? must be an integer >= 1, got 'null'"),
        ("evaluate --tasks a --first_seed x", "--first_seed:? must be an integer, got 'x'"),
        ("collect --tasks a --episodes 1 --out b --slips nan", r"--slips:? must be a number in \[0, 1\]"),
        ("run a --instruction b --dialogs x", "--dialogs:? must be accept or dismiss"),
        ("evaluate --tasks a --unknown", "unrecognized arguments: --unknown"),
        ("evaluate --tasks", "expected one argument"),
        ("learn a.yaml --out b --demos c --episodes 1", "mutually exclusive"),
    ],
)
def test_a_usage_error_is_one_line(command_line, expected_message):
    with pytest.raises(SystemExit, match=rf"^pix2act: .*{expected_message}.*--help`\Z"):
        main(command_line.split())


@pytest.mark.parametrize("name", PARSED_COMMANDS)
def test_help_and_docs_cover_every_parameter(name, capsys):
    with pytest.raises(SystemExit, match=r"^0$"):
        main([name, "--help"])
    output = capsys.readouterr().out
    for parameter in inspect.signature(COMMANDS[name]).parameters:
        assert parameter in output and f" {parameter}: " in COMMANDS[name].__doc__
    assert f"`{name}`" in (Path(__file__).parents[2] / "docs" / "commands.md").read_text()


def test_help_imports_no_large_library():
    script = f"""
import contextlib, sys
from pix2act.cli import main
for arguments in [[], *([name] for name in {PARSED_COMMANDS})]:
    with contextlib.suppress(SystemExit):
        main([*arguments, "--help"])
sys.exit(", ".join(sys.modules.keys() & {{"numpy", "torch", "playwright", "pyarrow", "PIL", "pydantic"}}) or 0)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
