"""Rules, for the person: lifting one, and trying them on a diff or on past conversations."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Unpack

from memjog.api.access import Access, Target
from memjog.errors import DeniedError, InvalidError
from memjog.index.catalog import Catalog
from memjog.memory.rules import read_rules
from memjog.memory.text import shorten
from memjog.rules.compiling import compiled, rules_of
from memjog.rules.replay import Replay, replay
from memjog.rules.rule import Guard, Rule
from memjog.search import lookup
from memjog.sources.links import with_links
from memjog.store import allowances
from memjog.store.project import find_root
from memjog.upkeep.findings import LEVELS, Finding


class Rules:
    def __init__(self, access: Access) -> None:
        self._access = access

    def allow(self, name: str, *, scope: str | None = None, **target: Unpack[Target]) -> str:
        """Let the next breach of a memory's rules or blocks through, within a day. Returns its full name."""

        def work(catalog: Catalog) -> str:
            catalog.workspace.require_person("lift a rule")
            found = lookup.find(catalog, name, scope)
            namesakes = [card for card in catalog.named(found.name) if scope in (None, card.scope.name)]
            guarding = [card for card in namesakes for m in catalog.memories([card]) if rules_of(m, card.scope)]
            if not guarding:
                raise InvalidError(f"{found.name} has no rule or block that is in order, so there is nothing to allow.")
            for card in guarding:
                allowances.grant(self._access.storage, card.scope, card.name)
            return found.name

        return self._access.run(work, target, also=scope)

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

    def replay(self, name: str, *, scope: str | None = None, **target: Unpack[Target]) -> Replay:
        """What a memory's rules and blocks would have done in this project's past conversations."""

        def work(catalog: Catalog) -> list[Rule]:
            card = lookup.find(catalog, name, scope)
            return [rule for memory in catalog.memories([card]) for rule in rules_of(memory, card.scope)]

        return self._replay(name, self._access.run(work, target, also=scope), target)

    def replay_proposal(self, id: str, **target: Unpack[Target]) -> Replay:
        """Likewise for the rules of a change that waits in the inbox."""
        from memjog.api.inbox import Inbox

        proposal = Inbox(self._access).read(id, **target)
        return self.replay_unsaved(proposal.rules, name=proposal.name, **target)

    def replay_unsaved(self, rules: Iterable[object], *, name: str = "This memory", **target: Unpack[Target]) -> Replay:
        """Likewise for rules that no memory has yet."""
        guard = Guard(self._access.workspace(target).default_scope(), name)
        return self._replay(name, [Rule(compiled(rule), guard) for rule in read_rules(rules)[0]], target)

    def _replay(self, name: str, rules: list[Rule], target: Target) -> Replay:
        from memjog.api.conversations import Conversations

        if not rules:
            raise InvalidError(f"{shorten(name, 80)} has no rule that is in order, so there is nothing to replay.")
        streams = (
            (conversation, items, find_root(conversation.folder, self._access.home) or conversation.folder)
            for conversation, items in Conversations(self._access).streams(**target)
        )
        return replay(rules[0].guard.name, rules, streams)
