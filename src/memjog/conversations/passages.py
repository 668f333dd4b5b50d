"""From what a host recorded to the passages that are kept: what was said, and a short note of what was done."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from memjog.conversations.types import Item, Kind, ToolCall, Turn
from memjog.memory.actions import CallTool, ChangeFiles, ReadFiles, RunCommand
from memjog.memory.text import printable
from memjog.redaction import redact
from memjog.shell import commands
from memjog.shell.reports import plain_lines, reports
from memjog.shell.results import results
from memjog.store.files import is_inside

_MOST_CHARACTERS: dict[Kind, int] = dict.fromkeys(("ran", "began", "failed", "refused", "error"), 1_000)
_SHORT = 200
_MOST_SAID = 50_000
_REDACTED_BEYOND_A_CUT = 4_000
_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_MAY_TOUCH_FILES = re.compile(r">(?!&| ?/dev/null)|\b(?:cat|sed|tee|mv|cp|rm|nl|touch|patch|apply_patch|perl)\b")


def of(item: Item, root: str) -> list[tuple[Kind, str]]:
    """The kind and text of each. `root` is the folder from which paths are given."""
    found = _of_turn(item) if isinstance(item, Turn) else _of_call(item, root)
    cleaned_ones = ((kind, (_cleaned_again if len(text) < _SHORT else cleaned)(text, kind)) for kind, text in found)
    return [(kind, text) for kind, text in cleaned_ones if text]


def cleaned(text: str, kind: Kind) -> str:
    """Redacted before it is cut to its length, since half a secret would not be recognised."""
    limit = _MOST_CHARACTERS.get(kind, _MOST_SAID)
    text = printable(_COLOURS.sub("", _middle_out(text, limit + 2 * _REDACTED_BEYOND_A_CUT))).strip()
    return _middle_out(redact(text)[0], limit)


_cleaned_again = lru_cache(maxsize=4_096)(cleaned)
"""Paths and short commands come again and again."""


def has_failed(call: ToolCall) -> bool:
    """By its status, or by its output where the line hides a command's status, as `make test | tail` does."""
    if call.failed or call.refused or not isinstance(action := call.action, RunCommand):
        return bool(call.failed)
    may_be_hidden = call.failed is None or re.search(r"[|;\n]", action.line)
    if not may_be_hidden or not re.search(r"FAIL|fail|[Ee]rror|ERROR|\*\*\*", call.output):
        return False
    return bool(reports(plain_lines(call.output))) and any(
        each.failed for each in results(commands(action.line), call.failed, call.output, background=action.background)
    )


def _middle_out(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"


def _of_turn(turn: Turn) -> Iterator[tuple[Kind, str]]:
    if turn.speaker != "title" and turn.speaker != "unreadable":
        yield turn.speaker, turn.text


def _of_call(call: ToolCall, root: str) -> Iterator[tuple[Kind, str]]:
    action, folder, failed = call.action, call.folder or root, call.failed
    changed: list[str] = []
    read: list[str] = []
    if isinstance(action, RunCommand):
        failed, folder = has_failed(call), os.path.join(folder, action.folder)
        has_ended = call.failed is not None or (call.output and not action.background)
        yield "refused" if call.refused else "failed" if failed else "ran" if has_ended else "began", action.line
        for command in commands(action.line) if _MAY_TOUCH_FILES.search(action.line) else ():
            changed += command.writes
            read += command.reads
    elif isinstance(action, ChangeFiles):
        changed = [change.path for change in action.changes]
    elif isinstance(action, ReadFiles):
        read = list(action.paths)
    elif not call.subagent:
        yield from _plans(action)
    if call.refused and not isinstance(action, RunCommand):
        yield from (("refused", f"a change to {_from_root(path, folder, root)}") for path in dict.fromkeys(changed))
        yield from (("refused", f"reading {_from_root(path, folder, root)}") for path in dict.fromkeys(read))
        if isinstance(action, CallTool):
            yield "refused", f"a call of {action.name}"
    if failed:
        yield "error", call.output
    if not call.failed and not call.refused:
        yield from (("changed", _from_root(path, folder, root)) for path in dict.fromkeys(changed))
        yield from (("read", _from_root(path, folder, root)) for path in dict.fromkeys(read))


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
