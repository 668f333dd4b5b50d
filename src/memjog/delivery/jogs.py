"""Jogs: the lines of memories that bear on the work, with no surface asking for them.

Words jog only from a prompt or an error. A call that went well has too many that mean nothing, so it jogs only by a cue
that it matches whole or a file that a memory names.
"""

from __future__ import annotations

from functools import cached_property

from memjog.delivery import cue_matches, relevance
from memjog.delivery.concern import MOST_JOGS_PER_TURN, error_of
from memjog.delivery.picks import Pick
from memjog.delivery.relevance import Relevance, weighted_terms
from memjog.delivery.task import Task, Topic
from memjog.index import texts
from memjog.index.terms import is_pair
from memjog.runs.frame import PREVIEW
from memjog.runs.state import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping

    from memjog.delivery.cue_matches import Matches
    from memjog.delivery.recipient import Recipient
    from memjog.index.cards import Card
    from memjog.rules.calls import Call
    from memjog.runs.events import AfterCall
    from memjog.runs.state import Context

    Found = tuple[Card, str]
    """A memory, and the evidence for it in words."""

_CUT_OFF = 0.3
"""In the units of `Relevance.scores`. Receipts give scores as multiples of it."""
_FOR_A_MATCH = _CUT_OFF / 2
"""For a keyword or a file in a prompt. To name a file says less than to touch it."""
# What a memory shares with a crowd of others is the project's everyday vocabulary, so it is measured from a runner-up.
_CROWD_RANK, _CROWD_SHARE = 5, 0.6
_WITH_CUES = 3
"""Cues are further ways to match by chance, and weigh more, so a memory that has some must score so many times more."""
_WORDS_OF_A_KNOWN_TASK = 15
_MOST_CONSIDERED = 20
_COMMAND_LENGTH = 500


class Jogger:
    """`picked` are the ids of the memories that the same reply has for another reason."""

    def __init__(self, recipient: Recipient, context: Context, picked: Collection[int]) -> None:
        self._recipient, self._catalog, self._context, self._picked = recipient, recipient.catalog, context, picked
        self._progress = context.state(Progress)

    def for_prompt(self, task: Task) -> list[Pick]:
        matches = cue_matches.of_keywords(self._catalog, task.prompt) | task.prompt_matches
        return self._picks(self._by_words(task.prompt_relevance, "the prompt", matches, task.meaning))

    def for_call(self, event: AfterCall, call: Call) -> list[Pick]:
        if self._progress.jogs >= MOST_JOGS_PER_TURN:
            return []
        by_action, by_reading = cue_matches.of_call(call, cue_matches.candidates_of(self._catalog, call))
        self._progress.passed_over = sorted({*self._progress.passed_over, *cue_matches.marks(by_action, by_reading)})
        found = self._by_matches(by_action)
        found += [
            (card, reason) for card, reason in self._by_matches(by_reading) if not self._is_beside_the_point(card)
        ]
        if error := error_of(event):
            text = f"{call.line[:_COMMAND_LENGTH]}\n{error}"
            for root in call.files.roots:  # the name of the project's folder says nothing about the work
                text = text.replace(root, "")
            found += self._by_words(Relevance(self._catalog, weighted_terms(text)), "a call that failed", {}, {})
        return self._picks(found)

    def _picks(self, found: list[Found]) -> list[Pick]:
        picks: dict[int, Pick] = {}
        for card, evidence in found:
            if card.id not in picks and self._progress.jogs < MOST_JOGS_PER_TURN:
                picks[card.id] = Pick(card, PREVIEW, "jog", evidence)
                self._progress.jogs += 1
        return list(picks.values())

    def _by_words(self, words: Relevance, source: str, matches: Matches, meaning: Mapping[int, float]) -> list[Found]:
        """Those that the context has keep their places, so that a topic's second-rate matches never move up."""
        matched = set[int]().union(*matches.values())
        cards = self._ambient({*relevance.leading(words.scores, _MOST_CONSIDERED), *matched, *meaning})
        scores = {card.id: words.scores.get(card.id, 0) / (_WITH_CUES if card.phrases else 1) for card in cards}
        crowd = _CROWD_SHARE * sorted([*scores.values(), *[0] * _CROWD_RANK])[-_CROWD_RANK]
        for id in scores:
            scores[id] += meaning.get(id, 0) + (_FOR_A_MATCH if id in matched else 0) - crowd
        found = []
        for card in sorted(cards, key=lambda card: (-scores[card.id], card.revision))[:MOST_JOGS_PER_TURN]:
            if scores[card.id] < _CUT_OFF:
                break
            shared = words.shared_words(card, texts.whole(self._catalog, card.id))
            reasons = [f"it shares {shared} with {source}"] if shared else []
            reasons += cue_matches.reasons(matches, card.id)
            if card.id in meaning:
                reasons.append("it is close to the prompt in meaning")
            evidence = f"{' and '.join(reasons)} (score {scores[card.id] / _CUT_OFF:.1f}, where 1 is the cut-off)"
            if self._is_due(card):
                found.append((card, evidence))
            elif self._context.has_line(card):
                self._context.note_once("jog", "skipped", card, f"{evidence}, but this context has its line")
        return found

    def _by_matches(self, matches: Matches) -> list[Found]:
        """What is a cue to many memories says little of each, so it jogs only those that are nearest to the task."""
        found = []
        for reason in sorted(matches, key=lambda reason: (len(matches[reason]), reason)):
            cards = sorted(self._ambient(matches[reason]), key=lambda card: (-card.updated, card.revision))
            if len(cards) > MOST_JOGS_PER_TURN:
                cards = sorted(cards, key=lambda card: -self._topic_scores.get(card.id, 0))[:MOST_JOGS_PER_TURN]
            found += [(card, reason) for card in cards if self._is_due(card)]
        return found

    def _is_beside_the_point(self, card: Card) -> bool:
        """Agents read much that is not their task. That shows once the prompts have said what the task is.

        A memory with no phrases among its cues gets the benefit of the doubt, since a prompt finds it less easily.
        So does a subagent, whose task is not the prompts'.
        """
        said = sum(weight for term, weight in self._context.state(Topic).terms if not is_pair(term))
        if said < _WORDS_OF_A_KNOWN_TASK or not card.phrases or self._recipient.depth:
            return False
        return self._topic_scores.get(card.id, 0) < max(self._topic_scores.values(), default=0) / 2

    @cached_property
    def _topic_scores(self) -> dict[int, float]:
        return Relevance(self._catalog, dict(self._context.state(Topic).terms)).scores

    def _is_due(self, card: Card) -> bool:
        return card.id not in self._picked and not self._context.has_line(card) and self._recipient.wants(card)

    def _ambient(self, ids: Iterable[int]) -> list[Card]:
        recipient = self._recipient
        cards = self._catalog.cards_by_id(ids)
        return [card for card in cards if card.listed and recipient.is_ambient(card) and not recipient.unfit(card)]
