"""opencode's database. Version 2 has tables of its own, and leaves those of version 1 beside them."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import quote

from memjog.errors import InvalidError
from memjog.hosts.transcripts import lines
from memjog.hosts.transcripts.lines import Record, dig, maps, string, text_of

Message = tuple[str, object, object]
"""Its mark, its `info` and its `parts`, as version 1 has them. Both are None for one that cannot be read."""

_MESSAGES_OF = {"session": "message", "session_v2": "session_message"}


class Session(NamedTuple):
    """`modified` is in milliseconds. The message `undone_from` and those after it are taken back, but still stored."""

    id: str
    table: str
    parent: str
    folder: str
    title: str
    modified: object
    undone_from: str


def is_database(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def sessions(path: str) -> list[Session]:
    """One that is in the tables of both versions has been carried over, and goes on in the later."""
    tables = {row["name"] for row in _rows(path, "SELECT name FROM sqlite_master")}
    found = {}
    for table in [table for table in _MESSAGES_OF if table in tables] or ["session"]:
        sql = f"""
            SELECT *, max(time_updated, (SELECT coalesce(max(time_created), 0) FROM {_MESSAGES_OF[table]}
                WHERE session_id = {table}.id)) AS modified
            FROM {table} ORDER BY modified
        """
        for row in _rows(path, sql):
            id, undone_from = str(row.get("id")), string(lines.parsed(row.get("revert")), "messageID")
            parent, folder, title = (string(row, key) for key in ("parent_id", "directory", "title"))
            found[id] = Session(id, table, parent, folder, title, row["modified"], undone_from)
    return list(found.values())


def messages(path: str, session: Session, after: str) -> Iterator[Message]:
    """A page at a time, so that the database is not held open while a model thinks."""
    read_page = _page_of_version_1 if session.table == "session" else _page_of_version_2
    found = re.fullmatch(r"([0-9]{1,15}):(.+)", after)
    place, id = (int(found[1]), found[2]) if found else (-1, "")
    while page := list(read_page(path, session.id, place, id)):
        for place, id, info, parts in page:
            if id == session.undone_from:
                return
            yield f"{place}:{id}", info, parts


def _page_of_version_1(path: str, session: str, place: int, id: str) -> Iterator[tuple[int, str, object, object]]:
    sql = """
        SELECT time_created, id, data,
            (SELECT json_group_array(json(data)) FROM (SELECT data FROM part WHERE message_id = message.id
                AND json_valid(data) AND json_extract(data, '$.type') IN ('text', 'tool') ORDER BY id)) AS parts
        FROM message WHERE session_id = ? AND (time_created, id) > (?, ?) ORDER BY time_created, id LIMIT 50
    """
    for row in _rows(path, sql, session, place, id):
        info = lines.parsed(row["data"])
        timed = info and {"time": {"created": row["time_created"]}} | info
        yield row["time_created"], row["id"], timed, json.loads(row["parts"])


def _page_of_version_2(path: str, session: str, place: int, id: str) -> Iterator[tuple[int, str, object, object]]:
    """The mark's message is looked up by its id, which it keeps when it is carried over from version 1."""
    sql = """
        SELECT * FROM session_message WHERE session_id = ?1
            AND seq > coalesce((SELECT seq FROM session_message WHERE session_id = ?1 AND id = ?2), -1)
        ORDER BY seq LIMIT 50
    """
    for row in _rows(path, sql, session, id):
        data = lines.parsed(row["data"])
        info = {"role": row["type"], "time": dig(data, "time") or {"created": row["time_created"]}}
        if row["type"] == "compaction":
            info |= {"role": "assistant", "summary": True}
        parts = maps(dig(data, "content")) or [{"text": string(data, "text") or string(data, "summary")}]
        yield row["time_created"], row["id"], None if data is None else info, list(map(_as_in_version_1, parts))


def _as_in_version_1(part: Record) -> Record:
    if part.get("type") != "tool":
        return part
    state = part.get("state")
    converted = {
        "status": dig(state, "status"),
        "input": dig(state, "input"),
        "output": text_of(dig(state, "content")),
        "error": string(state, "error", "message"),
        "metadata": dig(state, "metadata") or dig(state, "structured"),
        "time": {"start": dig(part, "time", "created"), "end": dig(part, "time", "completed")},
    }
    return {"type": "tool", "tool": part.get("name"), "state": converted}


def _rows(path: str, sql: str, *parameters: object) -> list[dict[str, Any]]:
    try:
        with closing(sqlite3.connect(f"file:{quote(os.fsencode(path))}?mode=ro", uri=True, timeout=10)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(sql, parameters)]
    except sqlite3.Error as error:
        advice = "Give `memjog extract` the output of `opencode export` instead."
        raise InvalidError(f"{path} cannot be read as opencode's database ({error}). {advice}") from None
