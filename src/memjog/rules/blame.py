"""Putting each new breach in a checkout's files down to the agent or to someone else. `script_writes` says when."""

from __future__ import annotations

import os
from collections import Counter

from memjog.rules.diff import ChangedFiles, CommittedFiles
from memjog.rules.files import Disk
from memjog.rules.landing import Landing
from memjog.rules.rule import checksum
from memjog.runs.state import State
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Literal

    from memjog.memory.actions import FileChange
    from memjog.rules.judge import Breach, Verdict
    from memjog.rules.rule import Rule
    from memjog.rules.sites import Site
    from memjog.runs.state import Context

    Writer = Literal["agent", "other", "not yet known"]
    WriterOf = Callable[[str], Writer | None]
    """For a file's path; None if it need not be judged again."""

_GIT_SECONDS = 5.0


class Account(State):
    """A file goes by its whole path, and a breach by a checksum, so this holds no text of any file.

    heads    each checkout's commit at the last look
    excused  for each file, the breaches that are not the agent's or were let through
    owed     for each file, those that are the agent's, each with how many lines just like it are not
    """

    key, of_run = "blame", True
    heads: Mapping[str, str] = {}
    excused: Mapping[str, Sequence[str]] = {}
    owed: Mapping[str, Mapping[str, int]] = {}


class Blame:
    def __init__(self, context: Context) -> None:
        self._account = account = context.state(Account)
        account.excused = self._excused = dict(account.excused)
        account.owed = self._owed = dict(account.owed)

    def look(self, site: Site, writer_of: WriterOf, *, with_tracked: bool, has_moved: bool) -> list[str]:
        """Returns the files to keep an eye on. Raises MemjogError if git fails.

        With `has_moved`, the one call since the last look has had git move files, so any commit since is its own.
        """
        found = []
        for files in _checkouts(site):
            paths = self._look_at(files, site, writer_of, has_moved=has_moved)
            paths += files.tracked() if with_tracked else []
            found += [os.path.relpath(os.path.join(files.root, path), site.root) for path in paths]
        return found

    def excuse(self, root: str, breaches: Iterable[Breach]) -> None:
        for breach in breaches:
            self._excuse(os.path.normpath(os.path.join(root, breach.offence.what)), _marks([breach]))

    def follow(self, site: Site, change: FileChange) -> None:
        """A file is about to be moved or copied. Its breaches stay whose they were."""
        source, path = site.call.files.real(change.source), site.call.files.real(change.path)
        if source in self._owed:
            self._owed[path] = self._owed[source]
        self._excuse(path, _marks(_breaches_in(site, path, site.call.files.text(source))))

    def add_owed(self, site: Site, verdict: Verdict) -> None:
        """Add to the verdict what the agent owes there and has not mended."""
        for path, owed in self._owed.items():
            if site.root and is_inside(path, site.root):
                breaches = _breaches_in(site, path, Disk(site.root).text(path))
                counts = _marks(breaches)
                verdict.breaches += _among(breaches, {mark for mark in owed if counts[mark] > owed[mark]})
                verdict.kept += [(rule, "") for rule in _rules(site)]

    def forgive(self) -> None:
        for path in list(self._owed):
            self._excuse(path, self._owed.pop(path))

    def _excuse(self, path: str, marks: Iterable[str]) -> None:
        if unowed := set(marks).difference(self._owed.get(path, ())):
            self._excused[path] = sorted(unowed.union(self._excused.get(path, ())))

    def _look_at(self, files: ChangedFiles, site: Site, writer_of: WriterOf, *, has_moved: bool) -> list[str]:
        account, key, head = self._account, f"{site.root}\n{files.root}", files.commit("HEAD")
        stretches = _stretches(files, account.heads.get(key, head), head)
        writers: dict[str, Writer | None] = {}

        def is_wanted(name: str) -> bool:
            writers[name] = writer_of(os.path.normpath(os.path.join(files.root, name)))
            return writers[name] in ("agent", "other")

        for name, verdict in _verdicts(files, stretches if has_moved else stretches[:1], is_wanted):
            path, new = os.path.normpath(os.path.join(files.root, name)), _marks(verdict.breaches if verdict else [])
            if writers[name] == "other":
                self._excuse(path, new)
                continue
            site.faults += _unchecked(name, verdict, files)
            if marks := new.keys() - self._excused.get(path, ()):
                every = _marks(_breaches_in(site, path, Disk(files.root).text(path)))
                others = {mark: max(every[mark] - new[mark], 0) for mark in marks}
                self._owed[path] = others | dict(self._owed.get(path, {}))
        account.heads = {**account.heads, key: head}
        return list(writers)


