"""Copilot CLI: ~/.copilot/session-state/<id>/events.jsonl, in which a subagent's lines have an `agentId`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from memjog.conversations.types import Conversation, Item, ToolCall, Turn
from memjog.hosts.copilot.hook import action, arguments_of, ending
from memjog.hosts.folders import settings_folder
from memjog.hosts.payloads import table
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.lines import Record, dig, string, time_of

_MOVES = ("session.start", "session.resume", "session.context_changed")
_REFUSED = ("denied", "rejected")


def paths(folder: str) -> list[str]:
    return lines.under(settings_folder("copilot"), "session-state", "*", "events.jsonl")


def recognises(path: str) -> bool:
    return lines.header(path).get("type") == "session.start"


def conversations(path: str) -> list[Conversation]:
    about = lines.header(path).get("data")
    session = string(about, "sessionId") or os.path.basename(os.path.dirname(path))
    folder, resume = string(about, "context", "cwd"), ("copilot", f"--resume={session}")
    return [Conversation("copilot", path, session, partial(_read_whole, path), folder, os.path.getmtime(path), resume)]


def _read_whole(path: str, after: str) -> Iterator[Item]:
    import yaml  # which every search would otherwise pay for

    yield from calls.with_reports(_read(path, after), "task", "read_agent")
    with suppress(OSError, yaml.YAMLError), open(os.path.join(os.path.dirname(path), "workspace.yaml"), "rb") as file:
        workspace = yaml.load(file.read(100_000), yaml.BaseLoader)
        if dig(workspace, "user_named") == "true":
            yield from speech.title(string(workspace, "name"))


def _context_before(path: str, mark: str) -> object:
    """The folder and the branch are recorded only where they change."""
    context, end = None, lines.offset_of(mark) if lines.has_mark(path, mark) else 0
    for record, its_mark in lines.holding(path, *(kind.encode() for kind in _MOVES)):
        if lines.offset_of(its_mark) > end:
            break
        context = _context_in(record) or context
    return context


def _context_in(record: object) -> object:
    return (dig(record, "data", "context") or dig(record, "data")) if dig(record, "type") in _MOVES else None


def _read(path: str, after: str) -> Iterator[Item]:
    pending, context = calls.PendingCalls(), _context_before(path, after)
    for record, mark in lines.records(path, after):
        context = _context_in(record) or context
        folder, branch = string(context, "cwd"), string(context, "branch")
        at, kind, data = time_of(dig(record, "timestamp")), string(record, "type"), table(dig(record, "data"))
        turn = Turn("unreadable") if record is None else _turn(record)
        if turn:
            if turn.is_prompt:
                yield from pending.abandon()
            yield turn.but(mark=mark, at=at, folder=folder, branch=branch)
        elif kind == "tool.execution_start":
            tool = string(data, "toolName")
            done = action(tool, arguments_of(tool, data.get("arguments")))
            pending.begin(
                data.get("toolCallId"), ToolCall(done, at, folder, subagent=string(record, "agentId"), branch=branch)
            )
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
