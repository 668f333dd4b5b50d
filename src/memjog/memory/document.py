"""A Markdown file with frontmatter: read leniently, edited without disturbing the rest.

Real frontmatter is often not YAML (`description: a: b`), or means something else as YAML
(`fix #12`). So it is split into one entry per top-level key, and each is read on its own:
a bad entry spoils no other, and an edit rewrites only the entries that it changes.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from memjog.errors import InvalidError
from memjog.memory import values
from memjog.memory.splicing import QUOTED, comments_in, spliced, with_comments
from memjog.memory.text import BOM, decode, encode, line_end, split_lines, with_lf

PROSE_KEYS = frozenset({"name", "title", "description", "when", "when-and-why-to-read", "short-form"})
STRUCTURED_KEYS = frozenset({"surfaces", "rules", "gate", "metadata"})

_OPENING = re.compile(r"\s*---[ \t]*(?:\r\n|\r|\n)")
_CLOSING = re.compile(r"(?:---|\.\.\.)(?<![^\r\n]...)[ \t]*(?:\r\n|\r|\n|\Z)")
_KEY = re.compile(r"""(["']?)([\w$][\w ./-]{0,80}?)\1[ \t]*:(?=\s|\Z)""")
_YAML_SYNTAX = tuple("\"'|>[{")
_COMMON_KEYS = PROSE_KEYS | {"type"}
_BRACES = r"\{[^\s{}:]*+\}"
_NEEDS_QUOTES = rf"""(?x)
    ( (?=[\s-]) \s*+ (?:-[ ])?+ (?:[\w-]++:[ ]++)?+ )  # the indent, a list's dash, a key
    ( (?= [*`] | {_BRACES}[^\s,}}] | [^\[{{"'].*:[ ] ) (?!.*\s\#) .+ )  # *.py, {{a,b}}/c or a: b, with no comment
"""
_GLOB_IN_FLOW = rf"""(?=\*|[\w./*-]*+{_BRACES})(?:[^'",{{}}\[\]]|{_BRACES})++"""


class Damage(Enum):
    """The ways in which a file can be readable only in part."""

    BAD_BYTES = "it holds bytes that are not valid text"
    UNCLOSED = "its frontmatter has no closing ---"
    INLINE_KEYS = "its frontmatter does not start each key on a line of its own"
    STRAY_TEXT = "its frontmatter holds text that belongs to no key"
    BAD_YAML = "its `{key}` is not valid YAML ({error})"


@dataclass(frozen=True)
class DocumentFault:
    """As text it is a clause, such as `its frontmatter has no closing ---`. `key` and `error` are for bad YAML."""

    damage: Damage
    key: str = ""
    error: str = ""

    def __str__(self) -> str:
        return self.damage.value.format(key=self.key, error=self.error)

    @property
    def sentence(self) -> str:
        clause = str(self)
        return f"{clause[0].upper()}{clause[1:]}."


@dataclass
class _Entry:
    """A key's lines, and the comments and blank lines after them. Loose lines have no key."""

    key: str
    lines: list[str]
    after: list[str] = field(default_factory=list)
    is_yaml: bool = True


class Document:
    """`fields` has lower-case keys. With any `faults`, the file is read as far as it goes but not edited."""

    def __init__(self, data: bytes = b"") -> None:
        text, self._encoding = decode(data)
        self._bom = BOM if text.startswith(BOM) else ""
        self._newline = line_end(text)
        self._opening = self._closing = self._salvage = ""
        self._entries: list[_Entry] = []
        self._body = text.removeprefix(BOM)
        self.fields: dict[str, Any] = {}
        self.faults = [] if self._encoding else [DocumentFault(Damage.BAD_BYTES)]
        self._read_frontmatter()

    @property
    def body(self) -> str:
        return trim(self._salvage + self._body)

    @property
    def has_frontmatter(self) -> bool:
        return bool(self._opening)

    @property
    def loose_keys(self) -> list[str]:
        """The keys that a strict YAML parser would reject."""
        return [entry.key for entry in self._entries if entry.key and not entry.is_yaml]

    def edited(self, changes: Mapping[str, object], body: str | None = None) -> bytes:
        """The file with these keys set (None removes one) and, if given, a new body."""
        if self.faults or not self._encoding:
            raise InvalidError(str(self.faults[0]))
        pending = {**{entry.key: self.fields[entry.key] for entry in self._entries if self._misleads(entry)}, **changes}
        rewritten, parts = set(pending), []
        for entry in self._entries:
            if entry.key in pending:
                parts.append(self._changed_text(entry, pending.pop(entry.key)))
            elif entry.key not in rewritten:  # a repeated key would override the change
                parts += entry.lines
            parts += entry.after
        parts += [self._entry_text(key, value) for key, value in pending.items()]
        fence = "---" + self._newline
        closing = self._closing if self._closing.endswith(("\r", "\n")) else fence
        text = self._bom + (self._opening or fence) + "".join(parts) + closing + self._body_text(body)
        return encode(text, self._encoding)

    def _misleads(self, entry: _Entry) -> bool:
        """Whether other tools would fail to find a key that they all read, or take its text for something else."""
        value = self.fields.get(entry.key)
        if entry.key not in _COMMON_KEYS or not isinstance(value, str) or not value:
            return False
        return not entry.is_yaml or not values.is_read_as("".join(entry.lines), {entry.key: value})

    def _changed_text(self, entry: _Entry, value: object) -> str:
        """In a list or a map only the lines that differ are changed, provided that the result reads back as meant."""
        if isinstance(value, list | dict):
            written = [line.rstrip("\r\n") for line in entry.lines]
            if not entry.is_yaml:
                written = list(map(_mended_line, written))
            lines = spliced(written, entry.key, self.fields[entry.key], value)
            text = "".join(line + self._newline for line in lines or ())
            with suppress(ValueError):
                is_yaml = text and isinstance(values.load(text), dict)
                if is_yaml and Document(f"---\n{text}---\n".encode()).fields == {entry.key: value}:
                    return text
        return self._entry_text(entry.key, value, _comments(entry))

    def _entry_text(self, key: str, value: object, comments: Sequence[str] = ()) -> str:
        lines = [] if value is None else values.dump(key, value).split("\n")[:-1]
        return "".join(line + self._newline for line in with_comments(lines, list(comments)))

    def _body_text(self, body: str | None) -> str:
        if body is None or trim(body) == self.body:
            return self._body
        gap = self._newline if self._body.startswith(self._newline) else ""
        return gap + (trim(body) + "\n").replace("\n", self._newline)

    def _read_frontmatter(self) -> None:
        opening = _OPENING.match(self._body)
        if not opening:
            return
        rest = self._body[opening.end() :]
        closing = _CLOSING.search(rest)
        if not closing:
            if _KEY.match(rest):
                self._read_unclosed(rest)
            return
        head = rest[: closing.start()]
        entries = _split(head)
        if any(entry.key for entry in entries) or not any(entry.lines for entry in entries):
            self._read_entries(entries)
        elif not self._read_whole(head):
            return  # just Markdown between two horizontal rules
        self._opening, self._closing, self._body = opening[0], closing[0], rest[closing.end() :]

    def _read_unclosed(self, rest: str) -> None:
        self.faults.append(DocumentFault(Damage.UNCLOSED))
        self._read_entries(_split(with_lf(rest).partition("\n\n")[0]))
        self._salvage, self._body = "", rest

    def _read_whole(self, head: str) -> bool:
        try:
            whole = values.load(head)
        except ValueError:
            return False
        if isinstance(whole, dict):
            self.fields = {key.lower(): value for key, value in whole.items()}
            self.faults.append(DocumentFault(Damage.INLINE_KEYS))
        return isinstance(whole, dict)

    def _read_entries(self, entries: list[_Entry]) -> None:
        self._entries = entries
        for entry in entries:
            if entry.key:
                self.fields[entry.key] = self._value(entry)
            else:
                self._keep_stray(entry.lines)

    def _value(self, entry: _Entry) -> object:
        first, *more = (line.rstrip("\r\n") for line in entry.lines)
        head = first.partition(":")[2].strip()
        prose = entry.key in PROSE_KEYS
        if not more and head[:1].isalnum() and ":" not in head and "#" not in head:  # most are this plain
            return head if prose else values.scalar(head)
        if entry.key == "cues" and not head:
            items = _prose_items(more)
            if items:
                return items
        if head.startswith(_YAML_SYNTAX) or (more and not (prose and head)):
            try:
                source = "\n".join([f"key: {head}", *more, ""])
                value = values.load(source, typed=not prose, unique=entry.key == "rules")["key"]
                if isinstance(value, str) or not prose:
                    return value
            except ValueError as error:
                entry.is_yaml = False
                if salvaged := _salvaged(entry.key, head, more):
                    return salvaged
                if entry.key in STRUCTURED_KEYS:
                    self.faults.append(DocumentFault(Damage.BAD_YAML, entry.key, str(error)))
            entry.is_yaml = False
        return self._as_typed(entry, head, more)

    def _as_typed(self, entry: _Entry, head: str, more: list[str]) -> object:
        """The entry's lines as one text, without comments."""
        prose = entry.key in PROSE_KEYS
        if not prose:
            self._keep_stray([line + "\n" for line in more if _is_stray(line)])
            more = [line for line in more if not _is_stray(line)]
        text = " ".join(line.strip() for line in [head, *more] if line.strip() and not _is_comment(line))
        text = re.split(r"(?<=\s\s)#\s" if prose else r"(?<=\s)#", text, maxsplit=1)[0].strip()
        has_syntax = ": " in text or " #" in text or text.endswith(":") or text[:1] in set("`*@%&!,#")
        if has_syntax or any(map(_is_stray, more)):
            entry.is_yaml = False
        return text if prose else values.scalar(text)

    def _keep_stray(self, lines: list[str]) -> None:
        if lines:
            self.faults.append(DocumentFault(Damage.STRAY_TEXT))
            self._salvage += "".join(lines)


def trim(body: str) -> str:
    """The body with LF line ends and no blank lines around it; a first line keeps its indent."""
    text = with_lf(body).rstrip()
    blank = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, blank) + 1 :]


