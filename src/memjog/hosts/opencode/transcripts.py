"""opencode: every conversation in one SQLite database, or one in the JSON of `opencode export`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from memjog.conversations.types import Conversation, Item, ToolCall, Turn
from memjog.extraction.one_shot import Program
from memjog.hosts.opencode import database
from memjog.hosts.opencode.database import Message, Session
from memjog.hosts.opencode.hook import action
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.lines import Record, dig, mapping, maps, string, text_of, time_of

_CHUNK = 262_144
_MESSAGES = r'(?s)\s*(?:\{.*?"messages"\s*:\s*)?\[(?=\s*\{\s*"(?:info|parts)")'
_NEXT_ITEM = re.compile(r"[^\s,]")
_REFUSED = ("The user rejected permission", "The user has specified a rule")
_UNTITLED = ("New session - ", "Child session - ")


def paths(folder: str) -> list[str]:
    return database_paths("opencode")


def recognises(path: str) -> bool:
    return database.is_database(path) or bool(re.match(_MESSAGES, _opening(path)))


def conversations(path: str) -> list[Conversation]:
    if database.is_database(path) or path.endswith(".db"):
        return in_database(path)
    named = re.search(r'"(ses_\w+)"', _opening(path))
    session = named[1] if named else lines.stem(path)
    return [Conversation("opencode", path, session, partial(_read_export, path), modified=os.path.getmtime(path))]


def database_paths(host: str) -> list[str]:
    return lines.under(os.path.expanduser(os.environ.get("XDG_DATA_HOME") or "~/.local/share"), host, f"{host}*.db")


def in_database(path: str, host: str = "opencode") -> list[Conversation]:
    """`host` may be any program that keeps opencode's database under its own name."""
    sessions = database.sessions(path)
    children: dict[str, list[Session]] = {}
    for session in sessions:
        children.setdefault(session.parent, []).append(session)
    return [
        Conversation(
            host,
            path,
            session.id,
            partial(_read_stored, path, session),
            session.folder,
            time_of(session.modified),
            (host, "--session", session.id),
            shares_file=True,
            subagents=partial(_delegated, path, session, children),
        )
        for session in children.get("", [])
    ]


def _opening(path: str) -> str:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(_CHUNK)


def _delegated(path: str, parent: Session, children: Mapping[str, list[Session]]) -> Iterator[Item]:
    for child in children.get(parent.id, []):
        yield from calls.of_subagent(child.id, _read_stored(path, child, ""))
        yield from _delegated(path, child, children)


def _read_stored(path: str, session: Session, after: str) -> Iterator[Item]:
    yield from _items(database.messages(path, session, after), session.folder)
    if not session.title.startswith(_UNTITLED):
        yield from speech.title(session.title)


def _read_export(path: str, after: str) -> Iterator[Item]:
    def marked() -> Iterator[Message]:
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
        start = re.match(_MESSAGES, text)
        at = start.end() if start else len(text)
        while True:
            item = _NEXT_ITEM.search(text, at)
            at = item.start() if item else len(text)
            if text.startswith("]", at):
                return
            try:
                message, at = decoder.raw_decode(text, at)
            except (ValueError, RecursionError):
                unread = len(text) - at
                more = file.read(max(_CHUNK, unread)) if unread <= lines.MAX_LINE_BYTES else ""
                if not more:
                    yield None
                    return
                text, at = text[at:] + more, 0
            else:
                yield message


def _items(messages: Iterable[Message], folder: str) -> Iterator[Item]:
    answered = 0.0
    for mark, info, parts in messages:
        at, folder = time_of(dig(info, "time", "created")), string(info, "path", "cwd") or folder
        turn = Turn("unreadable") if info is None else _turn(info, maps(parts))
        # A plugin that sends the agent back to work is recorded exactly as the person is.
        if turn and not (turn.is_prompt and answered and speech.is_too_soon(at - answered)):
            yield turn.but(mark=mark, at=at, folder=folder)
        answered = time_of(dig(info, "time", "completed"))
        for part in maps(parts):
            if part.get("type") == "tool":
                yield _call(part, at, folder)
                ended = time_of(dig(part, "state", "time", "end")) or at
                yield from (reply.but(mark=mark, at=ended, folder=folder) for reply in _replies(part))


def _turn(info: object, parts: list[Record]) -> Turn | None:
    text = text_of([part for part in parts if not part.get("synthetic") and not part.get("ignored")])
    if dig(info, "role") == "user":
        return speech.person(text)
    if dig(info, "role") != "assistant":
        return None
    return speech.summary(text) if dig(info, "summary") is True else speech.agent(text)


def _replies(part: Record) -> list[Turn]:
    """What the person typed on rejecting a call or on being asked."""
    error = string(part, "state", "error")
    if error.startswith(_REFUSED):
        return speech.feedback(error.partition("with the following feedback:")[2])
    pairs = speech.listed_answers(string(part, "state", "output")) if part.get("tool") == "question" else []
    return speech.answers([(question, answer) for question, answer in pairs if answer != "Unanswered"])


def _call(part: Record, at: float, folder: str) -> ToolCall:
    state = part.get("state")
    done = action(string(part, "tool"), mapping(state, "input"))
    error, code = string(state, "error"), dig(state, "metadata", "exit")
    failed = {"completed": bool(code), "error": True}.get(string(state, "status"))
    never_began = part.get("tool") == "bash" and bool(error) and "abort" not in error  # failing is no error there
    refused = never_began or error.startswith(_REFUSED) or speech.is_our_refusal(error)
    at = time_of(dig(state, "time", "start")) or at
    return calls.finished(ToolCall(done, at, folder), error or string(state, "output"), failed=failed, refused=refused)


def one_shot() -> Program:
    return Program(
        ["opencode", "run", "--pure", "--title", "memjog"], {"OPENCODE_PERMISSION": '{"*":"deny"}'}, overhead=2_500
    )
