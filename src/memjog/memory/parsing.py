"""From a file's bytes to the memory that it means."""

from __future__ import annotations

import hashlib
import re
from datetime import UTC, datetime
from typing import Any

from memjog.memory.cues import read_cues
from memjog.memory.document import Document
from memjog.memory.periods import timestamp as timestamp
from memjog.memory.record import KINDS, TYPES, Memory, default_kind, default_type
from memjog.memory.surfaces import flag, read_surfaces
from memjog.memory.text import composed, one_line, shorten

MAX_FILE_BYTES = 1 << 20
DESCRIPTION_LENGTH = 200
TITLE_LENGTH = 60
INDEX_LINE = "index-line"
DERIVED = "derived"
"""The key that holds the checksum of a description which memjog took from the text's first line."""
_LABEL = r"(?<=\S)\s+\(?[*_]{0,2}(?:Why|Reason|Rationale|How to apply)[*_]{0,2}:"
_SENTENCES = r".{12,}(?<!e\.g)(?<!i\.e)(?<!\bvs)(?:[.!?][*_]{0,2}(?=\s)|。)"


def parse(data: bytes, name: str, *, scope: str = "", path: str = "", hint: str = "") -> Memory:
    """`hint` is what MEMORY.md says of the file. Raises InvalidError only if nothing can be read."""
    document = Document(data)
    nested = document.fields.get("metadata")
    fields = {**(nested if isinstance(nested, dict) else {}), **document.fields}

    texts = {key: one_line(str(value)) for key, value in fields.items() if isinstance(value, (str, int, float))}

    def text(key: str, *aliases: str) -> str:
        return texts.get(key) or (next(filter(None, map(texts.get, aliases)), "") if aliases else "")

    body = _without_leaked_markup(document.body)
    type = text("type").lower() if text("type").lower() in TYPES else default_type(name)
    kind = text("kind").lower() if text("kind").lower() in KINDS else default_kind(name, type)
    when = text("when", "when-and-why-to-read")
    description = text("description", "short-form") or hint or shorten(first_line(body), DESCRIPTION_LENGTH)
    title = text("name", "title") or _heading(body) or name.rpartition("/")[2]
    is_derived = text(DERIVED) and text(DERIVED) == derived_mark(description)
    line = first_line(body) if is_derived else ""
    if line:
        # Nobody has touched the description, so it follows a hand edit of the text.
        if shorten(line, DESCRIPTION_LENGTH) != description and is_made_from(title, description):
            title = title_from(line)
        description = shorten(line, DESCRIPTION_LENGTH)
    surfaces, flaws = read_surfaces(fields.get("surfaces"))
    cues, cue_flaws = read_cues(fields["cues"]) if "cues" in fields else ((), [])
    rules, rule_flaws = _rules(fields.get("rules"), document)
    origin = fields.get("origin")
    return Memory(
        name=name,
        title=title,
        scope=scope,
        description=description or when,
        type=type,
        kind=kind,
        path=path,
        revision=revision_of(data),
        preview=when or description,
        body=body,
        when=when,
        surfaces=tuple(surfaces),
        gate=fields.get("gate"),
        ambient=flag(fields.get("ambient"), default=True),
        pinned=flag(fields.get("pinned")),
        origin=origin if isinstance(origin, dict) else {"by": text("origin")} if origin else {},
        created=text("created"),
        updated=text("updated", "last-updated", "modified"),
        verified=text("verified"),
        expires=text("expires"),
        superseded_by=_successor(fields.get("superseded_by")),
        index_line=text(INDEX_LINE),
        warnings=(*(fault.sentence for fault in document.faults), *flaws, *cue_flaws, *rule_flaws),
        cues=cues,
        rules=rules,
        restates=text("restates"),
        always_ambient=flag(fields.get("ambient")) or flag(fields.get("pinned")),
    )


def revision_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def fingerprint(body: str) -> str:
    """The same for two texts that differ only in white space or Unicode form."""
    return revision_of(composed(one_line(body)).encode("utf-8", "replace"))


def derived_mark(description: str) -> str:
    return fingerprint(description)[:6]


def first_line(body: str) -> str:
    """The first line that says something, without its heading or list mark."""
    start = body[:20_000]
    if start.startswith("---\n"):  # a whole file, pasted as the text
        start = re.sub(r"(?s)\A---\n\w[\w-]*:.*?\n---\n(?=\s*\S)", "", start)
    for line in re.sub(r"(?ms)^<!--.{0,2000}?-->", "", start).split("\n"):
        text = re.sub(r"^(?:#{1,6}|[-*+>])\s+", "", line.strip())
        if text.strip("-=*_") and not text.startswith(("```", "~~~", "<!--")):
            return text
    return ""


def headline(body: str) -> str:
    """The first line up to any `Why:` or the like, which is what a name is made from."""
    line = first_line(body)
    label = re.search(_LABEL, line[: TITLE_LENGTH * 2])
    before = line[: label.start()].rstrip(",;—– ") if label else ""
    return before or line


def title_from(body: str) -> str:
    """The headline or, if that is too long, as many of its sentences as fit."""
    line = headline(body)
    sentences = re.match(_SENTENCES, line[: TITLE_LENGTH + 1])
    if sentences and len(line) > TITLE_LENGTH:
        line = sentences[0]
    return shorten(line, TITLE_LENGTH)


def is_made_from(title: str, body: str) -> bool:
    """Whether nobody chose the title. Stored files also have ones that are simply the first line, cut short."""
    return title in (title_from(body), shorten(first_line(body), TITLE_LENGTH))


def expiry(text: str) -> float | None:
    """When a memory with this `expires` stops being delivered. A bare date holds through its day."""
    moment = timestamp(text)
    return moment + 86_400 if moment is not None and len(text) <= len("2000-01-01") else moment


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _rules(value: object, document: Document) -> tuple[tuple[Any, ...], list[str]]:
    """The rules as written, and what is wrong with them. Frontmatter that is not YAML is reported already."""
    if not value or (isinstance(value, str) and document.faults):
        return (), []
    from memjog.memory.rules import as_written, read_rules

    return as_written(value), read_rules(as_written(value))[1]


def _heading(body: str) -> str:
    return shorten(first_line(body), TITLE_LENGTH) if body.startswith("# ") else ""


def _without_leaked_markup(body: str) -> str:
    """Models sometimes end a file with the closing tag of the tool call that wrote it."""
    has_leaked = body.endswith("\n</content>") and "<content" not in body
    return body.removesuffix("</content>").rstrip() if has_leaked else body


def _successor(value: object) -> str:
    while isinstance(value, list):  # `[[name]]` is a list of lists to YAML
        value = value[0] if value else None
    return one_line(str(value or "")).strip("[]").removesuffix(".md")
