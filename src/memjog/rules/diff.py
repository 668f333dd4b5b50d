"""The rules that need only a file's text, tried on what git shows to have changed."""

from __future__ import annotations

import os

from memjog.memory import globs
from memjog.memory.actions import ChangeFiles, FileChange
from memjog.memory.text import printable
from memjog.rules.calls import Call
from memjog.rules.files import MAX_TEXT, Disk, Files, as_text
from memjog.rules.judge import Judge, Verdict
from memjog.store import git, git_objects
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from memjog.rules.judge import Breach
    from memjog.rules.rule import Rule

_PLAIN = ("--relative", "--no-ext-diff", "--no-textconv", "--no-renames", "--ignore-submodules", "--name-only", "-z")
_CONVERSIONS = ("filter", "working-tree-encoding")
_INDEX = ":0"
"""In place of a commit: what is staged."""
_MOST_REMOVED = 200
_AT_ONCE = 50


class ChangedFiles:
    """A project's files against a commit, as far as some rules are about them. Paths are from its root.

    `unread` says, of each file that could not be judged although it may be text, why not. For a submodule, `top` is
    the root from which the rules see its files.
    """

    _new = _INDEX
    """Where git has the new text of a file that is not read from the disk."""

    def __init__(self, root: str, rules: Sequence[Rule], seconds: float = git.TIMEOUT_SECONDS, top: str = "") -> None:
        self.root, self._rules, self._seconds, self._top = root, rules, seconds, top or root
        self._prefix = "" if self._top == root else os.path.relpath(root, top).replace(os.sep, "/") + "/"
        self._disk = Disk(root, [root])
        self._environment: dict[str, str] = {}
        self.unread: dict[str, str] = {}

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return git.run(self.root, *arguments, stdin=stdin, env=self._environment, timeout=self._seconds, ok=(0, 1))

    def commit(self, name: str) -> str:
        """Empty if there is no such commit, as before the first."""
        asked = f"{printable(name)}^{{commit}}"
        answer = self.git("rev-parse", "--verify", "--quiet", "--end-of-options", asked).decode().strip()
        return answer if answer.isalnum() else ""  # for a range, git prints both ends

    def tracked(self) -> list[str]:
        return self._concerned(self.git("ls-files", "-z"))

    def left_out(self, *folders: str) -> set[str]:
        """Those that a sparse checkout has no copy of."""
        entries = os.fsdecode(self.git("ls-files", "-z", "-t", "--", *folders)).split("\0")
        return {entry[2:] for entry in entries if entry.startswith("S ") and not self._disk.exists(entry[2:])}

    def changed(self, base: str) -> list[str]:
        """Those that are not as in the commit, whether added, edited, removed or unknown to git."""
        untracked = self._concerned(self.git("ls-files", "-z", "--others", "--exclude-standard"))
        known = self._concerned(self.git("diff", *_PLAIN, base, "--")) if base else self.tracked()
        return list(dict.fromkeys(known + untracked))

    def verdicts(self, base: str, wanted: Callable[[str], bool] = bool) -> Iterator[tuple[str, Verdict | None]]:
        """For each wanted file that has changed, links aside. None if it is not text, or is among the `unread`."""
        on_disk, in_index, removed = self._sorted_out(base)
        on_disk, in_index = (
            [path for path in paths if wanted(path) and not os.path.islink(os.path.join(self.root, path))]
            for paths in (on_disk, in_index)
        )
        if not (on_disk or in_index):
            return
        sources = list(self._texts(base, removed[:_MOST_REMOVED]).values())
        for some in _few_at_a_time(on_disk):
            yield from self._compared(base, {path: self._text_on_disk(path) for path in some}, sources)
        for some in _few_at_a_time(in_index):
            yield from self._compared(base, self._texts(self._new, some), sources)

    def verdicts_against_all(self, bases: Sequence[str]) -> Iterator[tuple[str, Verdict]]:
        """For a merge, which is to blame only for what none of its sides had."""
        found = {path: verdict for path, verdict in self.verdicts(bases[0]) if verdict}
        for base in bases[1:]:
            others = dict(self.verdicts(base, found.__contains__))
            found = {path: _in_both(found[path], other) for path, other in others.items() if other}
        yield from found.items()

    def judged(self, path: str, old: str | None, new: str, moved: str | None = None) -> Verdict:
        """`old` is None for a new file, and `moved` is then the text that it had under another name, if it had one."""
        files = Files(self.root, [self._top])
        files.remember(path, old, exists=old is not None)
        source = "" if moved is None else f"{path} before it moved"
        if source:
            files.remember(source, moved)
        change = FileChange(f"./{path}", "put", new, source=source)
        return Judge(self._rules).before(Call(ChangeFiles((change,)), files))

    def _sorted_out(self, base: str) -> tuple[list[str], list[str], list[str]]:
        """The changed files whose new text is on disk, those whose text only git has, and those that were removed."""
        changed = self.changed(base)
        missing = [path for path in changed if not self._disk.exists(path)]
        left_out = self.left_out() if missing else set()
        return (
            [path for path in changed if self._disk.is_file(path)],
            [path for path in missing if path in left_out],
            [path for path in missing if path not in left_out],
        )

    def _sorted_out_in_git(self, *compared: str) -> tuple[list[str], list[str], list[str]]:
        """The same, where the disk plays no part. `compared` tells `git diff` of the two sides."""

        def differing(kinds: str) -> list[str]:
            return self._concerned(self.git("diff", *_PLAIN, f"--diff-filter={kinds}", *compared, "--"))

        return [], differing("AMT"), differing("D")

    def _compared(
        self, base: str, new_texts: dict[str, str | None], sources: Sequence[str | None]
    ) -> Iterator[tuple[str, Verdict | None]]:
        old_texts = self._texts(base, [path for path, new in new_texts.items() if new is not None])
        for path, new in new_texts.items():
            if new is None or path in self.unread:
                yield path, None
            elif path in old_texts:
                yield path, self.judged(path, old_texts[path] or "", new)
            else:
                yield path, self.judged(path, None, new, _moved_from(new, sources))

    def _concerned(self, listing: bytes) -> list[str]:
        """A memory that holds a rule also holds what breaks it, as a pattern and as examples."""
        paths = (path for path in os.fsdecode(listing).split("\0") if path and not path.startswith(".memjog/"))
        patterns = {tuple(rule.match.globs): rule.match for rule in self._rules}.values()

        def is_covered(name: str) -> bool:
            likely = (each for each in patterns if each.may_match(name.casefold()))
            return any(globs.first_match(each.globs, [name], globs.match_path) for each in likely)

        return [path for path in paths if is_covered(self._prefix + path)]

    def _text_on_disk(self, path: str) -> str | None:
        text = self._disk.text(path)
        if text is None and self._disk.is_file(path):
            self._fits(path, os.path.getsize(os.path.join(self.root, path)))
        return text

    def _fits(self, path: str, size: int) -> bool:
        if size > MAX_TEXT:
            self.unread[path] = "they are past the limit of 2 MiB"
        return size <= MAX_TEXT

    def _texts(self, commit: str, paths: list[str]) -> dict[str, str | None]:
        """Each file that the commit has, as it would be checked out. None for one that is not text."""
        found: dict[str, str | None] = {}
        if not commit:
            return found
        for some in _few_at_a_time(paths):
            answer = self.git("cat-file", "--batch", stdin=git_objects.request(f"{commit}:./{path}" for path in some))
            blobs = zip(some, git_objects.contents(answer), strict=True)
            stored = {path: data for path, data in blobs if data is not None}
            stored |= {path: self._checked_out(commit, path) for path in self._converted(list(stored))}
            for path, data in stored.items():
                is_read = commit != self._new or self._fits(path, len(data))
                found[path] = as_text(data[:MAX_TEXT]) if is_read else None
        return found

    def _converted(self, paths: list[str]) -> set[str]:
        """Those that git stores in another form, such as a pointer for LFS or ciphertext for git-crypt."""
        if not paths:
            return set()
        answer = self.git("check-attr", "-z", "--stdin", *_CONVERSIONS, stdin=os.fsencode("\0".join(paths)))
        fields = os.fsdecode(answer).split("\0")
        values = zip(fields[::3], fields[2::3], strict=False)
        return {path for path, value in values if value not in ("unspecified", "unset")}

    def _checked_out(self, commit: str, path: str) -> bytes:
        try:
            return self.git("cat-file", "--filters", f"{commit}:./{path}")
        except git.GitError:
            self.unread[path] = "git's filter for them failed"
            return b""


