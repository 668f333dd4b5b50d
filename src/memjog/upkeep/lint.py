"""What is wrong with a memory's file in itself."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from memjog.memory import gates
from memjog.memory.document import PROSE_KEYS, Document
from memjog.memory.parsing import timestamp
from memjog.memory.record import KINDS, TYPES
from memjog.memory.rules import read_rules
from memjog.memory.surfaces import flaws_of, read_surfaces
from memjog.memory.text import decode
from memjog.redaction import find_secrets, redact
from memjog.rules import examples
from memjog.store.saving import MAX_AGENT_BODY_BYTES
from memjog.upkeep import frontmatter_mistakes
from memjog.upkeep.findings import CheckedMemory, Fault
from memjog.upkeep.frontmatter_mistakes import FLAGS, meant_key

_ACTIVE_KEYS = (
    "description",
    "surfaces",
    "rules",
    "cues",
    "gate",
    "ambient",
    "pinned",
    "verified",
    "expires",
    "superseded_by",
    "restates",
)
_CHOICES = {"type": TYPES, "kind": KINDS, "ambient": FLAGS, "pinned": FLAGS}


def standing(subject: CheckedMemory) -> Iterator[Fault]:
    """What can be told from the record, and so of a linked memory too."""
    memory = subject.memory
    if subject.has_expired and not memory.superseded_by:
        fix = f"Give it a later `expires`, or run `memjog forget {shlex.quote(memory.name)}`."
        yield subject.fault("expired", "warning", f"It expired on {memory.expires}, and is no longer delivered.", fix)
    size = len(memory.body.encode())
    if size > MAX_AGENT_BODY_BYTES and subject.card.listed:
        detail = f"Its text is {size:,} bytes: too long to be delivered, and past the 16 KB that an agent may write."
        yield subject.fault("oversized", "warning", detail, "Split it into memories of one subject each.")
    for flaw in gates.faults(memory.gate):
        yield subject.fault("gate", "error", flaw, "Correct its `gate`.")
    for flaw in dict.fromkeys(flaw for surface in memory.surfaces for flaw in flaws_of(surface)):
        yield subject.fault("surface", "error", flaw, "Correct its `surfaces`.")
    if memory.rules:
        for flaw in read_rules(memory.rules)[1]:
            yield subject.fault("rule", "error", flaw, "Correct its `rules`.")
        for flaw in examples.failures(memory.rules):
            yield subject.fault("example", "error", flaw, "Correct the rule, or else the example.")


def of_file(subject: CheckedMemory, data: bytes, *, may_erase: bool = False) -> Iterator[Fault]:
    """To redact a secret cannot be undone, so like a purge it is not for a model to do."""
    text, encoding = decode(data)
    document = Document(data) if subject.card.listed else Document()
    if secrets := find_secrets(text):
        lines = ", ".join(dict.fromkeys(str(text.count("\n", 0, start) + 1) for start, _, _ in secrets[:5]))
        detail = f"It holds what looks like a secret ({secrets[0][2]}), on line {lines}."
        repair = _redacted if may_erase and encoding and not document.faults else None
        yield subject.fault("secret", "error", detail, "Take it out of the file, and revoke it.", repair)
    for fault in document.faults:
        yield subject.fault("frontmatter", "error", f"It is read only in part: {fault}.", "Mend the file by hand.")
    if document.loose_keys and not document.faults:
        keys = " and ".join(f"`{key}`" for key in document.loose_keys)
        repair = _quoted if PROSE_KEYS.issuperset(document.loose_keys) else None
        detail = f"Its {keys} is not valid YAML. memjog reads it, but other tools may not."
        yield subject.fault("frontmatter", "warning", detail, "Put the value in quotes.", repair)
    if not document.faults:
        for flaw in read_surfaces(document.fields.get("surfaces"))[1]:
            yield subject.fault("surface", "error", flaw, "Correct its `surfaces`.")
    if subject.card.listed:
        yield from frontmatter_mistakes.faults(subject, document, text)
    for key, value in document.fields.items():
        if flaw := _flaw(key, value):
            yield subject.fault("frontmatter", "warning", flaw, "Correct that line of the frontmatter.")


def _redacted(text: str) -> str:
    return redact(text)[0]


def _quoted(text: str) -> str:
    return Document(text.encode()).edited({}).decode()


def _flaw(key: str, value: object) -> str:
    if value is None:
        return ""
    if key in _CHOICES and str(value).lower() not in _CHOICES[key]:
        allowed = ", ".join(_CHOICES[key][:2] if _CHOICES[key] is FLAGS else _CHOICES[key])
        return f"`{key}` is one of {allowed}, not `{str(value)[:40]}`."
    if key in ("expires", "verified") and timestamp(str(value)) is None:
        return f"`{key}` is a date like 2030-01-31, so `{str(value)[:40]}` is passed over."
    meant = meant_key(key, _ACTIVE_KEYS)
    return f"memjog passes over the key `{key}`. `{meant}` may be what was meant." if meant else ""
