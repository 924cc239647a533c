import json

import pytest

from pix2act.actions import Scroll
from pix2act.collection.webshop_trajectories import import_trajectories
from pix2act.data.jsonl.importer import ALREADY_IMPORTED
from pix2act.data.store import EpisodeStore
from pix2act.envs.webshop.family import open_shop
from pix2act.episodes import is_training_seed
from pix2act.errors import Pix2ActError


def format_line(instruction, *actions):
    state = f"Amazon Shopping Game\nInstruction: \n{instruction}\n[button] Search [button_]"
    return json.dumps({"states": [state], "actions": actions}) + "\n"


def test_trajectories_become_episodes_or_are_counted_by_reason(tmp_path):
    shop = open_shop("webshop")
    catalogue, first_goal = shop.catalogue, shop.splits.first_training_goal
    goals = ((number, catalogue.find_goal(number)) for number in range(first_goal, first_goal + 100))
    number, goal = next((number, goal) for number, goal in goals if len(goal.options) == 2)
    instruction = goal.instruction.partition(", and price")[0] + ", and price lower than 990.00 dollars"
    search_actions = [f"search[{goal.product.title.lower()}]", f"click[{goal.product.asin.lower()}]"]
    option_actions = [f"click[{option.value}]" for option in goal.options]
    unrelated = "popcorn" if goal.product.categories[0] != "Grocery" else "tripods"
    click_sixth_result, buy_action = f"click[{catalogue.search_products(goal.product.query)[5]}]", "click[buy now]"
    source, out = tmp_path / "people.jsonl", tmp_path / "episodes"
    valid_lines = format_line(instruction, *search_actions, *option_actions, buy_action) + format_line(
        instruction, f"search[{goal.product.query}]", click_sixth_result, buy_action
    )
    source.write_text(
        valid_lines
        + format_line(catalogue.find_goal(0).instruction, *search_actions, buy_action)
        + format_line("something else", *search_actions, buy_action)
        + format_line(instruction, search_actions[0], "click[b000000000]")
        + format_line(instruction, buy_action)
        + format_line(instruction, "search[ ]")
        + format_line(instruction)
        + format_line(
            instruction, f"search[{unrelated}]", f"click[{catalogue.search_products(unrelated)[0]}]", buy_action
        )
    )

    assert import_trajectories(source, "webshop", out) == {
        "kept": 2,
        "test or development goal": 1,
        "goal not in this shop": 1,
        "product not among the results": 1,
        "control not on the page": 1,
        "query cannot be typed": 1,
        "nothing was bought": 1,
        "reward under 0.1": 1,
    }
    exact, scrolled = sorted(EpisodeStore(out).episodes(), key=lambda episode: episode.seed)
    assert [step.target.action.verb for step in exact.steps] == ["click", "keys", "key", *["click"] * 4]
    assert (exact.raw_reward, exact.source) == (1, "human")
    assert Scroll(300) in [step.action for step in scrolled.steps]
    assert all(
        is_training_seed(episode.seed) and shop.splits.get_goal_number(episode.seed) == number
        for episode in (exact, scrolled)
    )

    source.write_text(valid_lines)
    assert import_trajectories(source, "webshop", out) == {ALREADY_IMPORTED: 2}


@pytest.mark.parametrize("text", ["{\n", "[]\n", '{"states": [], "actions": []}\n', format_line("a hat", "hover[x]")])
def test_a_malformed_line_is_reported_before_any_replay(tmp_path, text):
    source = tmp_path / "people.jsonl"
    source.write_text(format_line("a hat") + text)
    with pytest.raises(Pix2ActError, match=r"people\.jsonl, line 2: "):
        import_trajectories(source, "webshop", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_missing_file_or_another_task_is_rejected(tmp_path):
    with pytest.raises(Pix2ActError, match=r"none\.jsonl is not a file"):
        import_trajectories(tmp_path / "none.jsonl", "webshop", tmp_path)
    with pytest.raises(Pix2ActError, match="not a WebShop task"):
        import_trajectories(tmp_path / "none.jsonl", "click-test", tmp_path)
