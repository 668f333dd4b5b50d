"""How breaches read to the model, within the room that the host gives."""

from __future__ import annotations

from memjog.memory.text import counted, shorten, tokens
from memjog.rules import explaining
from memjog.runs import frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.rules.judge import Breach
    from memjog.runs.state import Context

_HEADINGS = {
    "blocked": "Blocked by the person's memory. The call did not run, and a retry will be refused too."
    " Do as the memory says, or ask the person.",
    "asked": "A rule of the person's memory lets this call run only with their approval.",
    "unasked": "This call needs the person's approval, and they cannot be asked from here, so it did not run."
    " A retry will be refused too. Tell them; `/memjog allow NAME` lets it through once.",
    "warned": "That breaks a rule of the person's memory. It was let through; put it right if you can.",
    "sent back": "Your turn breaks a rule of the person's memory. Put that right, then give your whole answer again,"
    " since it replaces the last. If a change named here is not yours, leave it and say so.",
}
_MOST_FOR_A_MEMORY = 3
_ROOM_FOR_THE_REST = 500


def compose(context: Context, breaches: Sequence[Breach], outcome: str, room: int) -> str:
    """The framed text, with a receipt for each memory."""
    lines, left_out = [_HEADINGS[outcome]], 0
    room -= _ROOM_FOR_THE_REST
    groups = by_memory(breaches)
    for number, group in enumerate(groups):
        text = _entry(group, room // (len(groups) - number))
        if frame.size(text) <= room:
            lines.append(text)
            room -= frame.size(text)
        else:
            left_out += 1
        note(context, group[0], "blocked" if outcome == "unasked" else outcome, tokens(text))
    if left_out:
        lines.append(f"Left out for room: {counted(left_out, 'more memory')}. `memjog why` names them.")
    return frame.framed(lines)


def by_memory(breaches: Sequence[Breach]) -> list[list[Breach]]:
    groups: dict[tuple[str, str], list[Breach]] = {}
    for breach in breaches:
        groups.setdefault((breach.rule.guard.scope.key, breach.rule.guard.name), []).append(breach)
    return list(groups.values())


def note(context: Context, breach: Breach, outcome: str, cost: int = 0) -> None:
    rule = breach.rule
    reason = f"it is broken by {explaining.cause(breach)}"
    context.note(rule.on, outcome, rule.guard, reason, rule.rung or "preview", cost, explaining.action(breach))


def names(breaches: Sequence[Breach]) -> str:
    return ", ".join(frame.line(group[0].rule.guard.name) for group in by_memory(breaches)[:5])


def _entry(breaches: list[Breach], room: int) -> str:
    """A block's surface says how much of the memory goes with it. A rule gives the preview, and what to do."""
    guard, rungs = breaches[0].rule.guard, {breach.rule.rung or "preview" for breach in breaches}
    head = f"- {frame.line(guard.name)}"
    if guard.preview and rungs != {"name"}:
        head += f": {frame.line(shorten(guard.preview, 400))}"
    lines = []
    if "content" in rungs and guard.body != guard.preview:
        lines = [line for line in frame.defused(guard.body).splitlines() if line.strip()]
        if sum(map(frame.size, lines)) + 4 * len(lines) + frame.size(head) > room:
            lines = ["`read_memory` gives the full text."]
    told = [f"Broken by {explaining.cause(b)}. {explaining.remedy(b)}" for b in breaches[:20] if not b.rule.rung]
    told = list(dict.fromkeys(map(frame.line, told)))
    lines += told[:_MOST_FOR_A_MEMORY] + ["It is broken in more places too."] * (len(told) > _MOST_FOR_A_MEMORY)
    return "\n".join([head, *(f"    {line}" for line in lines)])
