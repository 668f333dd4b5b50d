"""Search by regular expression, within a time limit that no pattern can escape."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

from memjog.errors import InvalidError
from memjog.index import texts
from memjog.index.catalog import Catalog
from memjog.memory import regexes
from memjog.memory.text import shorten

_SECONDS = 3.0
_MOST_MATCHES = 100
_AT_A_TIME = 500


class Grep:
    """`^` and `$` match at each line, and case counts only if the pattern has a capital letter."""

    def __init__(self, pattern: str) -> None:
        self._name = f"The regular expression `{shorten(pattern, 60)}`"
        try:
            regexes.check(pattern)
        except InvalidError as error:
            raise InvalidError(f"{self._name} {error}, or search without grep.") from None
        self._pattern, self._search = pattern, regexes.TimedSearch(_SECONDS, _SECONDS)
        self._ignore_case = not any(map(str.isupper, re.sub(r"\\.", "", pattern)))

    def counts(self, catalog: Catalog) -> dict[int, float]:
        """How often it matches each memory that it does match, name and description included."""
        counts: dict[int, float] = {}
        rows = iter(texts.every_text(catalog))
        while some := list(islice(rows, _AT_A_TIME)):
            ids, heads, bodies = zip(*some, strict=True)
            for id, in_head, in_body in zip(ids, self._spans_in(heads), self._spans_in(bodies), strict=True):
                if in_head or in_body:
                    counts[id] = len(in_body) + bool(in_head)
        return counts

    def spans(self, text: str) -> list[tuple[int, int]]:
        return self._spans_in([text])[0]

    def _spans_in(self, some: Sequence[str]) -> list[list[tuple[int, int]]]:
        try:
            return self._search.spans_in(self._pattern, some, _MOST_MATCHES, ignore_case=self._ignore_case)
        except (TimeoutError, MemoryError):
            raise InvalidError(
                f"{self._name} was stopped after {_SECONDS:g} seconds. Simplify it: a repeat within a repeat is the"
                " usual cause."
            ) from None
