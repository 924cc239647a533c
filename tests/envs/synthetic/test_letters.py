import pytest
from support.environments import create_page_environment

from pix2act.actions import Click, Keys
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.registry import create_demonstrator, resolve_tasks
from pix2act.episodes import EpisodeKey
from pix2act.errors import Pix2ActError


@pytest.fixture
def env(run, browser):
    yield (environment := create_page_environment("letters", browser))
    run(environment.close())


def test_the_demonstrator_wins_in_a_step_and_any_other_string_loses(run, env):
    action_types = set()
    for seed in range(10):
        episode = run(run_demonstration(env, EpisodeKey("letters", seed), create_demonstrator("letters")))
        (step,) = episode.steps
        assert episode.won
        action_types.add(type(step.action))

        run(env.reset("letters", seed))
        assert run(env.observe()).digest == step.observation.digest
        if isinstance(step.action, Keys):
            wrong_action = Keys(step.action.text + "x")
        else:
            distractor_js = (
                "pix2act.advisor.all('div:not(#query) > span').find(s => !pix2act.drill.targets.includes(s))"
            )
            wrong_action = Click(
                *run(
                    env.tab.evaluate_expression(
                        f"(([at]) => [at.column, at.row])(pix2act.advisor.bucketsOn({distractor_js}))"
                    )
                )
            )
        assert run(env.step(wrong_action)) == -1
    assert action_types == {Click, Keys}


def test_options_are_rejected():
    with pytest.raises(Pix2ActError, match="takes no options"):
        resolve_tasks("letters:320x240")
