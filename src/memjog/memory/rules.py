"""Rules as people and models write them. A rule that is wrong in any way is off: it is never guessed at."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from memjog.errors import InvalidError
from memjog.memory import gates, globs, regexes
from memjog.memory.rule_words import in_words
from memjog.memory.text import shorten

RULE_EVENTS = ("write", "pre-read", "pre-command", "tool", "stop")
STEPS = ("ran", "passed", "failed", "read", "wrote", "called", "said")
MAX_RULES = 50

_KEYS = ("on", "match", "content", "lacks", "change", "after", "unless", "gate", "do", "breaks", "keeps")
_CHANGES = ("create", "edit", "remove")
_RESPONSES = ("block", "remind", "ask", "warn")
_ACTIONS: dict[str, dict[str, type]] = {
    "run": {"fails": bool, "output": str},
    "write": {"was": str, "text": str},
    "read": {},
    "call": {"with": dict},
    "say": {},
    "stop": {},
}
_OTHER_WORDS = {"read": "pre-read", "command": "pre-command", "bash": "pre-command", "edit": "write", "mcp": "tool"}
_OTHER_WORDS |= {"say": "said", "said": "say", "hold": "remind"}
_CURLY = "“”‘’"
_ESCAPES = {"\b": r"\b", "\f": r"\f", "\a": r"\a", "\0": r"\0", "\v": r"\v", "\x1b": r"\e"}


def as_written(value: object) -> tuple[Any, ...]:
    """The entries of a file's `rules`, right or wrong. A lone rule needs no list."""
    return tuple(_listed(value)) if value else ()


def read_rules(entries: Iterable[object]) -> tuple[list[dict[str, Any]], list[str]]:
    """The rules that are in order, in their plain form, and a sentence for each of the others."""
    rules, faults = [], []
    for number, entry in enumerate(entries, 1):
        try:
            rules.append(plain(entry))
        except InvalidError as error:
            faults.append(f"Rule {number} is off. {error}")
    return rules, faults


def described(entries: Iterable[object]) -> Iterator[str]:
    """A plain sentence for each."""
    for entry in entries:
        try:
            yield in_words(plain(entry))
        except InvalidError as error:
            yield f"This rule is off. {error}"


def checked_rules(entries: object) -> list[dict[str, Any]]:
    """The rules as given, if all are fit to be written."""
    if not isinstance(entries, list | tuple):
        raise InvalidError('`rules` is a list, such as [{on: pre-command, match: "npm install*"}].')
    if len(entries) > MAX_RULES:
        raise InvalidError(f"A memory can carry {MAX_RULES} rules at most. Split it into several.")
    for number, entry in enumerate(entries, 1):
        try:
            plain(entry)
        except InvalidError as error:
            raise InvalidError(f"Rule {number} cannot be saved. {error}") from None
    return [dict(entry) for entry in entries]


def plain(entry: object) -> dict[str, Any]:
    """The rule with one spelling for everything: patterns and examples in lists, and steps as one map.

    Raises InvalidError, with a message from which its author can mend it.
    """
    if not isinstance(entry, Mapping):
        raise InvalidError('A rule is a map, such as {on: pre-command, match: "npm install*"}.')
    keys = {str(key).lower(): value for key, value in entry.items()}
    for key, value in keys.items():
        _one_of(key, _KEYS, "A rule has no key")
        if key not in ("breaks", "keeps") and value in (None, "", [], {}):
            raise InvalidError(f"`{key}` is empty. Give it a value, or leave it out.")
    if "on" not in keys:
        raise InvalidError(f"A rule needs `on`, one of {', '.join(RULE_EVENTS)}.")
    on = _one_of(keys["on"], RULE_EVENTS, "A rule's `on` cannot be")
    rule: dict[str, Any] = {"on": on, "do": _one_of(keys.get("do", "block"), _RESPONSES, "`do` cannot be")}
    for key, read in _READERS.items():
        if keys.get(key) is not None:
            rule[key] = read(key, keys[key])
    _check_fit(rule)
    return rule


def _check_fit(rule: dict[str, Any]) -> None:
    on = rule["on"]
    if on == "stop" and "match" in rule:
        raise InvalidError("A `stop` rule takes no `match`. `content` and `lacks` see the final answer.")
    if on == "pre-read" and ("content" in rule or "lacks" in rule):
        raise InvalidError("A `pre-read` rule has no text for `content` or `lacks` to see. Use `match`.")
    if on != "write" and "change" in rule:
        raise InvalidError("Only a `write` rule takes `change`.")


