"""What someone asks to save, and the file that comes of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from memjog.errors import InvalidError
from memjog.memory import gates, parsing, values
from memjog.memory.cues import checked_cues
from memjog.memory.document import Document, trim
from memjog.memory.names import checked_name
from memjog.memory.record import CATEGORIES, KINDS, TYPES, Memory, Surface, default_type
from memjog.memory.rules import checked_rules
from memjog.memory.surfaces import checked_surfaces
from memjog.memory.text import one_line, shorten
from memjog.redaction import redact
from memjog.store.reading import rules_without_secrets

_LINES = ("title", "description", "when", "expires", "verified", "superseded_by", "restates")
_SIMPLE_KEYS = ("description", "type", "kind", "when", "gate", "ambient", "pinned", "cues", "rules", *_LINES[3:])
_UNDATED_KEYS = {"cues", "known_gone"}
"""These say nothing new, so a change of them alone brings no date with it, nor any other key."""


@dataclass(frozen=True)
class Draft:
    """None leaves a field as it is, or at its default; an empty value removes it."""

    content: str | None = None
    name: str | None = None
    category: str | None = None
    title: str | None = None
    description: str | None = None
    type: str | None = None
    kind: str | None = None
    when: str | None = None
    surfaces: Sequence[Surface | Mapping[str, Any]] | None = None
    gate: Mapping[str, Any] | None = None
    ambient: bool | None = None
    pinned: bool | None = None
    expires: str | None = None
    verified: str | None = None
    superseded_by: str | None = None
    revision: str | None = None
    cues: Sequence[str] | None = field(default=None, kw_only=True)
    rules: Sequence[Mapping[str, Any]] | None = field(default=None, kw_only=True)
    restates: str | None = field(default=None, kw_only=True)
    replaces: str | None = field(default=None, kw_only=True)
    """The name of a memory that it supersedes."""
    said: int | None = field(default=None, kw_only=True)
    """How often the person has said it, by its author's count. A proposal shows it, and no file holds it."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Further frontmatter, which overrides what memjog would write: `origin`, `created`, a source's keys."""

    @classmethod
    def of(cls, memory: Memory) -> Draft:
        """A draft that saves a copy of the memory."""
        return cls(
            memory.body or memory.preview,
            name=memory.name,
            surfaces=memory.surfaces,
            cues=memory.cues,
            rules=memory.rules,
            gate=memory.gate if isinstance(memory.gate, dict) else None,
            ambient=None if memory.ambient else False,
            **{key: getattr(memory, key) for key in (*_LINES, "type", "kind", "pinned")},
        )

    @property
    def folder(self) -> str:
        """The category that a memory with no name of its own goes to."""
        category = (self.category or "facts").strip("/")
        return category.lower() if category.lower() in CATEGORIES else checked_name(f"{category}/x").rpartition("/")[0]

    @property
    def full_name(self) -> str | None:
        if not self.name:
            return None
        inside = self.name.lower().startswith(f"{self.folder.lower()}/")
        return checked_name(f"{self.folder}/{self.name}" if self.category and not inside else self.name)

    def cleaned(self) -> tuple[Draft, int]:
        """The draft validated and redacted, and how many secrets it held."""
        self._validate()
        plain = {key: getattr(self, key) for key in ("content", *_LINES, "gate", "extra")}
        if self.surfaces is not None:
            plain["surfaces"] = [surface.to_json() for surface in checked_surfaces(self.surfaces)]
        if self.cues is not None:
            plain["cues"] = checked_cues(self.cues)
        total = 0
        for key, value in plain.items():
            plain[key], count = values.map_texts(value, _redact_valid)
            total += count
        if self.rules is not None:
            rules, count = rules_without_secrets(checked_rules(self.rules))
            values.map_texts(rules, _redact_valid)  # refuses what no file can hold
            plain["rules"], total = checked_rules(rules), total + count
        plain |= {key: one_line(plain[key]) for key in _LINES if plain[key] is not None}
        if plain["content"] is not None:
            plain["content"] = trim(plain["content"])
        return replace(self, **plain), total

    def _validate(self) -> None:
        for key in (f.name for f in fields(self) if str(f.type).startswith("str")):
            _check_text(key, getattr(self, key))
        if self.said is not None and (type(self.said) is not int or self.said < 0):
            raise InvalidError("`said` is how many times the person said it: a whole number from 0 up.")
        if self.content is not None and not self.content.strip():
            raise InvalidError("There is no text to save.")
        for key, allowed in (("type", TYPES), ("kind", KINDS)):
            given = getattr(self, key)
            if given and given not in allowed:
                raise InvalidError(f"`{key}` is one of {', '.join(allowed)}, not `{shorten(given, 40)}`.")
        if self.expires and parsing.timestamp(self.expires) is None:
            raise InvalidError(f"`expires` is a date like 2030-01-31, not `{shorten(self.expires, 40)}`.")
        for key, value in {"gate": self.gate, "rules": self.rules, **self.extra}.items():
            values.dump(key, value)  # refuses what frontmatter cannot hold
        faults = gates.faults(self.gate) if self.gate else []
        if faults:
            raise InvalidError(faults[0])
        if redact(f"{self.category or ''} {self.name or ''}")[1]:
            raise InvalidError("The name looks like a secret. Choose another.")

    def applied_to(self, old: bytes | None, name: str, origin: Mapping[str, str], hint: str = "") -> bytes:
        """The file after this draft, which must be clean. It is `old` itself if nothing would change.

        `hint` is what MEMORY.md says of the old file.
        """
        document = Document(old or b"")
        before = None if old is None else parsing.parse(old, name, hint=hint)
        body = self.content if self.content is not None else before.body if before else ""
        stated = self._given_keys(document)
        given = stated | dict(self.extra)
        remade = self._remade_keys(body, name)
        different = {key: value for key, value in (remade | given).items() if document.fields.get(key) != value}
        if old is not None and before and body == before.body and different.keys() <= _UNDATED_KEYS:
            return document.edited(different) if different else old
        changes = self._standard_keys(document, before, body, name) | remade | stated
        if before is None:
            changes |= {"origin": dict(origin), "created": parsing.now()}
        changes = {k: v for k, v in (changes | dict(self.extra)).items() if document.fields.get(k) != v}
        if "description" in changes and parsing.DERIVED not in self.extra:
            line = _summary(body)
            follows = "description" not in given and changes["description"] == line
            changes[parsing.DERIVED] = parsing.derived_mark(changes["description"]) if follows else None
        if before and before.index_line and parsing.INDEX_LINE not in self.extra and body != before.body:
            changes[parsing.INDEX_LINE] = None  # it summed up the old text
        only_verifies = {"verified"} in (set(changes), set(stated))
        if before and (body != before.body or not only_verifies):
            changes.setdefault("updated", parsing.now())
        return document.edited(changes, self.content)

    def _standard_keys(self, document: Document, before: Memory | None, body: str, name: str) -> dict[str, Any]:
        """The three keys that every file gets, as they read before. One made from the old text follows the new."""
        keys = {}
        if not before or (body != before.body and parsing.is_made_from(before.title, before.body)):
            keys["name"] = parsing.title_from(body) or name
        elif one_line(str(document.fields.get("name", ""))) != before.title:  # it has none, or it follows a hand edit
            keys["name"] = before.title
        if not before or before.description in ("", _summary(before.body)):
            keys["description"] = _summary(body) or name
        elif not document.fields.get("description"):
            keys["description"] = before.description
        if not document.fields.get("type"):
            keys["type"] = before.type if before else default_type(name)
        return keys

    def _remade_keys(self, body: str, name: str) -> dict[str, Any]:
        """No file is without those three, so one that the draft empties becomes what it would be in a new memory."""
        keys = {}
        if self.title == "":
            keys["name"] = parsing.title_from(body) or name
        if self.description == "":
            keys["description"] = _summary(body) or name
        if self.type == "":
            keys["type"] = default_type(name)
        return keys

    def _given_keys(self, document: Document) -> dict[str, Any]:
        given = {"name": self.title, **{key: getattr(self, key) for key in _SIMPLE_KEYS}}
        given["surfaces"] = self.surfaces
        if "when-and-why-to-read" in document.fields and "when" not in document.fields:
            given["when-and-why-to-read"] = given.pop("when")
        required = ("name", "description", "type")
        return {
            key: value if value or key == "ambient" else None
            for key, value in given.items()
            if value is not None and (value or key not in required)
        }


def _summary(body: str) -> str:
    return shorten(parsing.first_line(body), parsing.DESCRIPTION_LENGTH)


def _check_text(key: str, value: object) -> None:
    if value is None:
        return
    if not isinstance(value, str):
        raise InvalidError(f"`{key}` must be text.")
    if len(value) > parsing.MAX_FILE_BYTES:
        raise InvalidError(f"`{key}` is past the limit of 1 MiB for a memory. Split it into several.")


def _redact_valid(text: str) -> tuple[str, int]:
    if "\0" in text or text.encode("utf-8", "ignore").decode() != text:
        raise InvalidError("The text holds a NUL or bytes that are not valid UTF-8.")
    return redact(text)
