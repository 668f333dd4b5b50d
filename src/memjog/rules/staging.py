"""Which files a `git commit` will hold. Wherever that is in doubt, the answer has too many and never too few."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from memjog.memory.frozen import Frozen
from memjog.memory.text import fold
from memjog.rules.landing import Landing
from memjog.shell.arguments import Arguments
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.memory.actions import FileChange
    from memjog.rules.calls import Call
    from memjog.rules.files import Files
    from memjog.shell.command import Command

_TAKE_VALUES = "-C -c -m -F -t --message --file --author --date --fixup --squash --trailer --cleanup --template"
_STAGE_UNNAMED_FILES = ("am", "apply", "cherry-pick", "merge", "pull", "rebase", "reset", "revert", "stash")
_CHOOSE_OTHERWISE = "-p --patch --interactive --pathspec-from-file"
_GIT_SECONDS = 3
_LONGEST_LINE = 30


class Staging(Frozen):
    """The absolute paths that are `staged`, and those that have `unstaged` changes or are new.

    It is not `exact` after a command that may have staged any file.
    """

    staged: frozenset[str] = frozenset()
    unstaged: frozenset[str] = frozenset()
    exact: bool = True

    def with_changes(self, changes: Iterable[FileChange], files: Files) -> Staging:
        written = [files.absolute(change.path) for change in changes if not change.restores]
        return self.but(unstaged=self.unstaged.union(written)) if written else self

    def after(self, command: Command, call: Call) -> Staging:
        staging = self.with_changes(call.changes_of(command), call.files)
        verb, given = _git_verb(command)
        if verb in ("add", "stage", "rm", "mv"):
            added = staging._named(given, Landing.of(command, call))
            return staging.but(staged=staging.staged | added, unstaged=staging.unstaged - added)
        if verb == "commit":
            held = staging._held(given, Landing.of(command, call))
            return Staging(staging.staged - held, staging.unstaged - held)
        if (verb == "restore" and given.has("-S --staged")) or (verb == "reset" and not given.options):
            return staging._unstaged(given, Landing.of(command, call))
        if verb in _STAGE_UNNAMED_FILES and given.operands[:1] not in (["list"], ["show"]):
            return staging.but(exact=False)
        return staging

    def held_by(self, landing: Landing) -> frozenset[str] | None:
        """The files that the commit there adds to history, after the rest of its line. None if they are not known.

        One that seems to add nothing and does not say so would fail, so something has been overlooked.
        """
        assert landing.command
        if landing.command.index > _LONGEST_LINE:
            return None
        staging = self
        for command in landing.call.commands[: landing.command.index]:
            staging = staging.after(command, landing.call)
        given = _git_verb(landing.command)[1]
        held = staging._held(given, landing)
        return held if staging.exact and (held or given.has("--amend --allow-empty")) else None

    def _unstaged(self, given: Arguments, landing: Landing) -> Staging:
        """A word that is no changed file may be a commit, and then anything may have changed."""
        paths = {landing.resolved(word) for word in given.operands if word != "HEAD"}
        if not paths <= self.staged | self.unstaged:
            return self.but(exact=False)
        return self.but(staged=self.staged - paths if paths else frozenset(), unstaged=self.unstaged | self.staged)

    def _held(self, given: Arguments, landing: Landing) -> frozenset[str]:
        if given.has("-a --all") or given.has(_CHOOSE_OTHERWISE):
            return self.staged | self.unstaged
        if not given.operands:
            return frozenset() if given.has("-o --only") else self.staged
        named = self._named(given, landing)
        return self.staged | named if given.has("-i --include") else named

    def _named(self, given: Arguments, landing: Landing) -> frozenset[str]:
        """The changed files that a command's operands stand for."""
        changed = self.staged | self.unstaged
        is_unclear = any(word.startswith(":") or any(sign in word for sign in "$`{") for word in given.operands)
        if landing.path is None or is_unclear or not given.operands:
            return changed
        named = [landing.resolved(word) for word in given.operands]
        wanted = {fold(path) for path in [*named, *map(landing.call.files.real, named)]}
        return frozenset(path for path in changed if any(_is_meant(fold(path), each) for each in wanted))


def is_commit(command: Command | None) -> bool:
    return bool(command and _git_verb(command)[0] == "commit")


def of_checkout(root: str) -> Staging | None:
    """As git has it now; None if git cannot say."""
    from memjog.store import git

    try:
        listing = git.run(root, "status", "--porcelain", "-z", "--no-renames", "-uall", timeout=_GIT_SECONDS)
    except git.GitError:
        return None
    entries = [(entry[:2], os.path.normpath(f"{root}/{entry[3:]}")) for entry in os.fsdecode(listing).split("\0")[:-1]]
    staged = frozenset(path for state, path in entries if state[0] not in " ?")
    return Staging(staged, frozenset(path for state, path in entries if state[1] != " "))


def _is_meant(path: str, operand: str) -> bool:
    return is_inside(path, operand) or is_inside(operand, path) or fnmatchcase(path, operand)


def _git_verb(command: Command) -> tuple[str, Arguments]:
    """Empty for any other program, and for a dry run."""
    words = list(command.words[1:]) if command.program == "git" and not command.is_inert else []
    while words and words[0].startswith("-"):
        del words[: 2 if words[0] in ("-C", "-c") else 1]
    return "".join(words[:1]), Arguments(words[1:], _TAKE_VALUES)
