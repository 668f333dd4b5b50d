"""AGENTS.md, CLAUDE.md and their kin, split into facts and classified by their words."""

from __future__ import annotations

import os
import re

from memjog.delivery.instructions import GLOBAL, NAMES
from memjog.formats.entry import SourceEntry
from memjog.formats.grammars.blocks import described, facts, standalone
from memjog.formats.inclusions import references
from memjog.formats.source import INSTRUCTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.entry import SourceFile
    from memjog.formats.source import Places, Source

_OTHERS_CODE = {"node_modules", "site-packages", "vendor", "target", "dist", "build"}
_CLASSES = {
    "decision": r"\b(?:decid|decision|chose|chosen|opted|adr\b|switched|migrated|we (?:use|went|picked)\b.*\bbecause)",
    "preference": r"\b(?:prefer|i (?:like|want|hate|dislike)\b|replies\b|tone\b|be (?:concise|brief))",
    "config": r"```|`(?:\./)?[a-z][\w./-]* [^`]+`|\b(?:commands?|setup|install|port|env|version|config\w*)\b",
}
_CATEGORIES = {"decision": "decisions", "preference": "preferences", "config": "config", "pattern": "patterns"}


def find(places: Places) -> Iterator[Source]:
    for folder, subfolders, files in os.walk(places.root) if places.root else ():
        subfolders[:] = sorted(name for name in subfolders if places.deep and _is_own(os.path.join(folder, name)))
        for name in (name for name in NAMES if name in files):
            scope = "local" if ".local." in name or ".override." in name else "project"
            yield from places.at(os.path.join(folder, name), INSTRUCTIONS, scope, bound=places.root)
    yield from places.of_project(".claude/CLAUDE.md", INSTRUCTIONS)
    for folder, variable, name in GLOBAL:
        yield from places.of_person(os.path.join(places.in_home(folder, variable), name), INSTRUCTIONS)


def _is_own(folder: str) -> bool:
    name = os.path.basename(folder)
    return name[0] != "." and name not in _OTHERS_CODE and not os.path.exists(os.path.join(folder, ".git"))


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(path, INSTRUCTIONS, suffixes=tuple(name.lower() for name in NAMES))


def read(file: SourceFile) -> Iterator[SourceEntry]:
    from memjog.memory.document import Document

    reach, body = _reach(file), Document(file.markdown().encode()).body
    included = references(file, body)
    for word, path in included.items():
        if os.path.realpath(path) not in file.source.companions:
            file.warnings.append(f"{word} is not followed. If it holds instructions, name it with --from.")
    for block in facts(body, lead_ins=True):
        if all(word in included for word in block.text.split()):
            continue
        text, context = standalone(block)
        label = classify(text, " ".join(context))
        yield SourceEntry(
            text,
            category=_CATEGORIES[label],
            is_instruction=True,
            description=described(context, text),
            surfaces=[{"on": "read", "match": reach, "at": "content"}] if reach else None,
            ambient=False if reach else None,
            extra={"class": label},
        )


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
    folder = os.path.relpath(folder, file.source.bound) if file.source.bound and name in NAMES else "."
    return "" if folder.startswith(".") else re.sub(r"[\[*?]", r"[\g<0>]", folder.replace(os.sep, "/")) + "/**"
