"""Claude Code has no event for a rewind, which takes turns out of the model's context, with what memjog gave in them.

If the person typed the command, its history of prompts tells before the next prompt. A rewind by keys alone shows only
once that prompt is in the transcript, with the parent of an earlier one.
"""

from __future__ import annotations

import os

from memjog.hosts import tails
from memjog.hosts.claude import facts
from memjog.hosts.payloads import table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.runs.events import Origin, Prompt

_COMMANDS = ("/rewind", "/checkpoint", "/undo")
_HISTORY_BYTES = 16_000


def is_prompt(record: Mapping[str, Any]) -> bool:
    """Whether the record is one that the conversation can be rewound to."""
    if record.get("type") != "user" or record.get("isSidechain") or record.get("isCompactSummary"):
        return False
    content = table(record.get("message")).get("content")
    if isinstance(content, list):
        return not any(table(block).get("type") == "tool_result" for block in content)
    # Older versions start anew in the same file at `/clear`.
    return bool(record.get("parentUuid")) or not (record.get("isMeta") or "<command-name>/clear" in str(content))


def was_commanded(prompt: Prompt) -> bool:
    """Whether what the person typed before this prompt was the command to rewind."""
    history, session = os.path.join(facts.settings.path(), "history.jsonl"), prompt.origin.session
    entries = (entry for entry in tails.latest(history, session, _HISTORY_BYTES) if entry.get("sessionId") == session)
    typed = (text(entry, "display").strip() for entry in entries)
    latest = next(typed, "")
    if latest == prompt.text.strip():  # it may be there already
        latest = next(typed, "")
    return latest in _COMMANDS


def prompt_after_a_rewind(origin: Origin) -> Mapping[str, Any]:
    """The latest prompt, if it has replaced an earlier one. Only the transcript's end is read, unless that shows it."""
    start, tail = tails.tail(origin.transcript)
    lines = reversed(tail.split(b"\n"))
    prompt = next(filter(None, map(_prompt_in, lines)), {})
    parent = text(prompt, "parentUuid")
    if not parent:
        return {}
    parents_id = f'"{parent}"'.encode(errors="replace")
    for line in lines:  # those before the prompt
        if parents_id in line:
            record = table(line.decode("utf-8", "replace"))
            if record.get("uuid") == parent:
                return {}
            if record.get("parentUuid") == parent and is_prompt(record):
                return prompt
    return prompt if start and _children_of(parents_id, origin.transcript).count(parent) > 1 else {}


def _prompt_in(line: bytes) -> Mapping[str, Any]:
    if b'"user"' not in line or b'"parentUuid"' not in line or b'"tool_result"' in line:
        return {}
    record = table(line.decode("utf-8", "replace"))
    return record if is_prompt(record) and not record.get("isMeta") else {}


def _children_of(id: bytes, transcript: str) -> list[str]:
    """The parent of each prompt whose line holds the id."""
    with open(transcript, "rb") as file:
        return [text(_prompt_in(line), "parentUuid") for line in file if id in line]
