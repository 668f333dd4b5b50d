"""`on: stop`: the answer with which the agent ends its turn."""

from __future__ import annotations

from memjog.memory.text import with_lf
from memjog.rules.kinds import Subject


class FinalAnswer(Subject):
    def __init__(self, answer: str | None) -> None:
        self._answer = answer

    def text(self) -> str | None:
        return self._answer and with_lf(self._answer)
