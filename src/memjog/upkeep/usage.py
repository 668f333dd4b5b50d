"""What the receipts say of how memories are used."""

from __future__ import annotations

import bisect
from collections.abc import Iterator, Sequence

from memjog.delivery import reports
from memjog.memory.parsing import timestamp
from memjog.store.workspace import Workspace
from memjog.upkeep.findings import CheckedMemory, Fault

_ENOUGH_RUNS = 10
_GIVEN = ("delivered", "held", "blocked")


def given(workspace: Workspace) -> Iterator[tuple[reports.Run, list[reports.Receipt]]]:
    """Each run on record, with the receipts of what it was given."""
    for run in reports.runs(workspace.storage):
        yield run, [receipt for receipt in reports.receipts(workspace.storage, run) if receipt.outcome in _GIVEN]


class Usage:
    def __init__(self, workspace: Workspace) -> None:
        root = workspace.project.root if workspace.project else ""
        self._applying = {scope.name for scope in workspace.scopes}
        self._used: set[tuple[str, str]] = set()
        self._times: list[float] = []
        for run, receipts in given(workspace):
            self._used.update((r.scope, r.name) for r in receipts if r.event != "briefing" or r.rung != "name")
            if run.project == root:
                bisect.insort(self._times, timestamp(run.at) or 0)

    def unused(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        """Those that runs in this project could have been given, and of which they got the name at most."""
        for subject in subjects:
            card = subject.card
            runs = len(self._times) - bisect.bisect(self._times, card.updated)
            is_kept_back = card.gate or card.scope.source or subject.memory.shadowed
            could_be_given = card.scope.name in self._applying and not is_kept_back
            if runs >= _ENOUGH_RUNS and could_be_given and (card.scope.name, card.name) not in self._used:
                detail = f"None of the {runs} runs on record since it was written was given it."
                yield subject.fault("unused", "note", detail, "Forget it, or give it a surface: see `memjog suggest`.")
