"""Proposals on trial: new memories that reach a project's agents while they wait for the person.

They stay in the inbox, and are read from there as one more scope. A record for each project says which of them are on
trial in it, and for whom. So whatever takes a proposal out of the inbox also ends its trial.
"""

from __future__ import annotations

import io
import os
from contextlib import suppress
from functools import cached_property

from memjog.errors import MemjogError
from memjog.store.proposal_records import INBOX, PROPOSAL, id_of
from memjog.store.scope import Scan, Scope
from memjog.store.versions import RecordFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator
    from typing import BinaryIO

    from memjog.store.reading import Loaded
    from memjog.store.storage import Storage

TRIAL = "trial"
_TRIALS = RecordFormat({"reach": dict})
_SETTLED_KEPT = 20
"""So many of the latest stay on record when they are settled, in case that is undone."""


def on_record(storage: Storage, project: str) -> dict[str, str]:
    """By each proposal's key, the address of the scope whose readers it reaches. Some may have been settled."""
    try:
        return {key: str(reach) for key, reach in storage.record(_TRIALS, _key(project)).get("reach", {}).items()}
    except (MemjogError, OSError):
        return {}  # they wait all the same, and the next trial writes the record anew


def begin(storage: Storage, project: str, key: str, reach: str) -> None:
    """The caller holds the write lock."""
    earlier = on_record(storage, project)
    latest = list(earlier)[-_SETTLED_KEPT:]
    kept = {other: its for other, its in earlier.items() if other in latest or storage.written_at(other)}
    storage.keep(_TRIALS, _key(project), {"reach": kept | {key: reach}})


def _key(project: str) -> str:
    return f"trials/{project}.json"


class TrialScope(Scope):
    """What is on trial for one who reads the scopes with these addresses. Each file is a proposal, named by its id."""

    on_trial = True

    def __init__(self, storage: Storage, project: str, addresses: Callable[[], Collection[str]]) -> None:
        super().__init__(TRIAL, storage.path(INBOX), project=project)
        self._storage, self._scan = storage, Scan()
        self._keys: dict[str, str] = {}
        self._reaches: set[str] = set()
        trials = on_record(storage, project) if project else {}
        readable = addresses() if trials else ()
        for key, reach in trials.items():
            if reach in readable:
                self._add(key, reach)

    def _add(self, key: str, reach: str) -> None:
        file = f"{id_of(key)}.md"
        with suppress(OSError):  # it has been settled
            self._scan.add(file, os.stat(self._storage.path(key)))
            self._keys[file] = key
            self._reaches.add(reach)

    @property
    def key(self) -> str:
        return f"{TRIAL}:{self.folder}:{self.project}:{' '.join(sorted(self._reaches))}"

    @property
    def writable(self) -> bool:
        return False

    def scan(self) -> Scan:
        return self._scan

    def digest(self) -> int:
        return self._scan.digest

    def path(self, file: str) -> str:
        """For a proposal's file, or the file that its memory would be, the record in the inbox."""
        key = self._keys.get(file)
        if not key and file.endswith(".md"):
            key = self._keys_by_memory.get(file.removesuffix(".md"))
        return self._storage.path(key) if key else super().path(file)

    @cached_property
    def _keys_by_memory(self) -> dict[str, str]:
        return {self._proposed(file)[0]: key for file, key in self._keys.items()}

    def _proposed(self, file: str) -> tuple[str, bytes | None]:
        """The memory's name and file. A proposal that is damaged, or was settled just now, has neither."""
        with suppress(MemjogError, OSError, LookupError, TypeError, AttributeError):
            proposed = self._storage.record(PROPOSAL, self._keys[file])["edits"][0]
            return proposed["name"], proposed["text"].encode()
        return "", None

    def read(self, file: str) -> bytes | None:
        return self._proposed(file)[1]

    def open(self, file: str) -> BinaryIO:
        return io.BytesIO(self.read(file) or b"")

    def load(self, files: Iterable[str], hints: dict[str, str]) -> Iterator[Loaded]:
        from dataclasses import replace

        from memjog.store import reading

        for file in files:
            name, data = self._proposed(file)
            if data is None:
                yield reading.Loaded(file)
                continue
            written = self._storage.written_at(self._keys[file]) / 1e9
            loaded = reading.parsed(f"{name}.md", self.path(file), "", self.exists, data, written)
            yield replace(loaded, file=file, memories=[replace(memory, pinned=False) for memory in loaded.memories])
