"""Every version that the writer replaced, in steps that can be undone."""

from __future__ import annotations

import difflib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Protocol

from memjog.errors import InvalidError
from memjog.memory.cues import differ_only_in_cues
from memjog.memory.parsing import fingerprint, now, revision_of
from memjog.memory.text import BOM, decode, fold, with_lf
from memjog.redaction import redact
from memjog.store.caller import Caller
from memjog.store.edits import FileEdit
from memjog.store.lineage import Lineage, lineages
from memjog.store.scope import Scope

_MOST_CUE_STEPS = 20
"""How far back a text's author is sought. Past that, it counts as the person's."""
STEP_COLUMNS = "at, action, role, host, project, pending, undoes, undone"
CHANGE_COLUMNS = "step, scope, project, folder, repository, name, key, before, after, entry_number, entry"


@dataclass(frozen=True)
class Change:
    """What a step did to one memory. `before` and `after` are revisions, empty where there was no file."""

    name: str
    scope: str
    before: str
    after: str
    diff: str


@dataclass(frozen=True)
class Step:
    """One act of the writer, which one undo takes back."""

    id: int
    at: str
    action: str
    by: str
    undone: bool
    changes: tuple[Change, ...]
    undoes: int = 0
    """The step that an undo took back."""
    files: int = 0
    """How many files it changed. `changes` has fewer in the history of one memory or scope."""
    note: str = ""
    """From `undo`, if it found nothing left to change: a sentence that says so."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"changes": [asdict(change) for change in self.changes]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Step:
        changes = tuple(Change(c["name"], c["scope"], c["before"], c["after"], c["diff"]) for c in data["changes"])
        known = {key: data[key] for key in cls.__dataclass_fields__ if key != "changes"}
        return cls(changes=changes, **known)


class KeptChange(NamedTuple):
    """A change as it is kept: a file's whole bytes, or None where there was no file."""

    row: int
    step: int
    scope: str
    folder: str
    name: str
    before: bytes | None
    after: bytes | None


def diff(name: str, before: bytes | None, after: bytes | None) -> str:
    """A unified diff, with secrets redacted."""
    lines = difflib.unified_diff(_lines(before), _lines(after), f"a/{name}.md", f"b/{name}.md", lineterm="")
    return "\n".join(lines)


def _lines(data: bytes | None) -> list[str]:
    try:
        return redact(with_lf(decode(data or b"")[0].removeprefix(BOM)))[0].splitlines()
    except InvalidError:
        return ["(not text)"]


class Statements(Protocol):
    """What history needs of a database connection. Parameters are written `?`."""

    def execute(self, sql: str, parameters: Sequence[Any] = ..., /) -> Iterable[Any]: ...
    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> object: ...


