"""`on: write`: a file that is created, changed or removed."""

from __future__ import annotations

import os
from collections import Counter
from functools import cached_property

from memjog.memory import globs
from memjog.memory.text import BOM, one_line, with_lf
from memjog.rules.files import MAX_TEXT
from memjog.rules.kinds import Offence, Subject, UncheckedError, line_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.memory.actions import FileChange, Replacement
    from memjog.memory.regexes import TimedSearch
    from memjog.rules.files import Files
    from memjog.rules.rule import Patterns, Rule

_LIKENESS = 0.7
"""How alike two lines must be for the one to count as the other, edited."""
_MOST_COMPARED = 20
_MOST_REWORDED = 200
_MOST_MATCHES = 10_000
_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", "node_modules", ".DS_Store"}


class FileWrite(Subject):
    """One that is not `final` is followed by another change to the same file, so what that will lack is open."""

    def __init__(self, change: FileChange, files: Files, *, final: bool = True) -> None:
        self.change, self._files, self._final = change, files, final
        self._names = files.names(change.path)
        self.what = self._names[0]

    def matches(self, patterns: Patterns) -> bool:
        return touches(self.change, self._files, patterns.globs, self._names)

    @cached_property
    def kind(self) -> str:
        """`create`, `edit` or `remove`; empty if it is not known whether the file is there."""
        if self.change.how in ("edit", "remove") and not self._starts_the_file:
            return self.change.how
        return {True: "edit", False: "create", None: ""}[self._files.exists(self.change.path)]

    @cached_property
    def before(self) -> str | None:
        """The text that the new one comes from. A file that is moved or copied brings nothing new."""
        return "" if self.kind == "create" and not self.change.source else self._files.text(self._origin)

    @cached_property
    def after(self) -> str | None:
        change = self.change
        if change.text is not None:
            start = "" if change.how == "put" else self.before
            return None if start is None else (start + with_lf(change.text)).removeprefix(BOM)
        if self.before is None or (change.replacements is None and not change.source):
            return None
        return _replaced(self.before, change.replacements or ())

    def offence(self, rule: Rule, search: TimedSearch) -> Offence | None:
        if rule.change and self.kind not in rule.change:
            return None
        if (rule.lacks or (rule.content and self.change.how == "put")) and self._is_too_long_to_read():
            raise UncheckedError(f"{self.what} is over {MAX_TEXT >> 20} MiB")
        lines = added_matches(rule.content, *self._compared, search) if rule.content else []
        if (rule.content and not lines) or (rule.lacks and not self._comes_to_lack(rule, search)):
            return None
        return Offence(self.what, tuple(lines))

    def _is_too_long_to_read(self) -> bool:
        """Whether the file's old text is not known for that reason, where it would have helped."""
        if self.before is not None or (self.change.text is None and not self.change.replacements):
            return False
        path = self._files.absolute(self._origin)
        return os.path.isfile(path) and os.path.getsize(path) > MAX_TEXT

    def _comes_to_lack(self, rule: Rule, search: TimedSearch) -> bool:
        if not self._final or self.after is None or search.finds(rule.lacks, self.after):
            return False
        is_new = self.kind == "create" and not self.change.source
        return bool(rule.content or is_new or (self.before is not None and search.finds(rule.lacks, self.before)))

    @cached_property
    def _compared(self) -> tuple[str, str]:
        """The old and the new text; of a file that cannot be read, as much of each as the change itself tells."""
        if self.after is not None and (self.before is not None or not self.kind):
            return self.before or "", self.after
        if self.change.how == "append":
            return "", with_lf(self.change.text or "")
        parts = self.change.replacements or ()
        return with_lf("\n".join(part.old for part in parts)), with_lf("\n".join(part.new for part in parts))

    @property
    def _origin(self) -> str:
        return self.change.source or self.change.path

    @property
    def _starts_the_file(self) -> bool:
        """Several hosts make a file by an edit that replaces nothing."""
        return bool(self.change.replacements) and not any(part.old for part in self.change.replacements or ())


