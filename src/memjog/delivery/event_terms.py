"""The terms of a prompt or a finished tool call, each weighted by how much it tells of the work."""

from __future__ import annotations

import os

from memjog.index.terms import terms
from memjog.runs.events import Prompt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.rules.calls import Call
    from memjog.runs.events import AfterCall

COMMAND_LENGTH, MOST_PATHS = 500, 8
"""How much of a call is looked at."""

_PROMPT_LENGTH, _ERROR_LENGTH = 3_000, 500
_WEAKER = 0.6
"""The weight of a pair, and of a word in a command, against one in a prompt or a file's name."""
_IN_AN_ERROR = 0.4
_SHORT_WORD = 0.5
_SIGNS_OF_FAILURE = ("error", "fail", "fatal", "traceback", "exception", "denied", "refused", "not found", "no such")


def weighted(event: Prompt | AfterCall, call: Call, root: str) -> dict[str, float]:
    """`root` is the project's folder, whose name says nothing about the work."""
    weights: dict[str, float] = {}
    for found, weight in _parts(event, call, root):
        for term in found:
            is_short = len(term) < 3 and term.isascii()  # a flag, a loop variable, a file's ending
            weights[term] = max(weights.get(term, 0), weight * _SHORT_WORD if is_short else weight)
    return weights


def gist(prompt: Prompt) -> str:
    """As much of the prompt as is looked at."""
    return _ends(prompt.text, _PROMPT_LENGTH)


def _parts(event: Prompt | AfterCall, call: Call, root: str) -> Iterator[tuple[list[str], float]]:
    if isinstance(event, Prompt):
        yield from zip(terms(gist(event)), (1, _WEAKER), strict=True)
        return
    if _looks_failed(event):
        for found in terms(_within(_ends(event.output, _ERROR_LENGTH), root)):
            yield found, _IN_AN_ERROR
    command = _within(call.line[:COMMAND_LENGTH], root).split()
    yield terms(" ".join(word for word in command if "/" not in word))[0], _WEAKER
    yield terms(" ".join(command))[1], _WEAKER
    paths = [_within(path, root) for path in [*call.named_writes, *call.named_reads][:MOST_PATHS]]
    paths += [word for word in command if "/" in word]
    for path in paths:
        # A folder's name is shared by too much to count alone; beside the file's name it does.
        yield terms(os.path.splitext(os.path.basename(path))[0])[0], 1
        yield terms(path)[1], _WEAKER


def _looks_failed(event: AfterCall) -> bool:
    ending = event.output[-2_000:].lower() if event.failed is None else ""
    return bool(event.failed) or any(sign in ending for sign in _SIGNS_OF_FAILURE)


def _within(text: str, root: str) -> str:
    return text.replace(os.path.join(root, ""), "").replace(root, "") if len(root) > 1 else text


def _ends(text: str, length: int) -> str:
    """The start and the end: what is pasted in tends to lie between the words that matter."""
    return text if len(text) <= length else f"{text[: length // 2]}\n{text[-length // 2 :]}"
