"""From what a host recorded to the passages that are kept: what was said, and a short note of what was done.

A search with nothing new to read would spend much of its time on importing the shell reader and the redaction
rules, so those are imported where they are used.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import cast

from memjog.conversations.types import Conversation, Item, Kind, Passage, ToolCall, Turn, short_hash
from memjog.memory.actions import CallTool, ChangeFiles, ReadFiles, RunCommand
from memjog.memory.text import ends, printable
from memjog.store.files import is_inside

_MOST_CHARACTERS: dict[Kind, int] = dict.fromkeys(("ran", "began", "failed", "refused", "error"), 1_000)
_SHORT = 200
_MOST_SAID = 50_000
_REDACTED_BEYOND_A_CUT = 4_000
_GAP = "\n[…]\n"
_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_MAY_TOUCH_FILES = re.compile(r">(?!&| ?/dev/null)|\b(?:cat|sed|tee|mv|cp|rm|nl|touch|patch|apply_patch|perl)\b")


def of(item: Item, root: str) -> list[Passage]:
    """For an item that the gate has let through, and so a turn that is redacted. Paths are given from `root`."""
    if isinstance(item, Turn):
        is_said = item.speaker != "title" and item.speaker != "unreadable"
        return [Passage(cast(Kind, item.speaker), item.text, item.at)] if is_said and item.text else []
    found = (
        (kind, (_cleaned_again if len(text) < _SHORT else cleaned)(text, kind)) for kind, text in _of_call(item, root)
    )
    return [Passage(kind, text, item.at) for kind, text in found if text]


def spoken(conversation: Conversation) -> Iterator[Passage]:
    """What was said in it, redacted, for telling its copies from other conversations."""
    for item in conversation.read(""):
        if isinstance(item, Turn):
            yield from of(item.but(text=cleaned(item.text, "person")), "")


def opening(conversation: Conversation) -> list[Passage]:
    return opening_of(spoken(conversation))


def opening_of(said: Iterable[Passage]) -> list[Passage]:
    """Up to the agent's first answer to a request."""
    found, was_asked = [], False
    for passage in said:
        found.append(passage)
        was_asked = was_asked or passage.kind in ("person", "plan")
        if was_asked and passage.kind == "agent":
            break
    return found


def fingerprint(host: str, said: Sequence[Passage]) -> str:
    """A copy keeps the first words of the person and of the agent, and their times. Empty if there is no request."""
    asked = [(each.text, each.at) for each in said if each.kind in ("person", "plan")]
    answered = [(each.text, each.at) for each in said if each.kind == "agent"]
    return short_hash(host, repr(asked[0]), repr(answered[:1])) if asked else ""


def cleaned(text: str, kind: Kind) -> str:
    """Redacted before it is cut to its length, since half a secret would not be recognised."""
    from memjog.redaction import redact

    limit = _MOST_CHARACTERS.get(kind, _MOST_SAID)
    text = printable(_COLOURS.sub("", ends(text, limit + 2 * _REDACTED_BEYOND_A_CUT, _GAP))).strip()
    return ends(redact(text)[0], limit, _GAP)


_cleaned_again = lru_cache(maxsize=4_096)(cleaned)
"""Paths and short commands come again and again."""


def has_failed(call: ToolCall) -> bool:
    """By its status, or by its output where the line hides a command's status, as `make test | tail` does."""
    action = call.action
    if call.failed or call.refused or not isinstance(action, RunCommand):
        return bool(call.failed)
    may_be_hidden = call.failed is None or re.search(r"[|;\n]", action.line)
    if not may_be_hidden or not re.search(r"FAIL|fail|[Ee]rror|ERROR|\*\*\*", call.output):
        return False
    from memjog.shell import commands
    from memjog.shell.reports import plain_lines, reports
    from memjog.shell.results import results

    return bool(reports(plain_lines(call.output))) and any(
        each.failed
        for each in results(commands(action.line, action.shell), call.failed, call.output, background=action.background)
    )


def _of_call(call: ToolCall, root: str) -> Iterator[tuple[Kind, str]]:
    action, failed = call.action, has_failed(call)
    changed, read = _files(call, root)
    if isinstance(action, RunCommand):
        yield _outcome(call, action, failed), action.line
    elif isinstance(action, CallTool):
        plans = [] if call.subagent else list(_plans(action))
        yield from plans
        if call.refused:
            yield "refused", f"a call of {action.name}"
        elif not plans:
            yield "called", action.name
    elif call.refused:
        yield from (("refused", f"a change to {path}") for path in changed)
        yield from (("refused", f"reading {path}") for path in read)
    if failed:
        yield "error", call.output
    if not call.failed and not call.refused:
        yield from (("changed", path) for path in changed)
        yield from (("read", path) for path in read)


def _outcome(call: ToolCall, action: RunCommand, failed: bool) -> Kind:
    if call.refused:
        return "refused"
    if failed:
        return "failed"
    has_ended = call.failed is not None or (call.output and not action.background)
    return "ran" if has_ended else "began"


def _files(call: ToolCall, root: str) -> tuple[list[str], list[str]]:
    """Those that it changes and those that it reads, each once, by their paths from the root."""
    action, folder = call.action, call.folder or root
    changed: list[str] = []
    read: list[str] = []
    if isinstance(action, RunCommand) and _MAY_TOUCH_FILES.search(action.line):
        from memjog.shell import commands

        folder = os.path.join(folder, action.folder)
        for command in commands(action.line, action.shell):
            changed += command.writes
            read += command.reads
    elif isinstance(action, ChangeFiles):
        changed = [change.path for change in action.changes]
    elif isinstance(action, ReadFiles):
        read = list(action.paths)
    return (
        [_from_root(path, folder, root) for path in dict.fromkeys(changed)],
        [_from_root(path, folder, root) for path in dict.fromkeys(read)],
    )


def _plans(call: CallTool) -> Iterator[tuple[Kind, str]]:
    """Hosts name their planning tools differently, but give them a `plan` or `todos`."""
    plan = None if "/" in call.name else call.arguments.get("plan") or call.arguments.get("todos")
    if isinstance(plan, str):
        yield "plan", plan
    elif isinstance(plan, list):
        steps = [step for step in plan if isinstance(step, dict)]
        texts = [step.get("content") or step.get("step") or step.get("description") for step in steps]
        yield "tasks", "\n".join(f"[{step.get('status', '')}] {text}" for step, text in zip(steps, texts, strict=True))


def _from_root(path: str, folder: str, root: str) -> str:
    whole = os.path.normpath(os.path.join(folder, path))
    return whole[len(root) :].lstrip(os.sep).replace(os.sep, "/") if root and is_inside(whole, root) else whole
