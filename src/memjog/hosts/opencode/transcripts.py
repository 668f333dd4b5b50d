"""opencode: every conversation in one SQLite database, or one in the JSON of `opencode export`."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from memjog.conversations.types import Conversation, Turn
from memjog.errors import InvalidError
from memjog.extraction.programs import Program
from memjog.hosts.transcripts import lines, speech
from memjog.hosts.transcripts.lines import dig, text_of

_CHUNK = 262_144
_MESSAGES = re.compile(r'\s*(?:\{.*?"messages"\s*:\s*)?\[(?=\s*\{\s*"(?:info|parts)")', re.DOTALL)
_NEXT_ITEM = re.compile(r"[^\s,]")


def paths() -> list[str]:
    return lines.under(
        os.path.expanduser(os.environ.get("XDG_DATA_HOME") or "~/.local/share"), "opencode", "opencode*.db"
    )


def is_database(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def in_database(path: str) -> list[Conversation]:
    """Less those of subagents, whose `user` is their parent."""
    sql = "SELECT id, directory, time_updated / 1000.0 FROM session WHERE parent_id IS NULL ORDER BY time_updated"
    return [
        Conversation("opencode", path, partial(_stored_turns, path, id), str(id), str(folder), updated or 0)
        for id, folder, updated in _rows(path, sql)
    ]


def _stored_turns(path: str, session: str, after: str) -> Iterator[Turn]:
    """A page at a time, so that the database is not held open while a model thinks."""
    sql = """
        SELECT message.time_created, message.id, json_extract(message.data, '$.role'),
            json_type(message.data, '$.summary'),
            (SELECT json_group_array(json(data)) FROM (SELECT data FROM part WHERE message_id = message.id
                AND json_valid(data) AND json_extract(data, '$.type') = 'text' ORDER BY id))
        FROM message WHERE session_id = ? AND (time_created, id) > (?, ?) AND json_valid(message.data)
        ORDER BY time_created, id LIMIT 50
    """
    found = re.fullmatch(r"([0-9]{1,15}):(.+)", after)
    created, id = (int(found[1]), found[2]) if found else (-1, "")
    while rows := _rows(path, sql, session, created, id):
        for created, id, role, summary, parts in rows:
            if turn := _turn({"role": role, "summary": summary == "true"}, json.loads(parts)):
                yield replace(turn, mark=f"{created}:{id}")


def _rows(path: str, sql: str, *parameters: object) -> list[Any]:
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True, timeout=10)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            return db.execute(sql, parameters).fetchall()
    except sqlite3.Error as error:
        advice = "Give `memjog extract` the output of `opencode export` instead."
        raise InvalidError(f"{path} cannot be read as opencode's database ({error}). {advice}") from None


def is_export(path: str) -> bool:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return bool(_MESSAGES.match(file.read(_CHUNK)))


def exported(path: str) -> Conversation:
    return Conversation("opencode", path, partial(_exported_turns, path), modified=os.path.getmtime(path))


def _exported_turns(path: str, after: str) -> Iterator[Turn]:
    def marked() -> Iterator[tuple[str, object]]:
        return ((f"{n}:{dig(message, 'info', 'id')}", message) for n, message in enumerate(_messages(path)))

    rest = marked()
    if not any(mark == after for mark, _ in (rest if after else ())):
        rest = marked()
    for mark, message in rest:
        if turn := Turn("unreadable") if message is None else _turn(dig(message, "info"), dig(message, "parts")):
            yield replace(turn, mark=mark)


def _messages(path: str) -> Iterator[object]:
    """The array's items one by one, and then None if it is damaged, since nothing marks where the next begins."""
    decoder = json.JSONDecoder(strict=False)
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        text = file.read(_CHUNK)
        at = start.end() if (start := _MESSAGES.match(text)) else len(text)
        while True:
            at = item.start() if (item := _NEXT_ITEM.search(text, at)) else len(text)
            if text.startswith("]", at):
                return
            try:
                message, at = decoder.raw_decode(text, at)
            except (ValueError, RecursionError):
                unread = len(text) - at
                if unread > lines.MAX_LINE_BYTES or not (more := file.read(max(_CHUNK, unread))):
                    yield None
                    return
                text, at = text[at:] + more, 0
            else:
                yield message


def _turn(info: object, parts: object) -> Turn | None:
    blocks: Iterable[object] = parts if isinstance(parts, list) else []
    text = text_of([part for part in blocks if not dig(part, "synthetic") and not dig(part, "ignored")])
    if dig(info, "role") == "user":
        return speech.person(text)
    return speech.agent(text) if dig(info, "role") == "assistant" and dig(info, "summary") is not True else None


def one_shot() -> Program:
    return Program(
        ["opencode", "run", "--pure", "--title", "memjog"], {"OPENCODE_PERMISSION": '{"*":"deny"}'}, overhead=2_500
    )
