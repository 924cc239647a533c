# ruff: noqa: F811 (fixtures are imported)
"""A step waits for the page's requests and WebSockets."""

import asyncio
from dataclasses import replace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from support.task_files import env_factory, site  # noqa: F401

from pix2act.envs.task_file import requests as requests_module


@pytest.fixture
def warnings(monkeypatch):
    monkeypatch.setattr(requests_module, "warn_once", (messages := []).append)
    return messages


@pytest.fixture
def socket_url(run):
    """A WebSocket that sends "hello", and responds to "N S" with N messages, each after S seconds."""

    async def handle_socket(request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await asyncio.sleep(0.1)
        await socket.send_str("hello")
        async for message in socket:
            count, seconds = message.data.split()
            for index in range(int(count)):
                await asyncio.sleep(float(seconds))
                await socket.send_str(str(index))
        return socket

    app = web.Application()
    app.router.add_get("/talk", handle_socket)
    run((server := Server(app)).start_server(shutdown_timeout=0.1))
    yield f"ws://127.0.0.1:{server.port}/talk"
    run(server.close())


def test_a_step_waits_for_requests_and_for_what_follows_them(env_factory, site):
    api = site({"/slow": "late"})
    html = f"""<button>Load</button>
    <iframe srcdoc="<script>onmessage = () => setTimeout(() => top.framed = 1)</script>"></iframe><script>
      const get = async () => (await fetch("{api.url}/slow")).text();
      onclick = () => setTimeout(async () => {{
        frames[0].postMessage("");
        const text = await get() + await get();
        requestAnimationFrame(() => document.querySelector("button").append(text));
      }}, 200);
    </script>"""
    setup = "get().then((text) => new Promise((done) => setTimeout(() => done(goal = text), 2500)))"
    page = env_factory(html, setup_js=setup, instruction_js="() => goal").reset()
    page.click_element("button")
    assert (page.read_text(), page.evaluate_js("framed")) == ("lateLoadlatelate", 1)


def test_an_iframe_from_another_site_is_waited_for_and_drawn_with_the_page(env_factory, site, warnings):
    other = site({"/": "<img src=/slow hidden onerror=\"document.bgColor = 'red'\">"})
    page = env_factory(f"<iframe src='{other.url}/'></iframe>").reset()
    assert (page.observe().pixels[100, 100].tolist(), warnings) == ([255, 0, 0], [])


def test_a_request_that_does_not_end_is_waited_for_once_in_all_sessions(env_factory, site, monkeypatch, warnings):
    server = site({})
    html = f"<script>onclick = () => fetch(`{server.url}/never/${{crypto.randomUUID()}}?${{Date.now()}}`)</script>"
    page = env_factory(html, socket_silence=0).reset()
    monkeypatch.setattr(requests_module, "REQUEST_TIMEOUT_SECONDS", 0.2)
    assert [page.step("click 1 1") for _ in range(2)] == [None, None]
    assert warnings == [f"{page.env.task.source}: {server.url}/never/* takes over 0.2 s; not waiting for it"]


def create_socket_page(url, request_text):
    return f"""<script>
      const [socket, received] = [new WebSocket("{url}"), []];
      socket.onmessage = ({{ data }}) => requestAnimationFrame(() => received.push(data));
      onclick = () => socket.send("{request_text}");
    </script>"""


def test_a_step_waits_until_a_socket_becomes_idle(env_factory, socket_url, warnings):
    page = env_factory(create_socket_page(socket_url, "3 0.4"), socket_silence="0.8 s").reset()
    assert page.evaluate_js("received") == ["hello"]
    page.step("click 5 5")
    assert (page.evaluate_js("received"), warnings) == (["hello", "0", "1", "2"], [])


def test_a_socket_that_never_becomes_idle_is_waited_for_once(env_factory, socket_url, monkeypatch, warnings):
    page = env_factory(create_socket_page(socket_url, "9999 0.01")).reset()
    monkeypatch.setattr(requests_module, "REQUEST_TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(requests_module, "_MAX_SILENCES", 1)
    assert [page.step("click 5 5") for _ in range(2)] == [None, None]
    assert warnings == [f"{page.env.task.source}: {socket_url} takes over 0.5 s; not waiting for it"]


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2"])
def test_a_socket_that_does_not_open_is_not_waited_for(env_factory, site, warnings, host):
    env_factory(create_socket_page(site({}, host).url.replace("http", "ws"), "")).reset()
    assert ["blocked" in warning for warning in warnings] == [True] * (host == "127.0.0.2")


def test_a_request_is_blocked_silently_if_logging_is_disabled(env_factory, site, warnings):
    other = site({}, "127.0.0.2")
    page = env_factory(f"<img src='{other.url}/a.png'>")
    page.env.task = replace(page.env.task, logs_blocked_requests=False)
    page.reset()
    assert (page.env.tab.requests.blocked_hosts, other.connections, warnings) == ({"127.0.0.2"}, 0, [])
