"""The context that is being delivered to, with all that decides what it is given."""

from __future__ import annotations

from functools import cached_property

from memjog.search.eligibility import Eligibility

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.citations.staleness import Staleness


class Recipient(Eligibility):
    @cached_property
    def staleness(self) -> Staleness:
        from memjog.citations.staleness import Staleness

        return Staleness(self.catalog)
