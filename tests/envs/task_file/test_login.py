# ruff: noqa: F811 (fixtures are imported)
import json
import shutil
import ssl
import subprocess
import traceback

import pytest
from support.applications import PASSWORD, SESSION_ID, application_factory  # noqa: F401
from support.task_files import env_factory  # noqa: F401

from pix2act.envs.task_file.start_page import StartPage
from pix2act.errors import Pix2ActError

COOKIE = {"name": "session", "value": SESSION_ID, "domain": "127.0.0.1", "path": "/"}
CREDENTIALS = {
    "secrets": {"password": "APP_PASSWORD"},
    "http_credentials": {"username": "admin", "password": "{password}"},
}


def test_every_episode_starts_from_the_storage_state(env_factory, application_factory):
    url = application_factory().url
    state = {"cookies": [COOKIE], "origins": [{"origin": url, "localStorage": [{"name": "token", "value": "abc"}]}]}
    env = env_factory(files={"login.json": json.dumps(state)}, url=f"{url}/private", storage_state="login.json")
    for seed in range(2):
        assert env.reset(seed).evaluate_js("[document.cookie, {...localStorage}]") == [
            f"session={SESSION_ID}",
            {"token": "abc"},
        ]
        env.evaluate_js("document.cookie = 'session=expired'; localStorage.token = localStorage.draft = 'x'")


def test_reset_command_may_write_the_storage_state(env_factory, application_factory):
    env = env_factory(
        files={"new.txt": json.dumps({"cookies": [COOKIE]})},
        url=f"{application_factory().url}/private",
        storage_state="login.json",
        reset_command="cp new.txt login.json",
    )
    assert env.reset().evaluate_js("document.cookie") == f"session={SESSION_ID}"


def test_a_storage_state_beside_the_page_is_not_served(env_factory, tmp_path):
    files = {
        "login.txt": json.dumps({"cookies": [COOKIE]}),
        "other.json": json.dumps({"cookies": [COOKIE], "origins": []}, indent=2),
        "shop.json": json.dumps({"cookies": ["ginger"]}),
    }
    (tmp_path / "link.txt").symlink_to(tmp_path / "login.txt")
    env = env_factory(files=files, storage_state="login.txt").reset()
    names = ["login.txt", "%6Cogin.txt?a", "link.txt", "other.json", "shop.json"]
    assert env.evaluate_js(f"Promise.all({names}.map(async name => (await fetch(name)).status))") == [404] * 4 + [200]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read .*login.json: No such file"),
        (f"session={SESSION_ID}", "it is not JSON"),
        (json.dumps([COOKIE]), "top level: input should be a valid dictionary"),
        (json.dumps({"session": SESSION_ID}), "neither cookies nor origins"),
        (json.dumps({"cookies": [COOKIE | {"sameSite": SESSION_ID}]}), "cookies.0.sameSite: input should be"),
        (json.dumps({"cookies": [{"name": "session", "value": SESSION_ID}]}), "the browser rejects a cookie"),
        (json.dumps({"cookies": [COOKIE | {"name": "a;b"}]}), "the browser rejects a cookie"),
    ],
    ids=["missing", "text", "list", "other", "same_site", "no_domain", "bad_name"],
)
def test_a_bad_storage_state_is_named_and_not_quoted(env_factory, content, message):
    env = env_factory(files={"login.json": content} if content else {}, storage_state="login.json")
    with pytest.raises(Pix2ActError, match=f"task.yaml: storage_state: .*{message}") as error_info:
        env.reset()
    assert SESSION_ID not in "".join(traceback.format_exception(error_info.value))


def test_http_credentials_go_only_to_the_origin_of_the_url(env_factory, application_factory, monkeypatch):
    monkeypatch.setenv("APP_PASSWORD", PASSWORD)
    application, other_application = application_factory(), application_factory()
    env = env_factory(
        url=f"{application.url}/basic",
        setup_js=f"document.body.appendChild(document.createElement('iframe')).src = '{other_application.url}/basic'",
        **CREDENTIALS,
    )
    env.reset()
    assert set(application.authorizations) == {f"admin:{PASSWORD}"}
    assert ("/basic" in other_application.paths, other_application.authorizations) == (True, [])
    assert PASSWORD not in repr(env.env.task)


def test_a_wrong_password_is_an_error(env_factory, application_factory, monkeypatch):
    monkeypatch.setenv("APP_PASSWORD", "incorrect")
    with pytest.raises(Pix2ActError, match="answers with status 401"):
        env_factory(url=f"{application_factory().url}/basic", **CREDENTIALS).reset()


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://App.Example:443/a?b", "https://app.example"),
        ("http://user@[::1]:443/", "http://[::1]:443"),
        ("http://bücher.example", "http://xn--bcher-kva.example"),
    ],
)
def test_an_origin_is_written_as_the_browser_writes_it(url, origin):
    assert StartPage(url).origin == origin


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl creates the certificate")
def test_a_self_signed_certificate_needs_ignore_https_errors(env_factory, application_factory, tmp_path):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls_context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    url = application_factory(tls_context).url
    with pytest.raises(Pix2ActError, match="url: net::ERR_CERT"):
        env_factory(url=url).reset()
    assert env_factory(url=url, ignore_https_errors=True).reset().read_text() == "Add"
