"""Putting a step's files on disk, all or none, among editors and agents that write there without any lock."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from memjog.errors import ConflictError, MemjogError
from memjog.memory.listing_merge import merged
from memjog.memory.text import fold
from memjog.store import files
from memjog.store.caller import Caller
from memjog.store.edits import FileEdit, ListingEdit, Listings, respelt
from memjog.store.history import History
from memjog.store.reading import is_listing


class _EditedError(ConflictError):
    """Raised before any file is replaced."""


def land(history: History, action: str, by: Caller, edits: Sequence[FileEdit], undoes: int | None) -> int:
    """History has the old versions before any file is touched, which is what a failure is rolled back from."""
    listings = Listings(edits)
    step = history.begin(action, by, listings.edits, undoes)
    try:
        _put(edits, listings, unless_edited=True)
    except _EditedError as error:
        history.abandon(step)
        raise ConflictError(str(error)) from None
    except BaseException:
        with suppress(OSError, MemjogError):  # then the next start does it
            roll_back(history, step, listings.edits)
        raise
    history.finish(step)
    return step


def recover(history: History, step: int) -> None:
    """Settle a step whose writer was killed. Unless every file had landed it is rolled back, so that a retry works."""
    edits = history.edits(step)
    _sweep(edits)
    twins = respelt(edits)
    if any(_holds(edit, edit.before, twins) for edit in edits):
        roll_back(history, step, edits)
    else:
        _put([], Listings(replace(edit, entry=None) for edit in edits if _has_folder(edit)))
        history.finish(step)


def roll_back(history: History, step: int, edits: Sequence[FileEdit]) -> None:
    """A file that someone has changed since is left as it is, and history keeps the version from before the step."""
    twins = respelt(edits)
    landed = [edit for edit in edits if _holds(edit, edit.after, twins) and _has_folder(edit)]
    reversals = [FileEdit(edit.scope, edit.name, edit.after, edit.before, edit.entry) for edit in landed]
    _put(reversals, Listings(reversals))
    history.abandon(step, kept=[edit for edit in edits if not _holds(edit, edit.before, twins)])


def _has_folder(edit: FileEdit) -> bool:
    """One that has been lost since is not made anew here, which would hide the loss from sync."""
    return os.path.isdir(edit.scope.folder)


def _holds(edit: FileEdit, data: bytes | None, twins: Sequence[FileEdit]) -> bool:
    """Of the `twins`, which the disk may take for one file, only the one that is spelt as on disk is there."""
    if edit in twins and edit.file not in edit.scope.spellings().existing(edit.file):
        return data is None
    try:
        return edit.scope.read(edit.file) == data
    except files.HeldOpenError:
        raise
    except (OSError, MemjogError):
        return False


def _put(edits: Sequence[FileEdit], listings: Listings, *, unless_edited: bool = False) -> None:
    """Everything is staged before anything is replaced, so that a full disk changes nothing.

    New files come before removals, so that a move never loses its text, and the listings last, so
    that after a crash they have only to catch up.
    """
    written = {edit.scope.safe_path(edit.file): edit for edit in edits if edit.after is not None}
    relisted = {change.scope.safe_path(change.file): change for change in listings.changed()}
    staged: dict[str, str] = {}
    try:
        for path, edit in written.items():
            staged[path] = _stage(edit, path)
        for path, change in relisted.items():
            if change.listing.appended() is None:
                staged[path] = files.stage(path, change.listing.to_bytes(), private=_is_private(change), durable=False)
        files.sync_files(list(staged.values()))
        if unless_edited:
            _check_unedited(edits, _EditedError)
        for path, edit in written.items():
            _replace(edit, staged[path], path)
        removed = _remove_all([edit for edit in edits if edit.after is None], written.values())
        for folder in {os.path.dirname(path) for path in [*written, *removed]}:
            files.sync_folder(folder)
        for path, change in relisted.items():
            if path in staged:
                _replace_listing(staged[path], path, change.before, private=_is_private(change))
            else:
                files.append(path, change.listing.appended() or b"")
    finally:
        for source in staged.values():
            files.remove(source)


def _check_unedited(edits: Sequence[FileEdit], refusal: type[ConflictError]) -> None:
    twins = respelt(edits)
    for edit in edits:
        if not _holds(edit, edit.before, twins):
            raise refusal(f"{edit.scope.path(edit.file)} was edited just now. Try again.")


def _change(edit: FileEdit, path: str, action: Callable[[], None]) -> None:
    """The program that holds a file open may save to it before it lets go, and what it saved must not be lost."""
    has_waited = False

    def attempt() -> None:
        nonlocal has_waited
        if has_waited:
            _check_unedited([edit], ConflictError)
        has_waited = True
        action()

    files.patiently(path, attempt)


def _replace(edit: FileEdit, staged: str, path: str) -> None:
    if is_listing(edit.file) and edit.before is not None:
        _replace_listing(staged, path, edit.before, private=_is_private(edit))
    else:
        _change(edit, path, lambda: os.replace(staged, path))


def _is_private(edit: FileEdit | ListingEdit) -> bool:
    return not edit.scope.repository


def _stage(edit: FileEdit, path: str) -> str:
    staged = files.stage(path, edit.after or b"", private=_is_private(edit), durable=False)
    # A file that states no date is as old as its time says, and cues make it no newer.
    if edit.before and edit.only_cues:
        with suppress(FileNotFoundError):
            status = os.stat(path)
            os.utime(staged, ns=(status.st_atime_ns, status.st_mtime_ns))
    return staged


def _replace_listing(staged: str, path: str, before: bytes, *, private: bool) -> None:
    """Agents write to a MEMORY.md at any time. What they have changed since it was read as `before` is kept."""
    if not os.path.exists(path):
        os.replace(staged, path)
        return

    def attempt() -> None:
        nonlocal before
        with open(path, "rb") as replaced:
            theirs = replaced.read()
            if theirs != before:
                files.write(staged, merged(before, files.read(staged) or b"", theirs), private=private)
                before = theirs
            if os.name == "nt":  # which replaces no file that is open, here or in any other program
                replaced.close()
            os.replace(staged, path)
            files.sync_folder(os.path.dirname(path))
            if not replaced.closed:  # a program that opened the file earlier goes on writing to the old one
                while late := replaced.read():
                    files.append(path, late)

    files.patiently(path, attempt)


def _remove_all(removals: Iterable[FileEdit], written: Iterable[FileEdit]) -> list[str]:
    """Returns the paths that went."""
    as_named = (edit.scope.path(edit.file) for edit in written)  # on Windows, a real path is spelt as on disk
    by_case, removed = {fold(path): path for path in as_named}, []
    for edit in removals:
        path = edit.scope.path(edit.file)
        # Where letter case makes no new file, a rename to another case has just been written over this one.
        twin = by_case.get(fold(path), path)
        if twin != path and os.path.exists(path) and os.path.samefile(twin, path):
            _respell(path, twin)
        else:
            _remove(edit, path)
            removed.append(path)
    return removed


def _respell(path: str, twin: str) -> None:
    """By way of a third name, since some file systems take a rename of a file to itself as done already."""
    aside = os.path.join(os.path.dirname(path), files.STAGED + os.urandom(8).hex())
    files.patiently(path, partial(os.rename, path, aside))
    files.patiently(twin, partial(os.rename, aside, twin))


def _remove(edit: FileEdit, path: str) -> None:
    with suppress(FileNotFoundError):
        _change(edit, path, lambda: os.unlink(path))
    folder = os.path.dirname(path)
    with suppress(OSError):  # it stops at the first folder that still holds something
        while folder != edit.scope.folder:
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def erase(removals: Sequence[FileEdit]) -> None:
    """The files, their lines in MEMORY.md, and whatever a writer that was killed had staged beside them."""
    _sweep(removals)
    _put(removals, Listings(removals))
    while Listings(removals).changed():  # a file may be listed twice
        _put([], Listings(removals))


def _sweep(edits: Iterable[FileEdit]) -> None:
    """Remove what a writer that was killed had staged for these edits."""
    folders = set()
    for edit in edits:
        parts = edit.name.split("/")
        folders |= {os.path.join(edit.scope.folder, *parts[:depth]) for depth in range(len(parts))}
    for folder in filter(os.path.isdir, folders):
        for name in os.listdir(folder):
            if name.startswith(files.STAGED):
                files.remove(os.path.join(folder, name))
