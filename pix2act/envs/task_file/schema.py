"""A task file's keys and their validation; docs/task-files.md describes them."""

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError, with_config

from pix2act.browser.hosts import LOCAL_HOSTS
from pix2act.envs.secrets import NAME_PATTERN, Secrets
from pix2act.envs.task_file.login import parse_http_credentials, read_storage_state, validate_http_credentials
from pix2act.envs.task_file.start_page import StartPage, locate_page
from pix2act.envs.task_file.yaml_reader import read_yaml_mapping
from pix2act.episodes import MAX_STEPS
from pix2act.errors import Pix2ActError, add_error_context, format_suggestion
from pix2act.imaging.headers import validate_instruction

MIN_VIEWPORT, MAX_VIEWPORT = (32, 32), (1920, 1080)
_MAX_SILENCE_SECONDS = 10
_MAX_STEP_LIMIT = 200
_MAX_CONCURRENCY = 256
_REQUEST_CALL = re.compile(r"\b(fetch|XMLHttpRequest|sendBeacon|axios)\b|\$\.(ajax|get|post)\b")
_MAX_QUOTED_CHARS = 120
_NOT_TEXT_MESSAGE = "YAML reads this as a list or a mapping; put it in quotes, or below `|`"


def parse_viewport(value: Any) -> tuple[int, int]:
    """Accepts `WIDTHxHEIGHT`, a list of two numbers, or a mapping with the keys `width` and `height`."""
    if isinstance(value, dict) and set(value) == {"width", "height"}:
        value = [value["width"], value["height"]]
    text = "x".join(map(str, value)) if isinstance(value, list) else str(value)
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×,\s]\s*(\d{1,9})\s*", text)):
        raise Pix2ActError(f"{text[:40]!r} is not a size; write WIDTHxHEIGHT, such as 320x240")
    width, height = int(match[1]), int(match[2])
    if not (MIN_VIEWPORT[0] <= width <= MAX_VIEWPORT[0] and MIN_VIEWPORT[1] <= height <= MAX_VIEWPORT[1]):
        raise Pix2ActError("must be from {}x{} to {}x{}, got {}x{}".format(*MIN_VIEWPORT, *MAX_VIEWPORT, width, height))
    return width, height


def _parse_viewports(value: Any) -> tuple[tuple[int, int], ...]:
    """Accepts one size or a list of sizes. A list of plain numbers, such as `[320, 240]`, is one size."""
    if isinstance(value, list) and not all(re.fullmatch(r"[-+.\d]*(px)?", str(entry)) for entry in value):
        return tuple(map(parse_viewport, value))
    return (parse_viewport(value),)


def _parse_path(value: Any) -> str:
    if (text := _parse_text(value)).startswith("{") or not text.isprintable():
        raise Pix2ActError("must be the path of a file, not its contents")
    return text.replace("\\", "/")


def parse_instruction(value: Any) -> str:
    if not (text := _parse_text(value)):
        raise Pix2ActError("the instruction is empty")
    validate_instruction(text)
    return text


def parse_hosts(value: Any) -> tuple[str, ...]:
    """Accepts a list of host patterns, or a comma-separated string of them."""
    entries = value if isinstance(value, list) else _parse_text(value).split(",")
    hosts = tuple(_parse_text(entry).lower() for entry in entries)
    for host in hosts:
        if not re.fullmatch(r"\*|(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*", host) or host in ("true", "false", "yes", "no"):
            raise Pix2ActError(f"{host!r} is not a host; write one such as staging.example.com, with no scheme or port")
    return hosts


def _parse_text(value: Any) -> str:
    if not isinstance(value, str):
        raise Pix2ActError(_NOT_TEXT_MESSAGE)
    return value.strip()


def _parse_name(value: Any) -> str:
    name = unicodedata.normalize("NFC", _parse_text(value))  # text copied from a macOS file name is decomposed
    if not re.fullmatch(r"\w[\w .-]{0,99}", name):
        raise Pix2ActError(f"must be at most 100 letters, digits, spaces and _.-, got {name[:_MAX_QUOTED_CHARS]!r}")
    return name


