"""Finding the files of a scope that have rules. Only those that have changed are opened, and few parsed."""

from __future__ import annotations

import json
import re
from array import array
from bisect import bisect_left, bisect_right

from memjog.errors import MemjogError
from memjog.store.caches import read_checked, tie, write_checked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from memjog.store.reading import Loaded
    from memjog.store.scope import Scan, Scope

_USUAL_BYTES, _MOST_BYTES = 16 << 10, 1 << 20
_SLICE = 4_096
_FRONTMATTER = rb"(?ms)\A.{0,500}?^\W{0,4}?---(.*?)(?:^---|\Z)"
_RULES = rb"""(?m)^(?:[ \t]{0,4}|.*[{,] *)["']?rules["']?[ \t]*:"""
_ON_AN_ACTION = rb"""\bon["']?[ \t]*:\s*["']?(?:write|pre-command)\b"""
_BLOCK = rb"""\bblock\w{0,3}["']?[ \t]*:[ \t]*["']?(?:true|yes|on|1)\b"""


def updated(kept: dict[str, Any], scope: Scope, scan: Scan, path: str) -> dict[str, Any]:
    """The cache entry for this scan, which is also written to `path` if that can be done."""
    # The stamps of all files are apart from the entry, which every tool call reads. The digest ties the two together.
    stamps = array("q", read_checked(f"{path}.stamps"))
    known = stamps if "digest" in kept and sum(stamps) == kept["digest"] else array("q")
    earlier = kept.get("files", {})
    files = {name: file for name, file in earlier.items() if known and scan.stamps.get(name) == file["stamp"]}
    now = array("q", sorted(scan.stamps.values()))
    new = _missing(now, known)
    changed = [name for name, stamp in scan.stamps.items() if stamp in new]
    files |= _read(scope, scan, changed, earlier)
    entry = {**kept, "digest": scan.digest, "folders": scan.folders, "files": dict(sorted(files.items()))}
    tie(path, scope.folder)
    write_checked(f"{path}.stamps", now.tobytes())
    write_checked(f"{path}.json", json.dumps(entry).encode())
    return entry


def _missing(stamps: array[int], known: array[int]) -> set[int]:
    """Both are sorted. They are compared a slice at a time, since a set of them all would take megabytes."""
    missing: set[int] = set()
    for some in (stamps[start : start + _SLICE] for start in range(0, len(stamps), _SLICE)):
        missing |= set(some).difference(known[bisect_left(known, some[0]) : bisect_right(known, some[-1])])
    return missing


def _read(scope: Scope, scan: Scan, changed: list[str], earlier: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Those of the changed files that have rules, or that mean to."""
    heads: dict[str, bytes] = {}
    for name in changed:
        problem = scan.problems.get(name, "")
        try:
            if not problem:
                heads[name] = b"linked" if scope.source else _ruling_frontmatter(scope, name)
        except (OSError, MemjogError) as error:
            problem = str(getattr(error, "strerror", None) or error)
        if problem and any(file == name or (name[-1:] in ("", "/") and file.startswith(name)) for file in earlier):
            fault = f"{scope.path(name)} had rules, and cannot be read: {problem}."
            yield name, _file(scan.stamps[name], [], [fault])
    wanted = [name for name, head in heads.items() if head]
    if not wanted:
        return
    for loaded in scope.load(wanted, {}):
        memories, faults = _entry(scope, loaded, heads[loaded.file])
        if memories or faults:
            yield loaded.file, _file(scan.stamps[loaded.file], memories, faults)


def _file(stamp: int, memories: list[dict[str, Any]], faults: list[str]) -> dict[str, Any]:
    """Its memories stay text until they are wanted. It has `needles` if all its rules are surfaces that remind."""
    file = {"stamp": stamp, "memories": json.dumps(memories), "faults": faults}
    rules = [rule for memory in memories for rule in memory["rules"]]
    if not faults and all("rung" in rule and rule["do"] == "remind" for rule in rules):
        file["needles"] = [needle for rule in rules for needle in rule["match"][2] or [""]]
    return file


def _ruling_frontmatter(scope: Scope, name: str) -> bytes:
    """Roughly the file's frontmatter, if that speaks of rules or blocks, in whatever encoding and however misspelt."""
    with scope.open(name) as file:
        data = file.read(_USUAL_BYTES)  # asking for a megabyte of each small file would double the time
        data += file.read(_MOST_BYTES) if len(data) == _USUAL_BYTES else b""
    data = data.lower().replace(b"\0", b"")
    if b"rules" not in data and b"surfaces" not in data and b"block" not in data:
        return b""
    found = re.match(_FRONTMATTER, data.replace(b"\r", b"\n"))
    head = found[1] if found else b""
    return head if any(re.search(sign, head) for sign in (_RULES, _ON_AN_ACTION, _BLOCK)) else b""


def _entry(scope: Scope, loaded: Loaded, head: bytes) -> tuple[list[dict[str, Any]], list[str]]:
    from memjog.memory.rules import read_rules
    from memjog.rules.compiling import compiled_memory

    memories, faults = [], []
    for memory in loaded.memories:
        faults += [f"{memory.name} ({scope.name}): {fault}" for fault in read_rules(memory.rules)[1]]
        if memory.rules or any(surface.holds for surface in memory.surfaces):
            memories.append(compiled_memory(memory))
    blocks = sum("rung" in rule and rule["do"] == "block" for memory in memories for rule in memory["rules"])
    uncommented = re.sub(rb"(?m)(?:^|\s)#.*|^(?:description|name|title|when):.*", b"", head)
    lacks_rules = re.search(_RULES + rb"\s*(?:-\s|\[?\{)", uncommented) and not any(m.rules for m in loaded.memories)
    if lacks_rules or blocks < len(re.findall(_BLOCK, uncommented)):
        cause = loaded.problem or "`memjog check` says what is wrong with it."
        faults.append(f"A rule or block in {scope.path(loaded.file)} cannot be read. {cause}")
    return memories, faults
