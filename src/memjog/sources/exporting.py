"""Writing memories out for another tool."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace

from memjog import formats
from memjog.delivery.preloaded import EXPORT_FILES
from memjog.errors import ConflictError, DeniedError, InvalidError, MemjogError
from memjog.formats import EXPORTS, agents_block
from memjog.formats.writing import Export, ExportFiles
from memjog.index.catalog import Catalog, with_catalog
from memjog.memory.record import Memory
from memjog.memory.text import counted, fold
from memjog.search.eligibility import Eligibility
from memjog.sources import links
from memjog.sources.checks import exportable
from memjog.store import files
from memjog.store.files import is_inside
from memjog.store.reading import is_listing, read_file
from memjog.store.workspace import Workspace


def export(workspace: Workspace, format: str, to: str | None, *, scope: str | None, force: bool) -> Export:
    if format == agents_block.FORMAT:
        return agents_block.write(*_block_arguments(workspace, to, scope))
    if to is None:
        raise InvalidError(f"Say where the {format} export goes, with --to.")
    if force:
        workspace.require_person("overwrite files with an export")
    scopes = [workspace.scope(scope)] if scope else workspace.every_scope()
    place = os.path.realpath(os.path.expanduser(to))
    for folder in [workspace.home, *(each.folder for each in workspace.every_scope())]:
        if is_inside(place, os.path.realpath(folder)):
            raise DeniedError(f"{to} is in memjog's own folders. Export to some other place.")

    def work(catalog: Catalog) -> list[Memory]:
        return Eligibility(catalog).memories(filter(catalog.is_visible, catalog.refresh().cards()))

    exported = scopes if scope or format == "json" else workspace.scopes
    wanted = {each.name for each in exported}
    every = with_catalog(workspace, links.with_links(workspace, scopes), work)
    elsewhere = [m for m in every if (not m.shadowed if m.source else m.scope not in wanted)]
    memories = [memory for memory in every if memory.scope in wanted and not memory.source]
    return _write(format, memories, to, force=force, elsewhere=elsewhere)


def is_exported(workspace: Workspace, to: str | None) -> bool:
    return agents_block.is_current(*_block_arguments(workspace, to, None))


def _block_arguments(workspace: Workspace, to: str | None, scope: str | None) -> tuple[list[Memory], str, str]:
    """The project's memories, the file and the project's root."""
    if scope not in (None, "project"):
        raise InvalidError("Only the `project` scope goes into an instruction file, since the whole team reads that.")
    team = workspace.scope("project")
    path = os.path.abspath(os.path.expanduser(to)) if to else team.repository
    path = os.path.join(path, agents_block.FILE) if os.path.isdir(path) else path
    if workspace.caller.role != "person" and path not in (os.path.join(team.repository, name) for name in EXPORT_FILES):
        raise DeniedError("Only the person can export to a file that is not one of the project's instruction files.")
    memories = with_catalog(workspace, [team], lambda catalog: exportable(catalog.refresh(), team))
    if memories is None:
        raise DeniedError("Some of the project's memories are not trusted yet. Ask the person to run `memjog trust`.")
    return memories, path, team.repository


def _write(format: str, memories: list[Memory], to: str, *, force: bool, elsewhere: Iterable[Memory] = ()) -> Export:
    """`elsewhere` are the memories that are linked or in scopes not asked for, so that those can be named."""
    if format not in EXPORTS:
        raise InvalidError(f"memjog exports to {', '.join(EXPORTS)}, not to `{format[:40]}`.")
    module, output = formats.load(format), ExportFiles()
    for memory in elsewhere:
        linked = memory.source and f"It is only linked from {memory.source}; import it first"
        output.leave_out(memory, linked or f"It is in {memory.scope}; export that with --scope")
    ordered = sorted(map(_presentable, memories), key=_order)
    module.write(ordered if format == "json" else _one_of_each(ordered, output), output)
    path = _destination(to, getattr(module, "FILE", ""))
    targets = {
        path if hasattr(module, "FILE") else os.path.join(path, *file.split("/")): text.encode()
        for file, text in output.files.items()
    }
    _put(targets, force=force)
    return Export(format, path, output.count, tuple(output.losses))


def _presentable(memory: Memory) -> Memory:
    """Every format needs a text, and none lets a memory be called MEMORY."""
    name = f"{memory.name}-notes".lower() if is_listing(f"{memory.name}.md") else memory.name
    return replace(memory, name=name, body=memory.body or memory.preview or memory.title)


def _order(memory: Memory) -> tuple[object, ...]:
    """Oldest first; the entries of one imported file stay in the order that they had there."""
    position = memory.origin.get("position")
    if isinstance(position, int):
        return "", str(memory.origin.get("file")), position, memory.name
    written = os.path.getmtime(memory.path) if os.path.exists(memory.path) else 0
    return memory.created or "0", "", written, memory.name


def _one_of_each(memories: list[Memory], output: ExportFiles) -> list[Memory]:
    kept: dict[str, Memory] = {}
    for memory in sorted(memories, key=lambda memory: memory.shadowed):
        if not memory.trusted:
            output.leave_out(memory, "It came with the repository, which is not trusted (`memjog trust`)")
            continue
        first = kept.setdefault(fold(memory.name), memory)
        if first is not memory:
            output.leave_out(memory, f"Another of its name, in {first.scope}, goes first")
    return list(kept.values())


def _destination(to: str, file: str) -> str:
    """A format that is one file takes a folder too: one that exists, ends in a slash, or is named like `.fx`."""
    path = os.path.abspath(os.path.expanduser(to))
    is_dot_folder = os.path.basename(path).startswith(".") and not os.path.splitext(path)[1]
    if file and (os.path.isdir(path) or to.endswith(("/", os.sep)) or (is_dot_folder and not os.path.exists(path))):
        return os.path.join(path, file)
    if not file and os.path.exists(path) and not os.path.isdir(path):
        raise InvalidError(f"{path} is a file, and this format is a folder. Give --to a folder.")
    return path


def _put(targets: Mapping[str, bytes], *, force: bool) -> None:
    """All are staged before any is replaced, so that a refusal or a full disk changes nothing."""
    changed = {path: data for path, data in targets.items() if not _holds(path, data)}
    taken = [path for path in changed if os.path.lexists(path)]
    if taken and not force:
        more = f" (and {counted(len(taken) - 1, 'other file')})" if len(taken) > 1 else ""
        raise ConflictError(f"{taken[0]}{more} exists, so nothing was written. Choose another place, or add --force.")
    if odd := next((path for path in taken if os.path.exists(path) and not os.path.isfile(path)), None):
        raise InvalidError(f"{odd} is not a regular file, so nothing was written. Choose another place.")
    staged: dict[str, str] = {}
    try:
        for path, data in changed.items():
            staged[path] = files.stage(path, data, durable=os.path.lexists(path))
        for path, source in staged.items():
            os.replace(source, path)
    finally:
        for source in staged.values():
            files.remove(source)


def _holds(path: str, data: bytes) -> bool:
    try:
        return read_file(path, len(data)) == data
    except (OSError, MemjogError):
        return False
