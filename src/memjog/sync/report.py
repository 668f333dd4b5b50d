"""What came of a sync."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from memjog.memory.text import counted


@dataclass(frozen=True)
class SyncedMemory:
    """`project` is the id of the project that its scope belongs to, if any."""

    name: str
    scope: str
    project: str
    path: str
    removed: bool = False


@dataclass
class Synced:
    """A MEMORY.md counts as a memory only when the person's own text in it changed."""

    remote: str
    """Without its credentials."""
    received: list[SyncedMemory] = field(default_factory=list)
    sent: list[SyncedMemory] = field(default_factory=list)
    conflicts: list[SyncedMemory] = field(default_factory=list)
    """Each side keeps its version until the person chooses in `review`."""
    refused: list[SyncedMemory] = field(default_factory=list)
    """Not sent, because they hold a secret."""
    notes: list[str] = field(default_factory=list)
    """What else was left out or done, and why."""
    unconfirmed: list[SyncedMemory] = field(default_factory=list)
    """Many files that went missing at once. They stay on the remote until the person says what to do."""

    @property
    def message(self) -> str:
        parts = [
            f"{verb} {_tally(items)}" for verb, items in (("received", self.received), ("sent", self.sent)) if items
        ]
        return f"Synced with {self.remote}: {'; '.join(parts) or 'nothing received or sent'}."

    @property
    def unfinished(self) -> str:
        """What is left for the person to do; empty if nothing is."""
        left = {
            "held back for a secret": self.refused,
            "missing here, and not removed elsewhere": self.unconfirmed,
            "changed on both sides, waiting in `memjog review`": self.conflicts,
        }
        return " ".join(f"{counted(len(items), 'memory')} {why}." for why, items in left.items() if items)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"message": self.message}


def _tally(memories: list[SyncedMemory]) -> str:
    removed = sum(memory.removed for memory in memories)
    counts = {"memory": len(memories) - removed, "removal": removed}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)
