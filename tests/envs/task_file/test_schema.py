# ruff: noqa: F811 (fixtures are imported)
import http.client
import re
from urllib.parse import urlsplit

import pytest
from support.task_files import env_factory  # noqa: F401

from pix2act.browser import server
from pix2act.envs.registry import resolve_tasks
from pix2act.envs.task_file.schema import read_task_file
from pix2act.errors import Pix2ActError

MINIMAL_TASK = "url: page.html\nviewport: [320, 240]\nreward_js: window.outcome\n"


@pytest.fixture
def reader(tmp_path):
    (tmp_path / "page.html").write_text("the page")

    def write_and_read_task(text, encoding="utf-8"):
        (tmp_path / "task.yaml").write_bytes(text.encode(encoding))
        return read_task_file(tmp_path / "task.yaml")

    return write_and_read_task


def get_status(url, path, host=None):
    address = urlsplit(url)
    connection = http.client.HTTPConnection("127.0.0.1", address.port)
    connection.request("GET", path, headers={"Host": host or address.netloc})
    status = connection.getresponse().status
    connection.close()
    return status


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(reader, tmp_path, encoding):
    (tmp_path / "mes pages").mkdir()
    (tmp_path / "mes pages" / "café #1.html").write_text("")
    text = "url: 'mes pages\\café #1.html'\nviewport: 320x240\ninstruction: Réglez ça\nreward_js: |\n  a;\n  b\n"
    task = reader(text.replace("\n", "\r\n"), encoding)
    assert (task.viewport, task.instruction, task.reward_js) == ((320, 240), "Réglez ça", "a;\nb")
    assert get_status(task.page.url, urlsplit(task.page.url).path) == 200


@pytest.mark.parametrize("size", ["320 x 240", "320×240", "320X240", "320, 240", "{width: 320, height: 240}"])
def test_ways_to_write_a_viewport(reader, size):
    assert reader(MINIMAL_TASK.replace("[320, 240]", size)).viewport == (320, 240)


@pytest.mark.parametrize("sizes", ["[320x240, 64x96]", "[[320, 240], [64, 96]]", "\n- 320x240\n- [64, 96]"])
def test_ways_to_write_several_viewports(reader, sizes):
    assert reader(MINIMAL_TASK.replace("[320, 240]", sizes)).viewports == ((320, 240), (64, 96))


def test_a_seed_selects_its_viewport(env_factory):
    env = env_factory("<p>Text</p>", viewport=["320x240", "64x96"])
    frames = [env.reset(seed).observe() for seed in (0, 1, 3, 2)]
    assert [frame.pixels.shape[:2] for frame in frames] == [(240, 320), (96, 64), (96, 64), (240, 320)]
    assert frames[0].digest == frames[3].digest
    assert env.reset(5).env.grid == frames[1].grid


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("http_credentials: {username: admin, password: hunter2}", "password: must be a placeholder from `secrets`"),
        ("http_credentials: {username: admin, password: '{hunter2}'}", "password: must be a placeholder"),
        ("http_credentials: {username: admin, password: {password}}", "put it in quotes"),
        ("http_credentials: {username: '{user}', password: '{password}'}", "username: {user} is not in `secrets`"),
        ("http_credentials: {username: admin, password: '{password}'}", "`url`, which is a file"),
        ("http_credentials: admin:hunter2", "must have exactly a username and a password"),
        ("http_credentials:\n  username: admin\n  password: a #hunter2", "YAML reads '#' as a comment"),
        ('storage_state: \'{"cookies": ["hunter2"]}\'', "storage_state: must be the path of a file"),
    ],
)
def test_an_error_quotes_no_credential(reader, line, message):
    with pytest.raises(Pix2ActError, match=re.escape(message)) as error_info:
        reader(f"{MINIMAL_TASK}secrets: {{password: APP_PASSWORD}}\n{line}")
    assert "hunter2" not in str(error_info.value)


