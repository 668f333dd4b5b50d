"""Changes to memory files, and what they do to the lines of MEMORY.md."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from memjog.errors import InvalidError
from memjog.memory.cues import differ_only_in_cues
from memjog.memory.document import Document
from memjog.memory.listing import LISTING, Listing, entry_line
from memjog.memory.parsing import DESCRIPTION_LENGTH, parse
from memjog.memory.record import Memory
from memjog.memory.text import fold, shorten
from memjog.redaction import redact
from memjog.store.reading import is_listing
from memjog.store.scope import Scope


@dataclass(frozen=True)
class FileEdit:
    """One file's bytes before and after; None where there is no file.

    `entry` is the number and text of its line in MEMORY.md: in history as it was before the
    edit, and in an undo as it is to be again. `memory` is `after` as it reads, redacted, if that is at hand.
    """

    scope: Scope
    name: str
    before: bytes | None
    after: bytes | None
    entry: tuple[int, str] | None = None
    memory: Memory | None = field(default=None, compare=False)

    @property
    def file(self) -> str:
        return f"{self.name}.md"

    @property
    def only_cues(self) -> bool:
        if self.scope.is_overlays and self.before is None and self.after:  # its text is the linked memory's
            blank = Document(self.after).edited(dict.fromkeys(("cues", "surfaces", "rules")))
            return differ_only_in_cues(blank, self.after)
        return differ_only_in_cues(self.before, self.after)


def respelt(edits: Collection[FileEdit]) -> list[FileEdit]:
    """Both ends of each move to another letter case or Unicode form. To some disks they are one file."""
    removed = {(edit.scope.key, fold(edit.name)) for edit in edits if edit.after is None}
    if not removed:
        return []
    written = {(edit.scope.key, fold(edit.name)) for edit in edits if edit.after is not None}
    moved = removed & written
    return [edit for edit in edits if (edit.scope.key, fold(edit.name)) in moved]


@dataclass(frozen=True)
class ListingEdit:
    """A MEMORY.md as it was read, which is empty if it was missing, and as it is to be."""

    scope: Scope
    file: str
    before: bytes
    listing: Listing


class Listings:
    """The MEMORY.md files as some edits leave them. `edits` are those edits with their former entries.

    A MEMORY.md that is itself among the edits, as after a merge, is left as that edit has it.
    """

    def __init__(self, edits: Iterable[FileEdit]) -> None:
        self._open: dict[tuple[str, str], ListingEdit | None] = {}
        self._restored: dict[Listing, list[tuple[int, str]]] = {}
        edits = list(edits)
        self._given = {(edit.scope.key, edit.file) for edit in edits if is_listing(edit.file)}
        self.edits = [replace(edit, entry=self._former_entry(edit)) for edit in edits]
        for edit in edits:
            self._follow(edit)
        for listing, lines in self._restored.items():
            listing.restore(lines)

    def changed(self) -> list[ListingEdit]:
        opened = (edit for place, edit in self._open.items() if edit and place not in self._given)
        return [edit for edit in opened if edit.listing.is_changed]

    def _former_entry(self, edit: FileEdit) -> tuple[int, str] | None:
        place = self._place(edit)
        return place[0].find(place[1]) if place else None

    def _follow(self, edit: FileEdit) -> None:
        place = self._place(edit)
        if not place:
            return
        listing, file = place
        listed = listing.find(file)
        if edit.after is None:
            listing.put(file, None)
        elif edit.entry and not listed:
            self._restored.setdefault(listing, []).append(edit.entry)
        elif edit.entry:
            listing.put(file, edit.entry[1])
        else:
            memory = edit.memory
            line = _line(file, memory.title, memory.description) if memory else line_for(file, edit.after)
            if not listed or edit.before is None or line != line_for(file, edit.before):
                listing.put(file, line)

    def _place(self, edit: FileEdit) -> tuple[Listing, str] | None:
        """The MEMORY.md that lists the file, else the nearest, and the file's path from there."""
        if is_listing(edit.file) or edit.scope.is_overlays:
            return None
        *folders, _ = edit.name.split("/")
        prefixes = ["".join(f"{f}/" for f in folders[:depth]) for depth in range(len(folders), -1, -1)]
        nearest = None
        for prefix in prefixes:
            if listing := self._listing(edit.scope, prefix + LISTING):
                file = edit.file.removeprefix(prefix)
                if listing.find(file):
                    return listing, file
                nearest = nearest or (listing, file)
        return nearest

    def _listing(self, scope: Scope, file: str) -> Listing | None:
        if (scope.key, file) not in self._open:
            self._open[scope.key, file] = _opened(scope, file)
        opened = self._open[scope.key, file]
        return opened.listing if opened else None


def _opened(scope: Scope, file: str) -> ListingEdit | None:
    try:
        data = scope.read(file)
        if data is None and (file != LISTING or scope.repository):  # a committed one would conflict in every merge
            return None
        return ListingEdit(scope, file, data or b"", Listing(data or b""))
    except InvalidError:
        return None  # it is reported as unreadable, and must not be rewritten


def line_for(file: str, data: bytes) -> str | None:
    try:
        memory = parse(data, file.removesuffix(".md"))
    except InvalidError:
        return None
    return _line(file, redact(memory.title)[0], redact(memory.description)[0])


def _line(file: str, title: str, description: str) -> str:
    return entry_line(file, shorten(title, 2 * DESCRIPTION_LENGTH), shorten(description, 2 * DESCRIPTION_LENGTH))