def _split(head: str) -> list[_Entry]:
    entries = [_Entry("", [])]
    for line in split_lines(head):
        last = entries[-1]
        if key := _KEY.match(line):
            entries.append(_Entry(key[2].lower(), [line]))
        elif not line.strip() or line.startswith("#") or (_is_comment(line) and not _is_block(last)):
            last.after.append(line)
        else:
            last.lines += [*last.after, line]
            last.after = []
    return entries


def _comments(entry: _Entry) -> list[str]:
    """Those within an entry's lines, which outlast its value."""
    prose = entry.key in PROSE_KEYS
    mark = r"(?<=\s\s)#\s" if prose and not entry.is_yaml else r"(?<!\S)#"
    lines = entry.lines[:1] if prose or _is_block(entry) else entry.lines
    return [comment for line in lines for comment in comments_in(line, mark)]


def _prose_items(lines: list[str]) -> list[str]:
    """A list with one item to a line, each read as typed, like a title. Empty if the lines are anything else."""
    items = []
    for line in (line.strip() for line in lines):
        if line.startswith("- "):
            items.append(_prose(line[2:].strip()))
        elif line not in ("", "-") and not line.startswith("#"):
            return []
    return items


def _prose(text: str) -> str:
    if text.startswith(("'", '"')):
        with suppress(ValueError):
            unquoted = values.load(text)
            if isinstance(unquoted, str):
                return unquoted
    return re.split(r"\s\s#\s", text, maxsplit=1)[0].strip()


