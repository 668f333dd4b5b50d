"""What a surface's `match` means for paths, commands, names, prompts and error text.

No matcher backtracks: each takes time at most in proportion to the pattern's length times the input's.
"""

from __future__ import annotations

import re
from itertools import pairwise

from memjog.errors import InvalidError
from memjog.memory.text import fold, is_unspaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from memjog.memory.options import Option

MAX_LENGTH = 1000
MAX_EXPANSIONS = 256
MAX_BRACES = 32

_OF_PYTHON = ("bin", "scripts", "lib", "lib64", "include", "share", "pyvenv.cfg")


class FoldedPath(str):
    """A path on a file system that ignores letter case and Unicode form. A pattern is folded to meet it."""

    __slots__ = ()


def expand(pattern: str) -> list[str]:
    """The patterns that `{a,b}` and `{1..3}` stand for. Raises InvalidError past the limits above."""
    if len(pattern) > MAX_LENGTH:
        raise InvalidError(f"The pattern {pattern[:40]!r}... is over {MAX_LENGTH} characters; shorten it.")
    if "{" not in pattern:
        return [pattern]
    import bracex

    refusal = InvalidError(
        f"The pattern {pattern[:60]!r} has more than {MAX_BRACES} braces or {MAX_EXPANSIONS} alternatives; "
        "use `*` in their place."
    )
    if pattern.count("{") > MAX_BRACES:
        raise refusal
    try:
        return list(dict.fromkeys(bracex.expand(pattern, keep_escapes=True, limit=MAX_EXPANSIONS)))
    except (bracex.ExpansionLimitException, OverflowError):
        raise refusal from None


def first_match(patterns: Sequence[str], subjects: Sequence[str], matcher: Callable[[str, str], bool]) -> str:
    """The first expanded pattern that matches, unless a `!pattern` does too; else "".

    The subjects are the spellings of one thing. With nothing but exclusions, everything else matches `*`.
    """

    def matches(pattern: str) -> bool:
        return any(matcher(pattern, subject) for subject in subjects)

    if not subjects:
        return ""
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    found = "*"
    if wanted:
        found = next((each for each in wanted if matches(each[1:] if each.startswith("\\!") else each)), "")
    if found and any(matches(pattern[1:]) for pattern in patterns if pattern.startswith("!")):
        return ""
    return found


def match_path(pattern: str, path: str) -> bool:
    """Whether an expanded glob covers `path`, which is relative to the project root or else absolute.

    As in a .gitignore, a pattern with no slash before its end applies at any depth, and one that names
    a folder covers what is under it.
    """
    if isinstance(path, FoldedPath):
        pattern = fold(pattern)
    globs, parts = _segments(pattern), _segments(path)
    if not globs and not pattern:
        return False
    floating = "/" not in pattern.rstrip("/") and bool(globs)
    outside = is_absolute(path)
    if outside and not (floating or is_absolute(pattern) or pattern.startswith("**")):
        return False
    if outside and pattern.startswith("/") and globs[:1] in ([], ["**"]):
        return False  # `/**` is the whole project, not the whole disk
    names_folder = pattern.endswith("/") or not globs or not _has_wildcard(globs[-1])
    # The folders above a file outside the project (`home`, `tmp`) are not what a bare name means.
    if names_folder and not (outside and floating) and not _is_virtual_environment(pattern, parts):
        globs.append("**")
    return _match_segments(["**", *globs] if floating else globs, parts)


def reaches_into(pattern: str, folder: str) -> bool:
    """Whether an expanded glob could cover something inside the folder. One that applies at any depth always could."""
    if not pattern:
        return False
    if isinstance(folder, FoldedPath):
        pattern = fold(pattern)
    if "/" not in pattern.rstrip("/") or pattern.startswith("**") or match_path(pattern, folder):
        return True
    if is_absolute(folder) and not is_absolute(pattern):
        return False
    globs, parts = _segments(pattern), _segments(folder)
    for glob, part in zip(globs, parts, strict=False):
        if glob.startswith("**"):
            return True
        if not _match(glob, part):
            return False
    return len(globs) > len(parts)


def literal_start(pattern: str) -> tuple[str, str]:
    """A path glob's parts before the first that has a wildcard, and the others."""
    parts = pattern.split("/")
    count = next((at for at, part in enumerate(parts) if _has_wildcard(part)), len(parts))
    return "/".join(parts[:count]).rstrip("/"), "/".join(parts[count:])


def is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def match_command(pattern: str, text: str) -> bool:
    """Whether the glob matches the whole command; one with no `*` also allows further arguments.

    The glob's options may stand anywhere in the command, bundled in any way, and among others.
    """
    globs, words = pattern.split(), text.split()
    if not globs or not words:
        return False
    if "*" not in pattern:
        globs.append("*")
    if "*" not in globs[0] and not _match(globs[0], words[0]):
        return False
    return _match_operands(globs, words) or (" -" in pattern + text and _match_options(globs, words))


def match_whole(pattern: str, text: str) -> bool:
    """Whether the glob matches the whole text. `*` spans slashes too."""
    return _match(pattern, text)


def match_name(pattern: str, name: str) -> bool:
    """Whether the glob matches a memory's name or its last segment, in any case."""
    pattern, name = pattern.casefold(), name.casefold()
    if pattern.endswith("/"):
        pattern += "*"
    return (
        _match(pattern, name)
        or _match(pattern, name.rpartition("/")[2])
        or ("**" in pattern and _match_segments(_segments(pattern), name.split("/")))
    )


