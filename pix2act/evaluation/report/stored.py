"""Fills a report from shards: every episode if the limits allow, and otherwise a sample of each task."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from pix2act.data.shards import open_shard
from pix2act.episodes import Episode
from pix2act.evaluation.outcomes import Outcome
from pix2act.evaluation.report.builder import Report
from pix2act.evaluation.report.episode_view import count_image_bytes, create_episode_view
from pix2act.search.decision import Decision
from pix2act.system.progress import create_progress_bar

MAX_EPISODES = 1000
MAX_IMAGE_BYTES = 200_000_000


class _EpisodeReference(NamedTuple):
    outcome: Outcome
    number: int  # 1-based, in storage order; seeds need not be unique
    shard_path: Path
    first_row: int


def add_stored_episodes(
    report: Report, shard_paths: Sequence[Path], compute_decisions: Callable[[Episode], Sequence[Decision]]
) -> None:
    """Counts every episode, and decodes the frames only of those that the report shows."""
    groups: dict[tuple[str, bool], list[_EpisodeReference]] = defaultdict(list)  # by task and success
    for reference in _scan_shards(shard_paths):
        outcome = reference.outcome
        if len(group := groups[outcome.task, outcome.succeeded]) < MAX_EPISODES:
            group.append(reference)
        else:
            report.add_outcome(_intern_outcome(outcome.task, outcome.raw_reward))

    # Round-robin order, so that a large group cannot exhaust the limits before a small one is reached.
    references = list(filter(None, chain.from_iterable(zip_longest(*groups.values()))))
    shown_count = image_bytes = 0
    with create_progress_bar("Rendering", min(len(references), MAX_EPISODES), hidden=not references) as bar:
        for outcome, number, shard_path, first_row in references:
            if shown_count >= MAX_EPISODES or image_bytes >= MAX_IMAGE_BYTES:
                report.add_outcome(outcome)
                continue
            episode = open_shard(shard_path).read_episode(first_row)
            view = create_episode_view(episode, compute_decisions(episode))
            view["storage"] = {"number": number, "shard": shard_path.name, "row": first_row}
            report.add_outcome(Outcome.from_episode(episode), view)
            shown_count += 1
            image_bytes += count_image_bytes(view)
            bar.update()

    if shown_count < len(report.outcomes):
        report.notes.append(
            f"Showing {shown_count:,} of {len(report.outcomes):,} episodes: the earliest wins and failures of each "
            f"task, up to {MAX_EPISODES:,} episodes and {MAX_IMAGE_BYTES / 1e6:g} MB of images. The figures count "
            "every episode. To see others, use pix2act view on fewer shards, or pix2act export."
        )


def _scan_shards(shard_paths: Sequence[Path]) -> Iterator[_EpisodeReference]:
    rows = ((shard, row) for shard in map(open_shard, shard_paths) for row in shard.get_episode_start_rows())
    for number, (shard, row) in enumerate(rows, 1):
        outcome = Outcome(*(shard.get_value(name, row) for name in ("task", "seed", "raw_reward", "steps")))
        yield _EpisodeReference(outcome, number, shard.path, row)


@lru_cache(maxsize=4096)
def _intern_outcome(task: str, raw_reward: float | None) -> Outcome:
    """An episode that is only counted needs no seed, so equal outcomes share one object."""
    return Outcome(task, 0, raw_reward)
