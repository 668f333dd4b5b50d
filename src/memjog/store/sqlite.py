"""The parts of `sqlite3` that the hook uses. The package itself imports `datetime`, a twentieth of the hook's time."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import SQLITE_BUSY, SQLITE_LOCKED, Connection, DatabaseError, Error, OperationalError, connect
else:
    from _sqlite3 import SQLITE_BUSY, SQLITE_LOCKED, Connection, DatabaseError, Error, OperationalError, connect

__all__ = ["SQLITE_BUSY", "SQLITE_LOCKED", "Connection", "DatabaseError", "Error", "OperationalError", "connect"]
