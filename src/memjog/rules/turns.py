"""What rules keep of a turn: how often it was sent back, what was broken in it, and warnings that wait."""

from __future__ import annotations

import time

from memjog.rules.allowances import Leave, note_approval
from memjog.rules.reminders import Reminded
from memjog.rules.steps import StepLog
from memjog.runs.events import Delivery, ModelCalled
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from memjog.rules.rule import RuleMemory
    from memjog.rules.sites import Site
    from memjog.runs.events import AfterCall, Prompt
    from memjog.runs.state import Context

_LONGEST_WAITING = 2_000


class TurnRecord(State):
    """When it `began`, how often it was `sent_back`, and a mark for each rule and topic that is `broken` so far."""

    key, of_run = "turn", True
    began: float = 0
    sent_back: int = 0
    broken: Sequence[int] = ()


class Acted(State):
    """For each memory whose rules have spoken in the run, its `rules_key`. By that it is found again after a rename."""

    key, of_run = "acted", True
    memories: Mapping[str, str] = {}

    def note(self, memory: RuleMemory) -> None:
        self.memories = {**self.memories, f"{memory.scope.name} {memory.name}": memory.rules_key}


class Warnings(State):
    """Text for the model that waits for an event which can carry it."""

    key = "warnings"
    text: str = ""

    def add(self, text: str) -> None:
        is_added = text not in self.text and len(self.text) < _LONGEST_WAITING
        self.text = f"{self.text}\n{text}".strip() if is_added else text

    def take(self) -> str:
        text = self.text
        self.clear()
        return text


def begin(sites: list[Site], event: Prompt | ModelCalled, context: Context) -> Delivery:
    """A `/memjog` command begins a turn, but it is no answer to the agent, and what was said before it still stands."""
    turn, log = context.state(TurnRecord), context.state(StepLog)
    turn.began, turn.sent_back, turn.broken = time.time(), 0, ()
    log.begin_turn()
    context.state(Reminded).were_read()
    if not (isinstance(event, ModelCalled) and event.by_command):
        context.state(Leave).answers += 1
        log.said = {}
        rules = [rule for site in sites for rule in site.rules if any(step.kind == "said" for step in rule.steps)]
        if rules:
            from memjog.rules.following import said_in

            log.hear(said_in(event.text, rules))
    return Delivery() if isinstance(event, ModelCalled) else Delivery(context.state(Warnings).take())


def call_ended(sites: list[Site], event: AfterCall, context: Context, *, has_read: bool) -> Delivery:
    """With `has_read`, the model has called one of memjog's tools, and so has seen any reminder."""
    note_approval([rule for site in sites for rule in site.rules], event, context)
    if has_read:
        context.state(Reminded).were_read()
    return Delivery(context.state(Warnings).take())
