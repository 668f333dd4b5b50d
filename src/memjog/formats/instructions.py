"""AGENTS.md, CLAUDE.md and their kin, split into facts and classified by their words."""

from __future__ import annotations

import os
import re

from memjog.formats.entry import SourceEntry
from memjog.formats.grammars.blocks import facts, is_preference, standalone
from memjog.formats.grammars.notes import entry_for
from memjog.formats.inclusions import references
from memjog.formats.source import INSTRUCTIONS, as_glob
from memjog.host_names import INSTRUCTION_FILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.entry import SourceFile
    from memjog.formats.source import Places, Source

_CLASSES = {
    "decision": r"\b(?:decid|decision|chose|chosen|opted|adr\b|switched|migrated|we (?:use|went|picked)\b.*\bbecause)",
    "preference": r"\b(?:prefer|i (?:like|want|hate|dislike)\b|replies\b|tone\b|be (?:concise|brief))",
    "config": r"```|`(?:\./)?[a-z][\w./-]* [^`]+`|\b(?:commands?|setup|install|port|env|version|config\w*)\b",
}
_CATEGORIES = {"decision": "decisions", "preference": "preferences", "config": "config", "pattern": "patterns"}


def find(places: Places) -> Iterator[Source]:
    for folder in places.project_folders:
        for name in (name for name in INSTRUCTION_FILES if os.path.isfile(os.path.join(folder, name))):
            scope = "local" if ".local." in name or ".override." in name else "project"
            yield from places.at(os.path.join(folder, name), INSTRUCTIONS, scope, bound=places.root)
    yield from places.of_project(".claude/CLAUDE.md", INSTRUCTIONS)
    for usual, actual in places.global_instructions().items():
        yield from places.of_person(actual if places.real else usual, INSTRUCTIONS)


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(path, INSTRUCTIONS, suffixes=tuple(name.lower() for name in INSTRUCTION_FILES))


def read(file: SourceFile) -> Iterator[SourceEntry]:
    from memjog.formats.agents_block import without_block
    from memjog.memory.document import Document

    reach, body = _reach(file), without_block(Document(file.markdown().encode()).body)
    included = references(file, body)
    for word, path in included.items():
        if os.path.realpath(path) not in file.source.companions:
            file.warnings.append(f"{word} is not followed. If it holds instructions, name it with --from.")
    for block in facts(body, file.warnings, lead_ins=True):
        if all(word in included for word in block.text.split()):
            continue
        text, context = standalone(block)
        label = "preference" if is_preference(block) else classify(text, " ".join(context))
        entry = entry_for(block, _CATEGORIES[label])
        entry.is_instruction = True
        entry.fields["extra"] = {"class": label}
        if reach:
            entry.fields |= {"surfaces": [{"on": "read", "match": reach, "at": "content"}], "ambient": False}
        yield entry


def classify(text: str, context: str = "") -> str:
    """`decision`, `preference`, `config` or `pattern`. Its own words count before its heading's."""
    for words in (text[:2_000], context):
        for label, signs in _CLASSES.items():
            if re.search(signs, words, re.IGNORECASE):
                return label
    return "pattern"


def _reach(file: SourceFile) -> str:
    """The glob for the part of the project that a nested file speaks of."""
    folder, name = os.path.split(file.source.includer or file.path)
    folder = os.path.relpath(folder, file.source.bound) if file.source.bound and name in INSTRUCTION_FILES else "."
    return "" if folder.startswith(".") else f"{as_glob(folder)}/**"
