"""A memory as rows of the index's tables."""

from __future__ import annotations

import json
from collections.abc import Iterator

from memjog.index import cues
from memjog.index.cards import KNOWLEDGE, PERSON, PINNED, PREFERENCE
from memjog.memory import globs
from memjog.memory.names import loose
from memjog.memory.parsing import expiry, fingerprint, revision_of, timestamp
from memjog.memory.record import RUNGS, Memory
from memjog.memory.text import as_typed, fold
from memjog.store.reading import is_listing

_NO_NEWS = frozenset({"cues", "revision", "warnings", "name", "title", "path"})
_GLOB_EVENTS = ("read", "write", "pre-command", "command", "memory-read")


def memory_row(memory: Memory, modified: float) -> dict[str, object]:
    position = _position(memory)
    updated = _updated(memory, modified, position)
    return {
        "name": memory.name,
        "key": fold(memory.name),
        "revision": memory.revision,
        "edition": edition_of(memory),
        "preview": memory.preview,
        "type": memory.type,
        "kind": memory.kind,
        "tier": _tier(memory),
        "ambient": int(memory.ambient),
        "always_ambient": int(memory.always_ambient),
        "listed": int(not is_listing(f"{memory.name}.md")),
        "updated": updated,
        "recency": int(updated) if position is None else updated,
        "phrases": sum(map(cues.is_phrase, memory.cues)),
        "position": position,
        "original": memory.restates or (str(memory.origin.get("file")) if memory.origin.get("digest") else None),
        "restates": memory.restates,
        "passage": memory.passage,
        "length": len(memory.body),
        "gate": gate_text(memory.gate),
        "expires": expiry(memory.expires) if memory.expires else None,
        "superseded": memory.superseded_by,
        "category": memory.category,
        "leaf": loose(memory.name.rpartition("/")[2]),
        "title": loose(memory.title),
        "fingerprint": fingerprint(memory.body),
    }


def edition_of(memory: Memory) -> str:
    said = [value for key, value in vars(memory).items() if key not in _NO_NEWS]
    return revision_of(repr(said).encode(errors="replace"))


def _updated(memory: Memory, modified: float, position: int | None) -> float:
    """Files state whole seconds. Within one, a list's order or the file's own time tells which goes first."""
    stated = int(timestamp(memory.updated) or timestamp(memory.created) or modified)
    if position is not None:
        return stated + 1 / (2 + position)
    return stated + (min(modified - stated, 0.999) if 0 <= modified - stated < 2 else 0)


def _position(memory: Memory) -> int | None:
    """fx's entries have no names or dates of their own, so their order is what a person knows them by."""
    position = memory.origin.get("position")
    return position if memory.origin.get("tool") == "fx" and type(position) is int and 0 <= position < 1 << 31 else None


def _tier(memory: Memory) -> int:
    if memory.pinned:
        return PINNED
    return PERSON if memory.type == "user" else PREFERENCE if memory.kind == "preference" else KNOWLEDGE


def gate_text(gate: object) -> str | None:
    return json.dumps(gate) if isinstance(gate, dict) else None


def surface_rows(memory: Memory) -> Iterator[tuple[object, ...]]:
    for surface in memory.surfaces:
        rule = (RUNGS.index(surface.at), gate_text(surface.gate))
        is_glob = surface.on in _GLOB_EVENTS
        patterns = list(surface.match)
        if is_glob:
            patterns = [pattern for written in surface.match for pattern in globs.expand(written)]
        exclusions = "\n".join(pattern for pattern in patterns if pattern.startswith("!"))
        for pattern in [pattern for pattern in patterns if not pattern.startswith("!")] or ["*"]:
            yield surface.on, globs.needle(pattern if is_glob else as_typed(pattern)), pattern, exclusions, *rule
