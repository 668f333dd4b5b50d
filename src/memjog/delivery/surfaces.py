"""Which memories' surfaces an event sets off."""

from __future__ import annotations

import re

from memjog.delivery.candidates import Offer
from memjog.memory.text import as_typed, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.delivery.calls import Call
    from memjog.delivery.recipient import Recipient
    from memjog.index.catalog import Catalog

_TEXT_END = 30_000
"""Of a longer prompt or output, this many characters at each end are matched."""


def matching(recipient: Recipient, call: Call) -> list[Offer]:
    """An offer for each surface that matches, whether or not its memory may be delivered here."""
    return [offer for on, text in _occasions(recipient.catalog, call) for offer in _offers(recipient, call, on, text)]


def opening(recipient: Recipient, on: str) -> list[Offer]:
    """The offers of `boot` or `workspace-open`, which have no pattern."""
    return _offers(recipient, None, on, "")


def highest(offers: list[Offer]) -> list[Offer]:
    """One offer a memory: it blocks if any of them does, and the highest rung wins."""
    best: dict[int, Offer] = {}
    for offer in sorted(offers, key=lambda offer: (not offer.block, -offer.rung)):
        first = best.setdefault(offer.card.id, offer)
        first.rung = max(first.rung, offer.rung)
    return sorted(best.values(), key=lambda o: (not o.block, o.card.tier, o.card.rank, -o.card.updated, o.card.name))


def _occasions(catalog: Catalog, call: Call) -> Iterator[tuple[str, str]]:
    """Each `on` that the event could set off, with a text in which a matching pattern's needle must lie."""
    event = call.event
    if event.kind == "prompt":
        yield "prompt", _ends(event.prompt)
        if event.reads:
            yield "read", call.path_text(event.reads)
    elif event.kind == "before":
        if event.writes or event.command:
            yield "write", call.path_text(event.writes)
        if event.command:
            yield "pre-command", call.command_text
    elif event.kind == "after":
        if event.reads or event.command:
            yield "read", call.path_text(event.reads)
        if event.command:
            yield "command", call.command_text
        if event.failed or event.may_have_failed:
            yield "error", _ends(event.output)
        for name in memories_read(catalog, call):
            yield "memory-read", name


def memories_read(catalog: Catalog, call: Call) -> list[str]:
    """The full names of the memories that a call read: by the tool, by the CLI, or as files."""
    event = call.event
    names = [event.memory] if event.memory else []
    if "memjog" in event.command and "read" in event.command:
        names += [name for command in call.commands if (name := _read_by_cli(command.words))]
    paths = list(event.reads)
    if ".md" in event.command and "memory" in event.command:  # spares most commands the parsing
        paths += [path for command in call.commands for path in command.reads]
    for path in (call.absolute(path) for path in paths if path.endswith(".md")):
        names += [path[len(scope.folder) + 1 :] for scope in catalog.scopes if path.startswith(scope.path(""))]
    if not names:
        return []
    from memjog.search.lookup import candidates

    return list(dict.fromkeys(card.name for name in names for card in candidates(catalog, name)[:1]))


def _read_by_cli(words: tuple[str, ...]) -> str:
    """The NAME of `memjog read NAME`, wherever its options stand. All of them but --json take a value."""
    words = tuple(word for word in words if word != "--json" and not (word.startswith("--") and "=" in word))
    if len(words) < 3 or words[0].rpartition("/")[2] != "memjog" or words[1] != "read":
        return ""
    return next((word for word in words[2::2] if not word.startswith("-")), "")


def _offers(recipient: Recipient, call: Call | None, on: str, text: str) -> list[Offer]:
    catalog = recipient.catalog
    evidence: dict[str, str] = {}
    found = []
    for memory, pattern, rung, block, gate in catalog.surfaces(on, text):
        if pattern not in evidence:
            evidence[pattern] = _evidence(call, on, pattern, text) if call else f"its `{on}` surface"
        if evidence[pattern] and recipient.passes(gate):
            found.append((memory, rung, evidence[pattern], bool(block)))
    cards = {card.id: card for card in catalog.cards_by_id({memory for memory, *_ in found})}
    return [Offer(cards[id], rung, on, why, block=block) for id, rung, why, block in found if id in cards]


def _evidence(call: Call, on: str, pattern: str, text: str) -> str:
    """What the pattern matched; empty if it did not. Commands and prompts are not quoted: they may hold secrets."""
    from memjog.memory import globs

    if on in ("read", "write"):
        paths = call.reads if on == "read" else call.writes
        subject = next((shorten(path, 200) for path in paths if globs.match_path(pattern, path)), "")
    elif on in ("pre-command", "command"):
        forms = (form for command in call.commands for form in command.forms)
        subject = "the command" if any(globs.match_command(pattern, form) for form in forms) else ""
    elif on == "prompt":
        subject = "the prompt" if globs.match_words(as_typed(pattern), text) else ""
    elif on == "error":
        subject = "the output" if globs.match_text(as_typed(pattern), text) else ""
    else:
        subject = text if globs.match_name(pattern, text) else ""
    return subject and f"{subject} matches `{pattern}`"


def _ends(text: str) -> str:
    """The text as a person would read it: without colour codes, and with each letter in one spelling."""
    text = text if len(text) <= 2 * _TEXT_END else f"{text[:_TEXT_END]}\n{text[-_TEXT_END:]}"
    return as_typed(re.sub(r"\x1b\[[\d;]{0,40}m", "", text) if "\x1b" in text else text)
