"""What became of a cited thing that is gone: it was moved or deleted, or is only on another branch."""

from __future__ import annotations

import os
from functools import cached_property

from memjog.citations import definitions, git_history
from memjog.citations.cache import source_text
from memjog.citations.parsing import PATH, shown
from memjog.citations.project_files import ProjectFiles

COMMITS = 2_000
_MOST_BRANCHES = 20
_MOST_UNTRACKED = 500


class Whereabouts:
    """What became of things that are gone. git is asked only for what is needed, and once."""

    def __init__(self, tree: ProjectFiles) -> None:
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
        removal = self._removed.get(file) or next(iter(self._under(file)), None)
        when = f"in commit {removal.commit}" if removal and removal.commit else "in the working tree"
        if moved := self.moved(file):
            return f"It cites {name}, which was moved to `{moved}` {when}.", moved, False
        if not removal and (branch := self._branch_with(citation, file)):
            return f"It cites {name}, which is not on this branch; `{branch}` has it.", "", True
        how = f"was deleted {when}" if removal and not removal.moved_to else "no longer exists"
        return f"It cites {name}, which {how}.", "", False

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
