"""Every version that the writer replaced, in steps that can be undone."""

from __future__ import annotations

import difflib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from memjog.errors import InvalidError, MemjogError
from memjog.memory.cues import differ_only_in_cues
from memjog.memory.parsing import now, revision_of
from memjog.memory.text import BOM, decode, fold, with_lf
from memjog.redaction import redact
from memjog.store import files
from memjog.store.edits import Edit
from memjog.store.lineage import Lineage, lineages
from memjog.store.scope import Scope
from memjog.store.workspace import Caller

_MOST_CUE_STEPS = 20
"""How far back a text's author is sought. Past that, it counts as the person's."""
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, at, action, role, host, project, pending, undoes, undone);
CREATE TABLE IF NOT EXISTS changes (
    step, scope, project, folder, repository, name, key, before, after, entry_number, entry);
CREATE TABLE IF NOT EXISTS refused (fingerprint PRIMARY KEY) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS pending_steps ON steps (id) WHERE pending;
CREATE INDEX IF NOT EXISTS changes_by_step ON changes (step);
CREATE INDEX IF NOT EXISTS changes_by_key ON changes (key, step);
PRAGMA user_version = {files.VERSION};
COMMIT;
"""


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

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"changes": [asdict(change) for change in self.changes]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Step:
        changes = tuple(Change(c["name"], c["scope"], c["before"], c["after"], c["diff"]) for c in data["changes"])
        return cls(data["id"], data["at"], data["action"], data["by"], data["undone"], changes)


class Version(NamedTuple):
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


def history_path(home: str) -> str:
    return os.path.join(home, "history.db")


class History:
    """Call `close` when done. Whatever changes it holds the write lock."""

    def __init__(self, home: str) -> None:
        self._path = history_path(home)
        files.create_private(self._path)
        self._db = sqlite3.connect(self._path, timeout=30)
        try:
            with self._transaction() as db:
                db.execute("PRAGMA secure_delete = ON")
                version = db.execute("PRAGMA user_version").fetchone()[0]
                files.check_version(self._path, version)
                if not version:
                    db.executescript(_SCHEMA)
        except MemjogError:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Unlike the index, history cannot be rebuilt, so its faults are for the person to see."""
        try:
            with self._db:
                yield self._db
        except sqlite3.OperationalError as error:
            raise MemjogError(f"{self._path}: {error}. Check the disk's space and permissions.") from None
        except sqlite3.DatabaseError as error:
            raise MemjogError(f"{self._path} is damaged ({error}). Move it aside to start a new one.") from None

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        with self._transaction() as db:
            return db.execute(sql, parameters).fetchall()

    def begin(self, action: str, caller: Caller, edits: Sequence[Edit], undoes: int | None = None) -> int:
        """Keep the old versions, before any file is touched. The step is pending until `finish`."""
        project = next((edit.scope.project for edit in edits if edit.scope.project), "")
        with self._transaction() as db:
            row = (now(), action, caller.role, caller.host, project, undoes)
            step = db.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, 1, ?, 0)", row).lastrowid
            db.executemany(f"INSERT INTO changes VALUES ({', '.join('?' * 11)})", (_row(step, e) for e in edits))
        assert step
        return step

    def finish(self, step: int, dropped: Iterable[Edit] = ()) -> None:
        """Close the step, less the edits that never reached the disk."""
        with self._transaction() as db:
            db.executemany(
                "DELETE FROM changes WHERE key = ? AND step = ? AND scope = ? AND name = ?",
                ((fold(edit.name), step, edit.scope.address, edit.name) for edit in dropped),
            )
            db.execute(
                "DELETE FROM steps WHERE id = ? AND NOT EXISTS (SELECT 1 FROM changes WHERE step = id)",
                (step,),
            )
            db.execute("UPDATE steps SET pending = 0 WHERE id = ?", (step,))
            db.execute("UPDATE steps SET undone = 1 WHERE id = (SELECT undoes FROM steps WHERE id = ?)", (step,))

    def next_step(self) -> int:
        """The number that the next step will get."""
        return int(self._rows("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'steps'")[0][0])

    def pending(self) -> list[int]:
        return [step for (step,) in self._rows("SELECT id FROM steps WHERE pending")]

    def edits(self, step: int) -> list[Edit]:
        """The step's edits, each with its scope where it was at the time."""
        edits = []
        for row in self._rows("SELECT * FROM changes WHERE step = ? ORDER BY rowid", step):
            _, address, project, folder, repository, name, _, before, after, number, entry = row
            label = "session" if address.startswith("session:") else address
            scope = Scope(label, folder, project=project, repository=repository, address=address)
            edits.append(Edit(scope, name, before, after, entry and (number, entry)))
        return edits

    def undoable(self, project: str, scopes: Sequence[str] | None = None) -> int | None:
        """The latest step, in this project or in none and wholly in `scopes`, that is no undo and was not undone."""
        sql = "SELECT id FROM steps WHERE project IN ('', ?) AND NOT (pending OR undone) AND undoes IS NULL"
        if scopes is not None:
            outside = f"scope NOT IN ({', '.join('?' * len(scopes))})"
            sql += f" AND NOT EXISTS (SELECT 1 FROM changes WHERE step = id AND {outside})"
        return next((step for (step,) in self._rows(f"{sql} ORDER BY id DESC LIMIT 1", project, *scopes or ())), None)

    def mark_undone(self, step: int) -> None:
        self._rows("UPDATE steps SET undone = 1 WHERE id = ?", step)

    def steps(
        self, project: str, *, name: str = "", scopes: Sequence[str] | None = None, step: int = 0, limit: int
    ) -> list[Step]:
        """Newest first, narrowed to one memory under any of its names, some scopes or one step if those are given."""
        tests: dict[str, Sequence[object]] = {"c.project IN ('', ?) AND NOT pending": [project]}
        if name:
            own = [row for lineage in self.lineages(project, name) for row in lineage.rows]
            tests[f"c.rowid IN ({', '.join(map(str, own))})"] = []
        if scopes is not None:
            tests[f"scope IN ({', '.join('?' * len(scopes))})"] = scopes
        if step:
            tests["id = ?"] = [step]
        source = f"FROM steps JOIN changes c ON step = id WHERE {' AND '.join(tests)}"
        given = [value for values in tests.values() for value in values]
        sql = f"SELECT DISTINCT id, at, action, role, host, undone {source} ORDER BY id DESC LIMIT ?"
        steps = []
        for id, at, action, role, host, undone in self._rows(sql, *given, limit):
            rows = self._rows(f"SELECT name, scope, before, after {source} AND id = ?", *given, id)
            changes = tuple(Change(n, s, _revision(b), _revision(a), diff(n, b, a)) for n, s, b, a in rows)
            steps.append(Step(id, at, action, str(Caller(role, host)), bool(undone), changes))
        return steps

    def lineages(self, project: str, name: str) -> list[Lineage]:
        return lineages(self._rows, project, name)

    def versions(self, rows: Sequence[int] | None = None) -> Iterator[Version]:
        """Those changes, or all that there are, oldest first."""
        where = "" if rows is None else f"WHERE rowid IN ({', '.join(map(str, rows))})"
        sql = f"SELECT rowid, step, scope, folder, name, before, after FROM changes {where} ORDER BY rowid"
        with self._transaction() as db:
            yield from map(Version._make, db.execute(sql))

    def erase(self, rows: Iterable[int], amended: Iterable[Version]) -> None:
        """Drop some changes and overwrite others, so that the file keeps no trace of what they held."""
        with self._transaction() as db:
            db.executemany("DELETE FROM changes WHERE rowid = ?", ((row,) for row in rows))
            sql = "UPDATE changes SET before = ?, after = ? WHERE rowid = ?"
            db.executemany(sql, ((version.before, version.after, version.row) for version in amended))
            db.execute("DELETE FROM steps WHERE NOT EXISTS (SELECT 1 FROM changes WHERE step = id)")
        self._rows("VACUUM")

    def written_by_model(self, edit: Edit) -> bool:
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
        with self._transaction() as db:
            db.executemany("INSERT OR IGNORE INTO refused VALUES (?)", ((f,) for f in fingerprints))

    def is_refused(self, fingerprint: str) -> bool:
        return bool(self._rows("SELECT 1 FROM refused WHERE fingerprint = ?", fingerprint))


def _row(step: int | None, edit: Edit) -> tuple[object, ...]:
    scope = edit.scope
    number, entry = edit.entry or (None, None)
    place = (scope.address, scope.project, scope.folder, scope.repository)
    readable = entry and entry.encode("utf-8", "replace").decode()
    return (step, *place, edit.name, fold(edit.name), edit.before, edit.after, number, readable)


def _revision(data: bytes | None) -> str:
    return "" if data is None else revision_of(data)
