"""Memories that cite what is gone, and cited files that have changed much."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from memjog.citations import git_history
from memjog.citations.cache import HERE, UNSEEN, source_text
from memjog.citations.parsing import PATH, doubtful
from memjog.citations.project_files import ProjectFiles
from memjog.citations.staleness import Staleness
from memjog.citations.whereabouts import Whereabouts
from memjog.citations.wording import is_log
from memjog.memory.parsing import timestamp
from memjog.memory.record import Memory
from memjog.upkeep.findings import CheckedMemory, Fault, Level

_MUCH_SHARE, _MUCH_AT_LEAST, _ALWAYS_MUCH = 0.3, 5, 200


class CitationChecks:
    """For memories that come in batches. What git has told for one batch serves the next."""

    def __init__(self, staleness: Staleness, tree: ProjectFiles) -> None:
        self._staleness, self._tree, self._whereabouts = staleness, tree, Whereabouts(tree)
        self._edits: dict[str, list[tuple[float, int]]] = {}
        self._edits_since = float("inf")

    def faults(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        self._staleness.release()
        self._staleness.look(subject.card for subject in subjects)
        if self._staleness.ran_out_of_time:
            raise TimeoutError
        for subject in subjects:
            yield from self._stale(subject)
        yield from self._untraceable(subjects)
        yield from self._changed(subjects)

    def _stale(self, subject: CheckedMemory) -> Iterator[Fault]:
        """An error can fail a team's CI, so what may be history, an example or general advice is only a warning."""
        gone, memory = self._staleness.gone(subject.card), subject.memory
        if not gone:
            return
        source = str(memory.origin.get("file", "")).split("/")[-2:]  # as in journal/2025_11_14.md
        is_record = is_log(" ".join([memory.name.rpartition("/")[2], memory.title, *source]), memory.body)
        unsure = set(gone) if is_record else doubtful(f"{memory.preview}\n{memory.body}", self._tree.root)
        verify = f"If the memory still holds, run `memjog check --verified {shlex.quote(subject.card.name)}`."
        for citation in gone:
            file = self._staleness.locations[citation].file
            fate = self._whereabouts.fate(citation, file)
            is_vague = self._whereabouts.is_vague(citation, file) and not fate.is_certain
            level: Level = "warning" if citation in unsure or is_vague or fate.is_on_another_branch else "error"
            if fate.is_on_another_branch:
                yield subject.fault(
                    "stale", level, fate.sentence, "Merge that branch, or give the memory a `gate` on it."
                )
            elif fate.is_certain and level == "error":
                repair = partial(with_path, citation.partition(" ")[2], fate.moved_to)
                yield subject.fault("stale", level, fate.sentence, f"Cite `{fate.moved_to}` instead.", repair)
            else:
                fix = (
                    f"Cite `{fate.moved_to}` if that is what it means."
                    if fate.moved_to
                    else "Edit or forget the memory."
                )
                yield subject.fault("stale", level, fate.sentence, f"{fix} {verify}")

    def _untraceable(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        """A shallow clone, as CI makes, cannot show that a file was ever there. Its folder's being there is a hint."""
        if not self._kinds_in_shallow_clone:
            return
        missing = [
            (subject, path)
            for subject in subjects
            for citation in self._staleness.cited(subject.card)
            if citation.startswith(PATH) and self._staleness.locations[citation].state == UNSEEN
            if _kind(path := citation.partition(" ")[2]) in self._kinds_in_shallow_clone
        ]
        ignored = self._tree.ignored({path for _, path in missing})
        for subject, path in missing:
            if path not in ignored:
                detail = (
                    f"It cites `{path}`, which is not there. This clone is too shallow to tell whether it ever was."
                )
                yield subject.fault("stale", "warning", detail, "Run `git fetch --unshallow`, and check again.")

    @cached_property
    def _kinds_in_shallow_clone(self) -> set[tuple[str, str]]:
        is_shallow = self._tree.git("rev-parse", "--is-shallow-repository").strip() == b"true"
        return {_kind(file) for file in self._tree.files if "/" in file} if is_shallow else set()

    def _changed(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        cited = [
            (subject, since, file)
            for subject in subjects
            if (since := _trusted_until(subject.memory))
            for file in self._files_cited(subject)
        ]
        if cited and (earliest := min(since for _, since, _ in cited)) < self._edits_since:
            self._edits, self._edits_since = git_history.churn(self._tree, earliest), earliest
        edited = {file for _, _, file in cited} & self._edits.keys()
        sizes = {file: source_text(self._tree.root, file).count("\n") for file in edited}
        for subject, since, file in cited:
            lines = sum(count for at, count in self._edits.get(file, ()) if at >= since)
            if lines and lines >= max(_MUCH_AT_LEAST, min(_ALWAYS_MUCH, _MUCH_SHARE * sizes[file])):
                event = f"verified on {subject.memory.verified[:10]}" if subject.memory.verified else "written"
                detail = (
                    f"`{file}` ({sizes[file]:,} lines) has had {lines:,} lines changed since the memory was {event}."
                )
                fix = (
                    f"Read it again. If it still holds, run `memjog check --verified {shlex.quote(subject.card.name)}`."
                )
                yield subject.fault("changed", "note", detail, fix)

    def _files_cited(self, subject: CheckedMemory) -> list[str]:
        paths = (self._staleness.locations[c] for c in self._staleness.cited(subject.card) if c.startswith(PATH))
        return sorted({location.file for location in paths if location.state == HERE})


def with_path(old: str, new: str, text: str) -> str:
    """The text with a path replaced where it stands whole or leads a longer one; a URL stays as it is."""
    if "/" not in old and "." not in old:  # a folder's name, which may also be a word
        old, new = f"{old}/", f"{new}/"
    end = "" if old.endswith("/") else r"(?![\w-]|\.\w)"
    return re.sub(rf"(?<![\w./-])(\./)?{re.escape(old)}{end}", lambda found: (found[1] or "") + new, text)


def _kind(path: str) -> tuple[str, str]:
    """Its folder and its extension."""
    return posixpath.dirname(path), posixpath.splitext(path)[1]


def _trusted_until(memory: Memory) -> float:
    """A memory is often written in the same second as the commit that it is about."""
    written = timestamp(memory.updated) or timestamp(memory.created)
    return timestamp(memory.verified) or (written + 1 if written else 0)
