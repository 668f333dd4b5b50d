"""The private scopes' folders that memjog has met, so that one that goes missing is told from one never used."""

from __future__ import annotations

import os
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.project import file_label
from memjog.store.versions import RecordFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.store.scope import Scope

_KNOWN_FOLDER = RecordFormat({"remade": bool})


def is_missing(home: str, scope: Scope) -> bool:
    return not os.path.isdir(scope.folder) and os.path.exists(_path(home, scope))


def note_seen(home: str, scope: Scope) -> None:
    """The folder is there now. Where that cannot be noted, only its later loss goes unreported."""
    if _lasts(scope) and not os.path.exists(_path(home, scope)):
        with suppress(OSError):
            _KNOWN_FOLDER.write(_path(home, scope), {}, durable=False)


def note_writes(home: str, scopes: Iterable[Scope]) -> list[str]:
    """Call it before writing to the scopes. Returns a sentence for each folder that has to be made anew."""
    notes = []
    for scope in filter(_lasts, scopes):
        if is_missing(home, scope):
            _KNOWN_FOLDER.write(_path(home, scope), {"remade": True})
            notes.append(f"{scope.folder} was missing, and has been made anew without the memories that it held.")
        files.make_folder(scope.folder)
        note_seen(home, scope)
    return notes


def was_remade(home: str, scope: Scope) -> bool:
    """Whether the folder was lost and made anew, and no sync has filled it again since."""
    with suppress(MemjogError, OSError):
        return bool(_KNOWN_FOLDER.read(_path(home, scope)).get("remade"))
    return False


def note_refilled(home: str, scope: Scope) -> None:
    if was_remade(home, scope):
        _KNOWN_FOLDER.write(_path(home, scope), {})


def _lasts(scope: Scope) -> bool:
    """A committed folder comes and goes with the branch, and a session's is pruned."""
    return not (scope.repository or scope.is_overlays or scope.name == "session")


def _path(home: str, scope: Scope) -> str:
    """By the folder's path from the home, which stays the same when the whole home is moved."""
    return os.path.join(home, "folders", file_label(scope.folder.removeprefix(home + os.sep)) + ".json")
