"""Forgetting a memory for good: every version of it, from every file that memjog owns."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from memjog.approvals import accepted, proposals
from memjog.citations.cache import citations_folder
from memjog.conversations import erasing
from memjog.errors import MemjogError
from memjog.index.database import index_path
from memjog.memory import origins
from memjog.memory.document import Document
from memjog.memory.listing import LISTING, Listing
from memjog.memory.text import counted
from memjog.rules.cache import rules_folder
from memjog.store import faults, files, git, inbox, purges
from memjog.store.cache_files import delete_cache
from memjog.store.caches import cache_folder
from memjog.store.edits import FileEdit
from memjog.store.history import History, KeptChange
from memjog.store.reading import is_listing
from memjog.store.scope import Scope
from memjog.store.storage import Storage
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch
from memjog.upkeep.purge_target import PurgeTarget

_WAIT_SECONDS = 10.0
_NAMED = 5
_IN_A_DATABASE = (
    "PostgreSQL's own files and backups may still hold it, as does each server's cache until that is deleted."
)
_IN_SYNC = (
    "The git history that `memjog sync` keeps in {folder} still holds it, as do the remote and other machines."
    " The next sync forgets it there too. To erase it, rewrite or replace the remote and delete that folder."
)


@dataclass(frozen=True)
class Purged:
    """`remains` has a sentence for each place that still holds the text and is not memjog's to rewrite."""

    name: str
    scope: str
    versions: int
    remains: tuple[str, ...] = ()

    @property
    def message(self) -> str:
        erased = f" and {counted(self.versions, 'change')} to it in history" if self.versions else ""
        return " ".join([f"Purged {self.name} in {self.scope}{erased}.", *self.remains])

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"status": "purged", "remains": list(self.remains), "message": self.message}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Purged:
        return cls(data["name"], data["scope"], data["versions"], tuple(data["remains"]))


def purge(batch: Batch, target: PurgeTarget) -> Purged:
    """What leads to the rest, the file and its history, goes last, so that a purge that fails can be run again."""
    assert batch.history
    home, storage, (scope, name) = batch.workspace.home, batch.workspace.storage, target.places[-1]
    # A database serves many tenants, and what another has written is theirs, even if it is the same text.
    within = None if storage.is_local else [place.address for place, _ in target.places]
    copies = _copies(batch.history, target) if storage.is_local else []
    target = replace(target, vacant=[*target.vacant, *_abandoned(copies)])
    _from_inbox(storage, target)
    # A name is made of a memory's first words.
    storage.runs.erase(target.is_traced_in if storage.is_local else target.is_named_in)
    _from_loose_files(home, target)
    unerased = erasing.purge(batch.workspace, target.telling_texts) if storage.is_local else []
    _from_caches(home)
    storage.erase([FileEdit(place, own, b"", None) for place, own in target.vacant])
    versions = _from_history(batch.history, target, {*target.rows, *(copy.row for copy in copies)}, within)
    _from_caches(home)  # another process may have indexed it again meanwhile
    if not storage.is_local:
        return Purged(name, scope.name, versions, (_IN_A_DATABASE,))
    quoting = _holders(home, target)
    if is_synced := _is_synced(home, target.places):
        # Another memory with the very same text is left alone, on other machines too.
        twins = {proposals.text_fingerprint(files.read(path) or b"", "memory") for path in quoting}
        purges.record(home, target.wordings - twins)
    holders = [f"{path} still holds some of the text." for path in quoting]
    holders += [
        f"{path}, from which it was imported, still holds it, and a link would deliver it from there."
        for path in _originals(batch.workspace, target)
    ]
    more = [f"So do {len(holders) - _NAMED} more files."] if holders[_NAMED:] else []
    in_sync = [_IN_SYNC.format(folder=_sync_repository(home))] if is_synced else []
    return Purged(name, scope.name, versions, (*holders[:_NAMED], *more, *unerased, *_in_git(target.places), *in_sync))


def _copies(history: History, target: PurgeTarget) -> list[KeptChange]:
    """The changes that hold the text under any name, unless the file of that name holds it still."""
    holding = (v for v in history.versions() if target.is_whole_in(v.before) or target.is_whole_in(v.after))
    return [v for v in holding if not is_listing(f"{v.name}.md") and not target.quoted_in(_path(v))]


def _abandoned(copies: list[KeptChange]) -> list[tuple[Scope, str]]:
    """A file that was renamed by hand leaves its old name in MEMORY.md and in receipts."""
    places = {(copy.scope, copy.folder, copy.name) for copy in copies if not os.path.lexists(_path(copy))}
    return [(Scope(address, folder), name) for address, folder, name in sorted(places)]


def _path(version: KeptChange) -> str:
    return Scope(version.scope, version.folder).path(f"{version.name}.md")


