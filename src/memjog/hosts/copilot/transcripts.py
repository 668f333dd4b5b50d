"""Copilot CLI: ~/.copilot/session-state/<id>/events.jsonl, in which a subagent's lines have an `agentId`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial

from memjog.conversations.types import Conversation, Item, Turn
from memjog.hosts.copilot.hook import action, arguments_of, ending
from memjog.hosts.folders import settings_folder
from memjog.hosts.payloads import table
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.lines import Record, dig, string, time_of

_REFUSED = ("denied", "rejected")


def paths(folder: str) -> list[str]:
    return lines.under(settings_folder("copilot"), "session-state", "*", "events.jsonl")


def recognises(path: str) -> bool:
    return lines.header(path).get("type") == "session.start"


def conversations(path: str) -> list[Conversation]:
    about = lines.header(path).get("data")
    session = string(about, "sessionId") or os.path.basename(os.path.dirname(path))
    folder, resume = string(about, "context", "cwd"), ("copilot", f"--resume={session}")
    read = partial(_read, path, folder, string(about, "context", "branch"))
    return [Conversation("copilot", path, session, read, folder, os.path.getmtime(path), resume)]


def _read(path: str, folder: str, branch: str, after: str) -> Iterator[Item]:
    pending = calls.PendingCalls()
    for record, mark in lines.records(path, after):
        at, kind, data = time_of(dig(record, "timestamp")), string(record, "type"), table(dig(record, "data"))
        if turn := Turn("unreadable") if record is None else _turn(record):
            yield from pending.abandon() if turn.is_prompt else ()
            yield turn.but(mark=mark, at=at, branch=branch)
        elif kind == "tool.execution_start":
            tool = string(data, "toolName")
            done = action(tool, arguments_of(tool, data.get("arguments")))
            pending.begin(data.get("toolCallId"), done, at, folder, string(record, "agentId"))
        elif kind == "tool.execution_complete":
            given = string(data, "error", "message") or string(data, "result", "content")
            output, code = ending(speech.output(given))
            code = code or dig(data, "shellExecution", "exitCode")
            failed, refused = data.get("success") is False or bool(code), string(data, "error", "code") in _REFUSED
            yield from pending.end(data.get("toolCallId"), output, failed=failed, refused=refused)
    yield from pending.abandon()


def _turn(record: Record) -> Turn | None:
    kind, data = record.get("type"), record.get("data")
    if "agentId" in record:
        return None
    if kind == "user.message" and string(data, "source") in ("", "user"):
        return speech.person(string(data, "content"))
    if kind == "session.compaction_complete":
        return speech.summary(string(data, "summaryContent"))
    return speech.agent(string(data, "content")) if kind == "assistant.message" else None
