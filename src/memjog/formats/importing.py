"""Copying sources into a batch: what is new, what an earlier import brought, and what must be left alone."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from memjog.approvals.proposals import wording
from memjog.errors import InvalidError, MemjogError
from memjog.formats import drafting, locating
from memjog.formats.drafting import Incoming
from memjog.formats.entry import SourceFile
from memjog.formats.existing import Existing, ScopeContents
from memjog.formats.grammars.topics import INDEX_LABEL
from memjog.formats.plan import Action, PlanItem
from memjog.formats.source import INSTRUCTIONS, TOPICS, Source, follows_person
from memjog.memory import parsing
from memjog.memory.document import Document
from memjog.memory.listing import entry_line
from memjog.memory.parsing import INDEX_LINE
from memjog.memory.record import default_kind
from memjog.memory.surfaces import read_surfaces
from memjog.memory.text import fold, printable
from memjog.redaction import redact
from memjog.store import saving
from memjog.store.files import is_inside
from memjog.store.history import History
from memjog.store.writer import Batch

_PERSONAL = "It is yours in every project: add --user to import it, or --scope to say where."
_EDITED = "It has changed both here and in its source. Yours is kept; forget it to take the source's."
_TAKEN = "Another memory has this name, and is kept. Move that one to import this."
_END_OF_LISTING = 1 << 40


class Importer:
    """`personal` lets in what follows the person everywhere. `aimed` means that one scope was named for all."""

    def __init__(self, batch: Batch, history: History | None, *, personal: bool, aimed: bool) -> None:
        self._batch, self._history, self._personal, self._aimed = batch, history, personal, aimed
        self._root = batch.workspace.project.root if batch.workspace.project else ""
        self._contents: dict[str, ScopeContents] = {}
        self._read: dict[tuple[str, str, str], str] = {}
        self._met: set[Existing] = set()
        self._listed = 0

    def _shown(self, path: str) -> str:
        """The path as it stays the same in a clone or after a move."""
        for folder, mark in ((self._root, ""), (os.path.expanduser("~"), "~/")):
            if folder and path != folder and is_inside(path, folder):
                path = mark + path[len(folder) :].lstrip(os.sep).replace(os.sep, "/")
                break
        return printable(path)

    def items(self, source: Source) -> list[PlanItem]:
        items, reader = [], SourceFile(source, "")
        for name, status in source.walk():
            if isinstance(status, str):
                items.append(self._failure(reader.other(name), status))
            elif not name.endswith("/"):
                items += self._file(reader.other(name), status.st_mtime)
        return items if any(item.action == "failed" for item in items) else [*items, *self._gone(source)]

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

    def _file(self, file: SourceFile, modified: float) -> Iterator[PlanItem]:
        source, shown = file.source, self._shown(file.path)
        first = self._read.setdefault((os.path.realpath(file.path), source.grammar, source.scope), shown)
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
        created = datetime.fromtimestamp(min(max(modified, 0), 1 << 35), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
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
        recorded = redact(blank.source)[0]
        pairs = contents.pair(group, recorded, file.source.tool)
        self._met.update(pairs.values())
        items = []
        for incoming in sorted(group, key=lambda r: r.position not in pairs):  # an update may free a text
            action, existing, reason = self._decide(contents, incoming, pairs.get(incoming.position), recorded)
            if action == "create" and (step := self._forgetting(contents, incoming, existing.name)):
                action, reason = "skipped", f"It was forgotten here. `memjog undo {step}` brings it back."
            try:
                if action in ("create", "update"):
                    origin = drafting.origin_of(file, incoming, recorded)
                    self._save(contents, incoming, existing, origin, created)
            except MemjogError as error:
                action, reason = "failed", str(error)
            items.append(_described(blank, incoming, existing.name, action, reason))
        yield from sorted(items, key=lambda item: item.position or 0)

    def _contents_of(self, name: str) -> ScopeContents:
        if name not in self._contents:
            self._contents[name] = ScopeContents(self._batch.scope(name))
        return self._contents[name]

    def _decide(
        self, contents: ScopeContents, incoming: Incoming, existing: Existing | None, file: str
    ) -> tuple[Action, Existing, str]:
        """What to do, with which memory, and why."""
        rival = contents.by_name.get(fold(incoming.name))
        if not existing and rival and self._has_moved(rival, incoming):
            self._met.add(existing := rival)
        if existing:
            if incoming.digest in (existing.digest, existing.origin_text("digest")):
                return "unchanged", existing, ""
            return (
                ("conflict", existing, _EDITED)
                if existing.is_edited
                else ("update", existing, "It changed in its source.")
            )
        if twin := contents.twin_of(incoming):
            return "duplicate", Existing(twin), f"{twin} already says this."
        if not rival:
            return "create", Existing(incoming.name), ""
        if incoming.key and not rival.origin:
            return "conflict", rival, _TAKEN
        name = f"{incoming.name[:180]}-{parsing.fingerprint(f'{file} {incoming.key or incoming.digest}')[:8]}"
        if other := contents.by_name.get(fold(name)):
            return "conflict", other, _TAKEN
        return "create", Existing(name), f"Another memory is named {rival.name}." if incoming.key else ""

    def _forgetting(self, contents: ScopeContents, incoming: Incoming, name: str) -> int | None:
        """The step in which this very text was forgotten under this name, if nothing has been done there since."""
        if not self._history or not self._history.is_refused(wording(incoming.document.body)):
            return None
        steps = self._history.steps(contents.scope.project, name=name, scopes=[contents.scope.address], limit=1)
        return next((step.id for step in steps if step.action == "forget" and step.changes[0].name == name), None)

    def _has_moved(self, existing: Existing, incoming: Incoming) -> bool:
        """Whether the memory was imported from this entry when its file was somewhere else."""
        if (
            not incoming.key
            or existing.origin_text("entry") != incoming.key
            or existing in self._met
            or not existing.origin_text("file")
        ):
            return False
        return not os.path.exists(os.path.join(self._root, os.path.expanduser(existing.origin_text("file"))))

    def _save(
        self, contents: ScopeContents, incoming: Incoming, existing: Existing, origin: dict[str, object], created: str
    ) -> None:
        batch, scope, extra = self._batch, contents.scope, dict(incoming.draft.extra)
        origin |= {"entry": incoming.key} if incoming.key else {}
        origin["digest"] = incoming.digest
        if (earlier := extra.get("origin")) and earlier.get("by") != "import":
            origin["earlier"] = earlier
        extra |= {"origin": origin, "created": existing.created or extra.get("created") or created}
        before = batch.read(scope, existing.name) if existing.origin else None
        if before:  # start afresh, so that a key that its source dropped goes too
            extra["updated"] = parsing.now()
            batch.put(scope, existing.name, None)
        try:
            memory = saving.save(batch, scope, replace(incoming.draft, name=existing.name, extra=extra)).memory
        except MemjogError:
            if before:
                batch.put(scope, existing.name, before)
            raise
        if "/" not in memory.name and (INDEX_LINE in extra or INDEX_LABEL in extra):
            label, hint = extra.get(INDEX_LABEL, memory.title), extra.get(INDEX_LINE, memory.description)
            self._listed += 1
            entry = _END_OF_LISTING + self._listed, entry_line(f"{memory.name}.md", str(label), str(hint))
            batch.put(scope, memory.name, batch.read(scope, memory.name), entry)
        existing.name, existing.origin = memory.name, {"by": "import"}
        contents.by_name[fold(existing.name)] = existing
        if before:
            contents.drop_text(existing.name, Document(before))
        contents.note_text(existing.name, incoming.document)

    def _gone(self, source: Source) -> Iterator[PlanItem]:
        contents, place = self._contents.get(source.scope), self._shown(source.path)
        for file, earlier in contents.by_file.items() if contents else ():
            if file == place or file.startswith(f"{place}/"):
                for existing in (
                    existing
                    for existing in earlier
                    if existing not in self._met and existing.origin_text("tool") == source.tool
                ):
                    reason = "Its source no longer has it. It is kept; forget it if it no longer holds."
                    yield PlanItem("gone", source.tool, file, source.scope, existing.name, reason=reason)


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
        warnings=tuple(redact(warning)[0] for warning in incoming.entry.warnings),
    )
