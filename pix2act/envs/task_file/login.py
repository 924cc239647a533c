"""The `storage_state` and `http_credentials` keys. No message quotes their contents, which are credentials."""

import json
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from pydantic import TypeAdapter, ValidationError

from pix2act.envs.secrets import NAME_PATTERN
from pix2act.errors import Pix2ActError, add_error_context

_CREDENTIALS_EXAMPLE = '{username: admin, password: "{password}"}'


class _Cookie(TypedDict):
    name: str
    value: str
    domain: NotRequired[str]
    path: NotRequired[str]
    expires: NotRequired[float]
    httpOnly: NotRequired[bool]
    secure: NotRequired[bool]
    sameSite: NotRequired[Literal["Strict", "Lax", "None"]]


class _StorageItem(TypedDict):
    name: str
    value: str


class _OriginStorage(TypedDict):
    origin: str
    localStorage: list[_StorageItem]


class _StorageState(TypedDict, total=False):
    cookies: list[_Cookie]
    origins: list[_OriginStorage]


def read_storage_state(path: Path) -> dict[str, Any]:
    """Reads a file that Playwright's `storage_state` saved."""
    with add_error_context(f"cannot read {path}", OSError):
        content = path.read_bytes()
    try:
        state: dict[str, Any] = json.loads(content)
        if TypeAdapter(_StorageState).validate_python(state, strict=True):
            return state
        cause = "it has neither cookies nor origins"
    except ValidationError as error:
        details = error.errors()[0]
        cause = f"{'.'.join(map(str, details['loc'])) or 'top level'}: {details['msg'].lower()}"
    except ValueError:
        cause = "it is not JSON"
    raise Pix2ActError(
        f"{path} is not a Playwright storage state ({cause}); `playwright open --save-storage` saves one"
    )


def parse_http_credentials(value: Any) -> dict[str, str]:
    if not (isinstance(value, dict) and set(value) == {"username", "password"}):
        raise Pix2ActError(f"must have exactly a username and a password, such as {_CREDENTIALS_EXAMPLE}")
    if not all(isinstance(text, str) for text in value.values()):
        raise Pix2ActError(f"YAML reads a placeholder as a mapping; put it in quotes, as in {_CREDENTIALS_EXAMPLE}")
    return value


def validate_http_credentials(credentials: dict[str, str], secret_variables: dict[str, str]) -> None:
    """The password must be a placeholder, and the username may be one."""
    placeholders = {f"{{{name}}}" for name in secret_variables}
    if credentials["password"] not in placeholders:
        raise Pix2ActError(
            'password: must be a placeholder from `secrets`; write "{password}" and `secrets: {password: APP_PASSWORD}`'
        )
    username = credentials["username"]
    if username[:1] + username[-1:] == "{}" and NAME_PATTERN.fullmatch(username[1:-1]) and username not in placeholders:
        raise Pix2ActError(f"username: {username} is not in `secrets`")
