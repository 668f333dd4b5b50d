"""What became of a cited thing that is gone: it was moved or deleted, or is only on another branch."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cache, cached_property

from memjog.citations import definitions, git_history
from memjog.citations.cache import MAX_SOURCE_BYTES, source_text
from memjog.citations.parsing import PATH, shown
from memjog.citations.project_files import ProjectFiles
from memjog.memory.text import with_lf

COMMITS = 2_000
_SURELY_THE_SAME = 70
_MOST_BRANCHES = 20
_MOST_UNTRACKED = 500


@dataclass(frozen=True)
class Fate:
    """`sentence` tells it. `is_certain` means that `moved_to` is beyond doubt what the citation should now say."""

    sentence: str
    moved_to: str = ""
    is_certain: bool = False
    is_on_another_branch: bool = False


class Whereabouts:
    """git is asked only for what is needed, and once."""

    def __init__(self, tree: ProjectFiles) -> None:
        self._tree = tree
        self.fate = cache(self._fate)

    def _fate(self, citation: str, file: str) -> Fate:
        """Of a citation that is gone, and was last seen in or at `file`."""
        name = shown(citation)
        if not citation.startswith(PATH):
            if branch := self._branch_with(citation, file):
                sentence = f"It cites {name}, which is not on this branch; `{branch}` has it in {file}."
                return Fate(sentence, is_on_another_branch=True)
            return Fate(f"It cites {name}, which no longer exists. It was in {file}.")
        removal = self._removed.get(file) or next(iter(self._under(file)), None)
        when = f"in commit {removal.commit}" if removal and removal.commit else "in the working tree"
        if moved := self.moved(file):
            is_certain = citation == f"{PATH} {file}" and self._is_certain(file, moved)
            return Fate(f"It cites {name}, which was moved to `{moved}` {when}.", moved, is_certain)
        branch = "" if removal else self._branch_with(citation, file)
        if branch:
            return Fate(f"It cites {name}, which is not on this branch; `{branch}` has it.", is_on_another_branch=True)
        how = f"was deleted {when}" if removal and not removal.moved_to else "no longer exists"
        return Fate(f"It cites {name}, which {how}.")

    def held_only_placeholders(self, folder: str) -> bool:
        """A folder with nothing but the likes of `.gitkeep` is where code is meant to go."""
        held = [_leaf(removal.file) for removal in self._under(folder)]
        return bool(held) and all(name.startswith(".") for name in held)

    def _is_certain(self, old: str, new: str) -> bool:
        """Whether `old` became `new` as a whole and much as it was."""
        if old in self._removed:
            is_telling = bool(source_text(self._tree.root, new).strip())  # one empty file is like any other
            return self._is_faithful(old) and (is_telling or _leaf(old) == _leaf(new))
        inside = [removal.file for removal in self._under(old)]
        moved = sum(bool(self._followed(file)) for file in inside)
        there = sum(file.startswith(f"{new}/") for file in self._tree.files)
        return 2 * moved > len(inside) and 2 * moved > there and ("/" in old or moved > 1)

    def _is_faithful(self, file: str) -> bool:
        """Whether each of its moves left the file much as it was, and no other file has had a path on its way."""
        passed = set()
        while file in self._removed and file not in passed:
            passed.add(file)
            removal = self._removed[file]
            if removal.is_repeated or self._tree.exists(file):
                return False
            if removal.moved_to and removal.likeness < _SURELY_THE_SAME:
                return False
            file = removal.moved_to
        return True

    def moved(self, path: str) -> str:
        """Where a file or a whole folder is now, through any number of renames."""
        if path in self._removed:
            return self._followed(path)
        places = set()
        for removal in self._under(path):
            inside, now = removal.file.removeprefix(path), self._followed(removal.file)
            if now:
                places.add(now.removesuffix(inside) if now.endswith(inside) else "")
        return places.pop() if len(places) == 1 else ""

    def _followed(self, file: str) -> str:
        passed = set()
        while not self._tree.exists(file) and file in self._removed and file not in passed:
            passed.add(file)
            removal = self._removed[file]
            file = removal.moved_to or ("" if removal.commit else self._untracked_twin(file))
        return file if file and self._tree.exists(file) else ""

    def _under(self, folder: str) -> list[git_history.Removal]:
        return [removal for file, removal in self._removed.items() if file.startswith(f"{folder}/")]

    @cached_property
    def _removed(self) -> dict[str, git_history.Removal]:
        return git_history.removed_files(self._tree, COMMITS, renames=True)

    def _untracked_twin(self, file: str) -> str:
        """git does not see a plain `mv` as a rename until both ends are staged."""
        size = self._tree.git("cat-file", "-s", f"HEAD:./{file}") if self._untracked else b""
        if not 0 < int(size or 0) <= MAX_SOURCE_BYTES:
            return ""
        text = self._tree.git("cat-file", "blob", f"HEAD:./{file}").decode(errors="replace")
        return self._untracked.get(hash(with_lf(text)), "")

    @cached_property
    def _untracked(self) -> dict[int, str]:
        """By the hash of their text, whose line ends git may have changed as it checked them out."""
        names = self._tree.names("ls-files", "-z", "--others", "--exclude-standard")[:_MOST_UNTRACKED]
        texts = ((name, source_text(self._tree.root, name)) for name in names if name.isprintable())
        return {hash(with_lf(text)): name for name, text in texts if text}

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
            if branch.startswith("-"):
                continue
            if fork := self._tree.git("merge-base", "HEAD", branch).decode().strip():
                touched = self._tree.names(
                    "diff-tree", "-r", "-t", "-z", "--relative", "--name-only", fork, branch, "--"
                )
                found.append((branch, fork, set(touched)))
        return found


def _leaf(path: str) -> str:
    return path.rpartition("/")[2]
