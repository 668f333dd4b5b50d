"""Claude Code: ~/.claude/projects/<folder>/<session>.jsonl."""

from __future__ import annotations

from collections.abc import Iterator

from memjog.conversations.types import Turn
from memjog.extraction.programs import ROLE, Program
from memjog.hosts.folders import settings_folder
from memjog.hosts.transcripts import lines, speech
from memjog.hosts.transcripts.lines import Record, dig, text_of

_ASIDES = ("isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")


def recognises(record: Record) -> bool:
    is_message = record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)
    return is_message or "parentUuid" in record or record.get("type") == "queue-operation"


def folder(path: str) -> str:
    return next((str(record["cwd"]) for record in lines.opening(path) if record.get("cwd")), "")


def turns(path: str, after: str) -> Iterator[Turn]:
    return lines.turns(path, after, _turn)


def _turn(record: Record) -> Turn | None:
    if _is_aside(record):
        return None
    if record.get("type") == "user":
        return speech.person(text_of(dig(record, "message", "content")))
    if record.get("type") == "assistant" and dig(record, "message", "model") != "<synthetic>":
        return speech.agent(text_of(dig(record, "message", "content")))
    # What the person types while the agent is working, as corrections often are, is recorded only so.
    queued = record.get("attachment")
    if isinstance(queued, dict) and queued.get("type") == "queued_command" and not _is_aside(queued):
        return speech.person(text_of(queued.get("prompt")))
    return None


def _is_aside(record: Record) -> bool:
    return (
        any(record.get(key) for key in _ASIDES)
        or dig(record, "origin", "kind") not in (None, "human")
        or record.get("commandMode") not in (None, "prompt")
        or record.get("promptSource") == "system"
    )


def paths() -> list[str]:
    return lines.under(settings_folder("claude"), "projects", "*", "*.jsonl")


def one_shot() -> Program:
    """`--safe-mode` turns off hooks, MCP and CLAUDE.md, and unlike `--bare` keeps the login."""
    options = ["--safe-mode", "--tools", "", "--no-session-persistence", "--system-prompt", ROLE, "--model", "haiku"]
    return Program(["claude", "-p", *options], {"CLAUDECODE": ""}, overhead=500)
