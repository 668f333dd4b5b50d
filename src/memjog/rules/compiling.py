"""From rules as they are written to data that the hook can judge by without parsing anything."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from memjog.index.rows import edition_of, gate_text
from memjog.memory import globs
from memjog.memory.parsing import expiry, revision_of
from memjog.memory.record import Memory, Surface
from memjog.memory.rules import read_rules
from memjog.rules.rule import Rule, RuleMemory
from memjog.store.scope import Scope

_LONGEST_BODY = 20_000
_ABOUT_PATHS = ("write", "pre-read", "read", "wrote")


def compiled(rule: Mapping[str, Any]) -> dict[str, Any]:
    """What `Rule` takes, for a rule in its plain form. It can be kept as JSON."""
    data = {key: value for key, value in rule.items() if key not in ("breaks", "keeps")}
    data |= {"key": _key(data), "match": _patterns(rule.get("match", ()), rule["on"])}
    for key in data.keys() & {"after", "unless"}:
        steps = [(kind, each) for kind, patterns in rule[key] for each in _by_command(kind, patterns)]
        data[key] = [(kind, _key([kind, patterns]), _patterns(patterns, kind)) for kind, patterns in steps]
    return data | {"gate": gate_text(rule.get("gate"))}


def compiled_memory(memory: Memory) -> dict[str, Any]:
    """The `facts` that `RuleMemory` takes, and the `rules`. It can be kept as JSON."""
    from_surfaces = [_as_rule(surface) for surface in memory.surfaces if surface.holds]
    rules = [compiled(rule) for rule in [*read_rules(memory.rules)[0], *from_surfaces]]
    gives_content = any(rule["rung"] == "content" for rule in from_surfaces)
    facts = {
        "name": memory.name,
        "revision": memory.revision,
        "edition": edition_of(memory),
        "rules_key": _key([rule["key"] for rule in rules]),
        "preview": memory.preview,
        "body": memory.body[:_LONGEST_BODY] if gives_content else "",
        "has_more": memory.body.strip() not in ("", memory.preview),
        "superseded": memory.superseded_by,
        "expires": expiry(memory.expires) if memory.expires else None,
        "gate": gate_text(memory.gate),
        "restates": memory.restates,
        "passage": memory.passage,
    }
    return {"facts": {key: value for key, value in facts.items() if value}, "rules": rules}


def rules_of(memory: Memory, scope: Scope) -> list[Rule]:
    data = compiled_memory(memory)
    carrier = RuleMemory(scope, **data["facts"])
    return [Rule(rule, carrier) for rule in data["rules"]]


def unsaved_rules(written: Iterable[object], scope: Scope, name: str) -> list[Rule]:
    """Those that are in order, of rules that no memory has yet."""
    carrier = RuleMemory(scope, name)
    return [Rule(compiled(rule), carrier) for rule in read_rules(written)[0]]


def _as_rule(surface: Surface) -> dict[str, Any]:
    """An agent reads nothing before it acts unless it is stopped, so a surface on an action is a rule."""
    do = "block" if surface.block else "remind"
    return {"on": surface.on, "do": do, "match": surface.match, "gate": surface.gate, "rung": surface.at}


def _by_command(kind: str, patterns: Sequence[str]) -> list[Sequence[str]]:
    """A failure cancels only that command's own pass, so each of several is a step by itself."""
    exclusions = [pattern for pattern in patterns if pattern.startswith("!")]
    apart: list[Sequence[str]] = [[pattern, *exclusions] for pattern in patterns if pattern not in exclusions]
    return apart if kind == "passed" and apart else [patterns]


def _patterns(written: Sequence[str], kind: str) -> tuple[Sequence[str], list[str], list[str]]:
    if kind == "said":  # these are regular expressions
        return written, [], []
    unfolded = [glob for pattern in written for glob in globs.expand(pattern)]
    if kind in _ABOUT_PATHS:
        unfolded = [re.sub(r"(?<![^!])~(?=/)", lambda _: os.path.expanduser("~"), glob, count=1) for glob in unfolded]
    return written, unfolded, [globs.needle(glob) for glob in unfolded if not glob.startswith("!")]


def _key(value: object) -> str:
    return revision_of(json.dumps(value, sort_keys=True).encode())[:12]
