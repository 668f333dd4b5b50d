"""Codex: ~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl. Its events hold no injections, as its `response_item`s do."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

from memjog.conversations.types import Turn
from memjog.extraction.programs import Program
from memjog.hosts.folders import settings_folder
from memjog.hosts.transcripts import lines, speech
from memjog.hosts.transcripts.lines import Record, dig, text_of


def recognises(record: Record) -> bool:
    return record.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in record


def folder(path: str) -> str:
    return str(dig(next(lines.opening(path), None), "payload", "cwd") or "")


def turns(path: str, after: str) -> Iterator[Turn]:
    """None for a subagent, whose `user` is its parent."""
    if not dig(next(lines.opening(path), None), "payload", "source", "subagent"):
        yield from lines.turns(path, after, _turn)


def _turn(record: Record) -> Turn | None:
    if record.get("type") != "event_msg":
        return None
    event = record.get("payload")
    if dig(event, "type") == "item_completed":
        kind, content = dig(event, "item", "type"), dig(event, "item", "content")
    else:  # as older versions write it
        kind, content = dig(event, "type"), dig(event, "message")
    if kind in ("UserMessage", "user_message"):
        return speech.person(text_of(content))
    return speech.agent(text_of(content)) if kind in ("AgentMessage", "agent_message") else None


def paths() -> list[str]:
    return lines.under(settings_folder("codex"), "*sessions", "**", "rollout-*.jsonl")


def one_shot() -> Program:
    settings = ["project_doc_max_bytes=0", 'web_search="disabled"']
    settings += [f"mcp_servers.{name}.enabled=false" for name in _servers()]
    options = ["--ephemeral", "--skip-git-repo-check", "--disable", "hooks", "--disable", "shell_tool"]
    options += [word for setting in settings for word in ("-c", setting)]
    return Program(["codex", "exec", *options, "-s", "read-only", "-"], overhead=8_500)


def _servers() -> list[str]:
    """Codex has no switch for all MCP servers at once, and refuses a setting for one that it does not know."""
    for path in lines.under(settings_folder("codex"), "config.toml"):
        with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
            return [name for name in tomllib.load(file).get("mcp_servers", ()) if re.fullmatch(r"[\w-]+", name)]
    return []
