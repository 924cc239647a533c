"""The client of an official server, against stub servers on loopback."""

import asyncio
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pix2act.actions import Click, Key, Keys
from pix2act.envs.registry import get_family, resolve_single_task
from pix2act.envs.webshop import server_lock
from pix2act.envs.webshop.demonstrator import get_label_for_control
from pix2act.envs.webshop.environment import Shop, WebShopEnvironment
from pix2act.envs.webshop.goals import Splits
from pix2act.envs.webshop.official import OfficialServer
from pix2act.episodes import EpisodeKey, Seeds
from pix2act.errors import PageError, Pix2ActError
from pix2act.search.mcts import SearchSettings
from pix2act.search.rollout import run_agent_episode

INSTRUCTION = '<div id="instruction-text"><h4>Instruction: <br>a  red hat</h4></div>'
OPTIONS = """<input type="radio" name="color" id="red" data-url="/item/%7B'color':%20'red'%7D">
    <label for="red">red</label><form method="post" action="/done"><button>Buy Now</button></form>"""

BUY_BUTTON = '<form method="post" action="/done"><button style="width: 99px; height: 99px">Buy Now</button></form>'
REWARD = '<h3 id="reward"><pre>0.75</pre></h3>'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(self.path)
        page = self.server.pages.get(self.path)
        self.send_response(self.server.statuses.get(self.path, 500 if page is None else 200))
        self.send_header("Content-Type", "text/css" if self.path.endswith(".css") else "text/html")
        self.end_headers()
        self.wfile.write((page or "Oops").encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def start_server():
    servers = []

    def start_stub_server(pages, statuses=None, handler=Handler):
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        server.statuses = statuses or {}
        server.pages, server.requested_paths = {"/static/style.css": "p {}"} | pages, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start_stub_server
    for server in servers:
        server.shutdown()
        server.server_close()


def test_options_and_the_reward_work_without_the_pages_scripts(run, open_webshop, start_server):
    item = INSTRUCTION + OPTIONS
    done = '<h3 id="reward">Your score<pre>0.75</pre></h3>'
    server = start_server({"/fixed_0": item, "/fixed_500": item, "/item/%7B'color':%20'red'%7D": item, "/done": done})
    env, task = open_webshop(f"webshop:{server.url}/")

    async def buy_product():
        await env.reset(task, Seeds.DEVELOPMENT)
        assert await env.step((await get_label_for_control(env, "red")).target.action) is None
        assert await env.tab.evaluate_expression("red.checked")
        return await env.step((await get_label_for_control(env, "buy now")).target.action)

    assert (run(buy_product()), env.instruction, task) == (0.5, "a red hat", f"webshop:{server.url}")
    with pytest.raises(PageError, match=r"fixed_1500 shows no instruction \(HTTP 500\)"):
        run(env.reset(task, Seeds.DEMONSTRATION))


@pytest.mark.parametrize(("allow", "loaded"), [("", set()), ("?allow=assets", {"/a.css", "/a.png", "/b.png"})])
def test_cross_origin_styles_and_images_load_only_if_allowed(run, open_webshop, start_server, allow, loaded):
    cdn = start_server({"/a.css": "h4 { color: red }"})
    assets = f"""<link rel="stylesheet" href="{cdn.url}/a.css"><script src="{cdn.url}/a.js"></script>
        <body style="background: url({cdn.url}/b.png)"><img src="{cdn.url}/a.png" onerror="window.ran = true">"""
    env, task = open_webshop(f"webshop:{start_server({'/fixed_0': assets + INSTRUCTION}).url}{allow}")
    run(env.reset(task, Seeds.EVALUATION))
    color = run(env.tab.evaluate_expression("getComputedStyle(document.querySelector('h4')).color"))
    run(env.observe())
    assert (set(cdn.requested_paths), color == "rgb(255, 0, 0)") == (loaded, bool(allow))
    assert not run(env.tab.evaluate_expression("window.ran"))


def test_a_server_that_is_down_or_not_a_webshop_is_named_in_the_error(start_server):
    with socket.socket() as reserved_socket:
        reserved_socket.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved_socket.getsockname()[1]}"
        with pytest.raises(Pix2ActError, match=f"^the WebShop server at {url} did not answer.*$"):
            get_family("webshop").prepare_task(f"webshop:{url}")
    with pytest.raises(Pix2ActError, match="is not a WebShop page"):
        get_family("webshop").prepare_task(f"webshop:{start_server({'/fixed_0': 'Hello'}).url}")


def test_resolving_a_task_sends_no_request(start_server):
    server = start_server({"/fixed_0": INSTRUCTION})
    task = resolve_single_task(f"webshop:{server.url}")
    assert server.requested_paths == []
    get_family(task).prepare_task(task)
    assert server.requested_paths == ["/fixed_0"]


def test_a_server_that_stops_responding_fails_only_that_episode(run, open_webshop, start_server, monkeypatch):
    server = start_server({"/fixed_0": f'<a href="/next" style="display: block; height: 99px"></a>{INSTRUCTION}'})
    env, task = open_webshop(f"webshop:{server.url}")
    run(env.reset(task, Seeds.EVALUATION))
    with monkeypatch.context() as patch:
        patch.setattr(Handler, "do_GET", lambda _: None)
        with pytest.raises(PageError, match=f"the WebShop server at {server.url} did not answer"):
            run(env.step(Click(5, 5)))
    run(env.reset(task, Seeds.EVALUATION))
    assert run(env.step(Click(90, 90))) is None


