"""Sources that are read live."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.scope import Scope
    from memjog.store.workspace import Workspace


def with_links(workspace: Workspace, scopes: list[Scope]) -> list[Scope]:
    """The scopes, each followed by the sources that are linked into it."""
    return scopes
