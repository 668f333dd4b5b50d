"""Copying sources into a batch: what is new, what an earlier import brought, and what must be left alone."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from memjog.approvals.proposals import wording
from memjog.errors import InvalidError, MemjogError
from memjog.formats import drafting, locating
from memjog.formats.drafting import Reading
from memjog.formats.entry import File
from memjog.formats.existing import Held, Shelf
from memjog.formats.grammars.topics import INDEX_LABEL
from memjog.formats.plan import Action, Item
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
        self._shelves: dict[str, Shelf] = {}
        self._read: dict[tuple[str, str, str], str] = {}
        self._met: set[Held] = set()
        self._listed = 0

    def _shown(self, path: str) -> str:
        """The path as it stays the same in a clone or after a move."""
        for folder, mark in ((self._root, ""), (os.path.expanduser("~"), "~/")):
            if folder and path != folder and is_inside(path, folder):
                path = mark + path[len(folder) :].lstrip(os.sep).replace(os.sep, "/")
                break
        return printable(path)

    def items(self, source: Source) -> list[Item]:
        items, reader = [], File(source, "")
        for name, status in source.walk():
            if isinstance(status, str):
                items.append(self._failure(reader.other(name), status))
            elif not name.endswith("/"):
                items += self._file(reader.other(name), status.st_mtime)
        return items if any(item.action == "failed" for item in items) else [*items, *self._gone(source)]

    def skipped(self, source: Source, reason: str) -> Item:
        format = INSTRUCTIONS if source.grammar == INSTRUCTIONS else source.tool  # several tools read each of those
        return Item("skipped", format, self._shown(source.path), "", reason=reason)

    def _failure(self, file: File, why: str) -> Item:
        if file.source.is_personal and not self._personal and not file.source.is_named:
            return self._whole("skipped", file, f"{_PERSONAL} It cannot be read as it is: {why}.")
        return self._whole("failed", file, f"It was not imported, because {why}. Mend it, then import again.")

    def _whole(self, action: Action, file: File, reason: str) -> Item:
        source = file.source
        return Item(
            action, source.tool, self._shown(file.path), source.scope, reason=reason, warnings=(*file.warnings,)
        )

    def _file(self, file: File, modified: float) -> Iterator[Item]:
        source, shown = file.source, self._shown(file.path)
        first = self._read.setdefault((os.path.realpath(file.path), source.grammar, source.scope), shown)
        if first != shown:
            yield self._whole("duplicate", file, f"It is the same file as {first}.")
            return
        try:
            found = drafting.read(file)
        except InvalidError as error:
            yield self._failure(file, str(error))
            return
        is_index = source.grammar == TOPICS and file.leaf.lower() == "memory.md"
        if (not found and not is_index) or file.warnings:
            yield self._whole("skipped", file, "A part of it is left out." if found else "It holds no memories.")
        created = datetime.fromtimestamp(min(max(modified, 0), 1 << 35), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        for scope, group in self._by_scope(source, found).items():
            yield from self._group(file, scope, group, created)

    def _by_scope(self, source: Source, found: list[Reading]) -> dict[str, list[Reading]]:
        groups: dict[str, list[Reading]] = {}
        for reading in found:
            own = "" if self._aimed else reading.entry.scope.replace("session", "local")
            scope = locating.fitted(self._batch.workspace, own, committed=True) if own else source.scope
            groups.setdefault(scope, []).append(reading)
        return groups

    def _group(self, file: File, scope: str, group: list[Reading], created: str) -> Iterator[Item]:
        blank = Item("skipped", file.source.tool, self._shown(file.path), scope)
        is_personal = follows_person(scope) if group[0].entry.scope else file.source.is_personal
        if is_personal and not self._personal:
            yield from (_described(blank, reading, reading.name, "skipped", _PERSONAL) for reading in group)
            return
        try:
            shelf = self._shelf(scope)
        except MemjogError as error:
            yield replace(blank, action="failed", reason=str(error))
            return
        recorded = redact(blank.source)[0]
        pairs = shelf.pair(group, recorded, file.source.tool)
        self._met.update(pairs.values())
        items = []
        for reading in sorted(group, key=lambda r: r.position not in pairs):  # an update may free a text
            action, held, reason = self._decide(shelf, reading, pairs.get(reading.position), recorded)
            if action == "create" and (step := self._forgetting(shelf, reading, held.name)):
                action, reason = "skipped", f"It was forgotten here. `memjog undo {step}` brings it back."
            try:
                if action in ("create", "update"):
                    origin = drafting.origin_of(file, reading, recorded)
                    self._save(shelf, reading, held, origin, created)
            except MemjogError as error:
                action, reason = "failed", str(error)
            items.append(_described(blank, reading, held.name, action, reason))
        yield from sorted(items, key=lambda item: item.position or 0)

    def _shelf(self, name: str) -> Shelf:
        if name not in self._shelves:
            self._shelves[name] = Shelf(self._batch.scope(name))
        return self._shelves[name]

    def _decide(self, shelf: Shelf, reading: Reading, held: Held | None, file: str) -> tuple[Action, Held, str]:
        """What to do, with which memory, and why."""
        rival = shelf.by_name.get(fold(reading.name))
        if not held and rival and self._has_moved(rival, reading):
            self._met.add(held := rival)
        if held:
            if reading.digest in (held.digest, held.said("digest")):
                return "unchanged", held, ""
            return ("conflict", held, _EDITED) if held.is_edited else ("update", held, "It changed in its source.")
        if twin := shelf.twin_of(reading):
            return "duplicate", Held(twin), f"{twin} already says this."
        if not rival:
            return "create", Held(reading.name), ""
        if reading.key and not rival.origin:
            return "conflict", rival, _TAKEN
        name = f"{reading.name[:180]}-{parsing.fingerprint(f'{file} {reading.key or reading.digest}')[:8]}"
        if other := shelf.by_name.get(fold(name)):
            return "conflict", other, _TAKEN
        return "create", Held(name), f"Another memory is named {rival.name}." if reading.key else ""

    def _forgetting(self, shelf: Shelf, reading: Reading, name: str) -> int | None:
        """The step in which this very text was forgotten under this name, if nothing has been done there since."""
        if not self._history or not self._history.is_refused(wording(reading.document.body)):
            return None
        steps = self._history.steps(shelf.scope.project, name=name, scopes=[shelf.scope.address], limit=1)
        return next((step.id for step in steps if step.action == "forget" and step.changes[0].name == name), None)

    def _has_moved(self, held: Held, reading: Reading) -> bool:
        """Whether the memory was imported from this entry when its file was somewhere else."""
        if not reading.key or held.said("entry") != reading.key or held in self._met or not held.said("file"):
            return False
        return not os.path.exists(os.path.join(self._root, os.path.expanduser(held.said("file"))))

    def _save(self, shelf: Shelf, reading: Reading, held: Held, origin: dict[str, object], created: str) -> None:
        batch, scope, extra = self._batch, shelf.scope, dict(reading.draft.extra)
        origin |= {"entry": reading.key} if reading.key else {}
        origin["digest"] = reading.digest
        if (earlier := extra.get("origin")) and earlier.get("by") != "import":
            origin["earlier"] = earlier
        extra |= {"origin": origin, "created": held.created or extra.get("created") or created}
        before = batch.read(scope, held.name) if held.origin else None
        if before:  # start afresh, so that a key that its source dropped goes too
            extra["updated"] = parsing.now()
            batch.put(scope, held.name, None)
        try:
            memory = saving.save(batch, scope, replace(reading.draft, name=held.name, extra=extra)).memory
        except MemjogError:
            if before:
                batch.put(scope, held.name, before)
            raise
        if "/" not in memory.name and (INDEX_LINE in extra or INDEX_LABEL in extra):
            label, hint = extra.get(INDEX_LABEL, memory.title), extra.get(INDEX_LINE, memory.description)
            self._listed += 1
            entry = _END_OF_LISTING + self._listed, entry_line(f"{memory.name}.md", str(label), str(hint))
            batch.put(scope, memory.name, batch.read(scope, memory.name), entry)
        held.name, held.origin = memory.name, {"by": "import"}
        shelf.by_name[fold(held.name)] = held
        if before:
            shelf.drop_text(held.name, Document(before))
        shelf.note_text(held.name, reading.document)

    def _gone(self, source: Source) -> Iterator[Item]:
        shelf, place = self._shelves.get(source.scope), self._shown(source.path)
        for file, earlier in shelf.by_file.items() if shelf else ():
            if file == place or file.startswith(f"{place}/"):
                for held in (held for held in earlier if held not in self._met and held.said("tool") == source.tool):
                    reason = "Its source no longer has it. It is kept; forget it if it no longer holds."
                    yield Item("gone", source.tool, file, source.scope, held.name, reason=reason)


def _described(blank: Item, reading: Reading, name: str, action: Action, reason: str) -> Item:
    fields = reading.document.fields
    return Item(
        action,
        blank.format,
        blank.source,
        blank.scope,
        name,
        reading.position,
        title=fields["name"],
        description=fields["description"],
        type=fields["type"],
        kind=fields.get("kind") or default_kind(name, fields["type"]),
        surfaces=tuple(read_surfaces(fields.get("surfaces"))[0]),
        redactions=reading.redactions,
        reason=reason,
        warnings=tuple(redact(warning)[0] for warning in reading.entry.warnings),
    )
