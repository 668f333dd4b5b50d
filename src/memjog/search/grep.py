"""Search by regular expression, within a time limit that no pattern can escape."""

from __future__ import annotations

import re
import time
from itertools import islice

from memjog.errors import InvalidError
from memjog.index import texts
from memjog.index.catalog import Catalog
from memjog.memory import regexes
from memjog.memory.text import shorten

_SECONDS = 3.0
_MOST_MATCHES = 100


class Grep:
    """`^` and `$` match at each line, and case counts only if the pattern has a capital letter."""

    def __init__(self, pattern: str) -> None:
        self._name = f"The regular expression `{shorten(pattern, 60)}`"
        ignore_case = not any(map(str.isupper, re.sub(r"\\.", "", pattern)))
        try:
            regexes.compiled(pattern, ignore_case)  # as typed, so that an error gives the right position
            self._regex = regexes.compiled(f"(?m){pattern}", ignore_case)
        except InvalidError as error:
            raise InvalidError(f"{self._name} {error}, or search without grep.") from None
        self._seconds_left = _SECONDS

    def counts(self, catalog: Catalog) -> dict[int, float]:
        """How often it matches each memory that it does match, name and description included."""
        counts = {id: len(self.spans(body)) + bool(self.spans(head)) for id, head, body in texts.every_text(catalog)}
        return {id: count for id, count in counts.items() if count}

    def spans(self, text: str) -> list[tuple[int, int]]:
        started = time.monotonic()
        try:
            if self._seconds_left <= 0:
                raise TimeoutError
            matches = self._regex.finditer(text, timeout=self._seconds_left)
            return [match.span() for match in islice(matches, _MOST_MATCHES)]
        except (TimeoutError, MemoryError):
            raise InvalidError(
                f"{self._name} was stopped after {_SECONDS:g} seconds. Simplify it: a repeat within a repeat is the"
                " usual cause."
            ) from None
        finally:
            self._seconds_left -= time.monotonic() - started
