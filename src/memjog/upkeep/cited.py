"""Memories that cite what is gone, and where it went; and cited files that have changed much."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import partial

from memjog.citations import git_history
from memjog.citations.cache import HERE, UNSEEN, source_text
from memjog.citations.parsing import PATH
from memjog.citations.project_files import ProjectFiles
from memjog.citations.staleness import Staleness
from memjog.citations.whereabouts import Whereabouts
from memjog.memory.parsing import timestamp
from memjog.memory.record import Memory
from memjog.upkeep.findings import Fault, Subject

_MUCH_SHARE, _MUCH_AT_LEAST, _ALWAYS_MUCH = 0.3, 5, 200


def stale(subjects: Sequence[Subject], staleness: Staleness, tree: ProjectFiles) -> Iterator[Fault]:
    whereabouts = Whereabouts(tree)
    for subject in subjects:
        verify = f"If the memory still holds, run `memjog check --verified {shlex.quote(subject.card.name)}`."
        for citation in staleness.gone(subject.card):
            file = staleness.locations[citation].file
            detail, moved, is_elsewhere = whereabouts.tell(citation, file)
            if is_elsewhere:
                yield subject.fault("stale", "warning", detail, "Merge that branch, or give the memory a `gate` on it.")
            elif moved:
                repair = partial(with_path, citation.partition(" ")[2], moved)
                yield subject.fault("stale", "error", detail, f"Cite `{moved}` instead.", repair)
            else:
                yield subject.fault("stale", "error", detail, f"Edit or forget the memory. {verify}")


def with_path(old: str, new: str, text: str) -> str:
    """The text with a path replaced where it stands whole or leads a longer one; a URL stays as it is."""
    if "/" not in old and "." not in old:  # a folder's name, which may also be a word
        old, new = f"{old}/", f"{new}/"
    end = "" if old.endswith("/") else r"(?![\w-]|\.\w)"
    return re.sub(rf"(?<![\w./-])(\./)?{re.escape(old)}{end}", lambda found: (found[1] or "") + new, text)


def untraceable(subjects: Sequence[Subject], staleness: Staleness, tree: ProjectFiles) -> Iterator[Fault]:
    """A shallow clone, as CI makes, cannot show that a file was ever there. Its folder's being there is a hint."""
    if tree.git("rev-parse", "--is-shallow-repository").strip() != b"true":
        return
    kinds = {(posixpath.dirname(file), posixpath.splitext(file)[1]) for file in tree.files if "/" in file}
    missing = [
        (subject, path)
        for subject in subjects
        for citation in staleness.cited(subject.card)
        if citation.startswith(PATH) and staleness.locations[citation].state == UNSEEN
        if (posixpath.dirname(path := citation.partition(" ")[2]), posixpath.splitext(path)[1]) in kinds
    ]
    ignored = tree.ignored({path for _, path in missing})
    for subject, path in missing:
        if path not in ignored:
            detail = f"It cites `{path}`, which is not there. This clone is too shallow to tell whether it ever was."
            yield subject.fault("stale", "warning", detail, "Run `git fetch --unshallow`, and check again.")


def changed(subjects: Sequence[Subject], staleness: Staleness, tree: ProjectFiles) -> Iterator[Fault]:
    cited = [
        (subject, since, file)
        for subject in subjects
        if (since := _trusted_until(subject.memory))
        for file in sorted({staleness.locations[c].file for c in staleness.cited(subject.card) if c.startswith(PATH)})
    ]
    present = {last.file for last in staleness.locations.values() if last.state == HERE}
    edits = git_history.churn(tree, min(since for _, since, _ in cited)) if cited else {}
    sizes = {file: source_text(tree.root, file).count("\n") for file in present & edits.keys()}
    for subject, since, file in cited:
        lines = sum(count for at, count in edits[file] if at >= since) if file in sizes else 0
        if lines and lines >= max(_MUCH_AT_LEAST, min(_ALWAYS_MUCH, _MUCH_SHARE * sizes[file])):
            event = f"verified on {subject.memory.verified[:10]}" if subject.memory.verified else "written"
            detail = f"`{file}` ({sizes[file]:,} lines) has had {lines:,} lines changed since the memory was {event}."
            fix = f"Read it again. If it still holds, run `memjog check --verified {shlex.quote(subject.card.name)}`."
            yield subject.fault("changed", "note", detail, fix)


def _trusted_until(memory: Memory) -> float:
    """A memory is often written in the same second as the commit that it is about."""
    written = timestamp(memory.updated) or timestamp(memory.created)
    return timestamp(memory.verified) or (written + 1 if written else 0)