def _from_inbox(storage: Storage, target: PurgeTarget) -> None:
    for key in [*inbox.waiting_anywhere(storage), *accepted.keys(storage)]:
        try:
            kept = proposals.load(storage, key)
        except MemjogError:
            kept = None
        proposed = kept.files if kept else ()
        is_about = any(target.is_at(file.scope, file.name) or target.is_whole_in(file.data) for file in proposed)
        if is_about or (target.is_whole_in(kept.quote.encode()) if kept else target.shows(storage.read(key) or b"")):
            storage.remove(key)


def _from_loose_files(home: str, target: PurgeTarget) -> None:
    unsaved = os.path.join(home, "unsaved-edit.md")
    if target.shows_in(unsaved):
        files.remove(unsaved)
    lines = faults.read(home)
    kept = [line for line in lines if not (target.is_traced_in(line) or target.shows(line.encode()))]
    if kept != lines:
        files.write(faults.log_path(home), "".join(f"{line}\n" for line in kept).encode())


def _from_caches(home: str) -> None:
    delete_cache(index_path(home), wait=_WAIT_SECONDS)
    for path in [*_walk(citations_folder(home)), *_walk(rules_folder(cache_folder(home)))]:
        files.remove(path)


def _from_history(history: History, target: PurgeTarget, rows: set[int], within: list[str] | None) -> int:
    """Those changes, and its lines in the versions that history has of a MEMORY.md."""
    amended = []
    for version in (version for version in history.versions(scopes=within) if is_listing(f"{version.name}.md")):
        before, after = (_unlisted(data, version, target) for data in (version.before, version.after))
        if (before, after) != (version.before, version.after):
            amended.append(version._replace(before=before, after=after))
    history.note_erased(target.vacant)  # or sync would take the files for lost, and bring them back
    history.erase(rows, amended)
    history.refuse(target.fingerprints)
    return len(rows)


def _unlisted(data: bytes | None, version: KeptChange, target: PurgeTarget) -> bytes | None:
    prefix = f"{version.name}.md".removesuffix(LISTING)
    for name in (name for scope, name in target.vacant if scope.address == version.scope):
        file = f"{name}.md".removeprefix(prefix)
        while data and Listing(data).find(file):
            listing = Listing(data)
            listing.put(file, None)
            data = listing.to_bytes()
    return data


def _holders(home: str, target: PurgeTarget) -> list[str]:
    """The Markdown files, such as other memories, that have the text or the last trace of it."""
    folders = {home, *(scope.folder for scope, _ in target.places)}
    paths = {path for folder in folders for path in _walk(folder) if path.endswith((".md", ".json", ".log"))}
    return sorted(filter(target.quoted_in, paths))


def _originals(workspace: Workspace, target: PurgeTarget) -> list[str]:
    """The files of other tools that it was copied from, and that have the text still."""
    root, paths = workspace.project.root if workspace.project else "", set()
    for data in target.versions:
        with suppress(MemjogError):
            origin = Document(data).fields.get("origin")
            if isinstance(origin, dict) and origin.get("digest"):
                paths.add(origins.local_path(str(origin.get("file")), root))
    return sorted(path for path in paths if os.path.isfile(path) and target.quoted_in(path))


def _walk(folder: str) -> Iterator[str]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.endswith(".git")]
        yield from (os.path.join(parent, name) for name in names)


def _in_git(places: Sequence[tuple[Scope, str]]) -> Iterator[str]:
    """A scope's folder may lie in the project's repository, or in one of the person's own."""
    told = set()
    for scope, name in places:
        folder = path = scope.path(f"{name}.md")
        while not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        spec = f":(literal){os.path.relpath(path, folder)}"
        if _git(folder, "log", "--all", "--reflog", "-1", "--format=%h", "--", spec) or _git(folder, "ls-files", spec):
            told.add(_git(folder, "rev-parse", "--show-toplevel"))
    for root in sorted(told):
        yield f"The git history of {root} still holds it, as may its clones; `git filter-repo` can rewrite that."


def _is_synced(home: str, places: Sequence[tuple[Scope, str]]) -> bool:
    specs = [f":(glob)**/{glob.escape(name)}.md" for scope, name in places if not scope.repository]
    if not specs or not os.path.isdir(_sync_repository(home)):
        return False
    return bool(_git(_sync_repository(home), "--git-dir=.", "log", "--all", "-1", "--format=%h", "--", *specs))


def _sync_repository(home: str) -> str:
    return os.path.join(home, "sync", "repository.git")


def _git(folder: str, *arguments: str) -> str:
    """Nothing where the folder is in no repository."""
    try:
        return os.fsdecode(git.run(folder, *arguments, timeout=120)).strip()
    except git.GitError:
        return ""
