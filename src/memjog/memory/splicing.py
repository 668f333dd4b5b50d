"""Changing a list or a map that someone wrote by hand, so that the lines and comments of the rest stay where they are.

Lines have no line ends here. A *part* is one item of a list or one key of a map, with its comments.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from memjog.memory import values

QUOTED = r"""(?:(?<!\\)"(?:[^"\\]|\\.)*+"|'[^']*+')"""
_MOST_PARTS = 200
"""Matching old items with new ones is quadratic, so a longer list is written anew."""

Lines = list[str]


class _Part(NamedTuple):
    """`below` are the comments after it that are indented as if within it, such as a key that was commented out."""

    above: Lines
    own: Lines
    below: Lines


def comments_in(line: str, mark: str = r"(?<!\S)#") -> list[str]:
    """The comment at the end of a line, if it has one outside quotes."""
    found = re.finditer(rf"(?<![^\s\[{{,]){QUOTED}|{mark}(.*)", line.rstrip())
    return [f"# {each[1].strip()}" for each in found if each[1]]


def with_comments(lines: Lines, comments: list[str]) -> Lines:
    if len(lines) == len(comments) == 1:
        return [f"{lines[0]}  {comments[0]}"]
    return [*comments, *lines]


def spliced(lines: Lines, key: str, old: Any, new: Any) -> Lines | None:
    """The lines of a key with its new value. None unless its old one has a line or more for each item or key."""
    head, *body = _with_dashes(lines)
    if key in ("rules", "surfaces") and isinstance(old, Mapping) and body:  # a lone one needs no dash, until now
        old, body = [old], _dashed([f"  {line}" if _is_content(line) else line for line in body])
    if not new or not re.fullmatch(r"[^:]*:\s*(\s#.*)?", head):
        return None
    if isinstance(old, list) and isinstance(new, list):
        changed = _items(body, key, old, new)
    elif isinstance(old, Mapping) and isinstance(new, Mapping):
        changed = _keys(body, old, new)
    else:
        return None
    return changed and [head, *changed]


def _with_dashes(lines: Lines) -> Lines:
    """A list in brackets that has a line for each item, as a list with dashes. Anything else stays as it is."""
    opening = re.fullmatch(r"([^:]*:)\s*\[(\s+#.*)?\s*", lines[0])
    if not opening or lines[-1].strip() != "]":
        return lines
    result = [opening[1] + (opening[2] or "")]
    for line in lines[1:-1]:
        item = re.sub(rf"({QUOTED}|\s#.*)|,(?=\s*$|\s+#)", lambda found: found[1] or "", line.strip())
        result.append(f"{_indent(line)}- {item}" if _is_content(line) else line)
    return result


def _dashed(lines: Lines, indent: str | None = None) -> Lines:
    """The keys of a map as one item of a list. Its dash goes at that indent, or else just before the first key."""
    first = next(number for number, line in enumerate(lines) if _is_content(line))
    if indent is None:
        indent = _indent(lines[first])[:-2]
    return [*lines[:first], f"{indent}-{lines[first][len(indent) + 1 :]}", *lines[first + 1 :]]


def _items(lines: Lines, key: str, old: list[Any], new: list[Any]) -> Lines | None:
    parts = _parts(lines, lambda text: text.startswith("- "))
    if len(parts) != len(old) or not 0 < len(old) <= _MOST_PARTS or len(new) > _MOST_PARTS:
        return None
    indent, result = _indent(parts[0].own[0]), []
    for value, was in zip(new, _origins(old, new), strict=True):
        if was is None:
            result += [indent + line for line in _new_item(key, value)]
        else:
            above, own, below = parts[was]
            result += [*above, *_item(own, old[was], value), *below]
    return result


def _item(lines: Lines, old: Any, new: Any) -> Lines:
    if old == new:
        return lines
    if isinstance(old, Mapping) and isinstance(new, Mapping) and not lines[0].lstrip(" -").startswith("{"):
        changed = _keys([lines[0].replace("-", " ", 1), *lines[1:]], old, new)
        if changed:
            return _dashed(changed, _indent(lines[0]))
    return _anew(lines, f"- {values.flow(new)}")


def _keys(lines: Lines, old: Mapping[str, Any], new: Mapping[str, Any]) -> Lines | None:
    parts = _parts(lines, lambda text: not text.startswith(("- ", "]", "}")))
    if not parts or len(parts) != len(old):
        return None
    indent, result = _indent(parts[0].own[0]), []
    for key, (above, own, below) in zip(old, parts, strict=True):
        if key not in new:
            continue
        result += above
        if old[key] == new[key]:
            result += own
        else:
            result += spliced(own, key, old[key], new[key]) or _anew(own, _pair(key, new[key]))
        result += below
    return result + [indent + _pair(key, value) for key, value in new.items() if key not in old]


def _parts(lines: Lines, starts_one: Callable[[str], bool]) -> list[_Part]:
    """A part starts at the indent of the first."""
    parts: list[_Part] = []
    comments: Lines = []
    for line in lines:
        if not _is_content(line):
            comments.append(line)
            continue
        if not parts:
            parts.append(_Part(comments, [line], []))
        elif _indent(line) == _indent(parts[0].own[0]) and starts_one(line.lstrip()):
            while comments and len(_indent(comments[0])) > len(_indent(line)):
                parts[-1].below.append(comments.pop(0))
            parts.append(_Part(comments, [line], []))
        else:
            parts[-1].own.extend([*comments, line])
        comments = []
    return parts


def _origins(old: list[Any], new: list[Any]) -> list[int | None]:
    """For each new item, the place of the old one that it is, or is an edit of."""
    origins: list[int | None] = [None] * len(new)
    free = set(range(len(old)))
    for now, value in enumerate(new):
        origins[now] = next((was for was in sorted(free) if old[was] == value), None)
        free.discard(origins[now])
    changed = [now for now, was in enumerate(origins) if was is None]
    pairs = sorted((-_likeness(old[was], new[now]), was, now) for was in free for now in changed)
    for unlikeness, was, now in pairs:
        if -unlikeness >= 0.5 and was in free and origins[now] is None:
            origins[now] = was
            free.remove(was)
    return origins


def _likeness(one: Any, other: Any) -> float:
    return SequenceMatcher(None, _words(one), _words(other)).ratio()


def _words(value: Any) -> list[str]:
    return re.findall(r"\w+", repr(value))[:100]


def _new_item(key: str, value: Any) -> Iterator[str]:
    """As it would be written in a new file."""
    lines = values.dump(key, [value]).split("\n")[1:-1] or [f"  - {values.flow(value)}"]
    return (line.removeprefix("  ") for line in lines)


def _pair(key: str, value: Any) -> str:
    return f"{values.flow(str(key))}: {values.flow(value)}"


def _anew(lines: Lines, text: str) -> Lines:
    """One line in place of these, with their comments."""
    comments = [comment for line in lines for comment in comments_in(line)]
    return [_indent(lines[0]) + line for line in with_comments([text], comments)]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _is_content(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")
