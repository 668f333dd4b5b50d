"""The routes of the Inbox."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request

from memjog.api import Memjog, previews
from memjog.approvals.proposals import Proposal
from memjog.errors import ConflictError, MemjogError, NotFoundError
from memjog.fronts.http.callers import Editor, Reader
from memjog.fronts.http.panel.routing import REPLAY_SECONDS, persons_router
from memjog.fronts.http.replies import JsonReply
from memjog.fronts.http.schemas import Body
from memjog.memory.parsing import revision_of
from memjog.store.saving import rules_in_words

_MOST_SHOWN = 100

router = persons_router()


class ProposalRequest(Body):
    id: str


class ProposalsRequest(Body):
    ids: list[str]


class AcceptRequest(ProposalRequest):
    seen: str
    text: str | None = None
    description: str | None = None
    when: str | None = None
    rules: list[Any] | None = None
    surfaces: list[dict[str, Any]] | None = None
    name: str | None = None
    scope: str | None = None
    remind: bool = False


@dataclass(frozen=True)
class Rejected:
    project: str
    proposal: Proposal
    take_back: Callable[[], None]


async def _rejections(request: Request) -> dict[str, Rejected]:
    """By id. They are kept in this process alone, so that no rejected text stays on disk."""
    state = request.app.state
    state.rejections = getattr(state, "rejections", {})
    rejections: dict[str, Rejected] = state.rejections
    return rejections


Rejections = Annotated[dict[str, Rejected], Depends(_rejections)]


@router.get("/inbox")
def inbox(memjog: Reader, rejections: Rejections) -> JsonReply:
    earlier, project = dict(rejections), memjog.overview.project()
    waiting = memjog.inbox.list()
    for proposal in waiting:
        if earlier.pop(proposal.id, None):  # it was proposed again, as sync does
            rejections.pop(proposal.id, None)
    return JsonReply(
        {
            "waiting": [_shown(memjog, proposal) for proposal in waiting[:_MOST_SHOWN]],
            "has_more": len(waiting) > _MOST_SHOWN,
            "rejected": [each.proposal for each in earlier.values() if each.project == project],
            "problems": memjog.inbox.problems(),
            "can_replay": memjog.settings("recall")["recall"],
        }
    )


@router.get("/proposal")
def read_proposal(memjog: Reader, id: str) -> JsonReply:
    return JsonReply(_shown(memjog, memjog.inbox.read(id)))


def _shown(memjog: Memjog, proposal: Proposal) -> dict[str, Any]:
    """Its `counterparts` are the memories that it would take the place of, or the one that would take its own."""
    names = proposal.others if proposal.supersedes else filter(None, [proposal.successor])
    return proposal.to_json() | {
        "seen": _seen(proposal),
        "readings": previews.readings(proposal.rules),
        "counterparts": [_counterpart(memjog, name, proposal.scope) for name in names],
    }


def _counterpart(memjog: Memjog, name: str, scope: str) -> dict[str, Any]:
    try:
        place, _ = memjog.overview.resolve([name], scope)[name]
        memory = memjog.overview.read(name, place)
    except (KeyError, MemjogError):  # it is gone, and the proposal is shown as a conflict
        return {"name": name, "text": "", "rules": []}
    return {"name": name, "text": memory.body, "rules": rules_in_words(memory.rules, memory.surfaces)}


def _seen(proposal: Proposal) -> str:
    """Differs whenever accepting it would do something else."""
    return revision_of(proposal.diff.encode(errors="replace"))


@router.post("/replays")
def replay_proposals(memjog: Reader, proposals: ProposalsRequest) -> JsonReply:
    """By id, for those that have rules. One pass serves them all."""
    return JsonReply(memjog.inbox.replays(proposals.ids, seconds=REPLAY_SECONDS))


@router.post("/accept")
def accept(memjog: Editor, acceptance: AcceptRequest) -> JsonReply:
    """It goes over a conflict only as that was shown, which gives no leave to go over another memory."""
    proposal = memjog.inbox.read(acceptance.id)
    if _seen(proposal) != acceptance.seen:
        raise ConflictError(f"Nothing was saved, because {proposal.name} has just changed. Look again, then accept.")
    changes = acceptance.model_dump(exclude={"id", "seen"})
    force = proposal.conflict and not (acceptance.name or acceptance.scope)
    outcome = memjog.inbox.accept(proposal.id, force=force, **changes)
    return JsonReply(outcome.to_json() | {"readings": previews.readings(outcome.memory.rules)})


@router.post("/reject")
def reject(memjog: Editor, rejections: Rejections, request: ProposalRequest) -> JsonReply:
    proposal = memjog.inbox.read(request.id)
    rejections[proposal.id] = Rejected(memjog.overview.project(), proposal, memjog.inbox.reject_revocably(proposal.id))
    return JsonReply({})


@router.post("/unreject")
def unreject(rejections: Rejections, request: ProposalRequest) -> JsonReply:
    rejected = rejections.get(request.id)
    if not rejected:
        raise NotFoundError("A rejection can be undone only once, and only until `memjog ui` ends.")
    rejected.take_back()
    rejections.pop(request.id, None)
    return JsonReply({})
