"""Receipts and `session` scopes go when their run has been over for `keep_days`."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.index.catalog import Catalog


def prune(catalog: Catalog) -> None:
    """A `keep_days` of 0 keeps them for ever."""
    workspace, days = catalog.workspace, catalog.workspace.settings.keep_days
    if days and workspace.storage.runs.prune(time.time() - days * 86_400, workspace.session):
        catalog.drop_missing()
