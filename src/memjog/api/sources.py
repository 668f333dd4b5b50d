"""Other tools' memory: importing it, linking it, and leaving for it."""

from __future__ import annotations

import os
from typing import Unpack

from memjog.api.access import Access, Target
from memjog.formats.writing import Export
from memjog.sources import exporting, importing, linking
from memjog.sources.linking import LinkSummary
from memjog.sources.plan import Plan

Path = str | os.PathLike[str]


class Sources:
    """A `path` is a file or a folder. Given one, the format may be left out."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def import_(
        self,
        format: str | None = None,
        path: Path | None = None,
        *,
        scope: str | None = None,
        user: bool = False,
        apply: bool = False,
        **target: Unpack[Target],
    ) -> Plan:
        """Plan a copy, and with `apply` make it, in one step. Look at the plan's `failures`: they raise nothing.

        What follows the person into every project is taken only with `user` or a `scope`.
        """
        workspace = self._access.workspace(target)
        return importing.import_(workspace, format, os.fspath(path or ""), scope=scope, user=user, apply=apply)

    def import_everywhere(self, format: str, *, apply: bool = False) -> tuple[Plan, list[str]]:
        """Copy what Claude Code has noted by itself in every project, so that its own memory can be turned off.

        That is a step for each project. The copies take the place of a link, and keep what was laid over it.
        Also returns the folders of notes that are about no project here, and so were left.
        """
        return importing.import_everywhere(self._access.workspace({}), format, apply=apply)

    def link(
        self, format: str | None = None, path: Path | None = None, *, scope: str | None = None, **target: Unpack[Target]
    ) -> LinkSummary:
        """Read a source live. With no `path`, that is the format's memory in every project, present and future.

        It takes the place of the copies that were imported from it and have not been edited.
        """
        return linking.link(self._access.workspace(target), format, os.fspath(path or ""), scope)

    def unlink(
        self, format: str | None = None, path: Path | None = None, **target: Unpack[Target]
    ) -> list[LinkSummary]:
        """End the links that hold here, of this format or path. Adopted copies stay."""
        return linking.unlink(self._access.workspace(target), format, os.fspath(path or ""))

    def links(self, **target: Unpack[Target]) -> list[LinkSummary]:
        """Those that hold here."""
        return linking.summaries(self._access.workspace(target))

    def export(
        self,
        format: str,
        to: Path | None = None,
        *,
        scope: str | None = None,
        force: bool = False,
        **target: Unpack[Target],
    ) -> Export:
        """Write one scope's own memories, or those of all that apply. Only `force` replaces a file.

        The format `agents` is the `project` scope as a block in an instruction file, by default AGENTS.md.
        """
        place = None if to is None else os.fspath(to)
        return exporting.export(self._access.workspace(target), format, place, scope=scope, force=force)

    def is_exported(self, to: Path | None = None, **target: Unpack[Target]) -> bool:
        """Whether the block that `export("agents")` writes is there and up to date."""
        return exporting.is_exported(self._access.workspace(target), os.fspath(to or ""))