def touches(change: FileChange, files: Files, patterns: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the patterns cover the changed path, whose `names` those are, or a file inside it if it is a folder."""
    if globs.first_match(patterns, names, globs.match_path):
        return True
    if not change.folder or files.is_file(change.path):
        return False
    wanted = [pattern for pattern in patterns if any(globs.reaches_into(pattern, name) for name in names)]
    if files.exists(change.path) and wanted:
        inside = (files.names(path) for path in files.inside(change.path))
        if any(globs.first_match(patterns, each, globs.match_path) for each in inside):
            return True
    # With nothing to look at, a pattern that spells the folder out is taken at its word.
    spelt = (pattern.lstrip("/").startswith(f"{name}/") for pattern in wanted for name in names)
    return any(spelt) and not any(pattern.startswith("!") for pattern in patterns)


def removes_nothing(change: FileChange, files: Files) -> bool:
    """Whether it is a wildcard that nothing matches, in a folder that can be seen."""
    folder, _, name = change.path.rpartition("/")
    return "*" in name and bool(files.exists(folder)) and bool(files.inside(folder)) and not files.expanded(change.path)


def added_matches(pattern: str, old: str, new: str, search: TimedSearch) -> list[str]:
    """The lines with a match that the new text has and the old did not, even in a line since moved or reworded."""
    old, new = _differing(old, new)
    found = _matches(pattern, new, search) if new else []
    unmoved = Counter(_matches(pattern, old, search) if found and old else ())
    changed = []
    for each in found:
        if unmoved[each]:
            unmoved[each] -= 1
        else:
            changed.append(each)
    gone: dict[str, list[str]] = {}
    for match, line in unmoved.elements():
        gone.setdefault(match, []).append(line)
    is_sweeping = len(changed) > _MOST_REWORDED
    return [line for match, line in changed if not _take_over(gone.get(match, []), line, unseen=is_sweeping)]


def _matches(pattern: str, text: str, search: TimedSearch) -> list[tuple[str, str]]:
    """Each match with its spacing gone, and its line."""
    spans = search.spans(pattern, text, _MOST_MATCHES + 1)
    if len(spans) > _MOST_MATCHES:
        raise UncheckedError(f"the text has over {_MOST_MATCHES:,} matches")
    return [("".join(text[start:end].split()), line_at(text, start, end)) for start, end in spans]


def _take_over(gone: list[str], line: str, *, unseen: bool) -> bool:
    """Strike a line like this one from those that are gone, or with `unseen` any. Returns whether there was one."""
    if not gone:
        return False
    if unseen:
        gone.pop()
        return True
    from difflib import get_close_matches

    starts = {one_line(each)[:300]: each for each in gone[:_MOST_COMPARED]}
    alike = get_close_matches(one_line(line)[:300], starts, 1, _LIKENESS)
    if alike:
        gone.remove(starts[alike[0]])
    return bool(alike)


def _differing(old: str, new: str) -> tuple[str, str]:
    """Both texts, less the lines that they share at their start and at their end."""
    before, after = old.split("\n"), new.split("\n")
    most, start, end = min(len(before), len(after)), 0, 0
    while start < most and before[start] == after[start]:
        start += 1
    while end < most - start and before[-1 - end] == after[-1 - end]:
        end += 1
    return "\n".join(before[start : len(before) - end]), "\n".join(after[start : len(after) - end])


def _replaced(text: str, replacements: Sequence[Replacement]) -> str | None:
    """None if some text to replace is not there, since the host may then refuse the edit or guess at it."""
    for part in replacements:
        old, new = with_lf(part.old), with_lf(part.new)
        if old not in text or len(text) + text.count(old or "\0") * len(new) * part.everywhere > 2 * MAX_TEXT:
            return None
        text = text.replace(old, new, -1 if part.everywhere else 1) if old else text + new
    return text


def is_written(change: FileChange, files: Files, patterns: Patterns) -> bool:
    """For a `wrote` step. Files outside the project, and cleared caches, count only if the pattern names them."""
    names = files.names(change.path)
    cache = next((part for part in names[0].split("/") if part in _CACHES or part.endswith(".pyc")), "")
    if cache and change.how == "remove" and not any(cache in glob for glob in patterns.globs):
        return False
    if files.is_outside(change.path) and not any(map(globs.is_absolute, patterns.globs)):
        return False
    return touches(change, files, patterns.globs, names)
