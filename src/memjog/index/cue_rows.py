"""A memory's cues, and the files that it names, as rows by which an event can find it.

A file does not say whether a cue is a phrase, a path or a command, so it is kept as each kind that it could be:
`git push` is both something to say and something to run.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from memjog.errors import InvalidError
from memjog.index.cues import COMMAND, KEYWORD, NAMED, PATH, SPACED, is_phrase
from memjog.index.file_names import named_files
from memjog.index.terms import terms
from memjog.memory import globs
from memjog.memory.record import Memory

Row = tuple[str, str, str, str]
"""A kind, a key, a needle and a pattern.

Whatever matches has the key as one of its words, unless the key is empty, and the needle somewhere in it.
"""

_WORDS_IN_A_KEYWORD = 3
_WORDS_IN_A_PLAIN_COMMAND = 5
_SHORTEST_KEY = 3
_SPACED_BUT_WILDCARDS = {code: " " for code in SPACED if chr(code) not in "*?[]"}
_MOST_NAMED = 200


def cue_rows(memory: Memory) -> Iterator[Row]:
    for cue in memory.cues:
        yield from _rows(cue)
    for path in islice(named_files(f"{memory.description}\n{memory.body}"), _MOST_NAMED):
        name = path.rpartition("/")[2]
        yield NAMED, _key(name), name.casefold(), path


def _rows(cue: str) -> Iterator[Row]:
    length = len(cue.split())
    stems = terms(cue)[0]
    if stems and is_phrase(cue) and length <= _WORDS_IN_A_KEYWORD:
        yield KEYWORD, max(stems, key=len), "", cue
    kinds = [PATH] if length == 1 else []
    names_files = length == 1 and ("." in cue or "**" in cue or cue.endswith(("/", "/*")))
    if not names_files and ("*" in cue or length <= _WORDS_IN_A_PLAIN_COMMAND):
        kinds.append(COMMAND)
    try:
        patterns = globs.expand(cue) if kinds else []
    except InvalidError:  # too many alternatives; its words still serve search
        return
    for pattern in patterns:
        if any(map(str.isalnum, pattern)):  # one with no letter in it matches everything, and so tells nothing
            yield from ((kind, _key(pattern), globs.needle(pattern), pattern) for kind in kinds)


def _key(pattern: str) -> str:
    """Its longest word that no wildcard touches. Options are passed over, since they can be bundled."""
    text = " ".join(word for word in pattern.casefold().split() if not word.startswith("-"))
    whole = (word for word in text.translate(_SPACED_BUT_WILDCARDS).split() if word.isalnum())
    return max((word for word in whole if len(word) >= _SHORTEST_KEY), key=len, default="")
