"""Copying a home into the database, and writing the database out as a home.

Every file keeps its bytes and its time. History and runs, which a home has as SQLite files, keep their rows.
"""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field
from itertools import groupby, islice
from typing import Any

from memjog.errors import ConflictError, InvalidError
from memjog.memory.text import printable
from memjog.store import files, runs, tokens
from memjog.store.history import CHANGE_COLUMNS, STEP_COLUMNS
from memjog.store.history_file import HistoryFile, history_path
from memjog.store.home import HomeStorage
from memjog.store.postgres.runs import RECEIPT_COLUMNS, DatabaseRun
from memjog.store.postgres.scope import PREFIX
from memjog.store.postgres.storage import DatabaseStorage
from memjog.store.reading import MAX_LISTING_BYTES, is_listing, read_file
from memjog.store.settings import usable_settings
from memjog.store.workspace import Workspace

_MEMORY_FILE = re.compile(
    r"(?P<scope>(?:memory|(?:agents|profiles|sessions)/[^/.][^/]*)(?:/\.overlays)?)/(?P<file>(?:[^/.][^/]*/)*[^/.][^/]*\.md)"
)
_NOT_COPIED = re.compile(
    rf"cache|receipts|history\.db.*|sync/repository\.git|[^/]*\.lock|(.*/)?{re.escape(files.STAGED)}.*"
)
_TABLES = {"steps": f"id, {STEP_COLUMNS}", "changes": f"rowid, {CHANGE_COLUMNS}", "refused": "fingerprint"}
_FOLDER_COLUMN = _TABLES["changes"].split(", ").index("folder")
_FILES_PER_WRITE = 200
_WAIT_SECONDS = 60


@dataclass
class Copied:
    """`other_files` are all but the memories that a server serves: MEMORY.md, tokens, proposals and the like."""

    memories: int = 0
    other_files: int = 0
    steps: int = 0
    runs: int = 0
    notes: list[str] = field(default_factory=list)

    def count(self, key: str) -> None:
        is_memory = bool(_MEMORY_FILE.fullmatch(key)) and not is_listing(key)
        self.memories, self.other_files = self.memories + is_memory, self.other_files + (not is_memory)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def load(home: str, database: DatabaseStorage) -> Copied:
    """All of the home or none of it, into a database that holds no memory yet. The home is left as it is."""
    if not os.path.isdir(home):
        raise InvalidError(f"There is no home at {home} to load. Set MEMJOG_HOME to one.")
    source, copied = HomeStorage(home), Copied()
    with source.write_lock(_WAIT_SECONDS), database.write_lock(_WAIT_SECONDS):
        source.settle()
        database.db.execute("LOCK TABLE steps, changes, folders, files, records IN EXCLUSIVE MODE")
        if database.db.execute("SELECT 1 FROM files UNION ALL SELECT 1 FROM steps LIMIT 1"):
            raise ConflictError("The database holds memory already, so nothing was loaded. Load into an empty one.")
        _load_files(home, database, copied)
        copied.steps = _load_history(home, database)
        for label, changed, _ in source.runs.recorded(""):
            state, receipts = runs.contents(source.runs.path(label))
            copied.runs += DatabaseRun(database.db, label).commit(state, receipts, changed)
    database.db.execute("ANALYZE folders, files, steps, changes")
    if files.children(source.path("projects")):
        copied.notes.append("What is in projects/ belongs to checkouts. It is kept for `dump`, but is not served.")
    if source.read("config.toml") is not None:
        copied.notes.append("config.toml is kept for `dump`. Each server reads the one in its own home.")
    return copied


def _scope_of(key: str) -> str:
    """The key of the scope that holds this file; empty if it is a record."""
    found = _MEMORY_FILE.fullmatch(key)
    return found["scope"] if found else ""


def _load_record(home: str, database: DatabaseStorage, key: str, data: bytes, time: int) -> None:
    earlier = tokens.load(database) if key == tokens.TOKENS else None
    if earlier:
        tokens.keep(database, _joined(earlier, tokens.load(HomeStorage(home))))
    else:
        database.write(key, data, time)


