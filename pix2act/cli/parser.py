"""Builds a command's parser from its function: the signature gives the options, and the docstring the help."""

import argparse
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from types import NoneType
from typing import Annotated, Any, Literal, NoReturn, Union, get_args, get_origin

from pix2act.errors import Pix2ActError

_TYPE_DESCRIPTIONS = {int: "an integer", float: "a number"}


class _HelpFormatter(argparse.HelpFormatter):
    """Shows defaults, except None and False, whose meaning the docstring states."""

    def _get_help_string(self, action: argparse.Action) -> str:
        text = (action.help or "").replace("%%", "%").replace("%", "%%")
        if action.default is None or action.default is False or action.default is argparse.SUPPRESS:
            return text
        return f"{text.removesuffix('.')} (default: %(default)s)."


class CommandParser(argparse.ArgumentParser):
    """A required parameter before `*` becomes a positional argument, and every other parameter an option."""

    def __init__(self, prog: str, description: str, function: Callable[..., None]) -> None:
        super().__init__(prog=prog, description=description, formatter_class=_HelpFormatter)
        help_texts = dict(re.findall(r"^    (\w+): (.+)", inspect.getdoc(function) or "", re.MULTILINE))
        for name, parameter in inspect.signature(function).parameters.items():
            options = _get_type_options(parameter.annotation) | {"help": help_texts[name]}
            if parameter.default is not parameter.empty:
                self.add_argument(f"--{name}", default=parameter.default, **options)
            elif parameter.kind is parameter.KEYWORD_ONLY:
                self.add_argument(f"--{name}", required=True, **options)
            else:
                self.add_argument(name, **options)

    def error(self, message: str) -> NoReturn:
        raise Pix2ActError(f"{message}; see `{self.prog} --help`")


def _get_type_options(annotation: Any) -> dict[str, Any]:
    """The arguments of `add_argument` for a parameter's annotation."""
    if get_origin(annotation) is Union:
        (annotation,) = (member for member in get_args(annotation) if member is not NoneType)
    if annotation is bool:
        return {"action": "store_true"}
    if get_origin(annotation) is Literal:
        choices = get_args(annotation)
        converter = _create_converter(str, choices.__contains__, " or ".join(choices))
        return {"type": converter, "metavar": f"{{{','.join(choices)}}}"}
    if get_origin(annotation) is Annotated:
        return {"type": _create_converter(*get_args(annotation))}
    return {"type": _create_converter(annotation, lambda _: True, _TYPE_DESCRIPTIONS.get(annotation, "text"))}


def _create_converter[T](
    value_type: Callable[[Any], T], is_valid: Callable[[T], bool], description: str
) -> Callable[[Any], T]:
    def convert_value(text: Any) -> T:
        with suppress(ValueError):
            if is_valid(value := value_type(text)):
                return value
        raise argparse.ArgumentTypeError(f"must be {description}, got {text!r}")

    return convert_value
