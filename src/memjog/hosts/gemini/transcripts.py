"""Gemini CLI: ~/.gemini/tmp/<project>/chats/session-*.jsonl, a log of updates to a list of messages."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from memjog.conversations.types import Conversation, Item, Sweep, ToolCall, Turn
from memjog.extraction.one_shot import ROLE, Program
from memjog.hosts.folders import settings_folder
from memjog.hosts.gemini.hook import action
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.lines import Record, dig, maps, string, text_of, time_of
from memjog.memory.actions import CallTool, RunCommand
from memjog.store import files

_ATTACHED = "--- Content from referenced files ---"
_MOST_HELD = 500
_HOOK_SECONDS = 60


def paths(folder: str) -> list[str]:
    return lines.under(settings_folder("gemini"), "tmp", "*", "chats", "session-*.jsonl")


def recognises(path: str) -> bool:
    return any(
        "projectHash" in record or (record.get("type") in ("user", "gemini") and "content" in record)
        for record in lines.opening(path)
    )


def conversations(path: str) -> list[Conversation]:
    header = lines.header(path)
    if header.get("kind") == "subagent":
        return []
    session, folder = string(header, "sessionId") or lines.stem(path), _beside_chats(path, ".project_root").strip()
    return [
        Conversation(
            "gemini",
            path,
            session,
            partial(_read, path, session, folder),
            folder,
            os.path.getmtime(path),
            ("gemini", "--resume", session),
            subagents=partial(_delegated, path, session, folder),
        )
    ]


def _beside_chats(path: str, name: str) -> str:
    with suppress(OSError), open(os.path.join(os.path.dirname(os.path.dirname(path)), name), "rb") as file:
        return file.read(lines.MAX_LINE_BYTES).decode(errors="replace")
    return ""


def _delegated(path: str, session: str, folder: str) -> Iterator[ToolCall]:
    if re.fullmatch(r"[\w-]+", session):
        for file in lines.under(os.path.dirname(path), session, "*.jsonl"):
            yield from calls.of_subagent(lines.stem(file), _read(file, session, folder, ""))


def _read(path: str, session: str, folder: str, after: str) -> Iterator[Item]:
    typed, answered = cache(partial(_typed, path, session)), 0.0
    for item in _items(path, folder, after):
        if isinstance(item, Turn) and item.is_prompt and 0 < (wait := item.at - answered) < _HOOK_SECONDS:
            # A hook that sends the agent back to work is recorded exactly as the person is.
            is_a_hooks = not any(text in item.text for text in typed()) if typed() else speech.is_too_soon(wait)
            if is_a_hooks:
                continue
        if isinstance(item, Turn) and item.speaker == "agent":
            answered = item.at
        yield item


def _typed(path: str, session: str) -> list[str]:
    """What was typed at the terminal in this session. A headless run logs nothing."""
    entries = maps(dig(lines.parsed(f'{{"entries": {_beside_chats(path, "logs.json")}}}'), "entries"))
    return [
        text for entry in entries if entry.get("sessionId") == session and (text := string(entry, "message").strip())
    ]


def _items(path: str, folder: str, after: str) -> Iterator[Item]:
    """Compression writes a recap and the last messages again, then a `$patch`; a real message ends in a `$set`."""
    held: dict[str, Item] = {}
    given: set[str] = set()
    for record, mark in lines.records(path, after):
        if record is None:
            yield Turn("unreadable")
            continue
        id, at = str(record.get("id", mark)), time_of(record.get("timestamp"))
        if dig(record, "$patch", "removeIds"):
            recap = next((item for item in held.values() if isinstance(item, Turn) and item.speaker == "summary"), None)
            held = {key: item for key, item in held.items() if item is recap or isinstance(item, ToolCall)}
        elif (turn := _turn(record)) and id not in given:
            held[id] = turn.but(mark=mark, at=at)
        for number, call in enumerate(maps(record.get("toolCalls"))):
            if call.get("status") in ("success", "error", "cancelled") and f"{id} {number}" not in given:
                held[f"{id} {number}"] = done = _call(call, folder)
                for reply in _replies(done):
                    held[f"{id} {number} {reply.speaker}"] = reply.but(mark=mark, at=done.at)
        if record.get("$set") is not None or len(held) > _MOST_HELD:
            yield from held.values()
            given.update(held)
            held = {}
    yield from held.values()


def _turn(record: Record) -> Turn | None:
    if record.get("type") == "user":
        text = text_of(record.get("displayContent") or record.get("content"))
        if text.startswith("System: "):  # as in "System: Please continue."
            return None
        return speech.summary(text) if "<state_snapshot>" in text else speech.person(text.partition(_ATTACHED)[0])
    return speech.agent(text_of(record.get("content"))) if record.get("type") == "gemini" else None


def _call(call: Record, folder: str) -> ToolCall:
    done = action(string(call, "name"), arguments if isinstance(arguments := call.get("args"), dict) else {})
    responses = [dig(result, "functionResponse", "response") for result in maps(call.get("result"))]
    output = "\n".join(string(response, "output") or string(response, "error") for response in responses)
    failed = call["status"] == "error"
    if isinstance(done, RunCommand):
        failed = failed or bool(re.search(r"(?m)^Exit Code: -?[1-9]", output))
        output = re.sub(r"(?m)^(?:Process Group PGID: .*|Output: \(empty\))$", "", speech.output(output))
    refused = call["status"] == "cancelled" or output.startswith(("Tool execution blocked", "Tool execution denied"))
    at = time_of(call.get("timestamp"))
    return calls.finished(done, at, folder, output.removeprefix("Output: "), failed=failed, refused=refused)


def _replies(call: ToolCall) -> list[Turn]:
    """The person's answers, if the call put questions to them."""
    if not isinstance(call.action, CallTool) or call.action.name != "ask_user":
        return []
    given, asked = lines.parsed(call.output), enumerate(maps(call.action.arguments.get("questions")))
    return speech.answers([(string(each, "question"), dig(given, "answers", str(number))) for number, each in asked])


def sweep(path: str, root: str) -> Sweep | None:
    """It sweeps only the project in which it is started. Its settings may hold comments, so they are only searched."""
    for folder in (settings_folder("gemini"), os.path.join(root, ".gemini")):
        if re.search(
            rb'"sessionRetention"[^}]*"(?:maxAge|maxCount|enabled)"', files.read(f"{folder}/settings.json") or b""
        ):
            return None
    return Sweep(os.path.dirname(path), days=30)


def one_shot() -> Program:
    """No flag turns hooks off. A folder's settings do, but only if that folder is trusted in this way."""
    settings = {"hooksConfig": {"enabled": False}, "tools": {"core": []}}
    return Program(
        ["gemini", "-m", "flash", "-e", "none", "--allowed-mcp-server-names", "none"],
        {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_SYSTEM_MD": "system.md"},
        {".gemini/settings.json": json.dumps(settings), "system.md": ROLE},
        overhead=1_000,
    )
