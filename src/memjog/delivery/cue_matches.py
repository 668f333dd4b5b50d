"""What is matched whole: a path or command cue as a glob, a file that a memory names, and a short phrase."""

from __future__ import annotations

from zlib import crc32

from memjog.index import cues

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.index.catalog import Catalog
    from memjog.rules.calls import Call
    from memjog.rules.files import Files

Matches = dict[str, set[int]]
"""The memories that match, by the reason in words. A reason quotes the memory, and never the event."""

_MOST_PATHS_IN_A_TEXT = 20
_BETWEEN_PARTS = dict.fromkeys(map(ord, "/\\'\"`*?"), " ")


def candidates_of(catalog: Catalog, call: Call) -> list[cues.Candidate]:
    """What a call that has run may match, told with no parsing."""
    if not (call.line or call.named_reads or call.named_writes):
        return []
    text = call.path_text.casefold()
    found = cues.candidates(catalog, (cues.PATH, cues.NAMED), text)
    found = [(id, kind, path) for id, kind, path in found if _has_every_part(text, path)]
    return found + cues.candidates(catalog, (cues.COMMAND,), call.command_text) if call.line else found


def of_call(call: Call, found: Sequence[cues.Candidate]) -> tuple[Matches, Matches]:
    """By what a call has run or changed, and by the files that it has only read or named."""
    if not found:
        return {}, {}
    from memjog.memory import globs

    matches: Matches = {}
    for id, kind, cue in found:
        if kind == cues.COMMAND and any(globs.first_match([cue], c.forms, globs.match_command) for c in call.commands):
            matches.setdefault(f"a command matches its cue `{cue}`", set()).add(id)
    changed = _names(call.files, [change.path for change in call.changes])
    read = _names(call.files, call.read_paths)
    by_action = matches | _path_cues(found, changed) | _named(found, changed)
    return by_action, _path_cues(found, read + _names(call.files, paths_in(call.command_text))) | _named(found, read)


def of_paths(catalog: Catalog, files: Files, paths: Sequence[str]) -> Matches:
    names = _names(files, paths)
    found = cues.candidates(catalog, (cues.PATH, cues.NAMED), "\n".join(names)) if names else []
    return _path_cues(found, names) | _named(found, names)


def of_keywords(catalog: Catalog, prompt: str) -> Matches:
    """The short phrases of which the prompt has every word."""
    from memjog.index.terms import terms  # a tool call has no need of the stemmer

    said = set(terms(prompt)[0])
    matches: Matches = {}
    for id, cue in cues.keyword_candidates(catalog, said):
        if said.issuperset(terms(cue)[0]):
            matches.setdefault(f"the prompt matches its cue `{cue}`", set()).add(id)
    return matches


def paths_in(text: str) -> list[str]:
    """The first of the words that look like paths."""
    words = (word.strip("`'\"()<>,;:!?@").rstrip(".") for word in text.split())
    paths = dict.fromkeys(word for word in words if ("/" in word or "." in word) and "://" not in word)
    return list(paths)[:_MOST_PATHS_IN_A_TEXT]


def reasons(matches: Matches, id: int) -> list[str]:
    return [reason for reason, ids in matches.items() if id in ids]


def marks(by_action: Matches, by_reading: Matches) -> set[int]:
    """A number for each memory and way in which it has matched."""
    ways = [*by_action.items(), *((f"read: {reason}", ids) for reason, ids in by_reading.items())]
    return {crc32(f"{id} {way}".encode(errors="replace")) for way, ids in ways for id in ids}


def _has_every_part(text: str, path: str) -> bool:
    """The folders of a path from the disk's root may be those of another checkout."""
    if "[" in path or path.startswith(("/", "~")):
        return True
    return all(part in text for part in path.casefold().translate(_BETWEEN_PARTS).split())


def _names(files: Files, paths: Sequence[str]) -> list[str]:
    return [name for path in dict.fromkeys(paths) for name in files.names(path)]


def _path_cues(found: Sequence[cues.Candidate], names: Sequence[str]) -> Matches:
    patterns = {cue for _, kind, cue in found if kind == cues.PATH}
    if not patterns:
        return {}
    from memjog.memory.globs import match_path

    fitting = {cue for cue in patterns if any(match_path(cue, name) for name in names)}
    matches: Matches = {}
    for id, kind, cue in found:
        if kind == cues.PATH and cue in fitting:
            matches.setdefault(f"a file matches its cue `{cue}`", set()).add(id)
    return matches


def _named(found: Sequence[cues.Candidate], names: Sequence[str]) -> Matches:
    """A memory may give a file's name with fewer of its folders than the project does, or from the disk's root."""
    matches: Matches = {}
    for id, kind, path in found:
        if kind == cues.NAMED and any(_is_same_file(path, name) for name in names):
            matches.setdefault(f"it names the file `{path.rpartition('/')[2]}`", set()).add(id)
    return matches


def _is_same_file(written: str, name: str) -> bool:
    return f"/{name}".endswith(f"/{written}") or (written.startswith(("/", "~/")) and written.endswith(f"/{name}"))
