"""Moving memory between a home and PostgreSQL."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from memjog.api.access import Access
from memjog.errors import InvalidError
from memjog.store.postgres import open_database

if TYPE_CHECKING:
    from memjog.store.postgres.storage import DatabaseStorage
    from memjog.store.postgres.transfer import Copied


class Database:
    """For the person alone, on a `Memjog` that was given a `database`."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def load(self) -> Copied:
        """Copy the home in, whole or not at all. The database must hold no memory yet."""
        storage = self._storage("load a home into the database")
        from memjog.store.postgres import transfer

        return transfer.load(self._access.home, storage)

    def dump(self, to: str | os.PathLike[str]) -> Copied:
        """Write the database out as a home, in a folder that is new or empty."""
        storage = self._storage("dump the database")
        from memjog.store.postgres import transfer

        return transfer.dump(storage, os.path.abspath(os.path.expanduser(to)))

    def _storage(self, action: str) -> DatabaseStorage:
        self._access.workspace({}).require_person(action)
        if not self._access.database:
            raise InvalidError("No database is named. Set MEMJOG_DATABASE_URL, or give --database URL.")
        return open_database(self._access.database)
