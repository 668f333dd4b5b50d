"""Cues, surfaces and rules for memories that lack them: from their own words, from receipts, and from a model."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from memjog.formats.source import INSTRUCTIONS
from memjog.memory.record import Memory, Surface
from memjog.store.workspace import Workspace
from memjog.suggestions import past_jogs, wording
from memjog.suggestions.asking import Advice

_MOST_PATTERNS = 3


@dataclass(frozen=True)
class Suggestion:
    """What one memory could be given. `revision` is the memory's, as it was read.

    `reasons` has a phrase for each of the `surfaces`. `applied` tells that the surfaces and cues were added.
    Rules never are: `proposal` is the id under which they wait in the inbox.
    """

    name: str
    scope: str
    revision: str
    surfaces: tuple[Surface, ...]
    reasons: tuple[str, ...]
    applied: bool = False
    cues: tuple[str, ...] = ()
    rules: tuple[dict[str, Any], ...] = field(default=(), hash=False)
    proposal: str = ""

    def to_json(self) -> dict[str, Any]:
        lists = {key: list(getattr(self, key)) for key in ("reasons", "cues", "rules")}
        return vars(self) | lists | {"surfaces": [surface.to_json() for surface in self.surfaces]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Suggestion:
        surfaces = tuple(map(Surface.from_json, data["surfaces"]))
        known = data["name"], data["scope"], data["revision"], surfaces, tuple(data["reasons"]), data["applied"]
        return cls(*known, tuple(data.get("cues", ())), tuple(data.get("rules", ())), data.get("proposal", ""))


def suggestions(
    workspace: Workspace, memories: Sequence[Memory], answers: Mapping[tuple[str, str], Advice]
) -> Iterator[Suggestion]:
    """`answers` are the model's, by each memory's scope and name."""
    root = workspace.project.root if workspace.project else ""
    files = wording.cited_files(list(filter(_wants_surfaces, memories)), root)
    jogged = past_jogs.words_by_memory(workspace)
    for memory in memories:
        answer = answers.get((memory.scope, memory.name), Advice())
        proposed = {}
        if _wants_surfaces(memory):
            by_model = [(surface, "the model proposes it") for surface in answer.surfaces]
            proposed = _distinct(
                [*wording.surfaces(memory, root, files), *past_jogs.surfaces(memory, jogged), *by_model]
            )
        if proposed or answer.cues or answer.rules:
            surfaces, reasons = tuple(proposed), tuple(proposed.values())
            yield Suggestion(
                memory.name, memory.scope, memory.revision, surfaces, reasons, cues=answer.cues, rules=answer.rules
            )


def _wants_surfaces(memory: Memory) -> bool:
    """One that is not ambient and has none was set to be read on request only. A host loads its instructions itself."""
    is_instruction = memory.restates or memory.source == INSTRUCTIONS
    return memory.ambient and not (memory.surfaces or memory.rules or is_instruction)


def _distinct(proposed: Iterable[tuple[Surface, str]]) -> dict[Surface, str]:
    """Each surface with its reason, less the patterns that an earlier one has."""
    kept: dict[Surface, str] = {}
    for surface, reason in proposed:
        seen = {pattern for other in kept if other.on == surface.on for pattern in other.match}
        if match := tuple(pattern for pattern in dict.fromkeys(surface.match) if pattern not in seen):
            kept[replace(surface, match=match[:_MOST_PATTERNS])] = reason
    return kept
