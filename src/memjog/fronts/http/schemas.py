"""The API's JSON. Requests are checked here for shape alone, so that the library words every other refusal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

from memjog.approvals import proposals
from memjog.delivery import reports
from memjog.delivery.occasions import OCCASIONS
from memjog.fronts.http.contract import ERRORS
from memjog.memory import record
from memjog.search import finder
from memjog.store import history, outcome

_CONTENT = Field(description="The body, in Markdown.", examples=["Refunds take 5 days."])

WHEN = "Bounds the last change: a date in the server's time zone, an ISO time, or a span back from now such as `7d`."


def _one_of(values: Sequence[str]) -> Any:
    return Field(description=f"One of: {', '.join(values)}.", examples=[values[0]])


class Schema(BaseModel):
    """The OpenAPI document, from which programs are generated, knows `SaveSchema` as `Save`."""

    def __init_subclass__(cls) -> None:
        cls.__name__ = cls.__qualname__ = cls.__name__.removesuffix("Schema")


class Body(Schema):
    model_config = ConfigDict(extra="forbid", strict=True)

    def given(self) -> dict[str, Any]:
        """As keyword arguments for the library."""
        return self.model_dump(exclude_unset=True)


class EditSchema(Body):
    """A field that is left out stays as it is, and an empty one is removed."""

    content: Annotated[str | None, _CONTENT] = None
    scope: str | None = None
    title: str | None = None
    description: str | None = None
    type: Annotated[str | None, _one_of(record.TYPES)] = None
    kind: Annotated[str | None, _one_of(record.KINDS)] = None
    when: str | None = None
    surfaces: Annotated[list[dict[str, Any]] | None, Field(examples=[[{"on": "read", "match": "orders/*"}]])] = None
    rules: Annotated[list[dict[str, Any]] | None, Field(examples=[[{"on": "tool", "match": "orders/delete*"}]])] = None
    cues: Annotated[list[str] | None, Field(examples=[["when do I get my money back", "orders/refunds.py"]])] = None
    gate: dict[str, Any] | None = None
    ambient: bool | None = None
    pinned: bool | None = None
    expires: str | None = None
    superseded_by: str | None = None
    replaces: Annotated[str | None, Field(description="The name of a memory that it supersedes.")] = None
    said: Annotated[int | None, Field(description="How often the person said it. A proposal shows that.")] = None
    restates: Annotated[str | None, Field(description="The instruction file of which the text is a passage.")] = None
    revision: Annotated[str | None, Field(description="Fail with 409 unless this is still the current one.")] = None


class SaveSchema(EditSchema):
    """A new memory, or one that replaces the memory of that name."""

    content: Annotated[str, _CONTENT]
    name: str | None = None
    category: str | None = None


class MoveSchema(Body):
    name: str
    to: Annotated[str | None, Field(description="A new name, or a category if it ends in a slash.")] = None
    to_scope: str | None = None
    scope: str | None = None
    revision: str | None = None


class ClearSchema(Body):
    category: Annotated[str | None, Field(description="Default: the whole scope.", examples=["drafts"])] = None
    scope: Annotated[str | None, Field(description="Default: where a save would go.")] = None
    dry_run: Annotated[bool, Field(description="Only tell what would go.")] = False


class SearchSchema(Body):
    query: Annotated[str, Field(examples=["refund window"])]
    limit: int = 10
    scope: str | None = None
    category: str | None = None
    type: Annotated[str | None, _one_of(record.TYPES)] = None
    kind: Annotated[str | None, _one_of(record.KINDS)] = None
    since: Annotated[str | None, Field(description=WHEN, examples=["7d"])] = None
    until: Annotated[str | None, Field(description=WHEN, examples=["today"])] = None
    grep: Annotated[bool, Field(description="The query is a regular expression.")] = False
    explain: bool = False


class UndoSchema(Body):
    step: Annotated[int | None, Field(ge=0, lt=1 << 31, description="Default: the latest.")] = None
    force: Annotated[bool, Field(description="Also go over later changes.")] = False


class EventSchema(Body):
    event: Annotated[str, _one_of(tuple(OCCASIONS))]
    text: Annotated[str, Field(description="The prompt, path, command, tool, answer or memory's name.")] = ""
    output: Annotated[str, Field(description="What the command printed.")] = ""
    subagent: str = ""
    content: Annotated[str | None, Field(description="The whole of a written file.")] = None
    arguments: Annotated[dict[str, Any] | None, Field(description="A tool's.")] = None
    failed: bool = False


class AcceptanceSchema(Body):
    """What to change in a proposal before it lands."""

    text: str | None = None
    description: str | None = None
    name: str | None = None
    scope: str | None = None
    force: Annotated[bool, Field(description="Go over a conflict.")] = False
    remind: Annotated[bool, Field(description="Make reminders of the rules that would refuse or ask.")] = False


class ToolSchema(Schema):
    name: str
    description: str
    input_schema: dict[str, Any]


class ToolReplySchema(Schema):
    text: str
    is_error: bool


class FailureSchema(Schema):
    error: Annotated[str, _one_of(list(ERRORS))]
    message: str


class DeliverySchema(Schema):
    """`text` is for the model, and `notice` for the person. With `hold`, the call must not run.

    With `ask` as well, the person may let it run.
    """

    text: str
    hold: bool
    notice: str
    ask: bool


class SurfaceSchema(Schema):
    on: str
    at: str
    match: str | list[str] = []
    block: bool = False
    gate: Any = None


def described(name: str, kind: Any, base: Any = None, **changed: Any) -> Any:
    """The schema of one of the library's dataclasses. `changed` gives the keys that its `to_json` adds or drops."""
    hints = get_type_hints(kind)
    keys = {field.name: hints[field.name] for field in fields(kind)} | changed
    declared: dict[str, Any] = {key: (hint, ...) for key, hint in keys.items() if hint is not None}
    return create_model(name, __base__=base, __doc__=kind.__doc__, **declared)


def page_of(item: Any) -> Any:
    after = Field(description="The `offset` of the next page; null on the last.")
    return create_model(f"{item.__name__}Page", items=(list[item], ...), next_offset=(int | None, after))


MemorySchema = described("Memory", record.Memory, always_ambient=None, category=str, surfaces=list[SurfaceSchema])
HitSchema = described("Hit", finder.Hit, always_ambient=None, category=str, surfaces=list[SurfaceSchema])
OutcomeSchema = described("Outcome", outcome.Outcome, MemorySchema, memory=None, message=str)
ProposalSchema = described("Proposal", proposals.Proposal, surfaces=list[SurfaceSchema])
StepSchema = described("Step", history.Step)
BriefingSchema = described("Briefing", reports.Briefing)
