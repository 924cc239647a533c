"""Detects an episode that resets a server on which other episodes are running."""

import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from urllib.parse import urlsplit

from playwright import async_api as playwright

from pix2act.envs.concurrency import ServerSemaphore
from pix2act.envs.secrets import Secrets
from pix2act.envs.task_file.schema import TaskFile
from pix2act.errors import Pix2ActError

_REMEDY = "set `concurrency: 1`, or a larger number if each episode has its own state on the server"
_RESET_PATH = re.compile(r"(?!.*password).*/_*reset", re.IGNORECASE)
_SCRIPTED_TYPES = ("document", "fetch", "xhr", "ping")
_READ_METHODS = ("GET", "HEAD", "OPTIONS")

log = logging.getLogger(__name__)


class ResetRaceDetector:
    """Covers a task without a concurrency limit, whose reset request is not apparent from the task file.

    An environment that sends such a request locks the server until `release_lock`, so the second one to do so fails.
    """

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._lock: ExitStack | None = None

    @contextmanager
    def watch_requests(self, task: TaskFile, page: playwright.Page, key: str) -> Iterator[None]:
        """Raises if the block, which runs the task file's `key`, resets a server that another environment uses."""
        if self._lock or task.max_concurrency or task.is_single_episode:
            yield
            return
        requests: list[playwright.Request] = []

        def record_request(request: playwright.Request) -> None:
            if _is_server_request(task, request):
                requests.append(request)

        page.on("request", record_request)
        try:
            yield
        finally:
            page.remove_listener("request", record_request)
        is_setup = key == "setup_js"
        if reset_request := next((request for request in requests if _is_reset_request(request, is_setup)), None):
            self._lock = ServerSemaphore(task.server_id, 1).try_acquire_slot()
            if not self._lock:
                path = urlsplit(self._secrets.redact_text(reset_request.url)).path
                cause = f"{key} sends {reset_request.method} {path} while another episode is using that server"
                raise task.create_error("concurrency", f"{cause}, so their rewards may be wrong; {_REMEDY}")
        elif is_setup and requests:
            _warn_about_setup_request(task.source)

    def release_lock(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None


def create_early_reward_error(task: TaskFile, reward: float) -> Pix2ActError:
    """If episodes share a server, another episode's actions are a likely cause of a reward before the first action."""
    symptom = f"gives a reward of {reward:g} before any action"
    if task.max_concurrency != 1 and (task.concurrency or not task.page.directory):
        race = "if parallel episodes share state on the server, they race: set `concurrency: 1` and reset that state"
        return task.create_error("reward_js or concurrency", f"reward_js {symptom}, not null; {race}")
    return task.create_error("reward_js", f"it {symptom}; it must be null or undefined until the end")


def _is_server_request(task: TaskFile, request: playwright.Request) -> bool:
    is_static = task.page.directory and task.page.is_same_host(request.url)  # the static server has no state
    return request.resource_type in _SCRIPTED_TYPES and request.url.startswith("http") and not is_static


def _is_reset_request(request: playwright.Request, is_setup: bool) -> bool:
    return bool(_RESET_PATH.match(urlsplit(request.url).path)) or (is_setup and request.method not in _READ_METHODS)


@cache
def _warn_about_setup_request(source: str) -> None:
    """A GET request usually only reads, so it does not stop the run."""
    log.warning("%s: setup_js causes a request; if it resets the server, parallel episodes race: %s", source, _REMEDY)