def test_values_stay_text_and_a_query_stays_in_the_address(reader):
    task = reader("url: page.html?a=1#b\nviewport: 64x64\nreward_js: null  # never\ninstruction: no\nsetup_js:\n")
    assert (task.reward_js, task.instruction, task.setup_js) == ("null", "no", None)
    assert task.page.url.endswith("/page.html?a=1#b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MINIMAL_TASK + "expret_js: x", "unknown key 'expret_js' (did you mean 'expert_js'?)"),
        (MINIMAL_TASK.replace("reward_js: window.outcome", "reward_js:"), "reward_js is missing"),
        (MINIMAL_TASK + "url: page.html", "line 4: url is given twice"),
        (MINIMAL_TASK + "instruction: a\ninstruction_js: b", "give instruction or instruction_js, not both"),
        (MINIMAL_TASK + "instruction: Delete order #12", "instruction: YAML reads '#12' as a comment"),
        (MINIMAL_TASK + "expert_js: done ? a : b", "line 4, in or after expert_js: mapping values"),
        (MINIMAL_TASK + "expert_js: [a, b]", "expert_js: YAML reads this as a list"),
        (MINIMAL_TASK + "instruction: " + "x" * 2001, "instruction: instruction must have at most 2000"),
        (MINIMAL_TASK + "secrets: APP_PASSWORD", "secrets: must map names to environment variables"),
        (MINIMAL_TASK + "secrets: {password: a-b}", "secrets: password: must be the name of an environment variable"),
        (MINIMAL_TASK + "secrets: {password:hunter2}", "secrets: each name must be"),
        (MINIMAL_TASK + "secrets: {pin: A, pin: B}", "pin is given twice"),
        (MINIMAL_TASK + "dialogs: yes", "dialogs: must be 'accept' or 'dismiss', got 'yes'"),
        (MINIMAL_TASK + "socket_silence: 300", "socket_silence: must be less than or equal to 10, got '300'"),
        (MINIMAL_TASK + "socket_silence: -1", "socket_silence: must be greater than or equal to 0, got '-1'"),
        (MINIMAL_TASK + "socket_silence: nan", "socket_silence: must be a finite number, got 'nan'"),
        (MINIMAL_TASK + "socket_silence: 300ms", "socket_silence: must be a valid number"),
        (MINIMAL_TASK + "is_single_episode:", "unknown key 'is_single_episode'; the keys are concurrency, dialogs,"),
        (MINIMAL_TASK.replace("reward_js", "Reward_JS"), "unknown key 'Reward_JS' (did you mean 'reward_js'?)"),
        (MINIMAL_TASK.replace("window.outcome", "' '"), "reward_js is missing"),
        (MINIMAL_TASK + "safe_hosts: true", "safe_hosts: 'true' is not a host"),
        (MINIMAL_TASK + "safe_hosts: [a.example;*]", "safe_hosts: 'a.example;*' is not a host"),
        (MINIMAL_TASK + "max_steps: 201", "max_steps: must be less than or equal to 200, got '201'"),
        (MINIMAL_TASK + "max_steps: 0", "max_steps: must be greater than or equal to 1, got '0'"),
        (MINIMAL_TASK + "concurrency: 0", "concurrency: must be greater than or equal to 1, got '0'"),
        (MINIMAL_TASK + "concurrency: 2\nreset_command: make", "concurrency: must be 1 with reset_command"),
        (MINIMAL_TASK + "ignore_https_errors: maybe", "ignore_https_errors: must be a valid boolean"),
        (MINIMAL_TASK.replace("[320, 240]", "[320x240, 640]"), "viewport: '640' is not a size"),
        (MINIMAL_TASK.replace("[320, 240]", "[320, 240, 640, 480]"), "viewport: '320x240x640x480' is not a size"),
        (MINIMAL_TASK.replace("[320, 240]", "[]"), "viewport: '' is not a size"),
        (MINIMAL_TASK + "root: elsewhere", "lies outside"),
        (MINIMAL_TASK.replace("320", "1921"), "viewport: must be from 32x32 to 1920x1080, got 1921x240"),
        (MINIMAL_TASK.replace("320", "-320"), "viewport: '-320x240' is not a size"),
        (MINIMAL_TASK.replace("page.html", "localhost:3000"), "a web address starts with http://"),
        (MINIMAL_TASK.replace("page.html", "http://localhost:port"), "url: 'http://localhost:port' is not a valid"),
        (f"```yaml\n{MINIMAL_TASK}```", "line 1: remove this Markdown fence"),
        (MINIMAL_TASK.replace("viewport: ", "viewport:\xa0"), "line 2 has a no-break space"),
        (MINIMAL_TASK + "setup_js: |\n\xa0\xa0start()\n", "line 5 has a no-break space"),
        ("", "a task file holds lines of"),
    ],
    ids=lambda value: value[-24:],
)
def test_an_error_names_the_file_the_key_and_the_cause(reader, text, message):
    with pytest.raises(Pix2ActError, match=f"task.yaml: .*{re.escape(message)}") as error_info:
        reader(text)
    assert "\n" not in str(error_info.value)


def test_a_name_with_combining_accents_is_normalized(reader):
    assert reader(MINIMAL_TASK + "name: Cafe\u0301").name == "Caf\u00e9"


def test_another_encoding_is_refused_not_misread(reader):
    with pytest.raises(Pix2ActError, match="not UTF-8"):
        reader(MINIMAL_TASK + "instruction: Réglez", "cp1252")


def test_the_name_is_the_same_from_any_working_directory(reader, tmp_path, monkeypatch):
    reader(MINIMAL_TASK)
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    assert resolve_tasks(["../task.yaml", str(tmp_path / "task.yaml")]) == ["task.yaml"]
    with pytest.raises(Pix2ActError, match="no such task file"):
        resolve_tasks("task.yaml")


def test_the_server_serves_only_the_pages_files_and_only_at_its_secret_name(reader, tmp_path):
    directory = tmp_path / "site"
    (directory / ".git").mkdir(parents=True)
    for name in ("app.html", ".env", ".git/config"):
        (directory / name).write_text("text")
    (directory / "link.html").symlink_to(tmp_path / "page.html")
    url = reader(MINIMAL_TASK.replace("page.html", "site/app.html")).page.url
    assert get_status(url, "/app.html") == 200
    assert get_status(url, "/app.html", host="localhost") == 404
    assert {get_status(url, path) for path in ("/", "/.env", "/.git/config", "/link.html", "/../page.html")} == {404}

    root_url = reader(MINIMAL_TASK.replace("page.html", "site/app.html") + "root: .").page.url
    assert root_url.endswith("/site/app.html")
    assert get_status(root_url, "/page.html") == 200


def test_resolving_a_task_starts_no_server(reader, tmp_path, monkeypatch):
    monkeypatch.setattr(server, "_start_server", lambda _: pytest.fail("a server was started"))
    assert reader(MINIMAL_TASK).allowed_hosts
    assert resolve_tasks(str(tmp_path / "task.yaml")) == ["task.yaml"]
