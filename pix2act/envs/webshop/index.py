"""Writes a catalogue into SQLite: products, a full-text index and numbered goals. Nothing large is held in memory."""

import json
import random
import sqlite3
from dataclasses import astuple

from pix2act.envs.webshop.goals import Splits, count_choices
from pix2act.envs.webshop.products import (
    Product,
    Request,
    parse_attributes,
    parse_human_requests,
    parse_product,
    parse_synthetic_requests,
)
from pix2act.envs.webshop.sources import CatalogueSource, Records
from pix2act.system.progress import create_progress_bar

VERSION = 1  # increment when the schema or its content changes, to invalidate cached indexes

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE products (id INTEGER PRIMARY KEY, asin TEXT UNIQUE, fields TEXT);
CREATE VIRTUAL TABLE search USING fts5(text, content='', tokenize='porter unicode61');
CREATE TABLE requests (id INTEGER PRIMARY KEY, asin TEXT, is_human INTEGER, fields TEXT);
CREATE TABLE goals (number INTEGER PRIMARY KEY, request INTEGER, choice INTEGER);
CREATE TABLE splits (test INTEGER, development INTEGER, training INTEGER);
CREATE TEMP TABLE attributes (asin TEXT PRIMARY KEY, list TEXT);
CREATE TEMP TABLE candidates (split INTEGER, sort_key REAL, request INTEGER, choice INTEGER);
"""
_OFFICIAL_SHUFFLE_SEED = 233
_SPLIT_FRACTIONS = (0.2, 0.1, 0.7)  # of products, in the order of `Splits`
_MAX_GOALS_PER_PRODUCT = 2000


def write_index(database: sqlite3.Connection, source: CatalogueSource, quiet: bool = False) -> None:
    database.executescript(_SCHEMA)
    _add_instructions(database, source)
    _add_products(database, source.products, quiet)
    splits = _number_human_goals(database) or _number_synthetic_goals(database)
    database.execute("INSERT INTO splits VALUES (?, ?, ?)", astuple(splits))
    database.commit()


def load_product(fields: str) -> Product:
    return Product(**json.loads(fields))


def load_request(fields: str) -> Request:
    return Request(**json.loads(fields))


def _add_instructions(database: sqlite3.Connection, source: CatalogueSource) -> None:
    def insert_requests(asin: str, requests: list[Request]) -> None:
        rows = [(asin, request.options is not None, json.dumps(vars(request))) for request in requests]
        database.executemany("INSERT INTO requests VALUES (NULL, ?, ?, ?)", rows)

    for asin, entry in source.attributes.entries:
        with source.attributes.report_malformed_entry(asin):
            database.execute("REPLACE INTO attributes VALUES (?, ?)", (asin, json.dumps(parse_attributes(entry))))
            insert_requests(asin, parse_synthetic_requests(entry))
    for asin, entries in source.human_requests.entries:
        with source.human_requests.report_malformed_entry(asin):
            insert_requests(asin, parse_human_requests(entries))


def _add_products(database: sqlite3.Connection, records: Records, quiet: bool) -> None:
    with create_progress_bar("Indexing WebShop", None, "product", hidden=quiet) as bar:
        for position, record in records.entries:
            bar.update()
            with records.report_malformed_entry(position):
                asin = record["asin"]
                if asin == "nan" or len(asin) > 10:  # invalid records, which the official server also skips
                    continue
                attributes_row = database.execute("SELECT list FROM attributes WHERE asin = ?", (str(asin),)).fetchone()
                product = parse_product(record, json.loads(attributes_row[0]) if attributes_row else [])
                row = (position, asin, json.dumps(vars(product)))
                if database.execute("INSERT OR IGNORE INTO products VALUES (?, ?, ?)", row).rowcount:
                    database.execute("INSERT INTO search (rowid, text) VALUES (?, ?)", (position, product.search_text))


def _number_human_goals(database: sqlite3.Connection) -> Splits | None:
    """In the official server's order, unless there are too few for the official splits."""
    request_rows = database.execute(
        "SELECT requests.id FROM requests JOIN products USING (asin) WHERE is_human ORDER BY products.id, requests.id"
    ).fetchall()
    splits = Splits.from_official_count(len(request_rows))
    if splits.training < 1:
        return None
    random.Random(_OFFICIAL_SHUFFLE_SEED).shuffle(request_rows)
    rows = ((number, request) for number, (request,) in enumerate(request_rows))
    database.executemany("INSERT INTO goals VALUES (?, ?, 0)", rows)
    return splits


def _number_synthetic_goals(database: sqlite3.Connection) -> Splits:
    """A product's goals are all in one split, which depends only on its ASIN. Each split is shuffled."""
    sizes = [0, 0, 0]
    query = "SELECT requests.id, products.fields FROM requests JOIN products USING (asin) WHERE NOT is_human"
    for request, fields in database.execute(query):
        product = load_product(fields)
        rng = random.Random(f"goals {product.asin}")
        (split,) = rng.choices(range(3), _SPLIT_FRACTIONS)
        count = count_choices(product)
        choices = rng.sample(range(count), min(count, _MAX_GOALS_PER_PRODUCT))
        rows = [(split, rng.random(), request, choice) for choice in choices]
        database.executemany("INSERT INTO candidates VALUES (?, ?, ?, ?)", rows)
        sizes[split] += len(rows)
    database.execute(
        "INSERT INTO goals SELECT row_number() OVER (ORDER BY split, sort_key) - 1, request, choice FROM candidates"
    )
    return Splits(*sizes)
