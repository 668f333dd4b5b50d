"""Everything durable in one PostgreSQL database, on which any number of servers can stand."""

from __future__ import annotations

import atexit
from importlib.util import find_spec
from threading import Lock
from typing import TYPE_CHECKING

from memjog.errors import MemjogError

if TYPE_CHECKING:
    from memjog.store.postgres.storage import DatabaseStorage

_open: dict[str, DatabaseStorage] = {}
_opening = Lock()


def require_driver() -> None:
    if not (find_spec("psycopg") and find_spec("psycopg_pool")):
        raise MemjogError("PostgreSQL needs the `postgres` extra. Run: pip install 'memjog[postgres]'")


def open_database(url: str) -> DatabaseStorage:
    """The storage at that address, with its tables up to date. A process keeps one pool of connections to it."""
    with _opening:
        if url not in _open:
            require_driver()
            from memjog.store.postgres.storage import DatabaseStorage

            _open[url] = DatabaseStorage(url)
        return _open[url]


@atexit.register
def close_databases() -> None:
    while _open:
        _open.popitem()[1].close()
