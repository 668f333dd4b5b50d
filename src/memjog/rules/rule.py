"""A rule, ready to be judged by, and the memory that carries it."""

from __future__ import annotations

from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from memjog.store.scope import Scope


class Patterns:
    """Globs with their braces unfolded. Whatever they match holds one of the `needles`, which is quicker to test."""

    __slots__ = ("globs", "needles", "written")

    def __init__(self, written: Sequence[str], globs: Sequence[str], needles: Sequence[str]) -> None:
        self.written, self.globs, self.needles = written, globs, needles

    def may_match(self, folded_text: str) -> bool:
        return not self.needles or any(map(folded_text.__contains__, self.needles))


class RuleStep:
    """Something that may have happened. `key` stands for it in a run's state, which so holds no command or prompt."""

    __slots__ = ("key", "kind", "patterns")

    def __init__(self, kind: str, key: str, patterns: Sequence[Sequence[str]]) -> None:
        self.kind, self.key, self.patterns = kind, key, Patterns(*patterns)


class RuleMemory:
    """A memory that has rules, with all that judging and refusing need of it.

    `gate` is JSON text, `rules_key` stands for all of its rules, and `body` is kept only if a surface is to give it.
    The rest are as in `Card`.
    """

    revision = edition = rules_key = preview = body = superseded = restates = passage = ""
    has_more = False
    """Whether its text says more than its preview."""
    expires: float | None = None
    gate: str | None = None

    def __init__(self, scope: Scope, name: str, **facts: Any) -> None:
        self.scope, self.name = scope, name
        vars(self).update(facts)

    @property
    def mark(self) -> int:
        """Stands for it in a run's state, through any edit."""
        return checksum(f"{self.scope.name} {self.scope.project} {self.name}")

    @property
    def likeness(self) -> int:
        """Stands for it through any move."""
        return checksum(f"{self.rules_key} {self.preview}")


class Rule:
    """Made from what `compiling.compiled` gives. One that was written as a surface has that surface's `rung`."""

    __slots__ = ("after", "change", "content", "do", "gate", "key", "lacks", "match", "memory", "on", "rung", "unless")

    def __init__(self, data: Mapping[str, Any], memory: RuleMemory) -> None:
        self.memory = memory
        self.key: str = data["key"]
        self.on: str = data["on"]
        self.do: str = data["do"]
        if memory.scope.on_trial and self.do in ("block", "ask"):
            self.do = "remind"
        self.match = Patterns(*data["match"])
        self.content: str = data.get("content", "")
        self.lacks: str = data.get("lacks", "")
        self.change: Sequence[str] = data.get("change", ())
        self.after = [RuleStep(*step) for step in data.get("after", ())]
        self.unless = [RuleStep(*step) for step in data.get("unless", ())]
        self.gate: str | None = data.get("gate")
        self.rung: str = data.get("rung", "")

    @property
    def mark(self) -> int:
        """Stands for it in a run's state."""
        return checksum(f"{self.memory.mark} {self.key}")

    @property
    def only_shows(self) -> bool:
        """Whether it is a surface that reminds, which demands nothing and only has its memory read."""
        return bool(self.rung) and self.do == "remind"

    @property
    def steps(self) -> list[RuleStep]:
        return self.after + self.unless

    @property
    def has_steps(self) -> bool:
        return bool(self.after or self.unless)

    @property
    def needs_only_text(self) -> bool:
        """Whether a file's text before and after is enough to judge by, so that a diff can be."""
        return self.on == "write" and bool(self.content or self.lacks) and not self.has_steps


def checksum(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))
