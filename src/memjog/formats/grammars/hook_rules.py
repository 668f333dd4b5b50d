"""hookify's rules as memjog's. One that would come out wider than it was is not made, and the plan says why."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any, NamedTuple

from memjog.errors import InvalidError
from memjog.formats.entry import SourceEntry, SourceFile
from memjog.formats.grammars.regex_globs import ANY, END, START, path_globs, spellings
from memjog.memory import rules, values
from memjog.memory.surfaces import flag

_SUBJECTS = {
    "command": "command",
    "file_path": "path",
    **dict.fromkeys(("new_text", "new_string", "content"), "text"),
    **dict.fromkeys(("reason", "last_assistant_message"), "answer"),
    **dict.fromkeys(("user_prompt", "prompt"), "prompt"),
}
_EVENTS = {"bash": {"command"}, "file": {"path", "text"}, "prompt": {"prompt"}, "stop": {"answer"}}
"""What the conditions of each event can be about."""
_SHORTHAND_FIELDS = {"bash": "command", "file": "new_text", "prompt": "user_prompt", "stop": "reason"}
_LITERAL_FORMS = {"contains": "{}", "not_contains": "{}", "equals": "^{}$", "starts_with": "^{}", "ends_with": "{}$"}


class _Condition(NamedTuple):
    subject: str
    regex: str
    is_negated: bool
    ignores_case: bool


class _InexpressibleError(Exception):
    """Its text is a clause that says why."""


def read(file: SourceFile) -> list[SourceEntry]:
    parts = re.match(r"(?s)\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n(.*))?\Z", file.text(1 << 20))
    if not parts:
        raise InvalidError("it does not begin with frontmatter between two --- lines")
    keys, conditions = _frontmatter(parts[1])
    stem = file.leaf.removeprefix("hookify.").removesuffix(".md").removesuffix(".local")
    text = (parts[2] or "").strip() or keys.get("name") or stem
    entry = SourceEntry(
        text, name=f"rules/{stem}", key=stem, is_instruction=True, title=keys.get("name"), ambient=False
    )
    try:
        if not flag(keys.get("enabled"), default=True):
            raise _InexpressibleError("it is switched off")
        entry.fields |= _translated(keys, conditions, entry.warnings)
    except (_InexpressibleError, InvalidError) as why:
        entry.warnings = [f"It is kept as a note that nothing delivers, and is no rule: {str(why).rstrip('.')}."]
        entry.fields["extra"] = {"source-rule": keys | ({"conditions": conditions} if conditions else {})}
    return [entry]


def _frontmatter(head: str) -> tuple[dict[str, str], list[dict[str, str]]]:
    """Line by line, as hookify reads it: a regular expression is seldom valid YAML."""
    keys: dict[str, str] = {}
    conditions: list[dict[str, str]] = []
    for indent, dash, rest in re.findall(r"(?m)^([ \t]*)(-[ \t]+)?([^#\s].*)", head):
        pairs = [rest]
        if dash:
            conditions.append({})
            pairs = re.split(r",\s*(?=(?:field|operator|pattern):)", _unbraced(rest))
        owner = conditions[-1] if conditions and (indent or dash) else keys
        for pair in pairs:
            key, _, value = pair.partition(":")
            owner[key.strip()] = _unquoted(value.strip())
    return {key: value for key, value in keys.items() if value}, conditions


def _unbraced(text: str) -> str:
    return text.strip()[1:-1] if text.startswith("{") else text


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "'\"":
        return text
    with suppress(ValueError):
        meant = str(values.load(text))
        if meant.isprintable():  # else `\b` was meant for the regular expression
            return meant
    return text[1:-1]


def _translated(keys: dict[str, str], given: list[dict[str, str]], warnings: list[str]) -> dict[str, Any]:
    """The fields that do what the rule did."""
    event, action = keys.get("event", "all"), "block" if keys.get("action") == "block" else "warn"
    if set(keys.get("tool_matcher", "*").split("|")) - {"MultiEdit"} not in ({"*"}, {"Bash"}, {"Edit", "Write"}):
        raise _InexpressibleError("its `tool_matcher` picks tools that memjog does not tell apart")
    if not given and "pattern" in keys:
        given = [{"field": _SHORTHAND_FIELDS.get(event, "content"), "pattern": keys["pattern"]}]
    conditions = [_condition(each) for each in given]
    subjects = {condition.subject for condition in conditions}
    fitting = (name for name, allowed in _EVENTS.items() if subjects <= allowed and event in (name, "all"))
    kind = next(fitting, "")
    if not (conditions and kind):
        raise _InexpressibleError(f"it has no conditions that can all hold on the event `{event}`")
    if kind == "prompt":
        return {"surfaces": [_prompt_surface(conditions, action)]}
    if kind == "stop":
        rule: dict[str, Any] = {"on": "stop", **_text_keys(conditions)}
    elif kind == "bash":
        rule = _command_rule(conditions, warnings)
    else:
        rule = _write_rule(conditions)
    return {"rules": rules.checked_rules([rule | {"do": action}])}


def _condition(given: dict[str, str]) -> _Condition:
    field, operator, pattern = given.get("field", ""), given.get("operator", "regex_match"), given.get("pattern", "")
    if field == "transcript":
        raise _InexpressibleError("memjog judges a turn by the steps taken in it; write a `stop` rule with `unless`")
    if field not in _SUBJECTS:
        raise _InexpressibleError(f"memjog's rules cannot look at `{field}`")
    if not pattern or pattern in ("|", ">", "|-", ">-") or operator not in (*_LITERAL_FORMS, "regex_match"):
        raise _InexpressibleError(f"its condition on `{field}` has no pattern on its line, or an unknown operator")
    if operator == "regex_match":
        return _Condition(_SUBJECTS[field], pattern.removeprefix("(?i)"), is_negated=False, ignores_case=True)
    literal = re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", pattern)
    return _Condition(_SUBJECTS[field], _LITERAL_FORMS[operator].format(literal), operator == "not_contains", False)


def _command_rule(conditions: list[_Condition], warnings: list[str]) -> dict[str, Any]:
    if any(each.is_negated and not each.regex.lstrip().startswith("-") for each in conditions):
        raise _InexpressibleError("it asks what a whole command line lacks, and memjog judges each pipeline by itself")
    if all(each.is_negated for each in conditions):
        raise _InexpressibleError("it names no command")
    if any(re.search(r"^\^|&&|;", each.regex) for each in conditions):
        warnings.append("memjog tries its pattern on each pipeline of a command line, and not on the whole line.")
    return {"on": "pre-command", **_text_keys(conditions)}


def _write_rule(conditions: list[_Condition]) -> dict[str, Any]:
    paths = [each for each in conditions if each.subject == "path"]
    if sum(not each.is_negated for each in paths) > 1:
        raise _InexpressibleError("it asks two things of one path")
    match = []
    for each in paths:
        globs = [glob for text in _spelled(each) for glob in path_globs(text)]
        match += [f"!{glob}" for glob in globs] if each.is_negated else globs
    if any(not each.is_negated for each in paths) and all(glob.startswith("!") for glob in match):
        raise _InexpressibleError("no path can match it")
    texts = _text_keys([each for each in conditions if each.subject == "text"])
    return {"on": "write", **({"match": match} if match else {}), **(texts or {"change": ["create", "edit"]})}


def _prompt_surface(conditions: list[_Condition], action: str) -> dict[str, Any]:
    if action == "block" or len(conditions) > 1 or conditions[0].is_negated:
        raise _InexpressibleError("memjog can only bring a memory up when a prompt has certain words")
    words = _spelled(conditions[0]._replace(regex=re.sub(r"\\s[+*]?", " ", conditions[0].regex.replace(r"\b", ""))))
    if not all(word.strip() and {ANY, START, END}.isdisjoint(word) for word in words):
        raise _InexpressibleError("its pattern is more than a choice of words")
    return {"on": "prompt", "match": words, "at": "content"}


def _spelled(condition: _Condition) -> list[str]:
    texts = spellings(condition.regex)
    if texts is None or any(re.search(f".{START}|{END}.", text) for text in texts):
        raise _InexpressibleError(f"`{condition.regex}` cannot be written as globs or words")
    return texts


def _text_keys(conditions: list[_Condition]) -> dict[str, str]:
    """`content` for what must all be found, and `lacks` for what must not."""
    wanted = [_flagged(each) for each in conditions if not each.is_negated]
    content = wanted[0] if len(wanted) == 1 else "".join(rf"(?=[\s\S]*?{_group(regex)})" for regex in wanted)
    keys = {"content": content if len(wanted) < 2 else rf"\A{content}"}
    keys["lacks"] = "|".join(each.regex for each in conditions if each.is_negated)
    return {key: regex for key, regex in keys.items() if regex}


def _flagged(condition: _Condition) -> str:
    """To hookify, `^` and `$` are the ends of the whole text, and to memjog those of each line."""
    if re.search(r"(?<![\\\[])[$^]", condition.regex):
        flags = "i-m" if condition.ignores_case else "-m"
        return f"(?{flags}:{condition.regex})"
    return f"(?i){condition.regex}" if condition.ignores_case else condition.regex


def _group(regex: str) -> str:
    return f"(?i:{regex.removeprefix('(?i)')})" if regex.startswith("(?i)") else f"(?:{regex})"
