"""The redacted text of conversations, kept for good: a versioned JSON file for each, which outlives its transcript."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from memjog.conversations.privacy import place
from memjog.conversations.types import Passage, Synopsis
from memjog.store import files
from memjog.store.versions import RecordFormat

_FORMAT = RecordFormat({"passages": list}, advice="Mend it, or delete it to give that conversation up.")
_TEXTS = ("key", "host", "session", "folder", "root", "project", "origin", "opening", "title", "branch")
_TIMES = ("began", "ended", "modified")


def folder(home: str) -> str:
    return place(home, "archive")


def path(home: str, about: Synopsis) -> str:
    return os.path.join(folder(home), f"{about.host}-{about.key}.json")


def paths(home: str) -> list[str]:
    return [os.path.join(folder(home), name) for name in files.children(folder(home)) if name.endswith(".json")]


def is_source_of(home: str, about: Synopsis) -> bool:
    """Whether the conversation was read from the archive, its transcript being gone."""
    return os.path.dirname(about.path) == folder(home)


def has(home: str, about: Synopsis, modified: float) -> bool:
    """Whether it holds the conversation as that was at this time. Each file carries its transcript's time."""
    with suppress(FileNotFoundError):
        return abs(os.path.getmtime(path(home, about)) - modified) < 0.001
    return False


def keep(home: str, about: Synopsis, passages: Sequence[Passage]) -> None:
    """A transcript that has been cut short does not take the place of the longer text."""
    file = path(home, about)
    if passages and (not os.path.exists(file) or _said(load(file)[1]) <= _said(passages)):
        write(file, about, passages)
    elif passages:
        os.utime(file, (about.modified, about.modified))


def write(file: str, about: Synopsis, passages: Sequence[Passage]) -> None:
    head = {key: getattr(about, key) for key in (*_TEXTS, *_TIMES)}
    _FORMAT.write(file, head | {"passages": [passage._asdict() for passage in passages]})
    os.utime(file, (about.modified, about.modified))


def load(file: str) -> tuple[Synopsis, list[Passage]]:
    record = _FORMAT.read(file)
    try:
        head = {key: str(record[key]) for key in _TEXTS} | {key: float(record[key]) for key in _TIMES}
        passages = [Passage(each["kind"], str(each["text"]), float(each["at"])) for each in record["passages"]]
    except (KeyError, TypeError, ValueError):
        raise _FORMAT.damaged(file) from None
    return Synopsis._make((Synopsis._field_defaults | head | {"path": file})[key] for key in Synopsis._fields), passages


def _said(passages: Sequence[Passage]) -> int:
    return sum(passage.kind in ("person", "agent") for passage in passages)
