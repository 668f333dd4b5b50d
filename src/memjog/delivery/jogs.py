"""Jogs: previews of ambient memories that look relevant, with no surface asking for them."""

from __future__ import annotations

import os

from memjog.delivery.events import AfterCall, Prompt
from memjog.delivery.evidence import Evidence
from memjog.delivery.frame import PREVIEW
from memjog.delivery.picks import Pick
from memjog.delivery.state import State
from memjog.index.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from memjog.delivery.recipient import Recipient
    from memjog.delivery.state import Context
    from memjog.index.cards import Card
    from memjog.rules.calls import Call

MOST_PER_TURN = 3

_CUT_OFF = 0.28
"""In the units of `Evidence.scores`. Receipts give scores as multiples of it."""
_CUT_OFF_WITH_MEANING = 0.29
_MEANING_WEIGHT = 0.5
_MEANING_FADING = 0.7  # with each call, since the calls soon tell more than the prompt did
# The more passages a memory has, the likelier that one of them matches by chance.
_USUAL_LENGTH, _LENGTH_POWER = 3_000, 0.1
# Once the best memory has passed the cut-off, those close behind it come along.
_SHARE_OF_BEST = 0.6
_SHARE_OF_CUT_OFF = 0.85

_WEAKER = 0.6
"""The weight of a pair, and of a word in a command, against one in a prompt or a file's name."""
_IN_AN_ERROR = 0.4
_SHORT_WORD = 0.5
_PROMPT_LENGTH, _COMMAND_LENGTH, _ERROR_LENGTH, _MOST_PATHS = 3_000, 500, 500, 8
_POSTINGS_PER_PROMPT, _POSTINGS_PER_CALL = 6_000, 1_500
_MOST_CONSIDERED = 12
_MOST_TERMS_SHOWN = 6
_SIGNS_OF_FAILURE = ("error", "fail", "fatal", "traceback", "exception", "denied", "refused", "not found", "no such")


class JogState(State):
    key = "jogs"


def picks(
    recipient: Recipient, event: Prompt | AfterCall, call: Call, context: Context, is_due: Callable[[Card], bool]
) -> list[Pick]:
    """The jogs for a prompt or a finished tool call.

    `is_due` says whether a memory is
    ambient, may be delivered here, and has not been yet.
    """
    catalog = recipient.catalog
    state, project = vars(context.state(JogState)), catalog.workspace.project
    is_prompt = isinstance(event, Prompt)
    if is_prompt:
        state.clear()
    if not (room := MOST_PER_TURN - state.get("given", 0)):
        return []
    cues = _cues(event, call, project.root if project else event.origin.folder)
    if not cues:
        return []
    if isinstance(event, Prompt) and catalog.workspace.settings.semantic:
        from memjog.search import semantic

        state["meaning"] = semantic.leads(catalog, _ends(event.text, _PROMPT_LENGTH))
    elif state.get("meaning"):
        state["meaning"] = [(id, round(lead * _MEANING_FADING, 3)) for id, lead in state["meaning"]]
    evidence = Evidence(catalog, state)
    if not evidence.add(cues) and not is_prompt:
        return []
    scores = evidence.scores(_POSTINGS_PER_PROMPT if is_prompt else _POSTINGS_PER_CALL)
    meaning = dict(state.get("meaning") or ())
    for id, lead in meaning.items():
        scores[id] = scores.get(id, 0) + _MEANING_WEIGHT * lead
    cut_off = _CUT_OFF if state.get("meaning") is None else _CUT_OFF_WITH_MEANING
    due = [(card, strength) for card, strength in _leaders(recipient, scores, cut_off) if is_due(card)][:room]
    state["given"] = state.get("given", 0) + len(due)
    return [Pick(card, PREVIEW, "jog", _receipt(event, evidence, card, strength, meaning)) for card, strength in due]


def _leaders(recipient: Recipient, scores: dict[int, float], cut_off: float) -> list[tuple[Card, float]]:
    """The memories worth a jog, each with its score as a multiple of the cut-off.

    Those already delivered keep their place here, so that a topic's second-rate matches never move up.
    """
    if max(scores.values(), default=0) < cut_off:
        return []
    ranked = [
        (card, scores[card.id] / cut_off / max(1, card.length / _USUAL_LENGTH) ** _LENGTH_POWER)
        for card in recipient.catalog.cards_by_id(sorted(scores, key=lambda id: -scores[id])[:_MOST_CONSIDERED])
        if card.listed and card.ambient and not recipient.unfit(card)
    ]
    ranked.sort(key=lambda pair: -pair[1])
    if not ranked or (best := ranked[0][1]) < 1:
        return []
    least = max(_SHARE_OF_BEST * best, _SHARE_OF_CUT_OFF)
    return [(card, strength) for card, strength in ranked[:MOST_PER_TURN] if strength >= least]


def _cues(event: Prompt | AfterCall, call: Call, root: str) -> dict[str, float]:
    cues: dict[str, float] = {}
    for found, weight in _sources(event, call, root):
        for term in found:
            is_short = len(term) < 3 and term.isascii()  # a flag, a loop variable, a file's ending
            cues[term] = max(cues.get(term, 0), weight * _SHORT_WORD if is_short else weight)
    return cues


def _sources(event: Prompt | AfterCall, call: Call, root: str) -> Iterator[tuple[list[str], float]]:
    """The terms of each part of the event, and their weight."""
    if isinstance(event, Prompt):
        yield from zip(terms(_ends(event.text, _PROMPT_LENGTH)), (1, _WEAKER), strict=True)
        return
    if _looks_failed(event):
        for found in terms(_within(_ends(event.output, _ERROR_LENGTH), root)):
            yield found, _IN_AN_ERROR
    command = _within(call.line[:_COMMAND_LENGTH], root).split()
    yield terms(" ".join(word for word in command if "/" not in word))[0], _WEAKER
    yield terms(" ".join(command))[1], _WEAKER
    paths = [_within(path, root) for path in [*call.named_writes, *call.named_reads][:_MOST_PATHS]]
    paths += [word for word in command if "/" in word]
    for path in paths:
        # A folder's name is shared by too much to count alone; beside the file's name it does.
        yield terms(os.path.splitext(os.path.basename(path))[0])[0], 1
        yield terms(path)[1], _WEAKER


def _looks_failed(event: AfterCall) -> bool:
    ending = event.output[-2_000:].lower() if event.failed is None else ""
    return bool(event.failed) or any(sign in ending for sign in _SIGNS_OF_FAILURE)


def _within(text: str, root: str) -> str:
    """Without the project's own folder, which says nothing about the work."""
    return text.replace(os.path.join(root, ""), "").replace(root, "") if len(root) > 1 else text


def _ends(text: str, length: int) -> str:
    """The start and the end: what is pasted in tends to lie between the words that matter."""
    return text if len(text) <= length else f"{text[: length // 2]}\n{text[-length // 2 :]}"


def _receipt(
    event: Prompt | AfterCall, evidence: Evidence, card: Card, strength: float, meaning: dict[int, float]
) -> str:
    reasons = []
    if shared := evidence.terms_for(card.id)[:_MOST_TERMS_SHOWN]:
        source = "the prompt" if isinstance(event, Prompt) else "this turn's prompt and calls"
        reasons.append(f"it shares {', '.join(shared)} with {source}")
    if card.id in meaning:
        reasons.append("it is close to the prompt in meaning")
    return f"{' and '.join(reasons)} (score {strength:.1f}, where 1 is the cut-off)"
