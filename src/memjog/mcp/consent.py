"""Asking the person, through the host, about a change that needs their approval.

The change is already in the inbox when they are asked, so no answer, or a crash, leaves it waiting there.
"""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from memjog.api.inbox import Inbox
from memjog.errors import MemjogError
from memjog.mcp.calls import Reply
from memjog.memory.text import printable, shorten
from memjog.store.outcome import Outcome
from memjog.store.proposals import Proposal

_KEY = "approval"
_NO_FIELDS: dict[str, Any] = {"type": "object", "properties": {}}
_SHOWN_NAMES = 20


def can_ask(ctx: ServerRequestContext[Any]) -> bool:
    """A bare `elicitation: {}` dates from before there were modes, and means forms."""
    capabilities = ctx.session.client_capabilities
    offered = capabilities.elicitation if capabilities else None
    return offered is not None and (offered.form is not None or offered.url is None)


def question(proposal: Proposal) -> str:
    """The text comes last, so that it cannot pose as one of the lines before it."""
    verb = "Forget" if proposal.removes else "Replace" if proposal.replaces else "Save"
    others = proposal.others
    fields = {
        "Name": proposal.name,
        "Also": ", ".join(others[:_SHOWN_NAMES]) + (f" … ({len(others)} in all)" if others[_SHOWN_NAMES:] else ""),
        "Scope": proposal.scope,
        "Type": proposal.type,
        "Description": proposal.description,
        "When": proposal.when,
        "Surfaces": ", ".join(json.dumps(surface.to_json(), ensure_ascii=False) for surface in proposal.surfaces),
    }
    lines = [f"{key}: {shorten(value, 4_000)}" for key, value in fields.items() if value]
    return printable(
        "\n".join([f"{verb} this memory? memjog asks because {proposal.reason}.", *lines, "", proposal.text])
    )


async def ask(
    ctx: ServerRequestContext[Any], params: types.CallToolRequestParams, proposal: Proposal
) -> str | types.InputRequiredResult:
    """`accept`, `decline` or `cancel`; or, on the newer protocol, the result that has the host ask and call again."""
    message = question(proposal)
    if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        try:
            return (await ctx.session.elicit_form(message, _NO_FIELDS, ctx.request_id)).action
        except (MCPError, ValidationError):
            return "cancel"
    if params.request_state == proposal.id:  # the id covers all that was shown, so the answer is to this very change
        answer = (params.input_responses or {}).get(_KEY)
        return answer.action if isinstance(answer, types.ElicitResult) else "cancel"
    request = types.ElicitRequest(params=types.ElicitRequestFormParams(message=message, requested_schema=_NO_FIELDS))
    return types.InputRequiredResult(input_requests={_KEY: request}, request_state=proposal.id)


def settle(inbox: Inbox, proposed: Outcome, answer: str) -> Reply:
    """Act on the person's answer, and tell the agent what came of it."""
    try:
        if answer == "accept":
            landed = inbox.accept(proposed.proposal)
            notes = (*landed.notes, "The person approved it.")
            return Reply.of(replace(landed, redactions=proposed.redactions, similar=proposed.similar, notes=notes))
        if answer == "decline":
            inbox.decline(proposed.proposal)
            return Reply.of(replace(proposed, status="declined", proposal="", notes=("Do not ask again.",)))
    except (MemjogError, OSError) as error:
        return Reply.failed(error)
    return Reply.of(proposed)
