"""What came of asking for a change."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from memjog.memory.record import Memory
from memjog.memory.text import counted

Status = Literal["created", "updated", "unchanged", "moved", "deleted", "proposed", "declined"]

_SENTENCES = {
    "created": "Saved {name} in {scope}.",
    "updated": "Updated {name} in {scope}.",
    "unchanged": "Already saved as {name} in {scope}.",
    "moved": "Moved to {name} in {scope}.",
    "deleted": "Forgot {name} in {scope}.",
    "proposed": "Nothing has changed yet: {name} in {scope} waits for the person's approval in `memjog review`.",
    "declined": "Nothing was changed: the person declined this for {name} in {scope}.",
}
_ON_TRIAL = "On trial in this project: {name} in {scope} waits for the person's approval in `memjog review`."
_NEAREST = "The nearest memories follow. If the new one repeats or reverses one of them, {way}."
_BY_THE_TOOL = "call save_memory with the new one's `name` and `replaces`"


@dataclass(frozen=True)
class Neighbour:
    """Another memory, in one line."""

    name: str
    scope: str
    preview: str


@dataclass(frozen=True)
class Outcome:
    """`memory` is the memory as it now is, would be if approved, or was before it was deleted."""

    status: Status
    memory: Memory
    redactions: int = 0
    similar: tuple[str, ...] = ()
    """The names of other memories that say nearly the same."""
    proposal: str = ""
    notes: tuple[str, ...] = ()
    on_trial: bool = field(default=False, kw_only=True)
    """It is a proposal that reaches this project's agents while it waits."""
    nearest: tuple[Neighbour, ...] = field(default=(), kw_only=True)
    """For a new memory, the three others that are nearest to it, of those that share a word with it."""
    kept_rules: tuple[str, ...] = field(default=(), kw_only=True)
    """For a change of text, a sentence for each rule that the memory had and still has."""
    replay: tuple[str, ...] = field(default=(), kw_only=True)
    """For an agent that saves a rule, lines on what that would have done in past conversations."""

    @property
    def name(self) -> str:
        return self.memory.name

    @property
    def scope(self) -> str:
        return self.memory.scope

    @property
    def path(self) -> str:
        return self.memory.path

    @property
    def revision(self) -> str:
        return self.memory.revision

    @property
    def message(self) -> str:
        """What happened, in sentences, for a person or a model."""
        opening = _ON_TRIAL if self.on_trial else _SENTENCES[self.status]
        sentences = [opening.format(name=self.name, scope=self.scope), *self.notes]
        if self.kept_rules:
            sentences.append(f"It still carries {counted(len(self.kept_rules), 'rule')}: {' '.join(self.kept_rules)}")
            sentences.append("If the new text says otherwise, change or remove that (`rules: []`, `edit --no-rules`).")
        if self.redactions:
            sentences.append(f"{counted(self.redactions, 'secret')} redacted.")
        if self.similar:
            sentences.append(f"It is close to {', '.join(self.similar)}; if they say one thing, keep one.")
        return " ".join(sentences)

    def evidence(self, way: str = _BY_THE_TOOL) -> Iterator[str]:
        """Lines by which whoever saved it can tell whether they did well. `way` says how to replace another."""
        yield from self.replay
        if self.nearest:
            yield _NEAREST.format(way=way)
        for other in self.nearest:
            yield f"- {other.name} ({other.scope}): {other.preview}"

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {
            "status": self.status,
            "redactions": self.redactions,
            "similar": list(self.similar),
            "proposal": self.proposal,
            "notes": list(self.notes),
            "on_trial": self.on_trial,
            "nearest": [asdict(other) for other in self.nearest],
            "kept_rules": list(self.kept_rules),
            "replay": list(self.replay),
            "message": self.message,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Outcome:
        return cls(
            data["status"],
            Memory.from_json(data),
            data["redactions"],
            tuple(data["similar"]),
            data["proposal"],
            tuple(data["notes"]),
            on_trial=data.get("on_trial", False),
            nearest=tuple(Neighbour(**other) for other in data.get("nearest", ())),
            kept_rules=tuple(data.get("kept_rules", ())),
            replay=tuple(data.get("replay", ())),
        )
