"""Products and their instructions, parsed from the records of WebShop's data files."""

import random
import re
from dataclasses import dataclass
from typing import Any

_DEFAULT_PRICE = 100.0


@dataclass(frozen=True)
class Product:
    """`price_tag` is what pages show, and may be a range; `price` is what a purchase costs."""

    asin: str
    title: str
    description: str
    features: list[str]
    options: dict[str, list[str]]
    attributes: list[str]
    price: float
    price_tag: str
    query: str
    categories: list[str]

    @property
    def search_text(self) -> str:
        options = (f"{name} {' '.join(values)}" for name, values in self.options.items())
        return " ".join([self.title, self.description, *self.features[:1], *options])


@dataclass(frozen=True)
class Request:
    """An instruction without its price cap. `options` is None if each combination of options is a goal."""

    text: str
    attributes: list[str]
    options: list[str] | None


def parse_product(record: dict[str, Any], attributes: list[str]) -> Product:
    """From an entry of `items_shuffle.json`. Raises KeyError, TypeError, ValueError or AttributeError if malformed."""
    asin, features = _require_string(record["asin"]), record["small_description"]
    amounts = [float(re.sub(r"[^\d.]", "", amount)) for amount in (record.get("pricing") or "").split("$")[1:3]]
    amounts = amounts or [_DEFAULT_PRICE]
    options = {
        name.lower(): [_require_string(choice["value"]).strip().replace("/", " | ").lower() for choice in choices]
        for name, choices in (record["customization_options"] or {}).items()
        if choices is not None
    }
    return Product(
        asin=asin,
        title=_require_string(record["name"]),
        description=_require_string(record["full_description"] or ""),
        features=_require_strings(features if isinstance(features, list) else [features or ""]),
        options=options,
        attributes=attributes,
        price=random.Random(f"price {asin}").uniform(amounts[0], amounts[-1]),
        price_tag=" to ".join(f"${amount:.2f}" for amount in amounts),
        query=_require_string(record["query"]).lower().strip(),
        categories=[category.strip() for category in _require_string(record["product_category"]).split("\u203a")],
    )


def parse_attributes(entry: dict[str, Any]) -> list[str]:
    """From a value of `items_ins_v2.json`."""
    return _require_strings(entry.get("attributes", []))


def parse_synthetic_requests(entry: dict[str, Any]) -> list[Request]:
    """From a value of `items_ins_v2.json`."""
    if not entry.get("instruction"):
        return []
    return [Request(_require_string(entry["instruction"]), _require_strings(entry["instruction_attributes"]), None)]


def parse_human_requests(entries: list[dict[str, Any]]) -> list[Request]:
    """From a value of `items_human_ins.json`. Like the official server, it skips those without attributes."""
    return [
        Request(
            _require_string(entry["instruction"]).strip("."),
            _require_strings(attributes),
            _require_strings(entry["instruction_options"]),
        )
        for entry in entries
        if (attributes := entry["instruction_attributes"])
    ]


def _require_string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r:.40} is not a string")
    return value


def _require_strings(values: object) -> list[str]:
    if not isinstance(values, list):
        raise TypeError(f"{values!r:.40} is not a list")
    return [_require_string(value) for value in values]
