"""The rules of some scopes, and what the person must be told of those that are written down and do not hold."""

from __future__ import annotations

from memjog.memory.text import listed
from memjog.rules import overlaid
from memjog.rules.cache import Rulebook
from memjog.store.caches import cache_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.rules.cache import Wakes
    from memjog.rules.rule import Rule
    from memjog.store.audience import Audience
    from memjog.store.scope import Scan, Scope


def trusted_rules(
    audience: Audience, scopes: Sequence[Scope], scans: dict[str, Scan] | None, wakes: Wakes = lambda needles: True
) -> tuple[list[Rule], list[str]]:
    """The rules that may hold, whatever their gates say, and a sentence for each that should and does not.

    `scans` and `wakes` are as for `Rulebook`.
    """
    workspace = audience.workspace
    cache = cache_folder(workspace.home, workspace.settings)
    book = Rulebook(cache, scopes, scans, wakes)
    rules, untrusted, faults = [], [], list(book.faults)
    for rule in book.rules:
        memory = rule.memory
        if not audience.trusts(memory):
            untrusted.append(memory.name)
        elif audience.has_lost_its_passage(memory):
            faults.append(
                f"the rules of {memory.name}, because {audience.unfit(memory)}. Edit it to match, or forget it."
            )
        else:
            rules.append(rule)
    faults += overlaid.lapsed(audience, cache, scopes, book.rules, wakes)
    faults = [f"Not in force: {fault}" for fault in dict.fromkeys(faults)]
    if untrusted:
        names = listed(list(dict.fromkeys(untrusted)), 10)
        faults.append(f"Not in force until you run `memjog trust`: this repository's rules in {names}.")
    return rules, faults


def in_force(
    audience: Audience, scopes: Sequence[Scope], scans: dict[str, Scan] | None
) -> tuple[list[Rule], list[str]]:
    """Like `trusted_rules`, less those that have lapsed or whose gate is shut to the audience."""
    rules, faults = trusted_rules(audience, scopes, scans)
    return [rule for rule in rules if not audience.unfit(rule.memory) and audience.passes(rule.gate)], faults
