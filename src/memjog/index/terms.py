"""Text as the terms that the index knows: the stems of its words, and pairs of neighbouring ones.

Pairs are what make `git commit`, `src/db.py`, `stop_grace` and `2026.4.10` match as wholes, however they
are punctuated.
"""

from __future__ import annotations

import functools
from itertools import groupby, pairwise

from snowballstemmer import stemmer

from memjog.memory.text import is_unspaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

_FUNCTION_WORDS = """
    a about above after again against all also am an and any are aren as at be because been before being below
    between both but by can cannot could couldn d did didn do does doesn doing don down during each few for from
    further had hadn has hasn have haven having he her here hers herself him himself his how i if in into is isn it
    its itself just ll m me more most my myself no nor not now of off on once only or other our ours ourselves out
    over own re s same shall she should shouldn so some such t than that the their theirs them themselves then there
    these they this those through to too under until up us ve very was wasn we were weren what when where which
    while who whom why will with won would wouldn you your yours yourself yourselves
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
_LONGEST_WORD = 64  # a SHA-256 in hex; what is longer is data, and its start is enough to find it by
REMEMBERED_WORDS = 10_000  # most of what any store says, in a few megabytes
_SPACED = {code: " " for code in range(128) if not chr(code).isalnum() and chr(code) not in "+#"}


def stem(word: str) -> str:
    """Of a lower-case word, so that `migrate`, `migrations` and `migrating` find each other."""
    return str(stemmer("english").stemWord(word))  # one for each call, since threads may not share one


def spelt_start(stem: str) -> str:
    """The letters with which every word of this stem starts. Its end may be respelt, as in `dying` and `skies`."""
    return stem[:1] if len(stem) <= 3 else stem[:-2]


def terms(text: str) -> tuple[list[str], list[str]]:
    """The words and the pairs to look up for a text, with repeats."""
    sequence, aliases = words(text)
    return sequence + aliases, [f"{first} {second}" for first, second in pairwise(sequence)]


def words(text: str, *, characters: bool = False) -> tuple[list[str], list[str]]:
    """The words in order, and their aliases: `camelCase` as a whole and, if asked, single CJK `characters`."""
    sequence: list[str] = []
    aliases: list[str] = []
    for chunk in text.translate(_SPACED).split():
        # A sentence without spaces never comes twice, and keeping it would only take memory.
        parts, wholes, singles = _read_word(chunk) if chunk.isascii() else _read(chunk)
        sequence += parts
        if wholes:
            aliases += wholes
        if singles and characters:
            aliases += singles
    return sequence, aliases


def is_pair(term: str) -> bool:
    return " " in term


def shown(term: str) -> str:
    """The term as a person is shown it."""
    return f'"{term}"' if is_pair(term) else term


def spellings(wanted: Sequence[str], text: str, most: int) -> list[str]:
    """The words of these terms, each once and in lower case, as the text spells them: `retries` for `retri`."""
    stems = list(dict.fromkeys(word for term in wanted for word in term.split()))[:most]
    chunks = dict.fromkeys(text.translate(_SPACED).split())
    return list(dict.fromkeys(_spelling(word, chunks).lower() for word in stems))


def _spelling(word: str, chunks: Iterable[str]) -> str:
    """Only the words that start as the stem does are read, since the text may be long."""
    if not word.isascii() and is_unspaced(word[0]):
        return word
    start = spelt_start(word)
    for chunk in chunks:
        if (start in chunk.lower() or not chunk.isascii()) and word in terms(chunk)[0]:
            return chunk if chunk.isalnum() and len(chunk) <= _LONGEST_WORD else word
    return word


def passages(body: str, size: int) -> list[str]:
    """The text in pieces of at most `size` characters, cut at a line's end or else a word's. Never none."""
    pieces, start = [], 0
    while len(body) - start > size:
        least, most = start + size // 2, start + size
        end = body.rfind("\n", least, most) + 1 or body.rfind(" ", least, most) + 1 or most
        pieces.append(body[start:end])
        start = end
    return [*pieces, body[start:]]


def _read(chunk: str) -> tuple[Sequence[str], Sequence[str], Sequence[str]]:
    """Its words in order; `camelCase` words as wholes; and the single characters of unspaced runs."""
    if chunk.isascii() and chunk.isalnum() and chunk.islower():
        return () if chunk in STOP_WORDS else (stem(chunk[:_LONGEST_WORD]),), (), ()
    parts: list[str] = []
    wholes: list[str] = []
    characters: list[str] = []
    for run in _runs(chunk):
        if is_unspaced(run[0]):
            parts += [first + second for first, second in pairwise(run)] or [run]
            if len(run) > 1:
                characters += run
            continue
        humps = _humps(run[:_LONGEST_WORD])
        parts += [stem(word) for word in map(str.casefold, humps) if word not in STOP_WORDS]
        if len(humps) > 1:
            wholes.append(stem("".join(humps).casefold()))
    return parts, wholes, characters


_read_word = functools.lru_cache(maxsize=REMEMBERED_WORDS)(_read)


def _runs(chunk: str) -> Iterator[str]:
    """Runs of letters and digits in one kind of script, without accents. `C++` and `F#` keep their signs."""
    if chunk.isascii() and chunk.isalnum():
        yield chunk
        return
    run = ""
    for kind, group in groupby(chunk if chunk.isascii() else _unaccented(chunk), _kind):
        text = "".join(group)
        if run:
            yield run + text if text in ("++", "#") and run.isascii() and run.isalpha() else run
        run = text if kind else ""
    if run:
        yield run


@functools.lru_cache(maxsize=10_000)
def _kind(character: str) -> int:
    """0 between words, 1 in a spaced script and 2 in an unspaced one."""
    if character.isascii():
        return int(character.isalnum())
    import unicodedata

    if unicodedata.category(character)[0] not in "LMN" or "\ufe00" <= character <= "\ufe0f":
        return 0
    return 1 + is_unspaced(character)


def _unaccented(text: str) -> str:
    """Only Latin, Greek and Cyrillic accents go: in other scripts a mark is part of the spelling."""
    import unicodedata

    kept = (sign for sign in unicodedata.normalize("NFKD", text) if not "\u0300" <= sign <= "\u036f")
    return unicodedata.normalize("NFC", "".join(kept))


def _humps(word: str) -> list[str]:
    """`parseHTTPHeaders` as `parse`, `HTTP`, `Headers`; but `URLs` is one word."""
    if word[1:].islower() or word.isupper() or word.isdigit():
        return [word]
    starts = [
        i
        for i in range(1, len(word))
        if word[i].isupper() and (not word[i - 1].isupper() or (word[i + 1 : i + 2].islower() and word[i + 1 :] != "s"))
    ]
    return [word[start:end] for start, end in pairwise([0, *starts, len(word)])]
