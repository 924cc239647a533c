import json
import random
import tracemalloc

import pytest

from pix2act.envs.registry import get_family, resolve_single_task
from pix2act.envs.webshop import index, shop
from pix2act.envs.webshop.catalogue import get_cache_directory, get_generated_catalogue, open_catalogue
from pix2act.envs.webshop.goals import Splits
from pix2act.envs.webshop.products import parse_product
from pix2act.episodes import Seeds
from pix2act.errors import Pix2ActError

RECORD = {
    "asin": "B000000001",
    "name": "Boots",
    "full_description": "",
    "small_description": "One bullet",
    "pricing": "$1,200.50 - $1,300.00",
    "customization_options": {"Color": [{"value": " Red/Blue "}], "Size": None},
    "query": " Boots",
    "product_category": "Shoes \u203a Boots",
}


def prepare_task(specification):
    task = resolve_single_task(specification)
    get_family(task).prepare_task(task)


def test_a_record_is_read_as_the_official_server_reads_it():
    product = parse_product(RECORD, [])
    assert (product.options, product.features) == ({"color": ["red | blue"]}, ["One bullet"])
    assert (product.query, product.categories) == ("boots", ["Shoes", "Boots"])
    assert 1200.5 < product.price < 1300
    assert product == parse_product(RECORD, [])
    assert parse_product(RECORD | {"pricing": "", "customization_options": ""}, []).price == 100


def test_seeds_stay_in_their_official_split():
    splits = Splits.from_official_count()

    def list_goals(first_seed, count):
        return sorted(splits.get_goal_number(first_seed + offset) for offset in range(count))

    assert splits.get_goal_number(Seeds.EVALUATION) == 0
    assert (
        list_goals(0, 500)
        == list_goals(Seeds.EVALUATION, 500)
        == list_goals(Seeds.DEMONSTRATION - 500, 500)
        == [*range(500)]
    )
    assert list_goals(Seeds.DEVELOPMENT, 1000) == list_goals(Seeds.EVALUATION - 1000, 1000) == [*range(500, 1500)]
    assert list_goals(Seeds.DEMONSTRATION, 10_587) == list_goals(Seeds.SEARCH, 10_587) == [*range(1500, 12_087)]
    assert splits.get_goal_number(splits.get_training_seed(1777, repeat=5)) == 1777
    with pytest.raises(Pix2ActError, match="too small to have a development goal"):
        Splits(1, 0, 1).get_goal_number(Seeds.DEVELOPMENT)


def test_synthetic_goals_are_distinct_affordable_and_split_by_product(write_data):
    catalogue = open_catalogue(write_data())
    goals, splits = list(catalogue.iterate_goals()), catalogue.splits
    goals_by_split = (
        goals[: splits.test],
        goals[splits.test : splits.first_training_goal],
        goals[splits.first_training_goal :],
    )
    products = [{goal.product.asin for goal in split_goals} for split_goals in goals_by_split]
    assert all(products)
    assert sum(map(len, products)) == len(set.union(*products)) == 40
    assert (
        len({(goal.product.asin, goal.instruction) for goal in goals}) == splits.first_training_goal + splits.training
    )
    for goal in goals:
        assert goal.product.price < goal.price_cap <= goal.product.price + 40
        assert goal.instruction.endswith(f", and price lower than {goal.price_cap}.00 dollars")
        assert all(f"{name}: {value}" in goal.instruction for name, value in goal.options)


def test_human_goals_are_in_the_official_order_once_there_are_enough(write_data):
    directory = write_data()
    asins = list(json.loads((directory / "items_ins_v2.json").read_text()))

    def create_human_catalogue(goals_per_product):
        entry = {"instruction_attributes": ["a"], "instruction_options": []}
        skipped = entry | {"instruction": "no attributes", "instruction_attributes": []}
        human_entries = {
            asin: [skipped, *(entry | {"instruction": f"{asin} {n}."} for n in range(goals_per_product))]
            for asin in asins
        }
        (directory / "items_human_ins.json").write_text(json.dumps(human_entries, sort_keys=True))
        return open_catalogue(directory)

    assert create_human_catalogue(2).find_goal(0).instruction.startswith("Find me")
    catalogue, expected = create_human_catalogue(40), [f"{asin} {n}" for asin in asins for n in range(40)]
    random.Random(233).shuffle(expected)
    assert catalogue.splits == Splits(500, 1000, 100)
    assert [goal.instruction.partition(",")[0] for goal in catalogue.iterate_goals()] == expected


