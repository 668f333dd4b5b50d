"""The redacted text of conversations, as a versioned JSON file for each, which outlives its transcript.

Those in `archive/` are kept for good. One in `copies/` is of a transcript that its host will sweep for its age: it
moves to the archive if that happens, and is deleted if the transcript goes in any other way.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from memjog.conversations.privacy import place
from memjog.conversations.types import Passage, Synopsis, short_hash
from memjog.store import files
from memjog.store.versions import RecordFormat

_FORMAT = RecordFormat({"passages": list}, advice="Mend it, or delete it to give that conversation up.")
_TEXTS = ("key", "host", "session", "folder", "root", "project", "origin", "opening", "title", "branch")
_OPTIONAL_TEXTS = ("path", "remote")
_TIMES = ("began", "ended", "modified")


class ConversationFolder:
    """One of the two folders."""

    def __init__(self, path: str, *, durable: bool) -> None:
        self._path, self._durable = path, durable

    def path(self, about: Synopsis) -> str:
        return os.path.join(self._path, f"{about.host}-{about.key}.json")

    def paths(self) -> list[str]:
        return [os.path.join(self._path, name) for name in files.children(self._path) if name.endswith(".json")]

    def is_source_of(self, about: Synopsis) -> bool:
        """Whether the conversation was read from here, its transcript being gone."""
        return os.path.dirname(about.path) == self._path

    def has(self, about: Synopsis, modified: float) -> bool:
        """Whether it holds the conversation as that was at this time. Each file carries its transcript's time."""
        with suppress(FileNotFoundError):
            return abs(os.path.getmtime(self.path(about)) - modified) < 0.001
        return False

    def write(self, about: Synopsis, passages: Sequence[Passage]) -> None:
        head = {key: getattr(about, key) for key in (*_TEXTS, *_TIMES, *_OPTIONAL_TEXTS)}
        rows = [{key: value for key, value in each._asdict().items() if value != ""} for each in passages]
        _FORMAT.write(self.path(about), head | {"passages": rows}, durable=self._durable)
        os.utime(self.path(about), (about.modified, about.modified))


def for_good(home: str) -> ConversationFolder:
    return ConversationFolder(place(home, "archive"), durable=True)


def copies(home: str) -> ConversationFolder:
    """They are made long before they are needed, so there is no waiting for the disk."""
    return ConversationFolder(place(home, "copies"), durable=False)


def keep(home: str, about: Synopsis, passages: Sequence[Passage]) -> None:
    """Archive it. A transcript that has been cut short does not take the place of the longer text."""
    if not passages:
        return
    folder = for_good(home)
    earlier = make_room(home, about, passages)
    if earlier and earlier.ended > about.ended:
        os.utime(folder.path(about), (about.modified, about.modified))
    else:
        folder.write(about, passages)


def make_room(home: str, about: Synopsis, passages: Sequence[Passage]) -> Synopsis | None:
    """Give another conversation that is archived under this one's key a key of its own. Returns what stays there."""
    folder = for_good(home)
    if not os.path.exists(folder.path(about)):
        return None
    earlier, its_passages = load(folder.path(about))
    if begin_alike(its_passages, passages):
        return earlier
    folder.write(earlier._replace(key=short_hash(earlier.key, earlier.opening)), its_passages)
    files.remove(folder.path(about))
    return None


def begin_alike(earlier: Sequence[Passage], later: Sequence[Passage]) -> bool:
    """Whether they are of one conversation. A session that outlives its transcript starts a new one under its id."""
    if not earlier or not later:
        return not earlier
    is_untimed = earlier[0].at == earlier[-1].at
    return earlier[0].text == later[0].text and (is_untimed or earlier[0].at == later[0].at)


def load(file: str) -> tuple[Synopsis, list[Passage]]:
    """Its `path` is that of the transcript from which it was read, if the file tells."""
    record = _FORMAT.read(file)
    try:
        head = {key: str(record[key]) for key in _TEXTS} | {key: float(record[key]) for key in _TIMES}
        passages = [
            Passage(each["kind"], str(each["text"]), float(each["at"]), str(each.get("folder", "")))
            for each in record["passages"]
        ]
    except (KeyError, TypeError, ValueError):
        raise _FORMAT.damaged(file) from None
    head |= {key: str(record.get(key, "")) for key in _OPTIONAL_TEXTS}
    fields = Synopsis._field_defaults | head | {"touched": head["modified"]}
    return Synopsis._make(fields[key] for key in Synopsis._fields), passages
