"""Text as people save it: encodings, line ends, and the one-line forms that listings need."""

from __future__ import annotations

import codecs
import re

from memjog.errors import InvalidError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

BOM = "\ufeff"

_FLAG_OR_UNSEEN = "(\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f)|[\u202d\u202e\U000e0000-\U000e007f]"

_UNSPACED = (
    ("\u0e00", "\u0eff"),  # Thai, Lao
    ("\u1000", "\u109f"),  # Myanmar
    ("\u1100", "\u11ff"),  # Hangul jamo
    ("\u1780", "\u17ff"),  # Khmer
    ("\u2e80", "\u9fff"),  # kana and Han
    ("\uac00", "\ud7ff"),  # Hangul
    ("\uf900", "\ufaff"),  # compatibility Han
    ("\uff66", "\uffdc"),  # half-width kana and Hangul
    ("\U00020000", "\U0003ffff"),  # rare Han
)


def decode(data: bytes) -> tuple[str, str | None]:
    """The text, with any BOM still on, and the encoding that gives the same bytes back.

    The encoding is None when some bytes had to be replaced. No library will do: ftfy misreads UTF-16 that has no BOM,
    charset-normalizer misreads short Windows-1252, and importing either would slow the hook.
    """
    encoding = _wide_encoding(data)
    if not encoding and b"\0" in data:
        raise InvalidError("it is not a text file")
    encoding = encoding or "utf-8"
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError:
        text = data.decode(encoding, "replace")
    # A file with no valid multi-byte character at all is not damaged UTF-8 but an older Windows file.
    if encoding == "utf-8" and text.replace("\ufffd", "").isascii():
        legacy = data.decode("cp1252", "replace")
        if "\ufffd" not in legacy:
            return legacy, "cp1252"
    return text, None


def encode(text: str, encoding: str) -> bytes:
    """The text in its file's encoding, or in UTF-8 if that one cannot hold it."""
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        return text.encode("utf-8", "surrogateescape")


def _wide_encoding(data: bytes) -> str:
    head = data[:64]
    if head.startswith(codecs.BOM_UTF16_LE) or (set(head[1::2]) == {0} and 0 not in head[::2]):
        return "utf-16-le"
    if head.startswith(codecs.BOM_UTF16_BE) or (set(head[::2]) == {0} and 0 not in head[1::2]):
        return "utf-16-be"
    return ""


def split_lines(text: str) -> list[str]:
    """The lines with their ends kept. Unlike `str.splitlines`, only CR and LF end a line."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def line_end(text: str) -> str:
    """The line end that the text uses first."""
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, ending in an ellipsis if anything was left off."""
    text = one_line(text[: limit * 8])
    if len(text) <= limit:
        return text
    head = text[: limit - 1]
    whole_words = head.rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit // 2 else head).rstrip(" ,;:") + "…"


def printable(text: str) -> str:
    """The text without the control characters that a terminal would obey; tabs and LF stay.

    Nor has it those that make a person read something other than a model does: tags, and overrides of direction.
    """
    if text.isprintable():
        return text
    if not text.isascii():
        text = re.sub(_FLAG_OR_UNSEEN, lambda found: found[1] or "\ufffd", text)
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", with_lf(text))


def ends(text: str, length: int, gap: str = "\n") -> str:
    """Of a longer text, the start and the end: what is pasted or printed tends to lie between the words that matter."""
    return text if len(text) <= length else f"{text[: length // 2]}{gap}{text[-length // 2 :]}"


def composed(text: str) -> str:
    """In Unicode's form NFC. Its tables are loaded only if they are needed, since the hook comes through here."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """The form under which two spellings of a name are the same name."""
    return composed(text.casefold())


def as_typed(text: str) -> str:
    """The text without the differences that a keyboard or editor makes unasked."""
    return composed(text).replace("’", "'")


def counted(number: int, noun: str) -> str:
    """`1 memory`, `2 memories`."""
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def listed(names: Sequence[str], most: int) -> str:
    """`a, b`, or with more than `most` names, `a, b and 3 more`."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def is_unspaced(character: str) -> bool:
    """Whether its script puts no spaces between words, or (Hangul) joins particles to them."""
    return character >= "\u0e00" and any(first <= character <= last for first, last in _UNSPACED)


def tokens(text: str) -> int:
    """A model-neutral estimate: four ASCII characters to a token, and one token for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain
