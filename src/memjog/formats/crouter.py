"""crouter: a tree of documents that are delivered only by their surfaces, in its older or its newer schema."""

from __future__ import annotations

from memjog.formats.source import ROUTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.source import Places, Source
    from memjog.formats.writing import ExportFiles
    from memjog.memory.record import Memory

_NOT_DOCUMENTS = ("SKILL.md",)
_EVENTS = ("boot", "workspace-open", "read", "memory-read", "command", "pre-command")


def find(places: Places) -> Iterator[Source]:
    yield from places.of_project(".crouter/memory", ROUTED, passed_over=_NOT_DOCUMENTS)
    yield from places.of_person(".crouter/memory", ROUTED, passed_over=_NOT_DOCUMENTS)


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(path, ROUTED, passed_over=_NOT_DOCUMENTS)


def write(memories: list[Memory], output: ExportFiles) -> None:
    from memjog.formats.grammars.routed import their_gate
    from memjog.formats.writing import current, document_of, other_keys

    for memory in current(memories, output):
        surfaces = [{"on": "boot", "at": "content" if memory.pinned else "preview"}] if memory.ambient else []
        for surface in memory.surfaces:
            if surface.on not in _EVENTS:
                output.note(memory, f"crouter has no `{surface.on}` event, so that surface is not kept")
                continue
            if surface.block:
                output.note(memory, "crouter cannot block an action, so the surface only delivers")
            plain = {key: value for key, value in surface.to_json().items() if key != "block"}
            surfaces.append(plain | ({"gate": their_gate(surface.gate, memory, output)} if surface.gate else {}))
        output.cannot_hold(memory, ("expires", "rules"), "stays in the file, but crouter does not act on it")
        keys = {
            "kind": memory.kind,
            "when-and-why-to-read": memory.preview,
            "short-form": memory.description,
            "gate": their_gate(memory.gate, memory, output) if memory.gate else None,
            "surfaces": surfaces or None,
            "title": memory.title,  # to crouter, `name` would replace the path
            "type": memory.type,
            "last-updated": memory.updated or None,
        }
        rest = {key: value for key, value in other_keys(memory).items() if key not in ("when", "ambient", "updated")}
        output.add(memory, f"{memory.name}.md", document_of(keys | (rest | keys), memory.body))
