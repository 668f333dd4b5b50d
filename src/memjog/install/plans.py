"""All that `install` or `uninstall` would do to one host, worked out before anything is written."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from memjog.errors import ConflictError, InvalidError, MemjogError
from memjog.install.entries import NAME
from memjog.install.parts import Part
from memjog.redaction import redact
from memjog.store import files

Action = Literal["created", "updated", "removed", "unchanged"]
Found = dict[str, list[str]]
"""By path, the files and folders that were empty before memjog, and in a file, the places that were."""

_ITSELF = "."


@dataclass(frozen=True)
class Change:
    """`old` and `new` are None where there is no file."""

    path: str
    purpose: str
    old: str | None
    new: str | None

    @property
    def action(self) -> Action:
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


def adding(parts: Sequence[Part], found: Found) -> list[Change]:
    """The changes that wire a host. `found` takes note of what a later removal must leave."""
    changes = []
    for part in parts:
        try:
            old = read(part.path)
            new = part.added(old or "")
            _check_writable(part.path, old, new)
        except (ValueError, RecursionError, OSError) as error:
            step = f"Mend it and run this again, or add this to it yourself:\n\n{part.snippet()}"
            raise InvalidError(f"{part.path} cannot be changed: {cause(error)}. {step}") from None
        if NAME not in (old or "") or not part.is_in(old or ""):
            _note_found(part, old, found)
        changes.append(Change(part.path, part.purpose, old, new))
    return changes


def removing(parts: Sequence[Part], found: Found) -> list[Change]:
    changes = []
    for part in parts:
        kept = found.get(part.path, [])
        try:
            old = new = read(part.path)
            if old and NAME in old:
                new = part.removed(old, kept)
                new = new if new or _ITSELF in kept or os.path.islink(part.path) else None
            _check_writable(part.path, old, new)
        except (ValueError, RecursionError, OSError) as error:
            step = f"Mend it and run this again, or take memjog's {part.purpose} out of it yourself."
            raise InvalidError(f"{part.path} cannot be changed: {cause(error)}. {step}") from None
        changes.append(Change(part.path, part.purpose, old, new))
    return changes


def apply(changes: Sequence[Change], found: Found) -> None:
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


def _note_found(part: Part, old: str | None, found: Found) -> None:
    if old is None:
        if not os.listdir(folder := _nearest_folder(part.path)):
            found[folder] = [_ITSELF]
        found.pop(part.path, None)
    elif places := part.found(old) + [_ITSELF] * (not old):
        found[part.path] = places


def _remove_empty_folders(folder: str, found: Found) -> None:
    with suppress(OSError):
        while folder not in found and folder != os.path.expanduser("~"):
            os.rmdir(folder)
            folder = os.path.dirname(folder)
