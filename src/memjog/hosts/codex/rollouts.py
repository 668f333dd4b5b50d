"""The files of a Codex thread, which it calls rollouts, and the records in them that still stand.

A rewind starts a new file, whose `history_base` says how much of an earlier one comes before it. Older versions go on
in the same file, after an event that says how many turns were taken back. Any file may be compressed in time.
"""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memjog.hosts.folders import settings_folder
from memjog.hosts.transcripts import lines
from memjog.hosts.transcripts.lines import Record, dig, string

_NAME = re.compile(r"rollout-(?P<time>.{19})-(?P<thread>[^_]+?)(?:_(?P<rollout>.+?))?\.jsonl(?:\.zst)?")
_SPEECH = (b'"user_message"', b'"UserMessage"')
_ROLLED_BACK = b'"thread_rolled_back"'


class _Part(NamedTuple):
    """The first `size` bytes of a file."""

    path: str
    size: float = math.inf


def under(folder: str, *pattern: str, id: str = "") -> list[str]:
    """The files there, or just those of one rollout id. Of one that is being compressed, the plain form."""
    found = set(lines.under(folder, *pattern, f"rollout-*{id}.jsonl*"))
    return sorted(
        path for path in found if path.endswith(".jsonl") or (path.endswith(".jsonl.zst") and path[:-4] not in found)
    )


def current(paths: Iterable[str]) -> list[str]:
    """The latest file of each thread."""
    threads: dict[str, list[tuple[bool, str, str, str]]] = {}
    for path in paths:
        if name := _NAME.fullmatch(os.path.basename(path)):
            age = bool(name["rollout"]), name["time"], name["rollout"] or ""
            threads.setdefault(name["thread"], []).append((*age, path))
        else:
            threads[path] = [(False, "", "", path)]
    return [max(files)[-1] for files in threads.values()]


def about(path: str) -> Record:
    """What the file says of its thread. Before October 2025 that had no envelope."""
    header = lines.header(path)
    return lines.mapping(header, "payload") or header


def has_events(path: str) -> bool:
    """Whether what was said is recorded as events. If not, there is only what the model was sent."""
    return any(
        record.get("type") == "event_msg" for part in _parts(path) for record, _ in lines.holding(part.path, *_SPEECH)
    )


def records(path: str, after: str) -> Iterator[tuple[Record | None, str]]:
    """As `lines.records`, for the whole thread as it now stands."""
    parts = _parts(path)
    first = next((number for number, part in enumerate(parts) if lines.has_mark(part.path, after)), 0)
    for part in parts[first:]:
        taken_back = _taken_back(part.path)
        for record, mark in lines.records(part.path, after):
            offset = lines.offset_of(mark)
            if offset >= part.size:
                break
            if not any(offset in turns for turns in taken_back):
                yield record, mark


def _parts(path: str) -> list[_Part]:
    """Oldest first. A base that is gone is left out."""
    parts = [_Part(path)]
    while True:
        base = about(parts[0].path).get("history_base")
        id, size = string(base, "thread_id"), dig(base, "end_byte_offset")
        if not re.fullmatch(r"[\w-]+", id) or not isinstance(size, int):
            return parts
        files = under(os.path.dirname(path), id=id) or under(settings_folder("codex"), "*sessions", "**", id=id)
        if not files or any(part.path == files[0] for part in parts):
            return parts
        parts.insert(0, _Part(files[0], size))


def _taken_back(path: str) -> list[range]:
    """The offsets of the turns that were rolled back within this file."""
    if not any(lines.holding(path, _ROLLED_BACK)):
        return []
    prompts: list[int] = []
    taken_back = []
    for record, mark in lines.holding(path, _ROLLED_BACK, *_SPEECH):
        event = record.get("payload")
        count = dig(event, "num_turns")
        if dig(event, "type") == "user_message" or dig(event, "item", "type") == "UserMessage":
            prompts.append(lines.offset_of(mark))
        elif prompts and isinstance(count, int) and count > 0:
            taken_back.append(range(prompts[-count:][0], lines.offset_of(mark)))
            del prompts[-count:]
    return taken_back
