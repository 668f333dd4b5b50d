"""Receipts and `session` scopes go when their run has been over for `keep_days`, and caches with their folder."""

from __future__ import annotations

import time

from memjog.store import caches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.index.catalog import Catalog


def prune(catalog: Catalog) -> None:
    """A `keep_days` of 0 keeps runs for ever."""
    workspace, days = catalog.workspace, catalog.workspace.settings.keep_days
    has_lost_scopes = bool(days) and workspace.storage.runs.prune(time.time() - days * 86_400, workspace.session)
    if workspace.storage.is_local:
        has_lost_scopes |= caches.drop_orphans(caches.cache_folder(workspace.home, workspace.settings))
    if has_lost_scopes:
        catalog.drop_missing()