def _salvaged(key: str, head: str, more: list[str]) -> object:
    """What an entry that is not valid YAML plainly means, if anything."""
    if key in ("surfaces", "rules", "metadata", "cues"):
        return _mended(key, [f"key: {head}", *more])
    if key in PROSE_KEYS and not more and re.fullmatch(r'"[^"]*"', head):  # a Windows path or a regular expression
        return head[1:-1]
    return None


def _mended(key: str, lines: list[str]) -> object:
    """An entry's value despite the usual slips of a hand edit: tabs to indent, and no quotes on `*.py` or `a: b`."""
    with suppress(ValueError):
        return values.load("\n".join(map(_mended_line, lines)), unique=key == "rules")["key"]
    return None


def _mended_line(line: str) -> str:
    text = line.lstrip(" \t")
    line = line[: len(line) - len(text)].expandtabs(2) + text
    if alone := re.fullmatch(_NEEDS_QUOTES, line.rstrip()):
        return alone[1] + "'" + alone[2].replace("'", "''") + "'"
    quoted_or_glob = rf"{QUOTED}|(?:(?<=: )|(?<=, )|(?<=\[))({_GLOB_IN_FLOW})"
    return re.sub(quoted_or_glob, lambda found: f"'{found[1].rstrip()}'" if found[1] else found[0], line)


def _is_block(entry: _Entry) -> bool:
    return bool(entry.lines) and entry.lines[0].partition(":")[2].lstrip().startswith(("|", ">"))


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("# ")


def _is_stray(line: str) -> bool:
    return line[:1] not in " \t-#]}"
