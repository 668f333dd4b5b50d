"""What came of asking for a change."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from memjog.memory.record import Memory
from memjog.memory.text import counted

Status = Literal["created", "updated", "unchanged", "moved", "deleted", "proposed", "declined"]

_SENTENCES = {
    "created": "Saved {name} in {scope}.",
    "updated": "Replaced {name} in {scope}.",
    "unchanged": "Already saved as {name} in {scope}.",
    "moved": "Moved to {name} in {scope}.",
    "deleted": "Forgot {name} in {scope}.",
    "proposed": "Nothing has changed yet: {name} in {scope} waits for the person's approval in `memjog review`.",
    "declined": "Nothing was changed: the person declined this for {name} in {scope}.",
}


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
        """The whole outcome in sentences, for a person or a model."""
        sentences = [_SENTENCES[self.status].format(name=self.name, scope=self.scope), *self.notes]
        if self.redactions:
            sentences.append(f"{counted(self.redactions, 'secret')} redacted.")
        if self.similar:
            sentences.append(f"It is close to {', '.join(self.similar)}; if they say one thing, keep one.")
        return " ".join(sentences)

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {
            "status": self.status,
            "redactions": self.redactions,
            "similar": list(self.similar),
            "proposal": self.proposal,
            "notes": list(self.notes),
            "message": self.message,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Outcome:
        similar, notes = tuple(data["similar"]), tuple(data["notes"])
        return cls(data["status"], Memory.from_json(data), data["redactions"], similar, data["proposal"], notes)
