"""A memory as the hook sees it: one row of the index, with no file opened."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memjog.store.scope import Scope

PINNED, PERSON, PREFERENCE, KNOWLEDGE = range(4)
"""The tiers, in the order of the briefing."""

COLUMNS = (
    "id, folder, name, key, revision, preview, type, kind,"
    " tier, ambient, listed, updated, recency, length, gate, expires, superseded, edition, phrases, original,"
    " always_ambient, restates, passage"
)


class Card:
    """`key` is the folded name, and `length` the body's. A MEMORY.md's own notes are not `listed`."""

    __slots__ = ("rank", "scope", *COLUMNS.split(", "))

    id: int
    folder: int
    name: str
    key: str
    revision: str
    """Stands for the file's bytes, as everywhere in memjog."""
    preview: str
    type: str
    kind: str
    tier: int
    ambient: bool
    listed: bool
    updated: float
    recency: float
    """Like `updated`, but in whole seconds: files that are copied or imported together come by the alphabet."""
    length: int
    gate: str | None
    expires: float | None
    superseded: str
    edition: str
    """Stands for what an agent is told of it, which a change to its cues or its name leaves as it is."""
    phrases: int
    """How many of its cues are phrases."""
    original: str | None
    """The file that it restates or, for an imported copy, that it came from."""
    always_ambient: bool
    restates: str
    passage: str

    def __init__(self, row: tuple[Any, ...], scope: Scope, rank: int) -> None:
        self.id, self.folder, self.name, self.key, self.revision, self.preview, self.type, self.kind = row[:8]
        self.tier, self.ambient, self.listed, self.updated, self.recency, self.length = row[8:14]
        self.gate, self.expires, self.superseded, self.edition, self.phrases, self.original = row[14:20]
        self.always_ambient, self.restates, self.passage = row[20:]
        self.scope = scope
        self.rank = rank
        """Its scope's place in the order of precedence; 0 is the narrowest."""

    @property
    def category(self) -> str:
        return self.name.rpartition("/")[0]
