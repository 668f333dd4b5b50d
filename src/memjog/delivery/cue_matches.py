"""The cues that an event matches whole: a path as a glob, a command as one, and a short phrase by all of its words."""

from __future__ import annotations

from memjog.delivery.event_terms import COMMAND_LENGTH, MOST_PATHS, gist
from memjog.delivery.occasions import OCCASIONS
from memjog.index import cues
from memjog.index.terms import terms
from memjog.runs.events import Prompt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from memjog.index.catalog import Catalog
    from memjog.rules.calls import Call
    from memjog.runs.events import AfterCall

    Match = tuple[int, float, str]
    """A memory, the weight of its match, and the match in words. These quote the cue and never the event."""

_PROMPT_WEIGHT = 0.35
_FULL_REQUEST = 5


def matches(catalog: Catalog, event: Prompt | AfterCall, call: Call, asked: float) -> Iterator[Match]:
    """`asked` is how much the turn's prompt said: after "go on", only files and commands tell what the work is."""
    if isinstance(event, Prompt):
        text, weight = gist(event), _PROMPT_WEIGHT
        yield from _keywords(catalog, text)
    else:
        text, weight = call.command_text[:COMMAND_LENGTH], 1 / (2 + min(asked, _FULL_REQUEST))
    if call.line:
        found = cues.candidates(catalog, cues.COMMAND, text)
        is_run = OCCASIONS["command"].matched
        yield from _shared(found, lambda cue: bool(is_run([cue], call, text)), weight, "a command")
    paths = [*call.named_writes, *call.named_reads, *_paths_in(text)][:MOST_PATHS]
    names = [name for path in paths for name in call.files.names(path)]
    if names and (found := cues.candidates(catalog, cues.PATH, "\n".join(names))):
        from memjog.memory.globs import match_path

        yield from _shared(found, lambda cue: any(match_path(cue, name) for name in names), weight, "a file")


def _keywords(catalog: Catalog, prompt: str) -> list[Match]:
    found = cues.candidates(catalog, cues.KEYWORD, prompt)
    said = set(terms(prompt)[0]) if found else set()
    return _shared(found, lambda cue: said.issuperset(terms(cue)[0]), _PROMPT_WEIGHT, "the prompt")


def _paths_in(text: str) -> list[str]:
    """The words that look like paths. To parse every command for the sake of a hint would slow every call."""
    words = (word.strip("`'\"()<>,;:!?@").rstrip(".") for word in text.split())
    return [word for word in words if ("/" in word or "." in word) and "://" not in word]


def _shared(found: list[tuple[int, str]], fits: Callable[[str], bool], weight: float, subject: str) -> list[Match]:
    """What is a cue to many memories says less of each."""
    fitting = set(filter(fits, {cue for _, cue in found}))
    matched = {id: cue for id, cue in found if cue in fitting}
    share = round(weight / (len(matched) or 1) ** 0.5, 3)
    return [(id, share, f"{subject} matches its cue `{cue}`") for id, cue in matched.items()]
