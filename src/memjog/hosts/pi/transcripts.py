"""pi: ~/.pi/agent/sessions/<folder>/<time>_<id>.jsonl."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from memjog.conversations.types import Conversation, Item, ToolCall, Turn
from memjog.extraction.one_shot import ROLE, Program
from memjog.hosts.folders import settings_folder
from memjog.hosts.pi.hook import action
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.forks import Tree
from memjog.hosts.transcripts.lines import Record, dig, mapping, maps, string, text_of, time_of

_TREE = Tree("id", "parentId", lambda record: dig(record, "message", "role") == "user")


def paths(folder: str) -> list[str]:
    """A folder that a variable or `sessionDir` names holds the files itself."""
    own = settings_folder("pi")
    named = [os.environ.get("PI_CODING_AGENT_SESSION_DIR", ""), _session_dir(own), _session_dir(f"{folder}/.pi")]
    places = [os.path.normpath(os.path.join(folder, os.path.expanduser(name))) for name in named if name]
    moved = [path for place in places for depth in ([], ["*"]) for path in lines.under(place, *depth, "*.jsonl")]
    return list(dict.fromkeys([*lines.under(own, "sessions", "*", "*.jsonl"), *moved]))


def _session_dir(folder: str) -> str:
    with suppress(OSError), open(os.path.join(folder, "settings.json"), "rb") as file:
        return string(lines.parsed(file.read(lines.MAX_LINE_BYTES)), "sessionDir").replace("\0", "")
    return ""


def recognises(path: str) -> bool:
    return any(
        (record.get("type") == "session" and "cwd" in record)
        or (record.get("type") == "message" and bool(dig(record, "message", "role")))
        for record in lines.opening(path)
    )


def conversations(path: str) -> list[Conversation]:
    header = lines.header(path)
    session, folder = string(header, "id") or lines.stem(path), string(header, "cwd")
    read, resume = partial(_read, path, folder), ("pi", "--session", session)
    return [Conversation("pi", path, session, read, folder, os.path.getmtime(path), resume)]


def _read(path: str, folder: str, after: str) -> Iterator[Item]:
    pending = calls.PendingCalls()
    for record, mark in _TREE.records(path, after):
        at, message = time_of(dig(record, "timestamp")), dig(record, "message")
        turn = Turn("unreadable") if record is None else _turn(record)
        if turn:
            if turn.is_prompt:
                yield from pending.abandon()
            yield turn.but(mark=mark, at=at, folder=folder)
        for block in maps(dig(message, "content")):
            if block.get("type") == "toolCall":
                done = action(string(block, "name"), mapping(block, "arguments"))
                pending.begin(block.get("id"), ToolCall(done, at, folder))
        if dig(message, "role") == "toolResult":
            output, failed = text_of(message.get("content")), bool(message.get("isError"))
            # A command that ran and failed says how it ended.
            never_began = (
                message.get("toolName") == "bash" and message.get("details") == {} and "Command " not in output
            )
            refused = failed and (never_began or speech.is_our_refusal(output))
            yield from pending.end(message.get("toolCallId"), output, failed=failed, refused=refused)
    yield from pending.abandon()


def _turn(record: Record) -> Turn | None:
    if record.get("type") in ("compaction", "branch_summary"):
        return speech.summary(string(record, "summary"))
    if record.get("type") == "session_info" and string(record, "name"):
        return Turn("title", record["name"])
    message = record.get("message") if record.get("type") == "message" else None
    if dig(message, "role") == "user":
        return speech.person(text_of(dig(message, "content")))
    return speech.agent(text_of(dig(message, "content"))) if dig(message, "role") == "assistant" else None


def one_shot() -> Program:
    without = ["--no-extensions", "--no-tools", "--no-session", "--no-context-files", "--no-skills"]
    return Program(["pi", "-p", *without, "--system-prompt", ROLE], overhead=100)
