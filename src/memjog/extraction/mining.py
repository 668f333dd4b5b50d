"""Reading a conversation on from its watermark: one call for each stretch, and the watermark moved after each."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, TypeVar

from memjog.conversations.types import Conversation
from memjog.errors import MemjogError
from memjog.extraction import candidates, prompt, proposing, quotes, related, watermarks
from memjog.extraction.candidates import Dropped
from memjog.extraction.proposing import Lesson
from memjog.extraction.questions import Answer, ModelError, Question, QuotaError
from memjog.extraction.queue import place
from memjog.extraction.recoveries import Pitfalls
from memjog.extraction.spend import CapError
from memjog.extraction.stretches import Stretch, Tally, stretches
from memjog.extraction.watermarks import Watermark
from memjog.index.catalog import Catalog
from memjog.memory.record import Memory
from memjog.store.locks import locked

T = TypeVar("T")
Ask = Callable[[Question], Answer]

_MOST_WAITING_SHOWN = 8
_LOCK_WAIT_SECONDS = 600


class WithCatalog(Protocol):
    def __call__(self, work: Callable[[Catalog], T], /) -> T:
        """Do the work on a fresh catalog. None is held while a model thinks."""


@dataclass
class Mined(Tally):
    """What came of one conversation. With an `error`, the stretches before it are done and the rest are unread."""

    transcript: str = ""
    host: str = ""
    session: str = ""
    calls: int = 0
    tokens: int = 0
    lessons: list[Lesson] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    error: MemjogError | None = None

    def to_json(self) -> dict[str, Any]:
        lists = {key: [each.to_json() for each in getattr(self, key)] for key in ("lessons", "dropped")}
        return vars(self) | lists | {"error": str(self.error or "")}


def mine(
    home: str,
    conversation: Conversation,
    with_catalog: WithCatalog,
    pitfalls: Pitfalls,
    ask: Ask,
    *,
    dry_run: bool,
    again: bool = False,
) -> Mined:
    """A dry run calls the model but keeps nothing. `again` starts from the beginning."""
    mined = Mined(transcript=conversation.path, host=conversation.host, session=conversation.session)
    with locked(place(home, "mining.lock"), _LOCK_WAIT_SECONDS):
        watermark = Watermark() if again else watermarks.read(home, conversation)
        try:
            for stretch in stretches(conversation.read(watermark.mark), mined, pitfalls.is_due):
                _mine_stretch(home, stretch, with_catalog, ask, mined, dry_run)
                if not dry_run:
                    watermark = Watermark(stretch.mark)
                    watermarks.write(home, conversation, watermark)
        except MemjogError as error:
            mined.error = error
            if isinstance(error, ModelError):
                mined.calls, mined.tokens = mined.calls + 1, mined.tokens + (error.tokens or 0)
            if not (dry_run or again or isinstance(error, CapError)):
                watermarks.write(home, conversation, watermark.failed(for_today=isinstance(error, QuotaError)))
    return mined


def questions(
    home: str, conversation: Conversation, with_catalog: WithCatalog, pitfalls: Pitfalls, tally: Tally, *, again: bool
) -> Iterator[Question]:
    """What `mine` would ask."""
    mark = "" if again else watermarks.read(home, conversation).mark
    for stretch in stretches(conversation.read(mark), tally, pitfalls.is_due):
        yield with_catalog(partial(_question, stretch))[0]


def _question(stretch: Stretch, catalog: Catalog) -> tuple[Question, list[Memory]]:
    known = related.memories(catalog, [*stretch.said, *(each.error for each in stretch.recoveries)])
    return prompt.question(stretch, known, related.waiting(catalog.workspace)[:_MOST_WAITING_SHOWN]), known


def _mine_stretch(
    home: str, stretch: Stretch, with_catalog: WithCatalog, ask: Ask, mined: Mined, dry_run: bool
) -> None:
    question, shown = with_catalog(partial(_question, stretch))
    answer = ask(question)
    found, dropped = candidates.read(answer, stretch.said, [each.error for each in stretch.recoveries])
    mined.calls, mined.tokens = mined.calls + 1, mined.tokens + (answer.tokens or 0)
    mined.dropped += dropped
    first = len(mined.lessons)
    for candidate in found:
        result = with_catalog(partial(proposing.keep, candidate=candidate, shown=shown, dry_run=dry_run))
        if isinstance(result, Lesson):
            mined.lessons.append(result)
        else:
            mined.dropped.append(result)
    if not dry_run:
        for lesson in mined.lessons[first:]:  # only now, since one answer does not reword itself
            quotes.note(home, lesson.quote, lesson.outcome.memory.body)
