import html
import json
from urllib.parse import quote, quote_plus

import pytest

from pix2act.envs.secrets import Secrets
from pix2act.errors import Pix2ActError

VALUE = 'p@ss "wörd"&/\\9'


def create_secrets(**values):
    secrets = Secrets()
    for name, value in values.items():
        secrets.add_value(name, value)
    return secrets


@pytest.mark.parametrize(
    "encode", [str, str.upper, quote, quote_plus, lambda text: quote(quote(text)), html.escape, json.dumps, repr]
)
def test_an_encoded_value_is_redacted(encode):
    assert create_secrets(key=VALUE).redact_text(f"<{encode(VALUE)}>").replace('"', "").replace("'", "") == "<{key}>"


def test_a_truncated_value_is_redacted_but_a_common_prefix_is_not():
    secrets = create_secrets(key="password123")
    assert secrets.redact_text('"password12"... is not valid JSON') == '"{key}"... is not valid JSON'
    assert secrets.redact_text("Password:") == "Password:"


def test_overlapping_values_and_names_round_trip():
    secrets = create_secrets(password="pass", long="pass1", nested="a{long}")
    assert secrets.redact_text("pass1 pass {password}") == "{long} {password} {password}"
    assert secrets.fill_placeholders("{nested} {password} {other}") == "a{long} pass {other}"
    assert secrets.redact_exact_values("PASS a{long}") == "PASS {nested}"
    assert (secrets.find_name("pass1"), secrets.find_name("pas")) == ("long", None)
    assert repr(secrets) == "Secrets(names=['password', 'long', 'nested'])"


@pytest.mark.parametrize(
    ("variable", "value", "expected"),
    [
        ("APP_KEY", None, "key: environment variable APP_KEY is not set"),
        ("APP_KEY", "", "key: environment variable APP_KEY is empty"),
        ("APP_KEY", "hunter2\n", "key: the value is empty or contains a control character, such as a line break"),
        ("hunter2", None, "key: its environment variable is not set"),
    ],
)
def test_an_unusable_variable_is_reported_without_a_value(monkeypatch, variable, value, expected):
    monkeypatch.delenv(variable, raising=False)
    if value is not None:
        monkeypatch.setenv(variable, value)
    with pytest.raises(Pix2ActError) as error_info:
        Secrets.read_environment({"key": variable})
    assert str(error_info.value) == expected