def _rules(site: Site) -> list[Rule]:
    here = Landing(site.root, site.call)
    return [rule for rule in site.rules if rule.needs_only_text and not site.why_off(rule, here)]


def _breaches_in(site: Site, path: str, text: str | None) -> list[Breach]:
    """All that the text would break at that path: as a new file or, for a rule that is not about those, as an edit."""
    if text is None or not (site.root and is_inside(path, site.root)):
        return []
    files, name = ChangedFiles(site.root, _rules(site)), os.path.relpath(path, site.root)
    as_new = files.judged(name, None, text).breaches
    broken = {breach.rule for breach in as_new}
    return as_new + [breach for breach in files.judged(name, "", text).breaches if breach.rule not in broken]


def _checkouts(site: Site) -> Iterator[ChangedFiles]:
    """The site's own and its submodules. Rules see their paths from the top."""
    rules = _rules(site)
    folders = [site.root] if rules and site.root else []
    for folder in folders:  # which grows meanwhile
        files = ChangedFiles(folder, rules, _GIT_SECONDS, top=folders[0])
        yield files
        if os.path.isfile(os.path.join(folder, ".gitmodules")):
            listing = files.git("config", "--file", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$")
            paths = [os.path.join(folder, entry.partition("\n")[2]) for entry in os.fsdecode(listing).split("\0")[:-1]]
            folders += [path for path in map(os.path.realpath, paths) if _is_checkout_below(path, folder)]


def _is_checkout_below(path: str, folder: str) -> bool:
    return path.startswith(folder + os.sep) and os.path.exists(os.path.join(path, ".git"))


def _stretches(files: ChangedFiles, last_seen: str, head: str) -> list[tuple[str, str]]:
    """The first and last state of each row of commits made there since the last look, newest first.

    Between two rows, git has moved the checkout. The first row goes on into the work tree, and may have no commit.
    """
    if not last_seen or head == last_seen:
        return [(last_seen, head)]
    entries = [line.split(" ", 1) for line in os.fsdecode(files.git("reflog", "-n200", "--format=%H %gs")).splitlines()]
    found: list[tuple[str, str]] = []
    last = head
    for (commit, subject), (before, _) in zip(entries, [*entries[1:], ("", "")], strict=True):
        if commit == last_seen:
            return [*found, (commit, last)]
        if not (subject.startswith(("commit:", "commit (amend):")) or commit == before):
            found.append((commit, last))
            last = before
    return found[:1] or [(last_seen, head)]


def _verdicts(
    files: ChangedFiles, stretches: list[tuple[str, str]], wanted: Callable[[str], bool]
) -> Iterator[tuple[str, Verdict | None]]:
    yield from files.verdicts(stretches[0][0], wanted)
    for first, last in stretches[1:]:
        if first != last:
            yield from CommittedFiles(last, files).verdicts(first, wanted)


def _unchecked(path: str, verdict: Verdict | None, files: ChangedFiles) -> list[str]:
    if verdict is None:
        return [f"Files such as {path} were not checked, because {files.unread[path]}."] if path in files.unread else []
    reasons = [*verdict.unchecked, *((rule, "its pattern ran too long") for rule in verdict.stopped)]
    return [f"The rule of {rule.memory.name} was not checked on {path}, because {why}." for rule, why in reasons]


def _among(breaches: Iterable[Breach], marks: set[str]) -> Iterator[Breach]:
    """Each with only those of its lines that have one of the marks."""
    for breach in breaches:
        if lines := [line for line in breach.offence.lines or [""] if _mark(breach, line) in marks]:
            yield breach.but(offence=breach.offence.but(lines=tuple(filter(None, lines))), topic="")


def _marks(breaches: Iterable[Breach]) -> Counter[str]:
    return Counter(_mark(breach, line) for breach in breaches for line in breach.offence.lines or [""])


def _mark(breach: Breach, line: str) -> str:
    """It goes by letters and digits alone, and so outlasts a formatter."""
    return f"{checksum(breach.rule.key + ''.join(filter(str.isalnum, line))):x}"
