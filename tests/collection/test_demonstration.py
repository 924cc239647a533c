"""The `done` step, the step limit and action noise in scripted demonstrations."""

import asyncio
import random
from dataclasses import replace

import pytest
from support.word_task import read_typed_text, register_word_task

from pix2act.actions import Click, Done, Grid, Hover, Key, RightClick, Scroll
from pix2act.collection.demonstration import _sample_noisy_action, run_demonstration
from pix2act.collection.demonstrations import ends_with_target_action
from pix2act.collection.parsing_frames import _capture_episode
from pix2act.envs.base import ExpertLabel
from pix2act.envs.labeling import add_labels, find_replay_failure
from pix2act.episodes import EpisodeKey, Target
from pix2act.errors import Pix2ActError

KEY = EpisodeKey("word", 0)
GRID = Grid.from_page_size(320, 240)


def demonstrate_word(family, **options):
    return asyncio.run(run_demonstration(family.env, KEY, family.create_demonstrator("word"), **options))


def test_a_win_ends_with_the_done_step_only_if_the_family_uses_done(monkeypatch):
    family = register_word_task(monkeypatch)
    episode = demonstrate_word(family)
    assert [
        (read_typed_text(step.observation), str(step.action), str(step.target.action)) for step in episode.steps
    ] == [
        ("", "key a", "key a"),
        ("a", "key b", "key b"),
        ("ab", "done", "done"),
    ]
    assert (episode.raw_reward, episode.instruction, family.env.actions) == (1, "Type ab", [Key("a"), Key("b")])
    family.uses_done = False
    assert len(demonstrate_word(family).steps) == 2


@pytest.mark.parametrize(("max_steps", "expected"), [(39, (None, 39)), (40, (1, 41))])
def test_the_step_limit_is_the_familys_and_excludes_done(monkeypatch, max_steps, expected):
    episode = demonstrate_word(register_word_task(monkeypatch, "a" * 40, max_steps=max_steps))
    assert (episode.raw_reward, len(episode.steps)) == expected


def test_a_learners_done_is_not_played(monkeypatch):
    async def select_done(_):
        return Done()

    episode = demonstrate_word(register_word_task(monkeypatch), learner=select_done)
    assert [step.action for step in episode.steps] == [Key("a"), Key("b"), Done()]


def test_an_experts_early_done_is_an_error(monkeypatch):
    async def label_done(_):
        return ExpertLabel(Target(Done()))

    with pytest.raises(Pix2ActError, match='word, seed 0: the expert returned "done" at step 1, before any reward'):
        asyncio.run(run_demonstration(register_word_task(monkeypatch).env, KEY, label_done))


def test_replays_and_checks_skip_the_done_step(monkeypatch):
    family = register_word_task(monkeypatch)
    episode = demonstrate_word(family)
    assert asyncio.run(find_replay_failure(family.env, episode)) is None
    unlabeled = replace(episode, steps=[replace(step, layout=None) for step in episode.steps])
    assert [step.layout is not None for step in asyncio.run(add_labels(family.env, unlabeled)).steps] == [True] * 3
    first_step, last_step, done_step = episode.steps
    won_by_noise = replace(episode, steps=[first_step, replace(last_step, target=Target(Key("c"))), done_step])
    assert ends_with_target_action(episode) and not ends_with_target_action(won_by_noise)


@pytest.mark.parametrize(("uses_done", "expected"), [(True, ["", "a"]), (False, [""])])
def test_parsing_frames_include_the_frame_after_the_end(monkeypatch, uses_done, expected):
    env = register_word_task(monkeypatch, "a", uses_done).env
    episode = asyncio.run(_capture_episode(env, KEY, lambda *_: [Key("a")], 2))
    assert [read_typed_text(step.observation) for step in episode.steps] == expected
    assert episode.instruction == "Type a" and not any(step.target for step in episode.steps)


@pytest.mark.parametrize(
    ("intended", "expected"),
    [
        (Hover(9, 9), {Click(9, 9), Hover(10, 9)}),
        (RightClick(9, 9), {Click(9, 9), RightClick(10, 9)}),
        (Scroll(0, 80), {Scroll(0, -80), Scroll(80)}),
        (Key("z", "ctrl", "shift"), {Key("z", "ctrl"), Key("z", "shift")}),
        (Key("End"), {Key("Home"), Key("PageDown")}),
    ],
    ids=["hover", "right_click", "scroll", "modifiers", "named_key"],
)
def test_action_noise_includes_similar_actions(intended, expected):
    rng = random.Random(0)
    assert expected <= {_sample_noisy_action(intended, GRID, rng, None) for _ in range(2000)}


@pytest.mark.parametrize("intended", [Scroll(80), Key("a", "ctrl"), Key("Enter")], ids=str)
def test_action_noise_on_the_papers_actions_keeps_its_random_stream(intended):
    rng = random.Random(0)
    assert _sample_noisy_action(intended, GRID, random.Random(0), None) == Click(rng.randrange(40), rng.randrange(30))
