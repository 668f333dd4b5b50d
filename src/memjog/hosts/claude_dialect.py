"""The payloads and replies that Claude Code began, and that other hosts have taken over."""

from __future__ import annotations

from memjog.hosts import payloads
from memjog.hosts.payloads import given_text, table, text
from memjog.memory.actions import RunCommand
from memjog.runs.events import AfterCall, BeforeCall, Compact, ModelCalled, Origin, Prompt, Start, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping
    from typing import Any

    from memjog.memory.actions import Action
    from memjog.runs.events import Delivery, Event


def origin(host: str, payload: Mapping[str, Any], generic: Collection[str]) -> Origin:
    """`generic` are the types of subagent that come with the host."""
    return Origin(
        host,
        session=text(payload, "session_id"),
        subagent=text(payload, "agent_id"),
        agent=payloads.role(text(payload, "agent_type"), generic),
        folder=text(payload, "cwd"),
        transcript=text(payload, "transcript_path"),
    )


def decode(
    origin: Origin, payload: Mapping[str, Any], action: Callable[[str, Mapping[str, Any]], Action]
) -> Event | None:
    name = text(payload, "hook_event_name")
    match name:
        case "SessionStart" | "SubagentStart":  # a resumed run is given its earlier briefing again by the host
            source = payload.get("source")
            return Start(origin, source == "resume", prompt_follows=not origin.subagent and source != "compact")
        case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
            origin, act = payloads.placed(origin, action(text(payload, "tool_name"), table(payload.get("tool_input"))))
            if name == "PreToolUse":
                return BeforeCall(origin, act, text(payload, "tool_use_id"), can_tell=True)
            return _after_call(origin, act, payload)
        case "PostToolBatch":
            return ModelCalled(origin)
        case "UserPromptSubmit" if not origin.subagent:  # a subagent's task is not the person speaking
            return Prompt(origin, text(payload, "prompt"))
        case "PreCompact" if not origin.subagent:
            return Compact(origin)
        case "Stop" if not origin.subagent:
            return Stop(origin, given_text(payload, "last_assistant_message"))
    return None


def _after_call(origin: Origin, action: Action, payload: Mapping[str, Any]) -> AfterCall:
    response, milliseconds = table(payload.get("tool_response")), payload.get("duration_ms")
    printed = "\n".join(filter(None, [text(response, "stdout"), text(response, "stderr")]))
    interrupted = bool(payload.get("is_interrupt") or response.get("interrupted"))
    # Claude Code takes the status 1 of `diff`, `grep` or `test` for no error, and only says what it means.
    failed = payload["hook_event_name"] == "PostToolUseFailure" or bool(response.get("returnCodeInterpretation"))
    goes_on = bool(response.get("backgroundTaskId")) or (isinstance(action, RunCommand) and action.background)
    return AfterCall(
        origin,
        action,
        text(payload, "tool_use_id"),
        failed=failed,
        output="" if interrupted else text(payload, "error", "tool_response") or printed,
        finished=not (interrupted or goes_on),
        seconds=milliseconds / 1000 if isinstance(milliseconds, int | float) else None,
    )


def reply(event: Event, payload: Mapping[str, Any], delivery: Delivery) -> dict[str, Any] | None:
    """Codex discards a reply that has any other key. None ever says `allow`, which would skip a permission prompt."""
    reply: dict[str, Any] = {"systemMessage": delivery.notice} if delivery.notice else {}
    if delivery.for_person:
        return {"decision": "block", "reason": delivery.for_person}
    if delivery.hold and isinstance(event, Stop):
        return reply | {"decision": "block", "reason": delivery.text}
    if delivery.text:
        decision = {"permissionDecision": "ask" if delivery.ask else "deny", "permissionDecisionReason": delivery.text}
        output = decision if delivery.hold else {"additionalContext": delivery.text}
        reply["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **output}
    return reply or None
