"""Where a memory has gone since a step of history: by memjog's moves, by those that sync brought, or by hand."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from memjog.errors import MemjogError
from memjog.memory.parsing import revision_of
from memjog.store.edits import FileEdit
from memjog.store.history import History
from memjog.store.scope import Scope


class Move(NamedTuple):
    removal: FileEdit
    arrival: FileEdit


class Trail(NamedTuple):
    """A memory's place, and the bytes that it has there if nothing but moves have changed it."""

    scope: Scope
    name: str
    data: bytes | None


class Trails:
    """It remembers what it has read, so it serves one act under the write lock."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._moves: dict[int, dict[tuple[str, str], Move]] = {}
        self._names: dict[str, dict[str, str]] = {}

    def moves(self, step: int) -> dict[tuple[str, str], Move]:
        """The step's moves, by the scope's address and the name that each memory left."""
        if step not in self._moves:
            found = _paired(self._history.edits(step), self._history.action(step))
            self._moves[step] = {(move.removal.scope.address, move.removal.name): move for move in found}
        return self._moves[step]

    def follow(self, trail: Trail, step: int) -> Trail:
        """Through the moves that history has after the step."""
        while later := self._history.later_removal(step, trail.scope, trail.name):
            step = later
            if move := self.moves(step).get((trail.scope.address, trail.name)):
                data = move.arrival.after if trail.data == move.removal.before else trail.data
                trail = Trail(move.arrival.scope, move.arrival.name, data)
        return trail

    def renamed_by_hand(self, scope: Scope, name: str) -> str | None:
        """The name of a file that history does not know, and that is to the byte what was last written to `name`."""
        last = self._history.last_written(scope, name)
        if last is None:
            return None
        if scope.key not in self._names:
            self._names[scope.key] = _names_by_revision(scope)
        found = self._names[scope.key].get(revision_of(last))
        return found if found and self._history.last_written(scope, found) is None else None


def _paired(edits: list[FileEdit], action: str) -> list[Move]:
    removals = [edit for edit in edits if edit.after is None]
    arrivals = [edit for edit in edits if edit.before is None]
    if len(removals) == len(arrivals) == 1 and action in ("move", "undo"):  # which may have rewritten links in it
        return [Move(removals[0], arrivals[0])]
    by_content = {edit.after: edit for edit in arrivals}
    return [Move(edit, by_content.pop(edit.before)) for edit in removals if edit.before in by_content]


def _names_by_revision(scope: Scope) -> dict[str, str]:
    names = {}
    for file in scope.scan().stamps:
        with suppress(MemjogError, OSError):
            names[revision_of(scope.read(file) or b"")] = file.removesuffix(".md")
    return names