def test_search_on_another_machine_needs_permission(run):
    def create_environment(url, **permissions):
        return WebShopEnvironment(
            None, Shop(url, Splits.from_official_count(), **permissions)
        )  # no browser, so nothing is sent

    with pytest.raises(Pix2ActError, match=r"shop\.invalid is not this machine.*allow=repeats"):
        run(
            run_agent_episode(
                create_environment("http://shop.invalid"), EpisodeKey("webshop", 0), None, SearchSettings()
            )
        )
    create_environment("http://shop.invalid", allows_repeats=True).require_safe_to_repeat()
    create_environment("http://localhost:3000").require_safe_to_repeat()


def test_permissions_are_canonicalized_and_reach_the_shop(open_webshop, start_server):
    url = start_server({"/fixed_0": INSTRUCTION}).url
    assert str(OfficialServer.from_address(f"{url}/?allow=repeats+assets")) == f"{url}?allow=assets+repeats"
    shops = [open_webshop(f"webshop:{url}{allow}")[0].shop for allow in ("", "?allow=repeats")]
    assert [(shop.allows_repeats, shop.allows_assets) for shop in shops] == [(False, False), (True, False)]


@pytest.mark.parametrize(
    ("status", "body", "expected_message"),
    [
        *((status, "Error", f"returned HTTP {status} for /done") for status in (500, 502, 503, 429, 404)),
        (200, REWARD.replace("0.75", "None"), "returned a non-numeric reward"),
    ],
)
def test_a_failed_purchase_is_an_error_of_that_episode_only(
    run, open_webshop, start_server, status, body, expected_message
):
    server = start_server({"/fixed_0": BUY_BUTTON + INSTRUCTION, "/done": body}, {"/done": status})
    env, task = open_webshop(f"webshop:{server.url}")
    run(env.reset(task, Seeds.EVALUATION))
    with pytest.raises(PageError, match=f"^the WebShop server at {server.url} {expected_message}$"):
        run(env.step(Click(5, 5)))
    server.pages["/done"], server.statuses["/done"] = REWARD, 200
    run(env.reset(task, Seeds.EVALUATION))
    assert run(env.step(Click(5, 5))) == 0.5


def test_a_failed_stylesheet_is_an_error_and_is_requested_again(run, open_webshop, start_server):
    server = start_server({"/fixed_0": f'<link rel="stylesheet" href="/page.css">{INSTRUCTION}'})
    env, task = open_webshop(f"webshop:{server.url}")
    with pytest.raises(PageError, match=r"failed to serve /page\.css"):
        run(env.reset(task, Seeds.EVALUATION))
    server.pages["/page.css"] = "h4 { color: red }"
    run(env.reset(task, Seeds.EVALUATION))
    assert run(env.tab.evaluate_expression("getComputedStyle(document.querySelector('h4')).color")) == "rgb(255, 0, 0)"


@pytest.mark.parametrize(("query", "status", "is_error"), [("3/4", 404, False), ("3/4", 500, True), ("hat", 404, True)])
def test_only_the_404_for_a_query_with_a_slash_is_not_an_error(
    run, open_webshop, start_server, query, status, is_error
):
    form = '<form method="post" action="/search"><input name="search_query" style="height: 99px"></form>'
    server = start_server({"/fixed_0": form + INSTRUCTION}, {"/search": status})
    env, task = open_webshop(f"webshop:{server.url}")
    run(env.reset(task, Seeds.EVALUATION))
    run(env.step(Click(5, 5)))
    run(env.step(Keys(query)))
    if is_error:
        with pytest.raises(PageError, match=f"returned HTTP {status} for /search"):
            run(env.step(Key("Enter")))
    else:
        assert run(env.step(Key("Enter"))) is None
        assert run(env.tab.evaluate_expression("document.body.textContent")) == "Oops"


def test_parallel_episodes_never_send_concurrent_requests(run, open_webshop, start_server):
    request_lock = threading.Lock()

    class NonReentrantHandler(Handler):
        def do_GET(self):
            if not self.path.startswith(("/fixed_", "/done")):
                return super().do_GET()
            if not request_lock.acquire(blocking=False):
                return self.send_error(500)
            time.sleep(0.1)
            request_lock.release()
            return super().do_GET()

        do_POST = do_GET

    server = start_server({"/fixed_0": BUY_BUTTON + INSTRUCTION, "/done": REWARD}, handler=NonReentrantHandler)
    environments = [open_webshop(f"webshop:{server.url}") for _ in range(4)]

    async def buy_in_parallel(actions):
        await asyncio.gather(*(env.reset(task, Seeds.EVALUATION) for env, task in environments))
        for action in actions:
            rewards = await asyncio.gather(*(env.step(action) for env, _ in environments))
        return rewards

    assert run(buy_in_parallel([Click(5, 5)])) == [0.5] * 4
    assert run(buy_in_parallel([Key("Tab"), Key("Enter")])) == [0.5] * 4


HOLD_LOCK_SCRIPT = """
import asyncio, sys
from pix2act.envs.webshop.server_lock import lock_server

async def hold_lock():
    async with lock_server(sys.argv[1]):
        print("locked", flush=True)
        sys.stdin.read()

asyncio.run(hold_lock())
"""


def test_the_lock_excludes_other_processes_from_the_same_server_only(start_server, monkeypatch):
    locked, unlocked = (start_server({"/fixed_0": INSTRUCTION}) for _ in range(2))
    monkeypatch.setattr(server_lock, "STARTUP_TIMEOUT_SECONDS", 0.1)
    command = [sys.executable, "-c", HOLD_LOCK_SCRIPT, f"http://localhost:{locked.server_port}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "locked\n"
        OfficialServer(unlocked.url).wait_until_ready()
        with pytest.raises(PageError, match=r"timed out after 0\.1 s"):
            OfficialServer(locked.url).wait_until_ready()
        assert locked.requested_paths == []
    OfficialServer(locked.url).wait_until_ready()
    assert locked.requested_paths == ["/fixed_0"]
