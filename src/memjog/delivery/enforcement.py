"""Holding an agent to the rules: refusing, asking, warning and sending back, and following its steps."""

from __future__ import annotations

from zlib import crc32

from memjog.errors import MemjogError
from memjog.rules.judge import Judge, concerned, steps_in
from memjog.rules.steps import StepLog
from memjog.rules.unseen import Watch, WatchLog
from memjog.runs.events import AfterCall, BeforeCall, Delivery, ModelCalled, Prompt, Stop
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from memjog.rules.calls import Call
    from memjog.rules.judge import Breach, Verdict
    from memjog.rules.rule import Rule
    from memjog.runs.events import Event
    from memjog.runs.state import Context
    from memjog.store.workspace import Workspace

MOST_SENT_BACK = 2
_MOST_REMEMBERED = 200


class RunSteps(State, StepLog):
    key, of_run = "steps", True


class RunWatch(State, WatchLog):
    key, of_run = "watch", True


class RunRecord(State):
    """How often this turn was `sent_back`, the rules `broken` and not kept since, and the faults already `told`."""

    key, of_run = "rules", True
    sent_back: int = 0
    broken: Sequence[int] = ()
    told: Sequence[int] = ()


class Warnings(State):
    """Text for the model that waits for an event which can carry it."""

    key = "warnings"
    text: str = ""


