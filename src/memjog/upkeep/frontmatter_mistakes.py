"""Mistakes of a hand edit that leave a file readable, but a surface or a block off or other than was meant."""

from __future__ import annotations

import difflib
import functools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import yaml

from memjog.memory.document import Document
from memjog.memory.surfaces import flag
from memjog.memory.text import BOM, with_lf
from memjog.upkeep.findings import CheckedMemory, Fault, Level

FLAGS = ("true", "false", "yes", "no", "on", "off", "1", "0")
_SURFACE_KEYS = ("on", "match", "at", "block", "gate")
_RULE_KEYS = ("content", "lacks", "change", "after", "unless", "do", "breaks", "keeps")
_OTHER_WORDS = {"deny": "block", "action": "block", "if": "gate", "when": "gate", "exclude": "match", "except": "match"}
"""What people write in a surface, with the key that does it."""
_DELIVERY_KEYS = ("surfaces", "rules", "gate")
_FRONTMATTER = r"(?ms)\A\s*^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$"
_CODE = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)"
_RULES_IN_TEXT = r"(?m)^(surfaces|rules):\s[\s\[{-]{0,40}(?:on|match):"
_FENCE = r"[-–—]{2,}[ \t]*"
_LATE_FRONTMATTER = rf"(?m)^{_FENCE}\n(?:[\w-]+:.*\n){{0,10}}?(?:description|gate):.*\n(?:.+\n){{0,20}}?{_FENCE}$"


def faults(subject: CheckedMemory, document: Document, text: str) -> Iterator[Fault]:
    """`text` is the whole file's."""
    yield from _outside_frontmatter(subject, document)
    if document.faults:
        return
    yield from _repeated(subject, text)
    surfaces = document.fields.get("surfaces")
    entries = surfaces if isinstance(surfaces, list) else [surfaces]
    for entry in entries:
        if isinstance(entry, dict):
            yield from _in_surface(subject, {str(key).lower(): value for key, value in entry.items()})
    yield from _misplaced(subject, document.fields)


def _outside_frontmatter(subject: CheckedMemory, document: Document) -> Iterator[Fault]:
    fix = "Put it between two `---` lines at the very top of the file, with nothing above them."
    if ":" not in document.body:
        return
    prose = re.sub(_CODE, "", document.body[:20_000])
    if found := re.search(_RULES_IN_TEXT, prose):
        detail = f"Its `{found[1]}` stands in the text and not in the frontmatter, so it is not in force."
        yield subject.fault("frontmatter", "error", detail, fix)
    elif not document.has_frontmatter and not document.faults and re.search(_LATE_FRONTMATTER, prose[:3_000]):
        yield subject.fault("frontmatter", "warning", "What looks like its frontmatter is read as text.", fix)


def _repeated(subject: CheckedMemory, text: str) -> Iterator[Fault]:
    """YAML keeps the last of two keys. In a list, that is also what comes of a forgotten dash."""
    head = re.match(_FRONTMATTER, with_lf(text.removeprefix(BOM)))
    entries = re.findall(
        rf"(?mi)^({'|'.join(_DELIVERY_KEYS)}) *:(.*(?:\n[ \t#-].*|\n(?=\n))*)", head[1] if head else ""
    )
    repeated = [key for key, count in Counter(key.lower() for key, _ in entries).items() if count > 1]
    for key in dict.fromkeys([*repeated, *(key for _, value in entries for key in _repeated_in(f"key:{value}"))]):
        detail = f"It has `{key}` twice in one place, and only the last counts."
        yield subject.fault("frontmatter", "error", detail, "Join the two in a list, or start each entry with a dash.")


def _repeated_in(text: str) -> Iterator[str]:
    try:  # without stars, since an alias could lead round in a ring
        pending = [yaml.compose(text.replace("*", "x"), getattr(yaml, "CBaseLoader", yaml.BaseLoader))]
    except yaml.YAMLError:  # loose YAML is a finding of its own
        return
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.MappingNode):
            yield from (key for key, count in Counter(str(key.value) for key, _ in node.value).items() if count > 1)
            pending += [value for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value


def _in_surface(subject: CheckedMemory, surface: dict[str, Any]) -> Iterator[Fault]:
    for key in (key for key in surface if key not in _SURFACE_KEYS):
        level: Level = "error"
        if key in _RULE_KEYS:
            fix = "Only a rule has that key: move the entry from `surfaces` to `rules`."
        elif meant := _OTHER_WORDS.get(key) or meant_key(key, _SURFACE_KEYS, 0.7):
            fix = f"`{meant}` may be what was meant."
        elif surface[key] is None:
            fix = 'Put several patterns in a list, and quote each: match: ["a/**", "b/**"].'
        else:
            level, fix = "warning", f"A surface's keys are {', '.join(_SURFACE_KEYS)}."
        yield subject.fault("surface", level, f"A surface has no key `{key[:40]}`, so it acts without that.", fix)
    block = surface.get("block")
    if block is not None and str(block).lower() not in FLAGS:
        detail = f"A surface's `block` is true or false, so with `{str(block)[:40]}` it does not block."
        yield subject.fault("surface", "error", detail, "Write `block: true`.")


def _misplaced(subject: CheckedMemory, fields: dict[str, Any]) -> Iterator[Fault]:
    """The keys of a surface, where the whole memory's stand."""
    stray = [key for key in ("block", "blocks", "blocking", "deny") if flag(fields.get(key))]
    if "match" in fields and ("on" in fields or "surfaces" in fields):
        stray.append("match")
    elif "surfaces" in fields:
        stray += [key for key in ("on", "at") if key in fields]
    for key in stray:
        detail = f"Its `{key}` stands at the top of the frontmatter, where it does nothing."
        fix = 'Put it in a surface: surfaces: [{on: pre-command, match: "git push*", block: true}].'
        yield subject.fault("surface", "error", detail, fix)


@functools.lru_cache(maxsize=256)
def meant_key(key: str, keys: tuple[str, ...], likeness: float = 0.85) -> str:
    """The key that this one is a misspelling of, if any."""
    close = difflib.get_close_matches(key, keys, n=1, cutoff=likeness)
    return close[0] if close and close[0] != key else ""
