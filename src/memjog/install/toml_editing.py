"""Adding and removing one table of a TOML file, and keeping every other byte as it is.

A TOML editor would take the comments that follow the table away with it, so this goes by lines.
"""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomlkit

from memjog.memory.text import BOM, line_end, split_lines


def parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix(BOM))


def get(text: str, parent: str, name: str) -> Any:
    tables = parse(text).get(parent, {})
    if not isinstance(tables, dict):
        raise ValueError(f"`{parent}` is not a table")
    return tables.get(name)


def rendered(parent: str, name: str, table: Mapping[str, Any]) -> str:
    return tomlkit.dumps({parent: {name: table}})


def put(text: str, parent: str, name: str, table: Mapping[str, Any]) -> str:
    if get(text, parent, name) == table:
        return text
    rest, newline = remove(text, parent, name), line_end(text)
    own = rendered(parent, name, table).replace("\n", newline)
    new = rest + newline + own if rest else own
    with suppress(tomllib.TOMLDecodeError):  # the text itself parses, so it is an inline table that is in the way
        if _others(new, parent, name) == _others(text, parent, name) and get(new, parent, name) == table:
            return new
    raise ValueError(f"`{parent}` must first be written as a `[{parent}.NAME]` table for each entry")


def remove(text: str, parent: str, name: str) -> str:
    if get(text, parent, name) is None:
        return text
    kept: list[str] = []
    after: list[str] | None = None  # within our table: the comments and blank lines since its last key
    for line in split_lines(text.removeprefix(BOM)):
        header = _header(line)
        if header[:2] == [parent, name]:
            if after is None and kept and not kept[-1].strip():
                kept.pop()  # the blank line that came with it
            kept, after = kept + [old for old in after or () if old.strip()], []
        elif header or after is None:
            kept, after = [*kept, *(after or ()), line], None
        elif line.strip()[:1] in ("", "#"):
            after.append(line)
        else:
            kept, after = kept + [old for old in after if old.strip()], []
    new = _bom_of(text) + "".join([*kept, *(after or ())])
    if _others(new, parent, name) != _others(text, parent, name) or get(new, parent, name) is not None:
        raise ValueError(f"`{parent}.{name}` is not written as a table of its own")
    return _with_ending_as_found(new, text)


def without_line(text: str, line: str) -> str:
    kept = [old for old in split_lines(text.removeprefix(BOM)) if old.rstrip("\r\n") != line or not line]
    return _bom_of(text) + "".join(kept)


def _bom_of(text: str) -> str:
    return BOM if text.startswith(BOM) else ""


def _with_ending_as_found(new: str, old: str) -> str:
    """A last table with no blank line above it was added to a file that had no final line end."""
    follows = old[len(new) :]
    return new.removesuffix(line_end(old)) if old.startswith(new) and follows.startswith("[") else new


def _header(line: str) -> list[str]:
    """The keys of a `[table]` line; none for any other."""
    try:
        level: Any = tomllib.loads(line) if line.lstrip().startswith("[") else {}
    except ValueError:
        return []
    keys = []
    while isinstance(level, dict) and level:
        ((key, level),) = level.items()
        keys.append(key)
    return keys


def _others(text: str, parent: str, name: str) -> str:
    """All else that the text says, in a form in which nan equals nan."""
    document = parse(text)
    siblings = {key: value for key, value in document.pop(parent, {}).items() if key != name}
    return repr((document, siblings))
