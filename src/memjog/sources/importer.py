"""Copying sources into a batch: what is new, what an earlier import brought, and what must be left alone."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from memjog.approvals.proposals import wording
from memjog.errors import InvalidError, MemjogError
from memjog.formats.entry import SourceFile
from memjog.formats.grammars.topics import INDEX_LABEL
from memjog.formats.source import INSTRUCTIONS, TOPICS, Source, follows_person
from memjog.memory import origins, parsing, rules
from memjog.memory.document import Document
from memjog.memory.listing import entry_line
from memjog.memory.parsing import INDEX_LINE
from memjog.memory.record import Memory, default_kind
from memjog.memory.surfaces import read_surfaces
from memjog.memory.text import fold
from memjog.redaction import redact
from memjog.sources import drafting, locating
from memjog.sources.drafting import Incoming
from memjog.sources.existing import Copy, ScopeContents, shown_path
from memjog.sources.plan import Action, PlanItem
from memjog.store import saving
from memjog.store.history import History, Step
from memjog.store.purges import purge_mark
from memjog.store.scope import Scope
from memjog.store.writer import Batch

_PERSONAL = "It is yours in every project: add --user to import it, or --scope to say where."
_EDITED = "It has changed both here and in its source. Yours is kept; forget it to take the source's."
_TAKEN = "Another memory has this name, and is kept. Move that one to import this."
_CHANGED = "It changed in its source."
_RENAMED = "Its source was renamed."
_GONE = "Its source no longer has it. It is kept; forget it if it no longer holds."
_PURGED = "It was purged here, and stays out until its source says something else. `memjog add` saves it again."
_END_OF_LISTING = 1 << 40
_STEPS_RECALLED = 500


class Importer:
    """`personal` lets in what follows the person everywhere. `aimed` means that one scope was named for all."""

    def __init__(self, batch: Batch, history: History, *, personal: bool, aimed: bool) -> None:
        self._batch, self._history, self._personal, self._aimed = batch, history, personal, aimed
        self._root = batch.workspace.project.root if batch.workspace.project else ""
        self._contents: dict[str, ScopeContents] = {}
        self._read: dict[int, str] = {}
        """Where each file was first met, by a hash of which file it is and how it is read."""
        self._forgettings: dict[str, dict[str, Step]] = {}
        self._met: set[Copy] = set()
        self._line_numbers = itertools.count(_END_OF_LISTING)

    def _shown(self, path: str) -> str:
        return shown_path(path, self._root)

    def items(self, source: Source) -> Iterator[PlanItem]:
        """Each is in the batch by the time that it is given."""
        reader, is_whole = SourceFile(source, ""), True
        for name, status in source.walk():
            if isinstance(status, str):
                items: Iterable[PlanItem] = [self._failure(reader.other(name), status)]
            else:
                items = () if name.endswith("/") else self._file(reader.other(name), status)
            for item in items:
                is_whole = is_whole and item.action != "failed"
                yield item
        if is_whole and (self._personal or not source.is_personal):
            yield from self._gone(source)

    def skipped(self, source: Source, reason: str) -> PlanItem:
        format = INSTRUCTIONS if source.grammar == INSTRUCTIONS else source.tool  # several tools read each of those
        return PlanItem("skipped", format, self._shown(source.path), "", reason=reason)

    def _failure(self, file: SourceFile, why: str) -> PlanItem:
        if file.source.is_personal and not self._personal and not file.source.is_named:
            return self._whole("skipped", file, f"{_PERSONAL} It cannot be read as it is: {why}.")
        return self._whole("failed", file, f"It was not imported, because {why}. Mend it, then import again.")

    def _whole(self, action: Action, file: SourceFile, reason: str) -> PlanItem:
        source = file.source
        return PlanItem(
            action, source.tool, self._shown(file.path), source.scope, reason=reason, warnings=(*file.warnings,)
        )

    def _file(self, file: SourceFile, status: os.stat_result) -> Iterator[PlanItem]:
        source, shown = file.source, self._shown(file.path)
        first = self._read.setdefault(hash((os.path.realpath(file.path), source.grammar, source.scope)), shown)
        if first != shown:
            yield self._whole("duplicate", file, f"It is the same file as {first}.")
            return
        try:
            found = drafting.read_to_copy(file)
        except InvalidError as error:
            yield self._failure(file, str(error))
            return
        is_index = source.grammar == TOPICS and file.leaf.lower() == "memory.md"
        if (not found and not is_index) or file.warnings:
            yield self._whole("skipped", file, "A part of it is left out." if found else "It holds no memories.")
        created = datetime.fromtimestamp(min(max(status.st_mtime, 0), 1 << 35), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        for scope, group in self._by_scope(source, found).items():
            yield from self._group(file, scope, group, created)

    def _by_scope(self, source: Source, found: list[Incoming]) -> dict[str, list[Incoming]]:
        groups: dict[str, list[Incoming]] = {}
        for incoming in found:
            own = "" if self._aimed else incoming.entry.scope.replace("session", "local")
            scope = locating.fitted(self._batch.workspace, own, committed=True) if own else source.scope
            groups.setdefault(scope, []).append(incoming)
        return groups

    def _group(self, file: SourceFile, scope: str, group: list[Incoming], created: str) -> Iterator[PlanItem]:
        blank = PlanItem("skipped", file.source.tool, self._shown(file.path), scope)
        is_personal = follows_person(scope) if group[0].entry.scope else file.source.is_personal
        if is_personal and not self._personal:
            yield from (_described(blank, incoming, incoming.name, "skipped", _PERSONAL) for incoming in group)
            return
        try:
            contents = self._contents_of(scope)
        except MemjogError as error:
            yield replace(blank, action="failed", reason=str(error))
            return
        pairs = contents.pair(group, blank.source, file.source.tool)
        self._met.update(pairs.values())
        moved = self._moved([each for each in group if each.position not in pairs], blank, contents)
        items = []
        for incoming in sorted(group, key=lambda each: each.position not in pairs):  # an update may free a text
            place, copy = moved.get(incoming.position) or (contents, pairs.get(incoming.position))
            action, name, reason = self._bring(file, place, incoming, copy, created)
            if place is not contents:
                reason = f"It was moved to {place.scope.name}. {reason}".strip()
            items.append(_described(replace(blank, scope=place.scope.name), incoming, name, action, reason))
            incoming.release()
            self._batch.make_room("import")
        yield from sorted(items, key=lambda item: item.position or 0)

    def _bring(
        self, file: SourceFile, contents: ScopeContents, incoming: Incoming, copy: Copy | None, created: str
    ) -> tuple[Action, str, str]:
        """Save the entry if that is called for. Returns what was done, with the memory of which name, and why."""
        shown = self._shown(file.path)
        action, name, reason = self._decide(contents, incoming, copy, shown)
        if action not in ("create", "update"):
            return action, name, reason
        why_not = self._why_unwanted(contents, incoming, name) if action == "create" else ""
        if why_not:
            return "skipped", name, why_not
        try:
            name = self._save(contents, incoming, name, drafting.origin_of(file, incoming, shown), created)
        except MemjogError as error:
            return "failed", name, str(error)
        return action, name, reason

    def _contents_of(self, name: str) -> ScopeContents:
        scope = self._batch.scope(name)
        return self._contents.get(scope.key) or self._contents.setdefault(scope.key, ScopeContents(scope))

    def _moved(
        self, entries: list[Incoming], blank: PlanItem, contents: ScopeContents
    ) -> dict[int, tuple[ScopeContents, Copy]]:
        """By position, the entries whose copies were moved to other scopes, and where those are."""
        if not entries:
            return {}
        found = {}
        for other in self._others:
            # A path from the project's root names another file in each project, so only the same text proves a copy.
            is_same_file = other.scope.project or blank.source.startswith("~") or os.path.isabs(blank.source)
            pairs = other.pair(entries, blank.source, blank.format) if other.scope.key != contents.scope.key else {}
            for incoming in (each for each in entries if each.position in pairs):
                is_meant = is_same_file or pairs[incoming.position].is_current(incoming)
                if is_meant and (not self._aimed or self._was_moved(contents, incoming.name)):
                    found[incoming.position] = other, pairs[incoming.position]
        return found

    @cached_property
    def _others(self) -> list[ScopeContents]:
        """The copies that each scope here holds."""
        scopes = (scope for scope in self._batch.workspace.every_scope() if scope.key not in self._contents)
        return [*self._contents.values(), *(ScopeContents(scope, only_copies=True) for scope in scopes)]

    def _decide(
        self, contents: ScopeContents, incoming: Incoming, copy: Copy | None, file: str
    ) -> tuple[Action, str, str]:
        """What to do, with the memory of which name, and why."""
        rival = contents.names.get(fold(incoming.name))
        earlier = None if copy else contents.left_behind(incoming, self._root)
        if earlier and earlier not in self._met:
            copy = earlier
            self._met.add(copy)
            if copy.added is not None and copy.entry != incoming.key:
                return "update", copy.name, _RENAMED
        if copy and copy.is_current(incoming):
            return "unchanged", copy.name, ""
        if copy:
            return ("conflict", copy.name, _EDITED) if copy.added is None else ("update", copy.name, _CHANGED)
        if twin := contents.twin_of(incoming):
            return "duplicate", twin, f"{twin} already says this."
        if not rival:
            return "create", incoming.name, ""
        if incoming.key and rival not in contents.copies and rival not in contents.brought:
            return "conflict", rival, _TAKEN
        for name in incoming.other_names(file):
            if fold(name) not in contents.names:
                return "create", name, f"Another memory is named {rival}." if incoming.key else ""
        return "conflict", contents.names[fold(name)], _TAKEN

    def _why_unwanted(self, contents: ScopeContents, incoming: Incoming, name: str) -> str:
        """Why this very text is not brought back: it was forgotten in this scope, or purged."""
        text = wording(incoming.document.body)
        if not self._history.is_refused(text):
            return ""
        last = self._last_step(contents, name)
        if last and last.action == "move":
            return "It was moved, and then forgotten. `memjog history` shows where."
        step = last or self._forgotten(contents.scope).get(text)  # a text need not get the same name at every import
        if step and step.action == "forget":
            return f"It was forgotten here. `memjog undo {step.id}` brings it back."
        return _PURGED if self._history.is_refused(purge_mark(text)) else ""

    def _forgotten(self, scope: Scope) -> dict[str, Step]:
        """The step that forgot each of the scope's texts."""
        if scope.key not in self._forgettings:
            recent = self._history.steps(scope.project, scopes=[scope.address], limit=_STEPS_RECALLED)
            steps = {step.id: step for step in recent if step.action == "forget" and not step.undone}
            self._forgettings[scope.key] = {
                wording(Document(change.before).body): steps[change.step]
                for change in self._history.versions(scopes=[scope.address])
                if change.step in steps and change.before
            }
        return self._forgettings[scope.key]

    def _last_step(self, contents: ScopeContents, name: str) -> Step | None:
        """The last that touched this name in the scope."""
        scope = contents.scope
        return next(iter(self._history.steps(scope.project, name=name, scopes=[scope.address], limit=1)), None)

    def _was_moved(self, contents: ScopeContents, name: str) -> bool:
        last = self._last_step(contents, name)
        return last is not None and last.action == "move"

    def _save(
        self, contents: ScopeContents, incoming: Incoming, name: str, origin: dict[str, object], created: str
    ) -> str:
        """Returns the name as it was saved."""
        batch, scope, extra = self._batch, self._batch.scope(contents.scope.address), dict(incoming.draft.extra)
        origin |= {"entry": incoming.key} if incoming.key else {}
        origin["digest"] = incoming.digest
        earlier = extra.get("origin")
        if earlier and earlier.get("by") != "import":
            origin["earlier"] = earlier
        origin = origins.shareable(origin, scope.repository) if scope.repository else origin
        extra |= {"origin": origin, "created": extra.get("created") or created}
        copy = contents.copies.get(name)
        before = batch.read(scope, name) if copy else None
        if copy and before:
            old = Document(before)
            extra |= {key: old.fields[key] for key in ("created", *(copy.added or ())) if key in old.fields}
            extra["updated"] = parsing.now()
            batch.put(scope, name, None)  # start afresh, so that a key that its source dropped goes too
        try:
            memory = saving.save(batch, scope, replace(incoming.draft, name=name, extra=extra)).memory
        except MemjogError:
            if before:
                batch.put(scope, name, before)
            raise
        # Put again without its record, which takes thrice the room of its file.
        batch.put(scope, memory.name, batch.read(scope, memory.name), self._listing_entry(memory, extra))
        if before:
            contents.drop_text(name, old)
        contents.note_name(memory.name)
        contents.note_text(memory.name, incoming.document)
        contents.brought.add(memory.name)
        return memory.name

    def _listing_entry(self, memory: Memory, extra: Mapping[str, object]) -> tuple[int, str] | None:
        """Its line for MEMORY.md, if that is to say what its source's index said."""
        if "/" in memory.name or not (INDEX_LINE in extra or INDEX_LABEL in extra):
            return None
        label, hint = extra.get(INDEX_LABEL, memory.title), extra.get(INDEX_LINE, memory.description)
        return next(self._line_numbers), entry_line(f"{memory.name}.md", str(label), str(hint))

    def _gone(self, source: Source) -> Iterator[PlanItem]:
        place = self._shown(source.path)
        for contents in (each for each in self._contents.values() if each.scope.name == source.scope):
            for copy in contents.copies.values():
                if copy.tool == source.tool and copy not in self._met and f"{copy.file}/".startswith(f"{place}/"):
                    yield PlanItem("gone", source.tool, copy.file, source.scope, copy.name, reason=_GONE)


def _described(blank: PlanItem, incoming: Incoming, name: str, action: Action, reason: str) -> PlanItem:
    fields = incoming.document.fields
    return PlanItem(
        action,
        blank.format,
        blank.source,
        blank.scope,
        name,
        incoming.position,
        title=fields["name"],
        description=fields["description"],
        type=fields["type"],
        kind=fields.get("kind") or default_kind(name, fields["type"]),
        surfaces=tuple(read_surfaces(fields.get("surfaces"))[0]),
        redactions=incoming.redactions,
        reason=reason,
        rules=tuple(rules.described(rules.as_written(fields.get("rules")))),
        warnings=tuple(redact(warning)[0] for warning in incoming.entry.warnings),
    )
