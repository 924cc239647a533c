import numpy as np
import pytest

from pix2act.actions import Click
from pix2act.data.examples import read_example
from pix2act.data.shards import encode_episode, open_shard, write_shard
from pix2act.envs.miniwob.environment import MiniWoBEnvironment
from pix2act.envs.miniwob.tasks import BINARY_REWARD_TASKS
from pix2act.envs.registry import get_scoring
from pix2act.episodes import Episode, Observation, Seeds, Step, Target
from pix2act.evaluation.outcomes import Outcome


@pytest.mark.parametrize(
    ("task", "raw_reward", "final_value"),
    [
        ("orders.yaml", 0.7, 0.85),
        ("orders.yaml", -0.5, 0),
        ("orders.yaml", None, 0),
        ("webshop", 0.7, 0.85),
        ("webshop:sample", -0.5, 0.25),
        ("bisect-angle", 0.8, 0.9),
        ("bisect-angle", 0.7, 0),
        ("click-checkboxes-large", 0.8, 0),
        ("click-checkboxes-large", 1.0, 1),
    ],
)
def test_the_value_target_follows_the_tasks_scoring(task, raw_reward, final_value):
    assert get_scoring(task).compute_return(3, raw_reward) == pytest.approx(final_value - 0.1)


@pytest.mark.parametrize("task", sorted(BINARY_REWARD_TASKS))
def test_one_wrong_checkbox_loses(run, browser, task):
    env = MiniWoBEnvironment(browser)

    async def submit_form(seed, checked_indices):
        await env.reset(task, seed)
        script = """((indices) => {
            const boxes = document.querySelectorAll("#boxes input");
            indices.forEach((index) => boxes[index]?.click());
            document.querySelector("#subbtn").click();
            return WOB_RAW_REWARD_GLOBAL;
        })"""
        return await env.tab.call_function(script, checked_indices), (await env.wait_until_idle())["reward"]

    async def find_partial_credit():
        for seed in range(50):
            page_reward, reward = await submit_form(seed, list(range(seed % 6)))
            if 0 < page_reward < 1:
                return reward
        return None

    assert len(BINARY_REWARD_TASKS) == 4 and run(find_partial_credit()) == -1
    run(env.close())


@pytest.mark.parametrize(("source", "keeps_target"), [("search", False), ("recorded", False), ("scripted", True)])
def test_a_stored_win_by_partial_credit_counts_as_a_loss(tmp_path, source, keeps_target):
    step = Step(Observation(np.zeros((210, 160, 3), np.uint8)), Click(1, 1), Target(Click(1, 1)))
    episode = Episode("click-checkboxes-large", Seeds.SEARCH, [step], 0.8, source)
    write_shard(tmp_path / "old.arrow", encode_episode(episode))
    example = read_example(open_shard(tmp_path / "old.arrow"), 0)
    assert (example.target is not None, example.value) == (keeps_target, pytest.approx(-1 / 30))
    outcome = Outcome(episode.task, episode.seed, episode.raw_reward)
    assert (outcome.score, outcome.succeeded) == (0, False)
