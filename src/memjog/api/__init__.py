"""The library's face. The CLI, the MCP server and the HTTP server are thin fronts on it.

Each operation imports what it needs, so that a search does not pay for loading the writer.
"""

from __future__ import annotations

import builtins
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from memjog.api.access import Access, Target, applying_scopes
from memjog.errors import InvalidError
from memjog.index.catalog import Catalog
from memjog.memory.record import Memory, Surface
from memjog.search import lookup
from memjog.search.eligibility import Eligibility
from memjog.search.filters import FilterKeys, Filters, split_filters
from memjog.store.caller import Caller
from memjog.store.files import memjog_home
from memjog.store.workspace import is_read_only_process

if TYPE_CHECKING:
    from memjog.api.conversations import Conversations
    from memjog.api.database import Database
    from memjog.api.delivery import Why
    from memjog.api.extraction import Extraction
    from memjog.api.inbox import Inbox
    from memjog.api.overview import Overview
    from memjog.api.rules import Rules
    from memjog.api.scopes import ScopeSummary
    from memjog.api.sources import Sources
    from memjog.api.sync import Sync
    from memjog.api.teams import TeamSetup
    from memjog.api.tokens import Tokens
    from memjog.api.upkeep import Upkeep
    from memjog.delivery.instructions import InstructionFile
    from memjog.delivery.reports import Briefing
    from memjog.runs.events import Delivery
    from memjog.search.finder import Hit
    from memjog.search.reloading import Progress, Reloaded
    from memjog.store.draft import Draft
    from memjog.store.history import Step
    from memjog.store.outcome import Outcome


class Selection(Target, FilterKeys, total=False):
    """Whose memories a listing or a search is of, and which of them."""


class Fields(Target, total=False):
    """What a save or an edit can set. One that is left out stays as it is, and an empty one is removed."""

    title: str | None
    description: str | None
    type: str | None
    kind: str | None
    when: str | None
    surfaces: Sequence[Surface | Mapping[str, Any]] | None
    cues: Sequence[str] | None
    rules: Sequence[Mapping[str, Any]] | None
    gate: Mapping[str, Any] | None
    ambient: bool | None
    pinned: bool | None
    expires: str | None
    superseded_by: str | None
    replaces: str | None
    said: int | None
    restates: str | None
    revision: str | None


