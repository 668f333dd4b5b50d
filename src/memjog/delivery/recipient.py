"""The context that is being delivered to, with all that decides what it is given."""

from __future__ import annotations

from functools import cached_property

from memjog.delivery import tool_names
from memjog.search.eligibility import Eligibility

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from memjog.citations.staleness import Staleness


class Recipient(Eligibility):
    @cached_property
    def staleness(self) -> Staleness:
        from memjog.citations.staleness import Staleness

        return Staleness(self.catalog)

    def worded(self, sentence: str) -> str:
        """One of memjog's own sentences, naming only tools that this context has."""
        for tool, stand_in in self._stand_ins.items() if "_memory`" in sentence else ():
            sentence = sentence.replace(f"`{tool}`", f"`{stand_in}`")
        return sentence

    @cached_property
    def _stand_ins(self) -> Mapping[str, str]:
        return tool_names.stand_ins(self.workspace, self.host)
