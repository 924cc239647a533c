"""The finished episodes of an unfinished evaluation, one JSON line each, from which the same command resumes."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Self

from pix2act.evaluation.outcomes import Outcome
from pix2act.evaluation.report.episode_view import EpisodeView
from pix2act.system.files import append_line

_VIEW_FIELD = "card"  # a stored name


class ResumeLog:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def from_settings(cls, directory: Path, settings: Mapping[str, object]) -> Self:
        """The file name is a hash of `settings`, which must include everything that the outcomes depend on."""
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]
        return cls(directory / f"unfinished-{digest}.jsonl")

    @classmethod
    def find_latest(cls, directory: Path) -> Self | None:
        paths = sorted(directory.glob("unfinished-*.jsonl"), key=lambda path: path.stat().st_mtime)
        return cls(paths[-1]) if paths else None

    def append_entry(self, outcome: Outcome, view: EpisodeView | None) -> None:
        append_line(self.path, json.dumps(asdict(outcome) | {_VIEW_FIELD: view}))

    def read_entries(self) -> Iterator[tuple[Outcome, EpisodeView | None]]:
        with contextlib.suppress(FileNotFoundError), self.path.open("rb") as file:
            for line in file:
                try:
                    fields = json.loads(line)
                except ValueError:  # truncated by SIGKILL or a full disk; that episode runs again
                    continue
                view = fields.pop(_VIEW_FIELD)
                yield Outcome(**fields), view
