"""The projects that an event takes place in: the run's own, and any other that a call reaches into."""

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

_MOST_PATHS, _MOST_ROOTS = 12, 4


class Site(Reach):
    """One project, or none, with its scopes and rules, and the event's `call` as it looks from there.

    The `roots` are the tops of its checkouts that are in play, the workspace's own last. The site that the run is at
    work on knows the roots of the `others`; any other site is a `guest`. With `scans`, every memory file is looked at.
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
        self._event = event
        self.scopes, self.roots = scopes_of(workspace), call.files.roots
        self._scopes_of, self._others = scopes_of, others
        self._roots_found: dict[str, str | None] = {}
        self._audiences: dict[str | None, Audience] = {}
        self._stagings: dict[str, Staging | None] = {}
        self.rules, self.faults = trusted_rules(self._audience(None), self.scopes, scans, self._wakes)
        if workspace.caller.scopes is None:
            self.faults += workspace.faults()
        if project := workspace.project:
            self.repository = f" {checksum(project.checkout.common if project.checkout else project.root):x}"

    def at(self, root: str) -> Site:
        """The site of a checkout that the run has been in: this one, if that is a worktree of it."""
        if root in self.roots:
            return self
        call = self.call.among(Disk(root, [root]))
        return Site(self.workspace.at(root), self._event, self._scopes_of, call, guest=True)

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
        return any(self._takes_in(top, root, landing.path) for top in self.roots)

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
            self._roots_found[path] = find_root(path, self.workspace.home) if is_open else self._root
        return self._roots_found[path]

    def branch_at(self, root: str | None) -> str | None:
        project = self.workspace.project
        if root is None or root == self._root:
            return project.branch if project else ""
        while not os.path.exists(os.path.join(root, ".git")):  # a package, with a .memjog of its own
            root = self.root_of(os.path.dirname(root))
            if root is None:
                return ""
        return Checkout(root).branch

    def staging_at(self, root: str | None) -> Staging | None:
        if root is None or not os.path.exists(os.path.join(root, ".git")):
            return None
        if root not in self._stagings:
            from memjog.rules import staging

            self._stagings[root] = staging.of_checkout(root)
        return self._stagings[root]

    @cached_property
    def _root(self) -> str | None:
        return self.workspace.project.root if self.workspace.project else None

    def _wakes(self, needles: Sequence[str]) -> bool:
        return isinstance(self._event, BeforeCall) and may_hold(self.call, needles)

    def _audience(self, branch: str | None) -> Audience:
        if branch not in self._audiences:
            depth = 1 if self.origin.subagent else 0
            self._audiences[branch] = Audience(self.workspace, self.origin.host, depth, branch=branch)
        return self._audiences[branch]

    def _takes_in(self, top: str, root: str, path: str) -> bool:
        """Whether a path in the checkout at `root` is part of the one at `top`, or is reached by a link in it."""
        if root == top or not is_inside(root, top):
            return root == top or is_inside(path, top)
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
    project, is_call = workspace.project, isinstance(event, BeforeCall | AfterCall)
    own = [project.root] if project else []
    call = call_of(event, own)
    worktrees, others = [], {}
    for root in _other_roots(workspace, call):
        other = workspace.at(root)
        if project and other.project and other.project.id == project.id:
            worktrees.append(root)
        else:
            others[root] = other
    if worktrees:
        call = call.among(Disk(call.files.folder, worktrees + own))
    sites = [Site(workspace, event, scopes_of, call, others=list(others), scans=None if is_call else {})]
    for root, other in others.items():
        sites.append(Site(other, event, scopes_of, call.among(Disk(call.files.folder, [root])), guest=True))
    return sites


def superproject(root: str, home: str) -> str | None:
    """The checkout of which this one is a submodule, if any."""
    above = find_root(os.path.dirname(root), home)
    listing = above and read(os.path.join(above, ".gitmodules"))
    if not (above and listing):
        return None
    return above if os.fsencode(os.path.relpath(root, above).replace(os.sep, "/")) in listing else None


def _other_roots(workspace: Workspace, call: Call) -> list[str]:
    """Those of the checkouts that the call may name, and of all that any of them is a submodule of."""
    if workspace.caller.scopes is not None:
        return []
    own = workspace.project.root if workspace.project else None
    paths = list(dict.fromkeys([*call.named_writes, *call.named_reads, *call.path_words]))[:_MOST_PATHS]
    roots = list(dict.fromkeys([own, *(find_root(call.files.absolute(path), workspace.home) for path in paths)]))
    for root in roots:  # which grows meanwhile
        above = root and superproject(root, workspace.home)
        if above not in roots:
            roots.append(above)
    return [root for root in roots if root and root != own][:_MOST_ROOTS]
