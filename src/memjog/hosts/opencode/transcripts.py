"""opencode: every conversation in one SQLite database, or one in the JSON of `opencode export`."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from memjog.conversations.types import Conversation, Item, ToolCall, Turn
from memjog.errors import InvalidError
from memjog.extraction.one_shot import Program
from memjog.hosts.opencode.hook import action
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.lines import Record, dig, maps, string, text_of, time_of

_CHUNK = 262_144
_MESSAGES = r'(?s)\s*(?:\{.*?"messages"\s*:\s*)?\[(?=\s*\{\s*"(?:info|parts)")'
_NEXT_ITEM = re.compile(r"[^\s,]")
_REFUSED = ("The user rejected permission", "The user has specified a rule")

_Message = tuple[str, object, object]
"""Its mark, its `info` and its `parts`. Both are None for one that cannot be read."""


def paths(folder: str) -> list[str]:
    return database_paths("opencode")


def recognises(path: str) -> bool:
    return _is_database(path) or bool(re.match(_MESSAGES, _opening(path)))


def conversations(path: str) -> list[Conversation]:
    if _is_database(path) or path.endswith(".db"):
        return in_database(path)
    session = found[1] if (found := re.search(r'"(ses_\w+)"', _opening(path))) else lines.stem(path)
    return [Conversation("opencode", path, session, partial(_read_export, path), modified=os.path.getmtime(path))]


def database_paths(host: str) -> list[str]:
    return lines.under(os.path.expanduser(os.environ.get("XDG_DATA_HOME") or "~/.local/share"), host, f"{host}*.db")


def in_database(path: str, host: str = "opencode") -> list[Conversation]:
    """`host` may be any program that keeps opencode's database under its own name."""
    sql = """
        SELECT id, directory, max(time_updated, (SELECT coalesce(max(time_created), 0) FROM message
            WHERE session_id = session.id)) AS modified
        FROM session WHERE parent_id IS NULL ORDER BY modified
    """
    return [
        Conversation(
            host,
            path,
            str(id),
            partial(_read_stored, path, id, str(folder)),
            str(folder),
            time_of(modified),
            (host, "--session", str(id)),
            shares_file=True,
            subagents=partial(_delegated, path, id, str(folder)),
        )
        for id, folder, modified in _rows(path, sql)
    ]


def _is_database(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _opening(path: str) -> str:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(_CHUNK)


def _delegated(path: str, session: str, folder: str) -> Iterator[ToolCall]:
    sql = """
        WITH RECURSIVE under (id) AS
            (VALUES (?1) UNION SELECT session.id FROM session, under WHERE parent_id = under.id)
        SELECT id FROM under WHERE id != ?1
    """
    for (child,) in _rows(path, sql, session):
        yield from calls.of_subagent(str(child), _read_stored(path, child, folder, ""))


def _read_stored(path: str, session: str, folder: str, after: str) -> Iterator[Item]:
    return _items(_stored(path, session, after), folder)


def _stored(path: str, session: str, after: str) -> Iterator[_Message]:
    """A page at a time, so that the database is not held open while a model thinks."""
    sql = """
        SELECT message.time_created, message.id, message.data,
            (SELECT json_group_array(json(data)) FROM (SELECT data FROM part WHERE message_id = message.id
                AND json_valid(data) AND json_extract(data, '$.type') IN ('text', 'tool') ORDER BY id))
        FROM message WHERE session_id = ? AND (time_created, id) > (?, ?) ORDER BY time_created, id LIMIT 50
    """
    found = re.fullmatch(r"([0-9]{1,15}):(.+)", after)
    created, id = (int(found[1]), found[2]) if found else (-1, "")
    while rows := _rows(path, sql, session, created, id):
        for created, id, data, parts in rows:
            info = lines.parsed(data)
            yield f"{created}:{id}", info and {"time": {"created": created}} | info, json.loads(parts)


def _rows(path: str, sql: str, *parameters: object) -> list[Any]:
    from urllib.parse import quote

    try:
        with closing(sqlite3.connect(f"file:{quote(os.fsencode(path))}?mode=ro", uri=True, timeout=10)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            return db.execute(sql, parameters).fetchall()
    except sqlite3.Error as error:
        advice = "Give `memjog extract` the output of `opencode export` instead."
        raise InvalidError(f"{path} cannot be read as opencode's database ({error}). {advice}") from None


def _read_export(path: str, after: str) -> Iterator[Item]:
    def marked() -> Iterator[_Message]:
        for number, message in enumerate(_messages(path)):
            yield f"{number}:{dig(message, 'info', 'id')}", dig(message, "info"), dig(message, "parts")

    rest = marked()
    is_found = bool(after) and any(mark == after for mark, _, _ in rest)
    return _items(rest if is_found else marked(), "")


def _messages(path: str) -> Iterator[object]:
    """The array's items one by one, and then None if it is damaged, since nothing marks where the next begins."""
    decoder = json.JSONDecoder(strict=False)
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        text = file.read(_CHUNK)
        at = start.end() if (start := re.match(_MESSAGES, text)) else len(text)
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


def _items(messages: Iterable[_Message], folder: str) -> Iterator[Item]:
    answered = 0.0
    for mark, info, parts in messages:
        at = time_of(dig(info, "time", "created"))
        turn = Turn("unreadable") if info is None else _turn(info, maps(parts))
        # A plugin that sends the agent back to work is recorded exactly as the person is.
        if turn and not (turn.is_prompt and answered and speech.is_too_soon(at - answered)):
            yield turn.but(mark=mark, at=at)
        answered = time_of(dig(info, "time", "completed"))
        for part in maps(parts):
            if part.get("type") == "tool":
                yield _call(part, at, string(info, "path", "cwd") or folder)
                ended = time_of(dig(part, "state", "time", "end")) or at
                yield from (reply.but(mark=mark, at=ended) for reply in _replies(part))


def _turn(info: object, parts: list[Record]) -> Turn | None:
    text = text_of([part for part in parts if not part.get("synthetic") and not part.get("ignored")])
    if dig(info, "role") == "user":
        return speech.person(text)
    if dig(info, "role") != "assistant":
        return None
    return speech.summary(text) if dig(info, "summary") is True else speech.agent(text)


def _replies(part: Record) -> list[Turn]:
    """What the person typed on rejecting a call or on being asked."""
    if (error := string(part, "state", "error")).startswith(_REFUSED):
        return speech.feedback(error.partition("with the following feedback:")[2])
    pairs = speech.listed_answers(string(part, "state", "output")) if part.get("tool") == "question" else []
    return speech.answers([(question, answer) for question, answer in pairs if answer != "Unanswered"])


def _call(part: Record, at: float, folder: str) -> ToolCall:
    state = part.get("state")
    done = action(string(part, "tool"), arguments if isinstance(arguments := dig(state, "input"), dict) else {})
    error, code = string(state, "error"), dig(state, "metadata", "exit")
    failed = {"completed": bool(code), "error": True}.get(string(state, "status"))
    never_began = part.get("tool") == "bash" and bool(error) and "abort" not in error  # failing is no error there
    refused = never_began or error.startswith(_REFUSED) or speech.is_our_refusal(error)
    at = time_of(dig(state, "time", "start")) or at
    return calls.finished(done, at, folder, error or string(state, "output"), failed=failed, refused=refused)


def one_shot() -> Program:
    return Program(
        ["opencode", "run", "--pure", "--title", "memjog"], {"OPENCODE_PERMISSION": '{"*":"deny"}'}, overhead=2_500
    )
