"""The meaning of `done` in greedy play, search, scores and Gymnasium."""

import asyncio

import pytest
from support.word_task import WordEnvironment, read_typed_text, register_word_task

from pix2act.actions import Candidate, Done, Key, parse_action
from pix2act.envs.gym import GymEnvironment
from pix2act.episodes import EpisodeKey, PolicyValueOutput
from pix2act.errors import PageError
from pix2act.evaluation.outcomes import Outcome, summarize_outcomes
from pix2act.evaluation.report.table import print_scores
from pix2act.search.greedy import run_greedy
from pix2act.search.mcts import SearchSettings
from pix2act.search.rollout import run_agent_episode
from pix2act.search.transition_cache import TransitionCache

KEY = EpisodeKey("word", 0)
STOPS = {"": ["key a", "done"], "a": ["key b", "done"], "ab": ["done", "key c"]}
CONTINUES = STOPS | {"ab": ["key c", "done"]}
STOPS_EARLY = STOPS | {"a": ["done", "key b"]}


class RankingEvaluator:
    """Ranks actions by the typed text."""

    earlier_frames = 0

    def __init__(self, rankings):
        self.rankings = rankings

    async def __call__(self, observation):
        actions = map(parse_action, self.rankings[read_typed_text(observation)])
        return PolicyValueOutput(list(map(Candidate, actions, (0.6, 0.4), strict=False)), 0.0)


def run_word_episode(family, rankings, **options):
    return asyncio.run(run_agent_episode(family.env, KEY, RankingEvaluator(rankings), **options))


@pytest.mark.parametrize(
    ("rankings", "expected_outcome", "expected_last_action"),
    [
        (STOPS, (100, True, False), Done()),
        (CONTINUES, (100, False, False), None),
        (STOPS_EARLY, (0, False, True), Done()),
    ],
)
def test_greedy_play_measures_stopping(monkeypatch, rankings, expected_outcome, expected_last_action):
    family = register_word_task(monkeypatch)
    rollout = run_word_episode(family, rankings, needs_final_frame=lambda _: True)
    outcome = Outcome.from_episode(rollout.episode, rollout.stopped)
    assert (outcome.score, outcome.stopped, outcome.stopped_early) == expected_outcome
    assert rollout.episode.steps[-1].action == expected_last_action
    assert len(rollout.decisions) == len(rollout.episode.steps) and rollout.final_frame is None
    assert family.env.actions == [Key("a"), Key("b")][: 1 + rollout.episode.won]


def test_other_families_ignore_done_candidates(monkeypatch):
    rollout = run_word_episode(register_word_task(monkeypatch, uses_done=False), STOPS_EARLY)
    assert [step.action for step in rollout.episode.steps] == [Key("a"), Key("b")]
    assert rollout.episode.won and rollout.stopped is None


def test_search_avoids_an_early_done_and_labels_the_frame_after_its_win(monkeypatch):
    family = register_word_task(monkeypatch)
    rollout = run_word_episode(family, STOPS_EARLY | {"ab": ["key c"]}, search=SearchSettings(), label=True)
    steps = rollout.episode.steps
    assert [step.action for step in steps] == [step.target.action for step in steps] == [Key("a"), Key("b"), Done()]
    assert read_typed_text(steps[-1].observation) == "ab" and steps[-1].layout
    assert (rollout.stopped, rollout.episode.instruction) == (False, "Type ab")
    assert Done() not in family.env.actions


def test_a_win_stands_if_the_next_frame_cannot_be_captured(monkeypatch):
    family, observe = register_word_task(monkeypatch), WordEnvironment.observe

    async def observe_before_win(env):
        if env.text == "ab":
            raise PageError("the page hangs")
        return await observe(env)

    monkeypatch.setattr(WordEnvironment, "observe", observe_before_win)
    rollout = run_word_episode(family, STOPS)
    assert (rollout.episode.raw_reward, rollout.stopped) == (1, False)


@pytest.mark.parametrize(("max_steps", "expected"), [(1, (None, False)), (2, (1, True))])
def test_the_step_limit_is_the_familys_and_excludes_done(monkeypatch, max_steps, expected):
    rollout = run_word_episode(register_word_task(monkeypatch, max_steps=max_steps), STOPS)
    assert (rollout.episode.raw_reward, rollout.stopped) == expected


def test_a_cache_without_family_options_passes_done_to_the_hook():
    actions = []

    async def approve_action(_, action):
        actions.append(action)
        return action != Done()

    async def run_episode():
        cache = TransitionCache(WordEnvironment("ab"), KEY, RankingEvaluator(STOPS_EARLY))
        return await run_greedy(cache, await cache.start_episode(), None, approve_action)

    assert asyncio.run(run_episode()).step_count == 1 and actions == [Key("a"), Done()]


def test_stop_rates_cover_only_tasks_that_use_done(monkeypatch, capsys):
    register_word_task(monkeypatch)
    paper_outcome = Outcome("click-test", 0, 1.0)
    summary = summarize_outcomes(
        [
            *(Outcome("word", seed, 1.0, stopped=seed < 2) for seed in range(3)),
            Outcome("word", 3, stopped=False, stopped_early=True),
            Outcome.from_error(EpisodeKey("word", 4), PageError("the page hangs")),
            paper_outcome,
        ]
    )
    assert (summary["success_rate"], summary["stop_rate"], summary["early_stop_rate"]) == (80, 40, 20)
    print_scores(summary, "Scores")
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["word", "60.0", "60.0", "40.0", "20.0", "5", "1"] in rows
    assert ["click-test", "100.0", "100.0", "-", "-", "1", "0"] in rows
    assert list(summarize_outcomes([paper_outcome])) == ["score", "success_rate", "tasks"]


@pytest.mark.parametrize(("uses_done", "expected"), [(True, (-1, True, False)), (False, (0, False, True))])
def test_gymnasium_follows_the_familys_rules(monkeypatch, uses_done, expected):
    register_word_task(monkeypatch, uses_done=uses_done, max_steps=1)
    with GymEnvironment("word") as env:
        env.reset(seed=0)
        assert env.step("done")[1:4] == expected
        env.action_space.seed(0)
        samples = [env.action_space.sample() for _ in range(300)]
        assert all(sample in env.action_space for sample in samples)
    prefixes = ("hover", "right_click", "done", "scroll 0", "key F", "key ctrl alt")
    assert {any(sample.startswith(prefix) for sample in samples) for prefix in prefixes} == {uses_done}
