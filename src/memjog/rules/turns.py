"""What rules keep of a turn: how often it was sent back, what was broken in it, and warnings that wait."""

from __future__ import annotations

import time

from memjog.rules.allowances import Leave, note_approval
from memjog.rules.concern import steps_in
from memjog.rules.reminders import Reminded
from memjog.rules.rule import RuleMemory
from memjog.rules.steps import StepLog
from memjog.runs.events import AfterCall, Delivery, ModelCalled
from memjog.runs.state import State
from memjog.store.scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from memjog.rules.sites import Site
    from memjog.runs.events import Prompt
    from memjog.runs.state import Context
    from memjog.store.storage import Runs

_LONGEST_WAITING = 2_000


class TurnRecord(State):
    """When it `began`, how often it was `sent_back`, and a mark for each rule and topic that is `broken` so far."""

    key, of_run = "turn", True
    began: float = 0
    sent_back: int = 0
    broken: Sequence[int] = ()


class Acted(State):
    """Each memory whose rules have spoken in the run, by its mark: its name, scope, project and `rules_key`.

    By that it is found again from another folder, or after a rename.
    """

    key, of_run = "acted", True
    by_mark: Mapping[str, tuple[str, str, str, str]] = {}

    def note(self, memory: RuleMemory) -> None:
        others = {mark: facts for mark, facts in self.by_mark.items() if mark != str(memory.mark)}
        self.by_mark = others | {
            str(memory.mark): (memory.name, memory.scope.name, memory.scope.project, memory.rules_key)
        }

    def memories(self) -> list[RuleMemory]:
        """As much of each as is kept here. The one that spoke last comes last."""
        return [
            RuleMemory(Scope(scope, "", project=project), name, rules_key=key)
            for name, scope, project, key in self.by_mark.values()
        ]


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


def spoken_in_each_run(runs: Runs) -> dict[str, list[RuleMemory]]:
    """By each run's label."""
    return {label: Acted.loaded(state).memories() for label, _, state in runs.recorded(Acted.key)}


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
    if isinstance(event, ModelCalled):
        return Delivery()
    for site in sites:
        if steps_in(site.rules, site.call):  # the host has read the files that the prompt mentions
            from memjog.rules.following import note_call, steps_at

            note_call(site.rules, site.call, site, steps_at(site, context), AfterCall(event.origin, site.call.action))
    return Delivery(context.state(Warnings).take())


def call_ended(sites: list[Site], event: AfterCall, context: Context, *, has_read: bool) -> Delivery:
    """With `has_read`, the model has called one of memjog's tools, and so has seen any reminder."""
    note_approval([rule for site in sites for rule in site.rules], event, context)
    if has_read:
        context.state(Reminded).were_read()
    return Delivery(context.state(Warnings).take())
