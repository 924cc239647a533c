"""Fills a store with the screens of several sources."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from pix2act.browser.chromium import Browser
from pix2act.collection.corpus.allocation import iterate_weighted
from pix2act.collection.corpus.capture import SCREENS_PER_EPISODE, capture_generated_screens, capture_site_screens
from pix2act.collection.corpus.environment import LOAD_VIEWPORT, VARIATION_SCRIPTS, SiteEnvironment
from pix2act.collection.corpus.resources import Resources
from pix2act.collection.corpus.sources import Source, plan_pages
from pix2act.collection.loop import CollectionSummary, fill_store
from pix2act.envs.page import PageEnvironment
from pix2act.envs.page_family import PageTaskFamily
from pix2act.episodes import Episode, EpisodeKey
from pix2act.errors import PageError
lazy from pix2act.envs.generated.screens import ScreenEnvironment

EPISODE_SOURCE = "corpus"


def collect_corpus(
    sources: Sequence[Source], screen_count: int, output_directory: Path, seed: int = 0, concurrency: int = 2
) -> CollectionSummary:
    """Makes `output_directory` hold about `screen_count` screens, capturing only the missing episodes.

    Args:
        sources: they share the screens in proportion to their weights.
        screen_count: rounded up to whole episodes.
        output_directory: the episode store.
        seed: stores with different seeds hold different screens.
        concurrency: the number of concurrent tabs.
    """
    schedule = iterate_weighted({source.task: source.weight for source in sources}, seed)
    episode_counts = Counter(task for task, _ in islice(schedule, math.ceil(screen_count / SCREENS_PER_EPISODE)))
    sites = {source.task: source.load_site() for source in sources if episode_counts[source.task]}
    pages = {task: plan_pages(site, episode_counts[task], seed) for task, site in sites.items()}
    resources = Resources.load()

    class CorpusFamily(PageTaskFamily):
        def create_page_environment(self, task: str, browser: Browser) -> PageEnvironment:
            if site := sites[task]:
                return SiteEnvironment(browser, site, pages[task])
            return ScreenEnvironment(browser, LOAD_VIEWPORT, VARIATION_SCRIPTS)

    async def run_episode(env: Any, key: EpisodeKey) -> Episode:
        capture_screens = capture_site_screens if sites[key.task] else capture_generated_screens
        try:
            steps = [step for step in await capture_screens(env, key, resources) if step.controls]
            if not steps:
                raise PageError("the page shows no controls")
        except PageError as error:  # the same type, so that a transient error is retried
            raise type(error)(f"{pages[key.task][key.seed] or 'generated page'}: {error}") from error
        return Episode(key.task, key.seed, steps, None, EPISODE_SOURCE, env.fingerprint)

    keys = [EpisodeKey(task, page_seed) for task in pages for page_seed in pages[task]]
    return fill_store(output_directory, keys, run_episode, "Capturing screens", concurrency, CorpusFamily())
