"""Dispatches the `pix2act` command, and turns errors into one line and an exit status."""

import inspect
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from pix2act.cli import (
    collect,
    corpus,
    demo,
    doctor,
    evaluate,
    export,
    import_episodes,
    learn,
    predict,
    record,
    run,
    tasks,
    view,
)
from pix2act.cli.process import configure_process
from pix2act.errors import Pix2ActError, format_suggestion
lazy from pix2act.cli.parser import CommandParser
lazy from pix2act.training.fit import fit

_DESCRIPTION = "Train agents to use a graphical interface from screenshots alone."
_TRAINING_COMMANDS = ("demo", "fit", "learn")


def _run_fit(arguments: Sequence[str]) -> None:
    """Train from a recipe: fit -c NAME_OR_FILE [--any.setting VALUE]."""
    fit(arguments)


COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.demo,
    "tasks": tasks.print_tasks,
    "collect": collect.collect,
    "corpus": corpus.build_corpus,
    "fit": _run_fit,
    "evaluate": evaluate.evaluate,
    "predict": predict.predict,
    "run": run.run,
    "record": record.record,
    "learn": learn.learn,
    "view": view.view,
    "import": import_episodes.import_episodes,
    "export": export.export,
    "doctor": doctor.doctor,
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs a command line, by default `sys.argv[1:]`. Exits with 1 after an error, and 130 after Ctrl-C or SIGTERM."""
    name, *options = (sys.argv[1:] if arguments is None else arguments) or [""]
    try:
        configure_process(training=name in _TRAINING_COMMANDS and not {"-h", "--help"} & set(options))
        if name == "fit":  # LightningCLI has its own parser
            _run_fit(options)
        elif name in COMMANDS:
            parser = CommandParser(f"pix2act {name}", _get_summary(name), COMMANDS[name])
            COMMANDS[name](**vars(parser.parse_args(options)))
        else:
            _exit_without_command(name)
    except (Pix2ActError, OSError) as error:
        sys.exit(f"pix2act: {error}")
    except KeyboardInterrupt:
        hint = "" if name == "run" else "; the same command resumes from here"  # `run` would repeat real actions
        print(f"pix2act: stopped{hint}", file=sys.stderr)
        sys.exit(130)


def _exit_without_command(argument: str) -> NoReturn:
    if argument not in ("-h", "--help"):
        problem = f"unknown command {argument!r}" if argument else "a command is required"
        raise Pix2ActError(f"{problem}{format_suggestion(argument, COMMANDS)}; see `pix2act --help`")
    print(f"usage: pix2act COMMAND [options]\n\n{_DESCRIPTION}\n\ncommands:")
    for name in COMMANDS:
        print(f"  {name:<10}{_get_summary(name)}")
    print("\n`pix2act COMMAND --help` lists a command's options.")
    sys.exit(0)


def _get_summary(name: str) -> str:
    return (inspect.getdoc(COMMANDS[name]) or "").partition("\n")[0]
