"""What the rules make of an event: whether it may go ahead, and which steps it adds to the run.

Most calls concern no rule, so this file imports the rest of the folder only where it is needed.
"""

from __future__ import annotations

from memjog.memory.actions import CallTool
from memjog.rules import news
from memjog.rules.concern import concerned, steps_in
from memjog.rules.landing import Landing
from memjog.rules.rule import checksum
from memjog.runs import frame
from memjog.runs.events import AfterCall, BeforeCall, Delivery, ModelCalled, Prompt, Stop
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.rules.judge import Verdict
    from memjog.rules.script_writes import Watch
    from memjog.rules.sites import Site
    from memjog.rules.verdicts import Typed
    from memjog.runs.events import Event
    from memjog.runs.state import Context

_MOST_TOLD, _MOST_AT_ONCE = 200, 3
_NO_OPEN_SHELL = (
    "This call did not run. Rules are in force here, and what is typed into an open shell cannot be checked against"
    " them. Send each command directly."
)


class Told(State):
    """A checksum of each sentence that the person has already had in this run."""

    key, of_run = "told", True
    sentences: Sequence[int] = ()


def enforce(sites: list[Site], event: Event, context: Context, typed: Typed | None = None) -> Delivery:
    """Whatever the person must know of the rules themselves is gathered in each site's `faults` on the way."""
    ruling = Delivery()
    if isinstance(event, BeforeCall):
        ruling = _before_call(sites, event, context, typed)
    elif isinstance(event, AfterCall):
        ruling = _after_call(sites, event, context)
    elif isinstance(event, Stop):
        ruling = _stop(sites, event, context, typed)
    elif isinstance(event, Prompt | ModelCalled):
        from memjog.rules import turns

        ruling = turns.begin(sites, event, context)
    faults = [sentence for site in sites for sentence in site.faults]
    sentences = [*_news(sites, context), *_untold(faults, context)]
    return ruling + Delivery(notice=f"memjog: {' '.join(sentences)}" if sentences else "")


def _before_call(sites: list[Site], event: BeforeCall, context: Context, typed: Typed | None) -> Delivery:
    if event.opens_shell and _judges_commands(sites[0], context):
        notice = (
            "memjog: the agent was told to send its commands one by one, since rules cannot see into an open shell."
        )
        return Delivery(frame.framed([_NO_OPEN_SHELL]), hold=True, notice=notice)
    ruling, breaches = Delivery(), []
    if judged := [site for site in sites if concerned(site.rules, site.call)]:
        from memjog.rules import verdicts

        verdict = verdicts.verdict_on_call(judged, context)
        verdicts.drop_what_was_asked_for(verdict, event, context, typed)
        ruling, breaches = _decided(verdict, sites, event, context), verdict.breaches
        if ruling.hold and not ruling.ask:
            return ruling
    for site in sites:
        if event.origin.session and any(step.kind == "wrote" for step in steps_in(site.rules, site.call)):
            from memjog.rules import following

            following.note_texts(site.rules, site.call, site, following.steps_at(site, context))
    if watch := _watch(sites, context):
        watch.before(event.call_id, breaches)
    return ruling


def _after_call(sites: list[Site], event: AfterCall, context: Context) -> Delivery:
    for site in sites:
        if steps_in(site.rules, site.call):
            from memjog.rules import following

            following.note_call(site.rules, site.call, site, following.steps_at(site, context), event)
    if watch := _watch(sites, context):
        watch.after(event)
    is_our_tool = isinstance(event.action, CallTool) and event.action.name.startswith("memjog/")
    if any(concerned(site.rules, site.call) or is_our_tool for site in sites):
        from memjog.rules import turns

        return turns.call_ended(sites, event, context, has_read=is_our_tool)
    return Delivery()


def _stop(sites: list[Site], event: Stop, context: Context, typed: Typed | None) -> Delivery:
    from memjog.rules import verdicts
    from memjog.rules.script_writes import Watch

    verdict, watch = verdicts.verdict_on_turn(sites, event, context), Watch(sites, context)
    verdicts.drop_what_was_asked_for(verdict, event, context, typed)
    watch.add_breaches(verdict)
    ruling = _decided(verdict, sites, event, context)
    if not ruling.hold:
        watch.close_turn()
    return ruling


def _decided(verdict: Verdict, sites: list[Site], event: BeforeCall | Stop, context: Context) -> Delivery:
    from memjog.rules import verdicts

    verdicts.note_the_rest(verdict, sites[0], context)
    ruling, caught = Delivery(), []
    if verdict.breaches:
        from memjog.rules.decisions import Decision

        decision = Decision(verdict.breaches, sites, event, context)
        ruling, caught = decision.ruling(), decision.caught
    verdicts.note_mending(verdict, caught, context, goes_ahead=isinstance(event, Stop) or not ruling.hold)
    return ruling


def _judges_commands(site: Site, context: Context) -> bool:
    from memjog.rules.allowances import Leave

    here, leave = Landing(site.call.files.folder, site.call), context.state(Leave)
    on_commands = (rule for rule in site.rules if rule.on == "pre-command" and not rule.only_shows)
    return any(not (leave.is_paused(rule.memory, site.rules) or site.why_off(rule, here)) for rule in on_commands)


def _watch(sites: list[Site], context: Context) -> Watch | None:
    """None unless the call could write, unseen, what some rule is about."""
    if not sites[0].origin.session or context.is_rehearsal or not sites[0].call.may_write:
        return None
    watching = [site for site in sites if site.root and any(rule.needs_only_text for rule in site.rules)]
    if not watching:
        return None
    from memjog.rules.script_writes import Watch

    return Watch(watching, context)


def _news(sites: list[Site], context: Context) -> list[str]:
    return [] if context.is_rehearsal else [sentence for site in sites for sentence in news.of_the_repository(site)]


def _untold(sentences: list[str], context: Context) -> list[str]:
    if not sentences:
        return []
    told = context.state(Told)
    untold = [sentence for sentence in dict.fromkeys(sentences) if checksum(sentence) not in told.sentences]
    told.sentences = [*told.sentences, *map(checksum, untold)][-_MOST_TOLD:]
    if len(untold) > _MOST_AT_ONCE:
        untold[_MOST_AT_ONCE:] = [f"`memjog doctor` lists {len(untold) - _MOST_AT_ONCE} more."]
    return untold
