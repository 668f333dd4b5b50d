"""`/memjog review`, `accept` and `reject`. The hook answers the person itself, so no model can reword a proposal."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memjog.api import Memjog
from memjog.approvals.proposals import Proposal
from memjog.errors import InvalidError, MemjogError, NotFoundError
from memjog.fronts import proposal_words
from memjog.memory.text import counted, listed, one_line, printable, shorten
from memjog.runs.events import Origin
from memjog.runs.state import State, open_context
from memjog.store.runs import RunFiles

if TYPE_CHECKING:
    from memjog.rules.replay import Replay

VERBS = ("review", "accept", "reject")
IN_A_TERMINAL = (
    "This agent cannot show the person their proposals directly. They can settle them in a terminal: `memjog review`."
)

_MOST_SHOWN = 30
_TEXT_LENGTH = 1_000
_REPLAY_SECONDS = 6
_AS_REMINDERS = r"(?i)\s*(?:as\s+)?(?:a\s+)?(?:--)?remind(?:ers?)?\s*$"


class Shown(State):
    """The ids that the run's latest listing showed, in its order. An id stands for every detail of a proposal."""

    key = "review"
    of_run = True
    ids: Sequence[str] = ()


def answer(memjog: Memjog, origin: Origin, verb: str, words: str) -> str:
    try:
        lines = list(_review(memjog, origin) if verb == "review" else _settle(memjog, origin, verb, words))
    except (MemjogError, OSError) as error:
        lines = [f"memjog: {error}"]
    return printable("\n".join(lines))


def _review(memjog: Memjog, origin: Origin) -> Iterator[str]:
    waiting = memjog.inbox.list()
    shown = waiting[:_MOST_SHOWN]
    replays = memjog.inbox.replays([proposal.id for proposal in shown], seconds=_REPLAY_SECONDS)
    with open_context(RunFiles(memjog.home), origin.session, "") as context:
        context.state(Shown).ids = [proposal.id for proposal in shown]
    yield f"memjog: {counted(len(waiting), 'proposal')} waiting." if waiting else "memjog: Nothing is waiting here."
    yield from memjog.inbox.problems()
    for number, proposal in enumerate(shown, 1):
        yield f"\n{number}. {proposal_words.headline(proposal)}"
        yield from (f"   {line}" for line in _about(proposal, replays.get(proposal.id)))
    if len(waiting) > len(shown):
        yield f"\nThe other {len(waiting) - len(shown):,} are shown once these are settled."
    if shown:
        command = origin.command
        softer = f", `{command} accept 1 as remind`" if any(proposal.blocks for proposal in shown) else ""
        yield f"\nType `{command} accept all`, `{command} accept 1`{softer} or `{command} reject 1`."


def _about(proposal: Proposal, replay: Replay | None) -> Iterator[str]:
    """Someone else's words stay on their own line, so that they cannot pass for another entry."""
    text, gist = one_line(proposal.text), proposal_words.gist(proposal)
    yield f"“{shorten(text, _TEXT_LENGTH)}”"
    if len(text) > _TEXT_LENGTH:
        yield "The text is cut here. `memjog review` in a terminal shows all of it."
    if proposal.former_text:
        yield f"Until now: “{shorten(one_line(proposal.former_text), _TEXT_LENGTH)}”"
    if gist.removesuffix("…") not in text:
        yield f"In short: {gist}"
    yield from proposal_words.particulars(proposal, replay)
    if proposal.conflict:
        yield "Conflict: the memory has changed since. `memjog review` in a terminal shows how."
    elif proposal.removes or proposal.action == "move":
        yield "A removal or a move is accepted only by its number."
    elif not proposal.routine:
        yield f"It is from {one_line(proposal.by)}, and is accepted only by its number."


def _settle(memjog: Memjog, origin: Origin, verb: str, words: str) -> Iterator[str]:
    memjog.inbox.check_may_settle()
    with open_context(RunFiles(memjog.home), origin.session, "") as context:
        ids = dict(enumerate(context.state(Shown).ids, 1))
    if not ids:
        raise InvalidError(f"Nothing was changed. Type `{origin.command} review` first, to see what waits.")
    words, remind = re.subn(_AS_REMINDERS, "", words) if verb == "accept" else (words, 0)
    is_all = words.strip().lower() == "all"
    numbers = list(ids) if is_all else _numbers(words, len(ids), f"{origin.command} {verb}")
    passed_over = []
    yield "memjog:"
    for number in numbers:
        try:
            proposal = memjog.inbox.read(ids[number])
            if verb == "reject":
                memjog.inbox.reject(proposal.id)
                yield f"{number}. Rejected the proposal for {one_line(proposal.name)} in {proposal.scope}."
            elif is_all and not proposal.routine:
                passed_over.append(str(number))
            else:
                yield f"{number}. {memjog.inbox.accept(proposal.id, remind=bool(remind)).message}"
        except NotFoundError:
            yield f"{number}. It has been settled or changed since it was shown, so nothing was done."
        except MemjogError as error:
            yield f"{number}. {error}"
    if passed_over:
        which = listed(passed_over, _MOST_SHOWN)
        yield f"Passed over: {which}. `all` takes no removal or conflict, and nothing that came by sync or a token."


def _numbers(words: str, most: int, command: str) -> list[int]:
    """Nothing is settled unless all of them are understood."""
    given = words.replace(",", " ").split()
    if not given or not all(re.fullmatch(r"[0-9]{1,4}", word) and 1 <= int(word) <= most for word in given):
        among = "1" if most == 1 else f"1 to {most}"
        raise InvalidError(f"Nothing was changed. After `{command}`, type `all` or numbers from the listing ({among}).")
    return list(dict.fromkeys(map(int, given)))
