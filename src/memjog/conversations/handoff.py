"""What another agent needs to carry on from a conversation, put together with no model."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from itertools import accumulate

from memjog.conversations.passages import cleaned
from memjog.conversations.types import Passage, Synopsis
from memjog.memory.text import listed, one_line
from memjog.store import git

_BYTES = 7_400
_EXCHANGES = 4
_EXCHANGES_BYTES = 2_500
"""More exchanges are given if all of them fit in this."""
_SHORT_ANSWER = 80
_COMMANDS = 6
_FILES = 30
_OUTCOMES = {"ran": "ran", "began": "outcome unknown", "failed": "FAILED", "refused": "refused"}
_LEAST_BYTES = 120

_Section = tuple[str, list[str]]


def state(about: Synopsis, passages: Sequence[Passage], root: str) -> list[str]:
    """Lines that fit any host's reply. Only a heading starts at the margin, so that no text can pass for one."""
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(about.ended))
    branch = f" on branch {about.branch}" if about.branch else ""
    requests = [number for number, passage in enumerate(passages) if passage.kind in ("person", "plan")]
    goal = next((number for number in requests if len(passages[number].text.split(None, 2)) > 2), requests[0])
    head = [f"A conversation in {about.host}{branch}, last active {when}. Its ref is {about.key}:{goal}."]
    sections: list[_Section] = [
        ("The goal, as first given", [passages[goal].text]),
        ("The host's latest summary", _last(passages, "summary")),
        ("The agent's plan", [text for text in _last(passages, "plan") if text != passages[goal].text]),
        ("The agent's checklist", _last(passages, "tasks")),
        ("The latest requests and answers, oldest first", _exchanges(passages, goal)),
        ("Files changed, latest first", _changed(passages)),
        ("The last commands, oldest first", _commands(passages)),
        ("What git says now", _git(root)),
    ]
    sections = [(title, [_indented(text) for text in texts]) for title, texts in sections if texts]
    room = _BYTES - sum(_size(line) + 2 for line in [*head, *(title for title, _ in sections)])
    most = _fair_share([_size(text) for _, texts in sections for text in texts], room)
    return head + [line for title, texts in sections for line in [f"{title}:", *(_cut(text, most) for text in texts)]]


def _last(passages: Sequence[Passage], kind: str) -> list[str]:
    return [passage.text for passage in passages if passage.kind == kind][-1:]


def _exchanges(passages: Sequence[Passage], goal: int) -> list[str]:
    """Each request with the agent's last words after it, and what came before those if they are as short as "Done"."""
    said: list[str] = []
    for number, (kind, text, *_) in reversed(list(enumerate(passages))):
        if kind == "agent" and said and said[-1].startswith("Agent: "):
            if len(said[-1]) < _SHORT_ANSWER:
                said[-1] = f"Agent: {text}\n{said[-1].removeprefix('Agent: ')}"
        elif kind in ("person", "agent") and number != goal:
            said.append(f"{kind.capitalize()}: {text}")
    fitting = sum(size <= _EXCHANGES_BYTES for size in accumulate(map(_size, said)))
    return said[: max(fitting, 2 * _EXCHANGES)][::-1]


def _changed(passages: Sequence[Passage]) -> list[str]:
    paths = list(dict.fromkeys(passage.text for passage in reversed(passages) if passage.kind == "changed"))
    return [listed(paths, _FILES)] if paths else []


def _commands(passages: Sequence[Passage]) -> list[str]:
    lines = []
    for passage, following in zip(passages, [*passages[1:], None], strict=True):
        if passage.kind in _OUTCOMES:
            error = following.text[-300:] if following and (passage.kind, following.kind) == ("failed", "error") else ""
            lines.append(f"[{_OUTCOMES[passage.kind]}] {one_line(passage.text)[:200]}\n{error}")
    return lines[-_COMMANDS:]


def _git(root: str) -> list[str]:
    if not os.path.isdir(root):
        return []
    try:
        status = git.run(root, "-c", "core.quotePath=false", "status", "--short", "--branch", timeout=2)
        log = git.run(root, "log", "-3", "--format=%h %s", timeout=2, ok=(0, 128))
    except git.GitError as error:
        return [] if error.status else ["git gave no answer. Run `git status`."]
    branch, *changes = status.decode(errors="replace").splitlines() or [""]
    lines = [f"Branch: {branch.removeprefix('## ')}"]
    lines.append(f"Uncommitted: {listed([change.strip() for change in changes], _FILES) if changes else 'nothing'}")
    lines += [f"Last commits:\n{log.decode(errors='replace')}"] if log else []
    return [cleaned(line, "summary") for line in lines]


def _indented(text: str) -> str:
    return "- " + "\n    ".join(line for line in text.splitlines() if line.strip())


def _size(text: str) -> int:
    return len(text.encode()) + 1


def _fair_share(sizes: list[int], room: int) -> int:
    """The most that one entry may take, such that short ones are whole and the long ones share the rest."""
    for shorter, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - shorter)
        if size > share:
            return max(share, _LEAST_BYTES)
        room -= size
    return max(sizes, default=0)


def _cut(text: str, most: int) -> str:
    """The middle goes, since a request or an answer tends to end in what matters."""
    if _size(text) <= most:
        return text
    data, kept = text.encode(), most - 10
    return f"{data[: kept * 2 // 3].decode(errors='ignore')} […] {data[-(kept // 3) :].decode(errors='ignore')}"
