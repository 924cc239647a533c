"""How `pix2act learn` handles demonstrations without the `done` step."""

from dataclasses import replace

import pytest
from support.word_task import read_typed_text, register_word_task

from pix2act.collection.demonstrations import collect_demonstrations
from pix2act.data.store import EpisodeStore
from pix2act.envs.done import has_done_step
from pix2act.training.learn.done_steps import complete_demonstrations, find_stopping_problem


@pytest.fixture
def family(monkeypatch, tmp_path):
    """The family, after two demonstrations without `done` were stored in `tmp_path`."""
    family = register_word_task(monkeypatch, uses_done=False)
    collect_demonstrations(["word"], 2, tmp_path, noise_probability=0)
    family.uses_done = True
    return family


def test_wins_are_replayed_into_a_copy(family, tmp_path):
    assert "not safe without `safe_hosts`" in find_stopping_problem(tmp_path, is_safe=False, can_search=False)
    directory = complete_demonstrations("word", tmp_path, tmp_path / "completed")
    episodes = list(EpisodeStore(directory).episodes())
    assert [[read_typed_text(step.observation) for step in episode.steps] for episode in episodes] == [
        ["", "a", "ab"]
    ] * 2
    assert all(map(has_done_step, episodes)) and not any(map(has_done_step, EpisodeStore(tmp_path).episodes()))
    assert find_stopping_problem(directory, is_safe=True, can_search=False) is None
    assert complete_demonstrations("word", directory, tmp_path / "unused") == directory


def test_a_win_that_does_not_replay_gets_no_done_step(family, tmp_path):
    family.env.word = "other"
    assert complete_demonstrations("word", tmp_path, tmp_path / "completed") == tmp_path
    assert "no replay reproduced a win" in find_stopping_problem(tmp_path, is_safe=True, can_search=False)
    assert find_stopping_problem(tmp_path, is_safe=True, can_search=True) is None


def test_a_page_that_does_not_show_its_result_is_reported(family, tmp_path):
    episode = next(EpisodeStore(complete_demonstrations("word", tmp_path, tmp_path / "completed")).episodes())
    *steps, done_step = episode.steps
    with EpisodeStore(tmp_path / "unchanged").open_writer() as writer:
        writer.add_episode(replace(episode, steps=[*steps, replace(done_step, observation=steps[-1].observation)]))
    assert "identical to a frame before it" in find_stopping_problem(tmp_path / "unchanged", True, True)