class StagedFiles(ChangedFiles):
    """The files as they would be committed now, whatever else lies in the work tree."""

    def __init__(self, root: str, rules: Sequence[Rule]) -> None:
        super().__init__(root, rules)
        # For `commit -a` and `commit PATH`, git tells its hooks of another index, which is the one to be committed.
        index, here = os.environ.get("GIT_INDEX_FILE"), os.path.realpath(os.getcwd())
        if index and (is_inside(here, root) or is_inside(root, here)):
            self._environment = {"GIT_INDEX_FILE": index}

    def _sorted_out(self, base: str) -> tuple[list[str], list[str], list[str]]:
        return self._sorted_out_in_git("--cached", *([base] if base else []))


class CommittedFiles(ChangedFiles):
    """The files as one commit has them."""

    def __init__(self, commit: str, files: ChangedFiles) -> None:
        super().__init__(files.root, files._rules, files._seconds, files._top)
        self._new = commit

    def _sorted_out(self, base: str) -> tuple[list[str], list[str], list[str]]:
        return self._sorted_out_in_git(base, self._new)


def _few_at_a_time(paths: list[str]) -> Iterator[list[str]]:
    return (paths[start : start + _AT_ONCE] for start in range(0, len(paths), _AT_ONCE))


def _in_both(verdict: Verdict, other: Verdict) -> Verdict:
    """The first verdict, with only the breaches, and their lines, that the other has too."""
    lines = {breach.rule: breach.offence.lines for breach in other.breaches}
    shared: list[Breach] = []
    for breach in verdict.breaches:
        common = tuple(line for line in breach.offence.lines if line in lines.get(breach.rule, ()))
        if common or (breach.rule in lines and not breach.offence.lines):
            shared.append(breach.but(offence=breach.offence.but(lines=common)))
    verdict.breaches = shared
    return verdict


def _moved_from(new: str, removed: Sequence[str | None]) -> str | None:
    """The text of the removed file that most of a new one's lines come from, if there is one."""
    if new in removed:
        return new
    lines = set(new.split("\n")) - {""}
    shared, text = max(((len(lines.intersection(old.split("\n"))), old) for old in removed if old), default=(0, ""))
    return text if shared and 2 * shared >= len(lines) else None
