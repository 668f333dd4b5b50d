"""Keeping, through an edit, what its author was never shown: redacted values, and surfaces or keys that were not read.

A front shows a memory as `reading` gives it and sends back what its form holds, so it cannot return the rest.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any

from memjog.memory.document import Document, trim
from memjog.memory.record import Memory
from memjog.memory.surfaces import read_surfaces
from memjog.memory.text import counted
from memjog.memory.values import map_texts
from memjog.redaction import MARKER, find_secrets, redact
from memjog.store.draft import Draft

_SURFACE_KEYS = ("on", "match", "at", "block", "gate")


@dataclass(frozen=True)
class MergedText:
    """`spared` counts the secrets in the new text that stay, because the file had them on those very lines."""

    text: str
    spared: int = 0
    notes: tuple[str, ...] = ()


def kept_in(
    draft: Draft, typed: str | None, old: bytes, before: Memory, *, by_person: bool
) -> tuple[Draft, MergedText]:
    """The clean draft with what it would drop unknowingly put back. `typed` is its content before redaction."""
    same: dict[str, Any] = {}
    for key in ("title", "description", "when", "gate"):
        real, given = getattr(before, key), getattr(draft, key)
        if given != real and given == _shown(real):
            same[key] = None
    merged = MergedText("")
    if draft.content is not None and typed is not None:
        merged = with_real_values(trim(typed), before.body, by_person=by_person)
        same["content"] = trim(merged.text)
    if draft.cues:
        real_cues = {_shown(cue): cue for cue in before.cues}
        same["cues"] = [real_cues.get(cue, cue) for cue in draft.cues]
    if draft.rules:
        same["rules"] = _rules(draft.rules, before.rules)
    if draft.surfaces is not None:
        same["surfaces"], unread = _surfaces(list(draft.surfaces), Document(old).fields.get("surfaces"))
        if unread:
            note = f"The file still has {counted(unread, 'surface')} that cannot be read. `memjog check` says why."
            merged = replace(merged, notes=(*merged.notes, note))
    return replace(draft, **same), merged


def with_real_values(new: str, old: str, *, by_person: bool) -> MergedText:
    """The new text, redacted, except that each line that is as the old text had or showed it keeps its real value."""
    clean = redact(new)[0]
    if MARKER not in clean or not find_secrets(old):
        return MergedText(clean)
    real, shown = _lines(old)
    typed, lines = _lines(new)
    hidden = {number for number, line in enumerate(real) if line != shown[number]}
    spared, marked = 0, {number for number, line in enumerate(typed) if MARKER in line}
    for was, now in _aligned(shown, list(lines)):
        if was in hidden and typed[now].rstrip() in (real[was].rstrip(), shown[was].rstrip()):
            spared += lines[now].count(MARKER) - typed[now].count(MARKER)
            lines[now] = real[was].rstrip() + typed[now][len(typed[now].rstrip()) :]
            hidden.remove(was)
            marked.discard(now)
    text, lost = "\n".join(lines), bool(hidden and marked)
    # A value may count as a secret only by the lines around it, and taking those away must not show it to a model.
    if not by_person and redact(text)[0] != clean:
        text, spared, lost = clean, 0, True
    note = f"A changed line now says {MARKER} where the file had the real value. `memjog undo` brings that back."
    return MergedText(text, spared, (note,) if lost else ())


def _lines(text: str) -> tuple[list[str], list[str]]:
    """The lines as they are and as they are shown. Those that one secret spans count as one."""
    real, position = [""], 0
    for start, end, _ in [*find_secrets(text), (len(text), len(text), "")]:
        first, *more = text[position:start].split("\n")
        real[-1:] = [real[-1] + first, *more]
        real[-1] += text[start:end]
        position = end
    shown = redact(text)[0].split("\n")
    return (real, shown) if len(real) == len(shown) else ([text], ["\n".join(shown)])


def _aligned(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The numbers of equal lines that hold the marker. Their neighbours tell like ones apart; moved ones come last."""
    old, new = [line.rstrip() for line in old], [line.rstrip() for line in new]
    blocks = SequenceMatcher(None, old, new).get_matching_blocks()
    in_place = {now + step: was + step for was, now, size in blocks for step in range(size)}
    moved: dict[str, list[int]] = {}
    for was in sorted(set(range(len(old))) - set(in_place.values()), reverse=True):
        moved.setdefault(old[was], []).append(was)
    for now, line in enumerate(new):
        if MARKER in line and (now in in_place or moved.get(line)):
            yield in_place[now] if now in in_place else moved[line].pop(), now


def _surfaces(given: list[Any], written: object) -> tuple[list[Any] | None, int]:
    """The surfaces to write, or None if they are as written, and how many of them cannot be read."""
    entries: list[Any] = written if isinstance(written, list) else [written] if written else []
    read = {n: surface.to_json() for n, entry in enumerate(entries) for surface in read_surfaces([entry])[0]}
    shown = {number: _shown(surface) for number, surface in read.items()}
    result = list(given)
    for now, was in _paired(given, shown).items():
        if given[now] == shown[was]:
            result[now] = entries[was]
        else:
            untouched = {key: read[was][key] for key, value in given[now].items() if value == shown[was].get(key)}
            unknown = {key: value for key, value in entries[was].items() if str(key).lower() not in _SURFACE_KEYS}
            result[now] = given[now] | untouched | unknown
    for number in sorted(set(range(len(entries))) - read.keys()):
        result.insert(number, entries[number])
    return None if result == entries else result, len(entries) - len(read)


def _rules(given: Sequence[Mapping[str, Any]], written: Sequence[Any]) -> list[dict[str, Any]]:
    """The given rules, in which each example or gate that is as it was shown has its real values again."""
    parts = []
    for rule in written:
        if isinstance(rule, Mapping):
            for value in rule.values():
                parts += value if isinstance(value, list) else [value]
    hidden = [(_shown(real), real) for real in parts if _shown(real) != real]

    def restored(value: Any) -> Any:
        if pair := next((pair for pair in hidden if pair[0] == value), None):
            hidden.remove(pair)
            return pair[1]
        return [restored(item) for item in value] if isinstance(value, list) else value

    return [{key: restored(value) for key, value in rule.items()} for rule in given]


def _paired(given: Sequence[Mapping[str, Any]], shown: Mapping[int, Mapping[str, Any]]) -> dict[int, int]:
    """For each given surface, the shown one that it is an edit of, if any: the likest that is still free."""
    pairs: dict[int, int] = {}
    likenesses: list[tuple[str, ...]] = [_SURFACE_KEYS, ("on", "match"), ("match",), ("on",)]
    if len(given) == len(shown):
        likenesses.append(())  # what is left is paired in order
    for keys in likenesses:
        for now, surface in enumerate(given):
            for was, other in shown.items():
                if now not in pairs and was not in pairs.values() and all(surface.get(k) == other.get(k) for k in keys):
                    pairs[now] = was
    return pairs


def _shown(value: Any) -> Any:
    return map_texts(value, redact)[0]
