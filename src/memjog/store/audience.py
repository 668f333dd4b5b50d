"""Who memory is being delivered to, and whether a memory's own conditions let it reach them."""

from __future__ import annotations

import json
import time
from functools import cached_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from memjog.store.restated import RestatedFiles
    from memjog.store.scope import Scope
    from memjog.store.workspace import Workspace

    class Conditional(Protocol):
        """What of a memory decides whether it is in force. `gate` is JSON text."""

        @property
        def scope(self) -> Scope: ...
        @property
        def revision(self) -> str: ...
        @property
        def superseded(self) -> str: ...
        @property
        def expires(self) -> float | None: ...
        @property
        def gate(self) -> str | None: ...
        @property
        def restates(self) -> str: ...
        @property
        def passage(self) -> str: ...


UNTRUSTED = "the repository is not trusted"
_GATE_SECONDS = 1.0


def why_over(memory: Conditional) -> str:
    """Why it is in force for nobody; empty if it may be for somebody."""
    if memory.superseded:
        return f"it is superseded by {memory.superseded}"
    return "it has expired" if memory.expires is not None and memory.expires <= time.time() else ""


class Audience:
    """A context of some host in a workspace. `depth` is 1 in a subagent. `branch` is by default the project's."""

    def __init__(
        self, workspace: Workspace, host: str | None = None, depth: int = 0, branch: str | None = None
    ) -> None:
        self._branch = branch
        self.workspace, self.host, self.depth = workspace, host or workspace.caller.host, depth
        self._verdicts: dict[str, bool] = {}
        self._gate_seconds = 0.0

    def passes(self, gate: str | None) -> bool:
        """Whether a gate, given as JSON text, holds here."""
        if not gate:
            return True
        from memjog.memory import gates

        if gate not in self._verdicts:
            # One gate's time is bounded, but many slow ones would add up; those past the allowance stay shut.
            started = time.monotonic()
            self._verdicts[gate] = self._gate_seconds < _GATE_SECONDS and gates.holds(json.loads(gate), self._facts)
            self._gate_seconds += time.monotonic() - started
        return self._verdicts[gate]

    def unfit(self, memory: Conditional) -> str:
        """Why the memory itself rules out delivery here; empty if it does not."""
        return self.lapsed(memory) if self.trusts(memory) else UNTRUSTED

    def trusts(self, memory: Conditional) -> bool:
        return not memory.scope.repository or self._is_granted or memory.revision in self.workspace.trust.known

    def lapsed(self, memory: Conditional) -> str:
        """Like `unfit`, whether or not its repository is trusted."""
        if reason := why_over(memory):
            return reason
        if not self.passes(memory.gate):
            return "its gate does not hold here"
        return self._restated.why_lapsed(memory.restates, memory.passage) if memory.restates else ""

    def has_lost_its_passage(self, memory: Conditional) -> bool:
        """Whether that is why it is unfit. Unlike an expiry or a gate, nobody meant this, so it is to be reported."""
        reason = self.unfit(memory) if memory.restates else ""
        return bool(reason) and reason == self._restated.why_lapsed(memory.restates, memory.passage)

    @cached_property
    def _restated(self) -> RestatedFiles:
        from memjog.store.restated import RestatedFiles

        return RestatedFiles(self.workspace)

    @cached_property
    def _is_granted(self) -> bool:
        return self.workspace.trust.granted

    @cached_property
    def _facts(self) -> dict[str, object]:
        here, branch = self.workspace, self._branch
        if branch is None and here.project:
            branch = here.project.branch
        facts = {"host": self.host, "agent": here.agent, "profile": here.profile, "branch": branch}
        return {key: value for key, value in facts.items() if value} | {"depth": self.depth}
