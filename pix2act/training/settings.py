"""A run's settings as text: from the command line, in error messages, and in the run's config.yaml."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from jsonargparse import Namespace, set_parsing_settings
from jsonargparse._common import get_parsing_setting

from pix2act.errors import Pix2ActError
from pix2act.system.files import write_text
from pix2act.training.recipes import CONFIG_FLAGS, check_option_value, resolve_recipe_paths

# Stands for a `${` that is part of a name. OmegaConf's own escape lasts one resolution, and the parser makes several.
_ESCAPED_INTERPOLATION = "$%7B"
_CONTEXT_LINE_PATTERN = re.compile(
    r"Parser key|Does not validate|Subtypes:|Errors:|Problem with given|Given value|Expected a path|.*'NoneType'>$"
)


@contextmanager
def use_relative_interpolation() -> Iterator[None]:
    """Keeps `${...}` correct after command-line overrides. jsonargparse offers this only as a global setting."""
    previous = get_parsing_setting("omegaconf_absolute_to_relative_paths")
    set_parsing_settings(omegaconf_absolute_to_relative_paths=True)
    try:
        yield
    finally:
        set_parsing_settings(omegaconf_absolute_to_relative_paths=previous)


def prepare_arguments(arguments: Sequence[str]) -> list[str]:
    """The command line as the parser needs it. Only config files interpolate: here `${` is part of a name."""
    tokens, configs, options = resolve_recipe_paths(arguments), [], []
    for previous_token, token in zip(["", *tokens], tokens, strict=False):
        if token in CONFIG_FLAGS or previous_token in CONFIG_FLAGS:
            configs.append(token)
        else:
            option, _, value = token.partition("=") if token.startswith("--") else (previous_token, "", token)
            check_option_value(option.removeprefix("--"), value)
            options.append(token.replace("${", _ESCAPED_INTERPOLATION))
    return [
        *configs,
        *options,
    ]  # the last token wins, and a recipe must not silently undo an option typed before it


def restore_names(config: Namespace) -> None:
    """Undoes `prepare_arguments` in parsed settings, and expands the ~ that no shell saw."""
    for key, value in list(config.items()):
        config[key] = restore_value(value)


def restore_value(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(restore_value, value))
    if not isinstance(value, str):
        return value
    return (str(Path.home()) + value[1:] if value.startswith("~/") else value).replace(_ESCAPED_INTERPOLATION, "${")


def convert_to_one_line_error(error: BaseException) -> Pix2ActError:
    """jsonargparse wraps a cause in several lines about what it was parsing."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, Pix2ActError):
            return Pix2ActError(str(cause))
        cause = cause.__cause__ or cause.__context__
    text = str(error)
    key = ".".join(re.findall(r'Parser key "([^"]+)"', text))
    lines = [
        line
        for line in (line.strip(" -") for line in text.splitlines())
        if line and not _CONTEXT_LINE_PATTERN.match(line)
    ]
    reason = re.sub(r"a <class '([^']+)'>|a typing\.", r"\1", "; ".join(dict.fromkeys(lines)))
    return Pix2ActError(f"bad setting{f' in {key}' if key else ''}: {reason[:250]}")


def read_config(path: Path) -> dict[str, Any]:
    """Reads a run's config.yaml, and refuses any other file, which the run would replace."""
    try:
        settings = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError:
        settings = None
    if not (
        isinstance(settings, dict)
        and settings.keys() >= {"seed_everything", "minutes", "model", "data"}
        and all(isinstance(settings[name], dict) and "class_path" in settings[name] for name in ("model", "data"))
    ):
        raise Pix2ActError(f"{path} is not a run's own, and this run would replace it; move it or choose another --out")
    return settings


def write_config(path: Path, config: dict[str, Any]) -> None:
    write_text(path, yaml.safe_dump(config, sort_keys=False, allow_unicode=True))
