"""A scope's rules, kept parsed in a small file, and checked against the memories on every call.

The index is no part of this. Whatever happens to the file, the answer is the same, only slower.
"""

from __future__ import annotations

import json
import os
from zlib import crc32

from memjog import __version__
from memjog.rules.rule import Rule, RuleMemory
from memjog.store.caches import read_checked
from memjog.store.files import modified_at
from memjog.store.scope import Scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from memjog.store.scope import Scope

    Wakes = Callable[[Sequence[str]], bool]

_FORMAT = f"{__version__} 5"
"""Raise the number when what `compiling` gives changes."""


class Rulebook:
    """`faults` has a sentence for each rule that is written down and is not in force."""

    def __init__(
        self, cache: str, scopes: Iterable[Scope], scans: dict[str, Scan] | None, wakes: Wakes = lambda needles: True
    ) -> None:
        """With `scans` every file is looked at. They are those at hand, by their scope's key, and gain the rest.

        With None, a plain note that gains a rule by an edit in place is missed. There may be thousands of memories
        whose only rules are surfaces that remind, so each of those is left out unless `wakes` accepts its needles.
        """
        self.rules: list[Rule] = []
        self.faults: list[str] = []
        for scope in scopes:
            for file in _awake(_current(cache, scope, scans, wakes), wakes).values():
                self.faults += file["faults"]
                for memory in json.loads(file["memories"]):
                    carrier = RuleMemory(scope, **memory["facts"])
                    self.rules += [Rule(rule, carrier) for rule in memory["rules"]]


def rules_folder(cache: str) -> str:
    return os.path.join(cache, "rules")


def cache_path(cache: str, scope: Scope) -> str:
    """Where the scope's files are, less their endings."""
    return os.path.join(rules_folder(cache), f"{crc32(os.fsencode(scope.key)):08x}")


def _current(cache: str, scope: Scope, scans: dict[str, Scan] | None, wakes: Wakes) -> dict[str, Any]:
    """The scope's `digest`, the times of its `folders`, and its `files` that have rules, each with its `stamp`."""
    digest = scope.digest()
    if digest is None and not scope.source and not modified_at(scope.folder):
        return {}
    path = cache_path(cache, scope)
    kept = json.loads(read_checked(f"{path}.json") or "{}")
    if kept.get("format") != [_FORMAT, scope.key]:
        kept = {}
    scan = scans.get(scope.key) if scans else None
    if scan:
        digest = scan.digest
    if kept and (digest == kept["digest"] or (digest is None and scans is None and _looks_fresh(scope, kept, wakes))):
        return kept  # type: ignore[no-any-return]
    scan = scan or scope.scan()
    if scans is not None:
        scans[scope.key] = scan
    if kept and (kept["digest"], kept["folders"]) == (scan.digest, scan.folders):
        return kept  # type: ignore[no-any-return]
    from memjog.rules import collecting

    return collecting.updated({**kept, "format": [_FORMAT, scope.key]}, scope, scan, path)


def _awake(kept: dict[str, Any], wakes: Wakes) -> dict[str, Any]:
    return {
        name: file for name, file in kept.get("files", {}).items() if "needles" not in file or wakes(file["needles"])
    }


def _looks_fresh(scope: Scope, kept: dict[str, Any], wakes: Wakes) -> bool:
    """Whether no file has come or gone, and none has changed whose rules are wanted."""
    files = _awake(kept, wakes)
    if (scope.source and files) or any(modified_at(at) != time for at, time in kept["folders"].items()):
        return False  # a linked memory's stamp is made of several files, so only a scan gives it
    scan = Scan()
    try:
        for name in files:
            scan.add(name, os.stat(f"{scope.folder}/{name}"))
    except OSError:
        return False
    return all(scan.stamps[name] == file["stamp"] for name, file in files.items())
