"""Factory Droid: ~/.factory/sessions/<folder>/<id>.jsonl."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial

from memjog.conversations.types import Conversation, Item, ToolCall, Turn
from memjog.hosts.droid.hook import action, printed
from memjog.hosts.folders import settings_folder
from memjog.hosts.payloads import table
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.lines import Record, dig, maps, string, text_of, time_of


def paths(folder: str) -> list[str]:
    return lines.under(settings_folder("droid"), "sessions", "**", "*.jsonl")


def recognises(path: str) -> bool:
    return lines.header(path).get("type") == "session_start"


def conversations(path: str) -> list[Conversation]:
    header = lines.header(path)
    if header.get("callingSessionId"):  # a subagent's
        return []
    session, folder = string(header, "id") or lines.stem(path), string(header, "cwd")
    read, resume = partial(_read_whole, path, folder), ("droid", "--resume", session)
    return [Conversation("droid", path, session, read, folder, os.path.getmtime(path), resume)]


def _read_whole(path: str, folder: str, after: str) -> Iterator[Item]:
    yield from calls.with_reports(_read(path, folder, after), "Task", "TaskOutput")
    header = lines.header(path)
    if header.get("isSessionTitleManuallySet"):
        yield from speech.title(string(header, "sessionTitle") or string(header, "title"))


def _read(path: str, folder: str, after: str) -> Iterator[Item]:
    pending = calls.PendingCalls()
    for record, mark in lines.records(path, after):
        at = time_of(dig(record, "timestamp"))
        turn = Turn("unreadable") if record is None else _turn(record)
        if turn:
            if turn.is_prompt:
                yield from pending.abandon()
            yield turn.but(mark=mark, at=at, folder=folder)
        for block in maps(dig(record, "message", "content")):
            if block.get("type") == "tool_use":
                done = action(string(block, "name"), table(block.get("input")))
                pending.begin(block.get("id"), ToolCall(done, at, folder))
            elif block.get("type") == "tool_result":
                output = text_of(block.get("content"))
                failed, refused = bool(block.get("is_error")), speech.is_our_refusal(output)
                yield from pending.end(block.get("tool_use_id"), printed(output), failed=failed, refused=refused)
    yield from pending.abandon()


def _turn(record: Record) -> Turn | None:
    if record.get("type") == "compaction_state":
        return speech.summary(string(record, "summaryText"))
    message = table(record.get("message"))
    if record.get("type") != "message" or message.get("visibility") in ("llm_only", "user_only"):
        return None
    said = text_of(message.get("content"))
    return speech.person(said) if message.get("role") == "user" else speech.agent(said)
