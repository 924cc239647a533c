"""Small task files, and servers on loopback, for the tests of users' pages."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from support.environments import create_page_environment

from pix2act.actions import Click, parse_action
from pix2act.envs.registry import resolve_tasks
from pix2act.episodes import CharColumn

EXAMPLES = Path(__file__).parents[2] / "examples"


def write_task(directory, html="", files=None, **keys):
    for name, text in {"page.html": html, **(files or {})}.items():
        (directory / name).write_text(f"<!doctype html>{text}" if name.endswith(".html") else text, encoding="utf-8")
    settings = {"url": "page.html", "viewport": "320x240", "reward_js": "window.outcome"} | keys
    (directory / "task.yaml").write_text(yaml.safe_dump(settings), encoding="utf-8")
    return resolve_tasks([str(directory / "task.yaml")])[0]


class BlockingEnvironment:
    """Wraps a page environment in synchronous methods."""

    def __init__(self, task, browser, run):
        self.task, self.env, self.run = task, create_page_environment(task, browser), run

    def reset(self, seed=0):
        self.run(self.env.reset(self.task, seed))
        return self

    def evaluate_js(self, expression):
        return self.run(self.env.tab.evaluate_expression(expression))

    def step(self, action):
        return self.run(self.env.step(parse_action(str(action))))

    def observe(self):
        return self.run(self.env.observe())

    def get_center(self, selector):
        box = self.evaluate_js(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click_element(self, selector):
        return self.step(Click(*self.env.grid.find_bucket(*self.get_center(selector))))

    def read_text(self):
        """The visible text according to the parsing labels, without spaces."""
        return "".join(map(chr, self.run(self.env.read_layout()).chars[:, CharColumn.CODE_POINT]))


@pytest.fixture
def env_factory(tmp_path, browser, run):
    """Creates a `BlockingEnvironment` from the arguments of `write_task`."""
    environments = []

    def create_environment(*arguments, **keys):
        environments.append(BlockingEnvironment(write_task(tmp_path, *arguments, **keys), browser, run))
        return environments[-1]

    yield create_environment
    for environment in environments:
        run(environment.env.close())


class LoopbackServer(ThreadingHTTPServer):
    """Counts connections. Serves `pages`, delays /slow by 0.2 s and /never by 60 s, and redirects /to/URL."""

    def __init__(self, host, pages):
        super().__init__((host, 0), _Handler)
        self.pages, self.connections, self.url = pages, 0, f"http://{host}:{self.server_port}"
        self.paths = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        """Ignores the disconnect of a closing tab."""

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        time.sleep({"slow": 0.2, "never": 60}.get(self.path.split("/")[1], 0))
        if self.path.startswith("/to/"):
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/to/"))
        else:
            self.send_response(200 if self.path in self.server.pages else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()
        self.wfile.write(self.server.pages.get(self.path, "Nothing here").encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    """Starts a `LoopbackServer`. 127.0.0.2 is loopback, but is not in `LOCAL_HOSTS`."""
    servers = []

    def start_server(pages, host="127.0.0.1"):
        servers.append(LoopbackServer(host, pages))
        return servers[-1]

    yield start_server
    for server in servers:
        server.stop()
