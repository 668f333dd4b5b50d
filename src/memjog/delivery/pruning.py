"""Receipts and `session` scopes go when their run has been over for `keep_days`."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from memjog.store import files
from memjog.store.runs import run_path, runs_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.index.catalog import Catalog


def prune(catalog: Catalog) -> None:
    """A `keep_days` of 0 keeps them for ever."""
    workspace = catalog.workspace
    if not workspace.settings.keep_days:
        return
    cutoff = time.time() - workspace.settings.keep_days * 86_400
    runs, sessions = runs_folder(workspace.home), os.path.join(workspace.home, "sessions")
    own = run_path(workspace.home, workspace.session)
    with suppress(OSError):  # another hook may be at it too, and the next start tries again
        for path in (os.path.join(runs, name) for name in files.children(runs)):
            if path != own and os.path.getmtime(path) < cutoff:
                files.remove(path)
        for name in files.children(sessions):
            folder, run = os.path.join(sessions, name), os.path.join(runs, f"{name}.db")
            if run != own and not os.path.exists(run) and _last_change(folder) < cutoff:
                import shutil

                shutil.rmtree(folder)
                catalog.drop_missing()


def _last_change(folder: str) -> float:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return max(map(os.path.getmtime, paths), default=os.path.getmtime(folder))
