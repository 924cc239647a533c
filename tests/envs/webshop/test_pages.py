from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import parse_qs

import numpy as np
import pytest

from pix2act.actions import BeginDrag, Click, DoubleClick, EndDrag, Key, Keys, Scroll
from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.registry import create_demonstrator
from pix2act.envs.replay import find_replay_difference
from pix2act.envs.webshop.demonstrator import get_label_for_control
from pix2act.envs.webshop.family import open_shop
from pix2act.envs.webshop.reward import compute_reward
from pix2act.envs.webshop.shop import PageState
from pix2act.episodes import Episode, EpisodeKey, Seeds, Step

MARKUP_TEXT = """"><i id='injected'>{{ 7 * 7 }} &amp; </script>"""


async def click_control(env, text):
    return await env.step((await get_label_for_control(env, text)).target.action)


async def submit_search(env, query):
    await click_control(env, None)
    await env.step(Keys(query))
    await env.step(Key("Enter"))


def test_the_demonstrator_scrolls_to_the_exact_options_and_not_to_similar_ones(run, open_webshop, write_data):
    def add_many_options(record, entry):
        colors = ["blue", *(f"a rather long shade called blue {number}" for number in range(70))]
        sizes = ["large", "x-large"]
        record["customization_options"] = {
            name: [{"value": value} for value in values] for name, values in {"Color": colors, "Size": sizes}.items()
        }
        entry["instruction"] = f"Find me {record['name']}"

    env, task = open_webshop(f"webshop:{write_data(add_many_options)}")
    expected_options = ["a rather long shade called blue 69", "x-large"]
    goals = enumerate(env.shop.catalogue.iterate_goals())
    number = next(number for number, goal in goals if [option.value for option in goal.options] == expected_options)
    episode = run(run_demonstration(env, EpisodeKey(task, Seeds.EVALUATION + number), create_demonstrator(task)))
    assert episode.raw_reward == 1
    assert Scroll(300) in [step.action for step in episode.steps]
    # The reward alone would also accept "blue" and "large".
    purchase = parse_qs(run(env.tab.evaluate_expression("performance.getEntriesByType('resource').at(-1).name")))
    assert purchase["option:color"] + purchase["option:size"] == expected_options


def test_the_demonstrator_recovers_from_wrong_pages(run, open_webshop):
    env, task = open_webshop()

    async def is_expert_target(text):
        return (await create_demonstrator(task)(env)).target.action == (
            await get_label_for_control(env, text)
        ).target.action

    async def visit_wrong_pages():
        await env.reset(task, 0)
        await submit_search(env, "qqqq")
        assert await is_expert_target("back to search")
        await click_control(env, "back to search")
        await submit_search(env, "boots")
        await click_control(env, "next >")
        assert await is_expert_target("< prev")
        await click_control(env, env.shop.catalogue.search_products("boots")[10])
        await click_control(env, "features")
        assert await is_expert_target("< prev")

    run(visit_wrong_pages())


def test_a_frame_is_the_page_under_the_instruction_and_the_latest_actions(run, open_webshop):
    env, task = open_webshop()
    run(env.reset(task, Seeds.EVALUATION + 3))
    assert env.instruction == env.shop.catalogue.find_goal(3).instruction
    before = run(env.observe())
    _, after = run(env.step_and_observe(Key("ArrowLeft")))
    assert (before.grid.columns, before.grid.rows, before.pixels[before.header :].shape) == (100, 100, (600, 800, 3))
    assert np.array_equal(before.pixels[before.header :], after.pixels[after.header :])
    assert not np.array_equal(before.pixels[: before.header], after.pixels[: after.header])


