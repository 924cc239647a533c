import random

import pytest
from support.environments import create_page_environment

from pix2act.actions import Click, Done, DoubleClick, Key, Keys
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.registry import create_demonstrator, resolve_tasks
from pix2act.episodes import BoxColumn, CharColumn, EpisodeKey, Seeds
from pix2act.errors import Pix2ActError

SEEDS = range(Seeds.DEMONSTRATION, Seeds.DEMONSTRATION + 12)


@pytest.fixture
def env_factory(run, browser):
    environments = []

    def create_environment(task="practice"):
        environments.append(create_page_environment(task, browser))
        return environments[-1]

    yield create_environment
    for env in environments:
        run(env.close())


def read_text(step):
    return step.layout.chars[:, CharColumn.CODE_POINT].tolist()


def test_sizes_have_one_name():
    assert resolve_tasks("practice:320x240,practice,practice:800x600") == ["practice", "practice:800x600"]


@pytest.mark.parametrize("name", ["practice:", "practice:big", "practice:100x240", "practice:320x900"])
def test_a_size_out_of_range_is_rejected(name):
    with pytest.raises(Pix2ActError, match="from 160x160 to 800x600"):
        resolve_tasks(name)


@pytest.mark.parametrize(("task", "count"), [("practice", 12), ("practice:160x160", 6), ("practice:800x600", 2)])
def test_the_demonstrator_wins_and_marks_the_text_that_it_types(run, env_factory, task, count):
    env = env_factory(task)
    for seed in SEEDS[:count]:
        episode = run(run_demonstration(env, EpisodeKey(task, seed), create_demonstrator(task)))
        assert episode.won
        *action_steps, done_step = episode.steps
        assert len(action_steps) <= 6 and done_step.action == Done()
        assert episode.instruction == env.instruction
        # New text shows that the job is finished, which a moved cursor or a focus ring would not.
        assert read_text(done_step) not in map(read_text, action_steps)
        for step in episode.steps:
            if isinstance(step.action, Keys):
                code_points = {
                    tuple(char[: len(BoxColumn)]): char[CharColumn.CODE_POINT] for char in step.layout.chars.tolist()
                }
                marked = "".join(chr(code_points[tuple(box)]) for box in step.layout.marks.tolist())
                assert marked == step.action.text.replace(" ", "")


def test_submitting_a_form_without_its_answers_loses(run, env_factory):
    env = env_factory()
    run(env.reset("practice", SEEDS[0]))
    assert run(env.tab.evaluate_expression("pix2act.practice.unmet().length")) > 0
    box = run(env.tab.evaluate_expression("pix2act.practice.goal.target.getBoundingClientRect().toJSON()"))
    assert run(env.step(Click(*env.grid.find_bucket(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)))) == -1


def test_frames_do_not_depend_on_earlier_episodes(run, env_factory):
    async def record_digests(env, seed):
        rng = random.Random(seed)
        await env.reset("practice", seed)
        frames = [(await env.observe()).digest]
        label = await create_demonstrator("practice")(env)
        positions = [(rng.randrange(40), rng.randrange(30)) for _ in range(2)]
        for action in [Key("Tab"), Click(*positions[0]), label.target.action, Keys("ab"), DoubleClick(*positions[1])]:
            await env.step(action)
        return [*frames, (await env.observe()).digest]

    first, second = env_factory(), env_factory()
    forwards = [run(record_digests(first, seed)) for seed in SEEDS[:6]]
    backwards = [run(record_digests(second, seed)) for seed in reversed(SEEDS[:6])]
    assert forwards == backwards[::-1]
    assert len({frames[0] for frames in forwards}) == 6
