"""A shop's products and goals, looked up in an index that is built once and cached."""

import hashlib
import re
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache, lru_cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from pix2act.envs.webshop import index
from pix2act.envs.webshop.generated import generate_source
from pix2act.envs.webshop.goals import Goal, Splits, create_goal
from pix2act.envs.webshop.products import Product
from pix2act.envs.webshop.sources import find_data_files, read_source
from pix2act.errors import Pix2ActError
from pix2act.system.files import write_atomically

MAX_RESULTS = 50
_MAX_QUERY_WORDS = 100
_STOP_WORDS = re.compile(  # Lucene's, which the official search uses
    "a|an|and|are|as|at|be|but|by|for|if|in|into|is|it|no|not|of|on|or|such|that|the|their|then|there|these|they|this"
    "|to|was|will|with|s"
)
_GOAL_QUERY = (
    "SELECT products.fields, requests.fields, choice "
    "FROM goals JOIN requests ON requests.id = request JOIN products USING (asin)"
)


class Catalogue:
    """Reads what `write_index` wrote. Each thread calls `connect` once, so that long searches run concurrently."""

    def __init__(self, connect: Callable[[], sqlite3.Connection]) -> None:
        self._connect = connect
        self._thread_local = threading.local()
        self.splits = Splits(*self._database.execute("SELECT * FROM splits").fetchone())
        self._rank_products_cached = lru_cache(maxsize=1024)(self._rank_products)  # a tree search repeats its queries

    def find_product(self, asin: str) -> Product | None:
        row = self._database.execute("SELECT fields FROM products WHERE asin = ?", (asin,)).fetchone()
        return index.load_product(row[0]) if row else None

    def find_goal(self, number: int) -> Goal | None:
        row = self._database.execute(f"{_GOAL_QUERY} WHERE number = ?", (number,)).fetchone()
        return _load_goal(*row) if row else None

    def iterate_goals(self) -> Iterator[Goal]:
        return (_load_goal(*row) for row in self._database.execute(f"{_GOAL_QUERY} ORDER BY number"))

    def search_products(self, query: str) -> tuple[str, ...]:
        """The ASINs of the best products for any of the query's words, by BM25."""
        words = [word for word in re.findall(r"[^\W_]+", query.lower()) if not _STOP_WORDS.fullmatch(word)]
        # In quotes, a word is never an operator of the query language.
        return (
            self._rank_products_cached(" OR ".join(f'"{word}"' for word in words[:_MAX_QUERY_WORDS])) if words else ()
        )

    @property
    def _database(self) -> sqlite3.Connection:
        if not hasattr(self._thread_local, "database"):
            self._thread_local.database = self._connect()
        return self._thread_local.database

    def _rank_products(self, expression: str) -> tuple[str, ...]:
        ranking_query = (
            "SELECT rowid AS id, bm25(search) AS cost FROM search WHERE search MATCH ? ORDER BY cost, id LIMIT ?"
        )
        rows = self._database.execute(
            f"SELECT asin FROM ({ranking_query}) JOIN products USING (id) ORDER BY cost, id", (expression, MAX_RESULTS)
        )
        return tuple(asin for (asin,) in rows)


@cache
def get_generated_catalogue() -> Catalogue:
    database = _connect(":memory:")
    index.write_index(database, generate_source(), quiet=True)
    return Catalogue(lambda: database)


def get_cache_directory() -> Path:
    return user_cache_path("pix2act", appauthor=False) / "webshop"


def open_catalogue(directory: Path) -> Catalogue:
    """The catalogue in a directory of the official files. Builds their index unless an up-to-date one is cached."""
    paths = find_data_files(directory)
    versions = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    index_directory = get_cache_directory() / _compute_digest(str(directory))
    index_path = index_directory / f"{_compute_digest([index.VERSION, versions])}.sqlite"
    index_directory.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(index_directory / ".lock"):  # one rank builds the index and the others wait
            if not index_path.exists():
                for outdated_path in index_directory.glob("*.sqlite*"):
                    outdated_path.unlink()
                with write_atomically(index_path) as temporary_path, closing(_connect(temporary_path)) as database:
                    index.write_index(database, read_source(paths))
            return Catalogue(lambda: _connect(index_path))
    except sqlite3.Error as error:
        raise Pix2ActError(f"cannot use the index {index_path} ({error}); remove it, or set XDG_CACHE_HOME") from error


def _connect(path: Path | str) -> sqlite3.Connection:
    # Threads that share a connection must not share its prepared statements.
    return sqlite3.connect(path, check_same_thread=False, cached_statements=0)


def _compute_digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _load_goal(product: str, request: str, choice: int) -> Goal:
    return create_goal(index.load_product(product), index.load_request(request), choice)
