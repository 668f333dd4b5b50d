"""The answer to an event, in three steps: what happened and where, whether it may go ahead, and what to mention."""

from __future__ import annotations

from memjog.rules.enforcement import enforce
from memjog.rules.sites import sites_of
from memjog.runs.events import AfterCall, Compact, Delivery, Prompt, Start
from memjog.runs.frame import OPEN
from memjog.runs.state import Context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.dispatch import Loads
    from memjog.rules.sites import ScopesOf, Site
    from memjog.rules.verdicts import Typed
    from memjog.runs.events import Event
    from memjog.store.workspace import Workspace


def respond(
    workspace: Workspace,
    scopes_of: ScopesOf,
    event: Event,
    loads: Loads = None,
    typed: Typed | None = None,
    *,
    hurried: bool = False,
) -> Delivery:
    """A `hurried` caller waits only briefly for the index."""
    if isinstance(event, Compact) or (isinstance(event, Prompt) and _is_our_own(event.text)):
        return Delivery()
    origin = event.origin
    with workspace.storage.connected():
        sites = sites_of(workspace, event, scopes_of)
        context = Context(workspace.storage.runs, origin.session, origin.subagent)
        try:
            answer = _answer(context, sites, event, loads, typed, hurried=hurried)
        finally:
            is_kept = context.keep()
        if (
            answer.hold and not is_kept
        ):  # a reminder that is not remembered would stop the retry too, and so on for ever
            return enforce(sites, event, Context())
    return answer


def _answer(
    context: Context, sites: list[Site], event: Event, loads: Loads, typed: Typed | None, *, hurried: bool
) -> Delivery:
    answer = enforce(sites, event, context, typed)
    if isinstance(event, Start | Prompt | AfterCall):
        from memjog.delivery.mentions import mention

        answer += mention(sites, event, context, loads, taken=len(answer.text.encode()), hurried=hurried)
    if isinstance(event, Prompt) or (context.receipts and not isinstance(event, Start)):
        context.introduce(sites[0].workspace, event.origin)
    return answer


def _is_our_own(prompt: str) -> bool:
    """Some hosts pass what sent the agent back off as a prompt. That begins no new turn."""
    return OPEN[1:-1] in prompt[:80] and "Your turn breaks a rule" in prompt[:200]
