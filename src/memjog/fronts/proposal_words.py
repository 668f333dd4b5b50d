"""A proposal in plain words, for each place where the person decides on one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from memjog.api import rule_costs
from memjog.approvals.proposals import Proposal
from memjog.memory.text import counted, one_line
from memjog.store.saving import rules_in_words

if TYPE_CHECKING:
    from memjog.rules.replay import Replay


def deed(proposal: Proposal) -> str:
    """What it asks for, such as `save decisions/squash in place of decisions/rebase`."""
    name = proposal.name
    if proposal.supersedes:
        return f"save {name} in place of {' and '.join(proposal.others)}"
    if proposal.successor:
        return f"retire {name} in favour of {proposal.successor}"
    if proposal.action == "move" and proposal.others:
        return f"move {proposal.others[0]} to {name}"
    more = f" and {counted(len(proposal.others), 'other memory')}" if proposal.others else ""
    if proposal.removes:
        return f"forget {name}{more}"
    return f"change {name}{more}" if proposal.replaces else f"save {name}{more}"


def headline(proposal: Proposal) -> str:
    return one_line(f"{deed(proposal)}{',' if proposal.supersedes or proposal.successor else ''} in {proposal.scope}")


def gist(proposal: Proposal) -> str:
    """The line that agents would be briefed with."""
    return one_line(proposal.when or proposal.description or proposal.name)


def tally(proposal: Proposal, replay: Replay | None) -> str:
    """How often the person said it, and how often agents broke it."""
    counts = [f"said {proposal.said}x"] if proposal.said else []
    if replay and replay.conversations:
        counts.append(f"broken {len(replay.broken):,}x")
    return ", ".join(counts)


def effect(proposal: Proposal, replay: Replay | None) -> str:
    """What accepting it would do, after whatever should give the person pause."""
    cautions = {"Conflict.": proposal.conflict, "Likely too broad.": replay and replay.too_broad}
    sentences = [caution for caution, applies in cautions.items() if applies]
    rules = _rules(proposal)
    is_plain = proposal.scope == "local" and not (proposal.others or proposal.replaces or proposal.removes)
    if is_plain and not rules:
        sentences.append("Keep it as a note for this project.")
    elif not is_plain:
        words = headline(proposal)
        sentences.append(f"{words[0].upper()}{words[1:]}.")
    dropped = [f"Drop the rule: {sentence}" for sentence in proposal.dropped_rules]
    return one_line(" ".join([*sentences, *rules, *dropped]))


def particulars(proposal: Proposal, replay: Replay | None) -> Iterator[str]:
    """Lines on all that bears on it, but for its text."""
    if proposal.on_trial:
        yield "It is on trial: agents in this project are given it as a proposal, and any rule only reminds."
    if proposal.supersedes or proposal.successor:
        retired = " and ".join(proposal.others) or proposal.name
        yield one_line(f"Agents would no longer be given {retired}, nor be held to any rule there.")
    if proposal.quote:
        yield f"You said: “{one_line(proposal.quote)}”"
    if proposal.said:
        yield f"By the agent's count, you said it {counted(proposal.said, 'time')}."
    for sentence in _rules(proposal):
        yield f"Rule: {one_line(sentence)}"
    for sentence in proposal.dropped_rules:
        yield f"This rule would go: {one_line(sentence)}"
    if replay:
        yield from rule_costs.lines(replay)


def _rules(proposal: Proposal) -> list[str]:
    return [] if proposal.removes or proposal.successor else rules_in_words(proposal.rules, proposal.surfaces)
