"""The memory as programs see it."""

from __future__ import annotations

import builtins
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

TYPES = ("user", "feedback", "project", "reference")
KINDS = ("preference", "knowledge")
CATEGORIES = ("preferences", "decisions", "architecture", "facts")
RUNGS = ("name", "preview", "content")
OPENING_EVENTS = ("boot", "workspace-open")
HOLDING_EVENTS = ("write", "pre-command")
EVENTS = (*OPENING_EVENTS, "prompt", "read", *HOLDING_EVENTS, "command", "error", "memory-read")


@dataclass(frozen=True)
class Surface:
    """When a memory is delivered, and how much of it."""

    on: str
    match: tuple[str, ...] = ()
    at: str = "preview"
    block: bool = False
    gate: Any = None

    @property
    def holds(self) -> bool:
        return self.on in HOLDING_EVENTS

    def to_json(self) -> dict[str, Any]:
        """The form that frontmatter has, without the keys that say nothing."""
        data: dict[str, Any] = {"on": self.on}
        if self.match:
            data["match"] = self.match[0] if len(self.match) == 1 else list(self.match)
        data["at"] = self.at
        if self.block:
            data["block"] = True
        if self.gate is not None:
            data["gate"] = self.gate
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Surface:
        match = data.get("match", ())
        return cls(**{**data, "match": (match,) if isinstance(match, str) else tuple(match)})


@dataclass(frozen=True)
class Memory:
    """One Markdown file. Times are text, as the file has them, and empty when it has none."""

    name: str
    title: str
    scope: str
    description: str
    type: str
    kind: str
    path: str
    revision: str
    preview: str
    body: str = ""
    when: str = ""
    surfaces: tuple[Surface, ...] = ()
    gate: Any = None
    ambient: bool = True
    pinned: bool = False
    origin: dict[str, Any] = field(default_factory=dict)
    created: str = ""
    updated: str = ""
    verified: str = ""
    expires: str = ""
    superseded_by: str = ""
    index_line: str = ""
    """What another tool's MEMORY.md said of it, where that was not just its description."""
    source: str = ""
    """The tool that it is linked from, if it is."""
    shadowed: bool = False
    trusted: bool = True
    warnings: tuple[str, ...] = ()
    """What a reader should know: a flaw in the file, a cited file that is gone, a redacted secret."""
    cues: tuple[str, ...] = field(default=(), kw_only=True)
    """Phrases, paths and commands that should bring it to mind. They serve jogs and search, and are never delivered."""
    rules: tuple[Any, ...] = field(default=(), kw_only=True)
    """As the file has them: maps with `on`, `match` and so on. `warnings` names any that is off."""
    passage_gone: bool = field(default=False, kw_only=True)
    """Its text has left the file that it restates, so it is not in force."""
    restates: str = field(default="", kw_only=True)
    """The instruction file of which its text is a passage. It is in force only while that stands there."""
    always_ambient: bool = field(default=False, kw_only=True, compare=False, repr=False)
    """Its file says `ambient: true` or pins it, so it is ambient whatever the setting. Only the index reads this."""

    @property
    def category(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def passage(self) -> str:
        """What must stand in the file that it restates."""
        return self.body if self.restates else ""

    def to_json(self, *, body: bool = True) -> dict[str, Any]:
        data = {key: value for key, value in vars(self).items() if key != "always_ambient" and (body or key != "body")}
        surfaces = [surface.to_json() for surface in self.surfaces]
        lists = {
            "surfaces": surfaces,
            "warnings": list(self.warnings),
            "cues": list(self.cues),
            "rules": list(self.rules),
        }
        return data | {"category": self.category, **lists}

    @classmethod
    def from_json(cls: builtins.type[Memory], data: Mapping[str, Any]) -> Memory:
        """Keys that this version does not know are passed over."""
        known = {key: data[key] for key in cls.__dataclass_fields__ if key in data}
        known["surfaces"] = tuple(map(Surface.from_json, data.get("surfaces", ())))
        known |= {key: tuple(data.get(key, ())) for key in ("warnings", "cues", "rules")}
        return cls(**known)


def default_type(name: str) -> str:
    return "feedback" if name.lower().startswith("preferences/") else "project"


def default_kind(name: str, type: str) -> str:
    return "preference" if "feedback" in (type, default_type(name)) else "knowledge"
