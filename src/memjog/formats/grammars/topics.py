"""A folder with a Markdown file for each memory, and perhaps a MEMORY.md: Fulcrum's, Claude Code's, Serena's."""

from __future__ import annotations

import os
import re
from dataclasses import fields
from typing import Any

from memjog.errors import InvalidError
from memjog.formats.entry import SourceEntry, SourceFile, checked_markdown
from memjog.formats.grammars import indexes
from memjog.memory import gates, parsing, rules
from memjog.memory.document import Damage, Document, DocumentFault
from memjog.memory.names import loose
from memjog.memory.parsing import INDEX_LINE
from memjog.memory.record import KINDS, TYPES, Memory, default_kind
from memjog.memory.surfaces import flaws_of
from memjog.store.draft import Draft

INDEX_LABEL, INDEX_SECTION = "index-label", "index-section"
"""With `INDEX_LINE`, the keys that keep what a MEMORY.md said of a memory beyond its title and description."""

_TITLE_ON_TOP = r"#{0,6}([^\n]{1,200})\n\n*(?=---[ \t]*\n[\w-]+:)"
_ONLY_COMMENTS = r"(?s)\s*+(?:(?><!--.*?-->)\s*+)*+"
_OURS = {field.name for field in fields(Draft)} - {"content", "category", "revision", "restates", "extra"}
_READ = _OURS | {"when-and-why-to-read", "short-form", "origin", "created", "updated", "last-updated", "modified"}


def read(file: SourceFile) -> list[SourceEntry]:
    if indexes.is_index(file):
        return indexes.read(file)
    line = indexes.line_for(file) or indexes.IndexLine()
    document, memory = opened(file)
    entry = entry_of(file, document, memory)
    extra = entry.fields["extra"]
    if not entry.fields["description"]:
        entry.fields["description"] = line.hint or None
    elif line.hint and line.hint != memory.description.replace("](", "] ("):
        extra[INDEX_LINE] = line.hint
    if line.label and loose(line.label) not in (loose(memory.title), loose(file.leaf)):
        extra[INDEX_LABEL] = line.label
    if line.section:
        extra[INDEX_SECTION] = line.section
    if re.fullmatch(_ONLY_COMMENTS, entry.content):
        if entry.content:
            file.warnings.append("Its text is only a comment, which is left out.")
        entry.content = entry.fields["description"] or ""
    return [entry]


def opened(file: SourceFile) -> tuple[Document, Memory]:
    data = file.data()
    document = Document(data)
    if document.faults:
        file.other(file.name).text()  # refuses what is no text at all
    above = None if document.has_frontmatter else re.match(_TITLE_ON_TOP, checked_markdown(document.body))
    if above:
        rest = document.body[above.end() :].encode()
        below = Document(rest)
        if below.has_frontmatter and not below.faults:
            data, document = rest, below
            document.fields["source-heading"] = above[1].strip()
    if fault := next(filter(_is_fatal, document.faults), None):
        raise InvalidError(str(fault))
    return document, parsing.parse(data, os.path.splitext(file.name)[0])


def _is_fatal(fault: DocumentFault) -> bool:
    """Whether it leaves unknown where the text begins or when it applies. Any other fault is only warned of."""
    return fault.damage is Damage.UNCLOSED or fault.key in ("surfaces", "gate")


def entry_of(file: SourceFile, document: Document, memory: Memory) -> SourceEntry:
    """The file as one entry. What memjog cannot use as it stands is kept under a key that starts with `source-`."""
    nested = document.fields.get("metadata")
    stated = {**(nested if isinstance(nested, dict) else {}), **document.fields}
    extra: dict[str, Any] = {key: value for key, value in document.fields.items() if key not in _READ}
    extra |= {"created": memory.created or memory.origin.get("created"), "updated": memory.updated}
    extra["origin"] = memory.origin
    surfaces = [surface for surface in memory.surfaces if not flaws_of(surface)]
    flaws = [flaw for surface in memory.surfaces for flaw in flaws_of(surface)]
    given = stated.get("surfaces")
    unusable = {
        "type": str(stated.get("type")).lower() not in TYPES,
        "kind": str(stated.get("kind")).lower() not in KINDS,
        "gate": gates.faults(memory.gate),
        "rules": rules.read_rules(memory.rules)[1],
        "expires": parsing.timestamp(memory.expires) is None,
        "surfaces": len(surfaces) != len(given) if isinstance(given, list) else not surfaces,
    }
    extra |= {f"source-{key}": stated[key] for key, is_so in unusable.items() if is_so and stated.get(key)}
    is_described = stated.get("description") or stated.get("short-form")
    return SourceEntry(
        memory.body or (memory.preview if is_described or memory.when else ""),
        name=memory.name,
        key=os.path.splitext(file.leaf)[0],
        warnings=[*memory.warnings, *flaws, *gates.faults(memory.gate)],
        title=memory.title if stated.get("name") or stated.get("title") else None,
        description=memory.description if is_described else None,
        type=memory.type,
        kind=None if memory.kind == default_kind(file.source.prefix + memory.name, memory.type) else memory.kind,
        when=memory.when or None,
        surfaces=surfaces or None,
        cues=memory.cues or None,
        rules=None if unusable["rules"] else memory.rules or None,
        gate=None if unusable["gate"] else memory.gate,
        ambient=None if memory.ambient and not unusable["gate"] else False,
        pinned=memory.pinned or None,
        expires=None if unusable["expires"] else memory.expires,
        verified=memory.verified or None,
        superseded_by=memory.superseded_by or None,
        extra={key: value for key, value in extra.items() if value not in (None, "", {})},
    )
