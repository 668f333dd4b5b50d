"""From rules as they are written to data that the hook can judge by without parsing anything."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from memjog.memory import globs
from memjog.memory.parsing import expiry, revision_of
from memjog.memory.record import Memory
from memjog.memory.rules import read_rules
from memjog.rules.rule import Guard, Rule
from memjog.store.scope import Scope

_LONGEST_BODY = 20_000


def compiled(rule: Mapping[str, Any]) -> dict[str, Any]:
    """What `Rule` takes, for a rule in its plain form. It can be kept as JSON."""
    data = {key: value for key, value in rule.items() if key not in ("breaks", "keeps")}
    data |= {"key": _key(data), "match": _patterns(rule.get("match", ()), rule["on"])}
    for key in data.keys() & {"after", "unless"}:
        data[key] = [(kind, _key([kind, patterns]), _patterns(patterns, kind)) for kind, patterns in rule[key]]
    return data | {"gate": _gate(rule.get("gate"))}


def compiled_memory(memory: Memory) -> dict[str, Any]:
    """The memory's `guard`, which is `Guard` less its scope, and its `rules`, blocks included."""
    blocks = [
        {"on": surface.on, "do": "block", "match": surface.match, "gate": surface.gate, "rung": surface.at}
        for surface in memory.surfaces
        if surface.block and surface.holds
    ]
    guard = {
        "name": memory.name,
        "revision": memory.revision,
        "preview": memory.preview,
        "body": memory.body[:_LONGEST_BODY] if any(block["rung"] == "content" for block in blocks) else "",
        "superseded": memory.superseded_by,
        "expires": expiry(memory.expires) if memory.expires else None,
        "gate": _gate(memory.gate),
        "restates": memory.restates,
        "passage": memory.passage,
    }
    return {"guard": guard, "rules": [compiled(rule) for rule in [*read_rules(memory.rules)[0], *blocks]]}


def rules_of(memory: Memory, scope: Scope) -> list[Rule]:
    data = compiled_memory(memory)
    guard = Guard(scope, **data["guard"])
    return [Rule(rule, guard) for rule in data["rules"]]


def _patterns(written: Sequence[str], kind: str) -> tuple[Sequence[str], list[str], list[str]]:
    unfolded = [glob for pattern in written for glob in globs.expand(pattern)]
    if kind in ("write", "pre-read", "read", "wrote"):
        unfolded = [re.sub(r"(?<![^!])~(?=/)", lambda _: os.path.expanduser("~"), glob, count=1) for glob in unfolded]
    return written, unfolded, [globs.needle(glob) for glob in unfolded if not glob.startswith("!")]


def _gate(gate: object) -> str | None:
    return json.dumps(gate) if isinstance(gate, dict) else None


def _key(value: object) -> str:
    return revision_of(json.dumps(value, sort_keys=True).encode())[:12]
