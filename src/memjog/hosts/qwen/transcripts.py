"""Qwen Code: ~/.qwen/projects/<folder>/chats/<id>.jsonl, with its subagents' in subagents/<id>/ beside chats/."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial

from memjog.conversations.types import Conversation, Item, ToolCall, Turn
from memjog.hosts.folders import settings_folder
from memjog.hosts.payloads import table
from memjog.hosts.qwen.hook import action, printed
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.forks import Tree
from memjog.hosts.transcripts.lines import Record, dig, maps, string, text_of, time_of

_TREE = Tree("uuid", "parentUuid", lambda record: record.get("type") == "user")


def paths(folder: str) -> list[str]:
    base = os.path.expanduser(os.environ.get("QWEN_RUNTIME_DIR", "")) or settings_folder("qwen")
    return lines.under(base, "projects", "*", "chats", "*.jsonl")


def recognises(path: str) -> bool:
    return any("sessionId" in record and maps(dig(record, "message", "parts")) for record in lines.opening(path))


def conversations(path: str) -> list[Conversation]:
    header = lines.header(path)
    session, folder = string(header, "sessionId") or lines.stem(path), string(header, "cwd")
    read, resume = partial(_read_whole, path), ("qwen", "--resume", session)
    subagents = partial(_delegated, os.path.join(os.path.dirname(os.path.dirname(path)), "subagents", lines.stem(path)))
    return [Conversation("qwen", path, session, read, folder, os.path.getmtime(path), resume, subagents=subagents)]


def _delegated(folder: str) -> Iterator[Item]:
    for path in lines.under(folder, "*.jsonl"):
        yield from calls.of_subagent(lines.stem(path), _read(path, ""))


def _read_whole(path: str, after: str) -> Iterator[Item]:
    """A title that the person gave comes last, and so wins over any that the host made."""
    yield from _read(path, after)
    titles = [record.get("systemPayload") for record, _ in lines.holding(path, b'"custom_title"')]
    for title in sorted(titles, key=lambda title: dig(title, "titleSource") != "auto"):
        yield from speech.title(string(title, "customTitle"))


def _read(path: str, after: str) -> Iterator[Item]:
    pending = calls.PendingCalls()
    for record, mark in _TREE.records(path, after):
        at, folder, branch = time_of(dig(record, "timestamp")), string(record, "cwd"), string(record, "gitBranch")
        turn = Turn("unreadable") if record is None else _turn(record)
        if turn:
            if turn.is_prompt:
                yield from pending.abandon()
            yield turn.but(mark=mark, at=at, folder=folder, branch=branch)
        for part in maps(dig(record, "message", "parts")):
            if call := table(part.get("functionCall")):
                done = action(string(call, "name"), table(call.get("args")))
                pending.begin(call.get("id"), ToolCall(done, at, folder, branch=branch))
            elif result := table(part.get("functionResponse")):
                error = string(result, "response", "error")
                output = printed(error or string(result, "response", "output"))
                never_began = string(record, "toolCallResult", "executionStatus") == "not_started"
                refused = never_began or speech.is_our_refusal(error)
                yield from pending.end(result.get("id"), output, failed=bool(error), refused=refused)
    yield from pending.abandon()


def _turn(record: Record) -> Turn | None:
    parts = maps(dig(record, "message", "parts"))
    if record.get("type") == "assistant":
        return speech.agent(text_of(parts))
    if record.get("type") != "user" or record.get("provenance", "real_user") != "real_user":
        return None
    turn = speech.person(text_of([part for part in parts if not string(part, "text").startswith("<qwen:")]))
    return turn and turn.but(interjected=record.get("subtype") == "mid_turn_user_message")
