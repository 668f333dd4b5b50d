"""One scope as it is here and as the remote has it, and what has to travel each way."""

from __future__ import annotations

import itertools
import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from memjog.approvals import proposals
from memjog.approvals.review import made_stem
from memjog.errors import InvalidError, MemjogError
from memjog.memory import listing_merge
from memjog.memory.listing import LISTING, Listing
from memjog.memory.parsing import parse
from memjog.memory.text import decode, fold, printable
from memjog.redaction import redact
from memjog.store import files, inbox, known_folders
from memjog.store.edits import FileEdit
from memjog.store.reading import is_listing, size_limit
from memjog.store.scope import Scope
from memjog.store.writer import Batch
from memjog.sync import removals
from memjog.sync.purged import PurgedTexts, fingerprint_of, is_edit_of
from memjog.sync.report import Synced, SyncedMemory
from memjog.sync.repository import Blob
from memjog.sync.scope_map import can_travel
from memjog.sync.state import SyncState


class Pairing:
    """Files go by their path in the scope, and their contents by git's id; empty text is no file.

    A `held` file stays as it is on both sides. All of this happens under the write lock.
    """

    def __init__(
        self,
        prefix: str,
        scope: Scope,
        theirs: Mapping[str, Blob],
        state: SyncState,
        report: Synced,
        blob_id: Callable[[bytes | None], str],
    ) -> None:
        self._blob_id = blob_id
        self.prefix, self.scope, self._state, self._report = prefix, scope, state, report
        self.held: set[str] = set()
        self.theirs: dict[str, str] = {}
        for file, blob in theirs.items():
            if can_travel(file) and blob.regular and blob.size <= size_limit(file):
                self.theirs[file] = blob.id
            elif file.endswith(".md"):
                self._hold(file, "the remote's is a link, too large or badly named")
        self.ours = dict(self._scan())
        self._taken: dict[str, str] = {}
        self._kept_out: set[str] = set()
        self._losses: list[str] = []
        self._had = 0

    def _scan(self) -> Iterator[tuple[str, str]]:
        scan = self.scope.scan()
        for place, problem in scan.problems.items():  # what cannot be seen must not pass for removed
            self._hold(place, problem)
            self.held.update(file for file in self.theirs if not place or file.startswith(place.rstrip("/") + "/"))
        known = {path.removeprefix(self.prefix) for path in self._state.base if path.startswith(self.prefix)}
        for file in sorted(known - self.held):
            if file.endswith(LISTING) or file not in scan.stamps:
                folder, name = os.path.split(self.scope.path(file))
                if os.path.lexists(os.path.join(folder, f".{name}.icloud")):
                    self._hold(file, "iCloud has taken it off this disk. Download it again")
        for file in scan.stamps.keys() - self.held:
            try:
                if not can_travel(file):
                    raise InvalidError("its name would not do on another machine")
                data = self._read(file)
                if data is not None:
                    yield file, self._blob_id(data)
            except (MemjogError, OSError) as error:
                self._hold(file, error)

    def _hold(self, file: str, why: object) -> None:
        self.held.add(file)
        self._report.notes.append(printable(redact(f"Not synced: {self.scope.path(file)}: {why}")[0].rstrip(".") + "."))

    def _read(self, file: str) -> bytes | None:
        return self.scope.read(file)

    def _twin_of(self, file: str) -> str:
        """For a name that is not ours, the one of ours that a disk which ignores letter case would open instead."""
        if file in self.ours:
            return ""
        return next((other for other in self.ours if fold(other) == fold(file)), "")

    def _base(self, file: str) -> str:
        return self._state.base.get(self.prefix + file, "")

    def _memory(self, file: str, data: bytes | None) -> SyncedMemory:
        scope = self.scope
        return SyncedMemory(file.removesuffix(".md"), scope.name, scope.project, scope.path(file), data is None)

    def find_losses(self, batch: Batch, known: list[str]) -> int:
        """Count the memories, of the files `known` from the last sync, that are gone or empty through no act of memjog.

        A folder that is not the one that was synced has none: it is filled from the remote.
        """
        state, folder = self._state, self.scope.folder
        is_new = state.folders.get(self.prefix) != folder
        missing = [] if is_new else self._missing(batch, known)
        is_lost = not is_new and self._is_lost(batch, known, missing)
        if known and is_lost:
            self._report.notes.append(
                f"{folder} was missing, empty or replaced, so it is filled again. `clear` empties a scope."
            )
        state.folders[self.prefix] = folder
        for file in known:
            if is_lost or is_new or not (file in self.ours or file in self.theirs or file in self.held):
                state.agree(self.prefix + file, "")
        memories, nothing = [file for file in known if not is_listing(file)], self._blob_id(b"")
        emptied = [f for f in memories if f in self.theirs and self.ours.get(f) == nothing != self._base(f)]
        self._losses, self._had = [] if is_lost or is_new else sorted(missing + emptied), len(memories)
        return len(self._losses)

    def weigh_losses(self, in_all_scopes: int, choice: removals.Choice | None) -> None:
        """Decide whether they travel, come back, or wait for the person's word."""
        if choice == "restore":
            for file in self._losses:
                self._state.agree(self.prefix + file, self.ours.get(file, ""))
        elif not choice and removals.is_mass_removal(len(self._losses), self._had, in_all_scopes):
            self.held.update(self._losses)
            self._report.unconfirmed += [self._memory(file, None) for file in self._losses]

    def _missing(self, batch: Batch, known: list[str]) -> list[str]:
        """The memories that the remote still has, and that were neither renamed here nor removed by memjog."""
        assert batch.history
        gone = [f for f in known if f in self.theirs and f not in self.ours and f not in self.held]
        renamed = {id for file, id in self.ours.items() if not self._base(file)}
        gone = [file for file in gone if not is_listing(file) and self._base(file) not in renamed]
        return sorted(file for file in gone if not batch.history.removed(self.scope, file.removesuffix(".md")))

    def _is_lost(self, batch: Batch, known: list[str], missing: list[str]) -> bool:
        """Whether the folder is not the one that was synced, but a new one or an old copy in its place.

        Someone who deletes memories by hand leaves the others untouched, or MEMORY.md with their lines in it.
        """
        if not os.path.isdir(self.scope.folder) or known_folders.was_remade(batch.workspace.home, self.scope):
            return True
        others = [file for file in known if not is_listing(file) and (file in self.held or file in self.ours)]
        if not missing or any(map(self._is_as_left, others)):
            return False
        listing = None
        with suppress(MemjogError, OSError):
            listing = self._read(LISTING)
        if listing is None:
            return LISTING in known or len(missing) > 1
        is_all_new = not others and self._base(LISTING) not in ("", self._blob_id(listing))
        return (len(missing) > 1 or is_all_new) and not any(map(Listing(listing).find, missing))

    def _is_as_left(self, file: str) -> bool:
        """A copy of the file is not, even one that keeps its text and its time of modification."""
        with suppress(OSError):
            if file not in self.held:
                is_same = self.ours[file] == self._base(file)
                return is_same and os.stat(self.scope.path(file)).st_ctime_ns <= self._state.saved_at
        return True

    def changed(self) -> list[str]:
        """The files that the remote has changed since it and this machine agreed. A MEMORY.md comes last."""
        every = (self.ours.keys() | self.theirs.keys()) - self.held
        return sorted((f for f in every if self.theirs.get(f, "") != self._base(f)), key=lambda f: (is_listing(f), f))

    def needs(self) -> Iterator[str]:
        """The blobs that merging will look at."""
        differing = [file for file in self.changed() if self.ours.get(file) != self.theirs.get(file)]
        yield from filter(None, map(self.theirs.get, [*differing, *filter(is_listing, self.theirs)]))
        yield from filter(None, map(self._base, filter(is_listing, self.changed())))
        yield from filter(None, (self._base(file) for file in differing if self._is_edited_and_removed(file)))

    def _is_edited_and_removed(self, file: str) -> bool:
        """The one on one side, and the other on the other."""
        sides = {self.ours.get(file, ""), self.theirs.get(file, "")}
        return "" in sides and self._base(file) not in sides

    def forget_purged(self, batch: Batch, blobs: Mapping[str, bytes], purged: PurgedTexts) -> None:
        """Remove the memories that another machine has purged, though they have been renamed or edited here."""
        for file in sorted(self.ours.keys() - self.held):
            is_removed_anyway = file not in self.theirs and self.ours[file] == self._base(file)
            ours = None if is_removed_anyway or is_listing(file) else self._read(file)
            base = blobs.get(self._base(file), b"") if file not in self.theirs else b""
            is_edit = is_edit_of(ours, base) and fingerprint_of(base) in purged.news
            if is_edit or (ours and fingerprint_of(ours) in purged.news):
                batch.put(self.scope, file.removesuffix(".md"), None)
                self._count(self._report.received, file, ours, None)
                del self.ours[file]

    def make_room(self, batch: Batch, blobs: Mapping[str, bytes]) -> None:
        """Two new memories that got one made name on two machines are no conflict: ours moves aside."""
        for file in self.changed():
            if self._base(file) or self.ours.get(file) in (None, self.theirs.get(file)) or is_listing(file):
                continue
            name, ours = file.removesuffix(".md"), self._read(file) or b""
            if stem := _shared_stem(name, ours, blobs[self.theirs[file]]):
                names = (f"{stem}-{number}.md" for number in itertools.count(2))
                free = next(f for f in names if f not in self.theirs and f not in self.ours and f not in self.held)
                batch.put(self.scope, name, None)
                batch.put(self.scope, free.removesuffix(".md"), ours)
                self.ours[free] = self.ours.pop(file)
                self._report.notes.append(f"{name} in {self.scope.name} is now {free[:-3]}: the name was taken.")

    def receive(self, batch: Batch, blobs: Mapping[str, bytes], purged: PurgedTexts) -> None:
        """Put the remote's changes in the batch, and those that conflict in the inbox."""
        self._reread_listings()
        for file in self.changed():
            try:
                if self.ours.get(file) == self.theirs.get(file):
                    self._state.agree(self.prefix + file, self.theirs[file])
                elif not self._keeps_out(file, blobs, purged):
                    self._merge(batch, file, blobs)
            except (MemjogError, OSError) as error:
                self._hold(file, error)

    def _keeps_out(self, file: str, blobs: Mapping[str, bytes], purged: PurgedTexts) -> bool:
        """Whether the remote's is a purged text or an edit of one, which ours then replaces.

        Another memory that quotes such a text is held.
        """
        theirs = blobs.get(self.theirs.get(file, ""))
        if not theirs or is_listing(file):
            return False
        base = blobs.get(self._base(file), b"") if file not in self.ours else b""
        is_purged = purged.is_purged(theirs) or (is_edit_of(theirs, base) and purged.is_purged(base))
        if not (is_purged or purged.is_quoted_in(theirs)) or fingerprint_of(theirs) in self._own_texts:
            return False
        if is_purged:
            self._state.agree(self.prefix + file, self.theirs[file])
            self._kept_out.add(file)
            self._report.notes.append(f"A memory in {self.scope.name} was not taken from the remote: it was purged.")
            return True
        if not purged.is_quoted_in(self._read(file)):
            raise InvalidError("the remote's holds text that was purged here. Edit or forget it on the other machine")
        return False

    @cached_property
    def _own_texts(self) -> set[str]:
        """The fingerprints of the memories here. A purge leaves another memory with the same text alone."""
        return {fingerprint_of(self._read(file) or b"") for file in self.ours if not is_listing(file)} - {""}

    def _merge(self, batch: Batch, file: str, blobs: Mapping[str, bytes]) -> None:
        self._check_place(file)
        name, ours, id = file.removesuffix(".md"), self._read(file), self.theirs.get(file, "")
        theirs = blobs[id] if id else None
        twin = self._twin_of(file) if ours is not None else ""
        if twin and twin not in self.theirs and self._blob_id(ours) == self._base(twin):
            ours = None  # the remote has moved it to this spelling
        if self._blob_id(ours) != self.ours.get(file, ""):
            raise InvalidError("it was edited just now, or another file has that name in other letter case")
        decode(theirs or b"")  # refuses what is not text
        is_untouched = self.ours.get(file, "") == self._base(file)
        if is_listing(file):
            if theirs is not None or not is_untouched:
                both = listing_merge.merged(blobs.get(self._base(file), b""), ours or b"", theirs or b"")
                theirs = listing_merge.with_entries(both, ours or b"", _within(file, self.held | self._kept_out))
        elif not is_untouched and not (ours and theirs and proposals.essence(ours) == proposals.essence(theirs)):
            self._offer(batch, file, FileEdit(self.scope, name, ours, theirs))
            return
        self._count(self._report.received, file, ours, theirs)
        batch.put(self.scope, name, theirs)
        self._taken[file] = self._blob_id(theirs)
        if theirs == ours:
            self._state.agree(self.prefix + file, id)
        else:
            self._state.landed[self.scope.path(file)] = [self._taken[file], self.prefix + file, id]

    def _check_place(self, file: str) -> None:
        path = os.path.join(os.path.realpath(self.scope.folder), *file.split("/"))
        # On Windows, a real path has the letter case of a file that is there.
        if file not in self.ours and os.path.normcase(os.path.realpath(path)) != os.path.normcase(path):
            raise InvalidError("a link is in its way")
        path = os.path.dirname(path)
        while not os.path.lexists(path):
            path = os.path.dirname(path)
        if not os.path.isdir(path):
            raise InvalidError(f"{path} is in its way")

    def _offer(self, batch: Batch, file: str, edit: FileEdit) -> None:
        there = "forgotten" if edit.after is None else "changed"
        here = "forgotten" if edit.before is None else "changed"
        reason = f"it was {there} on another machine and {here} on this one; accept takes that side, reject keeps this"
        id = proposals.propose(batch.workspace, "sync", [edit], reason)
        path = batch.workspace.storage.path(f"{inbox.folder_for(self.scope.project)}/{id}.json")
        earlier = self._state.offered.get(self.prefix + file)
        if earlier and earlier[1] != path:
            files.remove(earlier[1])
        self._state.offered[self.prefix + file] = [self.theirs.get(file, ""), path]
        self.held.add(file)
        self._report.conflicts.append(self._memory(file, edit.after))

    def note_received(self) -> None:
        """Once the batch has landed."""
        if self._taken:
            self.ours = {file: id for file, id in (self.ours | self._taken).items() if id}
            self._reread_listings()

    def _reread_listings(self) -> None:
        """The writer changes them along with the memories."""
        for file in {LISTING, *filter(is_listing, self.ours)} - self.held:
            data = self._read(file)
            if data is not None:
                self.ours[file] = self._blob_id(data)

    def outgoing(self, blobs: Mapping[str, bytes], purged: PurgedTexts) -> Iterator[tuple[str, bytes | None]]:
        """The path in the repository and the contents of each file to send."""
        every = (self.ours.keys() | self.theirs.keys()) - self.held
        for file in sorted(
            (f for f in every if self.ours.get(f) != self.theirs.get(f)), key=lambda f: (is_listing(f), f)
        ):
            theirs = blobs.get(self.theirs.get(file, ""))
            try:
                data = self._read(file)
                if data is not None and self._twin_of(file):
                    data = None
                if is_listing(file) and data is not None:
                    data = listing_merge.with_entries(data, theirs or b"", _within(file, self.held))
                if self._blob_id(data) == self.theirs.get(file, ""):
                    continue
                if data is not None and redact(f"{file}\n\n{decode(data)[0]}")[1]:
                    self.held.add(file)
                    self._report.refused.append(self._memory(file, data))
                    continue
            except (MemjogError, OSError) as error:
                self._hold(file, error)
                continue
            if data and not is_listing(file):
                purged.note_sent(data)
            self._count(self._report.sent, file, theirs, data)
            yield self.prefix + file, data

    def _count(self, tally: list[SyncedMemory], file: str, old: bytes | None, new: bytes | None) -> None:
        if not is_listing(file) or Listing(old or b"").notes() != Listing(new or b"").notes():
            tally.append(self._memory(file, new))


def _within(listing: str, files: Iterable[str]) -> list[str]:
    """Those files that this MEMORY.md covers, as it would name them. A file's entry travels only with the file."""
    folder = posixpath.join(posixpath.dirname(listing), "")
    return sorted(file.removeprefix(folder) for file in files if file.startswith(folder))


def _shared_stem(name: str, ours: bytes, theirs: bytes) -> str:
    """The stem of a name that was made for two texts, neither of which has been changed since."""
    with suppress(InvalidError):
        one, other = parse(ours, name), parse(theirs, name)
        if one.body != other.body and all(memory.created and not memory.updated for memory in (one, other)):
            return made_stem(name, theirs) and made_stem(name, ours)
    return ""
