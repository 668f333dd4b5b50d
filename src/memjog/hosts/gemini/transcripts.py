"""Gemini CLI: ~/.gemini/tmp/<project>/chats/session-*.jsonl, a log of updates to a list of messages."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

from memjog.conversations.types import Conversation, Item, Sweep, ToolCall, Turn
from memjog.extraction.one_shot import ROLE, Program
from memjog.hosts import tails
from memjog.hosts.folders import settings_folder
from memjog.hosts.gemini import chats
from memjog.hosts.gemini.hook import action
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.lines import Record, dig, mapping, maps, string, text_of, time_of
from memjog.memory.actions import CallTool, RunCommand
from memjog.store import files

_ATTACHED = "--- Content from referenced files ---"
_MOST_HELD = 500
_END_BYTES = 1_000
_HOOK_SECONDS = 60


def paths(folder: str) -> list[str]:
    """On resuming a `.json`, Gemini copies it to a `.jsonl` beside it."""
    found = set(lines.under(settings_folder("gemini"), "tmp", "*", "chats", "session-*.json*"))
    return sorted(path for path in found if path.endswith((".json", ".jsonl")) and f"{path}l" not in found)


def recognises(path: str) -> bool:
    with open(path, "rb") as file:
        ends = file.read(_END_BYTES) + tails.tail(path, _END_BYTES)[1]
    if re.search(rb'[{,]\s*"projectHash"\s*:', ends):
        return True
    return any(record.get("type") in ("user", "gemini") and "content" in record for record in lines.opening(path))


def conversations(path: str) -> list[Conversation]:
    header = chats.header(path)
    if header.get("kind") == "subagent":
        return []
    session = string(header, "sessionId") or lines.stem(path)
    folder = _beside_chats(path, ".project_root").strip() or _folder_hashed_as(string(header, "projectHash"))
    return [
        Conversation(
            "gemini",
            path,
            session,
            partial(_read_whole, path, session, folder),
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


def _folder_hashed_as(digest: str) -> str:
    """Older versions keep only a hash of a project's folder, so it can be known only among those that we know of."""
    known = []
    with suppress(OSError):
        known += [os.getcwd(), *map(str, Path.cwd().parents)]
    for listing in ("projects.json", "trustedFolders.json"):
        with suppress(OSError):
            listed = lines.parsed(Path(settings_folder("gemini"), listing).read_bytes()) or {}
            known += mapping(listed, "projects") or listed
    return next((folder for folder in known if sha256(folder.encode(errors="replace")).hexdigest() == digest), "")


def _delegated(path: str, session: str, folder: str) -> Iterator[Item]:
    if re.fullmatch(r"[\w-]+", session):
        for file in lines.under(os.path.dirname(path), session, "*.jsonl"):
            own = (item for item in _items(file, folder, "") if isinstance(item, ToolCall))
            yield from calls.of_subagent(lines.stem(file), own)


def _read_whole(path: str, session: str, folder: str, after: str) -> Iterator[Item]:
    return calls.with_reports(_read(path, session, folder, after), "invoke_agent", "delegate_to_agent")


def _read(path: str, session: str, folder: str, after: str) -> Iterator[Item]:
    typed, answered = cache(partial(_typed, path, session)), 0.0
    for item in _items(path, folder, after):
        wait = item.at - answered
        if isinstance(item, Turn) and item.is_prompt and 0 < wait < _HOOK_SECONDS:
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
    typed = [string(entry, "message").strip() for entry in entries if entry.get("sessionId") == session]
    return list(filter(None, typed))


def _items(path: str, folder: str, after: str) -> Iterator[Item]:
    """The file is always read from its start, since a later line may list earlier messages again."""
    start = chats.place_of(after) if chats.has_mark(path, after) else (-1, 0)
    return (item for item, mark in _settled(path, folder) if not mark or chats.place_of(mark) > start)


def _settled(path: str, folder: str) -> Iterator[tuple[Item, str]]:
    """Compression writes a recap and the last messages again, then a `$patch`; a real message ends in a `$set`."""
    held: dict[str, tuple[Item, str]] = {}
    given: set[str] = set()
    for record, mark in chats.updates(path):
        if record is None:
            yield Turn("unreadable"), mark
            continue
        if dig(record, "$patch", "removeIds"):
            recaps = [key for key, (item, _) in held.items() if isinstance(item, Turn) and item.speaker == "summary"]
            held = {key: each for key, each in held.items() if key in recaps[:1] or isinstance(each[0], ToolCall)}
        held |= {key: (item, mark) for key, item in _in_message(record, mark, folder) if key not in given}
        if record.get("$set") is not None or len(held) > _MOST_HELD:
            yield from held.values()
            given.update(held)
            held = {}
    yield from held.values()


def _in_message(message: Record, mark: str, folder: str) -> Iterator[tuple[str, Item]]:
    """Each item after a key that stays the same when the message is written again."""
    id = str(message.get("id", mark))
    if turn := _turn(message):
        yield id, turn.but(mark=mark, at=time_of(message.get("timestamp")), folder=folder)
    for number, recorded in enumerate(maps(message.get("toolCalls"))):
        if recorded.get("status") in ("success", "error", "cancelled"):
            call = _call(recorded, folder)
            yield f"{id} {number}", call
            for reply in _replies(call):
                yield f"{id} {number} {reply.speaker}", reply.but(mark=mark, at=call.at, folder=folder)


def _turn(record: Record) -> Turn | None:
    if record.get("type") == "user":
        text = text_of(record.get("displayContent") or record.get("content"))
        if text.startswith("System: "):  # as in "System: Please continue."
            return None
        return speech.summary(text) if "<state_snapshot>" in text else speech.person(text.partition(_ATTACHED)[0])
    return speech.agent(text_of(record.get("content"))) if record.get("type") == "gemini" else None


def _call(call: Record, folder: str) -> ToolCall:
    done = action(string(call, "name"), mapping(call, "args"))
    responses = [dig(result, "functionResponse", "response") for result in maps(call.get("result"))]
    output = "\n".join(string(response, "output") or string(response, "error") for response in responses)
    failed = call["status"] == "error"
    if isinstance(done, RunCommand):
        failed = failed or bool(re.search(r"(?m)^Exit Code: -?[1-9]", output))
        output = re.sub(r"(?m)^(?:Process Group PGID: .*|Output: \(empty\))$", "", speech.output(output))
    refused = call["status"] == "cancelled" or output.startswith(("Tool execution blocked", "Tool execution denied"))
    begun = ToolCall(done, time_of(call.get("timestamp")), folder)
    return calls.finished(begun, output.removeprefix("Output: "), failed=failed, refused=refused)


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
