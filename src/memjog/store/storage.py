"""The one seam between memjog and where it keeps things: the folders of a home, or PostgreSQL."""

from __future__ import annotations

from abc import ABC, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from contextlib import AbstractContextManager
    from typing import Any, Protocol

    from memjog.store.caller import Caller
    from memjog.store.edits import FileEdit
    from memjog.store.history import History
    from memjog.store.scope import Scope
    from memjog.store.versions import RecordFormat

    ReceiptRow = tuple[float, str, str, str, str, str, str, int, str, str]
    """At, context, event, outcome, name, scope, rung, tokens, reason and action."""

    class OpenRun(Protocol):
        """A run that this thread has to itself. Its state is JSON text, under a context and a key."""

        def get(self, context: str, key: str) -> str | None: ...
        def clear(self, context: str) -> None: ...
        def commit(self, state: Mapping[tuple[str, str], str], receipts: Sequence[ReceiptRow]) -> bool:
            """Nothing lasts without it. Returns whether it could be kept."""

    class Runs(Protocol):
        """What is kept of each run: its state and its receipts."""

        def open(self, session: str) -> AbstractContextManager[OpenRun | None]:
            """This puts a run's parallel tool calls in order. None if there is no session, or it cannot be had."""

        def recorded(self, key: str) -> Iterator[tuple[str, float, str | None]]:
            """For each run, newest first: its label, when it last changed, and its first state under the key."""

        def receipts(self, session: str) -> list[ReceiptRow]:
            """Oldest first."""

        def pulse(self) -> str:
            """Differs whenever any run has changed."""

        def prune(self, cutoff: float, session: str) -> bool:
            """Drop the other runs and `session` scopes that are unchanged since then. Returns whether a scope went."""

        def erase(self, names_it: Callable[[object], bool]) -> None:
            """Drop the receipts and the state that name a memory, and the words that may have jogged it."""


class Storage(ABC):
    """Memories, their history and the records beside them. It is safe to share between threads.

    Everything goes by a key, which is its path in a home, with `/` between the parts.
    """

    is_local: bool
    """Whether it lies on this machine's disk. Only then can there be checkouts, links and scopes in other folders."""
    runs: Runs

    @abstractmethod
    def path(self, key: str) -> str:
        """What to call that place in a result or a message."""

    @abstractmethod
    def scope(self, name: str, key: str, address: str = "") -> Scope: ...

    @abstractmethod
    def read(self, key: str) -> bytes | None: ...

    @abstractmethod
    def write(self, key: str, data: bytes) -> None: ...

    @abstractmethod
    def remove(self, key: str) -> bool:
        """Returns whether it was this call that removed it."""

    @abstractmethod
    def children(self, key: str) -> list[str]:
        """The names in that folder that are not hidden, sorted."""

    @abstractmethod
    def has_folder(self, key: str) -> bool: ...

    @abstractmethod
    def written_at(self, key: str) -> int:
        """In nanoseconds since the epoch; 0 if there is no such record."""

    @abstractmethod
    def recover(self) -> None:
        """Settle what a writer that was killed has left half done, if that can be done now. It is cheap to ask."""

    @abstractmethod
    def connected(self) -> AbstractContextManager[object]:
        """Enter it around an operation, before any other lock, so that none is held while waiting for a connection."""

    @abstractmethod
    def write_lock(self, wait: float) -> AbstractContextManager[object]:
        """Held by whatever changes something. `wait` is how many seconds it waits for another writer."""

    @abstractmethod
    def claim(self, what: Scope | str) -> None:
        """Keep other writers from a scope or a key until the write lock is let go. Call it before reading there."""

    @abstractmethod
    def history(self) -> AbstractContextManager[History]:
        """For reading, which leaves no trace where there is no history yet."""

    @abstractmethod
    def writable_history(self) -> AbstractContextManager[History]:
        """Under the write lock. Whatever a writer that was killed had left half done is settled first."""

    @abstractmethod
    def land(
        self, history: History, action: str, by: Caller, edits: Sequence[FileEdit], undoes: int | None
    ) -> tuple[int, list[str]]:
        """Make all of the edits as one step, or none. Returns the step, and sentences on anything unusual."""

    @abstractmethod
    def expect_more(self, step: int | None) -> None:
        """Until this is called with None, that step lacks parts, and is rolled back if its writer stops."""

    @abstractmethod
    def erase(self, removals: Sequence[FileEdit]) -> None:
        """Remove files and their lines in MEMORY.md, with no step in history. The caller has claimed their scopes."""

    def record(self, format: RecordFormat, key: str) -> dict[str, Any]:
        """An empty one if there is none."""
        return format.parse(self.read(key), self.path(key))

    def keep(self, format: RecordFormat, key: str, record: Mapping[str, Any]) -> None:
        self.write(key, format.dump(record))
