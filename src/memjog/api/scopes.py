"""The scopes as a whole: what each holds, what is wrong in them, and trust in those that are committed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from memjog.errors import InvalidError
from memjog.index.catalog import Catalog, with_catalog
from memjog.sources.links import every_scope
from memjog.store.workspace import Workspace


@dataclass(frozen=True)
class ScopeSummary:
    """One that is not `active` belongs to another agent or profile. `problems` name files that cannot be read."""

    name: str
    path: str
    count: int
    active: bool
    writable: bool
    trusted: bool
    source: str
    problems: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"problems": list(self.problems)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> ScopeSummary:
        known = {field.name: data[field.name] for field in fields(cls)}
        known["problems"] = tuple(data["problems"])
        return cls(**known)


def summaries(workspace: Workspace) -> list[ScopeSummary]:
    active = {scope.name for scope in workspace.scopes}

    def work(catalog: Catalog) -> list[ScopeSummary]:
        counts = Counter(c.scope.key for c in catalog.refresh().cards() if c.listed and catalog.is_visible(c))
        problems = catalog.problems()
        return [
            ScopeSummary(
                name=scope.name,
                path=scope.folder,
                count=counts[scope.key],
                active=scope.name in active,
                writable=scope.writable and not workspace.is_read_only,
                trusted=not scope.repository or workspace.trust.granted,
                source=scope.source,
                problems=tuple(f"{path}: {problem}" for place, path, problem in problems if place is scope),
            )
            for scope in catalog.scopes
        ]

    return with_catalog(workspace, [*every_scope(workspace), workspace.scope("builtin")], work)


def trust(workspace: Workspace, *, revoke: bool) -> list[str]:
    """The names of the memories that the repository holds now."""
    if not revoke:
        workspace.require_person("trust a repository")
    if not workspace.project:
        raise InvalidError("There is no project here to trust. Run this in a folder with .git or .memjog.")
    scopes = [scope for scope in every_scope(workspace) if scope.repository]
    cards = with_catalog(workspace, scopes, lambda catalog: catalog.refresh().cards())
    with workspace.write_lock():
        if revoke:
            workspace.trust.revoke()
        else:
            workspace.project.mark()
            workspace.trust.grant(card.revision for card in cards)
            if not workspace.trust.granted:
                raise InvalidError(
                    f"{workspace.project.root} cannot be trusted: its .git is read-only or belongs to another"
                    " checkout. If it is a worktree that was moved, run `git worktree repair`."
                )
    return sorted(card.name for card in cards if card.listed)
