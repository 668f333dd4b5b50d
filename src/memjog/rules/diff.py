"""The rules that need only a file's text, tried on what git shows to have changed."""

from __future__ import annotations

import os

from memjog.memory import globs
from memjog.memory.actions import ChangeFiles, FileChange
from memjog.memory.text import printable
from memjog.rules.calls import Call
from memjog.rules.files import MAX_TEXT, Disk, Files, as_text
from memjog.rules.judge import Judge, Verdict
from memjog.store import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from memjog.rules.rule import Rule

_PLAIN = ("--relative", "--no-ext-diff", "--no-textconv", "--no-renames", "--ignore-submodules", "--name-only", "-z")
_MOST_REMOVED = 200


class ChangedFiles:
    """A project's files against a commit, as far as some rules are about them. Paths are from its root."""

    def __init__(self, root: str, rules: Sequence[Rule], seconds: float = git.TIMEOUT_SECONDS) -> None:
        self.root, self._rules, self._seconds = root, rules, seconds
        self._disk = Disk(root, [root])

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return git.run(self.root, *arguments, stdin=stdin, timeout=self._seconds, ok=(0, 1))

    def commit(self, name: str) -> str:
        """Empty if there is no such commit, as before the first."""
        return (
            self.git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{printable(name)}^{{commit}}")
            .decode()
            .strip()
        )

    def tracked(self) -> list[str]:
        return self._concerned(self.git("ls-files", "-z"))

    def changed(self, base: str) -> list[str]:
        """Those that are not as in the commit, whether added, edited, removed or unknown to git."""
        untracked = self._concerned(self.git("ls-files", "-z", "--others", "--exclude-standard"))
        return (self._concerned(self.git("diff", *_PLAIN, base, "--")) if base else self.tracked()) + untracked

    def verdicts(self, base: str, wanted: Callable[[str], bool] = bool) -> Iterator[tuple[str, Verdict | None]]:
        """For each wanted file that is there and has changed. None if it is too long or not text."""
        changed = self.changed(base)
        removed = [path for path in changed if not self._disk.exists(path)]
        present = [path for path in changed if self._disk.is_file(path) and wanted(path)]
        sources = dict(self._committed(base, removed[:_MOST_REMOVED] if present else []))
        for path, old in self._committed(base, present):
            if (new := self._disk.text(path)) is None:
                yield path, None
            else:
                yield path, self.judged(path, old, new, _moved_from(new, sources) if old is None else None)

    def judged(self, path: str, old: str | None, new: str, moved: str | None = None) -> Verdict:
        """`old` is None for a new file, and `moved` is then the text that it had under another name, if it had one."""
        files = Files(self.root, [self.root])
        files.remember(path, old, exists=old is not None)
        source = "" if moved is None else f"{path} before it moved"
        if source:
            files.remember(source, moved)
        return Judge(self._rules).before(
            Call(ChangeFiles((FileChange(f"./{path}", "put", new, source=source),)), files)
        )

    def _concerned(self, listing: bytes) -> list[str]:
        """A memory that holds a rule also holds what breaks it, as a pattern and as examples."""
        paths = (path for path in os.fsdecode(listing).split("\0") if path and not path.startswith(".memjog/"))
        patterns = {tuple(rule.match.globs): rule.match for rule in self._rules}.values()
        return [
            path
            for path in paths
            if any(
                p.may_match(path.casefold()) and globs.first_match(p.globs, [path], globs.match_path) for p in patterns
            )
        ]

    def _committed(self, base: str, paths: list[str]) -> Iterator[tuple[str, str | None]]:
        """Each file's text in the commit, a few at a time; None if it was not there."""
        for start in range(0, len(paths), 50):
            some = paths[start : start + 50]
            asked = b"".join(os.fsencode(f"{base or 'none'}:./{path}".replace("\n", " ")) + b"\n" for path in some)
            output, place = self.git("cat-file", "--batch", stdin=asked), 0
            for path in some:
                end = output.index(b"\n", place) + 1
                size = output[place:end].split()[-1]
                place = end + int(size) + 1 if size.isdigit() else end
                yield path, (as_text(output[end : place - 1][:MAX_TEXT]) or "") if size.isdigit() else None


class StagedFiles(ChangedFiles):
    """The files as they would be committed now, whatever else lies in the work tree."""

    def verdicts(self, base: str, wanted: Callable[[str], bool] = bool) -> Iterator[tuple[str, Verdict | None]]:
        def staged(kinds: str) -> list[str]:
            return self._concerned(self.git("diff", "--cached", *_PLAIN, f"--diff-filter={kinds}"))

        present = list(filter(wanted, staged("AM")))
        sources = dict(self._committed(base, staged("D")[:_MOST_REMOVED] if present else []))
        for (path, old), (_, new) in zip(self._committed(base, present), self._committed(":0", present), strict=True):
            yield path, self.judged(path, old, new or "", _moved_from(new or "", sources) if old is None else None)


def _moved_from(new: str, removed: dict[str, str | None]) -> str | None:
    """The text of the removed file that most of a new one's lines come from, if there is one."""
    lines = set(new.split("\n")) - {""}
    shared, text = max(
        ((len(lines.intersection(old.split("\n"))), old) for old in removed.values() if old), default=(0, "")
    )
    return text if shared and 2 * shared >= len(lines) else None
