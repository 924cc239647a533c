"""Captures an episode: several variations of one page, each with its labels."""

import random
from typing import Any

from pix2act.collection.corpus.display import Display
from pix2act.collection.corpus.resources import Resources
from pix2act.envs.page import PageEnvironment
from pix2act.episodes import EpisodeKey, Observation, Step
lazy from pix2act.envs.generated.screens import ScreenEnvironment

SCREENS_PER_EPISODE = 6
_SCREENS_PER_STYLE = 2  # a new size or font makes the browser recompute every element's style
_WORDS_PER_SCREEN = 400


async def capture_site_screens(env: PageEnvironment, key: EpisodeKey, resources: Resources) -> list[Step]:
    """Loads a page once, since that costs more than several screens do."""
    rng = random.Random(key.format_rng_seed("corpus"))
    await env.reset(*key)
    screens: list[Step] = []
    for _ in range(SCREENS_PER_EPISODE // _SCREENS_PER_STYLE):
        display = Display.sample(rng)
        await display.apply_size(env.tab)
        style = {"font": resources.sample_font(rng) if rng.random() < 0.8 else None}
        for index in range(_SCREENS_PER_STYLE):
            options = {
                "style": None if index else style,
                "replacesText": rng.random() < 0.7,
                "variesPage": True,
                "mayOpenDialog": len(screens) == SCREENS_PER_EPISODE - 1,  # there is no general way to close one
            }
            screens.append(await _capture_screen(env, display.randomize_colors(rng), options, resources, rng))
    return screens


async def capture_generated_screens(env: ScreenEnvironment, key: EpisodeKey, resources: Resources) -> list[Step]:
    """Generates a page for each screen. Its text, theme and pop-ups are already random."""
    rng = random.Random(key.format_rng_seed("corpus"))
    screens = []
    for _ in range(SCREENS_PER_EPISODE):
        display = Display.sample(rng)
        await env.set_viewport(*display.viewport)
        await env.reset("screen", rng.getrandbits(52))
        await display.apply_size(env.tab)
        options = {"style": {"font": resources.sample_font(rng) if rng.random() < 0.25 else None}}
        screens.append(await _capture_screen(env, display, options, resources, rng))
    return screens


async def _capture_screen(
    env: PageEnvironment, display: Display, options: dict[str, Any], resources: Resources, rng: random.Random
) -> Step:
    """`options` are those of `varyScreen` in js/screen.js."""
    words = resources.sample_words(rng, _WORDS_PER_SCREEN)
    await env.tab.call_function("pix2act.corpus.varyScreen", options | {"seed": str(rng.random()), "words": words})
    pixels = display.transform_pixels(await env.capture_screenshot())
    layout = display.transform_layout(await env.read_page_layout(()))
    controls = [display.transform_control(control) for control in await env.read_controls()]
    return Step(Observation(pixels), layout=layout, controls=controls)
