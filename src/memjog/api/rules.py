"""Rules, for the person: lifting one, and trying them on a diff or on past conversations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Unpack

from memjog.api.access import Access, Target, applying_scopes
from memjog.errors import DeniedError, InvalidError
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.text import shorten
from memjog.rules import lifting
from memjog.rules.compiling import rules_of, unsaved_rules
from memjog.rules.in_force import trusted_rules
from memjog.rules.replay import Replay, replay
from memjog.rules.rule import Rule, RuleMemory
from memjog.search import lookup
from memjog.sources.links import with_links
from memjog.store import inbox
from memjog.store.audience import Audience, why_over
from memjog.upkeep.findings import LEVELS, Finding


class Rules:
    def __init__(self, access: Access) -> None:
        self._access = access

    def allow(self, name: str, *, scope: str | None = None, **target: Unpack[Target]) -> str:
        """Let the next breach of a memory's rules through, within a day. Returns its full name.

        With a `session` that is in that run only. Otherwise it is in the run here that the memory refused last, or if
        there is none, anywhere in this project.
        """
        memories = self._to_lift(name, scope, target)
        lifting.allow(self._access.workspace(target), memories)
        return memories[0].name

    def allow_last(self, **target: Unpack[Target]) -> None:
        """Let the action that was last refused in the `session` through once, whichever memories refused it."""
        workspace = self._access.workspace(target)
        workspace.require_person("lift a rule")
        lifting.allow_last_action(workspace)

    def pause(self, name: str, *, scope: str | None = None, **target: Unpack[Target]) -> str:
        """Turn a memory's rules off for the rest of the `session`. Returns its full name."""
        memories = self._to_lift(name, scope, target)
        lifting.pause(self._access.workspace(target), memories)
        return memories[0].name

    def check_diff(self, ref: str | None, *, scope: str | None = None, **target: Unpack[Target]) -> list[Finding]:
        """Try the `write` rules that need only text on what has changed since a commit, or with None is staged.

        The other rules are named.
        """
        from memjog.upkeep import breaches

        workspace = self._access.workspace(target)
        if not workspace.allows("project"):
            raise DeniedError("A caller that is confined to other scopes cannot look at the project's files.")
        scopes = with_links(workspace, [workspace.scope(scope)] if scope else workspace.scopes)
        return sorted(breaches.since(workspace, scopes, ref), key=lambda finding: LEVELS.index(finding.level))

    def replay(
        self, name: str, *, scope: str | None = None, seconds: float | None = None, **target: Unpack[Target]
    ) -> Replay:
        """What the rules of a memory, or of the proposal with that id, would have done in past conversations here.

        The newest conversations come first, and those that are not reached in `seconds` are left out.
        """
        if any(inbox.id_of(key) == name for key in inbox.waiting(self._access.workspace(target))):
            return self.replay_proposal(name, seconds=seconds, **target)

        def work(catalog: Catalog) -> list[Rule]:
            return _rules_of(catalog, lookup.find(catalog, name, scope))

        return self._replay(name, self._access.run(work, target, also=scope), seconds, target)

    def replay_all(self, *, seconds: float | None = None, **target: Unpack[Target]) -> list[Replay]:
        """Likewise for each memory that has a rule in force here, in one pass."""
        workspace = self._access.workspace(target)
        rules, _ = trusted_rules(Audience(workspace), applying_scopes(workspace), {})
        return self.replay_together([rule for rule in rules if not why_over(rule.memory)], seconds=seconds, **target)

    def replay_proposal(self, id: str, *, seconds: float | None = None, **target: Unpack[Target]) -> Replay:
        """Likewise for the rules of a change that waits in the inbox, as they would act once it is accepted."""
        from memjog.api.inbox import Inbox

        proposal = Inbox(self._access).read(id, **target)
        return self.replay_unsaved(proposal.rules, name=proposal.name, scope=proposal.scope, seconds=seconds, **target)

    def replay_unsaved(
        self,
        rules: Iterable[object],
        *,
        name: str = "This memory",
        scope: str | None = None,
        seconds: float | None = None,
        **target: Unpack[Target],
    ) -> Replay:
        """Likewise for rules that no memory has yet."""
        workspace = self._access.workspace(target)
        place = workspace.scope(scope) if scope else workspace.default_scope()
        return self._replay(name, unsaved_rules(rules, place, name), seconds, target)

    def replay_together(
        self, rules: Sequence[Rule], *, seconds: float | None = None, **target: Unpack[Target]
    ) -> list[Replay]:
        """One for each memory that the rules are of, in their order."""
        from memjog.api.conversations import Conversations

        return replay(rules, Conversations(self._access).streams(**target), seconds) if rules else []

    def _replay(self, name: str, rules: list[Rule], seconds: float | None, target: Target) -> Replay:
        if not rules:
            raise InvalidError(f"{shorten(name, 80)} has no working rule, so there is nothing to replay.")
        return self.replay_together(rules, seconds=seconds, **target)[0]

    def _to_lift(self, name: str, scope: str | None, target: Target) -> list[RuleMemory]:
        """The memories of that name that have rules. A narrower one hides no other's."""
        workspace = self._access.workspace(target)
        workspace.require_person("lift a rule")
        spoken = lifting.last_to_speak(workspace, name) if workspace.session and not scope else []
        if spoken and spoken[0].scope.project not in ("", workspace.project and workspace.project.id):
            return spoken

        def work(catalog: Catalog) -> list[RuleMemory]:
            found = lookup.find(catalog, name, scope)
            namesakes = [card for card in catalog.named(found.name) if scope in (None, card.scope.name)]
            memories = list(dict.fromkeys(rule.memory for card in namesakes for rule in _rules_of(catalog, card)))
            if not memories:
                raise InvalidError(f"{found.name} has no working rule, so there is nothing to allow or pause.")
            return memories

        return self._access.run(work, target, also=scope)


def _rules_of(catalog: Catalog, card: Card) -> list[Rule]:
    return [rule for memory in catalog.memories([card]) for rule in rules_of(memory, card.scope)]
