"""YAML values: read without YAML 1.1's surprises, and written so that any parser agrees."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from memjog.errors import InvalidError

MAX_DEPTH = 32

_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_MISREAD_WORDS = {"y", "n", "yes", "no", "on", "off", *_CONSTANTS}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]{1,17})?")
_PLAIN = re.compile(r"[^\W\d_][^:#]*")
_PLAIN_IN_FLOW = re.compile(r"[A-Za-z][A-Za-z0-9_./-]*")


class TooDeepError(InvalidError):
    def __init__(self) -> None:
        super().__init__(f"its frontmatter is nested deeper than the limit of {MAX_DEPTH} levels")


def load(text: str, *, typed: bool = True, unique: bool = False) -> Any:
    """Parse strict YAML to JSON-like data, or raise ValueError.

    Keys and dates stay text, so `on` is not True. Aliases are refused: they let a small file
    unfold into a huge one, and in a memory `*.go` is a glob. With `unique`, so is a map that repeats a key.
    """
    import yaml

    events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    nodes = (event for event in events if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent))
    try:
        values = [_build(event, nodes, 0, typed, unique) for event in nodes]
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or "not YAML"
        raise (TooDeepError() if "nesting depth" in problem else ValueError(problem)) from None
    return values[0] if values else None


def is_read_as(text: str, meant: object) -> bool:
    """Whether an ordinary parser, with all of YAML 1.1's surprises, makes that of the text."""
    import yaml

    try:
        return bool(yaml.safe_load(text) == meant)
    except (yaml.YAMLError, ValueError):  # the latter for a date that no calendar has
        return False


def _build(event: Any, rest: Iterator[Any], depth: int, typed: bool, unique: bool) -> Any:
    import yaml

    if isinstance(event, yaml.AliasEvent):
        raise ValueError("aliases are not supported; quote a value that starts with *")
    if isinstance(event, yaml.ScalarEvent) and (event.tag or "").startswith("!") and not event.style:
        return f"{event.tag} {event.value}".strip()  # no tag, but an exclusion such as !vendor/** without its quotes
    if isinstance(event, yaml.ScalarEvent):
        return scalar(event.value) if typed and not event.style else event.value
    if depth > MAX_DEPTH:
        raise TooDeepError
    is_map = isinstance(event, yaml.MappingStartEvent)
    items: list[Any] = []
    for child in rest:
        if isinstance(child, yaml.CollectionEndEvent):
            break
        if is_map and len(items) % 2 == 0:
            if not isinstance(child, yaml.ScalarEvent):
                raise ValueError("a key is not text")
            if unique and child.value in items[::2]:
                raise ValueError(f"`{child.value}` is given twice")
            items.append(child.value)
        else:
            items.append(_build(child, rest, depth + 1, typed, unique))
    return dict(zip(items[::2], items[1::2], strict=True)) if is_map else items


def scalar(text: str) -> str | bool | int | float | None:
    """What an unquoted word means. A number that would not print back as written stays text."""
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if found := _NUMBER.fullmatch(text):
        number = float(text) if found[1] else int(text)
        return number if str(number) == text else text
    return text


def map_texts(value: Any, change: Callable[[str], tuple[str, int]]) -> tuple[Any, int]:
    """The value with each text in it changed, and the sum of the counts that `change` gave."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Mapping):
        items, count = map_texts(list(value.values()), change)
        return dict(zip(value, items, strict=True)), count
    if isinstance(value, list | tuple):
        pairs = [map_texts(item, change) for item in value]
        return [item for item, _ in pairs], sum(count for _, count in pairs)
    return value, 0


def dump(key: str, value: object) -> str:
    """One frontmatter entry, ending in LF. Each map or cue of a list takes a line, as does each key of a rule."""
    label = flow(key)
    if isinstance(value, str):
        return f"{label}: {_text(value)}\n"
    if key == "cues" and isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        return f"{label}:\n" + "".join(f"  - {_text(item)}\n" for item in value)
    if (
        key == "rules"
        and isinstance(value, list)
        and value
        and all(isinstance(item, Mapping) and item for item in value)
    ):
        rules = ("\n    ".join(f"{flow(str(name))}: {flow(part, 3)}" for name, part in rule.items()) for rule in value)
        return f"{label}:\n" + "".join(f"  - {rule}\n" for rule in rules)
    if isinstance(value, list) and value and all(isinstance(item, Mapping) for item in value):
        return f"{label}:\n" + "".join(f"  - {flow(item, 2)}\n" for item in value)
    return f"{label}: {flow(value)}\n"


def _text(value: str) -> str:
    return value if _is_plain(value, _PLAIN) else _quoted(value)


def flow(value: object, depth: int = 1) -> str:
    """The value on one line."""
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"  # a regular expression reads better without its backslashes doubled
    if isinstance(value, str):
        return value if _is_plain(value, _PLAIN_IN_FLOW) else _quoted(value)
    if value is None or isinstance(value, bool | int | float):
        return json.dumps(value)
    if depth > MAX_DEPTH:
        raise TooDeepError
    if isinstance(value, Mapping):
        pairs = (f"{flow(str(key))}: {flow(item, depth + 1)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(flow(item, depth + 1) for item in value) + "]"
    raise InvalidError(f"A {type(value).__name__} cannot be stored in frontmatter.")


def _is_plain(text: str, shape: re.Pattern[str]) -> bool:
    return (
        bool(shape.fullmatch(text))
        and text.isprintable()
        and not text.endswith(" ")
        and text.lower() not in _MISREAD_WORDS
    )


def _quoted(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda c: f"\\u{ord(c[0]):04x}", quoted)
