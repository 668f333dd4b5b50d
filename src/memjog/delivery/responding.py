"""The whole answer to an event: first the rules, which need no index, and then the memories that it calls for."""

from __future__ import annotations

from memjog.delivery.occasions import OCCASIONS, call_of
from memjog.memory.text import listed
from memjog.rules import overlaid
from memjog.rules.cache import Rulebook
from memjog.runs.events import AfterCall, BeforeCall, Compact, Delivery, ModelCalled, Prompt, Start, Stop
from memjog.runs.frame import OPEN
from memjog.runs.state import open_context
from memjog.store.audience import UNTRUSTED, Audience
from memjog.store.caches import cache_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from memjog.delivery.dispatch import Loads
    from memjog.index.catalog import Catalog
    from memjog.rules.calls import Call
    from memjog.rules.rule import Rule
    from memjog.runs.events import Event
    from memjog.store.scope import Scan, Scope
    from memjog.store.workspace import Workspace

    ScopesOf = Callable[[Workspace], Sequence[Scope]]
    """The scopes that apply in a workspace, with what is linked into them."""


def respond(
    workspace: Workspace, scopes_of: ScopesOf, event: Event, loads: Loads = None, *, hurried: bool = False
) -> Delivery:
    """A `hurried` caller waits only briefly for the index."""
    with workspace.storage.connected():
        return _respond(workspace, scopes_of, event, loads, hurried)


def _respond(workspace: Workspace, scopes_of: ScopesOf, event: Event, loads: Loads, hurried: bool) -> Delivery:
    if isinstance(event, Compact) or (isinstance(event, Prompt) and _is_our_own(event.text)):
        return Delivery()
    project, call = workspace.project, call_of(event, [workspace.project.root] if workspace.project else [])
    visits: list[tuple[Workspace, Event, Call]] = []
    if isinstance(event, BeforeCall | AfterCall) and workspace.caller.scopes is None and call.may_name_paths:
        from memjog.delivery import elsewhere

        worktrees, others = elsewhere.projects_touched(workspace, call)
        if project and worktrees:
            call = call_of(event, [*worktrees, project.root])
        visits = [visit for other in others for visit in elsewhere.visits(other, event, call)]
    if isinstance(event, Start | Prompt):  # the index looks at every file, which spares the rules doing so
        scopes = scopes_of(workspace)
        scans: dict[str, Scan] = {}
        try:
            delivery = _remind(workspace, scopes, event, call, loads, hurried, scans)
        finally:
            enforced = _enforce(workspace, scopes, event, call, scans)
        return delivery + enforced
    places = [(place, scopes_of(place), e, c) for place, e, c in [(workspace, event, call), *visits]]
    delivery = Delivery()
    for place, scopes, its_event, its_call in places:
        thorough = isinstance(event, ModelCalled)
        delivery += _enforce(place, scopes, its_event, its_call, {} if thorough else None, watches=place is workspace)
        if delivery.hold:
            return delivery
    for place, scopes, its_event, its_call in places if isinstance(event, BeforeCall | AfterCall) else ():
        origin = its_event.origin.but(room=its_event.origin.room - len(delivery.text.encode()))
        delivery += _remind(place, scopes, its_event.but(origin=origin), its_call, loads, hurried, {})
    return delivery


def _remind(
    workspace: Workspace,
    scopes: Sequence[Scope],
    event: Event,
    call: Call,
    loads: Loads,
    hurried: bool,
    scans: dict[str, Scan],
) -> Delivery:
    """The memories that the event calls for. `scans` is told what the index found."""
    from memjog.index.catalog import with_catalog

    def work(catalog: Catalog) -> Delivery:
        if isinstance(event, BeforeCall) and not _may_be_held(catalog.glance(), event, call):
            return Delivery()
        from memjog.delivery.dispatch import deliver

        delivery = deliver(catalog, event, call, loads)
        scans.update(catalog.scans())
        return delivery

    return with_catalog(workspace, scopes, work, hurried=hurried)


def _may_be_held(catalog: Catalog, event: BeforeCall, call: Call) -> bool:
    """Most calls hold the needle of no surface, and so need none of what delivering imports."""
    texts = ((on, text) for on, occasion in OCCASIONS.items() for text in occasion.texts(event, call))
    return any(catalog.surfaces(on, None if call.may_change_folders else text) for on, text in texts)


def in_force(
    audience: Audience, scopes: Sequence[Scope], scans: Mapping[str, Scan] | None
) -> tuple[list[Rule], list[str]]:
    """The rules and blocks that hold for the audience, and a sentence for each that should and does not.

    A narrower memory of the same name hides none of them. `scans` is as for `Rulebook`.
    """
    workspace = audience.workspace
    cache = cache_folder(workspace.home, workspace.settings)
    book = Rulebook(cache, scopes, scans)
    rules, untrusted = [], dict[str, None]()
    lapsed = dict[str, None]()
    for rule in book.rules:
        if (reason := audience.unfit(rule.guard)) == UNTRUSTED:
            untrusted[rule.guard.name] = None
        elif not reason and audience.passes(rule.gate):
            rules.append(rule)
        elif reason and audience.has_lost_its_passage(rule.guard):
            lapsed[f"the rules of {rule.guard.name}, because {reason}. Edit it to match, or forget it."] = None
    faults = [
        f"Not in force: {fault}"
        for fault in [*book.faults, *lapsed, *overlaid.lapsed(audience, cache, scopes, book.rules)]
    ]
    if untrusted:
        names = listed(list(untrusted), 10)
        faults.append(f"Not in force until you run `memjog trust`: this repository's rules in {names}.")
    return rules, faults


def _enforce(
    workspace: Workspace,
    scopes: Sequence[Scope],
    event: Event,
    call: Call,
    scans: Mapping[str, Scan] | None,
    *,
    watches: bool = True,
) -> Delivery:
    origin = event.origin
    audience = Audience(workspace, origin.host, int(bool(origin.subagent)))
    rules, faults = in_force(audience, scopes, scans)
    faults += workspace.faults() if workspace.caller.scopes is None else []
    if not (rules or faults):
        return Delivery()
    from memjog.delivery.enforcement import Enforcement

    enforcement = Enforcement(workspace, rules, faults, watches=watches and bool(origin.session))
    if not enforcement.is_needed(event, call):
        return Delivery()
    with open_context(workspace.storage.runs, origin.session, origin.subagent) as context:
        delivery = enforcement.answer(event, call, context)
        if context.receipts:
            context.introduce(workspace, origin)
    if isinstance(event, Stop) and origin.session and not context.lasting:
        return Delivery(notice=delivery.notice)  # it could not be counted, so it might never end
    return delivery


def _is_our_own(prompt: str) -> bool:
    """Some hosts pass what sent the agent back off as a prompt. That begins no new turn."""
    return OPEN[1:-1] in prompt[:80] and "Your turn breaks a rule" in prompt[:200]
