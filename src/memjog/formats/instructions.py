"""AGENTS.md, CLAUDE.md and their kin, split into facts and classified by their words."""

from __future__ import annotations

import os
import re

from memjog.delivery.instructions import GLOBAL, NAMES
from memjog.formats.entry import Entry
from memjog.formats.grammars.blocks import described, facts
from memjog.formats.source import INSTRUCTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.entry import File
    from memjog.formats.source import Places, Source

_OTHERS_CODE = {"node_modules", "site-packages", "vendor", "target", "dist", "build"}
_NEGATION = r"(?i)\b(?:never|not|don['’]?ts?|no|avoid|forbidden|prohibited|banned|anti-?patterns?)\b"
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


def read(file: File) -> Iterator[Entry]:
    from memjog.memory.document import Document

    reach = _reach(file)
    for block in facts(Document(file.markdown().encode()).body, lead_ins=True):
        text, context = block.text, block.context
        if re.fullmatch(r"(?:@[\w~./-]*[./]\w+\s*)++", text):
            file.warnings.append(f"{text.split()[0]} is not followed; import that file with --from.")
            continue
        # Under "Never do", a bullet on its own would say the opposite of what was meant.
        forbids = [heading for _, heading in block.headings if re.search(_NEGATION, heading)]
        if forbids and not re.search(_NEGATION, text[:40]):
            text, context = f"{forbids[-1].rstrip(':')}: {text}", []
        label = classify(text, " ".join(context))
        yield Entry(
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


def _reach(file: File) -> str:
    """The glob for the part of the project that a nested file speaks of."""
    folder = os.path.relpath(os.path.dirname(file.path), file.source.bound) if file.source.bound else "."
    return "" if folder.startswith(".") else re.sub(r"[\[*?]", r"[\g<0>]", folder.replace(os.sep, "/")) + "/**"