def test_the_same_seed_and_actions_give_the_same_pixels(run, open_webshop):
    env, task = open_webshop()
    initial_actions = [Key("Tab"), Keys("red boots"), Key("Enter"), Scroll(300), Scroll(-300)]
    extra_actions = [BeginDrag(5, 20), EndDrag(40, 40), DoubleClick(5, 20), Key("Tab"), Keys("a b"), Click(5, 30)]
    episodes = [
        Episode(task, seed, [Step(None, action) for action in actions], None, "")
        for seed, actions in enumerate(
            [initial_actions + extra_actions, [Key("Tab"), Key("Enter"), Key("z", "ctrl"), BeginDrag(9, 9)]]
        )
    ]
    assert run(find_replay_difference(env, task, episodes)) is None


def test_product_text_and_queries_are_escaped_on_every_page(run, open_webshop, write_data):
    def insert_markup(record, entry):
        record.update(name=MARKUP_TEXT, full_description=MARKUP_TEXT, small_description=[MARKUP_TEXT])
        record["customization_options"] = {MARKUP_TEXT: [{"value": MARKUP_TEXT}]}
        entry.update(instruction=MARKUP_TEXT, attributes=[MARKUP_TEXT])

    env, task = open_webshop(f"webshop:{write_data(insert_markup)}")
    catalogue, option = env.shop.catalogue, MARKUP_TEXT.replace("/", " | ")
    purchase = catalogue.find_product(catalogue.search_products(MARKUP_TEXT)[0])

    async def assert_escaped(selector):
        assert await env.tab.evaluate_expression("document.querySelector('#injected')") is None
        assert MARKUP_TEXT in await env.tab.call_function(
            "((css) => document.querySelector(css).textContent)", selector
        )

    async def visit_pages():
        await env.reset(task, Seeds.EVALUATION)
        await assert_escaped("#instruction-text")
        await submit_search(env, MARKUP_TEXT)
        await assert_escaped(".product-title")
        await click_control(env, purchase.asin)
        await click_control(env, option)
        await assert_escaped("h4")
        for tab in ("description", "features", "attributes"):
            await click_control(env, tab)
            await assert_escaped(".product-info")
            await click_control(env, "< prev")
        reward = await click_control(env, "buy now")
        await assert_escaped("#instruction-text")
        return reward

    assert run(visit_pages()) == 2 * compute_reward(catalogue.find_goal(0), purchase, [option]) - 1
    assert compute_reward(catalogue.find_goal(0), purchase, [option]) > compute_reward(
        catalogue.find_goal(0), purchase, []
    )


def test_the_shop_works_in_a_plain_browser(run, browser):
    shop = open_shop("webshop")
    number, goal = next(
        (number, goal) for number, goal in enumerate(shop.catalogue.iterate_goals()) if len(goal.options) == 1
    )

    async def buy_product():
        tab = await browser.open_tab((800, 600))
        await tab.open_url(f"{shop.url}/fixed_{number}")
        await tab.page.fill("#search_input", goal.product.title)
        await tab.page.keyboard.press("Enter")
        await tab.page.get_by_text(goal.product.asin).click()
        await tab.page.wait_for_url("**/item_page/**")
        async with tab.page.expect_navigation():
            await tab.page.get_by_text(goal.options[0].value, exact=True).click()
        await tab.page.get_by_text("Buy Now").click()
        displayed_reward = await tab.page.inner_text("#reward pre")
        await tab.close()
        return displayed_reward

    assert run(buy_product()) == "1.0"


@pytest.mark.parametrize(
    ("changes", "status"),
    [({}, 200), ({"goal": 10**9}, 404), ({"asin": "none"}, 404), ({"options": {"a": "b"}}, 404), ({"page": 0}, 400)],
)
def test_only_existing_products_and_options_can_be_bought(changes, status):
    shop = open_shop("webshop")
    connection = HTTPConnection(shop.url.removeprefix("http://"))
    connection.request(
        "GET", replace(PageState(0, asin=shop.catalogue.find_goal(0).product.asin), **changes).build_url("done")
    )
    assert connection.getresponse().status == status
    connection.close()
