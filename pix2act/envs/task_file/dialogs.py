"""Decides how a page's alert, confirm, prompt and beforeunload dialogs are answered."""

from dataclasses import dataclass

from pix2act.browser.hosts import LOCAL_HOSTS, matches_host
from pix2act.envs.task_file.schema import TaskFile


@dataclass(frozen=True)
class Dialog:
    """An answered dialog. `host` is that of the document that opened it, and `message` is redacted."""

    kind: str
    host: str
    message: str
    is_accepted: bool

    def __str__(self) -> str:
        return f"{'accepted' if self.is_accepted else 'dismissed'} {self.kind} from {self.host}: {self.message!r}"


def should_accept_dialog(task: TaskFile, kind: str, host: str) -> bool:
    """Whether to accept a dialog of type `kind` that a document on `host` opened."""
    if kind == "beforeunload" and not task.is_single_episode:
        return True  # it only protects the page's own state, which every reset discards
    if task.dialogs == "dismiss":
        return False
    return matches_host(host, (*LOCAL_HOSTS, *task.safe_hosts)) or (task.dialogs == "accept" and host == task.page.host)
