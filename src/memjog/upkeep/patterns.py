"""Surfaces that are well formed, and whose patterns match nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from memjog.citations.project_files import ProjectFiles
from memjog.memory import globs
from memjog.upkeep.findings import Fault, Subject


class _Names:
    """Only the names that hold a pattern's needle are tried against it."""

    def __init__(self, names: Sequence[str], matches: Callable[[str, str], bool]) -> None:
        self._names, self._matches = names, matches
        self._by_run: dict[str, list[str]] = {}
        for name in names:
            for part in set(name.casefold().split("/")):
                self._by_run.setdefault(part, []).append(name)
        self._text = "\n".join(self._by_run)
        self._known: dict[str, bool] = {}

    def any_match(self, pattern: str) -> bool:
        if pattern not in self._known:
            self._known[pattern] = any(
                self._matches(form, name)
                for form in globs.expand(pattern)
                for name in self._holding(globs.needle(form))
            )
        return self._known[pattern]

    def _holding(self, needle: str) -> Iterator[str]:
        yield from self._by_run.get(needle, ())
        if needle in self._text:
            yield from (name for part, names in self._by_run.items() if needle in part for name in names)


def idle(subjects: Sequence[Subject], memories: Sequence[str], tree: ProjectFiles | None) -> Iterator[Fault]:
    """`memories` are the names of all that could be read here."""
    patterns = [(s, surface.on, p) for s in subjects for surface in s.memory.surfaces for p in surface.match]
    names = _Names(memories if any(on == "memory-read" for _, on, _ in patterns) else (), globs.match_name)
    for subject, on, pattern in patterns:
        if on in ("pre-command", "command") and re.search(r"^\^| (?:&&|\|\|?|>>?) |[^\\]; ", pattern):
            detail = f"Its `{on}` pattern `{pattern}` never matches: a glob is tried on one simple command at a time."
            yield subject.fault("surface", "warning", detail, "Use a glob for one command, such as `git push*`.")
        elif on == "memory-read" and not names.any_match(pattern):
            detail = f"Its `memory-read` pattern `{pattern}` matches no memory."
            yield subject.fault("surface", "warning", detail, "Correct the pattern.")
    # A memory that holds in every project may be waiting for the files of another.
    paths = [(s, on, pattern) for s, on, pattern in patterns if on in ("read", "write") and s.card.scope.project]
    if tree and paths:
        yield from _idle_paths(paths, tree)


def _idle_paths(patterns: Sequence[tuple[Subject, str, str]], tree: ProjectFiles) -> Iterator[Fault]:
    files = _Names(tree.files, globs.match_path)
    unmatched = [(s, on, p) for s, on, p in patterns if not p.startswith(("/", "~", "..")) and not files.any_match(p)]
    ignored = tree.ignored({_example(pattern) for _, _, pattern in unmatched})
    for subject, on, pattern in unmatched:
        top, slash, _ = _example(pattern).partition("/")
        may_be_created = on == "write" and (not slash or pattern.startswith("*") or tree.exists(top))
        if not (may_be_created or _example(pattern) in ignored):
            detail = f"Its `{on}` pattern `{pattern}` matches no file in the project."
            yield subject.fault("surface", "warning", detail, "Correct the pattern; it starts at the project's root.")


def _example(pattern: str) -> str:
    """A path that the pattern would match."""
    first = next(iter(globs.expand(pattern)), pattern)
    return re.sub(r"\*+|\?", "x", first).removeprefix("./").strip("/:") or "x"
