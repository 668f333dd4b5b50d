"""Memories that cite what is gone, and cited files that have changed much."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from memjog.citations import git_history
from memjog.citations.cache import HERE, UNSEEN, Judgement, source_text
from memjog.citations.parsing import PATH
from memjog.citations.project_files import ProjectFiles
from memjog.citations.staleness import Staleness
from memjog.citations.whereabouts import Fate, Whereabouts
from memjog.memory.parsing import timestamp
from memjog.memory.record import Memory
from memjog.upkeep.findings import CheckedMemory, Fault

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
            for citation, judgement in self._staleness.stale(subject.card).items():
                yield self._stale(subject, citation, judgement)
        yield from self._untraceable(subjects)
        yield from self._changed(subjects)

    def _stale(self, subject: CheckedMemory, citation: str, judgement: Judgement) -> Fault:
        """An error can fail a team's CI, so what is in any doubt is only a warning, and is never repaired."""
        fate, cites = self._whereabouts.fate(citation, judgement.place), citation.partition(" ")[2]
        if fate.is_on_another_branch:
            fix = "Merge that branch, or give the memory a `gate` on it."
            return subject.fault("stale", "warning", fate.sentence, fix, cites=cites)
        doubt = judgement.doubt or self._doubt(subject.memory, judgement.place, fate)
        if fate.is_certain and not doubt:
            repair = partial(with_path, judgement.place, fate.moved_to)
            return subject.fault(
                "stale", "error", fate.sentence, f"Cite `{fate.moved_to}` instead.", repair, cites=cites
            )
        fix = f"Cite `{fate.moved_to}` if that is what it means." if fate.moved_to else "Edit or forget the memory."
        fix += f" If the memory still holds, run `memjog check --verified {shlex.quote(subject.card.name)}`."
        detail = f"{fate.sentence} {doubt}".strip()
        return subject.fault("stale", "warning" if doubt else "error", detail, fix, cites=cites)

    def _doubt(self, memory: Memory, place: str, fate: Fate) -> str:
        if fate.moved_to and _names(f"{memory.preview}\n{memory.body}", place, fate.moved_to):
            return "The memory gives the new name too, so it may be about that move."
        if self._whereabouts.held_only_placeholders(place):
            return "That folder never held anything but a placeholder."
        return ""

    def _untraceable(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        """A shallow clone, as CI makes, cannot show that a file was ever there. Its folder's being there is a hint."""
        if not self._kinds_in_shallow_clone:
            return
        missing = []
        for subject in subjects:
            for citation in self._staleness.cited(subject.card):
                kind, _, path = citation.partition(" ")
                is_unseen = kind == PATH and self._staleness.locations[citation].state == UNSEEN
                if is_unseen and _kind(path) in self._kinds_in_shallow_clone:
                    missing.append((subject, path))
        unflagged = self._tree.ignored({path for _, path in missing}) | self._tree.left_out
        for subject, path in missing:
            if path not in unflagged:
                detail = (
                    f"It cites `{path}`, which is not there. This clone is too shallow to tell whether it ever was."
                )
                fix = "Run `git fetch --unshallow`, and check again."
                yield subject.fault("stale", "warning", detail, fix, cites=path)

    @cached_property
    def _kinds_in_shallow_clone(self) -> set[tuple[str, str]]:
        is_shallow = self._tree.git("rev-parse", "--is-shallow-repository").strip() == b"true"
        return {_kind(file) for file in self._tree.files if "/" in file} if is_shallow else set()

    def _changed(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        dated = [(subject, _trusted_until(subject.memory)) for subject in subjects]
        cited = [(subject, since, file) for subject, since in dated if since for file in self._files_cited(subject)]
        earliest = min((since for _, since, _ in cited), default=self._edits_since)
        if earliest < self._edits_since:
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


def _names(text: str, old: str, new: str) -> bool:
    """Whether a text has the path that `old` was moved to, or the new name that it was given."""
    old_name, new_name = posixpath.basename(old), posixpath.basename(new)
    is_renamed_file = new_name != old_name and "." in new_name
    telling = new_name if is_renamed_file else new
    return bool(re.search(rf"(?<![\w.-]){re.escape(telling)}(?![\w-]|\.\w)", with_path(old, " ", text)))


def _kind(path: str) -> tuple[str, str]:
    """Its folder and its extension."""
    return posixpath.dirname(path), posixpath.splitext(path)[1]


def _trusted_until(memory: Memory) -> float:
    """A memory is often written in the same second as the commit that it is about."""
    written = timestamp(memory.updated) or timestamp(memory.created)
    return timestamp(memory.verified) or (written + 1 if written else 0)
