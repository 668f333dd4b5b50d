"""crouter's documents: both of its schemas as surfaces, and its gates in memjog's fields."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from memjog.errors import InvalidError
from memjog.formats.entry import SourceEntry, SourceFile
from memjog.formats.grammars import indexes, topics
from memjog.formats.grammars.rules import patterns
from memjog.memory import gates
from memjog.memory.document import Damage, Document
from memjog.memory.record import OPENING_EVENTS, RUNGS, Memory
from memjog.memory.rules import as_written
from memjog.memory.surfaces import flaws_of, read_surfaces

if TYPE_CHECKING:
    from memjog.formats.writing import ExportFiles

_FIELDS = {"kind": "agent", "orchestration.depth": "depth"}
_VISIBILITY = {"boot": "system-prompt-visibility", "read": "file-read-visibility"}
_EVERY_FILE = "./**"


def read(file: SourceFile) -> list[SourceEntry]:
    if file.leaf == "MEMORY.md":
        return indexes.read(file)
    document, memory = topics.opened(file)
    if faults := [fault for fault in document.faults if fault.damage is Damage.STRAY_TEXT]:  # it may be a gate
        raise InvalidError(str(faults[0]))
    fields = document.fields
    entry = topics.entry_of(file, document, replace(memory, surfaces=(), gate=None, warnings=()))
    surfaces, entry.warnings = read_surfaces(_newer(fields.get("surfaces")) + _older(file, fields))
    file.warnings += [fault.sentence for fault in document.faults]
    lost: list[str] = []
    surfaces = [replace(s, gate=_our_gate(s.gate, lost)) for s in surfaces if s.gate != {} and memory.gate != {}]
    entry.warnings += [flaw for surface in surfaces for flaw in flaws_of(surface)]
    gate, extra = _our_gate(memory.gate if isinstance(memory.gate, dict) else None, lost), entry.fields["extra"]
    if not (lost or entry.warnings or memory.gate == {}):
        for key in ("source-surfaces", "applies-to", *_VISIBILITY.values()):
            extra.pop(key, None)
    elif memory.gate is not None:
        extra["source-gate"] = memory.gate
    entry.warnings += [
        f"memjog cannot test `{field}`, so its gate holds without that." for field in dict.fromkeys(lost)
    ]
    if fields.get("read-when"):
        entry.warnings.append("memjog has nothing like `read-when`; give it a `read` surface instead.")
    is_preference = memory.kind == "preference" and "type" not in fields
    entry.fields |= {"surfaces": [s for s in surfaces if not flaws_of(s)] or None, "gate": gate, "ambient": False}
    entry.fields |= {"kind": memory.kind, "type": "feedback" if is_preference else memory.type}
    entry.fields["description"] = entry.fields["description"] or memory.when or None
    return [entry]


def _newer(value: object) -> list[Any]:
    """crouter lets an entry leave out `match`, to mean everything, and has a rung `none`, which delivers nothing."""
    entries: list[Any] = []
    for given in as_written(value):
        entry = {key.lower(): item for key, item in given.items()} if isinstance(given, dict) else {}
        on = str(entry.get("on")).lower()
        if on not in OPENING_EVENTS and not entry.get("match"):
            entry["match"] = _EVERY_FILE if on == "read" else "*"
        if str(entry.get("at") or "").lower() != "none":
            entries.append(entry)
    return entries


def _older(file: SourceFile, fields: Mapping[str, Any]) -> list[Any]:
    entries: list[dict[str, Any]] = []
    for on, key in _VISIBILITY.items():
        rung = min([_rung(fields[key]), *_caps(file, key)]) if key in fields else -1
        if rung < 0:
            continue
        globs = patterns(fields.get("applies-to"))
        if on == "boot":
            entries.append({"on": on, "at": RUNGS[rung]})
        elif globs or not fields.get("read-when"):
            entries.append({"on": on, "match": globs or _EVERY_FILE, "at": RUNGS[rung]})
    return entries


def _rung(value: object) -> int:
    return RUNGS.index(str(value).lower()) if str(value).lower() in RUNGS else -1


def _caps(file: SourceFile, key: str) -> list[int]:
    """In the older schema, a folder's INDEX.md limits the rung of all that is under it."""
    names = [f"{folder}INDEX.md" for folder in file.folders[1:]]
    for name in names:
        if name not in file.shared:
            try:
                file.shared[name] = Document(file.other(name).data()).fields
            except (OSError, InvalidError):  # none, or one that is reported when it is read itself
                file.shared[name] = {}
    return [_rung(file.shared[name][key]) for name in names if key in file.shared[name]]


def _our_gate(gate: object, lost: list[str]) -> Any:
    """The gate in our fields. A test that cannot be made is added to `lost`, and taken to hold."""
    if isinstance(gate, list):
        return list(filter(None, (_our_gate(item, lost) for item in gate))) or None
    if not isinstance(gate, dict):
        return None
    ours = {}
    for key, value in _flattened(gate).items():
        before, field = len(lost), _FIELDS.get(key, key)
        test = _our_gate(value, lost) if key in ("all", "any", "not") else value
        if key == "all" and not test:
            continue
        if key != "all" and len(lost) > before:
            continue  # what is left of an `any` or a `not` would be stricter than the whole
        if gates.faults({field: test}):
            lost.append(key)
        else:
            ours[field] = test
    return ours or None


def _flattened(gate: dict[str, Any]) -> dict[str, Any]:
    nested = gate.get("orchestration")
    if not isinstance(nested, dict):
        return gate
    rest = {key: value for key, value in gate.items() if key != "orchestration"}
    return rest | {f"orchestration.{key}": value for key, value in nested.items()}


def their_gate(gate: Any, memory: Memory, output: ExportFiles) -> Any:
    if isinstance(gate, list):
        return [their_gate(part, memory, output) for part in gate]
    if not isinstance(gate, dict):
        return gate
    names, theirs = {ours: name for name, ours in _FIELDS.items()}, {}
    for key, value in gate.items():
        if key in gates.FIELDS and key not in names:
            output.note(memory, f"crouter's gates have no field `{key}`, and take it to be missing")
        theirs[names.get(key, key)] = their_gate(value, memory, output) if key in ("all", "any", "not") else value
    return theirs
