"""Finds the YAML recipes that ship with the package."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path

import yaml

from pix2act.errors import Pix2ActError, format_suggestion
from pix2act.system.yaml_errors import describe_paste_error

CONFIG_FLAGS = ("-c", "--config")
_REQUIRED_SECTIONS = ("model", "data", "trainer", "search.tree")
_INCLUDING_SETTINGS = (*_REQUIRED_SECTIONS, "search", "model.backbone", "model.optimization")


def list_built_in_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(str(files("pix2act.configs"))).glob("*.yaml"))}


def find_recipe(name: str) -> Path:
    """A file of that name if there is one, or else the shipped recipe."""
    if Path(name).is_file():
        return _validate_file(Path(name))
    recipes = list_built_in_recipes()
    if (stem := name.removeprefix("configs/").removesuffix(".yaml")) in recipes:
        return recipes[stem]
    hint = format_suggestion(stem, recipes) or f"; the recipes are {', '.join(recipes)}"
    raise Pix2ActError(f"{name!r} is neither a file nor a recipe{hint}")


def resolve_recipe_paths(arguments: Sequence[str]) -> list[str]:
    """The command line with each config's name replaced by its path."""
    tokens = [
        part for token in arguments for part in (token.split("=", 1) if token.startswith("--config=") else [token])
    ]
    return [
        str(find_recipe(token)) if index and tokens[index - 1] in CONFIG_FLAGS else token
        for index, token in enumerate(tokens)
    ]


def check_option_value(name: str, value: str, directory: Path = Path()) -> None:
    """Checks the keys of an inline mapping, or of a file that holds one section, as in `--model model.yaml`."""
    if value.startswith("{"):
        with contextlib.suppress(yaml.YAMLError):  # it may be a path; otherwise the parser reports it
            _check_keys(value, f"--{name}", directory)
    elif name.replace(".init_args", "") in _INCLUDING_SETTINGS and (directory / value).is_file():
        _validate_file(directory / value)


def _validate_file(path: Path) -> Path:
    """The parser's own message for broken YAML does not say which file it was."""
    try:
        settings = yaml.safe_load(text := path.read_text(encoding="utf-8"))
        # YAML accepts some pasted text: it reads a no-break space as part of a key or value.
        if (cause := describe_paste_error(text)) and (not isinstance(settings, dict) or _has_no_break_space_key(text)):
            raise Pix2ActError(f"{path}, {cause}")
        _check_keys(text, str(path), path.parent)
    except UnicodeDecodeError as error:
        raise Pix2ActError(f"{path} is not UTF-8 text") from error
    except yaml.YAMLError as error:
        if cause := describe_paste_error(text):
            raise Pix2ActError(f"{path}, {cause}") from error
        location = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise Pix2ActError(f"{path}{location}: {getattr(error, 'problem', None) or 'it is not YAML'}") from error
    if not isinstance(settings, dict):
        raise Pix2ActError(f"{path} holds no settings; a recipe has lines of `key: value`")
    return path


def _has_no_break_space_key(text: str) -> bool:
    keys = _walk_keys(yaml.compose(text, yaml.SafeLoader))
    return any("\xa0" in name or re.match(r"\w+:\xa0", str(value.value)) for name, _, value in keys)


def _check_keys(text: str, source: str, directory: Path) -> None:
    """Refuses a key that overwrites an earlier one, and the `#2` of `out: try #2`; the parser drops both silently."""
    line_of_name: dict[str, int] = {}
    for name, key, value in _walk_keys(yaml.compose(text, yaml.SafeLoader)):
        line, short_name = key.start_mark.line + 1, name.replace(".init_args.", ".")
        for earlier_name, earlier_line in line_of_name.items():
            if short_name == earlier_name.replace(".init_args.", "."):
                raise Pix2ActError(f"{source}, line {line}: {name} is given twice, first on line {earlier_line}")
            if earlier_name.startswith(f"{name}."):
                raise Pix2ActError(
                    f"{source}, line {line}: {name} overwrites {earlier_name} of line {earlier_line}; merge them"
                )
        line_of_name[name] = line
        if value.tag.endswith(":null") and (name in _REQUIRED_SECTIONS or key.value == "init_args"):
            raise Pix2ActError(f"{source}, line {line}: {name} is empty; indent its settings below it, or remove it")
        if isinstance(value, yaml.ScalarNode) and value.tag.endswith(":str"):
            if not value.style and (comment := re.match(r" (#\d\S*)", text[value.end_mark.index :])):
                raise Pix2ActError(
                    f"{source}, line {line}: YAML reads {comment[1]!r} as a comment; "
                    f"quote the value of {name}, or put a space after the #"
                )
            check_option_value(name, value.value, directory)


def _walk_keys(
    node: yaml.Node | None, prefix: str = "", ancestors: tuple[yaml.Node, ...] = ()
) -> Iterator[tuple[str, yaml.Node, yaml.Node]]:
    """Each key's dotted name, node and value node, in document order."""
    if node is not None and node in ancestors:
        raise yaml.MarkedYAMLError(problem="an alias refers to its own parent", problem_mark=node.start_mark)
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _walk_keys(item, f"{prefix}{index}.", (*ancestors, node))
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield f"{prefix}{key.value}", key, value
            yield from _walk_keys(value, f"{prefix}{key.value}.", (*ancestors, node))
