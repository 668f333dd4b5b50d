"""Imported copies beside their originals: those that a source has left behind, and those that a link makes needless."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from memjog.errors import InvalidError, MemjogError
from memjog.formats import FORMATS
from memjog.formats.entry import SourceFile
from memjog.formats.source import INSTRUCTIONS, ROUTED, RULES, TOPICS, Source
from memjog.memory import origins
from memjog.memory.document import Document
from memjog.memory.parsing import timestamp
from memjog.memory.record import Memory
from memjog.memory.text import one_line
from memjog.sources import drafting, locating, overlaying, overlays
from memjog.sources.drafting import Incoming
from memjog.sources.existing import Copy, ScopeContents, shown_path
from memjog.sources.plan import PlanItem
from memjog.sources.relinking import without_targets
from memjog.store import saving
from memjog.store.draft import Draft
from memjog.store.scope import Scope
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch


def outdated(workspace: Workspace, scope: Scope) -> Iterator[tuple[Copy, bool]]:
    """The scope's copies whose source now says something else, each with whether the source has it at all.

    A source whose folder is not on this machine is no news, nor is a change from before a copy was verified.
    """
    root = workspace.project.root if workspace.project else ""
    contents = ScopeContents(scope, only_copies=True)
    by_file: dict[tuple[str, str, bool], list[Copy]] = {}
    for copy in contents.copies.values():
        if _can_be_compared(copy, scope):
            by_file.setdefault((copy.tool, copy.file, copy.is_instruction), []).append(copy)
    readers: dict[tuple[str, str], SourceFile] = {}
    unhashed = _by_hash(workspace, root, {tool for tool, file, _ in by_file if origins.is_hashed(file)})
    for (_, file, _), copies in by_file.items():
        path = unhashed.get(file) or os.path.normpath(origins.local_path(file, root))
        if not os.path.lexists(path):
            folder = os.path.dirname(path)
            yield from ((c, False) for c in copies if os.path.isdir(folder) and not _is_verified(c, scope, folder))
            continue
        with suppress(MemjogError):  # an import would report the file
            entries = drafting.read_to_copy(_file_at(workspace, copies[0], path, readers))
            for copy, is_in_source in _changed(copies, entries, contents):
                if not _is_verified(copy, scope, path):
                    yield copy, is_in_source


def _can_be_compared(copy: Copy, scope: Scope) -> bool:
    if copy.tool not in FORMATS or copy.tool == "json":
        return False
    if scope.repository:  # what came with a repository must not have the person's other files read
        return not _is_outside(copy.file) and ".." not in copy.file.split("/")
    return bool(scope.project) or _is_outside(copy.file)


def _changed(copies: list[Copy], entries: list[Incoming], contents: ScopeContents) -> Iterator[tuple[Copy, bool]]:
    """Those of one file's copies whose words its entries no longer have, each with whether one of them is its entry.

    Only words count. Where a link leads, and whether an index gives a description, depends on how much was imported.
    """
    if not entries:
        return
    pairs = contents.pair(entries, copies[0].file, copies[0].tool)
    originals = {pairs[each.position]: each for each in entries if each.position in pairs}
    said = {(_words(each.document.body), _words(each.draft.description or "")) for each in entries}
    for copy in copies:
        if copy in originals and copy.is_current(originals[copy]):
            continue
        kept = Document(contents.scope.read(f"{copy.name}.md") or b"")
        text, description = _words(kept.body), _words(str(kept.fields.get("description")))
        if said.isdisjoint([(text, description), (text, "")]):
            yield copy, copy in originals


def _words(text: str) -> str:
    return one_line(without_targets(text))


def _by_hash(workspace: Workspace, root: str, tools: Collection[str]) -> dict[str, str]:
    """The files in these tools' usual places, by what a committed copy calls them."""
    sources = locating.in_usual_places(workspace, sorted(tools), deep=False) if tools else ()
    paths = (source.path_of(file) for source in sources if not source.bound for file in source.files())
    return {origins.shareable_path(shown_path(path, root)): path for path in paths}


