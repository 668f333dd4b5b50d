"""Rule files, as Cursor, Copilot, Windsurf, Cline and Claude Code have them: always on, by glob, or on request."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from memjog.formats.entry import SourceEntry, SourceFile
from memjog.formats.grammars import topics
from memjog.formats.grammars.notes import notes
from memjog.memory.record import Surface
from memjog.memory.surfaces import flag

_GLOB_KEYS = ("paths", "globs", "applyto")
_EVERYTHING = {"*", "**", "**/*"}
_OFF_UNLESS_ASKED = (".mdc", ".instructions.md")


def read(file: SourceFile) -> list[SourceEntry]:
    document, memory = topics.opened(file)
    if file.leaf.lower() == "memory.instructions.md":  # a rule only in name: agents keep their notes in it
        return notes(memory.body)
    entry = topics.entry_of(file, document, memory)
    folder, stem = file.folders[-1], re.sub(r"(?i)(\.instructions)?\.\w+$", "", file.leaf.lstrip("."))
    entry.name, entry.is_instruction = f"rules/{folder}{stem}", True
    globs = [glob for key in _GLOB_KEYS for glob in patterns(document.fields.get(key))]
    mode = _mode(file, document.fields, globs)
    if mode == "always_on":
        entry.fields |= {"surfaces": [Surface("boot", at="content")], "kind": "preference"}
    elif mode == "glob":
        entry.fields["surfaces"] = [Surface("read", tuple(dict.fromkeys(globs)), "content")]
    elif mode == "manual":
        entry.fields["ambient"] = False
    for key in ("trigger", "alwaysapply", *(_GLOB_KEYS if mode == "glob" else ())):
        entry.fields["extra"].pop(key, None)
    return [entry]


def _mode(file: SourceFile, fields: Mapping[str, Any], globs: list[str]) -> str:
    """By Windsurf's names, the only tool to spell all four out."""
    trigger = str(fields.get("trigger") or "").lower()
    if trigger in ("always_on", "model_decision", "manual"):
        return trigger
    if flag(fields.get("alwaysapply")) or _EVERYTHING.intersection(patterns(fields.get("applyto"))):
        return "always_on"
    if globs:
        return "glob"
    if trigger or "alwaysapply" in fields or file.leaf.lower().endswith(_OFF_UNLESS_ASKED):
        return "model_decision" if fields.get("description") or not fields else "manual"
    return "always_on"


def patterns(value: object) -> list[str]:
    """The globs in a list or in a comma-separated text, also where unquoted stars made the list bad YAML."""
    if isinstance(value, list):
        return [glob for item in value for glob in patterns(item)]
    if not isinstance(value, str):
        return []
    text = value.strip()
    text = text[1:-1] if text.startswith("[") and text.endswith("]") else re.sub(r"(?:^|\s)-\s", ",", text)
    parts = re.findall(r"(?:\{[^{}]*\}|[^,])+", text)
    return [glob for part in parts if (glob := part.strip().strip("\"'").strip())]
