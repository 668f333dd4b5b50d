"""Cues in the index: which kinds a cue can be, and finding those that an event may match whole.

A file does not say whether a cue is a phrase, a path or a command, so it is kept as each kind that it could be:
`git push` is both something to say and something to run.
"""

from __future__ import annotations

from memjog.index.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from memjog.index.view import IndexView

KEYWORD, PATH, COMMAND = "keyword", "path", "command"
"""The kinds that are matched whole. A keyword is a phrase so short that a prompt may well have all of it."""

_WORDS_IN_A_KEYWORD = 3
_WORDS_IN_A_PLAIN_COMMAND = 5
_SHORTEST_KEY = 3
_MOST_CANDIDATES = 200
_WILDCARDS = "*?[]"
_SPACED = {code: " " for code in range(128) if not chr(code).isalnum()}
_SPACED_BUT_WILDCARDS = {code: " " for code in _SPACED if chr(code) not in _WILDCARDS}


def is_phrase(cue: str) -> bool:
    """As against a glob or a file's name, whose words say little by themselves."""
    return "*" not in cue and (" " in cue or not ("/" in cue or "." in cue.rstrip(".")))


def rows(cues: Iterable[str]) -> Iterator[tuple[str, str, str, str]]:
    """The kind, key, needle and pattern of each way in which the cues can be matched whole.

    Whatever matches has the key as one of its words, unless the key is empty, and the needle somewhere in it.
    """
    from memjog.errors import InvalidError
    from memjog.memory import globs

    for cue in cues:
        length = len(cue.split())
        if is_phrase(cue) and length <= _WORDS_IN_A_KEYWORD and (stems := terms(cue)[0]):
            yield KEYWORD, max(stems, key=len), "", cue
        kinds = [PATH] if length == 1 else []
        names_files = length == 1 and ("." in cue or "**" in cue or cue.endswith(("/", "/*")))
        if not names_files and ("*" in cue or length <= _WORDS_IN_A_PLAIN_COMMAND):
            kinds.append(COMMAND)
        try:
            patterns = globs.expand(cue) if kinds else []
        except InvalidError:  # too many alternatives; its words still serve search
            continue
        # A pattern with no letter in it matches everything, and so tells nothing.
        for pattern in (pattern for pattern in patterns if any(map(str.isalnum, pattern))):
            yield from ((kind, _key(pattern), globs.needle(pattern), pattern) for kind in kinds)


def candidates(catalog: IndexView, kind: str, text: str) -> list[tuple[int, str]]:
    """The memory and the pattern of each cue of that kind which may match the text."""
    text = text.encode("utf-8", "replace").decode().replace("\0", " ")
    keys = list({"", *(terms(text)[0] if kind == KEYWORD else text.casefold().translate(_SPACED).split())})
    sql = (
        f"SELECT memory, pattern FROM cues WHERE folder IN ({catalog.within}) AND kind = ?"
        f" AND key IN ({', '.join('?' * len(keys))}) AND instr(?, needle) LIMIT {_MOST_CANDIDATES}"
    )
    return catalog.db.execute(sql, (kind, *keys, text.casefold() or " ")).fetchall()


def count_lacking(catalog: IndexView) -> int:
    """How many memories have no cues, leaving out those that are superseded."""
    sql = (
        "SELECT count(*) FROM memories CROSS JOIN texts ON texts.rowid = id"
        f" WHERE memories.folder IN ({catalog.within}) AND listed AND superseded = '' AND cues = ''"
    )
    return int(catalog.db.execute(sql).fetchone()[0])


def _key(pattern: str) -> str:
    """Its longest word that no wildcard touches. Options are passed over, since they can be bundled."""
    text = " ".join(word for word in pattern.casefold().split() if not word.startswith("-"))
    whole = (word for word in text.translate(_SPACED_BUT_WILDCARDS).split() if word.isalnum())
    return max((word for word in whole if len(word) >= _SHORTEST_KEY), key=len, default="")
