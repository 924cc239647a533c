"""The data of screenshot-parsing pre-training: labeled frames from the browser, and no demonstrations."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pix2act.collection.html_files import find_html_files
from pix2act.collection.parsing_frames import capture_html, capture_tasks, get_html_task_name
from pix2act.data.datamodule import EpisodeDataModule
from pix2act.data.sampling.index import FrameIndex
from pix2act.envs.registry import resolve_tasks
from pix2act.envs.task_file.schema import parse_viewport
from pix2act.errors import Pix2ActError

_DEFAULT_SIZE = "320x240"
_DEFAULT_TASK_PAGES = 100
_DEFAULT_SCROLLS = 8

log = logging.getLogger(__name__)


class ParsingDataModule(EpisodeDataModule):
    """Fills the first directory with the frames that it lacks. Generated pages, task pages and HTML get equal weight.

    With none of the three named, it trains on every labeled frame in `folders`.

    Args:
        folders: Directories of frames or episodes.
        generated: Generated pages of each size.
        generated_sizes: Their sizes, as comma-separated WIDTHxHEIGHT.
        tasks: Task names, suites or task files whose pages to learn to read, comma-separated.
        task_pages: Seeds of each of those tasks.
        clicks: Random clicks on each generated page and task page. A frame is kept wherever one changes the page.
        html: Directories of HTML files. Their pages cannot reach another machine.
        html_size: The WIDTHxHEIGHT to show those files at.
        scrolls: At most this many scroll positions of each file.
        validation_share: The fraction of pages that is held out.
        task_weights: Multiplies each task's sampling weight.
    """

    needed_column = "chars"

    def __init__(
        self,
        folders: list[str],
        generated: int = 0,
        generated_sizes: str = _DEFAULT_SIZE,
        tasks: str | None = None,
        task_pages: int = _DEFAULT_TASK_PAGES,
        clicks: int = 2,
        html: list[str] | None = None,
        html_size: str = _DEFAULT_SIZE,
        scrolls: int = _DEFAULT_SCROLLS,
        validation_share: float = 0.03,
        task_weights: dict[str, float] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            folders,
            None,
            demonstrations=0,
            slips=0,
            validation_share=validation_share,
            task_weights=task_weights,
            **kwargs,
        )
        if min(generated, clicks) < 0 or min(task_pages, scrolls) < 1:
            raise Pix2ActError(
                f"data.generated and clicks must be >= 0, got {generated} and {clicks}; "
                f"data.task_pages and scrolls must be >= 1, got {task_pages} and {scrolls}"
            )
        for setting, is_changed, source, is_used in (
            ("generated_sizes", generated_sizes != _DEFAULT_SIZE, "generated", generated),
            ("task_pages", task_pages != _DEFAULT_TASK_PAGES, "tasks", tasks),
            ("html_size", html_size != _DEFAULT_SIZE, "html", html),
            ("scrolls", scrolls != _DEFAULT_SCROLLS, "html", html),
        ):
            if is_changed and not is_used:
                log.warning("data.%s has no effect without data.%s", setting, source)
        practice = (
            resolve_tasks([f"practice:{size.strip()}" for size in generated_sizes.split(",")]) if generated else []
        )
        named_tasks = resolve_tasks(tasks) if tasks else []
        self.pages = dict.fromkeys(named_tasks, task_pages) | dict.fromkeys(practice, generated)
        self.clicks = clicks
        self.html = {
            directory: find_html_files(directory, "data.html")
            for directory in (Path(name).expanduser().resolve() for name in html or ())
        }
        self.html_size = parse_viewport(html_size)
        self.scrolls = scrolls

        # One size of generated page must not count as little as one of fifty tasks.
        sources = (named_tasks, practice, [get_html_task_name(directory) for directory in self.html])
        self._source_weights = {task: source.count(task) / len(source) for source in sources for task in source}
        self.index = FrameIndex(validation_share, list(self._source_weights) or None, self.needed_column)

    def _resolve_task_weights(self, available_tasks: Sequence[str]) -> dict[str, float]:
        factors = super()._resolve_task_weights(available_tasks)
        return self._source_weights | {
            task: self._source_weights.get(task, 1) * factor for task, factor in factors.items()
        }

    def prepare_data(self) -> None:
        for directory, files in self.html.items():  # first, since these are the likeliest to fail
            capture_html(directory, files, self.html_size, self.scrolls, self.folders[0])
        if self.pages:
            capture_tasks(self.pages, self.clicks, self.folders[0])
        self._prepare_word_vectors()
