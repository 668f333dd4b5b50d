"""Names: which are allowed, how one is made from a text, and how `[[links]]` spell them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable

from memjog.errors import InvalidError
from memjog.memory.text import fold, shorten

_MAX_SEGMENT_BYTES = 200
_MAX_SEGMENTS = 16
_SLUG_WORDS = 7
_SLUG_LENGTH = 48
_DEVICE = r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?"
_LINK = r"(?s:```.*?(?:```|\Z))|`[^`\n]*`|\[\[([^\[\]|#\n]{1,300})([|#][^\[\]\n]{0,300})?\]\]"


def checked_name(name: str) -> str:
    """The name as it will be stored. It stays inside its scope and is a legal path on every system."""
    name = unicodedata.normalize("NFC", name.strip()).removesuffix(".md")
    segments = name.split("/")
    problem = next(filter(None, map(_problem, segments)), "")
    if len(segments) > _MAX_SEGMENTS:
        problem = f"it has more than {_MAX_SEGMENTS} parts"
    if any(segment.endswith(".md") for segment in segments[:-1]):
        problem = "a folder in it ends in .md"
    if fold(segments[-1]) == "memory":
        problem = "MEMORY.md is the folder's list of memories"
    if problem:
        raise InvalidError(
            f"`{shorten(name, 80)}` cannot be a name: {problem}. Use one like decisions/deploy-to-vercel."
        )
    return name


def _problem(segment: str) -> str:
    if not segment.strip():
        return "a part of it is empty"
    if segment.startswith((".", "~")) or segment.endswith((".", " ")):
        return "a part of it starts with . or ~, or ends with a dot or a space"
    if found := re.search('[<>:"\\\\|?*\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]', segment):
        return f"it holds {found[0]!r}"
    if len(segment.encode()) > _MAX_SEGMENT_BYTES:
        return f"a part of it is longer than {_MAX_SEGMENT_BYTES} bytes"
    return "Windows reserves it" if re.fullmatch(_DEVICE, segment, re.IGNORECASE) else ""


def slug(text: str) -> str:
    """A file name from the first words of a text, in whatever script they are."""
    text = re.sub(r"(?<=\w)['’](?=\w)", "", fold(text[:400]))
    text = re.sub(r"(?<=\w)#(?!\w)", " sharp", re.sub(r"(?<=\w)\+\+", " plus plus", text))
    words = "".join(c if unicodedata.category(c)[0] in "LNM" and c != "\ufe0f" else " " for c in text).split()
    words = words or " ".join(unicodedata.name(c, "") for c in text[:8] if c.strip()).lower().split()
    kept = words[:_SLUG_WORDS]
    while len(kept) > 1 and len("-".join(kept)) > _SLUG_LENGTH:
        kept.pop()
    made = "-".join(kept)[:_SLUG_LENGTH] or "note"
    return f"{made}-note" if made == "memory" or _problem(made) else made


def loose(name: str) -> str:
    """The form under which `db_rules`, `DB rules` and `db-rules.md` are the same."""
    return re.sub(r"[\s_-]+", "-", fold(name.strip()).removesuffix(".md"))


def links(body: str) -> list[str]:
    """The targets of the `[[links]]` outside code."""
    return [found[1].strip() for found in re.finditer(_LINK, body) if found[1]]


def relink(body: str, target_for: Callable[[str], str | None]) -> str:
    """The body with each link for which `target_for` gives a new target pointing there."""

    def replace(found: re.Match[str]) -> str:
        target = target_for(found[1].strip()) if found[1] else None
        return f"[[{target}{found[2] or ''}]]" if target else found[0]

    return re.sub(_LINK, replace, body)
