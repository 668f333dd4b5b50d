"""Judging a call or a turn at each site that it concerns, and noting all that comes of it besides breaches."""

from __future__ import annotations

import os

from memjog.rules.following import said_in
from memjog.rules.judge import Judge, Verdict
from memjog.rules.reach import NOT_MEANT
from memjog.rules.reminders import Reminders
from memjog.rules.rule import checksum
from memjog.rules.steps import StepLog
from memjog.rules.turns import TurnRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from memjog.rules.judge import Breach
    from memjog.rules.rule import Patterns, Rule
    from memjog.rules.sites import Site
    from memjog.runs.events import BeforeCall, Stop
    from memjog.runs.state import Context

    Typed = Callable[[float], Sequence[str]]
    """What the host has recorded of the person's words in the turn that began at that time."""

_MOST_BROKEN = 200


def verdict_on_call(sites: Sequence[Site], context: Context) -> Verdict:
    verdict = Verdict()
    for site in sites:
        verdict.add(_judge(site, site.rules, context).before(site.call))
    return _without_traps(verdict, sites[0], context)


def verdict_on_turn(sites: Sequence[Site], event: Stop, context: Context) -> Verdict:
    """In another checkout that the run has worked in, only the rules count that its steps there have set off."""
    verdict = Verdict()
    for site in sites:
        verdict.add(_judge(site, site.rules, context).stop(event.answer, site.call))
    for root in filter(os.path.isdir, context.state(StepLog).roots):
        if not any(root == site.root for site in sites):
            other = sites[0].at(root)
            verdict.add(
                _judge(other, [rule for rule in other.rules if rule.after], context).stop(event.answer, other.call)
            )
    return _without_traps(verdict, sites[0], context)


def drop_what_was_asked_for(verdict: Verdict, event: BeforeCall | Stop, context: Context, typed: Typed | None) -> None:
    """Before the agent is stopped for want of the person's word, look at all that they have typed in this turn.

    The hook hears only the prompt, and tries it only for the rules that are known then.
    """
    waiting = [breach.rule for breach in verdict.breaches if any(step.kind == "said" for step in breach.rule.unless)]
    if not (typed and waiting):
        return
    reminders = Reminders(context, event)
    if not any(rule.do != "warn" and (rule.do != "remind" or reminders.is_due(rule)) for rule in waiting):
        return
    said = {step.key: step for words in typed(context.state(TurnRecord).began) for step in said_in(words, waiting)}
    context.state(StepLog).hear(said.values())
    asked_for = [breach for breach in verdict.breaches if any(step.key in said for step in breach.rule.unless)]
    verdict.breaches = [breach for breach in verdict.breaches if breach not in asked_for]
    verdict.kept += [(breach.rule, breach.topic) for breach in asked_for]


def note_the_rest(verdict: Verdict, site: Site, context: Context) -> None:
    """Tell the person of the rules that could not be tried, and make receipts for those that are not in force."""
    for rule in verdict.stopped:
        site.faults.append(f"A pattern of {rule.memory.name} ran too long and was stopped. Simplify it.")
        context.note(rule.on, "timed out", rule.memory, "its pattern ran too long, so the action was let through")
    for rule, reason in verdict.unchecked:
        site.faults.append(f"The rule of {rule.memory.name} was not checked, because {reason}.")
        context.note_once(rule.on, "unchecked", rule.memory, reason)
    for rule, reason in verdict.withheld:
        if reason != NOT_MEANT:
            context.note_once(rule.on, "withheld", rule.memory, f"it matches, but {reason}")


def note_mending(verdict: Verdict, caught: Sequence[Breach], context: Context, *, goes_ahead: bool) -> None:
    """A rule is `kept` when the agent, caught at something in this turn, does that same thing without a breach."""
    if not (verdict.breaches or verdict.kept):
        return
    turn = context.state(TurnRecord)
    broken = {_mark(breach.rule, breach.topic) for breach in verdict.breaches}
    kept = {_mark(rule, topic): rule for rule, topic in verdict.kept} if goes_ahead else {}
    mended = {mark: rule for mark, rule in kept.items() if mark in turn.broken and mark not in broken}
    for rule in {rule.memory.mark: rule for rule in mended.values()}.values():
        context.note(rule.on, "kept", rule.memory, "after a breach earlier in this turn, the agent kept to it")
    still_open = set(turn.broken) - mended.keys() - broken
    turn.broken = sorted(still_open | {_mark(breach.rule, breach.topic) for breach in caught})[-_MOST_BROKEN:]


def _mark(rule: Rule, topic: str) -> int:
    return checksum(f"{rule.mark} {topic}")


def _judge(site: Site, rules: Sequence[Rule], context: Context) -> Judge:
    def was_written(patterns: Patterns, since: int) -> bool:
        from memjog.rules.unseen_writes import has_unseen_write

        return has_unseen_write(site, context.state(StepLog), patterns, since)

    return Judge(rules, lambda: context.state(StepLog), site, was_written)


def _without_traps(verdict: Verdict, site: Site, context: Context) -> Verdict:
    """A step that cannot be recorded could never be taken, and a turn that cannot be counted would never end."""
    traps = [breach for breach in verdict.breaches if breach.rule.has_steps or breach.rule.on == "stop"]
    if traps and site.origin.session and not context.lasting:
        verdict.breaches = [breach for breach in verdict.breaches if breach not in traps]
        where = site.workspace.storage.path("receipts")
        site.faults.append(
            f"Rules on steps and on a turn's end are off, since this run's file in {where} cannot be had."
        )
    return verdict