def _is_outside(file: str) -> bool:
    return file.startswith("~") or os.path.isabs(file)


def _file_at(workspace: Workspace, copy: Copy, path: str, readers: dict[tuple[str, str], SourceFile]) -> SourceFile:
    """The copy's file as its import read it. `readers` lets the files of a folder share what is known of it."""
    folder = copy.tool, os.path.dirname(path)
    reader = readers.get(folder)
    if not reader:
        sources = locating.at_path(workspace, copy.tool, path)
        fitting = [source for source in sources if source.grammar != INSTRUCTIONS or copy.is_instruction]
        if not fitting:
            raise InvalidError("it is in no known format")
        reader = SourceFile(fitting[-1] if copy.is_instruction else fitting[0], "")
        if reader.source.grammar in (TOPICS, ROUTED):
            reader.source.only = ""  # its neighbours were most likely imported with it
        if reader.source.grammar in (TOPICS, RULES, ROUTED):
            readers[folder] = reader
    return reader.other(os.path.relpath(path, reader.source.folder).replace(os.sep, "/"))


def _is_verified(copy: Copy, scope: Scope, source: str) -> bool:
    """Whether the person has found it to hold since the source last changed."""
    verified = Document(scope.read(f"{copy.name}.md") or b"").fields.get("verified")
    return (timestamp(str(verified)) or 0) >= int(os.path.getmtime(source))


def replace_with_links(batch: Batch, sources: Iterable[Source]) -> int:
    """Remove the unedited copies of what these linked sources hold, and return how many there were.

    Cues, surfaces and rules that a copy has gained are laid over the linked memory.
    """
    root, count = batch.workspace.project.root if batch.workspace.project else "", 0
    known: dict[str, ScopeContents] = {}
    for source in sources:
        if source.scope not in known:
            known[source.scope] = ScopeContents(batch.workspace.scope(source.scope), only_copies=True)
        contents, reader = known[source.scope], SourceFile(source, "")
        if not contents.copies:
            continue
        for file in map(reader.other, source.files()):
            with suppress(InvalidError):  # the link reports the file
                count += _replace_copies(batch, file, contents, root)
    return count


def _replace_copies(batch: Batch, file: SourceFile, contents: ScopeContents, root: str) -> int:
    entries, scope, count = drafting.read_to_copy(file), batch.scope(contents.scope.address), 0
    pairs = contents.pair(entries, shown_path(file.path, root), file.source.tool)
    originals = {incoming.position: incoming for incoming in drafting.read(file)}  # with their links as written
    for incoming in entries:
        copy = pairs.get(incoming.position) or contents.left_behind(incoming, root)
        data = batch.read(scope, copy.name) if copy else None
        if not (copy and data) or copy.added is None:
            continue
        if copy.added:
            fields = Document(data).fields
            added: dict[str, Any] = {key: fields[key] for key in copy.added}
            linked = drafting.linked_memory(file, originals[incoming.position], scope.name)
            overlaying.lay_over(batch, linked, Draft(**added))
        batch.put(scope, copy.name, None)
        count += 1
    return count


def absorb_overlays(batch: Batch, created: Iterable[PlanItem], linked: Mapping[tuple[str, str], Memory]) -> None:
    """Move into each new copy the cues, surfaces and rules that lay over its original. `linked` is by scope and name.

    An overlay whose rules had lapsed stays, for `check` to report.
    """
    for item in created:
        scope, original = batch.scope(item.scope), linked.get((item.scope, item.name))
        if not original or not batch.read(scope.overlays(), overlays.overlay_name(original)):
            continue
        added: dict[str, Any] = {key: getattr(original, key) or None for key in overlays.KEYS}
        saving.save(batch, scope, Draft(name=item.name, **added))
        if not overlays.has_lapsed(original):
            batch.put(scope.overlays(), overlays.overlay_name(original), None)
