"""Gemini CLI: ~/.gemini/tmp/<project>/chats/session-*.jsonl, a log of updates to a list of messages."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from memjog.conversations.types import Turn
from memjog.extraction.programs import ROLE, Program
from memjog.hosts.folders import settings_folder
from memjog.hosts.transcripts import lines, speech
from memjog.hosts.transcripts.lines import Record, dig, text_of

_ATTACHED = "--- Content from referenced files ---"
_MOST_HELD = 500


def recognises(record: Record) -> bool:
    return "projectHash" in record or (record.get("type") in ("user", "gemini") and "content" in record)


def folder(path: str) -> str:
    marker = os.path.join(os.path.dirname(os.path.dirname(path)), ".project_root")
    with suppress(OSError), open(marker, "rb") as file:
        return file.read(4_096).decode(errors="replace").strip()
    return ""


def turns(path: str, after: str) -> Iterator[Turn]:
    """Compression writes a recap and the last messages again, then a `$patch`; a real message ends in a `$set`."""
    if dig(next(lines.opening(path), None), "kind") == "subagent":
        return
    held: dict[str, Turn] = {}
    for record, mark in lines.records(path, after):
        if record is None:
            yield Turn("unreadable")
        elif dig(record, "$patch", "removeIds"):
            held.clear()
        elif turn := _turn(record):
            held[str(record.get("id", mark))] = replace(turn, mark=mark)
        if dig(record, "$set") is not None or len(held) > _MOST_HELD:
            yield from held.values()
            held.clear()
    yield from held.values()


def _turn(record: Record) -> Turn | None:
    if record.get("type") == "user":
        return speech.person(text_of(record.get("displayContent") or record.get("content")).partition(_ATTACHED)[0])
    return speech.agent(text_of(record.get("content"))) if record.get("type") == "gemini" else None


def paths() -> list[str]:
    return lines.under(settings_folder("gemini"), "tmp", "*", "chats", "session-*.jsonl")


def one_shot() -> Program:
    """No flag turns hooks off. A folder's settings do, but only if that folder is trusted in this way."""
    settings = {"hooksConfig": {"enabled": False}, "tools": {"core": []}}
    return Program(
        ["gemini", "-m", "flash", "-e", "none", "--allowed-mcp-server-names", "none"],
        {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_SYSTEM_MD": "system.md"},
        {".gemini/settings.json": json.dumps(settings), "system.md": ROLE},
        overhead=1_000,
    )
