"""The globs that a simple regular expression stands for. They never match more than it does."""

from __future__ import annotations

import re

ANY = "\0"
"""In a spelling, for `.*`."""
START, END = "\1", "\2"
_MOST_SPELLINGS = 32
_PIECE = r"\((?:\?:)?([^()]*)\)(\??)|(\.[*+]\??|\\\W|\[/\\\\\]|\[\\\\/\]|[^\\()\[\]{}*+?|])(\??)"


def spellings(regex: str) -> list[str] | None:
    """Each text that it can match, with `ANY`, `START` and `END` in it. None if it is not that simple."""
    found: list[str] = []
    texts, rest = [""], regex
    while rest:
        if rest[0] == "|":
            found, texts, rest = [*found, *texts], [""], rest[1:]
            continue
        piece = re.match(_PIECE, rest)
        if not piece:
            return None
        choices = [_literal(piece[3])] if piece[3] else spellings(piece[1])
        if choices is None or len(texts) * len(choices) + len(found) > _MOST_SPELLINGS:
            return None
        if piece[2] or piece[4]:  # it is optional
            choices.append("")
        texts = [text + choice for text in texts for choice in choices]
        rest = rest[piece.end() :]
    return list(dict.fromkeys([*found, *texts]))


def _literal(piece: str) -> str:
    """A bare dot is taken for a dot, which is what a path's author nearly always means by it."""
    if piece.startswith((".*", ".+")):
        return ANY
    return "/" if piece[0] == "[" else {"^": START, "$": END}.get(piece, piece[-1])


def path_globs(spelling: str) -> list[str]:
    """For a text that may stand anywhere in a path. `START` is the project's root."""
    if "//" in spelling or spelling.endswith(("/" + END, START + END)):  # as no file's path does
        return []
    text = re.sub(r"[\[*?{]", r"[\g<0>]", spelling)
    is_whole_name = text.startswith((START, "/"))
    start = "/" if text.startswith(START) else "**/" if is_whole_name else "**/*"
    ends = [""] if text.endswith(END) else ["**/*"] if text.rstrip(ANY).endswith("/") else ["*", "*/**"]
    core = text.strip(START + END).lstrip("/" if is_whole_name else "/" + ANY).rstrip(ANY).replace(ANY, "*")
    if text.endswith(END) and (is_whole_name or "/" in core):
        core = re.sub(r"\w$", r"[\g<0>]", core)  # a plain name would cover all that is in a folder of that name
    return [start + core + end for end in ends] if core else ["**"]