def _parse_secrets(value: Any) -> dict[str, str]:
    """No message quotes a mapping's value, which may be a password written there by mistake."""
    if not isinstance(value, dict):
        raise Pix2ActError("must map names to environment variables, such as {password: APP_PASSWORD}")
    for name, variable in value.items():
        if not NAME_PATTERN.fullmatch(name):
            raise Pix2ActError("each name must be 1 to 64 letters, digits and underscores, followed by ': '")
        if not (isinstance(variable, str) and variable.isascii() and variable.isidentifier()):
            raise Pix2ActError(f"{name}: must be the name of an environment variable, such as APP_PASSWORD")
    return value


def _create_validator(parse: Callable[[Any], Any]) -> BeforeValidator:
    """Adapts a parser that the CLI shares: pydantic records the key only for a `ValueError`."""

    def validate_value(value: Any) -> Any:
        try:
            return parse(value)
        except Pix2ActError as error:
            raise ValueError(str(error)) from None

    return BeforeValidator(validate_value)


type _Text = Annotated[str, AfterValidator(str.strip)]
type _RequiredText = Annotated[str, AfterValidator(str.strip), Field(min_length=1)]
type _SilenceSeconds = Annotated[
    float,
    Field(ge=0, le=_MAX_SILENCE_SECONDS, allow_inf_nan=False),
    _create_validator(lambda value: _parse_text(value).removesuffix("s")),
]


@dataclass(frozen=True, kw_only=True)
class _OptionalKeys:
    """The keys that pass from the file to `TaskFile` under the same name and default."""

    name: Annotated[str | None, _create_validator(_parse_name)] = None
    setup_js: _Text | None = None
    instruction: Annotated[str | None, _create_validator(parse_instruction)] = None
    instruction_js: _Text | None = None
    expert_js: _Text | None = None
    dialogs: Literal["accept", "dismiss"] | None = None
    # From a name to an environment variable, never to a value.
    secrets: Annotated[dict[str, str], _create_validator(_parse_secrets)] = field(default_factory=dict)
    safe_hosts: Annotated[tuple[str, ...], _create_validator(parse_hosts)] = ()
    socket_silence: _SilenceSeconds = 0.3
    max_steps: Annotated[int, Field(ge=1, le=_MAX_STEP_LIMIT)] = MAX_STEPS
    # Its password is a placeholder, never a value.
    http_credentials: Annotated[dict[str, str] | None, _create_validator(parse_http_credentials)] = None
    ignore_https_errors: bool = False
    reset_command: _Text | None = None
    concurrency: Annotated[int, Field(ge=1, le=_MAX_CONCURRENCY)] | None = None


@with_config(extra="forbid", hide_input_in_errors=True)
@dataclass(frozen=True, kw_only=True)
class _FileKeys(_OptionalKeys):
    """The schema of a task file."""

    url: _RequiredText
    viewport: Annotated[tuple[tuple[int, int], ...], _create_validator(_parse_viewports)]
    reward_js: _RequiredText
    root: _Text | None = None
    storage_state: Annotated[str | None, _create_validator(_parse_path)] = None


_KEY_NAMES = tuple(key.name for key in fields(_FileKeys))


@dataclass(frozen=True)
class TaskFile(_OptionalKeys):
    """A task's settings, read from a file or built by a command.

    Attributes:
        source: the prefix of every message about the task, usually the file's path.
        viewport: the page's size; one of `viewports` if the file lists several.
        directory: the working directory of `reset_command`.
        is_single_episode: whether the page is used for one episode and never reset, as by `pix2act run`.
        logs_blocked_requests: whether a request to a host outside `allowed_hosts` logs a warning.
    """

    source: str
    page: StartPage
    viewport: tuple[int, int]
    reward_js: str = "null"
    is_single_episode: bool = False
    logs_blocked_requests: bool = True
    viewports: tuple[tuple[int, int], ...] = ()
    storage_state: Path | None = None
    directory: Path = Path()

    @property
    def allowed_hosts(self) -> tuple[str, ...] | None:
        """The host patterns that the page may reach. None if it is unrestricted, and so must never be searched."""
        host_patterns = (*LOCAL_HOSTS, *self.safe_hosts)
        return host_patterns if self.page.is_allowed_by(host_patterns) else None

    @property
    def max_concurrency(self) -> int | None:
        """`concurrency`; without it, 1 if the file shows that an episode resets a server, and otherwise no limit."""
        return self.concurrency or (1 if self.reset_command or self.has_setup_request else None)

    @property
    def has_setup_request(self) -> bool:
        """Whether the source of `setup_js` sends a request to a server other than the static one."""
        source = self.setup_js or ""
        return bool(_REQUEST_CALL.search(source) and (not self.page.directory or re.search("https?://", source)))

    @property
    def server_id(self) -> str:
        return self.page.server_id

    def select_viewport(self, seed: int) -> Self:
        return replace(self, viewport=self.viewports[seed % len(self.viewports)]) if self.viewports else self

    def get_context_options(self) -> dict[str, Any]:
        """Keyword arguments of Playwright's `new_context`. They may hold credentials, so never log them."""
        options: dict[str, Any] = {"ignore_https_errors": self.ignore_https_errors}
        if self.storage_state:
            with add_error_context(f"{self.source}: storage_state"):
                options["storage_state"] = read_storage_state(self.storage_state)
        if self.http_credentials:
            with add_error_context(f"{self.source}: secrets"):
                secrets = Secrets.read_environment(self.secrets)
            credentials = {key: secrets.fill_placeholders(text) for key, text in self.http_credentials.items()}
            options["http_credentials"] = credentials | {"origin": self.page.origin}
        return options

    def create_error(self, key: str, cause: object) -> Pix2ActError:
        return Pix2ActError(f"{self.source}: {key}: {cause}")


