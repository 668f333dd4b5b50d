"""How breaches read to the model, within the room that the host gives, and the line that the person gets."""

from __future__ import annotations

from memjog.memory.text import counted, shorten, tokens
from memjog.rules import explaining
from memjog.rules.marks import marks_on
from memjog.rules.turns import Acted
from memjog.runs import frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.rules.judge import Breach
    from memjog.rules.rule import RuleMemory
    from memjog.rules.sites import Site
    from memjog.runs.events import Origin
    from memjog.runs.state import Context

_HEADINGS = {
    "blocked": "Blocked by {whose}. The call did not run, and a retry will be refused too. Do as the memory says.",
    "unasked": "By {whose}, this call needs the person's approval. They cannot be asked from here, so it did not run."
    " A retry will be refused too.",
    "asked": "By {whose}, this call runs only with the person's approval.",
    "asked again": "This call was blocked by {whose}, and the agent has sent it again. Let it through this once?",
    "reminded": "Held so that you read {whose} first. The call did not run. Follow it where it applies. If this is"
    " still the right call, send it again: a retry will go through.",
    "warned": "This comes under {whose}. The call was let through; put it right if it goes against that.",
    "sent back": "Your turn breaks a rule of {whose}. Put that right, then give your whole answer again, since it"
    " replaces the last. If a change named here is not yours, leave it and say so.",
    "reminded at the end": "Your turn breaks a rule of {whose}, which has exceptions. Put that right if it applies"
    " here. Either way give your whole answer again, since it replaces the last. You are sent back for it only once.",
}
_OUTCOMES = {"unasked": "blocked", "asked again": "asked", "reminded at the end": "sent back"}
_PERSONS = "the person's memory"
_MOST_FOR_A_MEMORY, _MOST_MARKED = 3, 10
_ROOM_FOR_THE_REST = 900


def compose(
    context: Context, sites: Sequence[Site], breaches: Sequence[Breach], kind: str, room: int, ending: str = ""
) -> str:
    """The framed text, with a receipt for each memory. `kind` is a key of the headings."""
    groups = by_memory(breaches)
    owners = {_whose(group[0].rule.memory) for group in groups}
    whose = owners.pop() if len(owners) == 1 else "memory"
    lines, left_out = [_HEADINGS[kind].format(whose=whose)], 0
    room -= min(_ROOM_FOR_THE_REST, room // 2)
    for number, group in enumerate(groups):
        marks = marks_on(group[0].rule, sites) if number < _MOST_MARKED else []
        if whose == "memory":
            marks.insert(0, _whose(group[0].rule.memory))
        text = _entry(group, marks, room // (len(groups) - number))
        if frame.size(text) <= room:
            lines.append(text)
            room -= frame.size(text)
            context.note_line(group[0].rule.memory)
        else:
            left_out += 1
        note(context, group[0], _outcome(kind, group), tokens(text))
    if any(_is_cut_short(group) for group in groups):
        lines.append("`read_memory` gives the full text.")
    if left_out:
        lines.append(f"Left out for room: {counted(left_out, 'more memory')}. `memjog why` names them.")
    return frame.framed([*lines, ending] if ending else lines)


def way_out(breaches: Sequence[Breach], origin: Origin, *, at_a_stop: bool = False) -> str:
    """How the person lifts the rules, as words that follow "by"."""
    name = frame.line(shorten(breaches[0].rule.memory.name, 80))
    if not origin.command:
        return f"running `memjog allow {name}` in a terminal"
    pause = f"`{origin.command} pause {name}` (for this conversation)"
    return f"typing {pause}" if at_a_stop else f"typing `{origin.command} allow` (this once) or {pause}"


def by_memory(breaches: Sequence[Breach]) -> list[list[Breach]]:
    """In each group, a breach that blocks comes first."""
    groups: dict[int, list[Breach]] = {}
    for breach in sorted(breaches, key=lambda breach: breach.rule.do != "block"):
        groups.setdefault(breach.rule.memory.mark, []).append(breach)
    return list(groups.values())


def note(context: Context, breach: Breach, outcome: str, cost: int = 0) -> None:
    rule = breach.rule
    reason = explaining.match(breach) if rule.rung else f"it is broken by {explaining.cause(breach)}"
    context.state(Acted).note(rule.memory)
    context.note(rule.on, outcome, rule.memory, reason, rule.rung or "preview", cost, explaining.action(breach))


def names(breaches: Sequence[Breach]) -> str:
    return ", ".join(frame.line(group[0].rule.memory.name) for group in by_memory(breaches)[:5])


def named(breaches: Sequence[Breach]) -> str:
    """For the person, who may never have seen the name: one memory comes with what it says."""
    groups = by_memory(breaches)
    preview = groups[0][0].rule.memory.preview
    if len(groups) > 1 or not preview:
        return names(breaches)
    return f"{names(breaches)} (“{frame.line(shorten(preview, 100))}”)"


def _whose(memory: RuleMemory) -> str:
    if memory.scope.on_trial:
        return "an agent's proposal (not yet accepted)"
    return "this repository's memory" if memory.scope.repository else _PERSONS


def _outcome(kind: str, breaches: list[Breach]) -> str:
    """A reminder is counted as one whatever it comes with. One that was written as a surface has `held` the call."""
    rule = breaches[0].rule
    if rule.do != "remind":
        return _OUTCOMES.get(kind, kind)
    if kind == "warned":
        return "delivered" if rule.rung else kind
    return "held" if rule.rung else "reminded"


def _rungs(breaches: list[Breach]) -> set[str]:
    return {breach.rule.rung or "preview" for breach in breaches}


def _is_cut_short(breaches: list[Breach]) -> bool:
    rungs = _rungs(breaches)
    return "content" not in rungs and (rungs == {"name"} or breaches[0].rule.memory.has_more)


def _entry(breaches: list[Breach], marks: list[str], room: int) -> str:
    """A surface says how much of the memory goes with it. Any other rule gives the preview, and what to do."""
    memory, rungs = breaches[0].rule.memory, _rungs(breaches)
    head = f"- {frame.line(memory.name)}"
    if memory.preview and rungs != {"name"}:
        head += f": {frame.line(shorten(memory.preview, 400))}"
    head += "".join(f" [{frame.line(mark)}]" for mark in marks)
    lines = []
    if "content" in rungs and memory.has_more:
        lines = [line for line in frame.defused(memory.body).splitlines() if line.strip()]
        if sum(map(frame.size, lines)) + 4 * len(lines) + frame.size(head) > room:
            lines = ["`read_memory` gives the full text."]
    told = [f"Broken by {explaining.cause(b)}. {explaining.remedy(b)}" for b in breaches[:20] if not b.rule.rung]
    told = list(dict.fromkeys(map(frame.line, told)))
    if len(told) > _MOST_FOR_A_MEMORY:
        told[_MOST_FOR_A_MEMORY:] = ["It is broken in more places too."]
    return "\n".join([head, *(f"    {line}" for line in lines + told)])
