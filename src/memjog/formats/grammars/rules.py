"""Rule files, as Cursor, Copilot, Windsurf, Cline and Claude Code have them: always on, by glob, or on request."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Mapping
from typing import Any

from memjog.formats.entry import SourceEntry, SourceFile
from memjog.formats.grammars import topics
from memjog.formats.grammars.notes import notes
from memjog.formats.source import as_glob
from memjog.memory.record import Surface
from memjog.memory.surfaces import flag
from memjog.store.files import is_inside

_GLOB_KEYS = ("paths", "globs", "applyto")
_TOOLS_FOLDERS = (".cursor", ".claude", ".windsurf", ".devin", ".cline", ".clinerules", ".github")
_EVERYTHING = {"*", "**", "**/*"}
_OFF_UNLESS_ASKED = (".mdc", ".instructions.md")


def read(file: SourceFile) -> list[SourceEntry]:
    document, memory = topics.opened(file)
    globs = [glob for key in _GLOB_KEYS for glob in patterns(document.fields.get(key))]
    mode, package = _mode(file, document.fields, globs), package_of(file)
    delivery = _delivery(mode, globs, package)
    if file.leaf.lower() == "memory.instructions.md":  # a rule only in name: agents keep their notes in it
        entries = notes(memory.body, file.warnings)
    else:
        entry = topics.entry_of(file, document, memory)
        entries = [entry]
        stem = re.sub(r"(?i)(\.instructions)?\.\w+$", "", file.leaf.lstrip("."))
        entry.name = posixpath.join("rules", package, file.folders[-1], stem)
        for key in ("trigger", "alwaysapply", *(_GLOB_KEYS if mode == "glob" else ())):
            entry.fields["extra"].pop(key, None)
    for entry in entries:
        entry.is_instruction = True
        entry.fields |= delivery
    return entries


def package_of(file: SourceFile) -> str:
    """The folder, from the repository's root, of the package whose own rules these are; empty for the root's."""
    path = os.path.realpath(file.source.folder)
    if not file.source.bound or not is_inside(path, file.source.bound):
        return ""
    folders = os.path.relpath(path, file.source.bound).split(os.sep)
    return "/".join(folders[: next((n for n, name in enumerate(folders) if name in _TOOLS_FOLDERS), 0)])


def _delivery(mode: str, globs: list[str], package: str) -> dict[str, Any]:
    """The fields that have memjog deliver a rule when its tool would."""
    if mode == "always_on" and not package:
        return {"surfaces": [Surface("boot", at="content")], "kind": "preference"}
    if mode in ("always_on", "glob"):
        wanted = globs if mode == "glob" else ["**"]
        match = tuple(dict.fromkeys(_in_package(glob, package) for glob in wanted))
        # A file that is being created has not been read.
        return {"surfaces": [Surface("read", match, "content"), Surface("write", match, "content")]}
    return {"ambient": False} if mode == "manual" else {}


def _in_package(glob: str, package: str) -> str:
    """A package's globs start at its own folder, unless its author spelled them from the root."""
    sign, pattern = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    inner = pattern.removeprefix("./").lstrip("/")
    if not package or inner.removeprefix("**/").startswith(f"{package}/"):
        return glob
    is_anywhere = "/" not in pattern.rstrip("/") and pattern != "**"
    return f"{sign}{as_glob(package)}/**/{inner}" if is_anywhere else f"{sign}{as_glob(package)}/{inner}"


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
    return list(filter(None, (part.strip().strip("\"'").strip() for part in parts)))
