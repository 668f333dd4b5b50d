"""The versioned API. Each route is one operation of the library."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query

from memjog.api.scopes import ScopeSummary
from memjog.fronts.http import schemas
from memjog.fronts.http.callers import Editor, Granted, Model, Reader, Writer
from memjog.fronts.http.contract import MAX_PAGE, PREFIX
from memjog.fronts.http.replies import JsonReply, page
from memjog.fronts.mcp.toolbox import Tools
from memjog.memory.record import Memory
from memjog.store.outcome import Outcome
from memjog.store.tokens import READ

router = APIRouter(prefix=PREFIX)

Name = Annotated[str, Path(description="Its name, title or last segment.", examples=["facts/refund-window"])]
When = Annotated[str | None, Query(description=schemas.WHEN, examples=["7d"])]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Offset = Annotated[int, Query(ge=0, le=1 << 30)]


@router.get("/memories", response_model=schemas.page_of(schemas.MemorySchema))
def list_memories(
    memjog: Reader,
    scope: str | None = None,
    category: str | None = None,
    type: str | None = None,
    kind: str | None = None,
    since: When = None,
    until: When = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> JsonReply:
    """By scope, narrowest first, and then by name."""
    found = memjog.list(
        scope=scope, category=category, type=type, kind=kind, since=since, until=until, limit=limit + 1, offset=offset
    )
    return page(found, offset, limit)


@router.post("/memories", response_model=schemas.OutcomeSchema)
def save_memory(memjog: Writer, grant: Granted, save: schemas.SaveSchema) -> JsonReply:
    """Make a memory, or replace the one of that name. A token that cannot read is told only where it went."""
    if save.replaces:
        grant.require(READ)
    outcome = memjog.save(**save.given())
    if READ not in grant.allow:
        saved = outcome.memory
        bare = Memory(saved.name, "", saved.scope, "", saved.type, saved.kind, saved.path, saved.revision, "")
        outcome = Outcome(outcome.status, bare, outcome.redactions)
    return JsonReply(outcome)


@router.get("/memories/{name:path}", response_model=schemas.MemorySchema)
def read_memory(memjog: Reader, name: Name, scope: str | None = None) -> JsonReply:
    return JsonReply(memjog.read(name, scope=scope))


@router.patch("/memories/{name:path}", response_model=schemas.OutcomeSchema)
def edit_memory(memjog: Editor, name: Name, edit: schemas.EditSchema) -> JsonReply:
    """Change some of a memory, wherever it is."""
    return JsonReply(memjog.edit(name, **edit.given()))


@router.delete("/memories/{name:path}", response_model=schemas.OutcomeSchema)
def delete_memory(memjog: Editor, name: Name, scope: str | None = None, revision: str | None = None) -> JsonReply:
    """History keeps it, and `undo` brings it back."""
    return JsonReply(memjog.delete(name, scope=scope, revision=revision))


@router.post("/clear", response_model=list[schemas.OutcomeSchema])
def clear_memories(memjog: Editor, clear: schemas.ClearSchema) -> JsonReply:
    """Forget a category of one scope, or all of it, as one step."""
    return JsonReply(memjog.clear(**clear.given()))


@router.post("/move", response_model=schemas.OutcomeSchema)
def move_memory(memjog: Editor, move: schemas.MoveSchema) -> JsonReply:
    """Give a memory a new name, category or scope."""
    return JsonReply(memjog.move(**move.given()))


@router.post("/search", response_model=list[schemas.HitSchema])
def search_memory(memjog: Reader, search: schemas.SearchSchema) -> JsonReply:
    """Best first."""
    return JsonReply(memjog.search(**search.given()))


@router.get("/history", response_model=schemas.page_of(schemas.StepSchema))
def list_history(
    memjog: Reader, name: str | None = None, scope: str | None = None, limit: Limit = 20, offset: Offset = 0
) -> JsonReply:
    """The steps that changed memory, or one memory, newest first."""
    return page(memjog.history(name, scope=scope, limit=offset + limit + 1)[offset:], offset, limit)


@router.post("/undo", response_model=schemas.StepSchema)
def undo_step(memjog: Editor, undo: schemas.UndoSchema | None = None) -> JsonReply:
    return JsonReply(memjog.undo(**(undo.given() if undo else {})))


@router.get("/scopes", response_model=list[ScopeSummary])
def list_scopes(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.scopes())


@router.get("/context", response_model=schemas.BriefingSchema)
def get_briefing(
    memjog: Reader, host: str | None = None, subagent: bool = False, instructions: bool = False, prompt: str = ""
) -> JsonReply:
    """The text to start a context with, chosen for the `prompt` if not all of the memory fits.

    With `instructions`, the project's instruction files follow it in full.
    """
    return JsonReply(memjog.context(host=host, subagent=subagent, instructions=instructions, prompt=prompt))


@router.post("/events", response_model=schemas.DeliverySchema)
def deliver_event(memjog: Reader, event: schemas.EventSchema) -> JsonReply:
    """What to give the model for an event. With a `session`, each memory comes once per context."""
    return JsonReply(memjog.deliver(**event.given()))


@router.get("/proposals", response_model=schemas.page_of(schemas.ProposalSchema))
def list_proposals(memjog: Reader, scope: str | None = None, limit: Limit = 100, offset: Offset = 0) -> JsonReply:
    """The changes that wait for the person, oldest first."""
    return page(memjog.inbox.list(scope=scope)[offset:], offset, limit)


@router.post("/proposals/{id:path}/accept", response_model=schemas.OutcomeSchema)
def accept_proposal(memjog: Editor, id: str, acceptance: schemas.AcceptanceSchema | None = None) -> JsonReply:
    """For the person alone: an application's token is refused."""
    return JsonReply(memjog.inbox.accept(id, **(acceptance.given() if acceptance else {})))


@router.post("/proposals/{id:path}/reject", response_model=schemas.ProposalSchema)
def reject_proposal(memjog: Editor, id: str) -> JsonReply:
    """For the person alone: an application's token is refused."""
    return JsonReply(memjog.inbox.reject(id))


@router.get("/tools", response_model=list[schemas.ToolSchema])
def list_tools(memjog: Reader) -> JsonReply:
    """The definitions to give a model."""
    return JsonReply(Tools(memjog).definitions)


@router.post("/tools/{name}", response_model=schemas.ToolReplySchema)
def call_tool(
    memjog: Model, name: Annotated[str, Path(examples=["list_memories"])], arguments: dict[str, Any]
) -> JsonReply:
    """Run a model's call of a tool. What goes wrong in it is text for the model, with `is_error`."""
    reply = Tools(memjog).call(name, arguments)
    return JsonReply({"text": reply.text, "is_error": reply.is_error})