def _load_files(home: str, database: DatabaseStorage, copied: Copied) -> None:
    for place, group in groupby(_contents(home, copied), lambda file: _scope_of(file[0])):
        while some := list(islice(group, _FILES_PER_WRITE)):
            if place:
                times: dict[str, int | None] = {key.removeprefix(f"{place}/"): time for key, _, time in some}
                database.scope("", place).write({key.removeprefix(f"{place}/"): data for key, data, _ in some}, times)
            else:
                for key, data, time in some:
                    _load_record(home, database, key, data, time)


def _joined(earlier: dict[str, tokens.Token], loaded: dict[str, tokens.Token]) -> dict[str, tokens.Token]:
    names = {token.name for digest, token in earlier.items() if digest not in loaded}
    if both := sorted(names & {token.name for token in loaded.values()}):
        raise ConflictError(f"The database and the home each have a token named {both[0]}. Revoke one, then load.")
    return earlier | loaded


def _contents(home: str, copied: Copied) -> Iterator[tuple[str, bytes, int]]:
    """Each file's key, bytes and time. A scope that the settings have moved goes under its usual key."""
    workspace = Workspace(home)
    moved = {_usual_key(name): workspace.scope(name).folder for name in workspace.settings.scopes}
    if missing := [folder for folder in moved.values() if not os.path.isdir(folder)]:
        raise InvalidError(f"The scope in {missing[0]} is missing, so nothing was loaded. Bring it back first.")
    found = [_walk(home, "", set(moved)), *(_walk(folder, f"{key}/", set()) for key, folder in moved.items())]
    for key, path in (file for walk in found for file in walk):
        try:
            if printable(key) != key or len(key.splitlines()) > 1:
                raise InvalidError("its name holds a control character or is not valid text")
            if os.path.islink(path) and not files.is_inside(os.path.realpath(path), _scope_folder(key, path)):
                raise InvalidError("it is a link that leads outside its scope")
            data = read_file(path, MAX_LISTING_BYTES)
        except (InvalidError, FileNotFoundError) as error:
            copied.notes.append(printable(f"Not loaded: {path}: {error}."))
        else:
            copied.count(key)
            yield key, data, os.stat(path).st_mtime_ns


def _usual_key(scope: str) -> str:
    kind, _, label = scope.partition(":")
    return f"{kind}s/{label}" if label else "memory"


def _scope_folder(key: str, path: str) -> str:
    """For a file in no scope, such as config.toml, a link may lead anywhere."""
    found = _MEMORY_FILE.fullmatch(key)
    return os.path.realpath(path[: -len(found["file"])]) if found else os.sep


def _walk(folder: str, prefix: str, skipped: set[str]) -> Iterator[tuple[str, str]]:
    """A link to a folder is followed only where it is a scope's own folder."""
    for name in sorted(os.listdir(folder)):
        key, path = prefix + name, os.path.join(folder, name)
        if key in skipped or _NOT_COPIED.fullmatch(key):
            continue
        is_scope = _scope_of(f"{key}/x.md") == key
        if os.path.isdir(path) and (is_scope or not os.path.islink(path)):
            yield from _walk(path, f"{key}/", skipped)
        else:
            yield key, path


def _load_history(home: str, database: DatabaseStorage) -> int:
    def converted(table: str, row: list[Any]) -> list[Any]:
        if table == "steps":
            row[6], row[8] = bool(row[6]), bool(row[8])
        elif table == "changes" and files.is_inside(row[_FOLDER_COLUMN], home):
            row[_FOLDER_COLUMN] = PREFIX + os.path.relpath(row[_FOLDER_COLUMN], home).replace(os.sep, "/")
        return row

    with HomeStorage(home).history() as history, history.transaction() as source:
        for table, columns in _TABLES.items():
            rows = (converted(table, list(row)) for row in source.execute(f"SELECT {columns} FROM {table}"))
            database.db.executemany(f"{_insertion(table, columns)} ON CONFLICT DO NOTHING", rows)
        database.db.execute("SELECT setval('steps_id_seq', ?, false)", (history.next_step(),))
    database.db.execute("SELECT setval('changes_rowid_seq', coalesce(max(rowid), 0) + 1, false) FROM changes")
    return int(database.db.execute("SELECT count(*) FROM steps")[0][0])


