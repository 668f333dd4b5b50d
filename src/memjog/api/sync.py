"""Sync with the person's other machines."""

from __future__ import annotations

import os
from typing import Unpack, get_args

from memjog.api.access import Access, Target
from memjog.errors import DeniedError, InvalidError
from memjog.store.versions import DamagedError
from memjog.sync import remotes, rounds
from memjog.sync.removals import Choice
from memjog.sync.report import Synced


class Sync:
    """It covers the `user`, `local`, agent and profile scopes of every project, whatever the target."""

    def __init__(self, access: Access) -> None:
        self._access = access

    @property
    def remote(self) -> str:
        """The remembered remote without its credentials; empty if there is none."""
        return remotes.shown(rounds.remembered(self._access.home))

    def run(
        self, remote: str | os.PathLike[str] | None = None, *, removals: Choice | None = None, **target: Unpack[Target]
    ) -> Synced:
        """Sync with this git remote from now on, or with the remembered one.

        When many files have gone missing, `removals` says whether to `send` that on or to `restore` them.
        """
        workspace = self._access.workspace(target)
        if not workspace.storage.is_local:
            raise InvalidError("Memory in a database is not synced: every server on it has the same already.")
        if removals not in (None, *get_args(Choice)):
            raise InvalidError("`removals` is send or restore.")
        if removals == "send":
            workspace.require_person("confirm a mass removal")
        try:
            known = rounds.remembered(self._access.home)
        except DamagedError:
            if remote is None:
                raise
            known = ""
        address = known if remote is None else remotes.checked(os.fspath(remote))
        if address != known:
            workspace.require_person("choose where memory is synced to")
        if workspace.is_read_only or workspace.agent or workspace.caller.scopes is not None:
            raise DeniedError("A sync writes to every private scope, which this caller may not. Ask the person to.")
        if not address:
            raise InvalidError("No remote is set. Make an empty, private git repository and run `memjog sync REMOTE`.")
        return rounds.sync(workspace, address, removals)