class History(ABC):
    """Its SQL serves SQLite and PostgreSQL alike. Whatever changes it holds the write lock."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[Statements]: ...

    @abstractmethod
    def _insert_step(self, sql: str, row: Sequence[object]) -> int:
        """Returns the number that the step got."""

    @abstractmethod
    def next_step(self) -> int:
        """The number that the next step will get, if no other writer comes first."""

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        with self.transaction() as db:
            return list(db.execute(sql, parameters))

    def begin(self, action: str, caller: Caller, edits: Sequence[FileEdit], undoes: int | None = None) -> int:
        """Keep the old versions, before any file is touched. The step is pending until `finish` or `abandon`."""
        project = next((edit.scope.project for edit in edits if edit.scope.project), "")
        with self.transaction() as db:
            row = (now(), action, caller.role, caller.host, project, True, undoes, False)
            step = self._insert_step(f"INSERT INTO steps ({STEP_COLUMNS}) VALUES ({_marks(row)})", row)
            sql = f"INSERT INTO changes ({CHANGE_COLUMNS}) VALUES ({_marks(CHANGE_COLUMNS.split())})"
            db.executemany(sql, (_row(step, edit) for edit in edits))
        return step

    def finish(self, step: int) -> None:
        with self.transaction() as db:
            db.execute("UPDATE steps SET pending = FALSE WHERE id = ?", (step,))
            # Undoing an undo brings back what that had undone, and so on down the chain.
            states = [(distance % 2 == 0, earlier) for distance, earlier in enumerate(_undo_chain(db, step)[1:])]
            db.executemany("UPDATE steps SET undone = ? WHERE id = ?", states)

    def undo_chain(self, step: int) -> list[int]:
        """The step, the one that it undid, and so on, back to one that is no undo."""
        with self.transaction() as db:
            return _undo_chain(db, step)

    def join(self, step: int, earlier: int) -> None:
        """Make a finished step a part of an earlier one, which touched none of its files."""
        with self.transaction() as db:
            db.execute("UPDATE changes SET step = ? WHERE step = ?", (earlier, step))
            project = "(SELECT max(project) FROM steps WHERE id IN (?, ?))"
            db.execute(f"UPDATE steps SET project = {project} WHERE id = ?", (step, earlier, earlier))
            db.execute("DELETE FROM steps WHERE id = ?", (step,))

    def abandon(self, step: int, kept: Iterable[FileEdit] = ()) -> None:
        """Drop a step that did not happen. The `kept` edits stay, as a step that has undone nothing."""
        places = {(edit.scope.address, edit.name) for edit in kept}
        with self.transaction() as db:
            changes = list(db.execute("SELECT rowid, scope, name FROM changes WHERE step = ?", (step,)))
            dropped = [(row,) for row, scope, name in changes if (scope, name) not in places]
            db.executemany("DELETE FROM changes WHERE rowid = ?", dropped)
            db.execute("UPDATE steps SET pending = FALSE WHERE id = ?", (step,))
            if not places:
                db.execute("DELETE FROM steps WHERE id = ?", (step,))

    def pending(self) -> list[int]:
        return [step for (step,) in self._rows("SELECT id FROM steps WHERE pending")]

    def edits(self, step: int) -> list[FileEdit]:
        """The step's edits, each with its scope where it was at the time."""
        edits = []
        for row in self._rows(f"SELECT {CHANGE_COLUMNS} FROM changes WHERE step = ? ORDER BY rowid", step):
            _, address, project, folder, repository, name, _, before, after, number, entry = row
            label = "session" if address.startswith("session:") else address
            scope = Scope(label, folder, project=project, repository=repository, address=address)
            edits.append(FileEdit(scope, name, before, after, entry and (number, entry)))
        return edits

    def later_removal(self, step: int, scope: Scope, name: str) -> int | None:
        """The first step after that one which removed the file, as a move does too."""
        sql = (
            "SELECT min(step) FROM changes"
            " WHERE key = ? AND name = ? AND scope = ? AND project = ? AND step > ? AND after IS NULL"
        )
        found: int | None = self._rows(sql, fold(name), name, scope.address, scope.project, step)[0][0]
        return found

    def last_written(self, scope: Scope, name: str) -> bytes | None:
        """None if the writer last removed the file, or never wrote it."""
        sql = "SELECT after FROM changes WHERE key = ? AND name = ? AND scope = ? AND project = ? ORDER BY step DESC"
        rows = self._rows(f"{sql} LIMIT 1", fold(name), name, scope.address, scope.project)
        return rows[0][0] if rows else None

    def action(self, step: int) -> str:
        return str(self._rows("SELECT action FROM steps WHERE id = ?", step)[0][0])

    def undoable(self, project: str, scopes: Sequence[str] | None = None) -> int | None:
        """The latest step, in this project or in none and wholly in `scopes`, that is no undo and was not undone."""
        sql = "SELECT id FROM steps WHERE project IN ('', ?) AND NOT (pending OR undone) AND undoes IS NULL"
        if scopes is not None:
            sql += f" AND id IN (SELECT step FROM changes WHERE scope IN ({_marks(scopes)}))"
            sql += f" AND NOT EXISTS (SELECT 1 FROM changes WHERE step = id AND scope NOT IN ({_marks(scopes)}))"
        rows = self._rows(f"{sql} ORDER BY id DESC LIMIT 1", project, *scopes or (), *scopes or ())
        return next((step for (step,) in rows), None)

    def mark_undone(self, step: int) -> None:
        self._rows("UPDATE steps SET undone = TRUE WHERE id = ?", step)

    def steps(
        self,
        project: str,
        *,
        name: str = "",
        scopes: Sequence[str] | None = None,
        within: Sequence[str] | None = None,
        step: int = 0,
        name_part: str = "",
        by: Caller | None = None,
        limit: int,
    ) -> list[Step]:
        """Newest first, narrowed to one memory under any of its names, some scopes or one step if those are given.

        A memory is followed through its moves only `within` those scopes, if any are given. `name_part` and `by` keep
        the steps that changed a memory with that in its name, and those of one author.
        """
        tests: dict[str, Sequence[object]] = {"c.project IN ('', ?) AND NOT pending": [project]}
        if name:
            own = [row for lineage in self.lineages(project, name, within) for row in lineage.rows]
            tests[f"c.rowid IN ({_numbers(own)})"] = []
        if scopes is not None:
            tests[f"scope IN ({_marks(scopes)})"] = scopes
        if step:
            tests["id = ?"] = [step]
        if name_part:
            test = "id IN (SELECT step FROM changes WHERE replace(key, ?, '') <> key)"
            tests[test] = [fold(name_part)]
        if by:
            tests["role = ? AND host = ?"] = [by.role, by.host]
        source = f"FROM steps JOIN changes c ON step = id WHERE {' AND '.join(tests)}"
        given = [value for values in tests.values() for value in values]
        sql = f"SELECT DISTINCT id, at, action, role, host, undone, undoes {source} ORDER BY id DESC LIMIT ?"
        steps = []
        for id, at, action, role, host, undone, undoes in self._rows(sql, *given, limit):
            rows = self._rows(f"SELECT name, scope, before, after {source} AND id = ? ORDER BY c.rowid", *given, id)
            changes = tuple(Change(n, s, _revision(b), _revision(a), diff(n, b, a)) for n, s, b, a in rows)
            ((files,),) = self._rows("SELECT count(*) FROM changes WHERE step = ?", id)
            steps.append(Step(id, at, action, str(Caller(role, host)), bool(undone), changes, undoes or 0, files))
        return steps

    def authors(self, project: str) -> list[Caller]:
        sql = "SELECT DISTINCT role, host FROM steps WHERE project IN ('', ?) AND NOT pending ORDER BY role, host"
        return [Caller(role, host) for role, host in self._rows(sql, project)]

    def lineages(self, project: str, name: str, scopes: Sequence[str] | None = None) -> list[Lineage]:
        source = "FROM changes c JOIN steps ON step = id WHERE c.project IN ('', ?) AND NOT pending"
        source += "" if scopes is None else f" AND scope IN ({_marks(scopes)})"

        def select(columns: str, test: str, *parameters: object) -> list[Any]:
            return self._rows(f"SELECT {columns} {source} AND {test}", project, *scopes or (), *parameters)

        return lineages(select, name)

    def removed(self, scope: Scope, name: str) -> bool:
        """Whether the last thing that the writer did to that file was to remove it."""
        sql = "SELECT after IS NULL FROM changes WHERE key = ? AND name = ? AND folder = ? ORDER BY step DESC LIMIT 1"
        last = self._rows(sql, fold(name), name, scope.folder)
        return bool(last[0][0]) if last else self.is_refused(_erased_mark(scope, name))

    def note_erased(self, places: Iterable[tuple[Scope, str]]) -> None:
        """Remember, by hashes alone, that the writer removed these files, whose changes history no longer has."""
        self.refuse(_erased_mark(scope, name) for scope, name in places)

    def versions(self, rows: Sequence[int] | None = None, scopes: Sequence[str] | None = None) -> Iterator[KeptChange]:
        """Those changes, or all that there are in those scopes or in any, oldest first."""
        tests = ["TRUE" if rows is None else f"rowid IN ({_numbers(rows)})"]
        tests += [] if scopes is None else [f"scope IN ({_marks(scopes)})"]
        sql = f"SELECT rowid, step, scope, folder, name, before, after FROM changes WHERE {' AND '.join(tests)}"
        with self.transaction() as db:
            yield from map(KeptChange._make, db.execute(f"{sql} ORDER BY rowid", scopes or ()))

    def erase(self, rows: Iterable[int], amended: Iterable[KeptChange]) -> None:
        """Drop some changes and overwrite others, so that history keeps no trace of what they held."""
        with self.transaction() as db:
            db.executemany("DELETE FROM changes WHERE rowid = ?", ((row,) for row in rows))
            sql = "UPDATE changes SET before = ?, after = ? WHERE rowid = ?"
            db.executemany(sql, ((version.before, version.after, version.row) for version in amended))
            db.execute("DELETE FROM steps WHERE NOT EXISTS (SELECT 1 FROM changes WHERE step = id)")

    def amend_entries(self, amend: Callable[[str], str], scopes: Sequence[str] | None = None) -> None:
        """Rewrite the lines of MEMORY.md that are kept with changes, in those scopes or in any."""
        sql = "SELECT rowid, entry FROM changes WHERE entry IS NOT NULL"
        sql += "" if scopes is None else f" AND scope IN ({_marks(scopes)})"
        amended = [(amend(entry), row) for row, entry in self._rows(sql, *scopes or ()) if amend(entry) != entry]
        with self.transaction() as db:
            db.executemany("UPDATE changes SET entry = ? WHERE rowid = ?", amended)

    def written_by_model(self, edit: FileEdit) -> bool:
        """Whether the file that the edit replaces is, to the byte, what an agent last wrote there.

        Giving cues to the person's memory does not make it the agent's.
        """
        rows = self._rows(
            "SELECT role, before, after FROM steps JOIN changes c ON step = id"
            " WHERE key = ? AND scope = ? AND c.project = ? ORDER BY step DESC LIMIT ?",
            *(fold(edit.name), edit.scope.address, edit.scope.project, _MOST_CUE_STEPS),
        )
        expected = edit.before
        for role, before, after in rows:
            if after != expected or not Caller(role).is_model:
                return False
            if not differ_only_in_cues(before, after):
                return True
            expected = before
        return False

    def refuse(self, fingerprints: Iterable[str]) -> None:
        """Remember, by their hashes alone, texts that the person does not want."""
        with self.transaction() as db:
            db.executemany("INSERT INTO refused VALUES (?) ON CONFLICT DO NOTHING", ((f,) for f in fingerprints))

    def forgive(self, fingerprints: Iterable[str]) -> None:
        with self.transaction() as db:
            db.executemany("DELETE FROM refused WHERE fingerprint = ?", ((f,) for f in fingerprints))

    def is_refused(self, fingerprint: str) -> bool:
        return bool(self._rows("SELECT 1 FROM refused WHERE fingerprint = ?", fingerprint))


def _erased_mark(scope: Scope, name: str) -> str:
    return "erased:" + fingerprint(f"{scope.folder} {name}")


def _undo_chain(db: Statements, step: int) -> list[int]:
    chain = [step]
    while rows := list(db.execute("SELECT undoes FROM steps WHERE id = ? AND undoes < id", (chain[-1],))):
        chain.append(rows[0][0])
    return chain


def _marks(values: Sequence[object]) -> str:
    """An empty list is no SQL, and one of NULL holds nothing."""
    return ", ".join("?" * len(values)) or "NULL"


def _numbers(values: Sequence[int]) -> str:
    return ", ".join(map(str, values)) or "NULL"


def _row(step: int, edit: FileEdit) -> tuple[object, ...]:
    scope = edit.scope
    number, entry = edit.entry or (None, None)
    place = (scope.address, scope.project, scope.folder, scope.repository)
    readable = entry and entry.encode("utf-8", "replace").decode()
    return (step, *place, edit.name, fold(edit.name), edit.before, edit.after, number, readable)


def _revision(data: bytes | None) -> str:
    return "" if data is None else revision_of(data)