def _one_of(value: object, allowed: Collection[str], refusal: str) -> str:
    word = str(value).strip().lower()
    if word in allowed:
        return word
    close = [_OTHER_WORDS[word]] if _OTHER_WORDS.get(word) in allowed else difflib.get_close_matches(word, allowed, 1)
    hint = f"Did you mean `{close[0]}`?" if close else f"Use {', '.join(allowed)}."
    if ":" in word and word.partition(":")[0] in allowed:
        hint = "Put a space after the colon."
    raise InvalidError(f"{refusal} `{shorten(str(value), 40)}`. {hint}")


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _text(key: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or value == "":
        raise InvalidError(f"`{key}` takes text in quotes, not `{shorten(str(value), 40)}`.")
    text = str(value)
    if escape := next((shown for control, shown in _ESCAPES.items() if control in text), ""):
        raise InvalidError(
            f"`{key}` holds a control character, which is what {escape} means in double quotes."
            " Use single quotes, or double the backslash."
        )
    if len(text) > 1 and text[0] in _CURLY and text[-1] in _CURLY:
        raise InvalidError(f"`{key}` is in curly quotes, which would be part of the pattern. Use straight ones.")
    if "[redacted]" in text:
        raise InvalidError(f"`{key}` holds a secret, which memjog does not keep. Describe its shape instead.")
    return text


def _patterns(key: str, value: object) -> list[str]:
    patterns = [_text(key, item).strip() for item in _listed(value)]
    if not patterns or not all(pattern.removeprefix("!").strip() for pattern in patterns):
        raise InvalidError(f"`{key}` has an empty pattern.")
    for pattern in patterns:
        globs.expand(pattern)  # refuses one that unfolds without bound
    return patterns


def _regex(key: str, value: object) -> str:
    if isinstance(value, list | tuple):
        raise InvalidError(f"`{key}` is one regular expression, in quotes. Join several with `|`.")
    pattern = _text(key, value)
    try:
        regexes.check(pattern)
    except InvalidError as error:
        raise InvalidError(f"`{key}` is not a valid regular expression: it {error}.") from None
    return pattern


def _changes(key: str, value: object) -> list[str]:
    return [_one_of(item, _CHANGES, "`change` cannot be") for item in _listed(value)]


def _steps(key: str, value: object) -> list[tuple[str, list[str]]]:
    if not all(isinstance(item, Mapping) and item for item in _listed(value)):
        raise InvalidError(f'`{key}` is a map of steps, such as {{passed: "make test*"}}. Steps: {", ".join(STEPS)}.')
    return [_step(key, kind, patterns) for item in _listed(value) for kind, patterns in item.items()]


def _step(key: str, written: object, patterns: object) -> tuple[str, list[str]]:
    kind = _one_of(written, STEPS, f"`{key}` has no step")
    if kind != "said":
        return kind, _patterns(f"{key}.{kind}", patterns)
    if not _listed(patterns):
        raise InvalidError(f"`{key}.said` has no pattern.")
    return kind, [_regex(f"{key}.said", pattern) for pattern in _listed(patterns)]


def _gate(key: str, value: object) -> object:
    if faults := gates.faults(value):
        raise InvalidError(faults[0])
    return value


def _examples(key: str, value: object) -> list[list[dict[str, Any]]]:
    """An example of one action needs no list of its own."""
    examples = [[_action(key, action) for action in _listed(example) or [None]] for example in _listed(value)]
    if any("say" in example[-1] for example in examples):
        raise InvalidError(f"In `{key}`, an example ends with `say`. End it with the agent's action, which is judged.")
    return examples


def _action(key: str, value: object) -> dict[str, Any]:
    verbs = [verb for verb in _ACTIONS if verb in value] if isinstance(value, Mapping) else []
    if not isinstance(value, Mapping) or len(verbs) != 1:
        raise InvalidError(
            f"`{key}` is a list of examples, each a list of actions with one of {', '.join(_ACTIONS)}:"
            ' [[{write: a.go}, {run: "git commit"}]].'
        )
    types = {verbs[0]: str, **_ACTIONS[verbs[0]]}
    action: dict[str, Any] = {}
    for name, given in value.items():
        wanted = types[_one_of(name, types, f"In `{key}`, a `{verbs[0]}` action has no key")]
        if wanted is str and isinstance(given, str | int | float | None):
            action[name] = "" if given is None else str(given)
        elif isinstance(given, wanted):
            action[name] = given
        else:
            form = {bool: "true or false", dict: "a map", str: "text"}[wanted]
            raise InvalidError(f"In `{key}`, `{name}` is {form}.")
    return action


_READERS = {
    "match": _patterns,
    "content": _regex,
    "lacks": _regex,
    "change": _changes,
    "after": _steps,
    "unless": _steps,
    "gate": _gate,
    "breaks": _examples,
    "keeps": _examples,
}