class Memjog:
    """A person's memory, in process. It is safe to share between threads.

    The target given here is the default for every operation, and each can name its own. Left
    out, the project is the working folder's, and the profile and agent are the environment's.
    With a `database`, which is a PostgreSQL URL, memory is kept there, and there are no projects.
    `caller` is for memjog's own fronts.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        database: str | None = None,
        caller: Caller | None = None,
        **target: Unpack[Target],
    ) -> None:
        defaults: Target = {}
        with suppress(OSError):  # the working folder may have been deleted
            defaults["project"] = "" if database else os.getcwd()
        given: Any = {key: value for key, value in target.items() if value is not None}
        caller = caller or Caller(read_only=is_read_only_process())
        self.home = os.path.abspath(os.path.expanduser(home)) if home else memjog_home()
        self._access = Access(self.home, caller, defaults | given, database or "")

    def list(
        self,
        *,
        scope: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        **selection: Unpack[Selection],
    ) -> builtins.list[Memory]:
        """By scope, narrowest first, and then by name; fx's entries lead their category, in their own order."""
        keys, target = split_filters(selection)
        filters = Filters(**keys)
        _check_counts(limit=limit, offset=offset)

        def work(catalog: Catalog) -> builtins.list[Memory]:
            wanted = catalog.workspace.scope(scope).address if scope else None
            cards = [card for card in catalog.cards() if card.listed and wanted in (None, card.scope.address)]
            cards = [card for card in cards if wanted or not card.scope.on_trial]
            cards = catalog.by_name(card for card in cards if filters.admits(catalog, card))
            return Eligibility(catalog).memories(cards[offset:][:limit])

        return self._access.run(work, target, also=scope)

    def read(self, name: str, *, scope: str | None = None, **target: Unpack[Target]) -> Memory:
        """The memory with this name, title or last segment."""
        from memjog.api.reading import named

        return self._access.run(lambda catalog: named(catalog, name), target, only=scope, also="builtin")

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        scope: str | None = None,
        grep: bool = False,
        explain: bool = False,
        **selection: Unpack[Selection],
    ) -> builtins.list[Hit]:
        """Best first. With `grep`, the query is a regular expression."""
        from memjog.search import finder

        keys, target = split_filters(selection)
        filters = Filters(**keys)
        _check_counts(limit=limit)
        return self._access.run(
            lambda catalog: finder.search(catalog, query, filters, limit=limit, grep=grep, explain=explain),
            target,
            only=scope,
        )

    def save(
        self,
        content: str,
        *,
        category: str | None = None,
        name: str | None = None,
        scope: str | None = None,
        **fields: Unpack[Fields],
    ) -> Outcome:
        """Make a memory, or replace the one of that name. With a `revision`, only if that is still the current one."""
        from memjog.api import saves

        draft, target = _split(fields, content or "")
        draft = replace(draft, name=name, category=category)
        return self._access.run(lambda catalog: saves.save(catalog, draft, scope), target, also=scope)

    def edit(
        self, name: str, content: str | None = None, *, scope: str | None = None, **fields: Unpack[Fields]
    ) -> Outcome:
        """Change some of a memory, wherever it is."""
        from memjog.api import saves

        draft, target = _split(fields, content)
        return self._access.run(lambda catalog: saves.edit(catalog, name, draft, scope), target, also=scope)

    def rewrite(
        self, name: str, text: str, *, scope: str | None = None, revision: str | None = None, **target: Unpack[Target]
    ) -> Outcome:
        """Replace a memory's whole file, frontmatter included."""
        from memjog.api import saves

        return self._access.run(lambda catalog: saves.rewrite(catalog, name, text, revision), target, only=scope)

    def move(
        self,
        name: str,
        to: str | None = None,
        *,
        to_scope: str | None = None,
        scope: str | None = None,
        revision: str | None = None,
        **target: Unpack[Target],
    ) -> Outcome:
        """Give a memory a new name, a new category (`to` ends in a slash) or a new scope."""
        from memjog.api import removals

        return self._access.run(
            lambda catalog: removals.move(catalog, lookup.find(catalog, name, scope), to, to_scope, revision),
            target,
            also=scope,
        )

    def delete(
        self, name: str, *, scope: str | None = None, revision: str | None = None, **target: Unpack[Target]
    ) -> Outcome:
        """Forget a memory. History keeps it, and `undo` brings it back."""
        from memjog.api import removals

        return self._access.run(
            lambda catalog: removals.forget(catalog, [lookup.find(catalog, name)], "forget", revision)[0],
            target,
            only=scope,
        )

    def clear(
        self, category: str | None = None, *, scope: str | None = None, dry_run: bool = False, **target: Unpack[Target]
    ) -> builtins.list[Outcome]:
        """Forget a category of one scope, or all of it, as one step. The scope is by default `default_scope()`."""
        from memjog.api import removals
        from memjog.store.outcome import Outcome

        def work(catalog: Catalog) -> builtins.list[Outcome]:
            cards = removals.to_clear(catalog, category, scope or catalog.workspace.default_scope().name)
            if dry_run:
                return [Outcome("unchanged", memory) for memory in Eligibility(catalog).memories(cards)]
            return removals.forget(catalog, cards, "clear")

        return self._access.run(work, target, also=scope)

    def history(
        self, name: str | None = None, *, scope: str | None = None, limit: int = 20, **target: Unpack[Target]
    ) -> builtins.list[Step]:
        """The steps that changed memory here, or one memory, newest first."""
        _check_counts(limit=limit)

        def work(catalog: Catalog) -> builtins.list[Step]:
            workspace = catalog.workspace
            found = {card.name for card in lookup.candidates(catalog, name)} if name else set()
            confined = workspace.confinement()
            with workspace.storage.history() as history:
                return history.steps(
                    workspace.project.id if workspace.project else "",
                    name=found.pop() if len(found) == 1 else name or "",
                    scopes=[workspace.scope(scope).address] if scope else confined,
                    within=confined,
                    limit=limit,
                )

        return self._access.run(work, target, only=scope)

    def undo(self, step: int | None = None, *, force: bool = False, **target: Unpack[Target]) -> Step:
        """Take back a step, by default the latest here, and return it. It is not `undone` if that awaits approval."""
        from memjog.approvals import accepted
        from memjog.approvals.policy import writing
        from memjog.store.undo import undo

        with writing(self._access.workspace(target)) as batch:
            undone = undo(batch, step, force=force)
            accepted.follow_undo(batch, undone)
            return undone

    def context(
        self,
        *,
        host: str | None = None,
        subagent: bool = False,
        instructions: bool = False,
        prompt: str = "",
        **target: Unpack[Target],
    ) -> Briefing:
        """The briefing, as `host` would get it for this `prompt`. With `instructions`, those files follow it."""
        from memjog import hosts
        from memjog.api.delivery import instructions_in_full
        from memjog.delivery import reports
        from memjog.delivery.recipient import Recipient
        from memjog.memory.text import tokens
        from memjog.sources.host_files import LoadedFiles

        def work(catalog: Catalog) -> Briefing:
            folder, module = catalog.workspace.folder or "", hosts.load(host) if host else None
            loads = LoadedFiles(catalog.workspace, host or "", lambda p: bool(module and module.loads(p, folder)))
            recipient, room = Recipient(catalog, host, int(subagent), loads), module.facts.room if module else None
            briefing = reports.brief(recipient, loads, point=not instructions, room=room, prompt=prompt)
            text = f"{briefing.text}\n{instructions_in_full(catalog.workspace) if instructions else ''}".strip()
            return replace(briefing, text=text, tokens=tokens(text))

        return self._access.run(work, target)

    def deliver(
        self,
        event: str,
        text: str = "",
        *,
        output: str = "",
        subagent: str = "",
        content: str | None = None,
        arguments: Mapping[str, Any] | None = None,
        failed: bool = False,
        **target: Unpack[Target],
    ) -> Delivery:
        """What to give the model for an event, named as in a surface's or a rule's `on`, or `wrote` or `called`.

        `text` is the prompt, path, command, tool, final answer or memory's name. `output` is a command's, `content`
        a written file's and `arguments` a tool's. With a `session`, each memory comes once per context, a surface's
        `hold` lets its retry through, and rules know the steps so far.
        """
        from memjog.api.delivery import event_for
        from memjog.delivery.occasions import Given
        from memjog.responding import respond

        workspace, given = self._access.workspace(target), Given(text, output, content, arguments, failed)
        return respond(workspace, applying_scopes, event_for(workspace, event, given, subagent=subagent))

    def instructions(self, path: str | None = None, **target: Unpack[Target]) -> builtins.list[InstructionFile]:
        """The instruction files that apply to a file or folder, from the global to the narrowest."""
        from memjog.delivery.instructions import applying

        folder = os.path.abspath(path) if path else None
        while folder and not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        workspace = self._access.workspace({**target, "project": folder} if folder else target)
        return applying(workspace, workspace.folder)

    def scopes(self, **target: Unpack[Target]) -> builtins.list[ScopeSummary]:
        from memjog.api import scopes

        return scopes.summaries(self._access.workspace(target))

    def default_scope(self, **target: Unpack[Target]) -> str:
        """Where a fact goes that names no scope."""
        return self._access.workspace(target).default_scope().name

    def problems(self, *, scope: str | None = None, **target: Unpack[Target]) -> builtins.list[str]:
        """A line for each file that cannot be read, or only in part."""
        return self._access.run(lambda c: [f"{path}: {why}" for _, path, why in c.problems()], target, only=scope)

    def reload(self, *, progress: Progress | None = None, **target: Unpack[Target]) -> Reloaded:
        """Read every file afresh, and with `semantic` on, fetch the model and embed what is not yet embedded."""
        from memjog.rules.in_force import in_force
        from memjog.search import reloading
        from memjog.store.audience import Audience

        def work(catalog: Catalog) -> Reloaded:
            in_force(Audience(catalog.workspace), catalog.scopes, {})  # rules have a cache of their own
            return reloading.reload(catalog, progress)

        return self._access.run(work, target)

    def init(self, **target: Unpack[Target]) -> TeamSetup:
        """Give the repository a `.memjog` folder with a README, and trust it. Nothing that is there is changed."""
        from memjog.api import teams

        return teams.init(self._access.workspace(target))

    def trust(self, *, revoke: bool = False, **target: Unpack[Target]) -> builtins.list[str]:
        """Let the memories that came with this checkout be delivered, and return their names."""
        from memjog.api import scopes

        return scopes.trust(self._access.workspace(target), revoke=revoke)

    def settings(self, key: str | None = None, **target: Unpack[Target]) -> dict[str, Any]:
        """All settings, or one, under dotted keys. One that is unset and has no default is None."""
        from memjog.store import configuration

        workspace = self._access.workspace(target)
        values = configuration.flattened(workspace.settings.values)
        return {key: values.get(".".join(configuration.key_path(workspace, key)))} if key else values

    def configure(self, key: str, value: object, **target: Unpack[Target]) -> None:
        """Change a setting; None puts it back to its default."""
        from memjog.store import configuration

        configuration.change(self._access.workspace(target), key, value)
        if key in ("recall", "recall_exclude") or (key == "recall_archive" and self.settings(key)[key] is False):
            self.conversations.tidy(**target)
        elif key == "extract_key_variable":
            from memjog.extraction import keys

            keys.note_named(self.home, self._access.workspace(target).settings)

    def for_model(self) -> Memjog:
        """The same memory for a model's own calls: an agent's, to which `approval` and trust apply."""
        caller = self._access.caller
        if caller.is_model:
            return self
        if caller.role == "person":
            caller = Caller("agent", read_only=caller.read_only)
        else:
            caller = Caller(caller.role, caller.host, read_only=caller.read_only, scopes=caller.scopes, relays=True)
        return Memjog(self.home, database=self._access.database, caller=caller, **self._access.defaults)

    @property
    def why(self) -> Why:
        from memjog.api.delivery import Why

        return Why(self._access)

    @property
    def rules(self) -> Rules:
        from memjog.api.rules import Rules

        return Rules(self._access)

    @property
    def inbox(self) -> Inbox:
        from memjog.api.inbox import Inbox

        return Inbox(self._access)

    @property
    def conversations(self) -> Conversations:
        from memjog.api.conversations import Conversations

        return Conversations(self._access)

    @property
    def extraction(self) -> Extraction:
        from memjog.api.extraction import Extraction

        return Extraction(self._access)

    @property
    def upkeep(self) -> Upkeep:
        from memjog.api.upkeep import Upkeep

        return Upkeep(self._access)

    @property
    def sources(self) -> Sources:
        from memjog.api.sources import Sources

        return Sources(self._access)

    @property
    def sync(self) -> Sync:
        from memjog.api.sync import Sync

        return Sync(self._access)

    @property
    def database(self) -> Database:
        from memjog.api.database import Database

        return Database(self._access)

    @property
    def tokens(self) -> Tokens:
        from memjog.api.tokens import Tokens

        return Tokens(self._access)

    @property
    def overview(self) -> Overview:
        from memjog.api.overview import Overview

        return Overview(self._access)


def _split(fields: Fields, content: str | None) -> tuple[Draft, Target]:
    from memjog.store.draft import Draft

    of_draft = Fields.__annotations__.keys() - Target.__annotations__.keys()
    draft: dict[str, Any] = {key: value for key, value in fields.items() if key in of_draft}
    target: Any = {key: value for key, value in fields.items() if key not in of_draft}
    return Draft(content, **draft), target


def _check_counts(**counts: int | None) -> None:
    for key, count in counts.items():
        if count is not None and not 0 <= count < 1 << 31:
            raise InvalidError(f"`{key}` is a count from 0 up, not {count}.")
