"""Telling what someone said from what hosts and hooks record in their name."""

from __future__ import annotations

import re

from memjog.conversations.types import Turn

_TAGS = (
    "memjog",
    # Claude Code
    "system-reminder|task-notification|teammate-message|persisted-output|[a-z-]{1,30}-hook",
    "(?:local-)?command-[a-z]{1,10}|bash-(?:input|stdout|stderr)|ide_[a-z_]{1,20}",
    # Codex
    "environment_context|user_instructions|user_shell_command|subagent_notification|turn_aborted|hook_prompt",
    # Gemini
    "(?:hook|session|loaded|untrusted)_context|state_snapshot",
    # pi
    "skill",
)
_TAG = re.compile(rf"(?:<|&lt;)(/?)({'|'.join(_TAGS)})(?: [^<>\n]{{0,500}}?)?(?:>|&gt;)")
_NOT_THE_PERSON = re.compile(
    r"This session is being continued from|The conversation history before this point was compacted"
    r"|Another language model started to solve|<summary>|# AGENTS\.md instructions|Base directory for this skill:"
    r"|Caveat: The messages below|\[Request interrupted by user|\[SYSTEM NOTIFICATION|\w{1,30} hook feedback:"
    r"|System: |/(?:btw|side|compact)(?:\s|$)"
)


def person(text: str) -> Turn | None:
    text = _unframed(text)
    return Turn("person", text) if text and not _NOT_THE_PERSON.match(text) else None


def agent(text: str) -> Turn | None:
    text = _unframed(text)
    return Turn("agent", text) if text else None


def _unframed(text: str) -> str:
    """Without the tagged blocks. A tag that is never closed was cut short if it starts a line, else only mentioned."""
    tags = list(_TAG.finditer(text))
    last_close = {tag[2]: tag.start() for tag in tags if tag[1]}
    kept, start, inside = [], 0, ""
    for tag in tags:
        if inside and tag[1] and tag[2] == inside:
            start, inside = tag.end(), ""
        elif not inside and not tag[1]:
            starts_a_line = not tag.start() or text[tag.start() - 1] == "\n"
            if starts_a_line or last_close.get(tag[2], -1) > tag.start():
                kept.append(text[start : tag.start()])
                inside = tag[2]
    return "".join([*kept, "" if inside else text[start:]]).strip()