def _insertion(table: str, columns: str) -> str:
    return f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' for _ in columns.split())})"


def dump(database: DatabaseStorage, home: str) -> Copied:
    """The database as it is at one instant, while servers go on writing. One that fails leaves the folder empty."""
    if os.path.lexists(home) and (not os.path.isdir(home) or os.listdir(home)):
        raise ConflictError(f"{home} is not an empty folder, so nothing was written. Name a new one.")
    home = os.path.realpath(home)
    files.make_folder(home)
    staged, copied = tempfile.mkdtemp(prefix=files.STAGED, dir=home), Copied()
    try:
        with database.db.snapshot():
            _dump_files(database, staged, copied)
            copied.steps = _dump_history(database, staged, home)
            copied.runs = _dump_runs(database, staged)
        files.sync_files([os.path.join(parent, name) for parent, _, names in os.walk(staged) for name in names])
        for name in os.listdir(staged):
            os.replace(os.path.join(staged, name), os.path.join(home, name))
        files.sync_folder(home)
    finally:
        shutil.rmtree(staged, ignore_errors=True)
    if usable_settings(home).scopes:
        copied.notes.append("config.toml points some scopes at other folders. Take out `[scopes]` to use these copies.")
    return copied


def _dump_files(database: DatabaseStorage, folder: str, copied: Copied) -> None:
    for (place,) in database.db.stream("SELECT folder FROM folders"):
        files.make_folder(_inside(folder, place))
    sql = "SELECT folder || '/' || file, data, written FROM files UNION ALL SELECT key, data, written FROM records"
    for key, data, written in database.db.stream(sql):
        path = _inside(folder, key)
        files.write(path, data, durable=False)
        os.utime(path, ns=(written, written))
        copied.count(key)


def _inside(folder: str, key: str) -> str:
    """Whoever can write to the database must not thereby write anywhere on this machine."""
    path = os.path.normpath(os.path.join(folder, key))
    if not files.is_inside(path, folder):
        raise InvalidError(f"The database has a file named `{printable(key)}`, which leads out of a home.")
    return path


def _dump_history(database: DatabaseStorage, folder: str, home: str) -> int:
    def converted(table: str, row: list[Any]) -> list[Any]:
        if table == "changes" and row[_FOLDER_COLUMN].startswith(PREFIX):
            row[_FOLDER_COLUMN] = _inside(home, row[_FOLDER_COLUMN].removeprefix(PREFIX))
        return row

    with closing(HistoryFile(history_path(folder))) as history, history.transaction() as target:
        for table, columns in _TABLES.items():
            rows = database.db.stream(f"SELECT {columns} FROM {table} ORDER BY 1")
            target.executemany(_insertion(table, columns), (converted(table, list(row)) for row in rows))
    return int(database.db.execute("SELECT count(*) FROM steps")[0][0])


def _dump_runs(database: DatabaseStorage, folder: str) -> int:
    every = database.db.execute("SELECT run, changed FROM runs")
    for label, changed in every:
        state = database.db.execute("SELECT context, key, value FROM run_state WHERE run = ?", (label,))
        receipts = database.db.execute(
            f"SELECT {RECEIPT_COLUMNS} FROM receipts WHERE run = ? ORDER BY number", (label,)
        )
        path = _inside(folder, HomeStorage(folder).runs.path(label))
        with runs.opened(path) as run:
            if not (run and run.commit({(context, key): value for context, key, value in state}, receipts)):
                raise InvalidError(f"{path} could not be written. Check the disk's space.")
        os.utime(path, (changed, changed))
    return len(every)
