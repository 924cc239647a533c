# ruff: noqa: F811 (fixtures are imported)
import asyncio
import sys
import time

import pytest
from support.applications import PASSWORD, application_factory  # noqa: F401
from support.task_files import env_factory, write_task  # noqa: F401

from pix2act.actions import Click
from pix2act.envs.pool import run_episodes
from pix2act.envs.registry import get_family
from pix2act.envs.secrets import Secrets
from pix2act.envs.task_file import reset_command
from pix2act.episodes import EpisodeKey
from pix2act.errors import Pix2ActError

REWARD_JS = "fetch('/count').then(response => response.json()).then(count => count < 2 ? null : count === 2)"


def run_two_click_episodes(tasks, seed_count):
    """Returns each episode's rewards, which are [None, 1] unless another episode changed the counter."""
    results = []

    async def run_episode(env, key):
        await env.reset(*key)
        return [await env.step(Click(2, 2)) for _ in range(2)]

    keys = [EpisodeKey(task, seed) for task in tasks for seed in range(seed_count)]
    run_episodes(keys, run_episode, lambda _, result: results.append(result), concurrency=3)
    return results


def test_a_reset_request_in_setup_js_is_safe_by_default(tmp_path, application_factory, caplog):
    setup_js = 'fetch("/reset", {method: "POST"})'
    task = write_task(tmp_path, url=application_factory().url, setup_js=setup_js, reward_js=REWARD_JS)
    assert run_two_click_episodes([task], 3) == [[None, 1]] * 3
    assert caplog.text.count("episodes run one at a time; set `concurrency: 1`") == 1


@pytest.mark.parametrize(
    ("path", "setup_js", "cause"),
    [("/", "newEpisode()", "setup_js sends POST /seed"), ("/reset", "", "url sends GET /reset")],
)
def test_a_reset_that_the_file_does_not_show_is_named(env_factory, application_factory, path, setup_js, cause):
    keys = {"url": application_factory().url + path, "setup_js": setup_js, "reward_js": REWARD_JS}
    first_env, second_env = env_factory(**keys).reset().reset(), env_factory(**keys)
    with pytest.raises(Pix2ActError, match=f"task.yaml: concurrency: {cause} while another episode"):
        second_env.reset()
    first_env.run(first_env.env.close())
    second_env.reset()


@pytest.mark.parametrize(
    ("keys", "warning_count"), [({"setup_js": "loadGoal()"}, 1), ({"setup_js": "newEpisode()", "concurrency": 2}, 0)]
)
def test_a_read_or_a_declared_concurrency_is_no_error(env_factory, application_factory, caplog, keys, warning_count):
    url = application_factory().url
    assert [env_factory(url=url, **keys).reset().read_text() for _ in range(2)] == ["Add", "Add"]
    assert caplog.text.count("if it resets the server, parallel episodes race") == warning_count


def test_a_reward_from_another_episode_names_concurrency(env_factory, application_factory):
    application = application_factory()
    application.count = 2
    with pytest.raises(Pix2ActError, match=r"reward of 1 before any action.*they race: set `concurrency: 1`"):
        env_factory(url=application.url, reward_js=REWARD_JS, concurrency=4).reset()


def test_two_task_files_on_one_server_take_turns(tmp_path, application_factory):
    url, tasks = application_factory().url, []
    script = f"import urllib.request as r; r.build_opener(r.ProxyHandler({{}})).open('{url}/reset')"
    command = f'"{sys.executable}" -c "{script}" && echo $PIX2ACT_SEED >> seeds.txt'
    for name, address in (("first", url), ("second", url.replace("127.0.0.1", "localhost"))):
        (tmp_path / name).mkdir()
        tasks.append(write_task(tmp_path / name, name=name, url=address, reward_js=REWARD_JS, reset_command=command))
    assert not list(tmp_path.glob("*/seeds.txt"))  # resolving a name runs nothing
    assert run_two_click_episodes(tasks, 2) == [[None, 1]] * 4
    assert [path.read_text() for path in tmp_path.glob("*/seeds.txt")] == ["0\n1\n"] * 2


def test_a_failed_reset_command_is_one_line_without_secrets(env_factory, monkeypatch):
    monkeypatch.setenv("APP_PASSWORD", PASSWORD)
    command = 'echo connecting; echo "denied for $APP_PASSWORD" >&2; exit 3'
    with pytest.raises(Pix2ActError, match=r"task.yaml: reset_command: exited with status 3: denied for \{password\}$"):
        env_factory(reset_command=command, secrets={"password": "APP_PASSWORD"}).reset()


def test_a_slow_reset_command_is_killed_and_does_not_block_the_loop(tmp_path, monkeypatch):
    monkeypatch.setattr(reset_command, "COMMAND_TIMEOUT_SECONDS", 0.5)

    async def run_command():
        command = "(sleep 1.2; touch late.txt) & wait"
        command_task = asyncio.create_task(reset_command.run_reset_command(command, tmp_path, 0, Secrets()))
        await asyncio.sleep(0.1)
        assert not command_task.done()
        await command_task

    with pytest.raises(Pix2ActError, match=r"timed out after 0\.5 s"):
        asyncio.run(run_command())
    time.sleep(1)
    assert not (tmp_path / "late.txt").exists()


@pytest.mark.parametrize(
    ("keys", "limits"),
    [
        ({}, (30, None)),
        ({"max_steps": 200, "concurrency": 3}, (200, 3)),
        ({"reset_command": "make reset"}, (30, 1)),
        ({"setup_js": "fetch('goals.json')"}, (30, None)),
        ({"setup_js": "fetch('http://localhost:3000/reset')"}, (30, 1)),
        ({"setup_js": "fetch('/reset')", "url": "http://localhost:3000", "concurrency": 8}, (30, 8)),
    ],
)
def test_the_family_reports_the_limits(tmp_path, keys, limits):
    family = get_family(task := write_task(tmp_path, **keys))
    assert (family.get_max_steps(task), family.get_max_concurrency(task)) == limits
