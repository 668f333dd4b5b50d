"""The checkouts that an event takes place in: the run's own, and any other that a call reaches into."""

from __future__ import annotations

import os
from functools import cached_property

from memjog.rules.calls import call_of
from memjog.rules.concern import may_hold
from memjog.rules.files import Disk
from memjog.rules.in_force import trusted_rules
from memjog.rules.reach import NOT_MEANT, Reach, is_about_branches
from memjog.rules.rule import Patterns, checksum
from memjog.runs.events import AfterCall, BeforeCall
from memjog.store.audience import Audience
from memjog.store.checkout import Checkout
from memjog.store.files import is_inside, read
from memjog.store.project import find_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from memjog.rules.calls import Call
    from memjog.rules.kinds import Subject
    from memjog.rules.landing import Landing
    from memjog.rules.rule import Rule
    from memjog.rules.staging import Staging
    from memjog.runs.events import Event
    from memjog.store.scope import Scan, Scope
    from memjog.store.workspace import Workspace

    ScopesOf = Callable[[Workspace], Sequence[Scope]]
    """The scopes that apply in a workspace, with what is linked into them."""

_MOST_FOLDERS, _MOST_ROOTS = 100, 6


class Site(Reach):
    """One checkout, or none, with its scopes and rules, and the event's `call` as it looks from there.

    Its `root` is None outside any project. The site that the run is at work on knows the roots of the `others`, and any
    other site is a `guest`. With `scans`, every memory file is looked at.
    """

    def __init__(
        self,
        workspace: Workspace,
        event: Event,
        scopes_of: ScopesOf,
        call: Call,
        *,
        guest: bool = False,
        others: Sequence[str] = (),
        scans: dict[str, Scan] | None = None,
    ) -> None:
        self.workspace, self.origin, self.call, self.guest, self.scans = workspace, event.origin, call, guest, scans
        self.scopes, self.root = scopes_of(workspace), workspace.project.root if workspace.project else None
        self._event, self._scopes_of, self._others = event, scopes_of, others
        self._roots_found: dict[str, str | None] = {}
        self._audiences: dict[str | None, Audience] = {}
        self._stagings: dict[str, Staging | None] = {}
        self.rules, self.faults = trusted_rules(self._audience(None), self.scopes, scans, self._wakes)
        if workspace.caller.scopes is None:
            self.faults += workspace.faults()

    @cached_property
    def checkout(self) -> str:  # type: ignore[override]
        return f" {checksum(self._top):x}"

    @cached_property
    def repository(self) -> str:  # type: ignore[override]
        return f" {checksum(self._top and Checkout(self._top).common):x}"

    @cached_property
    def _top(self) -> str:
        """A submodule's steps are those of the checkout that it is part of."""
        top, above = "", self.root
        while above:
            top, above = above, superproject(above, self.workspace.home)
        return top

    def at(self, root: str) -> Site:
        """The site of a checkout that the run has been in."""
        return self if root == self.root else self.guest_at(self.workspace.at(root), root)

    def guest_at(self, other: Workspace, folder: str) -> Site:
        """A worktree has the rules that are committed here too, besides its own."""
        call = self.call.among(Disk(folder, [other.project.root] if other.project else []))
        guest = Site(other, self._event, self._scopes_of, call, guest=True)
        if self.is_same_project(other):
            own = {rule.mark for rule in guest.rules}
            guest.rules += [rule for rule in self.rules if rule.memory.scope.repository and rule.mark not in own]
        return guest

    def is_same_project(self, other: Workspace) -> bool:
        project = self.workspace.project
        return bool(project and other.project and other.project.id == project.id)

    def covers(self, rule: Rule, subject: Subject, landing: Landing) -> bool:
        """A project's rules hold in it, in its submodules, outside any project, and for their absolute patterns."""
        if self.counts(landing):
            return True
        if self.guest or landing.path is None:
            return False
        if not rule.memory.scope.project and self.root_of(landing.path) not in self._others:
            return True
        absolute = [glob for glob in rule.match.globs if os.path.isabs(glob)]
        if rule.on not in ("write", "pre-read") or not absolute:
            return False
        exclusions = [glob for glob in rule.match.globs if glob.startswith("!")]
        return subject.matches(Patterns((), absolute + exclusions, ()))

    def counts(self, landing: Landing) -> bool:
        if landing.path is None:
            return not self.guest
        if self.is_in_new_repository(landing):
            return False
        root = self.root_of(landing.path)
        if root is None:
            return not self.guest
        return bool(self.root and self._takes_in(self.root, root, landing.path))

    def why_off(self, rule: Rule, landing: Landing) -> str:
        branch = self.branch_of(landing) if is_about_branches(rule) else ""
        if branch is None:
            return "the branch on which it would run is not known"
        audience = self._audience(branch)
        if reason := audience.unfit(rule.memory):
            return reason
        if not audience.passes(rule.gate):
            return NOT_MEANT
        return self._shadow_of(rule) if rule.only_shows else ""

    def root_of(self, path: str) -> str | None:
        if path not in self._roots_found:
            is_open = self.workspace.caller.scopes is None
            self._roots_found[path] = find_root(path, self.workspace.home) if is_open else self.root
        return self._roots_found[path]

    def branch_at(self, root: str | None) -> str | None:
        project = self.workspace.project
        if root is None or root == self.root:
            return project.branch if project else ""
        while not os.path.exists(os.path.join(root, ".git")):  # a package, with a .memjog of its own
            root = self.root_of(os.path.dirname(root))
            if root is None:
                return ""
        return Checkout(root).branch

    def previous_branch_at(self, root: str | None) -> str | None:
        return Checkout(root).previous_branch() if root else None

    def staging_at(self, root: str | None) -> Staging | None:
        if root is None or not os.path.exists(os.path.join(root, ".git")):
            return None
        if root not in self._stagings:
            from memjog.rules import staging

            self._stagings[root] = staging.of_checkout(root)
        return self._stagings[root]

    def _wakes(self, needles: Sequence[str]) -> bool:
        return isinstance(self._event, BeforeCall) and may_hold(self.call, needles)

    def _audience(self, branch: str | None) -> Audience:
        if branch not in self._audiences:
            depth = 1 if self.origin.subagent else 0
            self._audiences[branch] = Audience(self.workspace, self.origin.host, depth, branch=branch)
        return self._audiences[branch]

    def _takes_in(self, top: str, root: str, path: str) -> bool:
        """Whether a path in the checkout at `root` is part of the one at `top`, or is a file that this links to."""
        if root == top or not is_inside(root, top):
            return root == top or (is_inside(path, top) and not os.path.isdir(path))
        is_package = not os.path.exists(os.path.join(root, ".git"))
        above = self.root_of(os.path.dirname(root)) if is_package else superproject(root, self.workspace.home)
        return bool(above and self._takes_in(top, above, above))

    def _shadow_of(self, rule: Rule) -> str:
        """A surface only shows its memory, so a narrower memory of that name takes its place. A rule it does not."""
        for scope in self.scopes:
            if scope.key == rule.memory.scope.key:
                break
            if not scope.source and not scope.on_trial and scope.exists(f"{rule.memory.name}.md"):
                return f"it is shadowed by the one in {scope.name}"
        return ""


