"""pi: ~/.pi/agent/sessions/<folder>/<time>_<id>.jsonl. Its branches are read in the order in which they were said."""

from __future__ import annotations

from collections.abc import Iterator

from memjog.conversations.types import Turn
from memjog.extraction.programs import ROLE, Program
from memjog.hosts.folders import settings_folder
from memjog.hosts.transcripts import lines, speech
from memjog.hosts.transcripts.lines import Record, dig, text_of


def recognises(record: Record) -> bool:
    kind = record.get("type")
    return (kind == "session" and "cwd" in record) or (kind == "message" and bool(dig(record, "message", "role")))


def folder(path: str) -> str:
    return str(dig(next(lines.opening(path), None), "cwd") or "")


def turns(path: str, after: str) -> Iterator[Turn]:
    return lines.turns(path, after, _turn)


def _turn(record: Record) -> Turn | None:
    message = record.get("message") if record.get("type") == "message" else None
    if dig(message, "role") == "user":
        return speech.person(text_of(dig(message, "content")))
    return speech.agent(text_of(dig(message, "content"))) if dig(message, "role") == "assistant" else None


def paths() -> list[str]:
    return lines.under(settings_folder("pi"), "sessions", "*", "*.jsonl")


def one_shot() -> Program:
    without = ["--no-extensions", "--no-tools", "--no-session", "--no-context-files", "--no-skills"]
    return Program(["pi", "-p", *without, "--system-prompt", ROLE], overhead=100)
