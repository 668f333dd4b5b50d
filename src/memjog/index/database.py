"""The index's file and its tables. One file serves every scope, so that a new project indexes nothing anew."""

from __future__ import annotations

import os
from contextlib import closing

from memjog.store import sqlite
from memjog.store.cache_files import CacheFormat, is_hindrance
from memjog.store.caches import cache_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.settings import Settings

# Each look-up leads with its folder or is followed by it, so a call's cost follows its own scopes and no others.
# A table WITHOUT ROWID has its key's columns first and in order, or SQLite 3.40's own check calls it damaged.
_SCHEMA = """
CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key UNIQUE, path,
    digest DEFAULT 0, times DEFAULT '', backlog DEFAULT 0, resumes_at DEFAULT 0);
CREATE TABLE files (folder, file, stamp, hint, problem, contents, PRIMARY KEY (folder, file)) WITHOUT ROWID;
CREATE INDEX problems ON files (folder) WHERE problem != '';
CREATE TABLE listings (folder, file, length, checksum, PRIMARY KEY (folder, file)) WITHOUT ROWID;

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT, folder, name, key, revision, preview, type, kind, tier,
    ambient, listed, updated, length, gate, expires, superseded, file, leaf, title, category, fingerprint,
    phrases, recency, position, edition, original, always_ambient, restates, passage);
CREATE INDEX memories_by_file ON memories (folder, file);
CREATE INDEX memories_by_key ON memories (folder, key);
CREATE INDEX memories_by_leaf ON memories (folder, leaf);
CREATE INDEX memories_by_title ON memories (folder, title);
CREATE INDEX memories_by_text ON memories (folder, fingerprint);
CREATE INDEX memories_by_claim ON memories (folder, ambient, tier, listed, category, recency DESC, revision);
CREATE INDEX conditional_memories ON memories (folder)
    WHERE gate IS NOT NULL OR expires IS NOT NULL OR superseded != '' OR restates != '';
CREATE INDEX copies ON memories (folder) WHERE original IS NOT NULL;
CREATE INDEX positioned_memories ON memories (folder) WHERE position IS NOT NULL;
CREATE TABLE uses (folder, key, count, PRIMARY KEY (folder, key)) WITHOUT ROWID;
CREATE TABLE records (id INTEGER PRIMARY KEY, record, body);

CREATE TABLE surfaces (
    event, folder, memory, number, needle, pattern, exclusions, rung, gate,
    PRIMARY KEY (event, folder, memory, number)) WITHOUT ROWID;
CREATE INDEX surfaces_by_memory ON surfaces (memory);

CREATE TABLE cues (
    folder, kind, key, memory, pattern, needle, PRIMARY KEY (folder, kind, key, memory, pattern)) WITHOUT ROWID;
CREATE INDEX cues_by_memory ON cues (memory);

-- terms 6: raise the number when terms or their counts change
CREATE TABLE postings (folder, word, memories, entries, UNIQUE (folder, word));
CREATE VIRTUAL TABLE texts USING fts5 (
    head, body, folder, cues, tokenize = 'porter unicode61 remove_diacritics 2');
CREATE TABLE vectors (memory INTEGER PRIMARY KEY, model, complete, marks, data, cued);
"""
INDEX = CacheFormat(_SCHEMA, write_ahead=True)


def index_path(home: str, settings: Settings | None = None) -> str:
    return os.path.join(cache_folder(home, settings), "index.db")


def damage_in(path: str) -> str:
    """What a check of the whole file finds wrong with it; empty if nothing, or if it cannot be checked now."""
    if not os.path.exists(path):
        return ""
    try:
        with closing(sqlite.connect(path)) as db:
            verdict = str(db.execute("PRAGMA quick_check").fetchone()[0])
    except sqlite.DatabaseError as error:
        verdict = "ok" if is_hindrance(error) else str(error)
    return "" if verdict == "ok" else verdict