def sites_of(workspace: Workspace, event: Event, scopes_of: ScopesOf) -> list[Site]:
    """The run's own comes first. Only a tool call has to be quick, so at any other event every file is looked at."""
    call = call_of(event, [workspace.project.root] if workspace.project else [])
    roots, is_call = _other_roots(workspace, call), isinstance(event, BeforeCall | AfterCall)
    own = Site(workspace, event, scopes_of, call, others=roots, scans=None if is_call else {})
    return [own, *(own.guest_at(workspace.at(root), call.files.folder) for root in roots)]


def superproject(root: str, home: str) -> str | None:
    """The checkout of which this one is a submodule, if any."""
    above = find_root(os.path.dirname(root), home)
    listing = above and read(os.path.join(above, ".gitmodules"))
    if not (above and listing):
        return None
    entries = (line.partition("=") for line in os.fsdecode(listing).splitlines())
    paths = {value.strip().strip('"') for key, _, value in entries if key.strip() == "path"}
    return above if os.path.relpath(root, above).replace(os.sep, "/") in paths else None


def _other_roots(workspace: Workspace, call: Call) -> list[str]:
    """Those of the checkouts that the call may act in, and of all that any of them is a submodule of."""
    if workspace.caller.scopes is not None:
        return []
    own = workspace.project.root if workspace.project else None
    paths = (call.files.real(path) for path in call.places)
    folders = list(dict.fromkeys(path if os.path.isdir(path) else os.path.dirname(path) for path in paths))
    roots = list(dict.fromkeys([own, *(find_root(folder, workspace.home) for folder in folders[:_MOST_FOLDERS])]))
    for root in roots:  # which grows meanwhile
        above = root and superproject(root, workspace.home)
        if above not in roots:
            roots.append(above)
    return [root for root in roots if root and root != own][:_MOST_ROOTS]
