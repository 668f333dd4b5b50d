"""Changes to memory files, and putting a set of them on disk together with their MEMORY.md lines."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from memjog.errors import InvalidError
from memjog.memory.cues import differ_only_in_cues
from memjog.memory.document import Document
from memjog.memory.listing import LISTING, Listing, entry_line
from memjog.memory.parsing import DESCRIPTION_LENGTH, parse
from memjog.memory.record import Memory
from memjog.memory.text import shorten
from memjog.redaction import redact
from memjog.store import files
from memjog.store.reading import MAX_LISTING_BYTES, is_listing, read_file, size_limit
from memjog.store.scope import Scope


@dataclass(frozen=True)
class Edit:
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


def current(scope: Scope, name: str) -> bytes | None:
    """The memory's file as it is on disk now."""
    path = scope.safe_path(f"{name}.md")
    try:
        return read_file(path, size_limit(f"{name}.md"))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except InvalidError as error:
        raise InvalidError(f"{path} is left alone, because {error}. Mend or remove it by hand.") from None


class Listings:
    """The MEMORY.md files as some edits leave them. `edits` are those edits with their former entries.

    A MEMORY.md that is itself among the edits, as after a merge, is left as that edit has it.
    """

    def __init__(self, edits: Iterable[Edit]) -> None:
        self._open: dict[tuple[str, str], tuple[Scope, bytes | None, Listing]] = {}
        self._restored: dict[Listing, list[tuple[int, str]]] = {}
        edits = list(edits)
        self._given = {(edit.scope.key, edit.file) for edit in edits if is_listing(edit.file)}
        self.edits = [replace(edit, entry=self._former_entry(edit)) for edit in edits]
        for edit in edits:
            self._follow(edit)
        for listing, lines in self._restored.items():
            listing.restore(lines)

    def changed(self) -> Iterator[tuple[Scope, str, bytes]]:
        for (key, file), (scope, before, listing) in self._open.items():
            if (key, file) not in self._given and (after := listing.to_bytes()) != (before or b""):
                yield scope, file, after

    def _former_entry(self, edit: Edit) -> tuple[int, str] | None:
        place = self._place(edit)
        return place[0].find(place[1]) if place else None

    def _follow(self, edit: Edit) -> None:
        if not (place := self._place(edit)):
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

    def _place(self, edit: Edit) -> tuple[Listing, str] | None:
        """The MEMORY.md that lists the file, else the nearest, and the file's path from there."""
        if is_listing(edit.file) or edit.scope.is_overlays:
            return None
        *folders, _ = edit.name.split("/")
        prefixes = ["".join(f"{f}/" for f in folders[:depth]) for depth in range(len(folders), -1, -1)]
        places = [
            (listing, edit.file.removeprefix(prefix))
            for prefix in prefixes
            if (listing := self._listing(edit.scope, prefix + LISTING))
        ]
        return next((place for place in places if place[0].find(place[1])), places[0] if places else None)

    def _listing(self, scope: Scope, file: str) -> Listing | None:
        if (scope.key, file) not in self._open:
            if os.path.lexists(scope.path(file)):
                try:
                    data = read_file(scope.safe_path(file), MAX_LISTING_BYTES)
                    self._open[scope.key, file] = scope, data, Listing(data)
                except InvalidError:
                    return None  # it is reported as unreadable, and must not be rewritten
            elif file == LISTING and not scope.repository:  # a committed one would conflict in every merge
                self._open[scope.key, file] = scope, None, Listing()
            else:
                return None
        return self._open[scope.key, file][2]


def line_for(file: str, data: bytes) -> str | None:
    try:
        memory = parse(data, file.removesuffix(".md"))
    except InvalidError:
        return None
    return _line(file, redact(memory.title)[0], redact(memory.description)[0])


def _line(file: str, title: str, description: str) -> str:
    return entry_line(file, shorten(title, 2 * DESCRIPTION_LENGTH), shorten(description, 2 * DESCRIPTION_LENGTH))


def put_on_disk(edits: Sequence[Edit], listings: Listings) -> None:
    """Everything is staged before anything is replaced, so that a full disk changes nothing.

    New files come before removals, so that a move never loses its text, and the listings last, so
    that after a crash they have only to catch up.
    """
    contents = [(edit.scope, edit.file, edit.after) for edit in edits if edit.after is not None]
    # A file that states no date is as old as its own time says, and new cues make no memory newer.
    no_newer = {edit.scope.path(edit.file) for edit in edits if edit.before and edit.only_cues}
    staged: list[tuple[str, str]] = []
    try:
        for scope, file, data in [*contents, *listings.changed()]:
            path = scope.safe_path(file)
            staged.append((files.stage(path, data, private=not scope.repository, durable=False), path))
            if scope.path(file) in no_newer:
                status = os.stat(path)
                os.utime(staged[-1][0], ns=(status.st_atime_ns, status.st_mtime_ns))
        files.sync_files([source for source, _ in staged])
        for source, path in staged[: len(contents)]:
            os.replace(source, path)
        written = {path.casefold(): path for _, path in staged}
        removed = [gone for edit in edits if edit.after is None and (gone := _remove(edit, written))]
        for source, path in staged[len(contents) :]:
            os.replace(source, path)
    finally:
        for source, _ in staged:
            files.remove(source)
    for folder in {os.path.dirname(path) for path in [*written.values(), *removed]}:
        files.sync_folder(folder)


def _remove(edit: Edit, written: dict[str, str]) -> str | None:
    path = edit.scope.path(edit.file)
    # Where letter case makes no new file, a rename to another case has just been written over this one.
    twin = written.get(path.casefold(), path)
    if twin != path and os.path.exists(path) and os.path.samefile(twin, path):
        os.rename(path, twin)
        return None
    files.remove(path)
    folder = os.path.dirname(path)
    with suppress(OSError):  # it stops at the first folder that still holds something
        while folder != edit.scope.folder:
            os.rmdir(folder)
            folder = os.path.dirname(folder)
    return path


def sweep(edits: Iterable[Edit]) -> None:
    """Remove what a writer that was killed had staged for these edits."""
    folders = set()
    for edit in edits:
        parts = edit.name.split("/")
        folders |= {os.path.join(edit.scope.folder, *parts[:depth]) for depth in range(len(parts))}
    for folder in filter(os.path.isdir, folders):
        for name in os.listdir(folder):
            if name.startswith(files.STAGED):
                files.remove(os.path.join(folder, name))
