"""Delivery for a program with an agent loop of its own, and for a person who asks why."""

from __future__ import annotations

import os
from typing import Unpack

from memjog.api.access import Access, Target
from memjog.delivery import instructions, reports
from memjog.delivery.occasions import OCCASIONS, Given
from memjog.delivery.recipient import Recipient
from memjog.delivery.reports import Receipt, Run
from memjog.delivery.statistics import Stats, added_up, past_runs
from memjog.errors import InvalidError
from memjog.index.catalog import Catalog
from memjog.memory.periods import period
from memjog.memory.record import EVENTS, OPENING_EVENTS
from memjog.memory.text import BOM, decode
from memjog.redaction import redact
from memjog.rules.cache import Rulebook
from memjog.runs import frame
from memjog.runs.events import Event, Origin, with_room_for_briefing
from memjog.search import lookup
from memjog.store.caches import cache_folder
from memjog.store.reading import read_file
from memjog.store.workspace import Workspace


def event_for(workspace: Workspace, on: str, given: Given, *, subagent: str = "", host: str | None = None) -> Event:
    """The event that an `on` waits for."""
    if on not in OCCASIONS:
        raise InvalidError(f"An event is one of {', '.join(OCCASIONS)}, not `{on[:40]}`.")
    origin = Origin(
        host or workspace.caller.host, workspace.session, subagent, workspace.agent, workspace.folder or os.sep
    )
    return with_room_for_briefing(OCCASIONS[on].event(origin, given), workspace.settings.briefing_characters)


def instructions_in_full(workspace: Workspace) -> str:
    """The trusted instruction files. A confined caller gets the project's alone, and only with its scope."""
    lines = []
    for file in instructions.applying(workspace, workspace.folder):
        in_project = file.level in ("project", "nested") and workspace.allows("project")
        if workspace.caller.scopes is not None and not in_project:
            continue
        try:
            if not file.trusted:
                raise InvalidError("its folder is not trusted")
            text = redact(decode(read_file(file.path))[0].removeprefix(BOM))[0]
        except (InvalidError, OSError) as error:
            lines.append(f"Instructions in {frame.line(file.path)} are not loaded: {error}.")
        else:
            lines += [
                f"Instructions from {frame.line(file.path)}:",
                *(f"    {t}" for t in frame.defused(text).splitlines()),
            ]
    return frame.framed(lines) if lines else ""


class Why:
    """Receipts, and dry runs of events."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def runs(self) -> list[Run]:
        """Newest first."""
        self._check_unconfined()
        return list(reports.runs(self._access.storage))

    def receipts(self, run: str | None = None, **target: Unpack[Target]) -> tuple[Run | None, list[Receipt]]:
        """The run whose id starts so, by default the latest, and its receipts in order."""
        self._check_unconfined()
        found = reports.find_run(self._access.workspace(target), run)
        return found, reports.receipts(self._access.storage, found) if found else []

    def stats(self, *, since: str | None = None, **target: Unpack[Target]) -> Stats:
        """What each memory here did and cost, in this project's runs or, outside a project, in all."""
        self._check_unconfined()
        span = period(since, None)

        def work(catalog: Catalog) -> Stats:
            workspace = catalog.workspace
            book = Rulebook(cache_folder(workspace.home, workspace.settings), catalog.scopes, catalog.scans())
            ruled = {(rule.memory.name, rule.memory.scope.name) for rule in book.rules}
            surfaced = {row[0] for on in EVENTS if on not in OPENING_EVENTS for row in catalog.surfaces(on, None)}
            cards = {(c.name, c.scope.name): c for c in catalog.cards() if c.listed and catalog.is_visible(c)}
            memories = {place: place in ruled or card.id in surfaced for place, card in cards.items()}
            return added_up((past.in_this_project for past in past_runs(workspace, book.rules)), memories, span)

        return self._access.run(work, target)

    def rehearse(
        self,
        *,
        command: str | None = None,
        file: str | None = None,
        prompt: str | None = None,
        error: str | None = None,
        content: str | None = None,
        answer: str | None = None,
        host: str | None = None,
        **target: Unpack[Target],
    ) -> list[Receipt]:
        """What these would bring in a fresh context of `host`. Nothing is run or remembered.

        `content` is the text that `file` is given, and `answer` the one that ends a turn.
        """
        tried = {
            "prompt": prompt,
            "pre-read": file,
            "read": file,
            "write": file,
            "pre-command": command,
            "command": command,
            "error": error,
            "stop": answer,
        }

        def work(catalog: Catalog) -> list[Receipt]:
            given = {on: Given(text, content=content) for on, text in tried.items() if text}
            events = [event_for(catalog.workspace, on, what, host=host) for on, what in given.items()]
            return reports.rehearse(catalog, events)

        return self._access.run(work, target)

    def account(
        self, name: str, *, scope: str | None = None, host: str | None = None, **target: Unpack[Target]
    ) -> tuple[str, list[str]]:
        """A memory's full name, and in sentences how it can or cannot reach an agent here."""

        def work(catalog: Catalog) -> tuple[str, list[str]]:
            card = lookup.find(catalog, name, scope)
            return card.name, reports.account(Recipient(catalog, host), card)

        return self._access.run(work, target, also=scope)

    def _check_unconfined(self) -> None:
        if self._access.caller.scopes is not None:
            self._access.workspace({}).require_person("see receipts")
