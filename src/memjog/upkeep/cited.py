"""Memories that cite what is gone, and where it went; and cited files that have changed much."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from memjog.citations import definitions, git_history
from memjog.citations.cache import HERE, UNSEEN, source_text
from memjog.citations.parsing import PATH, shown
from memjog.citations.project_files import Tree
from memjog.citations.staleness import Staleness
from memjog.memory.parsing import timestamp
from memjog.memory.record import Memory
from memjog.upkeep.findings import Fault, Subject

COMMITS = 2_000
_MOST_BRANCHES = 20
_MOST_UNTRACKED = 500
_MUCH_SHARE, _MUCH_AT_LEAST, _ALWAYS_MUCH = 0.3, 5, 200


class Whereabouts:
    """What became of things that are gone. git is asked only for what is needed, and once."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._told: dict[tuple[str, str], tuple[str, str, bool]] = {}

    def tell(self, citation: str, file: str) -> tuple[str, str, bool]:
        """A sentence, the path that it has now if it moved, and whether it is only missing from this branch."""
        if (citation, file) not in self._told:
            self._told[citation, file] = self._tell(citation, file)
        return self._told[citation, file]

    def _tell(self, citation: str, file: str) -> tuple[str, str, bool]:
        name = shown(citation)
        if not citation.startswith(PATH):
            if branch := self._branch_with(citation, file):
                return f"It cites {name}, which is not on this branch; `{branch}` has it in {file}.", "", True
            return f"It cites {name}, which no longer exists. It was in {file}.", "", False
        departure = self._departed.get(file) or next(iter(self._under(file)), None)
        when = f"in commit {departure.commit}" if departure and departure.commit else "in the working tree"
        if moved := self.moved(file):
            return f"It cites {name}, which was moved to `{moved}` {when}.", moved, False
        if not departure and (branch := self._branch_with(citation, file)):
            return f"It cites {name}, which is not on this branch; `{branch}` has it.", "", True
        how = f"was deleted {when}" if departure and not departure.moved_to else "no longer exists"
        return f"It cites {name}, which {how}.", "", False

    def moved(self, path: str) -> str:
        """Where a file or a whole folder is now, through any number of renames."""
        if path in self._departed:
            return self._followed(path)
        places = set()
        for departure in self._under(path):
            inside, now = departure.file.removeprefix(path), self._followed(departure.file)
            if now:
                places.add(now.removesuffix(inside) if now.endswith(inside) else "")
        return places.pop() if len(places) == 1 else ""

    def _followed(self, file: str) -> str:
        passed = set()
        while not self._tree.exists(file) and file in self._departed and file not in passed:
            passed.add(file)
            departure = self._departed[file]
            file = departure.moved_to or ("" if departure.commit else self._untracked_twin(file))
        return file if file and self._tree.exists(file) else ""

    def _under(self, folder: str) -> list[git_history.Departure]:
        return [departure for file, departure in self._departed.items() if file.startswith(f"{folder}/")]

    @cached_property
    def _departed(self) -> dict[str, git_history.Departure]:
        return git_history.departed_files(self._tree, COMMITS, renames=True)

    def _untracked_twin(self, file: str) -> str:
        """git does not see a plain `mv` as a rename until both ends are staged."""
        if not self._untracked or not self._tree.git("cat-file", "-s", f"HEAD:./{file}").strip(b"0\n"):
            return ""
        return self._untracked.get(self._tree.git("rev-parse", f"HEAD:./{file}").strip(), "")

    @cached_property
    def _untracked(self) -> dict[bytes, str]:
        names = self._tree.names("ls-files", "-z", "--others", "--exclude-standard")[:_MOST_UNTRACKED]
        names = [name for name in names if name.isprintable() and source_text(self._tree.root, name)]
        listed = "".join(os.path.join(self._tree.root, name) + "\n" for name in names)
        ids = self._tree.git("hash-object", "--no-filters", "--stdin-paths", stdin=os.fsencode(listed))
        return dict(zip(ids.split(), names, strict=False))

    def _branch_with(self, citation: str, file: str) -> str:
        """A branch with work that this one lacks, which brought the thing in."""

        def has_it(commit: str) -> bool:
            if citation.startswith(PATH):
                return bool(self._tree.git("cat-file", "-t", f"{commit}:./{file}"))
            text = self._tree.git("cat-file", "blob", f"{commit}:./{file}").decode(errors="replace")
            return definitions.holds(citation, text)

        touching = ((branch, fork) for branch, fork, files in self._branches if file in files)
        return next((branch for branch, fork in touching if has_it(branch) and not has_it(fork)), "")

    @cached_property
    def _branches(self) -> list[tuple[str, str, set[str]]]:
        """Each with the commit at which it forked, and the files and folders that it has touched since."""
        latest = ("--sort=-committerdate", f"--count={_MOST_BRANCHES}", "--no-merged=HEAD", "--format=%(refname:short)")
        found = []
        for branch in os.fsdecode(self._tree.git("for-each-ref", *latest, "refs/heads", "refs/remotes")).split():
            if not branch.startswith("-") and (fork := self._tree.git("merge-base", "HEAD", branch).decode().strip()):
                touched = self._tree.names(
                    "diff-tree", "-r", "-t", "-z", "--relative", "--name-only", fork, branch, "--"
                )
                found.append((branch, fork, set(touched)))
        return found


def stale(subjects: Sequence[Subject], staleness: Staleness, tree: Tree) -> Iterator[Fault]:
    whereabouts = Whereabouts(tree)
    for subject in subjects:
        verify = f"If the memory still holds, run `memjog check --verified {shlex.quote(subject.card.name)}`."
        for citation in staleness.gone(subject.card):
            file = staleness.sightings[citation].file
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


def untraceable(subjects: Sequence[Subject], staleness: Staleness, tree: Tree) -> Iterator[Fault]:
    """A shallow clone, as CI makes, cannot show that a file was ever there. Its folder's being there is a hint."""
    if tree.git("rev-parse", "--is-shallow-repository").strip() != b"true":
        return
    kinds = {(posixpath.dirname(file), posixpath.splitext(file)[1]) for file in tree.files if "/" in file}
    missing = [
        (subject, path)
        for subject in subjects
        for citation in staleness.cited(subject.card)
        if citation.startswith(PATH) and staleness.sightings[citation].state == UNSEEN
        if (posixpath.dirname(path := citation.partition(" ")[2]), posixpath.splitext(path)[1]) in kinds
    ]
    ignored = tree.ignored({path for _, path in missing})
    for subject, path in missing:
        if path not in ignored:
            detail = f"It cites `{path}`, which is not there. This clone is too shallow to tell whether it ever was."
            yield subject.fault("stale", "warning", detail, "Run `git fetch --unshallow`, and check again.")


def changed(subjects: Sequence[Subject], staleness: Staleness, tree: Tree) -> Iterator[Fault]:
    cited = [
        (subject, since, file)
        for subject in subjects
        if (since := _trusted_until(subject.memory))
        for file in sorted({staleness.sightings[c].file for c in staleness.cited(subject.card) if c.startswith(PATH)})
    ]
    present = {seen.file for seen in staleness.sightings.values() if seen.state == HERE}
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
