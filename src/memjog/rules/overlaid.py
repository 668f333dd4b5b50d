"""Noticing that a rule which was laid over a linked note has gone out of force with that note's text."""

from __future__ import annotations

from memjog.errors import MemjogError
from memjog.rules.cache import Rulebook
from memjog.store import links

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memjog.rules.cache import Wakes
    from memjog.rules.rule import Rule
    from memjog.store.audience import Audience
    from memjog.store.scope import Scope


def lapsed(audience: Audience, cache: str, scopes: Sequence[Scope], found: Iterable[Rule], wakes: Wakes) -> list[str]:
    """A sentence for each overlay with a rule that is not among those `found` in the scopes and their links."""
    try:
        if not links.load(audience.workspace.storage):  # overlays come by sync to machines that link nothing
            return []
    except (MemjogError, OSError):  # which `Workspace.faults` reports
        return []
    keys = {rule.key for rule in found}
    written = Rulebook(cache, [scope.overlays() for scope in scopes if scope.writable], None, wakes).rules
    names = {rule.memory.name for rule in written if rule.key not in keys and not audience.unfit(rule.memory)}
    return [
        f"the rules laid over the linked note {name}, whose text has changed or gone. `memjog check` says what to do."
        for name in sorted(names)
    ]
