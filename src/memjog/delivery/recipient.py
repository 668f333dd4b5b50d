"""The context that is being delivered to, with all that decides what it is given."""

from __future__ import annotations

from functools import cached_property

from memjog.search.eligibility import Eligibility
from memjog.store.inbox import InboxMarks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from memjog.citations.staleness import Staleness
    from memjog.delivery.preloaded import HostFiles, Preloaded
    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog


class Recipient(Eligibility):
    def __init__(
        self, catalog: Catalog, host: str | None = None, depth: int = 0, loads: HostFiles | None = None
    ) -> None:
        super().__init__(catalog, host, depth)
        self.loads = loads
        self.inbox_marks = InboxMarks(catalog.workspace)

    def is_ambient(self, card: Card) -> bool:
        """Whether the memory may come without a surface asking for it."""
        return bool(card.ambient and (card.always_ambient or self.workspace.settings.ambient))

    @cached_property
    def preloaded(self) -> Preloaded:
        from memjog.delivery.preloaded import Preloaded

        return Preloaded(self.catalog, self.loads, self.depth)

    def has_already(self, card: Card, *, in_full: bool = False) -> str:
        """Why the context need not be given the memory, as `Preloaded.reason` has it."""
        is_possible = self.loads and (card.original or card.scope.repository)
        return self.preloaded.reason(card, in_full=in_full) if is_possible else ""

    def wants(self, card: Card) -> bool:
        """Whether a memory that no surface has asked for may be delivered."""
        return not (self.withheld(card) or self.has_already(card))

    @cached_property
    def staleness(self) -> Staleness:
        from memjog.citations.staleness import Staleness

        return Staleness(self.catalog)

    def worded(self, sentence: str) -> str:
        """One of memjog's own sentences, naming only tools that this context has."""
        if "_memory`" not in sentence:
            return sentence
        for tool, stand_in in self._stand_ins.items():
            sentence = sentence.replace(f"`{tool}`", f"`{stand_in}`")
        return sentence

    @cached_property
    def _stand_ins(self) -> Mapping[str, str]:
        from memjog.delivery import tool_names

        return tool_names.stand_ins(self.workspace, self.host)
