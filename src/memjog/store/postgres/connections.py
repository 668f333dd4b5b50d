"""The pool of connections, each thread's transaction, and PostgreSQL's failures as memjog's own."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg_pool import ConnectionPool, PoolTimeout

from memjog.errors import InvalidError, MemjogError, UnavailableError
from memjog.memory.text import one_line, shorten
from memjog.store.locks import BusyError
from memjog.store.postgres import schema

Connection = psycopg.Connection[Any]

MOST_CONNECTIONS = 40
"""As many as the HTTP server has threads, so that no call waits behind those that wait for another scope's lock."""
_WAIT_SECONDS = 3
_DEFAULTS: dict[str, Any] = {
    "application_name": "memjog",
    "connect_timeout": _WAIT_SECONDS,
    "keepalives_idle": 10,
    "target_session_attrs": "read-write",  # a standby refuses every write, and its reads may be stale
    "tcp_user_timeout": 15_000,
}
_SESSION = """
    SET search_path = memjog;
    SET client_encoding = UTF8;
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '5min';  -- frees the locks of a server that has frozen
"""


class Connections:
    """A thread's statements share one connection, and one transaction, for as long as it has asked for them."""

    def __init__(self, url: str) -> None:
        try:
            options = _DEFAULTS | conninfo_to_dict(url)
            self._address = make_conninfo("", **options)
        except (psycopg.ProgrammingError, UnicodeError):  # whose text would quote the address, password and all
            raise InvalidError("The database's address is not like postgresql://USER:PASSWORD@HOST/NAME.") from None
        with _explained(), psycopg.connect(self._address, autocommit=True) as db:
            _prepare(db)
            encoding = db.info.parameter_status("server_encoding")
            if encoding not in ("UTF8", "SQL_ASCII"):
                raise InvalidError(f"The database's encoding is {encoding}, which cannot hold every name. Use UTF8.")
            schema.migrate(db)
        self._must_write = options["target_session_attrs"] == "read-write"
        self._thread = threading.local()
        self._pools: dict[int, ConnectionPool] = {}

    def _pool(self) -> ConnectionPool:
        """This process's own. One inherited through a fork is left untouched, since its sockets are the parent's."""
        pool = self._pools.get(os.getpid()) or self._pools.setdefault(os.getpid(), _new_pool(self._address))
        if pool.closed:
            pool.open()
        return pool

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.close()

    @contextmanager
    def held(self) -> Iterator[Connection]:
        """Only the outermost use turns a failure into memjog's own error.

        Code within passes over those where one file cannot be read, and would then cache or answer something wrong.
        """
        if db := getattr(self._thread, "db", None):
            yield db
            return
        with _explained():
            pool = self._pool()
            db = self._thread.db = self._borrow(pool)
            try:
                yield db
            finally:
                self._thread.db = None
                pool.putconn(db)

    def _borrow(self, pool: ConnectionPool) -> Connection:
        """After a restart or a failover, every connection in the pool may have to go before a new one comes."""
        for _ in range(MOST_CONNECTIONS):
            db = pool.getconn()
            if self._is_usable(db):
                return db
            db.close()
            pool.putconn(db)
        return pool.getconn()

    def _is_usable(self, db: Connection) -> bool:
        try:
            db.execute("")
        except psycopg.OperationalError:
            return False
        return not (self._must_write and db.info.parameter_status("default_transaction_read_only") == "on")

    @contextmanager
    def transaction(self, wait: float) -> Iterator[Connection]:
        """`wait` is how many seconds any one lock is waited for."""
        with self.held() as db, db.transaction():
            db.execute("SELECT set_config('lock_timeout', %s, true)", (f"{max(1, int(wait * 1000))}ms",))
            yield db

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """A transaction that sees the database as it is at its first statement."""
        with self.held() as db, db.transaction():
            db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield

    def lock(self, name: str) -> None:
        """Until the transaction ends."""
        self.execute("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", (name,))

    def try_lock(self, name: str) -> bool:
        return bool(self.execute("SELECT pg_try_advisory_xact_lock(hashtextextended(?, 0))", (name,))[0][0])

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> list[Any]:
        """Parameters are written `?`, as for SQLite."""
        with self.held() as db:
            cursor = db.execute(sql.replace("?", "%s"), parameters, binary=True)
            return cursor.fetchall() if cursor.description else []

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> None:
        with self.held() as db, db.cursor() as cursor:
            cursor.executemany(sql.replace("?", "%s"), rows)

    def stream(self, sql: str) -> Iterator[Any]:
        """The rows a few at a time. Only inside a transaction."""
        with self.held() as db, db.cursor("rows", binary=True) as cursor:
            yield from cursor.execute(sql)


def _new_pool(address: str) -> ConnectionPool:
    return ConnectionPool(
        address,
        kwargs={"autocommit": True},
        configure=_prepare,
        min_size=1,
        max_size=MOST_CONNECTIONS,
        max_idle=60,
        timeout=_WAIT_SECONDS,
        reconnect_timeout=1,  # then the next call tries afresh; the pool's own retries get ever further apart
        open=False,
    )


def _prepare(db: Connection) -> None:
    db.execute(_SESSION)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (errors.LockNotAvailable, errors.DeadlockDetected):
        raise BusyError("that part of the database") from None
    except (psycopg.DataError, errors.ProgramLimitExceeded):
        raise InvalidError("A name or an id is too long for the database, or holds a NUL.") from None
    except PoolTimeout:
        raise UnavailableError("The database does not answer. Try again in a moment.") from None
    except (psycopg.OperationalError, errors.ReadOnlySqlTransaction) as error:
        raise UnavailableError(f"The database is not available: {_first_line(error)}") from None
    except psycopg.Error as error:
        raise MemjogError(f"The database refused: {_first_line(error)}") from None


def _first_line(error: psycopg.Error) -> str:
    """The later ones may quote a row."""
    return shorten(one_line(str(error).partition("\n")[0]), 300).rstrip(".") + "."
