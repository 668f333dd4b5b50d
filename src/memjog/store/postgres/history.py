"""History in the database."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from memjog.store.history import History, Statements
from memjog.store.postgres.connections import Connections


class DatabaseHistory(History):
    """It changes within the writer's transaction, so nobody ever sees a pending step."""

    def __init__(self, db: Connections) -> None:
        self._db = db

    def transaction(self) -> AbstractContextManager[Statements]:
        return nullcontext(self._db)

    def _insert_step(self, sql: str, row: Sequence[object]) -> int:
        return int(self._db.execute(f"{sql} RETURNING id", row)[0][0])

    def next_step(self) -> int:
        return int(self._rows("SELECT last_value + is_called::int FROM steps_id_seq")[0][0])
