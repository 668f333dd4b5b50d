"""A proposal in plain words."""

from __future__ import annotations

from memjog.approvals.proposals import Proposal
from memjog.memory.text import counted


def deed(proposal: Proposal) -> str:
    """What it asks for, such as `save decisions/squash in place of decisions/rebase`."""
    name = proposal.name
    if proposal.supersedes:
        return f"save {name} in place of {proposal.supersedes}"
    if proposal.action == "move" and proposal.others:
        return f"move {proposal.others[0]} to {name}"
    more = f" and {counted(len(proposal.others), 'other memory')}" if proposal.others else ""
    if proposal.removes:
        return f"forget {name}{more}"
    return f"change {name}{more}" if proposal.replaces else f"save {name}{more}"
