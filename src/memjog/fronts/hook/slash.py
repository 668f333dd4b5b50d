"""`/memjog`, as the person types it in an agent.

The hook carries the command out when it sees the prompt, so the words pass through neither a shell
nor the model, and what is added is the person's own, with no approval to wait for.
"""

from __future__ import annotations

from collections.abc import Callable

from memjog import hosts
from memjog.api import Memjog
from memjog.api.categories import category_named
from memjog.errors import InvalidError, MemjogError
from memjog.fronts.hook import slash_review
from memjog.hosts.callers import started_by_an_agent
from memjog.hosts.commands import HINT, RESULT, typed_words
from memjog.memory.text import counted, shorten
from memjog.runs import frame
from memjog.runs.events import Delivery, Event, Origin, Prompt, Start
from memjog.store.caller import Caller
from memjog.store.files import memjog_home
from memjog.store.project import find_root
from memjog.store.workspace import is_read_only_process

_READING_SECONDS = 8
_ROOM_FOR_THE_FRAME = 400
_WAIT_SECONDS = 4
"""For another writer. A host gives up on the hook after 20, and the person would be told nothing."""


def answer(event: Prompt, deliver: Callable[[Event], Delivery]) -> Delivery | None:
    """The result, which most commands give the model to pass on; None if the prompt is not the command."""
    words = typed_words(event.text)
    if words is None:
        return None
    verb, rest = _first_word(words)
    if verb == "reload":
        return _reload(event, deliver)
    facts = hosts.load(event.origin.host).facts
    origin = event.origin.but(command=facts.command or "/memjog")
    caller = _typist(origin, event.text)
    has_stepped_out = origin.project and not (origin.folder and find_root(origin.folder, memjog_home()))
    memjog = Memjog(
        caller=caller, project=origin.project if has_stepped_out else origin.folder or None, session=origin.session
    )
    if verb in slash_review.VERBS and facts.answers_person:
        return Delivery(for_person=slash_review.answer(memjog, origin, verb, rest))
    try:
        result = _for_the_model(memjog, caller, origin, verb, rest)
    except (MemjogError, OSError) as error:
        return _delivery(f"It failed. {error}", [], origin.room)
    if verb == "continue" and not event.opens:  # that conversation is the task, for which the briefing has kept room
        result += deliver(Start(origin.but(room=origin.room - frame.size(result.text)), True, result.text))
    return result


def _typist(origin: Origin, prompt: str) -> Caller:
    """An agent can start another with any prompt. The command is then that agent's, and can do no more than it may."""
    read_only = is_read_only_process()
    if started_by_an_agent(memjog_home(), origin, f"{origin.command} {typed_words(prompt)}"):
        return Caller("agent", origin.host, read_only=read_only, patience=_WAIT_SECONDS)
    return Caller(read_only=read_only, patience=_WAIT_SECONDS)


def _for_the_model(memjog: Memjog, caller: Caller, origin: Origin, verb: str, words: str) -> Delivery:
    if verb in slash_review.VERBS:
        return _delivery(slash_review.IN_A_TERMINAL, [], origin.room)
    if verb == "suggest":
        from memjog.fronts.hook import slash_suggest

        return slash_suggest.answer(memjog.home, caller, origin, words)
    if verb == "continue":
        return _continue(memjog, words)
    if verb not in _VERBS:
        raise InvalidError(f"There is no `{shorten(verb, 40)}`. Use {origin.command} {HINT}.")
    summary, *lines = _VERBS[verb](memjog, words)
    return _delivery(summary, lines, origin.room)


def _continue(memjog: Memjog, words: str) -> Delivery:
    """Words that do not start with a session's id are the person's request, which the model reads in the prompt."""
    word, rest = _first_word(words)
    is_named = not rest or any(character.isdigit() for character in word)
    handoff = memjog.conversations.handoff(word if is_named else None, seconds=_READING_SECONDS)
    steps = "The state of the conversation to continue follows. Say in a few lines where it stands, and carry on."
    text = f"{frame.framed([f'{RESULT} {steps}'])}\n{handoff.text}"
    return Delivery(text, notice=f"memjog: carrying on from {handoff.host}'s conversation {handoff.session}.")


def _show(memjog: Memjog, scope: str) -> list[str]:
    memories = memjog.list(scope=scope or None)
    lines = [f"- {m.name} ({m.scope}): {shorten(m.preview, 160)}" for m in memories if m.trusted]
    untrusted = len(memories) - len(lines)
    note = f" Another {untrusted} came with the repository and wait for `memjog trust`." if untrusted else ""
    return [f"{counted(len(lines), 'memory')} here.{note}", *lines]


def _add(memjog: Memjog, words: str) -> list[str]:
    word, rest = _first_word(words)
    category = category_named(memjog, word)
    return [memjog.save(rest if category else words, category=category).message]


def _clear(memjog: Memjog, words: str) -> list[str]:
    category = " ".join(word for word in words.split() if word != "--yes")
    confirmed = "--yes" in words.split()
    outcomes = memjog.clear(category or None, dry_run=not confirmed)
    if confirmed and outcomes and outcomes[0].status != "deleted":
        return [outcomes[0].message]
    names = [f"- {outcome.name}" for outcome in outcomes]
    what = f"{counted(len(names), 'memory')} in {memjog.default_scope()}"
    if not names:
        return [f"Forgot {what}."]
    if confirmed:
        return [f"Forgot {what}. `memjog undo` takes that back.", *names]
    return [f"Nothing has changed yet. To forget {what}, type: /memjog clear {category} --yes", *names]


def _allow(memjog: Memjog, name: str) -> list[str]:
    if name.strip():
        summary = (
            f"The next breach of {memjog.rules.allow(name.strip())} in this conversation will be let through, once."
        )
    else:
        memjog.rules.allow_last()
        summary = "The action that was last refused will be let through, once."
    return [summary, "If you still need the action that was refused, send the very same one again now."]


def _pause(memjog: Memjog, name: str) -> list[str]:
    if not name.strip():
        raise InvalidError("Name the memory whose rules are to be turned off: /memjog pause NAME.")
    return [f"The rules of {memjog.rules.pause(name.strip())} are off for the rest of this conversation."]


def _reload(event: Prompt, deliver: Callable[[Event], Delivery]) -> Delivery:
    """A briefing follows every edit to the files. The CLI's `reload` may fetch a model, which no hook can wait for."""
    done = _delivery("Memory was read again from its files, and the briefing follows.", [], event.origin.room)
    briefing = deliver(Start(event.origin.but(room=event.origin.room - frame.size(done.text))))
    return Delivery(f"{done.text}\n{briefing.text}", notice=briefing.notice or done.notice)


_VERBS = {"": _show, "show": _show, "add": _add, "clear": _clear, "allow": _allow, "pause": _pause}


def _first_word(words: str) -> tuple[str, str]:
    word, rest, *_ = [*words.split(None, 1), "", ""]
    return word, rest


def _delivery(summary: str, lines: list[str], room: int) -> Delivery:
    shown = [f"{RESULT} {frame.line(shorten(summary, 600))}"]
    room -= frame.size(shown[0]) + _ROOM_FOR_THE_FRAME
    for number, line in enumerate(map(frame.line, lines)):
        room -= frame.size(line)
        if room < 0:
            shown.append(f"{len(lines) - number} more are left out for room; `memjog show` in a terminal lists all.")
            break
        shown.append(line)
    return Delivery(frame.framed(shown), notice=f"memjog: {shorten(summary, 300)}")
