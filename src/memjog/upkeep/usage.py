"""What the receipts say of how memories are used."""

from __future__ import annotations

import bisect
from collections import Counter
from collections.abc import Iterator, Sequence

from memjog.delivery.statistics import OVERRIDDEN, Place, past_runs
from memjog.index.catalog import Catalog
from memjog.memory.parsing import timestamp
from memjog.rules.cache import Rulebook
from memjog.store.caches import cache_folder
from memjog.upkeep.findings import CheckedMemory, Fault

_ENOUGH_RUNS = 10
_ENOUGH_OVERRIDES = 3
_GIVEN = ("delivered", "held", "blocked", "reminded")


class Usage:
    def __init__(self, catalog: Catalog) -> None:
        workspace = catalog.workspace
        root = workspace.project.root if workspace.project else ""
        rules = Rulebook(cache_folder(workspace.home, workspace.settings), catalog.scopes, {}).rules
        self._applying = {scope.name for scope in workspace.scopes}
        self._used: set[Place] = set()
        self._overrides: Counter[Place] = Counter()
        self._times: list[float] = []
        for past in past_runs(workspace, rules):
            run, receipts = past.run, past.receipts
            given = (r for r in receipts if r.outcome in _GIVEN and (r.event != "briefing" or r.rung != "name"))
            self._used.update((r.name, r.scope) for r in given)
            overridden = ((r.name, r.scope) for r in receipts if r.outcome in OVERRIDDEN)
            self._overrides.update(place for place in overridden if place in past.unchanged)
            if run.project == root:
                bisect.insort(self._times, timestamp(run.at) or 0)

    def overridden(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        """Those whose rules, as they are now, the person keeps lifting."""
        for subject in subjects:
            times = self._overrides[subject.card.name, subject.card.scope.name]
            if times >= _ENOUGH_OVERRIDES:
                detail = f"You have overridden its rule {times} times, so it is often in the way."
                fix = "Narrow the rule, or give it `do: remind`, which lets the agent decide."
                yield subject.fault("overridden", "warning", detail, fix)

    def unused(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        """Those that runs in this project could have been given, and of which they got the name at most."""
        for subject in subjects:
            card = subject.card
            runs = len(self._times) - bisect.bisect(self._times, card.updated)
            is_kept_back = card.gate or card.scope.source or subject.memory.shadowed
            could_be_given = card.scope.name in self._applying and not is_kept_back
            if runs >= _ENOUGH_RUNS and could_be_given and (card.name, card.scope.name) not in self._used:
                detail = f"None of the {runs} runs on record since it was written was given it."
                yield subject.fault("unused", "note", detail, "Forget it, or give it a surface: see `memjog suggest`.")
