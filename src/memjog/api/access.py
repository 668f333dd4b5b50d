"""From a caller and a target to the workspace and catalog that an operation runs on."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import TypedDict, TypeVar

from memjog.errors import DeniedError, InvalidError
from memjog.hosts.workspaces import open_workspace
from memjog.index.catalog import Catalog, with_catalog
from memjog.sources.links import with_links
from memjog.store.caller import Caller
from memjog.store.home import HomeStorage
from memjog.store.scope import Scope
from memjog.store.storage import Storage
from memjog.store.workspace import Workspace

T = TypeVar("T")


class Target(TypedDict, total=False):
    """Whose memory an operation is about. None keeps the default, and empty text means none."""

    project: str | os.PathLike[str] | None
    profile: str | None
    agent: str | None
    session: str | None


def open_storage(home: str, database: str = "") -> Storage:
    """PostgreSQL at that URL, or with none, the home's own files."""
    if not database:
        return HomeStorage(home)
    from memjog.store.postgres import open_database

    return open_database(database)


class Access:
    """Nothing is kept between operations, so each sees the files and settings as they are, from any thread."""

    def __init__(self, home: str, caller: Caller, defaults: Target, database: str = "") -> None:
        self.database = database
        self.storage = open_storage(home, database)
        self.home, self.caller, self.defaults = home, caller, defaults

    def workspace(self, target: Target) -> Workspace:
        if unknown := target.keys() - Target.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        given = {key: str(value) for key, value in [*self.defaults.items(), *target.items()] if value is not None}
        folder = given.get("project") and os.path.abspath(os.path.expanduser(given["project"]))
        if folder and not self.storage.is_local:
            raise InvalidError("A project needs a checkout, and memory in a database has none. Name a profile instead.")
        if folder and not os.path.isdir(folder):
            raise InvalidError(f"The project folder {folder} does not exist.")
        workspace = open_workspace(
            self.home,
            folder or None,
            self.caller,
            profile=given.get("profile"),
            agent=given.get("agent"),
            session=given.get("session", ""),
            storage=self.storage,
        )
        workspace.settle()
        return workspace

    def run(
        self, work: Callable[[Catalog], T], target: Target, *, only: str | None = None, also: str | None = None
    ) -> T:
        """Do the work on a fresh catalog of the scopes that apply and `also` one more, or of `only` one.

        The work may run twice, if the index proves broken under it, so it must read before it writes.
        """
        workspace = self.workspace(target)
        if any(name and workspace.scope(name).is_overlays for name in (only, also)):
            raise InvalidError("Overlays are no memories of their own. Name the scope that the memory is linked into.")
        scopes = [workspace.scope(only)] if only else workspace.delivered_scopes
        if not scopes and also in (None, "builtin"):
            raise _nothing_applies(workspace)
        if also and not only:
            extra = workspace.scope(also)
            if all(scope.key != extra.key for scope in scopes):
                scopes.append(extra)
        with self.storage.connected():
            scopes = with_links(workspace, scopes)
            return with_catalog(workspace, scopes, lambda catalog: work(catalog.refresh()))


def applying_scopes(workspace: Workspace) -> list[Scope]:
    if not workspace.scopes:
        raise _nothing_applies(workspace)
    return with_links(workspace, workspace.delivered_scopes)


def _nothing_applies(workspace: Workspace) -> DeniedError:
    return DeniedError(
        f"This caller is confined to: {', '.join(sorted(workspace.caller.scopes or ()))}. None of those applies"
        " here: name the project, profile, agent or session."
    )


def with_every_scope(workspace: Workspace, also: Iterable[Scope], work: Callable[[Catalog], T]) -> T:
    """Like `Access.run`, with the scopes of other agents and profiles too."""
    scopes = {scope.key: scope for scope in [*workspace.every_scope(), *also]}
    return with_catalog(workspace, with_links(workspace, [*scopes.values()]), lambda catalog: work(catalog.refresh()))
