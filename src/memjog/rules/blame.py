"""Putting each new breach in a checkout's files down to the agent or to someone else. `script_writes` says when."""

from __future__ import annotations

import os

from memjog.rules.diff import ChangedFiles
from memjog.rules.landing import Landing
from memjog.rules.rule import checksum
from memjog.runs.state import State
from memjog.store.checkout import Checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Literal

    from memjog.rules.calls import Call
    from memjog.rules.judge import Breach, Verdict
    from memjog.rules.sites import Site
    from memjog.runs.state import Context

    Writer = Literal["agent", "other", "not yet known"]

_GIT_SECONDS = 5.0
_MERGING = {"am", "cherry-pick", "merge", "pull", "rebase", "revert"}
_LEAVE_UNCOMMITTED = {"--squash", "--no-commit", "-n"}
_STOPPED_MIDWAY = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


class Account(State):
    """A breach goes by a checksum, so this holds no text of any file.

    heads    each checkout's commit at the last look
    excused  the breaches that are not the agent's, or that were let through
    owed     those that are the agent's
    files    for each checkout, the files that those are in, each with the commit that it was compared with
    """

    key, of_run = "blame", True
    heads: Mapping[str, str] = {}
    excused: Sequence[int] = ()
    owed: Sequence[int] = ()
    files: Mapping[str, Mapping[str, str]] = {}


class Blame:
    """Its methods raise MemjogError if git fails."""

    def __init__(self, context: Context) -> None:
        self._account = context.state(Account)

    def look(self, site: Site, root: str, writer_of: Callable[[str], Writer | None]) -> list[str]:
        """Returns the files to keep an eye on. `writer_of` gives None for one that is as it was at the last look."""
        found = []
        for key, files in _checkouts(site, root):
            changed = self._look_at(key, files, site, writer_of)
            found += [os.path.relpath(os.path.join(files.root, path), root) for path in changed]
        return found

    def excuse(self, breaches: Iterable[Breach]) -> None:
        marks = {mark for breach in breaches for mark in _marks(breach)}
        self._account.excused = sorted(marks.union(self._account.excused))

    def add_owed(self, site: Site, root: str, verdict: Verdict) -> None:
        """Add to the verdict what the agent owes there and has not mended."""
        if not self._account.files:
            return
        owed = set(self._account.owed)
        for key, files in _checkouts(site, root):
            bases = self._account.files.get(key, {})
            for base in set(bases.values()):
                wanted = {path for path in bases if bases[path] == base}
                for _, of_file in files.verdicts(base, wanted.__contains__):
                    if of_file:
                        verdict.breaches += _among(of_file.breaches, owed)
            if bases:
                verdict.kept += [(rule, "") for rule in site.rules if rule.needs_only_text]

    def forgive(self) -> None:
        account = self._account
        if account.owed:
            account.excused, account.owed, account.files = sorted({*account.excused, *account.owed}), (), {}

    def _look_at(
        self, key: str, files: ChangedFiles, site: Site, writer_of: Callable[[str], Writer | None]
    ) -> list[str]:
        account, head = self._account, files.commit("HEAD")
        is_first = key not in account.heads
        base = head if is_first else _base(files, account.heads[key], head)
        writers: dict[str, Writer | None] = {}

        def is_wanted(path: str) -> bool:
            writers[path] = "other" if is_first else writer_of(os.path.join(files.root, path))
            return writers[path] in ("agent", "other")

        excused, owed, owing = set(account.excused), set(account.owed), {}
        for path, verdict in files.verdicts(base, is_wanted):
            marks = {mark for breach in verdict.breaches for mark in _marks(breach)} if verdict else set()
            if writers[path] == "other":
                excused |= marks - owed
                continue
            if marks - excused:
                owed |= marks - excused
                owing[path] = base
            site.faults += _unchecked(path, verdict, files)
        account.heads, account.excused, account.owed = {**account.heads, key: head}, sorted(excused), sorted(owed)
        if owing:
            account.files = {**account.files, key: {**owing, **account.files.get(key, {})}}
        return [*writers, *files.tracked()] if is_first else list(writers)


