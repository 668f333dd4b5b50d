"""Keeping memory true, and forgetting for good."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, Unpack

from memjog.api import saves
from memjog.api.access import Access, Target, with_every_scope
from memjog.approvals.policy import writing
from memjog.citations.project_files import ProjectFiles
from memjog.citations.staleness import KNOWN_GONE, known_gone
from memjog.index.catalog import Catalog
from memjog.memory.parsing import now
from memjog.search import lookup
from memjog.sources.checks import SourceChecks
from memjog.store.draft import Draft
from memjog.store.outcome import Outcome
from memjog.store.undo import restore
from memjog.store.workspace import Workspace
from memjog.suggestions import suggesting
from memjog.suggestions.suggestion import Suggestion
from memjog.upkeep import purging, secret_traces
from memjog.upkeep.checks import Inspection, thorough
from memjog.upkeep.findings import Finding, Fixes
from memjog.upkeep.purge_target import find_target
from memjog.upkeep.purging import Purged

T = TypeVar("T")


class Upkeep:
    """These see the memory of other agents and profiles too, as far as the caller may."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def check(self, *, scope: str | None = None, **target: Unpack[Target]) -> list[Finding]:
        """What is wrong with the memory here, errors first. It changes no memory and calls no model."""

        def work(catalog: Catalog) -> list[Finding]:
            return [fault.finding for fault in Inspection(catalog, scope, [SourceChecks(catalog)]).faults]

        return self._run(work, target, scope)

    def fix(self, *, scope: str | None = None, **target: Unpack[Target]) -> Fixes:
        """Make the safe repairs, as one step that `undo` takes back. A secret that is redacted is gone for good."""

        def work(catalog: Catalog) -> Fixes:
            inspection = Inspection(catalog, scope, [SourceChecks(catalog)])
            if not any(fault.finding.fixable for fault in inspection.faults):
                return Fixes()
            with writing(catalog.workspace) as batch:
                fixed = inspection.repair(batch)
                edits = batch.edits
                commit = batch.commit("fix")
                if not commit.step or not batch.history:
                    return Fixes(proposal=commit.proposal)
                secret_traces.erase(batch, edits)
                return Fixes(tuple(fixed), commit.step if batch.history.edits(commit.step) else None)

        return self._run(work, target, scope)

    def verified(self, name: str, *, scope: str | None = None, cites: str = "", **target: Unpack[Target]) -> Outcome:
        """Record that a memory still holds, even though it may cite things that are gone by now.

        With a finding's `cites`, only that is accepted, and the rest of the memory is doubted as before.
        """

        def work(catalog: Catalog) -> Outcome:
            card = lookup.find(catalog, name, scope)
            gone = [cites] if cites else [citation.partition(" ")[2] for citation in thorough(catalog).stale(card)]
            accepted = {KNOWN_GONE: [*known_gone(card.scope.path(f"{card.name}.md")), *gone]} if gone else {}
            _wait_out_the_last_commit(catalog.workspace)
            draft = Draft(name=card.name, verified=None if cites else now(), revision=card.revision, extra=accepted)
            outcome = saves.save(catalog, draft, card.scope.name, action="verify")
            if outcome.status != "updated":
                return outcome
            note = f"It is no longer flagged for {', '.join(f'`{text}`' for text in gone)}."
            return replace(outcome, notes=(note,) if gone else ())

        return self._run(work, target, scope)

    def suggest(
        self,
        name: str | None = None,
        *,
        scope: str | None = None,
        apply: bool = False,
        model: bool = True,
        warn: Callable[[str], None] | None = None,
        **target: Unpack[Target],
    ) -> list[Suggestion]:
        """Surfaces for the memories that have none, or for one; with a model, cues and rules too.

        `apply` adds surfaces and cues as one step, and puts rules in the inbox. The configured model, if
        there is one, is asked unless `model` is false; `warn` is told if that fails.
        """

        def work(catalog: Catalog) -> list[Suggestion]:
            ask, workspace = None, catalog.workspace
            if model and workspace.settings.extract_model and workspace.caller.scopes is None:
                from memjog.api.extraction import Extraction

                ask = Extraction(self._access).ask
            return suggesting.suggest(catalog, name, scope, apply=apply, ask=ask, warn=warn or (lambda _: None))

        return self._run(work, target, scope)

    def suggest_stage(self, stage: str, **target: Unpack[Target]) -> str:
        """All that a stage of `/memjog suggest` would give an agent. It marks nothing as given."""
        from memjog.suggestions import paging

        return self._access.run(lambda catalog: paging.whole_stage(catalog, stage), target)

    def restore(self, name: str, version: int | str, *, scope: str | None = None, **target: Unpack[Target]) -> Outcome:
        """Bring back a memory as a step of its history left it, or at a revision. It may have been forgotten."""

        def work(catalog: Catalog) -> Outcome:
            names = {card.name for card in lookup.candidates(catalog, name, scope)}
            with writing(catalog.workspace) as batch:
                return restore(batch, names.pop() if len(names) == 1 else name, str(version), scope)

        return self._run(work, target, scope)

    def purge(self, name: str, *, scope: str | None = None, dry_run: bool = False, **target: Unpack[Target]) -> Purged:
        """Erase a memory, live or forgotten, from every file of memjog's. There is no undoing it."""
        self._access.workspace(target).require_person("purge a memory")
        meant = self._run(lambda catalog: lookup.candidates(catalog, name, scope), target, scope)
        with writing(self._access.workspace(target)) as batch:  # with the index closed, since it is deleted
            found = find_target(batch, meant, name, scope)
            place, own_name = found.places[-1]
            return Purged(own_name, place.name, len(found.rows)) if dry_run else purging.purge(batch, found)

    def _run(self, work: Callable[[Catalog], T], target: Target, scope: str | None) -> T:
        workspace = self._access.workspace(target)
        return with_every_scope(workspace, [workspace.scope(name) for name in (scope, "builtin") if name], work)


def _wait_out_the_last_commit(workspace: Workspace) -> None:
    """git keeps whole seconds, and a commit made in the second of verifying counts as coming after it."""
    if workspace.project:
        latest = ProjectFiles(workspace.project.root, time.monotonic() + 60).git("log", "-1", "--format=%ct")
        if latest.strip() == b"%d" % time.time():
            time.sleep(1 - time.time() % 1)
