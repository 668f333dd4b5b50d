"""Rules in plain words, for the person who approves one and the agent that breaks one."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

    Steps = Iterable[tuple[str, Sequence[str]]]

_VERBS = {"block": "Refuse", "remind": "Remind the agent before", "ask": "Ask the person before", "warn": "Warn of"}
_AT_A_STOP = {"remind": "Remind the agent when it ends its turn", "warn": "Warn when the agent ends its turn"}
_CHANGING = {"create": "creating", "edit": "editing", "remove": "removing"}
_HAPPENED = {
    "ran": "{} ran",
    "passed": "{} passed",
    "failed": "{} failed",
    "read": "{} was read",
    "wrote": "{} changed",
    "called": "{} was called",
    "said": "the person's message matched {}",
}
_TO_DO = {
    "ran": "run {}",
    "passed": "get {} to pass",
    "failed": "see {} fail",
    "read": "read {}",
    "wrote": "change {}",
    "called": "call {}",
    "said": "wait until the person asks for it",
}
_TEXTS = {"write": "the file", "pre-command": "it", "tool": "the arguments", "stop": "the answer"}


def in_words(rule: Mapping[str, Any]) -> str:
    """One sentence for a rule in its plain form."""
    on, match = rule["on"], rule.get("match", ())
    if on == "stop":
        opening = _AT_A_STOP.get(rule["do"], "Send the agent back when it ends its turn")
    else:
        changing = " or ".join(_CHANGING[change] for change in rule.get("change", ())) or "changing"
        deeds = {"write": f"{changing} {files(match)}", "pre-read": f"reading {files(match)}"}
        deeds |= {"pre-command": commands(match), "tool": f"calling {_either(match, _quoted, 'any tool')}"}
        opening = f"{_VERBS[rule['do']]} {deeds[on]}"
    conditions = []
    if content := rule.get("content"):
        conditions.append(f"{'it adds' if on == 'write' else f'{_TEXTS[on]} {_has(on)}'} a match for `{content}`")
    if lacks := rule.get("lacks"):
        conditions.append(f"{_TEXTS[on]} {_has(on)} no match for `{lacks}`")
    sentence = opening + (f" if {' and '.join(conditions)}" if conditions else "")
    if after := rule.get("after"):
        sentence += f" after {happened(after)}"
    if unless := rule.get("unless"):
        sentence += ", unless " + " or ".join(happened([step]) + _since(step[0], bool(after)) for step in unless)
    if gate := rule.get("gate"):
        sentence += f" (only where {_gate(gate)})"
    return sentence + "."


def happened(steps: Steps) -> str:
    return " or ".join(_HAPPENED[kind].format(_object(kind, patterns)) for kind, patterns in steps)


def to_do(steps: Steps) -> str:
    return " or ".join(_TO_DO[kind].format(_object(kind, patterns)) for kind, patterns in steps)


def files(patterns: Sequence[str]) -> str:
    return _either(patterns, _file, "any file")


def commands(patterns: Sequence[str]) -> str:
    return _either(patterns, _command, "any command")


def _command(pattern: str) -> str:
    """A last star goes without saying, unless it lengthens an option: `--all*` is `--allow-empty` too."""
    return _quoted(pattern if pattern.rpartition(" ")[2].startswith("--") else pattern.rstrip("* ") or pattern)


def _has(on: str) -> str:
    return "have" if on == "tool" else "has"


def _gate(gate: Mapping[str, Any]) -> str:
    if all(isinstance(value, str | int) for value in gate.values()):
        return " and ".join(f"the {field} is `{value}`" for field, value in gate.items())
    return str(gate)


def _since(kind: str, has_after: bool) -> str:
    if kind == "said":
        return " in this turn"
    if not has_after or kind in ("read", "called"):
        return " in this run"
    return " too" if kind == "wrote" else " since"


def _object(kind: str, patterns: Sequence[str]) -> str:
    if kind == "said":
        return " or ".join(map(_quoted, patterns))
    if kind == "called":
        return _either(patterns, _quoted, "any tool")
    return files(patterns) if kind in ("read", "wrote") else commands(patterns)


def _either(patterns: Sequence[str], shown: Callable[[str], str], everything: str) -> str:
    wanted = " or ".join(shown(pattern) for pattern in patterns if not pattern.startswith("!"))
    excluded = " or ".join(_quoted(pattern[1:]) for pattern in patterns if pattern.startswith("!"))
    return (wanted or everything) + (f" (but not {excluded})" if excluded else "")


def _file(pattern: str) -> str:
    ending = pattern.removeprefix("**/").removeprefix("*")
    if pattern in ("*", "**"):
        return "any file"
    if "*" in pattern and ending[:1] == "." and ending[1:].isalnum():
        return f"a `{ending}` file"
    return f"a file matching `{pattern}`" if "*" in pattern else _quoted(pattern)


def _quoted(pattern: str) -> str:
    return f"`{pattern}`"
