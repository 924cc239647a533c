"""A web application on loopback with one shared counter as its database, a login and basic authentication."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PASSWORD = "tr0ub4dor-horse"
SESSION_ID = "session-8f3a61c2"
_PAGE = """<!doctype html><body style="margin: 0">
<button style="width: 64px; height: 64px" onclick="fetch('/add', {method: 'POST'})">Add</button>
<script>const newEpisode = () => fetch("/seed", {method: "POST"}), loadGoal = () => fetch("/count")</script>"""


class Application(ThreadingHTTPServer):
    """/private requires the session cookie, and /basic the password. /reset and /seed set the counter to 0."""

    def __init__(self, tls_context=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls_context:
            self.socket = tls_context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{'https' if tls_context else 'http'}://127.0.0.1:{self.server_port}"
        self.count, self.paths, self.authorizations = 0, [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """Ignores disconnects and rejected certificates."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        application, status = self.server, 200
        application.paths.append(self.path)
        if authorization := self.headers["Authorization"]:
            application.authorizations.append(base64.b64decode(authorization.split()[1]).decode())
        match self.path:
            case "/reset" | "/seed":
                application.count = 0
            case "/add":
                application.count += 1
            case "/private" if f"session={SESSION_ID}" not in self.headers.get("Cookie", ""):
                status = 403
            case "/basic" if not authorization or application.authorizations[-1] != f"admin:{PASSWORD}":
                status = 401
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        if status == 401:
            self.send_header("WWW-Authenticate", 'Basic realm="test"')
        self.end_headers()
        self.wfile.write((json.dumps(application.count) if self.path == "/count" else _PAGE).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def application_factory():
    """Starts an `Application`."""
    applications = []

    def start_application(tls_context=None):
        applications.append(Application(tls_context))
        return applications[-1]

    yield start_application
    for application in applications:
        application.shutdown()
        application.server_close()
