"""All that `install` or `uninstall` would do to one host, worked out before anything is written."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from memjog.errors import ConflictError, InvalidError, MemjogError
from memjog.hosts.recipes import MOST_SETTINGS_BYTES, NAME, HostFile
from memjog.install import host_files
from memjog.redaction import redact
from memjog.store import files

Effect = Literal["created", "updated", "removed", "unchanged"]
Found = dict[str, list[str]]
"""By path, the files and folders that were empty before memjog, and in a file, the places that were."""

_ITSELF = "."


@dataclass(frozen=True)
class FileUpdate:
    """`old` and `new` are None where there is no file."""

    path: str
    purpose: str
    old: str | None
    new: str | None

    @property
    def action(self) -> Effect:
        if self.old == self.new:
            return "unchanged"
        return "created" if self.old is None else "removed" if self.new is None else "updated"

    @property
    def diff(self) -> str:
        """With no lines of context, and redacted: these files hold other programs' keys."""
        old, new = ((text or "").splitlines() for text in (self.old, self.new))
        return redact("\n".join(list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]))[0]

    def to_json(self) -> dict[str, str]:
        return {"path": self.path, "purpose": self.purpose, "action": self.action, "diff": self.diff}


def adding(wanted: Sequence[HostFile], found: Found) -> list[FileUpdate]:
    """The changes that plug a host in. `found` takes note of what a later removal must leave."""
    changes = []
    for file in wanted:
        try:
            old = read(file.path)
            new = host_files.added(file, old or "")
            _check_writable(file.path, old, new)
        except (ValueError, RecursionError, OSError) as error:
            step = f"Mend it and run this again, or add this to it yourself:\n\n{host_files.added(file, '')}"
            raise InvalidError(f"{file.path} cannot be changed: {cause(error)}. {step}") from None
        if NAME not in (old or "") or not host_files.is_in(file, old or ""):
            _note_found(file, old, found)
        changes.append(FileUpdate(file.path, file.purpose, old, new))
    return changes


def removing(wanted: Sequence[HostFile], found: Found) -> list[FileUpdate]:
    changes = []
    for file in wanted:
        kept = found.get(file.path, [])
        try:
            old = new = read(file.path)
            if old and NAME in old:
                new = host_files.removed(file, old, kept)
                new = new if new or _ITSELF in kept or os.path.islink(file.path) else None
            _check_writable(file.path, old, new)
        except (ValueError, RecursionError, OSError) as error:
            step = f"Mend it and run this again, or take memjog's {file.purpose} out of it yourself."
            raise InvalidError(f"{file.path} cannot be changed: {cause(error)}. {step}") from None
        changes.append(FileUpdate(file.path, file.purpose, old, new))
    return changes


def apply(changes: Sequence[FileUpdate], found: Found) -> None:
    """A link stays a link, and a file keeps its permissions. A new one is for its owner alone."""
    for change in (change for change in changes if change.action != "unchanged"):
        if read(change.path) != change.old:
            raise ConflictError(f"{change.path} was changed by another program just now. Run this again.")
        try:
            if change.new is None:
                files.remove(change.path)
                _remove_empty_folders(os.path.dirname(change.path), found)
            else:
                files.write(os.path.realpath(change.path), change.new.encode(), private=change.old is None)
        except OSError as error:
            step = "Mend that and run this again, which picks up where it stopped."
            raise MemjogError(f"{change.path} could not be written: {cause(error)}. {step}") from None


def read(path: str) -> str | None:
    if os.path.exists(path) and not os.path.isfile(path):
        raise ValueError("it is not a file")
    try:
        if os.path.getsize(path) > MOST_SETTINGS_BYTES:
            raise ValueError(f"it is larger than {MOST_SETTINGS_BYTES // 1_000_000} MB")
        with open(path, encoding="utf-8", newline="") as file:
            return file.read()
    except FileNotFoundError:
        return None


def cause(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "it is not UTF-8"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return str(error) if type(error) is ValueError else f"it does not parse ({error})"


def _check_writable(path: str, old: str | None, new: str | None) -> None:
    """Replacing a file would succeed even if it is read-only, as one that a tool such as Nix manages is."""
    if old is not None and old != new and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise ValueError("it is read-only")
    if old != new and not os.access(_nearest_folder(os.path.realpath(path)), os.W_OK):
        raise ValueError("its folder is read-only")


def _nearest_folder(path: str) -> str:
    folder = os.path.dirname(path)
    return folder if os.path.isdir(folder) or folder == path else _nearest_folder(folder)


def _note_found(file: HostFile, old: str | None, found: Found) -> None:
    if old is None:
        folder = _nearest_folder(file.path)
        if not os.listdir(folder):
            found[folder] = [_ITSELF]
        found.pop(file.path, None)
    elif places := host_files.empty_places(file, old) if old else [_ITSELF]:
        found[file.path] = places


def _remove_empty_folders(folder: str, found: Found) -> None:
    with suppress(OSError):
        while folder not in found and folder != os.path.expanduser("~"):
            os.rmdir(folder)
            folder = os.path.dirname(folder)
