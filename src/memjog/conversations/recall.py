"""Finding conversations in the index."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from memjog.conversations import ranking, refs
from memjog.conversations.index import ConversationIndex, Piece
from memjog.conversations.ranking import Query, Ranked
from memjog.conversations.results import Recalled
from memjog.conversations.types import SPOKEN, Passage, Synopsis
from memjog.index import terms
from memjog.memory.periods import Period
from memjog.memory.text import shorten
from memjog.search import snippets

_SNIPPET_SOURCE_CHARACTERS = 500
_ANSWER_CHARACTERS = 160
_MOST_BEFORE_AN_ANSWER = 200


class PastConversations:
    """The conversations that one caller may see, by their ids in the index."""

    def __init__(self, index: ConversationIndex, known: Mapping[int, Synopsis]) -> None:
        self.index, self.known = index, known
        self._by_session = {about.session: about for about in known.values()}

    def family(self, id: int) -> str:
        """The same for a conversation and its resumed or forked copies."""
        about, seen = self.known[id], {""}
        while about.origin not in seen and about.origin in self._by_session:
            seen.add(about.origin)
            about = self._by_session[about.origin]
        return about.opening

    def newest(self, ids: Iterable[int]) -> list[int]:
        """Newest first, with only the latest of any copies."""
        latest: dict[str, int] = {}
        for id in sorted(ids, key=lambda id: (self.known[id].ended, self.known[id].modified), reverse=True):
            latest.setdefault(self.family(id), id)
        return list(latest.values())

    def named(self, name: str) -> int:
        """By its session, the start of that, or a ref."""
        meant = refs.named(name, self.known.values())
        return self.newest(id for id, about in self.known.items() if about in meant)[0]

    def latest(self, among: Iterable[int], period: Period, limit: int) -> list[Recalled]:
        """Each at its last request."""
        found = []
        for id in self.newest(among):
            passages = [each for each in enumerate(self.index.passages(id)) if period.holds(each[1].at)]
            if passages:
                number, request = next((each for each in reversed(passages) if each[1].kind == "person"), passages[0])
                found.append(Recalled.of(self.known[id], number, passages[-1][1].at, shorten(request.text, 200)))
            if len(found) >= limit:
                break
        return sorted(found, key=lambda each: each.at, reverse=True)

    def matching(
        self, query: Query, among: set[int], period: Period, limit: int, meanings: Mapping[int, tuple[float, Piece]]
    ) -> list[tuple[float, Recalled]]:
        """Best first, each after the share of the query that it has."""
        best: dict[str, Ranked] = {}
        for each in ranking.ranked(self.index, query, among, period, limit, meanings):
            first = best.setdefault(self.family(each.id), each)
            if each.coverage >= first.coverage and self.known[each.id].ended > self.known[first.id].ended:
                best[self.family(each.id)] = each._replace(score=first.score)  # the copy that went on longest
        results = ranking.later_first(list(best.values()), self._asked_around)
        return [(each.coverage, self._at_best_passage(each, query)) for each in results[:limit]]

    def _asked_around(self, result: Ranked) -> str:
        """What was said in the piece and just after it, less what the agent said in passing as it worked."""
        passages = self.index.passages(result.id, max(0, result.piece.first - 2), result.piece.last + 2)
        is_at_work = any(each.kind not in SPOKEN for each in passages)
        return "\n".join(each.text[:2_000] for each in passages if each.kind == "person" or not is_at_work)

    def _at_best_passage(self, result: Ranked, query: Query) -> Recalled:
        passages = self.index.passages(result.id, result.piece.first, result.piece.last)
        parts = [
            (query.rough_coverage(part), passage.kind in SPOKEN, number, order, part)
            for number, passage in enumerate(passages, result.piece.first)
            for order, part in enumerate(terms.passages(passage.text, _SNIPPET_SOURCE_CHARACTERS))
        ]
        _, _, number, order, part = max(parts, key=lambda each: each[:2])
        passage = passages[number - result.piece.first]
        snippet = snippets.in_text(f"…{part}" if order else part, query.words)
        text = snippet.text + (self._answer_to(result.id, number) if passage.kind == "person" else "")
        return Recalled.of(self.known[result.id], number, passage.at, text, highlights=snippet.spans)

    def _answer_to(self, id: int, number: int) -> str:
        """Whoever finds a question wants its answer: the agent's last words before the person's next."""
        following = self.index.passages(id, number + 1, number + _MOST_BEFORE_AN_ANSWER)
        answers = [
            each.text for each in takewhile(lambda each: each.kind != "person", following) if each.kind == "agent"
        ]
        return f" → {shorten(answers[-1], _ANSWER_CHARACTERS)}" if answers else ""

    def touches(self, paths: Sequence[str], among: set[int], period: Period) -> dict[int, tuple[int, Passage]]:
        """Each conversation's last change to the first of these paths that any touched, or else its last read."""
        attempts = [(self.index.touching, path) for path in paths] + [(self.index.touching_any_named, paths[-1])]
        for find, path in attempts:
            rows = [row for row in find(path) if row[0] in among and period.holds(row[2].at)]
            if rows:
                rows.sort(key=lambda row: (row[2].kind == "changed", row[1]))
                return {id: (number, passage) for id, number, passage in rows}
        return {}

    def reasons(self, touches: Mapping[int, tuple[int, Passage]], limit: int) -> list[Recalled]:
        """Each at the request that led to it. Those that changed the file come before those that only read it."""
        found = []
        for id in sorted(self.newest(touches), key=lambda id: touches[id][1].kind != "changed")[:limit]:
            last, touch = touches[id]
            before = enumerate(self.index.passages(id, 0, last))
            requests = [(number, passage) for number, passage in before if passage.kind in ("person", "plan")]
            telling = [(n, passage) for n, passage in requests if len(passage.text.split(None, 4)) > 4]  # not "yes, do"
            number, request = (telling or requests or [(last, touch)])[-1]
            snippet = shorten(f"{touch.kind.capitalize()} {touch.text} after: {request.text}", 260)
            found.append(Recalled.of(self.known[id], number, touch.at, snippet))
        return found
