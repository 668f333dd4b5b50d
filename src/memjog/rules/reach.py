"""Which rules hold where an action lands: in which project, and on which branch."""

from __future__ import annotations

import os

from memjog.rules.landing import Landing
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.rules.calls import Call
    from memjog.rules.kinds import Subject
    from memjog.rules.rule import Rule
    from memjog.rules.staging import Staging
    from memjog.shell.command import Command


class Reach:
    """This one knows of no checkout, so every rule holds everywhere. A subclass says which checkouts there are."""

    checkout = repository = ""
    """These stand for the checkout in which steps count, and for all of its worktrees."""

    def covers(self, rule: Rule, subject: Subject, landing: Landing) -> bool:
        """Whether the rule is about what is done there at all."""
        return True

    def counts(self, landing: Landing) -> bool:
        """Whether what is done there is a step here."""
        return True

    def why_off(self, rule: Rule, landing: Landing) -> str:
        """Why the rule is not in force there, as when its gate is for another branch; empty if it is."""
        return ""

    def root_of(self, path: str) -> str | None:
        return None

    def branch_at(self, root: str | None) -> str | None:
        """Empty if no branch is current there, and None if that is not known."""
        return None

    def previous_branch_at(self, root: str | None) -> str | None:
        """The one that `git checkout -` would lead to; None if that is not known."""
        return None

    def staging_at(self, root: str | None) -> Staging | None:
        """None if it is not known."""
        return None

    def branch_of(self, landing: Landing) -> str | None:
        """As `branch_at`, once the earlier commands of the line have run."""
        if landing.path is None:
            return None
        absolute, root = landing.call.files.absolute, self.root_of(landing.path)
        branches, is_new = [self.branch_at(root)], False
        for command in landing.earlier():
            worktree, folder = command.adds_worktree, Landing.of(command, landing.call).path
            if worktree and worktree.folder is not None and is_inside(landing.path, absolute(worktree.folder)):
                root, branches, is_new = absolute(worktree.folder), [None, worktree.switch.branch or None], True
            elif command.switches_to and folder is None:
                branches = [None, None]
            elif folder and (is_inside(folder, root or "") if is_new else self.root_of(folder) == root):
                branches += self._switched_to(branches, command, folder, landing.call)
        return branches[-1]

    def _switched_to(self, branches: list[str | None], command: Command, folder: str, call: Call) -> list[str | None]:
        """The branch that the command makes current, if it does. `branches` are those that have been, in order."""
        switch = command.switches_to
        if not switch or switch.renames not in ("", branches[-1]):
            return []
        if switch.goes_back:
            return [branches[-2] if len(branches) > 1 else self.previous_branch_at(self.root_of(folder))]
        if not switch.is_sure:  # `git checkout docs` may mean a branch or a path
            path = os.path.join(folder, switch.branch)
            if any(change.restores for change in command.changes) or call.files.is_file(path):
                return []
            if call.files.exists(path):
                return [None]
        return [switch.branch or None]

    def is_in_new_repository(self, landing: Landing) -> bool:
        """Whether its own line makes the repository that it lands in, which so is another project."""
        for command in landing.earlier():
            place = Landing.of(command, landing.call)
            if place.path and landing.path and {"init", "clone"}.intersection(command.words[1:4]):
                made = place.resolved(_made_by(command))
                if is_inside(landing.path, made) and self.root_of(made) != made:
                    return True
        return False


EVERYWHERE = Reach()
NOT_MEANT = "its own gate is shut there"
"""A reason that needs no receipt: the rule is only for other agents or branches."""


def is_about_branches(rule: Rule) -> bool:
    return any(gate and '"branch"' in gate for gate in (rule.gate, rule.memory.gate))


def _made_by(command: Command) -> str:
    """The folder that a `git init`, `git clone` or `gh repo clone` makes a repository of."""
    from memjog.shell.arguments import Arguments

    given = Arguments(list(command.words[1:]), "-C -c -b --branch --initial-branch --depth")
    verb, *operands = (given.operands if command.program == "git" else given.before_dashes[1:]) or [""]
    if verb == "clone" and len(operands) == 1:
        operands = [operands[0].rstrip("/").rpartition("/")[2].removesuffix(".git")]
    return "".join(operands[-1:])
