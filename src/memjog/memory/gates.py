"""Gates: conditions on who is asking, in crouter's predicate language.

A condition maps fields to matchers and holds when all of them do; `all`, `any` and `not` combine
conditions. A matcher is a value, a list of values or a map of operators.
"""

from __future__ import annotations

import math
import operator

from memjog.errors import InvalidError
from memjog.host_names import HOSTS
from memjog.memory import regexes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

FIELDS = ("host", "agent", "profile", "branch", "depth")

_CROUTER_FIELDS = {"kind": "agent", "orchestration.depth": "depth"}
_COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_REGEX_OPERATORS = ("matches", "imatches")
_VALUE_OPERATORS = ("eq", "ne", "in", "nin", "contains", "containsAll", "containsAny")
_OPERATORS = (*_VALUE_OPERATORS, "exists", *_REGEX_OPERATORS, *_COMPARISONS)
_MISSING = object()
_PATTERN_SECONDS, _GATE_SECONDS = 0.02, 0.05


def holds(gate: object, subject: Mapping[str, object]) -> bool:
    """Whether the gate lets `subject` through.

    Anything but a map is no gate. An empty map never holds, nor does a gate whose regular expressions
    run out of time, even under `not`.
    """
    if not isinstance(gate, dict):
        return True
    try:
        return _holds(gate, subject, regexes.TimedSearch(_PATTERN_SECONDS, _GATE_SECONDS))
    except TimeoutError:
        return False


def faults(gate: object) -> list[str]:
    """A sentence for each way in which the gate is malformed or can never hold."""
    if gate is None:
        return []
    if not isinstance(gate, dict):
        return [f"A gate is a map such as {{host: claude}}, not {_shown(gate)}."]
    return list(dict.fromkeys(_condition_faults(gate)))


def _holds(condition: object, subject: Mapping[str, object], search: regexes.TimedSearch) -> bool:
    if isinstance(condition, list):
        return all(_holds(part, subject, search) for part in condition)
    if not isinstance(condition, dict) or not condition:
        return False
    return all(_entry_holds(str(key), value, subject, search) for key, value in condition.items())


def _entry_holds(key: str, value: object, subject: Mapping[str, object], search: regexes.TimedSearch) -> bool:
    if key == "all":
        return _holds(value, subject, search)
    if key == "any":
        return any(_holds(part, subject, search) for part in _listed(value))
    if key == "not":
        return isinstance(value, (dict, list)) and not _holds(value, subject, search)
    found = _look_up(key, subject)
    return all(_applies(name, argument, found, search) for name, argument in _operators(value).items())


def _look_up(field: str, subject: Mapping[str, object]) -> object:
    if field in subject:
        return subject[field]
    value: object = dict(subject)
    for step in field.split("."):
        value = value.get(step, _MISSING) if isinstance(value, dict) else _MISSING
    if value is _MISSING and field in _CROUTER_FIELDS:
        return subject.get(_CROUTER_FIELDS[field], _MISSING)
    return value


def _operators(matcher: object) -> dict[str, object]:
    return matcher if isinstance(matcher, dict) else {"in": matcher}


def _applies(name: str, argument: object, value: object, search: regexes.TimedSearch) -> bool:
    elements = _listed(value)
    if name in _VALUE_OPERATORS:
        found = (any(_equal(element, wanted) for element in elements) for wanted in _listed(argument))
        if name == "containsAll":
            return all(found)
        return any(found) != (name in ("ne", "nin"))
    if name == "exists":
        return (value is not _MISSING) != (argument is False or argument == "false")
    if name in _REGEX_OPERATORS:
        pattern = _text(argument)
        if pattern is None or _regex_fault(pattern):
            return False
        texts = [text for text in map(_text, elements) if text is not None]
        return any(search.finds(pattern, text, ignore_case=name == "imatches") for text in texts)
    return name in _COMPARISONS and bool(_COMPARISONS[name](_number(value), _number(argument)))


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _equal(left: object, right: object) -> bool:
    text = _text(left)
    return left is right if text is None else text == _text(right)


def _text(value: object) -> str | None:
    """The text by which a string or number compares; None for any other value."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not abs(value) < 1e300:
        return None
    return str(int(value) if value == int(value) else value)


def _number(value: object) -> float:
    """The value as a number, or NaN, with which every comparison is false."""
    try:
        return float(_text(value) or "nan")
    except ValueError:
        return math.nan


def _condition_faults(condition: object) -> Iterator[str]:
    if isinstance(condition, list):
        for part in condition:
            yield from _condition_faults(part)
    elif not isinstance(condition, dict):
        yield f"A condition is a map such as {{host: claude}}, not {_shown(condition)}."
    elif not condition:
        yield "An empty gate or condition never holds; remove it or name a field."
    else:
        for key, value in condition.items():
            yield from _entry_faults(_CROUTER_FIELDS.get(key, str(key)), value)


def _entry_faults(key: str, value: object) -> Iterator[str]:
    if key == "any" and value == []:
        yield "An empty `any` never holds; remove it or list a condition."
    elif key in ("all", "any", "not"):
        yield from _condition_faults(value)
    elif key not in FIELDS:
        yield f"A gate has no field {_shown(key)}; use one of {', '.join(FIELDS)}."
    else:
        for name, argument in _operators(value).items():
            yield from _operator_faults(key, name, argument)


def _operator_faults(field: str, name: str, argument: object) -> Iterator[str]:
    if name not in _OPERATORS:
        yield f"A gate has no operator {_shown(name)}; use one of {', '.join(_OPERATORS)}."
    elif name in _VALUE_OPERATORS:
        if argument == [] and name not in ("ne", "nin", "containsAll"):
            yield f"An empty list for `{field}` never holds; remove it or list a value."
        for wanted in _listed(argument):
            yield from _value_faults(field, wanted)
    elif name == "exists":
        if argument not in (True, False, "true", "false"):
            yield f"`exists` takes true or false, not {_shown(argument)}."
    elif name in _COMPARISONS:
        if math.isnan(_number(argument)):
            yield f"`{name}` takes a number, not {_shown(argument)}."
    elif _text(argument) is None:
        yield f"`{name}` takes a regular expression as text, not {_shown(argument)}."
    elif fault := _regex_fault(str(_text(argument))):
        yield f"The regular expression {_shown(argument)} {fault}."


def _regex_fault(pattern: str) -> str:
    try:
        regexes.check(pattern)
    except InvalidError as error:
        return str(error)
    return ""


def _value_faults(field: str, wanted: object) -> Iterator[str]:
    if field == "host" and wanted not in HOSTS:
        yield f"There is no host {_shown(wanted)}; use one of {', '.join(HOSTS)}."
    elif field == "depth" and not (_text(wanted) or "").isdecimal():
        yield f"`depth` is a whole number from 0, never {_shown(wanted)}."
    elif _text(wanted) is None:
        yield f"`{field}` is text, never {_shown(wanted)}; quote the value, or use `exists`."


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