def match_words(pattern: str, text: str) -> bool:
    """Whether the word or phrase occurs in `text` as whole words, in any case; `*` spans anything."""
    pattern, text = _squeezed(pattern.casefold()), _squeezed(text.casefold())
    if not pattern:
        return False
    pieces = pattern.split("*")
    position = 0
    for number, piece in enumerate(pieces):
        opens, closes = number == 0, number == len(pieces) - 1
        start = text.find(piece, position)
        while piece and start >= 0:
            if not (opens and _splits_word(text, start)) and not (closes and _splits_word(text, start + len(piece))):
                break
            start = text.find(piece, start + 1)
        if start < 0:
            return False
        position = start + len(piece)
    return True


def match_text(pattern: str, text: str) -> bool:
    """Whether the pattern occurs anywhere in `text`, in any case; `*` spans anything."""
    pattern = _squeezed(pattern.casefold())
    return bool(pattern) and _match_stars(f"*{pattern}*", _squeezed(text.casefold()))


def needle(pattern: str) -> str:
    """The longest literal run that the casefolded form of any matching input contains, or "".

    It has no white space, slash, quote or backslash, so it survives quoting and the joining of paths. It is no part
    of an option, which can be spelt in other ways.
    """
    if pattern.startswith("!"):
        return ""
    opening, closing = pattern.find("["), pattern.rfind("]")
    if 0 <= opening < closing:
        pattern = f"{pattern[:opening]}*{pattern[closing + 1 :]}"
    first, *others = pattern.casefold().split() or [""]
    words = " ".join([first, *(word for word in others if not word.startswith(("-", "*--")))])
    runs = words.translate(dict.fromkeys(map(ord, "/\\'\"`*?"), " ")).split()
    return max((run for run in runs if run.strip(".")), key=len, default="")


def _match_operands(globs: list[str], words: list[str]) -> bool:
    """A `*` that is a word by itself may also stand for no word at all."""
    return _match("".join("*" if glob == "*" else f" {glob} " for glob in globs), f" {'  '.join(words)} ")


def _match_options(globs: list[str], words: list[str]) -> bool:
    from memjog.memory.options import Dialect

    dialect = Dialect(words)
    given, operands = dialect.read(words)
    given += dialect.implied(operands)
    wanted, operand_globs = dialect.read([globs[0], *(part for glob in globs[1:] for part in _apart(glob))])
    rest = ["*"] if globs[-1].endswith("*") else []
    pairs = {}  # an operand's place in the glob and in the command, where it may be the value of an option
    for option in wanted:
        found = [each for each in given if _match_option(option, each, dialect.spellings(each))]
        if not found:
            return False
        if option.before is not None and operand_globs[option.before] != "*":
            for each in found:
                value = (each.value or "") if each.before is None else operands[each.before]
                if _match(operand_globs[option.before], value):
                    pairs[option.before] = each.before

    def match_without(places: dict[int, int | None]) -> bool:
        left = [
            word for at, word in enumerate(operands) if at not in places.values() and (word != "--" or word in globs)
        ]
        return _match_operands([glob for at, glob in enumerate(operand_globs) if at not in places] + rest, left)

    return match_without({}) or (bool(pairs) and match_without(pairs))


def _apart(glob: str) -> list[str]:
    """A `*` at the edge of an option also spans the words beside it."""
    if glob.startswith("*--"):
        return ["*", *_apart(glob[1:])]
    return [glob, "*"] if glob.startswith("-") and glob.endswith("*") else [glob]


def _match_option(wanted: Option, given: Option, spellings: list[str]) -> bool:
    if not any(_match(wanted.name, name) for name in spellings):
        return False
    return wanted.value in (None, "*") or _match(wanted.value or "", given.value or "")


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _is_virtual_environment(pattern: str, parts: list[str]) -> bool:
    """`.env` means a file of settings, and not what Python puts into a folder of that name."""
    return pattern.endswith(".env") and any(a == ".env" and b.lower() in _OF_PYTHON for a, b in pairwise(parts))


def _has_wildcard(glob: str) -> bool:
    return "*" in glob or "?" in glob


def _segments(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]


def _match_segments(globs: list[str], parts: list[str]) -> bool:
    reached = [0]  # each number of parts that the globs so far can use up, in rising order
    for glob in globs:
        if glob.startswith("**"):  # `**.py` is taken to mean `**/*.py`
            reached = list(range(reached[0], len(parts) + 1))
        if glob != "**":
            reached = [used + 1 for used in reached if used < len(parts) and _match(glob, parts[used])]
        if not reached:
            return False
    return reached[-1] == len(parts)


def _match(glob: str, text: str) -> bool:
    """Match the whole text. Brackets are tried as themselves, then as sets of characters."""
    if "\\" in glob and _match_stars(re.sub(r"\\([\[\]{}(), ])", r"\1", glob), text):
        return True
    if _match_stars(glob, text):
        return True
    if "?" not in glob and "[" not in glob:
        return False
    from fnmatch import fnmatchcase

    return fnmatchcase(text, glob.replace("[^", "[!"))


def _match_stars(glob: str, text: str) -> bool:
    if "*" not in glob:
        return glob == text
    first, *middle, last = glob.split("*")
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    for piece in middle:
        position = text.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True


def _splits_word(text: str, position: int) -> bool:
    return 0 < position < len(text) and _is_in_word(text[position - 1]) and _is_in_word(text[position])


def _is_in_word(character: str) -> bool:
    if character.isascii():
        return character.isalnum() or character == "_"
    if is_unspaced(character):
        return False
    import unicodedata

    return character.isalnum() or unicodedata.category(character).startswith("M")
