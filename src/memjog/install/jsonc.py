"""Changing JSON that may have comments and trailing commas, and keeping every other byte as it is.

A change is a splice into the text, and removing what was added gives back the very same text.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memjog.memory.text import BOM, line_end

Path = Sequence[str | int]

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/|\A{BOM})", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_SPACE = re.compile(r"\s*")
_REST_OF_LINE = re.compile(r"(?>[ \t]*/\*[^\r\n]*?\*/)*(?:[ \t]*//[^\r\n]*|[ \t]*(?=[\r\n]))")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    """An object's key and value, or an array's item, by offsets."""

    key: str | int
    start: int
    value: int
    end: int


class JsonText:
    """`text` and the `value` that it parses to, kept in step. Text that does not parse is a ValueError."""

    def __init__(self, text: str) -> None:
        self._load(text)

    def _load(self, text: str) -> None:
        # Blanking keeps the offsets, so that the standard parser can say where things are.
        bare = _COMMENT.sub(_blank, text)
        plain = _LAST_COMMA.sub(_blank, bare)
        self.value = json.loads(plain)
        self.text, self._bare, self._plain = text, bare, plain

    def get(self, path: Path) -> Any:
        """None if there is nothing there."""
        value = self.value
        for key in path:
            in_array = isinstance(value, list) and isinstance(key, int) and key < len(value)
            if not in_array and not (isinstance(value, dict) and key in value):
                return None
            value = value[key]
        return value

    def put(self, path: Path, value: object) -> None:
        """Set a key or item, adding the objects on the way. An index one past the end appends."""
        *parents, key = path
        container = self.get(parents)
        if container is None and parents:
            return self.put(parents, [value] if isinstance(key, int) else {key: value})
        if not isinstance(container, list if isinstance(key, int) else dict):
            what = "a list" if isinstance(key, int) else "an object"
            raise ValueError(f"{_spelt(parents)} is not {what}")
        opening = self._offset(parents)
        members = self._members(opening)
        if old := _last_named(members, key):
            text = self._spliced(old.value, old.end, self._rendered(value, self._indent_at(old.start)))
        else:
            text = self._appended(opening, members, "" if isinstance(key, int) else f"{_compact(key)}: ", value)
        if isinstance(container, dict):
            container[key] = value
        elif isinstance(key, int):
            container[key : key + 1] = [value]
        return self._become(text)

    def remove(self, path: Path) -> None:
        *parents, key = path
        opening = self._offset(parents)
        members = self._members(opening)
        if member := _last_named(members, key):
            del self.get(parents)[key]
            self._become(self._without(opening, members, member))

    def is_bare(self, path: Path) -> bool:
        """Whether this is an object or array that holds nothing, not even a comment."""
        if self.get(path) not in ({}, []):
            return False
        start = self._offset(path)
        return not self.text[start + 1 : self._skip(start + 1)].strip()

    def _become(self, text: str) -> None:
        """Parse the spliced text again: it must mean what `value`, changed in the plain way, now is."""
        expected = json.dumps(self.value)
        self._load(text)
        if json.dumps(self.value) != expected:
            raise ValueError("a key is in it twice")

    def _appended(self, opening: int, members: list[_Member], label: str, value: object) -> str:
        newline = line_end(self.text)
        if not members:
            outer = self._indent_at(opening, anywhere=True) or ""
            indent = outer + self._unit()
            added = f"{newline}{indent}{label}{self._rendered(value, indent)}{newline}{outer}"
            return self._spliced(opening + 1, opening + 1, added)
        last, own_indent = members[-1], self._indent_at(members[-1].start)
        comma = self._comma_after(last)
        at = last.end if comma is None else comma + 1
        rest = _REST_OF_LINE.match(self.text, at)
        if own_indent is not None and rest:
            at = rest.end()  # a comment on that line stays with what it is about
        lead = " " if own_indent is None else newline + own_indent
        added = lead + label + self._rendered(value, own_indent)
        if comma is None:
            return self._spliced(last.end, at, f",{self.text[last.end : at]}{added}")
        return self._spliced(at, at, f"{added},")

    def _without(self, opening: int, members: list[_Member], member: _Member) -> str:
        comma, text = self._comma_after(member), self.text
        before, after = text[: member.start], text[member.end :]
        previous = self._comma_after(members[-2]) if len(members) > 1 else None
        if comma is not None:
            after = text[member.end : comma] + text[comma + 1 :]
        elif previous is not None:
            before = text[:previous] + text[previous + 1 : member.start]
        newline = line_end(text)
        if len(members) == 1 and not text[opening + 1 : member.start].strip():
            closing = newline + (self._indent_at(opening, anywhere=True) or "")
            return text[: opening + 1] + after.removeprefix(closing)
        kept = before.rstrip(" \t")
        if not kept.endswith("\n"):
            return before.removesuffix(" ") + after
        kept = kept.removesuffix("\n").removesuffix("\r")
        would_swallow = after.lstrip(" \t")[:1] not in "\r\n" and _ends_in_line_comment(kept)
        return (before if would_swallow else kept) + after

    def _offset(self, path: Path) -> int:
        offset = self._skip(0)
        for key in path:
            member = _last_named(self._members(offset), key)
            assert member
            offset = member.value
        return offset

    def _members(self, opening: int) -> list[_Member]:
        members: list[_Member] = []
        start = self._skip(opening + 1)
        while self._plain[start] not in "]}":
            key, value = len(members), start
            if self._plain[opening] == "{":
                key, colon = _DECODER.raw_decode(self._plain, start)
                value = self._skip(self._skip(colon) + 1)
            end = _DECODER.raw_decode(self._plain, value)[1]
            members.append(_Member(key, start, value, end))
            start = self._skip(end)
            start = self._skip(start + 1) if self._plain[start] == "," else start
        return members

    def _skip(self, offset: int) -> int:
        return _past_space(self._plain, offset)

    def _comma_after(self, member: _Member) -> int | None:
        offset = _past_space(self._bare, member.end)
        return offset if self._bare[offset] == "," else None

    def _indent_at(self, offset: int, *, anywhere: bool = False) -> str | None:
        """The indentation of the offset's line; unless `anywhere`, None if the offset does not begin that line."""
        lead = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        rest = lead.lstrip(" \t")
        return lead[: len(lead) - len(rest)] if anywhere or not rest else None

    def _unit(self) -> str:
        indented = re.search(r'\n([ \t]+)"', self.text)
        return indented[1] if indented else "  "

    def _rendered(self, value: object, indent: str | None) -> str:
        if indent is None:
            return _compact(value)
        return json.dumps(value, ensure_ascii=False, indent=self._unit()).replace("\n", line_end(self.text) + indent)

    def _spliced(self, start: int, end: int, text: str) -> str:
        return self.text[:start] + text + self.text[end:]


def is_blank(text: str) -> bool:
    """Whether the text holds comments at most."""
    return not _COMMENT.sub(_blank, text).strip()


def _ends_in_line_comment(text: str) -> bool:
    return any(match.end() == len(text) and match[0].startswith("//") for match in _COMMENT.finditer(text))


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0]) if match[1] else match[0]


def _past_space(text: str, offset: int) -> int:
    space = _SPACE.match(text, offset)
    return space.end() if space else offset


def _last_named(members: list[_Member], key: str | int) -> _Member | None:
    return next((member for member in reversed(members) if member.key == key), None)


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _spelt(path: Path) -> str:
    return f"`{'.'.join(map(str, path))}`" if path else "its top level"