class Enforcement:
    """One event against the rules that are in force. `faults` are sentences on those that are not, for the person.

    With `watches`, writes that no hook sees are caught at the end of the turn. A `dry` one uses up no leave.
    """

    def __init__(
        self, workspace: Workspace, rules: list[Rule], faults: list[str], *, watches: bool, dry: bool = False
    ) -> None:
        self._workspace, self._rules, self._faults, self._dry = workspace, rules, faults, dry
        project = workspace.project
        is_in_git = watches and project and (project.checkout or project.branch)
        self._watched = [rule for rule in rules if rule.needs_only_text] if is_in_git else []

    def is_needed(self, event: Event, call: Call) -> bool:
        """Whether the run's state has to be opened at all."""
        if self._faults or self._watched:
            return True
        if isinstance(event, BeforeCall):
            return bool(concerned(self._rules, call))
        if isinstance(event, AfterCall):
            return any(rule.do == "warn" for rule in self._rules) or bool(steps_in(self._rules, call))
        return any(not rule.rung for rule in self._rules)

    def answer(self, event: Event, call: Call, context: Context) -> Delivery:
        if event.origin.session and not context.lasting:
            self._do_without_state()
        if isinstance(event, BeforeCall | Stop) and self._workspace.project:
            context.state(RunSteps).note_changed_files(self._rules, self._workspace.project.root)
        delivery = Delivery()
        if isinstance(event, BeforeCall):
            delivery = self._before(event, call, context)
        elif isinstance(event, AfterCall):
            judge = Judge(self._rules, context.state(RunSteps))
            judge.after(call, failed=event.failed, output=event.output, finished=event.finished)
            self._watch(context, lambda watch: watch.after(call, event.call_id, event.seconds))
        elif isinstance(event, Stop):
            delivery = self._stop(event, context)
        elif isinstance(event, Prompt | ModelCalled):
            context.state(RunSteps).begin_turn()
            context.state(RunRecord).sent_back = 0
            self._watch(context, Watch.begin_turn)
        if isinstance(event, Prompt | AfterCall) and (waiting := context.state(Warnings)).text:
            delivery.text, waiting.text = waiting.text, ""
        return delivery + Delivery(notice=self._untold_faults(context))

    def _do_without_state(self) -> None:
        """A step that cannot be recorded could never be taken, and a turn that cannot be counted would never end."""
        usable = [rule for rule in self._rules if not rule.has_steps and rule.on != "stop"]
        if len(usable) < len(self._rules):
            home = self._workspace.home
            self._faults.append(f"Rules on steps and on a turn's end are off, since {home} cannot be written to.")
        self._rules, self._watched = usable, []

    def _before(self, event: BeforeCall, call: Call, context: Context) -> Delivery:
        verdict = Judge(self._rules, context.state(RunSteps)).before(call)
        self._take_note(verdict, context)
        delivery = Delivery()
        if verdict.breaches:
            from memjog.delivery import refusals

            room = event.origin.room
            if not (standing := self._unless_allowed(verdict.breaches, context)):
                delivery = self._warn(verdict.breaches, context, room, now=event.can_tell)
            elif blocks := [breach for breach in standing if breach.rule.do == "block"]:
                return Delivery(refusals.compose(context, blocks, "blocked", room), hold=True)
            elif not event.can_ask:
                return Delivery(refusals.compose(context, standing, "unasked", room), hold=True)
            else:
                delivery = Delivery(refusals.compose(context, standing, "asked", room), hold=True, ask=True)
                delivery += self._warn(verdict.breaches, context, room, now=False)
        self._watch(context, lambda watch: watch.before(call, event.call_id, verdict.breaches))
        return delivery

    def _stop(self, event: Stop, context: Context) -> Delivery:
        verdict, record = Judge(self._rules, context.state(RunSteps)).stop(event.answer), context.state(RunRecord)
        self._watch(context, lambda watch: watch.add_breaches(verdict))
        self._take_note(verdict, context)
        if not verdict.breaches:
            return Delivery()
        from memjog.delivery import refusals

        standing = self._unless_allowed(verdict.breaches, context)
        self._watch(context, lambda watch: watch.excuse(b for b in verdict.breaches if b not in standing))
        if standing and event.can_send_back and record.sent_back < MOST_SENT_BACK:
            record.sent_back += 1
            return Delivery(refusals.compose(context, standing, "sent back", event.origin.room), hold=True)
        for group in refusals.by_memory(standing):
            refusals.note(context, group[0], "left broken")
        self._warn(verdict.breaches, context, event.origin.room, now=False)
        broken = refusals.names(
            [breach for breach in verdict.breaches if breach in standing or breach.rule.do == "warn"]
        )
        return Delivery(notice=broken and f"memjog: the turn ended with a rule still broken: {broken}.")

    def _unless_allowed(self, breaches: list[Breach], context: Context) -> list[Breach]:
        """Those that stop the action. The person's leave is used up only if that lets the action through."""
        from memjog.delivery import refusals
        from memjog.store import allowances

        storage, groups = self._workspace.storage, refusals.by_memory([b for b in breaches if b.rule.do != "warn"])
        guards = [group[0].rule.guard for group in groups]
        granted = [allowances.is_granted(storage, guard.scope, guard.name) for guard in guards]
        if all(granted) and not self._dry:
            granted = [allowances.use(storage, guard.scope, guard.name) for guard in guards]
        for group in groups if all(granted) else ():
            refusals.note(context, group[0], "allowed")
            record = context.state(RunRecord)  # a breach that stands cannot later count as mended
            record.broken = sorted(set(record.broken) - {_mark(breach.rule) for breach in group})
        return [breach for group, is_granted in zip(groups, granted, strict=True) if not is_granted for breach in group]

    def _warn(self, breaches: list[Breach], context: Context, room: int, *, now: bool) -> Delivery:
        from memjog.delivery import refusals

        if not (warnings := [breach for breach in breaches if breach.rule.do == "warn"]):
            return Delivery()
        text = refusals.compose(context, warnings, "warned", room // 3)
        if now:
            return Delivery(text)
        waiting = context.state(Warnings)
        waiting.text = (
            text if text in waiting.text else f"{waiting.text}\n{text}".strip() if len(waiting.text) < 2_000 else text
        )
        return Delivery()

    def _take_note(self, verdict: Verdict, context: Context) -> None:
        for rule in verdict.stopped:
            self._faults.append(f"A pattern of {rule.guard.name} ran too long and was stopped. Simplify it.")
            context.note(rule.on, "timed out", rule.guard, "its pattern ran too long, so the action was let through")
        record, broken = context.state(RunRecord), {_mark(breach.rule) for breach in verdict.breaches}
        kept = {mark: rule for rule in verdict.kept if (mark := _mark(rule)) in record.broken and mark not in broken}
        for rule in kept.values():
            context.note(rule.on, "kept", rule.guard, "after a breach earlier in this run, the agent kept to it")
        if broken or kept:
            record.broken = sorted({*record.broken, *broken} - kept.keys())[-_MOST_REMEMBERED:]

    def _watch(self, context: Context, work: Callable[[Watch], object]) -> None:
        if self._watched and self._workspace.project:
            try:
                work(Watch(self._workspace.project.root, self._watched, context.state(RunWatch)))
            except MemjogError as error:
                self._faults.append(f"Files that scripts write are not checked in this turn. {error}")

    def _untold_faults(self, context: Context) -> str:
        record = context.state(RunRecord)
        untold = {mark: fault for fault in self._faults if (mark := _checksum(fault)) not in record.told}
        if not untold:
            return ""
        record.told = [*record.told, *untold][-_MOST_REMEMBERED:]
        more = f" `memjog doctor` lists {len(untold) - 3} more." if len(untold) > 3 else ""
        return f"memjog: {' '.join(list(untold.values())[:3])}{more}"


def _mark(rule: Rule) -> int:
    return _checksum(f"{rule.guard.scope.name} {rule.guard.name} {rule.key}")


def _checksum(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))
