"""memjog's tables, in a schema of their own, and the named, append-only migrations that make them."""

from __future__ import annotations

from typing import Any

import psycopg

from memjog.store.versions import check_version

MIGRATIONS = {
    "make the tables": """
        -- A scope's digest is the sum of its files' stamps, which are drawn anew at each write.
        CREATE TABLE folders (folder text COLLATE "C" PRIMARY KEY, digest bigint NOT NULL);
        CREATE TABLE files (
            folder text COLLATE "C", file text COLLATE "C", data bytea NOT NULL, written bigint NOT NULL,
            stamp bigint NOT NULL, serial bigserial, PRIMARY KEY (folder, file));
        CREATE INDEX files_by_serial ON files (folder, serial);
        -- Compressing a large MEMORY.md would take longer than the rest of a save.
        ALTER TABLE files ALTER data SET STORAGE EXTERNAL;
        CREATE TABLE records (key text COLLATE "C" PRIMARY KEY, data bytea NOT NULL, written bigint NOT NULL);

        CREATE TABLE steps (
            id bigserial PRIMARY KEY, at text, action text, role text, host text, project text,
            pending boolean, undoes bigint, undone boolean);
        CREATE TABLE changes (
            rowid bigserial PRIMARY KEY, step bigint, scope text, project text, folder text, repository text,
            name text, key text, before bytea, after bytea, entry_number bigint, entry text);
        CREATE INDEX changes_by_step ON changes (step);
        CREATE INDEX changes_by_key ON changes (key, scope, step);
        CREATE INDEX changes_by_scope ON changes (scope, step);
        CREATE TABLE refused (fingerprint text PRIMARY KEY);

        CREATE TABLE runs (run text PRIMARY KEY, changed float8 NOT NULL);
        CREATE INDEX runs_by_time ON runs (changed);
        CREATE TABLE run_state (
            run text REFERENCES runs ON DELETE CASCADE, context text COLLATE "C", key text, value text NOT NULL,
            PRIMARY KEY (run, context, key));
        CREATE TABLE receipts (
            run text REFERENCES runs ON DELETE CASCADE, number bigserial, at float8, context text, event text,
            outcome text, name text, scope text, rung text, tokens integer, reason text, action text,
            PRIMARY KEY (run, number));
    """,
}


def migrate(db: psycopg.Connection[Any]) -> None:
    """Servers that start together take turns. One that finds nothing to do needs no right to create anything."""
    if _applied(db) == len(MIGRATIONS):
        return
    # The lock is taken outside the transaction, so that what the server before this one made is seen inside it.
    db.execute("SELECT pg_advisory_lock(hashtextextended('memjog migrations', 0))")
    with db.transaction():
        if not db.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'memjog'").fetchall():
            db.execute("CREATE SCHEMA memjog")
        db.execute("CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY, at timestamptz DEFAULT now())")
        for name, statements in list(MIGRATIONS.items())[_applied(db) :]:
            db.execute(statements)
            db.execute("INSERT INTO migrations VALUES (%s)", (name,))
    db.execute("SELECT pg_advisory_unlock_all()")


def _applied(db: psycopg.Connection[Any]) -> int:
    if not db.execute("SELECT 1 FROM pg_tables WHERE (schemaname, tablename) = ('memjog', 'migrations')").fetchall():
        return 0
    count = len(db.execute("SELECT name FROM memjog.migrations").fetchall())
    check_version("The database", count, len(MIGRATIONS))
    return count