def brings_changes(call: Call, roots: Sequence[str]) -> bool:
    """Whether git has left changes in the files that are not the line's own work. What it commits is no trouble."""
    has_stashed = False
    for command in call.commands:
        words = set(command.words[1:]) if command.program == "git" else set()
        if "stash" in words and words.isdisjoint(("pop", "apply", "list", "show")):
            has_stashed = True
        elif "stash" in words and not has_stashed and not words.isdisjoint(("pop", "apply")):
            return True
        if words & _MERGING and (words & _LEAVE_UNCOMMITTED or _is_midway(roots)):
            return True
        if words & {"checkout", "restore"} and any(not change.restores for change in command.changes):
            return True
    return False


def _is_midway(roots: Sequence[str]) -> bool:
    return any(os.path.exists(os.path.join(Checkout(root).folder, name)) for root in roots for name in _STOPPED_MIDWAY)


def _checkouts(site: Site, root: str) -> Iterator[tuple[str, ChangedFiles]]:
    """The checkout and its submodules, each with a key. Rules see their paths from the top."""
    rules = [rule for rule in site.rules if rule.needs_only_text and not site.why_off(rule, Landing(root, site.call))]
    folders = [root] if rules else []
    for folder in folders:  # which grows meanwhile
        files = ChangedFiles(folder, rules, _GIT_SECONDS, top=root)
        yield f"{root}\n{folder}", files
        if os.path.isfile(os.path.join(folder, ".gitmodules")):
            listing = files.git("config", "--file", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$")
            paths = [os.path.join(folder, entry.partition("\n")[2]) for entry in os.fsdecode(listing).split("\0")[:-1]]
            folders += [path for path in map(os.path.realpath, paths) if _is_checkout_below(path, folder)]


def _is_checkout_below(path: str, folder: str) -> bool:
    return path.startswith(folder + os.sep) and os.path.exists(os.path.join(path, ".git"))


def _base(files: ChangedFiles, last_seen: str, head: str) -> str:
    """The latest state of the checkout that is no commit made there since the last look."""
    if not last_seen or head == last_seen:
        return last_seen
    entries = [line.split(" ", 1) for line in os.fsdecode(files.git("reflog", "-n200", "--format=%H %gs")).splitlines()]
    for (commit, subject), (before, _) in zip(entries, [*entries[1:], ("", "")], strict=True):
        is_made_here = subject.startswith(("commit:", "commit (amend):"))
        if commit == last_seen or not (is_made_here or commit == before):
            return commit
    return last_seen


def _unchecked(path: str, verdict: Verdict | None, files: ChangedFiles) -> list[str]:
    if verdict is None:
        return [f"Files such as {path} were not checked, because {files.unread[path]}."] if path in files.unread else []
    reasons = [*verdict.unchecked, *((rule, "its pattern ran too long") for rule in verdict.stopped)]
    return [f"The rule of {rule.memory.name} was not checked on {path}, because {why}." for rule, why in reasons]


def _among(breaches: Iterable[Breach], marks: set[int]) -> Iterator[Breach]:
    """Each with only those of its lines that have one of the marks."""
    for breach in breaches:
        if lines := [line for mark, line in _marks(breach).items() if mark in marks]:
            yield breach.but(offence=breach.offence.but(lines=tuple(filter(None, lines))), topic="")


def _marks(breach: Breach) -> dict[int, str]:
    """A checksum for each offending line. It goes by letters and digits, and so outlasts a formatter or a move."""
    key, offence = breach.rule.key, breach.offence
    if not offence.lines:
        return {checksum(f"{key} {offence.what}"): ""}
    return {checksum(key + "".join(filter(str.isalnum, line))): line for line in offence.lines}
