"""Asking the person, through the host, about a change that needs their approval.

The change is already in the inbox when they are asked, so no answer, or a crash, leaves it waiting there.
"""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from memjog.api.inbox import Inbox
from memjog.approvals.proposals import Proposal
from memjog.errors import MemjogError
from memjog.fronts.mcp.calls import Reply
from memjog.fronts.proposal_words import deed
from memjog.memory.record import Surface
from memjog.memory.text import one_line, printable, shorten
from memjog.store.outcome import Outcome

_KEY = "approval"
_APPROVE = {
    "type": "boolean",
    "title": "Approve",
    "description": "Cancel to read it in full and decide later, in `memjog review`.",
    "default": True,
}
_FORM: dict[str, Any] = {"type": "object", "properties": {"approve": _APPROVE}}
"""With full access, Codex accepts a form that has no fields without showing it to anyone."""
_SCOPES = {
    "user": "user (private, for all your projects)",
    "local": "local (private, for this project)",
    "project": "project (shared through the repository)",
}
_READING_SECONDS = 2
_OTHERS_LENGTH = 1_000


def can_ask(ctx: ServerRequestContext[Any]) -> bool:
    """A bare `elicitation: {}` dates from before there were modes, and means forms."""
    capabilities = ctx.session.client_capabilities
    offered = capabilities.elicitation if capabilities else None
    return offered is not None and (offered.form is not None or offered.url is None)


def question(proposal: Proposal) -> str:
    """Claude Code shows only three lines of a long message, so the text starts on the third and runs to the end."""
    about = {
        "Rules": " ".join(proposal.rules_in_words),
        "Surfaces": "; ".join(map(_surface, proposal.surfaces)),
        "Description": proposal.description,
        "When": proposal.when,
        "Type": proposal.type,
        "Also": shorten(", ".join(proposal.others), _OTHERS_LENGTH),
    }
    verb, _, subject = deed(proposal).partition(" ")
    head = f"{verb.capitalize()} {subject} in the scope {_SCOPES.get(proposal.scope, proposal.scope)}?"
    details = " | ".join(f"{key}: {value}" for key, value in about.items() if value)
    return printable(f"{one_line(head)}\n{one_line(details)}\nText: {proposal.text}")


def _surface(surface: Surface) -> str:
    verb = "blocks" if surface.block else "holds" if surface.holds else "on"
    return f"{verb} {surface.on} {', '.join(surface.match)}".strip()


async def ask(
    ctx: ServerRequestContext[Any], params: types.CallToolRequestParams, proposal: Proposal
) -> str | types.InputRequiredResult:
    """`accept`, `decline` or `cancel`; or, on the newer protocol, the result that has the host ask and call again."""
    message, now = question(proposal), int(time.time())
    if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        try:
            return _said(ctx, await ctx.session.elicit_form(message, _FORM, ctx.request_id), now)
        except (MCPError, ValidationError):
            return "cancel"
    id, _, asked = (params.request_state or "").partition(" ")
    if id == proposal.id and asked.isdecimal():  # the id covers all that was shown, so this answers this very change
        return _said(ctx, (params.input_responses or {}).get(_KEY), int(asked))
    request = types.ElicitRequest(params=types.ElicitRequestFormParams(message=message, requested_schema=_FORM))
    return types.InputRequiredResult(input_requests={_KEY: request}, request_state=f"{proposal.id} {now}")


def _said(ctx: ServerRequestContext[Any], answer: object, asked: int) -> str:
    """Set never to ask, Codex declines by itself. Only its speed tells that from the person's no."""
    if not isinstance(answer, types.ElicitResult):
        return "cancel"
    client = ctx.session.client_params
    if answer.action == "decline" and client and "codex" in client.client_info.name.lower():
        return "cancel" if int(time.time()) - asked <= _READING_SECONDS else "decline"
    is_unticked = answer.action == "accept" and (answer.content or {}).get("approve") is False
    return "decline" if is_unticked else answer.action


def settle(inbox: Inbox, proposed: Outcome, answer: str) -> Reply:
    """Act on the person's answer, and tell the agent what came of it."""
    try:
        if answer == "accept":
            landed = inbox.accept(proposed.proposal)
            settled = replace(proposed, proposal="", on_trial=False)
            notes = (*landed.notes, "The person approved it.")
            return Reply.of(replace(settled, status=landed.status, memory=landed.memory, notes=notes))
        if answer == "decline":
            inbox.decline(proposed.proposal)
            return Reply.of(Outcome("declined", proposed.memory, proposed.redactions, notes=("Do not ask again.",)))
    except (MemjogError, OSError) as error:
        return Reply.failed(error)
    return Reply.of(proposed)
