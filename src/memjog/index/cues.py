"""Finding the cues that an event may match whole, and the memories that may name a file which it touches."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from memjog.index.view import IndexView

KEYWORD, PATH, COMMAND, NAMED = "keyword", "path", "command", "named"
"""The kinds. A keyword is a phrase so short that a prompt may well have all of it. The last is a file in the text."""

Candidate = tuple[int, str, str]
"""A memory's id, a kind and a pattern."""

SPACED = {code: " " for code in range(128) if not chr(code).isalnum()}
_TEXT_LENGTH = 10_000
_MOST_CANDIDATES = 1_000


def is_phrase(cue: str) -> bool:
    """As against a glob or a file's name, whose words say little by themselves."""
    return "*" not in cue and (" " in cue or not ("/" in cue or "." in cue.rstrip(".")))


def candidates(catalog: IndexView, kinds: Sequence[str], text: str) -> list[Candidate]:
    """Those of these kinds which may match a path or a command in the text."""
    text = text[:_TEXT_LENGTH].casefold().encode("utf-8", "replace").decode().replace("\0", " ")
    keys = {"", *text.translate(SPACED).split()}
    sql = (
        f"SELECT memory, kind, pattern FROM cues WHERE folder IN ({catalog.within}) AND kind IN ({_marks(kinds)})"
        f" AND key IN ({_marks(keys)}) AND instr(?, needle) LIMIT {_MOST_CANDIDATES}"
    )
    return catalog.db.execute(sql, (*kinds, *keys, text or " ")).fetchall()


def keyword_candidates(catalog: IndexView, stems: Collection[str]) -> list[tuple[int, str]]:
    """The memory and the phrase of each keyword that may be among these stems."""
    sql = (
        f"SELECT memory, pattern FROM cues WHERE folder IN ({catalog.within}) AND kind = ?"
        f" AND key IN ({_marks(stems)}) LIMIT {_MOST_CANDIDATES}"
    )
    return catalog.db.execute(sql, (KEYWORD, *stems)).fetchall()


def count_lacking(catalog: IndexView) -> int:
    """How many memories have no cues, leaving out those that are superseded."""
    sql = (
        "SELECT count(*) FROM memories CROSS JOIN texts ON texts.rowid = id"
        f" WHERE memories.folder IN ({catalog.within}) AND listed AND superseded = '' AND cues = ''"
    )
    return int(catalog.db.execute(sql).fetchone()[0])


def _marks(values: Collection[str]) -> str:
    return ", ".join("?" * len(values))
