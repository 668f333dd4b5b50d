"""Jogs: previews of ambient memories that look relevant, with no surface asking for them."""

from __future__ import annotations

from memjog.delivery import cue_matches, event_terms
from memjog.delivery.evidence import FADING, Evidence, JogState
from memjog.delivery.picks import Pick
from memjog.index.terms import spellings
from memjog.runs.events import Prompt
from memjog.runs.frame import PREVIEW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memjog.delivery.recipient import Recipient
    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog
    from memjog.rules.calls import Call
    from memjog.runs.events import AfterCall
    from memjog.runs.state import Context

MOST_PER_TURN = 3

_CUT_OFF = 0.245
"""In the units of `Evidence.scores`. Receipts give scores as multiples of a memory's own cut-off."""
# Each cue, each passage and the prompt's meaning are further ways to match by chance, so they raise the cut-off.
_PER_PHRASE, _USUAL_PHRASES = 0.11, 8
_USUAL_LENGTH, _LENGTH_POWER = 3_000, 0.05
_WITH_MEANING = 1.05

_MEANING_WEIGHT = 0.7
_MEANING_FADING = 0.7  # with each call, since the calls soon tell more than the prompt did
# Once the best memory has passed its cut-off, those close behind it come along.
_SHARE_OF_BEST = 0.6
_SHARE_OF_CUT_OFF = 0.85

_POSTINGS_PER_PROMPT, _POSTINGS_PER_CALL = 6_000, 1_500
_MOST_CONSIDERED = 12
_MOST_WORDS_SHOWN = 6


def picks(
    recipient: Recipient, event: Prompt | AfterCall, call: Call, context: Context, is_due: Callable[[Card], bool]
) -> list[Pick]:
    """The jogs for a prompt or a finished tool call.

    `is_due` says whether a memory is ambient, may be delivered here, and has not been yet.
    """
    catalog, turn, is_prompt = recipient.catalog, context.state(JogState), isinstance(event, Prompt)
    if is_prompt:
        turn.clear()
    if not (room := MOST_PER_TURN - turn.given):
        return []
    project = catalog.workspace.project
    if not (new := event_terms.weighted(event, call, project.root if project else event.origin.folder)):
        return []
    evidence = Evidence(catalog, turn, new)
    turn.asked = round(evidence.volume if is_prompt else turn.asked * FADING, 2)
    _follow_meaning(catalog, turn, event)
    has_matched = _follow_cues(catalog, turn, event, call)
    if not (is_prompt or evidence.has_grown or has_matched):
        return []
    scores = evidence.scores(_POSTINGS_PER_PROMPT if is_prompt else _POSTINGS_PER_CALL)
    for id, weight, _ in turn.matches:
        scores[id] = scores.get(id, 0) + weight
    for id, lead in turn.meaning or ():
        scores[id] = scores.get(id, 0) + _MEANING_WEIGHT * lead
    leaders = _leaders(recipient, scores, _CUT_OFF * (1 if turn.meaning is None else _WITH_MEANING))
    due = [(card, strength) for card, strength in leaders if is_due(card)][:room]
    turn.given += len(due)
    source = "the prompt" if is_prompt else "this turn's prompt and calls"
    return [
        Pick(card, PREVIEW, "jog", _reason(catalog, turn, evidence, card, strength, source)) for card, strength in due
    ]


def _follow_meaning(catalog: Catalog, turn: JogState, event: Prompt | AfterCall) -> None:
    if isinstance(event, Prompt) and catalog.workspace.settings.semantic:
        from memjog.search import semantic

        turn.meaning = semantic.leads(catalog, event_terms.gist(event))
    elif turn.meaning:
        turn.meaning = [(id, round(lead * _MEANING_FADING, 3)) for id, lead in turn.meaning]


def _follow_cues(catalog: Catalog, turn: JogState, event: Prompt | AfterCall, call: Call) -> bool:
    """Keep each memory's strongest match. Returns whether the event matched any cue."""
    new = list(cue_matches.matches(catalog, event, call, turn.asked))
    faded = [(id, round(weight * FADING, 3), words) for id, weight, words in turn.matches]
    strongest = {match[0]: match for match in sorted(faded + new, key=lambda match: match[1])}
    turn.matches = sorted(strongest.values(), key=lambda match: -match[1])[:_MOST_CONSIDERED]
    return bool(new)


def _leaders(recipient: Recipient, scores: dict[int, float], cut_off: float) -> list[tuple[Card, float]]:
    """The memories worth a jog, each with its score as a multiple of its cut-off.

    Those already delivered keep their place here, so that a topic's second-rate matches never move up.
    """
    if max(scores.values(), default=0) < cut_off:
        return []
    ranked = [
        (card, scores[card.id] / cut_off / _chances(card))
        for card in recipient.catalog.cards_by_id(sorted(scores, key=lambda id: -scores[id])[:_MOST_CONSIDERED])
        if card.listed and recipient.is_ambient(card) and not recipient.unfit(card)
    ]
    ranked.sort(key=lambda pair: -pair[1])
    if not ranked or (best := ranked[0][1]) < 1:
        return []
    least = max(_SHARE_OF_BEST * best, _SHARE_OF_CUT_OFF)
    return [(card, strength) for card, strength in ranked[:MOST_PER_TURN] if strength >= least]


def _chances(card: Card) -> float:
    """How much more this memory scores by chance than a short one with no cues."""
    by_length: float = max(1, card.length / _USUAL_LENGTH) ** _LENGTH_POWER
    return by_length * (1 + _PER_PHRASE * min(card.phrases, _USUAL_PHRASES))


def _reason(catalog: Catalog, turn: JogState, evidence: Evidence, card: Card, strength: float, source: str) -> str:
    """Words are spelt as the memory has them, so that nothing is stored which was only typed or run."""
    from memjog.index import texts

    reasons = []
    if shared := spellings(evidence.terms_for(card.id), texts.whole(catalog, card.id), _MOST_WORDS_SHOWN):
        reasons.append(f"it shares {', '.join(shared)} with {source}")
    reasons += [words for id, _, words in turn.matches if id == card.id]
    if any(id == card.id for id, _ in turn.meaning or ()):
        reasons.append("it is close to the prompt in meaning")
    return f"{' and '.join(reasons)} (score {strength:.1f}, where 1 is the cut-off)"
