"""Rules, for the person: lifting one, and trying them on a diff."""

from __future__ import annotations

from typing import Unpack

from memjog.api.access import Access, Target
from memjog.errors import InvalidError
from memjog.index.catalog import Catalog
from memjog.rules.compiling import rules_of
from memjog.search import lookup
from memjog.store import allowances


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