def read_task_file(path: Path) -> TaskFile:
    """Raises a one-line `Pix2ActError` that names the file, the key and the cause. Starts no server."""
    with add_error_context(str(path)):
        keys = _validate_keys(read_yaml_mapping(path))
        with add_error_context("url"):
            page = locate_page(keys.url, path.parent, None if keys.root is None else path.parent / keys.root)
        if keys.http_credentials and page.directory:
            raise Pix2ActError("http_credentials: they are sent only to the origin of `url`, which is a file")
    storage_state = path.parent / os.path.expanduser(keys.storage_state) if keys.storage_state else None  # noqa: PTH111
    optional_keys = {key.name: getattr(keys, key.name) for key in fields(_OptionalKeys)}
    return TaskFile(
        str(path),
        replace(page, private_file=storage_state),
        keys.viewport[0],
        keys.reward_js,
        viewports=keys.viewport if len(keys.viewport) > 1 else (),
        storage_state=storage_state,
        directory=path.parent,
        **optional_keys,
    )


@cache
def _create_type_adapter() -> TypeAdapter[_FileKeys]:
    return TypeAdapter(_FileKeys)


def _validate_keys(mapping: dict[str, Any]) -> _FileKeys:
    """A known key with an empty value counts as absent."""
    values = {key: value for key, value in mapping.items() if value != "" or key not in _KEY_NAMES}
    try:
        keys = _create_type_adapter().validate_python(values)
    except ValidationError as error:
        raise Pix2ActError(_describe_validation_error(error, values)) from None
    if keys.instruction is not None and keys.instruction_js is not None:
        raise Pix2ActError("give instruction or instruction_js, not both")
    if keys.reset_command and keys.concurrency not in (None, 1):
        cause = "which resets the server for every episode on it"
        raise Pix2ActError(f"concurrency: must be 1 with reset_command, {cause}, got {keys.concurrency}")
    if keys.http_credentials:
        with add_error_context("http_credentials"):
            validate_http_credentials(keys.http_credentials, keys.secrets)
    return keys


def _describe_validation_error(error: ValidationError, values: dict[str, Any]) -> str:
    """Describes one error. An unknown key comes first, because a misspelled key also causes a missing one."""
    if (unknown_key := next((key for key in values if key not in _KEY_NAMES), None)) is not None:
        hint = format_suggestion(unknown_key.lower(), _KEY_NAMES) or f"; the keys are {', '.join(sorted(_KEY_NAMES))}"
        return f"unknown key {unknown_key!r}{hint}"
    details = error.errors()[0]
    key = str(details["loc"][0])
    match details["type"]:
        case "missing" | "too_short":
            return f"{key} is missing"
        case "string_type":
            return f"{key}: {_NOT_TEXT_MESSAGE}"
        case "value_error":
            return f"{key}: {details['ctx']['error']}"
        case _:
            requirement = details["msg"].replace("Input should", "must")
            return f"{key}: {requirement}, got {repr(values[key])[:_MAX_QUOTED_CHARS]}"
