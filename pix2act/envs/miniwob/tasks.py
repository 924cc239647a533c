"""The names, suites and viewport of MiniWoB++'s tasks."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pix2act.errors import Pix2ActError

VIEWPORT = (160, 210)

PAPER_TASKS = (
    *("bisect-angle", "choose-date-nodelay", "circle-center", "click-button", "click-button-sequence"),
    *("click-checkboxes", "click-checkboxes-large", "click-checkboxes-soft", "click-checkboxes-transfer"),
    *("click-collapsible-2-nodelay", "click-collapsible-nodelay", "click-color", "click-dialog", "click-dialog-2"),
    *("click-link", "click-option", "click-pie-nodelay", "click-shades", "click-shape", "click-tab", "click-tab-2"),
    *("click-tab-2-easy", "click-tab-2-hard", "click-tab-2-medium", "click-test", "click-test-2"),
    *("click-test-transfer", "click-widget", "count-shape", "count-sides", "drag-box", "drag-item", "drag-items"),
    *("drag-items-grid", "drag-shapes", "drag-sort-numbers", "email-inbox-delete", "email-inbox-important"),
    *("enter-date", "enter-text-2", "enter-time", "find-midpoint", "grid-coordinate", "identify-shape"),
    *("navigate-tree", "number-checkboxes", "resize-textarea", "right-angle", "simple-algebra", "simple-arithmetic"),
    *("text-transform", "tic-tac-toe", "unicode-test", "use-autocomplete-nodelay", "use-colorwheel"),
    *("use-colorwheel-2", "use-slider", "use-slider-2", "visual-addition"),
)
STARTER_TASKS = ("click-button", "click-link", "click-checkboxes", "click-tab", "drag-box", "enter-text")
UNSEEN_TASKS = (  # they have demonstrators, and the shipped agent was never trained on them
    *("click-menu-2", "enter-password", "form-sequence-2", "login-user", "multi-orderings", "odd-or-even"),
    *("read-table", "use-spinner"),
)

# These give a reward of 1 or -1 on the pages that the paper used. The `miniwob` package added partial credit later.
BINARY_REWARD_TASKS = frozenset(task for task in PAPER_TASKS if task.startswith("click-checkboxes"))

# The paper's name for a page that the package has since renamed.
_RENAMED_PAGES = {"drag-item": "drag-circle"}


def get_page_name(task: str) -> str:
    return _RENAMED_PAGES.get(task, task)


def list_distinct_tasks() -> list[str]:
    """One task for each page. A renamed page has the paper's name, so that the result contains `PAPER_TASKS`."""
    return sorted(list_task_names() - set(_RENAMED_PAGES.values()))


@cache
def get_html_directory() -> Path:
    spec = find_spec("miniwob")  # importing the package would load Selenium
    if spec is None or spec.origin is None:
        raise Pix2ActError("the miniwob package is not installed; run `pip install miniwob`")
    return Path(spec.origin).parent / "html"


@cache
def list_task_names() -> frozenset[str]:
    return frozenset({*_RENAMED_PAGES, *(page.stem for page in (get_html_directory() / "miniwob").glob("*.html"))})
