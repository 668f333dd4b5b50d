"""Which memories' surfaces an event sets off."""

from __future__ import annotations

from memjog.delivery.occasions import OCCASIONS, READ_MEMORY
from memjog.delivery.picks import Pick, order
from memjog.memory.actions import CallTool
from memjog.runs.events import AfterCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.recipient import Recipient
    from memjog.index.catalog import Catalog
    from memjog.rules.calls import Call
    from memjog.runs.events import Event


def matching(recipient: Recipient, event: Event, call: Call) -> list[Pick]:
    """A pick for each surface that matches, whether or not its memory may be delivered here."""
    texts = [(on, text) for on, occasion in OCCASIONS.items() for text in occasion.texts(event, call)]
    texts += [("memory-read", name) for name in memories_read(recipient.catalog, event, call)]
    return [pick for on, text in texts for pick in _picks(recipient, call, on, text)]


def opening(recipient: Recipient, on: str) -> list[Pick]:
    """The picks of `boot` or `workspace-open`, which have no pattern."""
    return _picks(recipient, None, on, "")


def highest(picks: list[Pick]) -> list[Pick]:
    """One pick a memory, at the highest rung that any asks for."""
    best: dict[int, Pick] = {}
    for pick in sorted(picks, key=lambda pick: -pick.rung):
        best.setdefault(pick.card.id, pick)
    return sorted(best.values(), key=order)


def memory_asked_for(event: Event) -> str:
    """The name that a finished `read_memory` was given; empty for any other event."""
    if not isinstance(event, AfterCall) or event.failed or not isinstance(event.action, CallTool):
        return ""
    name = event.action.arguments.get("name")
    return name if event.action.name in READ_MEMORY and isinstance(name, str) else ""


def text_saved(event: Event) -> str:
    """The text that a finished `save_memory` was given; empty for any other event."""
    if not isinstance(event, AfterCall) or event.failed or not isinstance(event.action, CallTool):
        return ""
    text = event.action.arguments.get("content")
    return text if event.action.name == "memjog/save_memory" and isinstance(text, str) else ""


def memories_read(catalog: Catalog, event: Event, call: Call) -> list[str]:
    """The full names of the memories that a finished call read: by the tool, by the CLI, or as files."""
    if not isinstance(event, AfterCall):
        return []
    names = list(filter(None, [memory_asked_for(event)]))
    if "memjog" in call.line and "read" in call.line:
        names += filter(None, (_read_by_cli(command.words) for command in call.commands))
    paths = list(call.named_reads)
    if ".md" in call.line and "memory" in call.line:  # spares most commands the parsing
        paths += [path for command in call.commands for path in command.reads]
    for path in (call.files.absolute(path) for path in paths if path.endswith(".md")):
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


def _picks(recipient: Recipient, call: Call | None, on: str, text: str) -> list[Pick]:
    catalog = recipient.catalog
    evidence: dict[tuple[str, ...], str] = {}
    found = []
    unspelt = on == "write" and call and call.may_change_folders
    for memory, pattern, exclusions, rung, gate in catalog.surfaces(on, None if unspelt else text):
        patterns = (pattern, *exclusions.splitlines())
        if patterns not in evidence:
            evidence[patterns] = _evidence(call, on, patterns, text) if call else f"its `{on}` surface"
        if evidence[patterns] and recipient.passes(gate):
            found.append((memory, rung, evidence[patterns]))
    cards = {card.id: card for card in catalog.cards_by_id({memory for memory, *_ in found})}
    return [Pick(cards[id], rung, on, why) for id, rung, why in found if id in cards]


def _evidence(call: Call, on: str, patterns: tuple[str, ...], text: str) -> str:
    """What the pattern matched; empty if it did not. Commands and prompts are not quoted: they may hold secrets."""
    subject = OCCASIONS[on].matched(patterns, call, text)
    return subject and f"{subject} matches `{patterns[0]}`"