def test_search_ranks_by_words_and_accepts_any_text():
    catalogue = get_generated_catalogue()
    product = catalogue.find_goal(0).product
    asins = catalogue.search_products(product.title)
    assert (asins[0], len(asins)) == (product.asin, 50)
    assert (
        catalogue.search_products('NEAR("boot* OR) -text: ^\x00') == catalogue.search_products("near boots text") != ()
    )
    assert catalogue.search_products("the -- _") == catalogue.search_products("") == ()


def test_the_index_is_cached_until_a_file_changes(write_data, monkeypatch, tmp_path):
    directory = write_data()
    first = open_catalogue(directory).find_goal(0)
    with monkeypatch.context() as patch:
        patch.delattr(index, "write_index")
        assert open_catalogue(directory).find_goal(0) == first
    write_data(lambda record, _: record.update(name="Renamed"))
    assert open_catalogue(directory).find_goal(0).product.title == "Renamed"
    (index_path,) = (tmp_path / "cache").rglob("*.sqlite")
    index_path.write_text("not a database" * 100)
    with pytest.raises(Pix2ActError, match="cannot use the index"):
        open_catalogue(directory)


def test_resolving_a_task_builds_no_index_and_starts_no_server(write_data, tmp_path):
    server_count = shop.serve_shop.cache_info().currsize
    task = resolve_single_task(f"webshop:{write_data()}")
    assert not (tmp_path / "cache").exists()
    assert shop.serve_shop.cache_info().currsize == server_count

    get_family(task).prepare_task(task)
    assert len(list((tmp_path / "cache").rglob("*.sqlite"))) == 1
    assert shop.serve_shop.cache_info().currsize == server_count + 1


def test_resolving_the_generated_task_opens_no_shop(monkeypatch):
    monkeypatch.setattr("pix2act.envs.webshop.family._open_source", lambda _: pytest.fail("a shop was opened"))
    assert resolve_single_task("webshop") == "webshop"


def test_the_cache_directory_is_under_xdg_cache_home(tmp_path):
    assert get_cache_directory() == tmp_path / "cache" / "pix2act" / "webshop"


def test_indexing_does_not_hold_the_file_in_memory(write_data):
    directory = write_data(lambda record, _: record.update(unused="x" * 200_000))
    tracemalloc.start()
    try:
        open_catalogue(directory)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < (directory / "items_shuffle.json").stat().st_size / 4


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("items_shuffle.json", None, "has no items_shuffle.json or"),
        ("items_ins_v2.json", None, "has no items_ins_v2.json or"),
        ("items_shuffle.json", b"", "is not valid JSON"),
        ("items_shuffle.json", b'[{"asin": "B', "is not valid JSON"),
        ("items_shuffle.json", b'["\xff"]', "is not valid JSON"),
        ("items_shuffle.json", b"{}", "does not hold a list of products"),
        ("items_shuffle.json", b"[3]", "entry 0 is malformed"),
        ("items_shuffle.json", b'[{"asin": "B1"}]', "entry 0 is malformed: no entry 'small_description'"),
        ("items_shuffle.json", json.dumps([RECORD | {"name": 5}]).encode(), "5 is not a string"),
        ("items_shuffle.json", json.dumps([RECORD | {"pricing": "$free"}]).encode(), "entry 0 is malformed"),
        ("items_ins_v2.json", b"[]", "does not hold an object with ASINs"),
        ("items_ins_v2.json", b'{"B1": {"attributes": "red"}}', "entry 'B1' is malformed: 'red' is not a list"),
        ("items_human_ins.json", b'{"B1": [{}]}', "entry 'B1' is malformed"),
    ],
)
def test_a_malformed_file_is_named_in_one_line_and_leaves_no_index(
    write_data, tmp_path, name, content, expected_message
):
    path = write_data() / name
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(Pix2ActError, match=expected_message) as caught:
        prepare_task(f"webshop:{path.parent}")
    assert name in str(caught.value)
    assert "\n" not in str(caught.value)
    assert not list(tmp_path.rglob("*.sqlite*"))


@pytest.mark.parametrize(
    ("task", "expected_message"),
    [
        ("webshop:", "needs a directory"),
        ("webshop:no/such/directory", "neither a directory"),
        ("webshop:http://", "not a server's address"),
        ("webshop:http://127.0.0.1:port", "not a server's address"),
        ("webshop:http://127.0.0.1?allow=all", r"got allow=all"),
    ],
)
def test_an_invalid_task_name_is_rejected(task, expected_message):
    with pytest.raises(Pix2ActError, match=expected_message):
        resolve_single_task(task)
