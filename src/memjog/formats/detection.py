"""Telling a file's or folder's format by what is in it."""

from __future__ import annotations

import re
from itertools import islice

from memjog.errors import InvalidError
from memjog.formats import FORMATS
from memjog.formats.entry import SourceFile
from memjog.formats.source import INSTRUCTIONS, Source
from memjog.host_names import INSTRUCTION_FILES

_FILES_SAMPLED = 40
_FRONTMATTER = r"\A\s*---[ \t]*\n(?:(?!---).*\n){0,60}?"
_BY_NAME = {
    "hookify": r"hookify\..*\.md",
    "fx": r"memories\.json",
    "cursor": r".*\.mdc|\.cursorrules",
    "copilot": r".*[.-]instructions\.md",
    "windsurf": r"\.windsurfrules|global_rules\.md",
    "cline": r"\.clinerules",
    "codex": r"memory_summary\.md",
}
_BY_TEXT = {
    "json": r"\A\s*\[\s*\{",
    "fx": r'\A\s*\[\s*(?:"|\]\s*\Z)',
    "crouter": _FRONTMATTER + r"(?:when-and-why-to-read|system-prompt-visibility|file-read-visibility):",
    "windsurf": _FRONTMATTER + "trigger:",
    "cursor": _FRONTMATTER + "(?:alwaysApply|globs):",
    "copilot": _FRONTMATTER + "applyTo:",
    "cline": _FRONTMATTER + "paths:",
    "fulcrum": _FRONTMATTER + r"[ ]*(?:name|description|type):|^[-*+] .{0,10}\[.{0,300}\]\([^)\n]{1,300}\.md\)",
    "gemini": r"^## Gemini Added Memories",
    "slicc": r"^###.*\n\s{0,20}tag:",
    "turbodev": r"\A\s*# Project Memory|^##[ \t]+(?:preferences|decisions|architecture|facts)\s{1,20}[-*+•] ",
}


def format_of(path: str) -> str:
    source = Source("", path, "", suffixes=(".md", ".mdc", ".json"))
    files = [SourceFile(source, name) for name in islice(source.files(), _FILES_SAMPLED)]
    texts = [_start(file) for file in files]
    for tool, shape in _BY_NAME.items():
        if any(re.fullmatch(shape, file.leaf, re.IGNORECASE) for file in files):
            return tool
    for tool, shape in _BY_TEXT.items():
        if any(re.search(shape, text, re.IGNORECASE | re.MULTILINE) for text in texts):
            return tool
    leaves = {file.leaf for file in files}
    if leaves and leaves <= set(INSTRUCTION_FILES):
        return INSTRUCTIONS
    if {leaf.lower() for leaf in leaves} == {"memory.md"}:
        return "slicc" if "MEMORY.md" in leaves else "turbodev"
    if any(re.search(r"^## .*\n(?s:.*?)^### ", text, re.MULTILINE) for text in texts) and source.only:
        return "slicc"
    if "MEMORY.md" in leaves:
        return "fulcrum"
    raise InvalidError(f"The format of {path} cannot be told. Name it, as one of {', '.join(FORMATS)}.")


def _start(file: SourceFile) -> str:
    try:
        return file.text()[:8_000]
    except (OSError, InvalidError):
        return ""
