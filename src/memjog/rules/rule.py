"""A rule, ready to be judged by, and the memory that carries it."""

from __future__ import annotations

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
    """Something that may have happened. `key` stands for it in a run's state, which so holds no command or path."""

    __slots__ = ("key", "kind", "patterns")

    def __init__(self, kind: str, key: str, patterns: Sequence[Sequence[str]]) -> None:
        self.kind, self.key, self.patterns = kind, key, Patterns(*patterns)


class Guard:
    """A memory that has rules or blocks, with all that a refusal needs of it. `gate` is JSON text.

    `body` is kept only if a block is to give it.
    """

    __slots__ = ("body", "expires", "gate", "name", "passage", "preview", "restates", "revision", "scope", "superseded")

    def __init__(
        self,
        scope: Scope,
        name: str,
        revision: str = "",
        preview: str = "",
        body: str = "",
        superseded: str = "",
        expires: float | None = None,
        gate: str | None = None,
        restates: str = "",
        passage: str = "",
    ) -> None:
        self.restates, self.passage = restates, passage
        self.scope, self.name, self.revision, self.preview, self.body = scope, name, revision, preview, body
        self.superseded, self.expires, self.gate = superseded, expires, gate


class Rule:
    """Made from what `compiling.compiled` gives. A surface with `block: true` is a rule too, and has a `rung`."""

    __slots__ = ("after", "change", "content", "do", "gate", "guard", "key", "lacks", "match", "on", "rung", "unless")

    def __init__(self, data: Mapping[str, Any], guard: Guard) -> None:
        self.guard = guard
        self.key: str = data["key"]
        self.on: str = data["on"]
        self.do: str = data["do"]
        self.match = Patterns(*data["match"])
        self.content: str = data.get("content", "")
        self.lacks: str = data.get("lacks", "")
        self.change: Sequence[str] = data.get("change", ())
        self.after = [RuleStep(*step) for step in data["after"]] if "after" in data else []
        self.unless = [RuleStep(*step) for step in data["unless"]] if "unless" in data else []
        self.gate: str | None = data.get("gate")
        self.rung: str = data.get("rung", "")

    @property
    def has_steps(self) -> bool:
        return bool(self.after or self.unless)

    @property
    def needs_only_text(self) -> bool:
        """Whether a file's text before and after is enough to judge by, so that a diff can be."""
        return self.on == "write" and bool(self.content or self.lacks) and not self.has_steps
