"""Which of a run's writes to one file still stand. A text goes by a checksum, or by None if it is not known."""

from __future__ import annotations

from memjog.rules.rule import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.rules.files import Files

    Write = tuple[Sequence[int], int | None, int | None, Sequence[str]]
    """When it was made, the text before it and after it, and the keys of the steps that it is."""

NO_FILE = -1


def text_at(files: Files, path: str) -> int | None:
    if files.exists(path) is False:
        return NO_FILE
    text = files.text(path)
    return None if text is None else checksum(text)


def standing(writes: Sequence[Write], text: int | None, since: int = 0) -> Sequence[Write]:
    """Without those that were made after `since` and have been undone, as the file's text now shows.

    A write that left the file as it was shows nothing either way, and stands: a program may only tell of its writes.
    """
    for count, ((at, _), before, _, _) in enumerate(writes):
        has_changed = any(after != before for _, _, after, _ in writes[count:])
        if at > since and before is not None and before == text and has_changed:
            return writes[:count]
    return writes


def after_a_restore(writes: Sequence[Write], text: int | None) -> Sequence[Write]:
    """Git leaves alone a file that it does not know, and one whose change has been staged or committed."""
    left = standing(writes, text)
    if len(left) < len(writes):
        return left
    _, before, after, _ = writes[-1]
    is_untouched = text is not None and before != after == text
    return writes if is_untouched or is_made_by(writes) else []


def is_made_by(writes: Sequence[Write], since: int = 0) -> bool:
    """Whether the first of them made the file, after that time."""
    (at, _), before, _, _ = writes[0]
    return before == NO_FILE and at > since


def last_made(writes: Sequence[Write]) -> int:
    (at, _), *_ = writes[-1]
    return at
